// Reads the static fields of an adapter class. The harness checks the names in them.

import { AdapterError } from "./errors.mjs";
import { isObject, show } from "./values.mjs";

/** What goes into `hello`. A `Set` is as good as a list. */
export function declarationOf(adapter) {
  const { name, features, forms, apart, profile, version, shared_state, slow } = adapter;
  const refuse = (shape, value) => {
    throw new AdapterError(`${name} needs \`static ${shape}\`, not ${show(value)}`);
  };
  if (!isList(features)) refuse("features = [...]", features);
  if (forms != null && !(isObject(forms) && Object.values(forms).every(isList))) {
    refuse("forms = { feature: [...] }", forms);
  }
  if (apart != null && !(isList(apart) && [...apart].every(isList))) {
    refuse("apart = [[...]]", apart);
  }
  return JSON.parse(
    JSON.stringify({ features, forms, apart, profile, version, shared_state, slow }, setsAsLists),
  );
}

function isList(value) {
  return Array.isArray(value) || value instanceof Set;
}

function setsAsLists(_, value) {
  return value instanceof Set ? [...value] : (value ?? undefined);
}

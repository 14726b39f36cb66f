from joincheck.judging.observe import Run
from joincheck.properties.base import Finding, Property, Violation
from joincheck_reference import Decision
from joincheck_reference.admission import Layer, shape
from joincheck_reference.values import Json, freeze, thaw

LAYERS = list(Layer)


class AdmissionErrors(Property):
    id = "admission-errors"
    rule = "a refusal lists each error of the first layer that fails, once, with layer and code"
    reason = (
        '"Invalid" alone does not say what to fix, and traversal order must not become an '
        "interface."
    )
    fix = (
        "Collect all errors of a layer in a set before refusing, in place of stopping at the first."
    )
    needs = frozenset({"schema", "registry"})

    def on_invalid_graph(self, run: Run) -> Finding:
        if run.decision is not Decision.INVALID or run.history.attempts:
            return False
        errors = thaw(run.accounts or b"{}").get("errors")
        if not isinstance(errors, list) or not all(map(_is_error, errors)):
            return Violation("the refusal has no list of `errors`, each with a layer and a code")
        if len(set(map(freeze, errors))) < len(errors):
            return Violation(f"{_name(max(errors, key=errors.count))} is reported more than once")
        problems = run.setting.problems
        first = min(LAYERS.index(each.layer) for each in problems)
        expected = {_name(p.to_json()) for p in problems if p.layer is LAYERS[first]}
        given = {_name(each) for each in errors if each["layer"] in LAYERS[: first + 1]}
        # What else is wrong with an id depends on which of its declarations is meant.
        twins = [each.node for each in problems if each.code == "duplicate-id"]
        listed = (*errors, *(each.to_json() for each in problems))
        moot = {_name(e) for e in listed if e.get("node") in twins and e["code"] != "duplicate-id"}
        expected, given = expected - moot, given - moot
        for missing in sorted(expected - given):
            return Violation(f"{missing} is not among the errors: {sorted(map(_name, errors))}")
        # Sizes are judged only in a graph that is otherwise well-shaped, but may be reported.
        sizes = shape.limit_problems(run.setting.case.graph) if run.setting.case.damage else []
        for extra in sorted(given - expected - {_name(each.to_json()) for each in sizes}):
            return Violation(f"{extra} is reported, and the graph has no such error")
        fields = {(_name(each.to_json()), each.field) for each in (*problems, *sizes)}
        for each in errors:
            if (
                each["layer"] == Layer.SHAPE
                and "field" in each
                and (_name(each), str(each["field"])) not in fields
            ):
                return Violation(
                    f"{_name(each)} is put at {each['field']!r}, which has no such error"
                )
        return True


def _is_error(error: Json) -> bool:
    return isinstance(error, dict) and error.get("layer") in LAYERS and "code" in error


def _name(error: Json) -> str:
    place = "" if error.get("node") is None else f" of {error['node']}"
    return f"{error['layer']}/{error['code']}{place}"

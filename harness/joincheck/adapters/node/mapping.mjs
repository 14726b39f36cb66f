// What a map's items and results are called, whichever engine fans them out.

export const ITEM = "(item)";

/** One task for each item of `task.item`. An item that is itself a list is fanned out again. */
export function itemsOf(task) {
  return task.item.map((item, index) => {
    return { ...task, name: `${task.name}[${index}]`, outerIndex: task.outerIndex ?? index, item };
  });
}

/** What the node writes, given its items' writes as the engine has listed and nested them. */
export function writesOf(node, results) {
  const at = (path, each) =>
    Array.isArray(each) ? each.map((one) => at(path, one)) : each?.[path];
  return Object.fromEntries(node.writes.map((path) => [path, at(path, results)]));
}

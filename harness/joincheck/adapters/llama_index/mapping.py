"""The steps around a map's items. For each level of its list, one splits and one collects."""

from typing import Any

from workflows import Context

from joincheck.adapters.llama_index.bodies import Record, read_store, write_store
from joincheck.adapters.llama_index.events import Note, edge
from joincheck.adapters.llama_index.steps import Steps, Trigger, list_of
from joincheck.adapters.wiring import identifier
from joincheck_reference.paths import read


def add_map(steps: Steps, node: Record, triggers: list[Trigger], done: Any) -> tuple[Trigger, Any]:
    """Gives what starts an item, and the event that an item ends with."""
    # An answer comes from outside, and no event from there can be part of a returned list.
    leaves_list = node["asks"] and steps.forms["pause"] == "events"
    is_listed = steps.forms["map"] == "list" and not leaves_list
    for depth in range(len(node["map"]["max_items"])):
        level = _Level(node, depth, done)
        if is_listed:
            steps.add(f"{level.name}_split", triggers, level.split, list_of(level.item))
            steps.add(level.name, [Trigger([level.result], "all")], level.gather, done)
        else:
            steps.add(f"{level.name}_split", triggers, level.send, level.item | done)
            steps.add(level.name, [Trigger([level.result])], level.collect, done)
        triggers, done = [Trigger([level.item])], level.result
    return triggers[0], done


class _Level:
    def __init__(self, node: Record, depth: int, done: type[Note]) -> None:
        self.node, self.depth, self.done = node, depth, done
        self.name = f"{identifier(node['id'])}_level{depth}"
        self.item, self.result = edge(f"{self.name}_item"), edge(f"{self.name}_result")

    async def split(self, ctx: Context[Any], notes: list[Note]) -> list[Note]:
        outer = notes[0]
        items = outer.item if self.depth else read(await read_store(ctx), self.node["map"]["over"])
        widths = (*outer.widths, len(items))
        return [
            self.item(index=(*outer.index, number), widths=widths, item=item)
            for number, item in enumerate(items)
        ]

    async def gather(self, ctx: Context[Any], results: list[Note]) -> Note:
        writes = {path: [each.writes[path] for each in results] for path in self.node["writes"]}
        if not self.depth:
            await write_store(ctx, writes)
        return self.done(writes=writes)

    async def send(self, ctx: Context[Any], notes: list[Note]) -> Note | None:
        items = await self.split(ctx, notes)
        for item in items:
            ctx.send_event(item)
        return None if items else await self._gather_at(notes[0], ctx, [])

    async def collect(self, ctx: Context[Any], notes: list[Note]) -> Note | None:
        [note] = notes
        outer = Note(index=note.index[:-1], widths=note.widths[:-1])
        results: Any = ctx.collect_events(note, [self.result] * note.widths[-1], str(outer.index))
        return None if results is None else await self._gather_at(outer, ctx, results)

    async def _gather_at(self, outer: Note, ctx: Context[Any], results: list[Note]) -> Note:
        gathered = await self.gather(ctx, results)
        return gathered.relayed(self.done, index=outer.index, widths=outer.widths)

"""What the steps do: call the world, and read and write the store."""

from collections import Counter
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from workflows import Context
from workflows.events import Event, StopEvent

from joincheck import StepFailed, World
from joincheck.adapters.llama_index.events import Answer, Chunk, Note, Question, edge
from joincheck.adapters.wiring import Cycle, State
from joincheck_reference.mapping import ITEM, item_name
from joincheck_reference.pausing import ANSWERS, question_name

Record = dict[str, Any]


@dataclass
class Run:
    """What is kept out of the store, all of which is the state."""

    world: World
    laps: Counter[str] = field(default_factory=Counter)
    released: bool = False


RUN: ContextVar[Run] = ContextVar("run")


class Refused(Exception):
    """The store cannot write below a value that is not an object. Only a conflict leads there."""


async def perform(node: Record, done: type[Note], ctx: Context[Any], notes: list[Note]) -> Note:
    note = _with_answer(notes[0])
    for _ in range(len(note.answers), node["asks"]):  # those that no step before this has asked
        question = _next_question(node, "awaited", note)
        own = {"question": question.question}
        answer = await ctx.wait_for_event(edge("awaited", Answer), question, None, own, None)
        note = note.relayed(Note, answers=(*note.answers, answer.answer))
    inputs = await read_store(ctx) | ({ANSWERS: list(note.answers)} if node["asks"] else {})
    world = RUN.get().world
    if node["map"]:
        writes = await world.call(item_name(node["id"], note.index), inputs | {ITEM: note.item})
        return done(index=note.index, widths=note.widths, writes=writes)
    try:
        await write_store(ctx, writes := await world.call(node["id"], inputs))
    except StepFailed as error:
        with suppress(Refused):  # the step has failed already
            await write_store(ctx, error.writes)
        raise
    if node.get("sends_itself"):
        ctx.write_event_to_stream(Chunk(node=node["id"], writes=writes))
    return done(writes=writes)


async def ask(node: Record, answer_edge: str, ctx: Context[Any], notes: list[Note]) -> Question:
    return _next_question(node, answer_edge, _with_answer(notes[0]))


def _next_question(node: Record, answer_edge: str, note: Note) -> Question:
    name = question_name(item_name(node["id"], note.index), len(note.answers) + 1)
    return note.relayed(Question, question=name, answer_edge=answer_edge)


def _with_answer(note: Note) -> Note:
    if isinstance(note, Answer):
        return note.relayed(Note, answers=(*note.answers, note.answer))
    return note


async def send_chunk(node_id: str, done: type[Note], ctx: Context[Any], notes: list[Note]) -> Note:
    ctx.write_event_to_stream(Chunk(node=node_id, writes=notes[0].writes))
    return done()


async def open_race(begun: type[Note], ctx: Context[Any], notes: list[Note]) -> list[Note]:
    return [begun()]


async def route(cycle: Cycle, ctx: Context[Any], notes: list[Note]) -> Any:
    laps = RUN.get().laps
    laps[cycle.router] += 1
    goes_on = cycle.goes_on(laps[cycle.router], await read_store(ctx))
    return edge(cycle.router if goes_on else cycle.exit)()


async def release(ctx: Context[Any], notes: list[Note]) -> Event:
    run, state = RUN.get(), await read_store(ctx)
    run.released = True
    await run.world.release(state)
    return StopEvent()


async def read_store(ctx: Context[Any]) -> State:
    return dict((await ctx.store.get_state()).items())


async def write_store(ctx: Context[Any], writes: State) -> None:
    for path, value in writes.items():
        try:
            await ctx.store.set(path, value)
        except AttributeError as error:
            raise Refused from error

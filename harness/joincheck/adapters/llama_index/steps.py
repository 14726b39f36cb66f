"""Adds steps to a workflow class. A step's signature is its place in the graph."""

import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import reduce
from inspect import Parameter, Signature
from operator import or_
from typing import Annotated, Any, Literal, NamedTuple

import workflows
from workflows import Context, Workflow, events, step

from joincheck.adapters.llama_index.bodies import Refused
from joincheck.adapters.llama_index.events import Note
from joincheck.adapters.llama_index.installed import policy

Body = Callable[[Context[Any], list[Note]], Awaitable[Any]]


class Trigger(NamedTuple):
    """One event of `each` type; or, of those that a returned list led to, `all` or the `first`."""

    edges: Sequence[Any]
    takes: Literal["each", "all", "first"] = "each"


class _WithoutMethods(Workflow):
    def __dir__(self) -> list[str]:
        """No step is a method, and the engine's search for them takes a sixth of a run's time."""
        return []


class Steps:
    def __init__(self, forms: dict[str, str]) -> None:
        self.workflow: type[Workflow] = type("Graph", (_WithoutMethods,), {})
        self.forms = forms

    def add(
        self, name: str, triggers: list[Trigger], body: Body, returns: Any, retries: int = 0
    ) -> list[str]:
        """One signature cannot say "all of these, or that", so each trigger gets a step."""
        names = [name + "_again" * number for number in range(len(triggers))]
        for each, trigger in zip(names, triggers, strict=True):
            function = _signed(each, *self._receiving(trigger, body), returns)
            options = {"retry_policy": policy(retries)} if retries else {}
            step(workflow=self.workflow, **options)(function)
        return names

    def catch(self, name: str, failing: list[str], caught: Any) -> None:
        """A `catch_error` step has no retries of its own, so it leads to an ordinary one."""

        async def function(ctx: Any, event: Any) -> Any:
            if isinstance(event.exception, Refused):
                raise event.exception
            return caught()

        signed = _signed(name, function, {"event": events.StepFailedEvent}, caught)
        # By default it would recover in only one lap of a loop.
        catching = workflows.catch_error(for_steps=failing, max_recoveries=sys.maxsize)
        self.workflow.add_step(catching(signed))

    def _receiving(self, trigger: Trigger, body: Body) -> tuple[Any, dict[str, Any]]:
        """With the types of its event parameters."""

        async def at_start(ctx: Any, event: Any) -> Any:
            return await body(ctx, [Note()])

        async def by_parameters(ctx: Any, **notes: Note) -> Any:
            return await body(ctx, [notes[each.__name__] for each in trigger.edges])

        async def by_collecting(ctx: Any, event: Note) -> Any:
            notes = ctx.collect_events(event, list(trigger.edges))
            return None if notes is None else await body(ctx, notes)

        async def by_list(ctx: Any, notes: list[Note]) -> Any:
            return await body(ctx, notes)

        if not trigger.edges:
            return at_start, {"event": events.StartEvent}
        either = reduce(or_, trigger.edges)
        if trigger.takes == "all":
            return by_list, {"notes": list_of(either)}
        if trigger.takes == "first":
            from workflows.collect import Collect, Take  # not in every release

            return by_list, {"notes": Annotated[list_of(either), Collect(Take(1))]}
        if len(trigger.edges) > 1 and self.forms["graph"] == "collect_events":
            return by_collecting, {"event": either}
        return by_parameters, {each.__name__: each for each in trigger.edges}


def list_of(edge: Any) -> Any:
    return list[edge]


def _signed(name: str, function: Any, takes: dict[str, Any], returns: Any) -> Any:
    hints = {"ctx": Context, **takes}
    parameters = [Parameter(n, Parameter.KEYWORD_ONLY, annotation=t) for n, t in hints.items()]
    function.__signature__ = Signature(parameters)
    function.__annotations__ = {**hints, "return": returns}
    function.__name__ = function.__qualname__ = name
    return function

"""What joincheck finds in ADK, shown with ADK alone."""

import asyncio
from contextlib import suppress

import pytest

pytest.importorskip("google.adk")

from google.adk.runners import Runner
from google.adk.sessions import InMemorySessionService
from google.adk.workflow import START, FunctionNode, NodeTimeoutError, RetryConfig, Workflow
from google.genai.types import Content, Part


class Failed(Exception):
    pass


IDS = {"user_id": "user", "session_id": "run"}


async def invoke(sessions, siblings, state=None, timeout=None, **options):
    await sessions.create_session(app_name="app", state=state, **IDS)
    workflow = Workflow(name="graph", edges=[(START, each) for each in siblings], timeout=timeout)
    runner = Runner(app_name="app", node=workflow, session_service=sessions)
    async for _ in runner.run_async(new_message=Content(parts=[Part(text="go")]), **IDS, **options):
        pass


def run(*siblings, state=None):
    """Whether the run ended without an error, and the state of the stored session."""

    async def main():
        sessions, succeeded = InMemorySessionService(), False
        with suppress(Failed):
            await invoke(sessions, siblings, state)
            succeeded = True
        return succeeded, (await sessions.get_session(app_name="app", **IDS)).state

    return asyncio.run(main())


def test_an_answer_after_the_timeout_is_accepted():
    """Confirms attempts."""

    async def a(ctx):
        with suppress(asyncio.CancelledError):
            await asyncio.Event().wait()  # only the timeout ends this
        ctx.state["x"] = "late"

    assert run(FunctionNode(func=a, timeout=0.2)) == (True, {"x": "late"})


def test_a_node_is_retried_after_the_timeout_of_its_workflow():
    """Confirms deadline."""
    seen = []

    async def a():
        seen.append("attempt")
        if len(seen) == 1:
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()  # only the timeout ends this
            seen.append("timeout")
            raise Failed

    node = FunctionNode(func=a, retry_config=RetryConfig(max_attempts=2, initial_delay=0.01))
    with pytest.raises(NodeTimeoutError):
        asyncio.run(invoke(InMemorySessionService(), [node], timeout=1))
    assert seen == ["attempt", "timeout", "attempt"]


@pytest.mark.parametrize(("ignored", "ends"), [(1, True), (2, False)])
def test_an_aborted_run_never_ends_if_a_node_outlasts_its_cancellations(ignored, ends):
    """Confirms termination."""
    abort, outlasted = asyncio.Event(), asyncio.Event()

    async def a():
        abort.set()
        for _ in range(ignored):
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
        outlasted.set()
        raise Failed

    async def main():
        task = asyncio.create_task(invoke(InMemorySessionService(), [a], abort_signal=abort))
        await outlasted.wait()
        for _ in range(1000):  # far more turns of the loop than a whole run takes
            await asyncio.sleep(0)
        return task.done()

    assert asyncio.run(main()) is ends


@pytest.mark.parametrize("last", ["a", "b"])
def test_the_last_sibling_to_write_wins(last):
    """Confirms conflict-exact and stable-hash."""
    written = asyncio.Event()

    def writer(name):
        async def write(ctx):
            if name == last:
                await written.wait()
            ctx.state["x"] = name
            written.set()

        return FunctionNode(func=write, name=name)

    assert run(writer("a"), writer("b")) == (True, {"x": last})


def test_the_write_of_a_failed_node_stays():
    """Confirms atomic-commit."""

    async def a(ctx):
        ctx.state["x"] = "a"
        raise Failed

    assert run(a) == (False, {"x": "a"})


def test_the_write_of_a_failed_nodes_sibling_stays():
    """Confirms group-commit."""
    written = asyncio.Event()

    async def a():
        await written.wait()
        raise Failed

    async def b(ctx):
        ctx.state["x"] = "b"
        written.set()

    assert run(a, b) == (False, {"x": "b"})


def test_a_change_to_a_parameter_reaches_the_session():
    """Confirms isolation."""

    async def a(user):
        user["changed"] = True

    assert run(a, state={"user": {}}) == (True, {"user": {"changed": True}})

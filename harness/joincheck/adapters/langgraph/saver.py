"""LangGraph's in-memory checkpointer, made to outlive its instance."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

ADDRESS = ("thread_id", "checkpoint_ns", "checkpoint_id")


class DurableSaver(InMemorySaver):
    """Hands each write to `keep` in LangGraph's serialised form, and repeats the `recovered`."""

    def __init__(self, recovered: Iterable[Any], keep: Callable[[Any], None]) -> None:
        super().__init__()
        self._keep = keep
        for method, arguments in recovered:
            getattr(super(), method)(*self.serde.loads_typed(arguments))

    def put(self, config: RunnableConfig, *checkpoint: Any) -> RunnableConfig:
        self._record("put", config, *checkpoint)
        return super().put(config, *checkpoint)

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self._record("put_writes", config, list(writes), task_id, task_path)
        super().put_writes(config, writes, task_id, task_path)

    def _record(self, method: str, config: RunnableConfig, *arguments: Any) -> None:
        address = {"configurable": {key: config["configurable"].get(key) for key in ADDRESS}}
        self._keep((method, self.serde.dumps_typed([address, *arguments])))

"""LangGraph's in-memory checkpointer, made durable."""

from collections.abc import Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from joincheck.adapters.journal import Journal

ADDRESS = ("thread_id", "checkpoint_ns", "checkpoint_id")


class DurableSaver(InMemorySaver):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal
        for method, arguments in journal.recovered:
            getattr(super(), method)(*self.serde.loads_typed(arguments))

    def put(self, config: RunnableConfig, *checkpoint: Any) -> RunnableConfig:
        self._keep("put", config, *checkpoint)
        return super().put(config, *checkpoint)

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        self._keep("put_writes", config, list(writes), task_id, task_path)
        super().put_writes(config, writes, task_id, task_path)

    def _keep(self, method: str, config: RunnableConfig, *arguments: Any) -> None:
        address = {"configurable": {key: config["configurable"].get(key) for key in ADDRESS}}
        self._journal.append((method, self.serde.dumps_typed([address, *arguments])))

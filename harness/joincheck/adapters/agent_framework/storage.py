"""Checkpoints that outlive their workflow."""

import json
from typing import Self

from agent_framework import InMemoryCheckpointStorage, WorkflowCheckpoint
from agent_framework._workflows._checkpoint_encoding import (
    decode_checkpoint_value,
    encode_checkpoint_value,
)

from joincheck.adapters.journal import Journal


class DurableStorage(InMemoryCheckpointStorage):
    def __init__(self, journal: Journal) -> None:
        super().__init__()
        self._journal = journal

    async def recover(self) -> Self:
        for checkpoint in self._journal.recovered:
            await super().save(checkpoint)
        return self

    async def save(self, checkpoint: WorkflowCheckpoint) -> str:
        self._journal.append(checkpoint)
        return await super().save(checkpoint)


async def reloaded(checkpoint: WorkflowCheckpoint) -> InMemoryCheckpointStorage:
    """A fresh storage with the checkpoint as `FileCheckpointStorage` would write and read it."""
    text = json.dumps(encode_checkpoint_value(checkpoint.to_dict()))
    storage = InMemoryCheckpointStorage()
    await storage.save(WorkflowCheckpoint.from_dict(decode_checkpoint_value(json.loads(text))))
    return storage

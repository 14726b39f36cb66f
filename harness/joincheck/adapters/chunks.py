"""For engines with a shared store: a chunk waits there, and a gate node sends it."""

from typing import Any

from joincheck.adapters.stream_gates import gates
from joincheck.adapters.wiring import RELEASE, Wire, Wiring

PREFIX = "(chunk) "


def chunk_key(node: str) -> str:
    return PREFIX + node


def gated_wires(graph: dict[str, Any], wiring: Wiring) -> tuple[dict[str, str], list[Wire]]:
    """The chunk node of each gate, and all wires, with the release behind the gates."""
    wires = gates(graph, wiring)
    chunks = {wire.target: node for node, wire in wires.items()}
    rest = (
        Wire([*sources, *chunks] if target == RELEASE else sources, target)
        for sources, target in wiring.wires
    )
    return chunks, [*rest, *wires.values()]

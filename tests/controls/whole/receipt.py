"""The receipt and the trace of a run that has decided."""

import uuid

from controls.whole.data import digest
from controls.whole.plan import changes

DISPOSITIONS = {"released": "composed", "conflict": "conflict", "invalid": "invalid"}
BEGUN = ("succeeded", "failed", "cancelled")


def steps(run):
    progress = run.progress
    for name, node in sorted(run.plan.nodes.items()):
        for turn in ((name, lap + 1) for lap in range(progress.lap[name])):
            unsettled = "cancelled" if turn in run.begun else "not_started"
            output = progress.outputs.get(turn)
            yield {
                "id": name,
                "lap": turn[1],
                "disposition": progress.ended.get(turn, unsettled),
                "writes": sorted(changes(node)),
                "output_hash": None if output is None else digest(output),
            }


def conflicts(run, decision):
    found = run.plan.conflicts if decision == "conflict" else run.progress.realised()
    return [
        {
            "steps": {a: p, b: q},
            "kind": "exact" if p == q else "ancestor-descendant",
            "winner": b if run.merges else None,
        }
        for a, p, b, q in dict.fromkeys((a[0], p, b[0], q) for a, p, b, q in found)
    ]


def strategy(run, decision):
    fits = {
        "rejected": decision == "conflict",
        "declaration-order": run.merges and run.plan.conflicts,
        "explicit-join": any(node["joins"] for node in run.plan.nodes.values()),
        "declared-reducer": run.graph["reducers"],
    }
    return next((name for name, fit in fits.items() if fit), "disjoint")


def papers(run, decision, reason, state):
    graph, entries = run.graph, list(steps(run))
    terms = graph["reducer_schemas"]
    first = {step["id"]: step["disposition"] for step in entries if step["lap"] == 1}
    begun = {step["id"]: step["disposition"] for step in entries if step["disposition"] in BEGUN}
    receipt = {
        "version": 1,
        "graph_id": graph["id"],
        "graph_revision": graph["revision"],
        "execution_id": uuid.uuid4().hex,
        "steps": entries,
        "conflicts": conflicts(run, decision),
        "groups": {group["id"]: sorted(group["nodes"]) for group in graph["groups"]},
        "reducers": {
            path: {"name": name, "schemas_hash": digest(terms[path]) if path in terms else None}
            for path, name in graph["reducers"].items()
        },
        "strategy": strategy(run, decision),
        "combined_state_hash": digest(state) if decision == "released" else None,
        "disposition": DISPOSITIONS.get(decision, "partial"),
        "calls": run.calls.total(),
    }
    trace = {
        "version": 1,
        "graph_revision": graph["revision"],
        "policy_revision": graph["policy"],
        "admitted": sorted(begun),
        "required": {k: v for k, v in (first | begun).items() if run.plan.nodes[k]["required"]},
        "decision": decision,
        "reason": reason,
    }
    return {"receipt": receipt, "trace": trace}

import sys
from pathlib import Path

from joincheck import Command, Verdict
from joincheck.casefile import parse_case
from joincheck.generation.sampling import sampler
from joincheck_reference import Graph

ROOT = Path(__file__).parent.parent
GATHER = f"{ROOT / 'docs/examples/gather.py'}:Gather"
STARTER = "joincheck.starters.starter:Starter"


def node(name, writes="", after="", **fields):
    return {"id": name, "writes": writes.split(), "depends_on": after.split(), **fields}


def graph(*nodes, **fields):
    return Graph.from_json({"nodes": list(nodes), **fields})


def case(*nodes, steps=None, request=None, **fields):
    data = {"version": 1, "graph": {"nodes": list(nodes), **fields}}
    return parse_case(data | {"steps": steps or {}, "request": request or {}}, "test").case


def served(target):
    return Command([sys.executable, "-m", "joincheck", "serve", target])


def verdicts(report):
    return {name: each.verdict for name, each in report.properties.items()}


def not_passed(report):
    return {name: each for name, each in verdicts(report).items() if each is not Verdict.PASS}


def size(report, name):
    return len(report.properties[name].counterexample.saved.case.graph.nodes)


def sample(strategy, seed, numbers):
    return map(sampler(strategy, seed), numbers)

"""Mutation testing: the sets, and the scoring itself."""

import json
import shutil
import tomllib
from collections import Counter
from contextlib import chdir
from pathlib import Path

import pytest

from helpers import GATHER, ROOT
from joincheck.features import DYNAMIC
from joincheck.properties import PROPERTIES
from joincheck_mutants import MutantSet
from joincheck_mutants.named import NAMED
from joincheck_mutants.patching import Patch
from joincheck_mutants.pool import run_trials
from joincheck_mutants.scorecard import Entry, Scorecard, SetScore
from joincheck_mutants.scoring import explained
from joincheck_mutants.source import mutants_of, python_files
from joincheck_mutants.terminal import print_card
from joincheck_mutants.trial import Effort, Kill, Result, Trial

REFERENCE = ROOT / "reference/joincheck_reference"
CORE = "joincheck_reference.executor.core:CoreExecutor"
STARTER_FILE = ROOT / "harness/joincheck/starters/starter.py"

# The pool forks, and newer Pythons warn of that in a process that has threads, as xdist's do.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def test_the_named_set_covers_every_property_and_a_third_is_subtle():
    assert {each.breaks for each in NAMED} == set(PROPERTIES)
    assert sum(each.subtle for each in NAMED) * 3 >= len(NAMED) >= 50


def test_each_property_beyond_a_static_graph_has_three_named_mutants():
    mutants = Counter(each.breaks for each in NAMED)
    dynamic = [name for name, each in PROPERTIES.items() if each.feature in DYNAMIC]
    assert [name for name in (*dynamic, "stored-status", "idle-sibling") if mutants[name] < 3] == []


@pytest.mark.parametrize("name", ["named", "independent"])
def test_every_mutant_of_the_set_is_killed(cli, name):
    done = cli("mutate", "--set", name, "--json", "score.json")
    score = json.loads(Path("score.json").read_text())[name]
    assert [each["name"] for each in score["mutants"] if not each["killed_by"]] == []
    assert (done.returncode, score["killed"]) == (0, score["total"])
    assert all(each["breaks"] in each["properties"] for each in score["mutants"]) or name != "named"


def test_the_matrix_names_each_property_within_the_width_of_a_terminal(capsys):
    entries = [Entry(e.__name__, Result(Kill.PROPERTY, [e.breaks]), "", e.breaks) for e in NAMED]
    entries.append(Entry("Astray", Result(Kill.PROPERTY, ["attempts"]), "", "map-join"))
    print_card(Scorecard(Effort(), {MutantSet.INDEPENDENT: SetScore(entries)}))
    _, _, *rows, _, _ = capsys.readouterr().out.splitlines()
    assert [row.strip() for row in rows if len(row.split()) == 1] == list(PROPERTIES)
    assert len(rows) == len(PROPERTIES) + len(entries)
    assert max(map(len, rows)) <= 100
    [astray] = [row for row in rows if "attempts (not its own)" in row]
    assert astray.split()[0] == "Astray"


def trial_of(file, old, new):
    source = (REFERENCE / file).read_text()
    assert old in source
    patch = Patch(python_files([REFERENCE]), REFERENCE / file, source.replace(old, new))
    [(_, result)] = run_trials([Trial(CORE, Effort(0), patch)], patience=5)
    return result


def test_the_judge_keeps_its_own_interpreter():
    result = trial_of("reducers.py", "for items in lists", "for items in lists[::-1]")
    assert (result.kill, result.properties) == (Kill.PROPERTY, ["reducer-order"])


@pytest.mark.parametrize(
    ("replacement", "kill"),
    [
        ("return not list(self.compiled.graph_errors)", None),
        ("return 1 / 0", Kill.CRASH),
        ("__import__('os')._exit(0)", Kill.CRASH),
        ("while True: pass", Kill.TIMEOUT),
    ],
)
def test_crashes_and_timeouts_are_counted_apart(replacement, kill):
    assert (
        trial_of("executor/core.py", "return not self.compiled.graph_errors", replacement).kill
        is kill
    )


def test_the_mutants_are_those_that_mutmut_itself_makes(tmp_path):
    from mutmut.mutation.file_mutation import mutate_file_contents

    file = REFERENCE / "executor/core.py"
    ours = list(mutants_of(file))
    with chdir(tmp_path):
        assert len(ours) == len(mutate_file_contents(file.name, file.read_text()).mutant_names)


def test_a_mutants_name_survives_edits_elsewhere(tmp_path):
    names = []
    for preamble in ("", "    print(x)\n"):
        (tmp_path / "m.py").write_text(f"def f(x):\n{preamble}    return x + 1\n")
        names.append({each.change for each in mutants_of(tmp_path / "m.py")})
    assert "return x + 1 => return x - 1" in names[0] <= names[1]


def test_each_equivalent_is_a_mutant_that_still_exists():
    listing = tomllib.loads((ROOT / "mutants/joincheck_mutants/equivalents.toml").read_text())
    listed = {name for each in listing["equivalent"] for name in each["mutants"]}
    files = [f for f in python_files([REFERENCE]) if any(n.startswith(f.name) for n in listed)]
    assert listed - {each.name for file in files for each in mutants_of(file)} == set()


@pytest.mark.parametrize(
    ("listed", "min_score", "status"),
    [
        (["alive"], None, 0),
        ([], None, 1),
        (["alive", "dead"], None, 1),
        (["alive", "gone"], 0, 1),
        (["alive"], 50, 0),
        (["alive"], 0.51, 1),
    ],
)
def test_unexplained_survivors_stale_entries_and_low_scores_fail(listed, min_score, status):
    entries = [Entry("alive", Result(), ""), Entry("dead", Result(Kill.PROPERTY), "")]
    score = explained(entries, dict.fromkeys(listed, "a reason"))
    assert Scorecard(Effort(), {MutantSet.MUTMUT: score}).exit_status(min_score) == status


def test_a_users_source_is_mutated_without_being_touched(cli):
    Path("src").mkdir()
    shutil.copy(STARTER_FILE, "src/mine.py")
    with Path("src/mine.py").open("a") as file:
        file.write("\n\ndef unused(x):\n    return x + 1\n")
    before = Path("src/mine.py").read_bytes()
    arguments = "--source", "src", "--cases", 0, "--json", "m.json", "--min-score", 100
    done = cli("mutate", "src/mine.py:Starter", *arguments)
    score = json.loads(Path("m.json").read_text())["mutmut"]
    assert done.returncode == 1
    assert score["total"] > score["killed"] > score["killed_by_property"] > 0
    assert "no case calls this function" in done.stdout
    assert "+    return x - 1" in done.stdout
    assert [each.read_bytes() for each in Path("src").iterdir()] == [before]


def test_nothing_is_scored_if_the_control_fails(cli):
    done = cli("mutate", GATHER, "--source", GATHER.rpartition(":")[0], "--cases", 0)
    assert (done.returncode, done.stdout) == (2, "")
    assert "fails conflict-exact" in done.stderr

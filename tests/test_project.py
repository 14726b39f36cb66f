"""The layers, the docs and the wheel."""

import ast
import os
import re
import subprocess
import sys

import pytest

from helpers import ROOT
from joincheck.features import FEATURES
from joincheck.properties import PROPERTIES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("reference/joincheck_reference", r"joincheck"),
        ("harness/joincheck/judging", r"asyncio|joincheck\.(transports|scheduling|candidate)"),
        ("harness/joincheck/properties", r"asyncio|joincheck\.(transports|scheduling|candidate)"),
        ("harness/joincheck/running", r"asyncio|joincheck\.(transports|judging|properties)"),
        ("harness/joincheck/reports", r"joincheck\.(transports|running|candidate)"),
    ],
)
def test_each_layer_imports_only_what_it_may(folder, forbidden):
    imported = set()
    for file in (ROOT / folder).rglob("*.py"):
        for statement in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(statement, ast.ImportFrom):
                imported.add(statement.module or "")
            elif isinstance(statement, ast.Import):
                imported.update(each.name for each in statement.names)
    assert imported
    assert [name for name in imported if re.match(forbidden, name)] == []


def test_the_contract_names_every_property_and_feature():
    names = "contract", "admission", "features", "receipts", "dynamic"
    page = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in names)
    assert [name for name in PROPERTIES if f"\n| `{name}` |" not in page] == []
    assert [name for name in FEATURES if f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/usage.md").read_text("utf-8"), re.S)
    (tmp_path / "test_examples.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, "-m", "joincheck", "new", "my_engine"], check=True)
    done = subprocess.run([sys.executable, "-m", "pytest"], capture_output=True, text=True)
    assert f"{len(blocks)} passed" in done.stdout


def test_the_wheel_holds_all_that_a_run_needs(tmp_path):
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    packages = {each.name for each in site.iterdir() if (each / "__init__.py").exists()}
    assert packages == {"joincheck", "joincheck_corpus", "joincheck_mutants", "joincheck_reference"}
    assert (site / "joincheck/adapters/node/joincheck.mjs").exists()
    assert (site / "joincheck_mutants/equivalents.toml").exists()
    command = [sys.executable, "-m", "joincheck", "run", "reference", "--cases", "0"]
    environment = os.environ | {"PYTHONPATH": str(site)}
    assert subprocess.run(command, cwd=tmp_path, env=environment).returncode == 0

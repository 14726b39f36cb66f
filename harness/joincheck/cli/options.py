"""The arguments and options that commands share, and their closed lists."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from joincheck.defaults import DEFAULT_CASES, DEFAULT_FOLDER, DEFAULT_PATIENCE, DEFAULT_SEED

TARGET_HELP = (
    "A built-in such as reference or langgraph, file.py:Class, module:Class or file.mjs:Class."
)
COMMAND_HELP = "A program that speaks the subprocess protocol, in place of a TARGET."
_CASES = (
    f"Cases to generate, after the directed ones.  [default: {DEFAULT_CASES}; fewer in real time]"
)

TargetName = Annotated[str | None, Argument(metavar="TARGET", help=TARGET_HELP)]
CommandLine = Annotated[str | None, Option("--command", metavar="COMMAND", help=COMMAND_HELP)]
Cases = Annotated[int | None, Option(metavar="N", min=0, help=_CASES)]
SEED = Option(
    metavar="S",
    show_default=False,
    help=f"The same seed gives the same report.  [default: {DEFAULT_SEED}]",
)
Seed = Annotated[int, SEED]
Only = Annotated[list[str] | None, Option(metavar="PROPERTY", help="Count only this. Repeatable.")]
SAVE_TO = Option(
    metavar="FOLDER",
    file_okay=False,
    show_default=False,
    help=f"For counterexamples.  [default: {DEFAULT_FOLDER}]",
)
SaveTo = Annotated[Path, SAVE_TO]
PATIENCE = Option(
    metavar="SECONDS",
    min=0.01,
    max=86400,
    show_default=False,
    help=f"How long the executor may stay busy.  [default: {DEFAULT_PATIENCE:g}]",
)
Patience = Annotated[float, PATIENCE]
BaselineFile = Annotated[
    Path | None,
    Option("--baseline", metavar="FILE", dir_okay=False, help="Known failures, as JSON or YAML."),
]
UpdateBaseline = Annotated[
    bool, Option("--update-baseline", help="Record this run's verdicts in the baseline.")
]
Jobs = Annotated[
    int | None, Option(metavar="N", min=1, help="Processes to share the work.  [default: 1]")
]
JunitFile = Annotated[
    Path | None,
    Option("--junit", metavar="FILE", dir_okay=False, help="Write the report as JUnit XML."),
]
NoConfig = Annotated[bool, Option("--no-config", help="Ignore [tool.joincheck] in pyproject.toml.")]
JsonFile = Annotated[
    Path | None, Option("--json", metavar="FILE", dir_okay=False, help="Write the report as JSON.")
]
HtmlFile = Annotated[
    Path | None,
    Option("--html", metavar="FILE", dir_okay=False, help="Write the report as one web page."),
]
MarkdownFile = Annotated[
    Path | None,
    Option("--markdown", metavar="FILE", dir_okay=False, help="Write a summary as Markdown."),
]


class Language(StrEnum):
    PYTHON = "python"
    NODE = "node"


class ProfileName(StrEnum):
    """The reference's `Profile`, which is too slow to import for `--help`."""

    FAIL_CLOSED = "fail_closed"
    DECLARATION_ORDER = "declaration_order"

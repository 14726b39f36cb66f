"""The arguments and options that commands share, and their closed lists."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from joincheck.defaults import DEFAULT_CASES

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
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same report.")]
Only = Annotated[list[str] | None, Option(metavar="PROPERTY", help="Count only this. Repeatable.")]
SaveTo = Annotated[Path, Option(metavar="FOLDER", file_okay=False, help="For counterexamples.")]
Patience = Annotated[
    float,
    Option(metavar="SECONDS", min=0.01, max=86400, help="How long the executor may stay busy."),
]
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

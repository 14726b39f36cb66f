from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from joincheck.cli.options import JsonFile, MarkdownFile
from joincheck.cli.shared import as_json, protect, publish


def diff(
    old: Annotated[Path, Argument(metavar="OLD.json", help="A report of run or compare.")],
    new: Annotated[Path, Argument(metavar="NEW.json", help="A later one.")],
    json_file: JsonFile = None,
    markdown: MarkdownFile = None,
) -> None:
    """Show what changed between two reports, as after an upgrade.

    Exit status: 0 nothing got worse, 1 a property newly fails or is no longer exercised,
    2 wrong call or bad file, 3 the reports have nothing in common.
    """
    from joincheck.diffing import diff_files
    from joincheck.reports.differences import as_markdown, print_differences

    protect([json_file, markdown], [old, new])
    found = diff_files(old, new)
    publish(
        lambda: print_differences(found),
        (json_file, as_json(found)),
        (markdown, lambda: as_markdown(found)),
    )
    raise typer.Exit(found.exit_status)

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from joincheck.cli.options import (
    COMMAND_HELP,
    TARGET_HELP,
    Cases,
    HtmlFile,
    Jobs,
    JsonFile,
    MarkdownFile,
    SaveTo,
    Seed,
)
from joincheck.cli.shared import as_json, file_of, protect, publish
from joincheck.defaults import DEFAULT_FOLDER, DEFAULT_SEED
from joincheck.errors import InputError

if TYPE_CHECKING:
    from joincheck.targets import Target


def compare(
    targets: Annotated[list[str] | None, Argument(metavar="TARGET...", help=TARGET_HELP)] = None,
    command: Annotated[list[str] | None, Option(metavar="COMMAND", help=COMMAND_HELP)] = None,
    cases: Cases = None,
    seed: Seed = DEFAULT_SEED,
    jobs: Jobs = None,
    save_to: SaveTo = DEFAULT_FOLDER,
    json_file: JsonFile = None,
    markdown: MarkdownFile = None,
    html: HtmlFile = None,
) -> None:
    """Judge several executors, and set their verdicts side by side."""
    from joincheck import comparing, pages
    from joincheck.reports import comparison
    from joincheck.reports.terminal import progress_bar
    from joincheck.targets import Command

    if not targets and not command:
        raise InputError("name at least one TARGET or --command")
    protect([json_file, markdown, html], map(file_of, targets or ()))
    everyone: list[Target] = [*(targets or ()), *map(Command, command or ())]
    with progress_bar() as progress:
        result = comparing.compare(
            everyone, cases=cases, seed=seed, jobs=jobs or 1, save_to=save_to, progress=progress
        )
    publish(
        lambda: comparison.print_comparison(result),
        (json_file, as_json(result)),
        (markdown, lambda: comparison.markdown(result)),
        (html, lambda: pages.comparison_page(result)),
    )
    raise typer.Exit(result.exit_status)

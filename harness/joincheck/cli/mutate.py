from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from joincheck.cli.options import (
    Cases,
    HtmlFile,
    JsonFile,
    Only,
    Seed,
)
from joincheck.cli.shared import as_json, file_of, protect, publish
from joincheck.defaults import DEFAULT_SEED
from joincheck.errors import InputError
from joincheck_mutants import MutantSet


def mutate(
    target: Annotated[
        str | None, Argument(metavar="[TARGET]", help="Your Python executor. Needs --source.")
    ] = None,
    source: Annotated[
        list[Path] | None,
        Option(metavar="PATH", exists=True, help="A file or folder to mutate. Repeatable."),
    ] = None,
    sets: Annotated[
        list[MutantSet] | None, Option("--set", help="Only this set. Repeatable.")
    ] = None,
    min_score: Annotated[
        float | None, Option(metavar="SCORE", min=0, max=100, help="Fail below this: 95, or 0.95.")
    ] = None,
    cases: Cases = None,
    seed: Seed = DEFAULT_SEED,
    only: Only = None,
    json_file: JsonFile = None,
    html: HtmlFile = None,
) -> None:
    """Measure which faults would be caught: the harness's own sets, or changes to your code."""
    from joincheck.reports.terminal import progress_bar
    from joincheck_mutants import page, scoring, terminal
    from joincheck_mutants.trial import Effort

    if bool(target) != bool(source):
        raise InputError("TARGET and --source PATH go together")
    if (target and sets) or (only and not target):
        raise InputError("--set is for the harness's own mutants, and --only for a TARGET")
    protect([json_file, html], [file_of(target), *(source or ())])
    effort = Effort(cases, seed, tuple(only or ()))
    with progress_bar() as progress:
        if target and source:
            card = scoring.score_source(target, source, effort, progress)
        else:
            card = scoring.score_harness(sets or list(MutantSet), effort, progress)
    publish(
        lambda: terminal.print_card(card),
        (json_file, as_json(card)),
        (html, lambda: page.scorecard_page(card, min_score)),
    )
    raise typer.Exit(card.exit_status(min_score))

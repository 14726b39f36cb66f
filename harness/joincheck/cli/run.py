from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from joincheck.cli.options import (
    Cases,
    CommandLine,
    JsonFile,
    Only,
    Patience,
    SaveTo,
    Seed,
    TargetName,
)
from joincheck.cli.shared import as_json, file_of, one_target, protect, publish
from joincheck.defaults import DEFAULT_FOLDER, DEFAULT_ORDERS, DEFAULT_PATIENCE, DEFAULT_SEED


def run(
    target: TargetName = None,
    command: CommandLine = None,
    cases: Cases = None,
    seed: Seed = DEFAULT_SEED,
    orders: Annotated[
        int, Option(metavar="N", min=1, help="Run all orders of a case that has at most N.")
    ] = DEFAULT_ORDERS,
    only: Only = None,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="Keep this graph; vary faults and schedules.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Also run this case or folder. Repeatable.")
    ] = None,
    save_to: SaveTo = DEFAULT_FOLDER,
    patience: Patience = DEFAULT_PATIENCE,
    json_file: JsonFile = None,
) -> None:
    """Judge an executor on directed and generated cases."""
    from joincheck.checking import check
    from joincheck.reports.terminal import print_report, progress_bar

    protect([json_file], [graph, file_of(target), *(corpus or ())])
    with progress_bar() as progress:
        report = check(
            one_target(target, command),
            cases=cases,
            seed=seed,
            orders=orders,
            only=only or (),
            graph=graph,
            corpus=corpus or (),
            patience=patience,
            progress=progress,
        )
    try:
        report = report.saved_to(save_to)
    finally:  # a folder that cannot be written must not cost what was found
        publish(lambda: print_report(report), (json_file, as_json(report)))
    raise typer.Exit(report.exit_status)

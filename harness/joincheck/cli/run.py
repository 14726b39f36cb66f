from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from joincheck.cli.options import (
    PATIENCE,
    SAVE_TO,
    SEED,
    BaselineFile,
    Cases,
    CommandLine,
    HtmlFile,
    JsonFile,
    MarkdownFile,
    NoConfig,
    Only,
    TargetName,
)
from joincheck.cli.shared import as_json, as_page, file_of, project_settings, protect, publish
from joincheck.defaults import DEFAULT_FOLDER, DEFAULT_ORDERS
from joincheck.effort import Preset

if TYPE_CHECKING:
    from joincheck.report import Report

_ORDERS = f"Run all orders of a case that has at most N.  [default: {DEFAULT_ORDERS}]"


def run(
    target: TargetName = None,
    command: CommandLine = None,
    preset: Annotated[Preset | None, Option(help="Sets --cases and --orders.")] = None,
    cases: Cases = None,
    orders: Annotated[int | None, Option(metavar="N", min=1, help=_ORDERS)] = None,
    time_budget: Annotated[
        float | None, Option(metavar="SECONDS", help="Stop by then, and report what was run.")
    ] = None,
    seed: Annotated[int | None, SEED] = None,
    no_directed: Annotated[
        bool,
        Option("--no-directed", help="Leave out the directed cases, to see what generation finds."),
    ] = False,
    only: Only = None,
    graph: Annotated[
        Path | None, Option(metavar="FILE", help="Keep this graph; vary faults and schedules.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Also run this case or folder. Repeatable.")
    ] = None,
    baseline: BaselineFile = None,
    update_baseline: Annotated[
        bool, Option("--update-baseline", help="Record this run's verdicts in the baseline.")
    ] = False,
    save_to: Annotated[Path | None, SAVE_TO] = None,
    patience: Annotated[float | None, PATIENCE] = None,
    json_file: JsonFile = None,
    junit: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write the report as JUnit XML.")
    ] = None,
    markdown: MarkdownFile = None,
    html: HtmlFile = None,
    no_config: NoConfig = False,
) -> None:
    """Judge an executor on directed and generated cases."""
    from joincheck.checking import NotWritten, check
    from joincheck.documents import files_in
    from joincheck.project import REPORTS
    from joincheck.reports.terminal import progress_bar

    settings = project_settings(
        target,
        command,
        no_config,
        preset=preset,
        cases=cases,
        orders=orders,
        time_budget=time_budget,
        seed=seed,
        directed=not no_directed,
        only=only,
        graph=graph,
        corpus=corpus,
        baseline=baseline,
        save_to=save_to,
        patience=patience,
        json=json_file,
        junit=junit,
        markdown=markdown,
        html=html,
    )
    settings.setdefault("save_to", DEFAULT_FOLDER)
    files = {name: settings.pop(name, None) for name in REPORTS}
    inputs = [file_of(settings["target"]), *files_in(settings.get("corpus", ()))]
    protect(files.values(), [*inputs, settings.get("graph"), settings.get("baseline")])
    try:
        with progress_bar() as progress:
            report = check(**settings, update_baseline=update_baseline, progress=progress)
    except NotWritten as error:  # a folder that cannot be written must not cost what was found
        _publish(error.report, files)
        raise
    _publish(report, files)
    raise typer.Exit(report.exit_status)


def _publish(report: "Report", files: dict[str, Path | None]) -> None:
    from joincheck.reports.junit import junit
    from joincheck.reports.markdown import markdown
    from joincheck.reports.terminal import print_report

    publish(
        lambda: print_report(report),
        (files["json"], as_json(report)),
        (files["junit"], lambda: junit(report)),
        (files["markdown"], lambda: markdown(report)),
        (files["html"], as_page(report)),
    )

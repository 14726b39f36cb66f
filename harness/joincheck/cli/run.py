from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from joincheck.cli.options import (
    PATIENCE,
    SAVE_TO,
    SEED,
    BaselineFile,
    Cases,
    CommandLine,
    HtmlFile,
    Jobs,
    JsonFile,
    JunitFile,
    MarkdownFile,
    NoConfig,
    Only,
    TargetName,
    UpdateBaseline,
)
from joincheck.cli.shared import conclude, file_of, project_settings, protect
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
    update_baseline: UpdateBaseline = False,
    save_to: Annotated[Path | None, SAVE_TO] = None,
    patience: Annotated[float | None, PATIENCE] = None,
    jobs: Jobs = None,
    shard: Annotated[
        str | None, Option(metavar="I/N", help="Run only this share, for `joincheck merge`.")
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")
    ] = None,
    json_file: JsonFile = None,
    junit: JunitFile = None,
    markdown: MarkdownFile = None,
    html: HtmlFile = None,
    no_config: NoConfig = False,
) -> None:
    """Judge an executor on directed and generated cases."""
    from joincheck.checking import check
    from joincheck.documents import files_in
    from joincheck.project import REPORTS
    from joincheck.reports.terminal import progress_bar
    from joincheck.splitting.shards import Shard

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
        jobs=jobs,
        shard=shard,
        cluster=cluster,
        json=json_file,
        junit=junit,
        markdown=markdown,
        html=html,
    )
    settings.setdefault("save_to", DEFAULT_FOLDER)
    files = {name: settings.pop(name, None) for name in REPORTS}
    if shard is not None and json_file is None:  # each shard needs a file of its own
        files["json"] = settings["save_to"] / "shard-{}-of-{}.json".format(*Shard.parse(shard))
    inputs = [file_of(settings["target"]), *files_in(settings.get("corpus", ()))]
    protect(files.values(), [*inputs, settings.get("graph"), settings.get("baseline")])

    def judge() -> "Report":
        with progress_bar() as progress:
            return check(**settings, update_baseline=update_baseline, progress=progress)

    conclude(judge, files)

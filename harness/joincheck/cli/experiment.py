from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from joincheck.cli.options import (
    COMMAND_HELP,
    TARGET_HELP,
    HtmlFile,
    JsonFile,
    MarkdownFile,
    Patience,
    Seed,
)
from joincheck.cli.shared import file_of, protect, publish
from joincheck.defaults import DEFAULT_PATIENCE, DEFAULT_SEED
from joincheck.errors import InputError

if TYPE_CHECKING:
    from joincheck.targets import Target

LIBRARIES = ("scipy", "matplotlib")
PLOT_FORMATS = ("png", "svg", "pdf")

_PATH = "A YAML file, a folder of them, or the shipped study: coordination."
_TARGETS = f"{TARGET_HELP}  [default: those that the corpus lists]"
_TRIALS = Option(metavar="N", min=1, max=1000, help="Runs of each workflow under each condition.")
_FAULT_TRIALS = Option(metavar="N", min=0, max=1000, help="Further runs, in which a step fails.")
_WORKFLOW = Option(metavar="NAME", help="Run only this workflow. Repeatable.")
_CSV = Option("--csv", metavar="FILE", dir_okay=False, help="Write the rates as CSV.")
_RUNS = Option("--runs", metavar="FILE", dir_okay=False, help="Write every run as CSV.")
_PLOT = Option("--plot", metavar="FILE", dir_okay=False, help="Write a plot: .png, .svg or .pdf.")


def experiment(
    path: Annotated[str, Argument(metavar="PATH", help=_PATH)],
    targets: Annotated[list[str] | None, Argument(metavar="TARGET", help=_TARGETS)] = None,
    command: Annotated[list[str] | None, Option(metavar="COMMAND", help=COMMAND_HELP)] = None,
    workflow: Annotated[list[str] | None, _WORKFLOW] = None,
    trials: Annotated[int | None, _TRIALS] = None,
    fault_trials: Annotated[int | None, _FAULT_TRIALS] = None,
    seed: Seed = DEFAULT_SEED,
    patience: Patience = DEFAULT_PATIENCE,
    json_file: JsonFile = None,
    csv_file: Annotated[Path | None, _CSV] = None,
    runs_file: Annotated[Path | None, _RUNS] = None,
    plot_file: Annotated[Path | None, _PLOT] = None,
    html: HtmlFile = None,
    markdown: MarkdownFile = None,
) -> None:
    """Measure how often workflows end correct, refused or silently wrong, by condition."""
    _require_libraries()
    image_format = _image_format(plot_file)

    from joincheck.experiments.loading import load_corpora, narrowed

    corpora = load_corpora(path)
    protect(
        [json_file, csv_file, runs_file, plot_file, html, markdown],
        [*(file for each in corpora for file in each.files), *map(file_of, targets or ())],
    )
    corpora = narrowed(corpora, workflow or (), trials, fault_trials)

    from joincheck.experiments.output import data, text
    from joincheck.experiments.study import exit_status, run_studies
    from joincheck.files import write_bytes
    from joincheck.reports.terminal import progress_bar
    from joincheck.targets import Command

    everyone: list[Target] = [*(targets or ()), *map(Command, command or ())]
    with progress_bar() as progress:
        studies = run_studies(path, corpora, everyone, seed, patience, progress)

    def as_page() -> str:
        from joincheck.experiments.output.page import page

        return page(studies)

    try:
        publish(
            lambda: text.print_studies(studies),
            (json_file, lambda: data.json_text(studies)),
            (csv_file, lambda: data.rates_csv(studies)),
            (runs_file, lambda: data.runs_csv(studies)),
            (markdown, lambda: text.markdown(studies)),
            (html, as_page),
        )
    finally:
        if plot_file:
            from joincheck.experiments.output.plot import plot

            write_bytes(plot_file, plot(studies, image_format))
    raise typer.Exit(exit_status(studies))


def _require_libraries() -> None:
    if missing := [name for name in LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f"experiments need {' and '.join(missing)}. Run: pip install {' '.join(missing)}\n"
            'or, in a clone of joincheck: pip install ".[experiment]"'
        )


def _image_format(file: Path | None) -> str:
    image_format = file.suffix.lower().removeprefix(".") if file else PLOT_FORMATS[0]
    if image_format not in PLOT_FORMATS:
        raise InputError(f"{file}: the name of a plot must end in .png, .svg or .pdf")
    return image_format

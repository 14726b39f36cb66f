"""The command line. Each command imports its own machinery, so that `--help` stays quick."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from joincheck.defaults import (
    DEFAULT_FOLDER,
    DEFAULT_ORDERS,
    DEFAULT_PATIENCE,
    DEFAULT_SEED,
)
from joincheck.errors import InputError, JoincheckError
from joincheck.options import (
    COMMAND_HELP,
    TARGET_HELP,
    Cases,
    CommandLine,
    JsonFile,
    Language,
    Only,
    Patience,
    ProfileName,
    SaveTo,
    Seed,
    TargetName,
)
from joincheck.process import ensure_exit, prepare_process
from joincheck_mutants import MutantSet

if TYPE_CHECKING:
    from joincheck.targets import Target

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 conforms, 1 violation, 2 wrong call, bad file or broken adapter, "
    "3 nothing could be judged.",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"joincheck {version('joincheck')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Check that a parallel graph executor keeps its promises under every order and failure."""


@app.command()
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

    _protect(json_file, graph, _file_of(target), *(corpus or ()))
    with progress_bar() as progress:
        report = check(
            _one_target(target, command),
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
        _publish(lambda: print_report(report), report.to_json(), json_file)
    raise typer.Exit(report.exit_status)


@app.command()
def replay(
    case_file: Annotated[Path, Argument(metavar="CASE_FILE", help="A saved case.")],
    target: TargetName = None,
    command: CommandLine = None,
    patience: Patience = DEFAULT_PATIENCE,
    json_file: JsonFile = None,
) -> None:
    """Run one saved case again."""
    from joincheck import replaying
    from joincheck.reports.terminal import print_replay

    _protect(json_file, case_file, _file_of(target))
    report = replaying.replay(case_file, _one_target(target, command), patience=patience)
    _publish(lambda: print_replay(report), report.to_json(), json_file)
    raise typer.Exit(report.exit_status)


@app.command(epilog="Exit status: 0 valid, 1 errors found, 2 wrong call or unreadable file.")
def validate(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="JSON or YAML, or a folder.", readable=False)
    ],
    profile: Annotated[
        ProfileName, Option(help="Under declaration_order, a conflict is only a note.")
    ] = ProfileName.FAIL_CLOSED,
    json_file: JsonFile = None,
) -> None:
    """Check your own graphs, agentic-qe pipelines and cases, without an executor."""
    from joincheck.reports.validation import print_batch
    from joincheck.validating.batch import validate_all

    batch = validate_all(files, profile)
    _protect(json_file, *batch.files)
    _publish(lambda: print_batch(batch), batch.to_json(), json_file)
    raise typer.Exit(batch.exit_status)


@app.command()
def compare(
    targets: Annotated[list[str] | None, Argument(metavar="TARGET...", help=TARGET_HELP)] = None,
    command: Annotated[list[str] | None, Option(metavar="COMMAND", help=COMMAND_HELP)] = None,
    cases: Cases = None,
    seed: Seed = DEFAULT_SEED,
    save_to: SaveTo = DEFAULT_FOLDER,
    json_file: JsonFile = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", dir_okay=False, help="Write the table as Markdown.")
    ] = None,
) -> None:
    """Judge several executors, and set their verdicts side by side."""
    from joincheck import comparing
    from joincheck.files import write_text
    from joincheck.reports import comparison
    from joincheck.reports.terminal import progress_bar
    from joincheck.targets import Command

    if not targets and not command:
        raise InputError("name at least one TARGET or --command")
    _protect(json_file, markdown, *map(_file_of, targets or ()))
    _protect(markdown, *map(_file_of, targets or ()))
    everyone: list[Target] = [*(targets or ()), *map(Command, command or ())]
    with progress_bar() as progress:
        result = comparing.compare(
            everyone, cases=cases, seed=seed, save_to=save_to, progress=progress
        )
    _publish(lambda: comparison.print_comparison(result), result.to_json(), json_file)
    if markdown:
        write_text(markdown, comparison.markdown(result))
    raise typer.Exit(result.exit_status)


@app.command()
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
) -> None:
    """Measure which faults would be caught: the harness's own sets, or changes to your code."""
    from joincheck.reports.terminal import progress_bar
    from joincheck_mutants import scoring, terminal
    from joincheck_mutants.trial import Effort

    if bool(target) != bool(source):
        raise InputError("TARGET and --source PATH go together")
    if (target and sets) or (only and not target):
        raise InputError("--set is for the harness's own mutants, and --only for a TARGET")
    _protect(json_file, _file_of(target), *(source or ()))
    effort = Effort(cases, seed, tuple(only or ()))
    with progress_bar() as progress:
        if target and source:
            card = scoring.score_source(target, source, effort, progress)
        else:
            card = scoring.score_harness(sets or list(MutantSet), effort, progress)
    _publish(lambda: terminal.print_card(card), card.to_json(), json_file)
    raise typer.Exit(card.exit_status(min_score))


@app.command()
def new(
    name: Annotated[str, Argument(metavar="NAME", help="Such as my_engine, or my_engine.mjs.")],
    language: Annotated[
        Language | None,
        Option("--language", "--lang", help="By default, as NAME ends; else python."),
    ] = None,
) -> None:
    """Write a working adapter to start from."""
    from joincheck.starters import write_starter

    print(write_starter(name, language))


@app.command()
def serve(target: Annotated[str, Argument(metavar="TARGET", help="A Python adapter.")]) -> None:
    """Speak the subprocess protocol on stdio, for use as a --command."""
    from joincheck.transports import serving

    serving.serve(target)


def _one_target(target: str | None, command: str | None) -> "Target":
    from joincheck.targets import Command

    if target is not None and command is None:
        return target
    if target is None and command is not None:
        return Command(command)
    raise InputError("name the executor with either TARGET or --command")


def _file_of(target: str | None) -> Path | None:
    return Path(target.rpartition(":")[0]) if target else None


def _protect(output: Path | None, *others: Path | None) -> None:
    for each in others:
        if output and each and output.resolve() == each.resolve():
            raise InputError(f"{output}: the report would overwrite another file of this command")


def _publish(show: Callable[[], None], data: object, json_file: Path | None) -> None:
    from joincheck.files import write_json

    try:
        show()
    finally:  # a reader that closes the pipe early must not cost the report
        if json_file:
            write_json(json_file, data)


def main() -> None:
    prepare_process()
    status = 0
    try:
        app(prog_name="joincheck")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else 2
    except JoincheckError as error:
        from joincheck.reports.text import printable

        print("error: " + "\n       ".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        status = 2
    ensure_exit(status)
    sys.exit(status)

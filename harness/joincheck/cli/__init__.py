"""The command line. Each command imports its own machinery, so that `--help` stays quick."""

import sys
from typing import Annotated

import typer
from typer import Option

from joincheck.cli.adapters import new, serve
from joincheck.cli.compare import compare
from joincheck.cli.diff import diff
from joincheck.cli.experiment import experiment
from joincheck.cli.explain import explain
from joincheck.cli.merge import merge
from joincheck.cli.mutate import mutate
from joincheck.cli.replay import promote, replay
from joincheck.cli.run import run
from joincheck.cli.validate import validate
from joincheck.errors import JoincheckError
from joincheck.process import ensure_exit, prepare_process
from joincheck.reports.text import error_text

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 conforms, 1 violation, 2 wrong call, bad file or broken adapter, "
    "3 nothing could be judged, 130 interrupted.",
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


for command in (
    run,
    merge,
    replay,
    promote,
    explain,
    diff,
    validate,
    compare,
    mutate,
    experiment,
    new,
    serve,
):
    app.command()(command)


def main() -> None:
    prepare_process()
    status = 0
    try:
        app(prog_name="joincheck")
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else 2
    except JoincheckError as error:
        print(error_text(error), file=sys.stderr)
        status = 2
    ensure_exit(status)
    sys.exit(status)

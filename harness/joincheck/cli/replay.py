from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from joincheck.cli.options import (
    CommandLine,
    JsonFile,
    Patience,
    TargetName,
)
from joincheck.cli.shared import as_json, file_of, one_target, protect, publish
from joincheck.defaults import DEFAULT_PATIENCE


def replay(
    case_file: Annotated[Path, Argument(metavar="CASE_FILE", help="A saved case.")],
    target: TargetName = None,
    command: CommandLine = None,
    patience: Patience = DEFAULT_PATIENCE,
    json_file: JsonFile = None,
) -> None:
    """Run one saved case again."""
    from joincheck import replaying
    from joincheck.reports.replays import print_replay

    protect([json_file], [case_file, file_of(target)])
    report = replaying.replay(case_file, one_target(target, command), patience=patience)
    publish(lambda: print_replay(report), (json_file, as_json(report)))
    raise typer.Exit(report.exit_status)

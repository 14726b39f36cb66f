from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from joincheck.cli.options import (
    JsonFile,
    ProfileName,
)
from joincheck.cli.shared import as_json, protect, publish


def validate(
    files: Annotated[
        list[Path], Argument(metavar="FILE...", help="JSON or YAML, or a folder.", readable=False)
    ],
    profile: Annotated[
        ProfileName, Option(help="Under declaration_order, a conflict is only a note.")
    ] = ProfileName.FAIL_CLOSED,
    json_file: JsonFile = None,
) -> None:
    """Check your own graphs, agentic-qe pipelines and cases, without an executor.

    Exit status: 0 valid, 1 errors found, 2 wrong call or unreadable file.
    """
    from joincheck.reports.validation import print_batch
    from joincheck.validating.batch import validate_all

    batch = validate_all(files, profile)
    protect([json_file], [*batch.files])
    publish(lambda: print_batch(batch), (json_file, as_json(batch)))
    raise typer.Exit(batch.exit_status)

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from joincheck.cli.options import (
    PATIENCE,
    BaselineFile,
    CommandLine,
    HtmlFile,
    JsonFile,
    NoConfig,
    TargetName,
)
from joincheck.cli.shared import as_json, as_page, file_of, project_settings, protect, publish
from joincheck.errors import InputError, JoincheckError


def replay(
    case_file: Annotated[Path, Argument(metavar="CASE_FILE", help="A case, or a folder of them.")],
    target: TargetName = None,
    command: CommandLine = None,
    baseline: BaselineFile = None,
    patience: Annotated[float | None, PATIENCE] = None,
    json_file: JsonFile = None,
    html: HtmlFile = None,
    no_config: NoConfig = False,
) -> None:
    """Run a saved case again: is it fixed, still failing, or broken?"""
    from joincheck import replaying
    from joincheck.documents import files_in
    from joincheck.reports.replays import print_broken, print_replay

    settings = project_settings(target, command, no_config, baseline=baseline, patience=patience)
    if baseline is None and not settings.get("baseline", Path()).is_file():
        settings.pop("baseline", None)  # the project has not recorded it yet
    inputs = [*files_in([case_file]), file_of(settings["target"]), settings.get("baseline")]
    protect([json_file, html], inputs)
    wanted = {name: settings[name] for name in settings.keys() & {"target", "baseline", "patience"}}
    try:
        report = replaying.replay(case_file, **wanted)
    except JoincheckError:
        print_broken(case_file)
        raise
    publish(lambda: print_replay(report), (json_file, as_json(report)), (html, as_page(report)))
    raise typer.Exit(report.exit_status)


def promote(
    files: Annotated[
        list[Path], Argument(metavar="CASE_FILE...", help="Saved cases, or a folder of them.")
    ],
    to: Annotated[
        Path | None,
        Option(metavar="FOLDER", file_okay=False, help="By default, the project's corpus."),
    ] = None,
) -> None:
    """Copy counterexamples into a corpus that you track, so that every run tries them."""
    from joincheck.corpus import load_corpus
    from joincheck.project import nearest_project, settings_of
    from joincheck.reports.text import printable

    corpus: list[Path] = settings_of(nearest_project(Path())).get("corpus", [])
    folder = to or next((each for each in corpus if not each.is_file()), None)
    if folder is None:
        raise InputError("name the folder with --to, or as corpus in [tool.joincheck]")
    for path, saved in load_corpus(files):
        print(printable(f"{path} -> {saved.save(folder)}"))
    if not any(folder.resolve().is_relative_to(each.resolve()) for each in corpus):
        print(
            printable(f"To run them, give {folder} as --corpus, or as corpus in [tool.joincheck].")
        )

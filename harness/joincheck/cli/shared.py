"""What several commands do alike: naming the executor, and writing reports safely."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import typer

from joincheck.errors import InputError

if TYPE_CHECKING:
    from joincheck.report import Report
    from joincheck.targets import Target


class Reportable(Protocol):
    def to_json(self) -> object: ...


def one_target(target: str | None, command: str | None) -> "Target":
    from joincheck.targets import Command

    if target is not None and command is None:
        return target
    if target is None and command is not None:
        return Command(command)
    raise InputError("name the executor with either TARGET or --command")


def project_settings(
    target: str | None, command: str | None, no_config: bool, **given: object
) -> dict[str, Any]:
    """What the command line gives, over what the project sets."""
    from joincheck.project import nearest_project, overridden, settings_of

    settings = {} if no_config else settings_of(nearest_project(Path()))
    if target is not None or command is not None or "target" not in settings:
        given["target"] = one_target(target, command)
    return overridden(settings, **given)


def file_of(target: object) -> Path | None:
    return Path(target.rpartition(":")[0]) if isinstance(target, str) else None


def protect(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work, to write one file of the command over another."""
    taken = {each.resolve() for each in inputs if each}
    for output in filter(None, outputs):
        if output.resolve() in taken and (output.is_file() or not output.exists()):
            raise InputError(f"{output}: the report would overwrite another file of this command")
        taken.add(output.resolve())


def publish(show: Callable[[], None], *files: tuple[Path | None, Callable[[], str]]) -> None:
    """Print, and write each file that was asked for. One that fails does not cost the others."""
    from joincheck.files import write_text

    def write(path: Path, render: Callable[[], str]) -> None:
        write_text(path, render())

    with ExitStack() as afterwards:
        for path, render in files:
            if path:
                afterwards.callback(write, path, render)
        show()


def conclude(judge: Callable[[], "Report"], files: dict[str, Path | None]) -> None:
    """Neither Ctrl-C nor a folder that cannot be written costs what was found."""
    from joincheck.keeping import NotWritten
    from joincheck.report import Interrupted

    try:
        report = judge()
    except Interrupted as interrupt:
        report = interrupt.report
    except NotWritten as error:
        _publish_report(error.report, files)
        raise
    _publish_report(report, files)
    raise typer.Exit(report.exit_status)


def _publish_report(report: "Report", files: dict[str, Path | None]) -> None:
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


def as_json(result: Reportable) -> Callable[[], str]:
    from joincheck.files import format_json

    return lambda: format_json(result.to_json()) + "\n"


def as_page(report: "Report") -> Callable[[], str]:
    def render() -> str:
        from joincheck.pages import report_page  # only if a page is asked for

        return report_page(report)

    return render

from typing import Annotated

from typer import Argument, Option

from joincheck.cli.options import Language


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


def serve(target: Annotated[str, Argument(metavar="TARGET", help="A Python adapter.")]) -> None:
    """Speak the subprocess protocol on stdio, for use as a --command."""
    from joincheck.transports import serving

    serving.serve(target)

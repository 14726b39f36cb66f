from typing import Annotated

from typer import Argument

from joincheck.errors import InputError, suggestion


def explain(
    name: Annotated[
        str | None, Argument(metavar="[PROPERTY]", help="Without it, list them all.")
    ] = None,
) -> None:
    """Show a property's rule, the reason for it, and the usual fix."""
    from joincheck.properties import PROPERTIES
    from joincheck.reports.explanation import print_explanation, print_rules

    if name is None:
        print_rules(PROPERTIES.values())
    elif name.lower() in PROPERTIES:
        print_explanation(PROPERTIES[name.lower()])
    else:
        raise InputError(f"there is no property {name!r}.{suggestion(name.lower(), PROPERTIES)}")

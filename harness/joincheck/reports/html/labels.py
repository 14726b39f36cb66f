"""Text in a drawing. SVG does not wrap or clip it, so it is monospaced and measured here."""

from typing import NamedTuple

from rich.cells import cell_len

from joincheck.reports.text import printable

CELL = 7.3
"""The width of a character at 12px, in the widest of the usual monospaced fonts."""


class Label(NamedTuple):
    text: str
    style: str = ""

    @property
    def width(self) -> float:
        return cell_len(self.text) * CELL


def label(text: str, cells: int, style: str = "") -> Label:
    """Cut in the middle if it is too long, since names that are alike often differ at the end."""
    text = printable(text)
    shown, keep = text, min(cells, len(text)) - 1
    while cell_len(shown) > cells or len(shown) > 2 * cells:
        shown = f"{text[: keep - keep // 2]}…{text[len(text) - keep // 2 :]}"
        keep -= 1
    return Label(shown, style)

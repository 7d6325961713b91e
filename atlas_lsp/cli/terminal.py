"""Colour and columns for a terminal."""

import os
import sys
import unicodedata
from collections.abc import Sequence

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "hint": "1;36",
    "good": "1;32",
    "bold": "1",
    "dim": "2",
}


class Paint:
    """Colours text, where the output is a terminal that wants it."""

    def __init__(self, *, to_terminal: bool = True) -> None:
        capable = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        wanted = capable or bool(os.environ.get("FORCE_COLOR"))
        self._on = to_terminal and wanted and not os.environ.get("NO_COLOR")

    def __call__(self, style: str, text: str) -> str:
        """The text in a style of `_CODES`, or as it is if colour is off."""
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self._on and text else text


def width(text: str) -> int:
    """The cells that a terminal gives to `text`."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(char) else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def table(
    rows: Sequence[Sequence[str]], right: Sequence[int] = (), paint: Paint | None = None
) -> str:
    """Aligned columns under a heading row. The columns in `right` hold numbers."""
    widths = [min(64, max(map(width, column))) for column in zip(*rows, strict=True)]

    def cell(column: int, text: str) -> str:
        padding = " " * (widths[column] - width(text))
        return padding + text if column in right else text + padding

    heading, *body = ("  ".join(cell(*pair) for pair in enumerate(row)).rstrip() for row in rows)
    return "\n".join([(paint or Paint())("bold", heading), *body])

"""Colour, columns, progress and JSON on the standard streams."""

import json
import os
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from atlas_lsp.workspace.discovery import COMPANIONS, MARKERS
from atlas_lsp.workspace.disk import write_atomically
from atlas_lsp.workspace.errors import AtlasError

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "hint": "1;36",
    "good": "1;32",
    "bold": "1",
    "dim": "2",
}
_PATIENCE_SECONDS = 1.0


class Paint:
    def __init__(self, to_terminal: bool = True) -> None:
        capable = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        wanted = capable or bool(os.environ.get("FORCE_COLOR"))
        self._on = to_terminal and wanted and not os.environ.get("NO_COLOR")

    def __call__(self, style: str, text: str) -> str:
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


def as_json(data: dict[str, Any]) -> str:
    """One line for each item of a top-level list: readable, and quick at any size."""
    encode = json.JSONEncoder(check_circular=False).encode

    def member(key: str, value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return f'"{key}": [\n  ' + ",\n  ".join(map(encode, value)) + "\n]"
        return f'"{key}": {encode(value)}'

    return "{" + ", ".join(member(*pair) for pair in ({"version": 1} | data).items()) + "}"


def emit(text: str, path: str | None) -> None:
    if path is None or path == "-":
        sys.stdout.write(text)
        sys.stdout.flush()
    elif os.path.basename(path) in MARKERS | COMPANIONS:
        raise AtlasError(f"{path} is the name of an atlas's file, so nothing was written there")
    else:
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        write_atomically(path, text.encode("utf-8", "backslashreplace"))


class Status:
    text = ""


@contextmanager
def progress(text: str = "") -> Iterator[Status]:
    """Shows the status on a terminal's standard error, once the work has taken a while."""
    status = Status()
    status.text = text
    if not sys.stderr.isatty():
        yield status
        return
    import threading

    done = threading.Event()

    def show() -> None:
        began = time.monotonic()
        if done.wait(_PATIENCE_SECONDS):
            return
        columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        while not done.is_set():
            line = f"{status.text} ({time.monotonic() - began:.0f} s)"
            print(f"\r\x1b[K{line[: columns - 1]}", end="", file=sys.stderr, flush=True)
            done.wait(0.2)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield status
    finally:
        done.set()
        thread.join()

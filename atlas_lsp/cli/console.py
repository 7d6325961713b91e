"""The one way out for what a command has to say, and so the one place where that is masked."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain

from atlas_lsp.text.display import printable
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.load import Workspace

_OUR_VALUES = frozenset(("status", "code", "severity", "$schema", "version", "ruleId", "level"))
PATIENCE_SECONDS = 1.0  # Work that takes longer shows its progress.


class Activity:
    """What a command is doing. It may change `text` as it goes."""

    def __init__(self, text: str) -> None:
        self.text = text


class Console:
    """Writes to the standard streams or to a file, under the policies that `workspace` has met.

    A `path` of None or `-` is standard output.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def text(self, text: str, path: str | None = None) -> None:
        """Writes plain text or Markdown."""
        self._write(self._workspace.mask().text(text), path)

    def line(self, text: str) -> None:
        """Writes text and ends the line."""
        self.text(f"{text}\n")

    def json(self, text: str, path: str | None = None) -> None:
        """Writes JSON text."""
        self._write(self._workspace.mask().json(text), path)

    def fixed_json(self, text: str, path: str | None = None) -> None:
        """Writes JSON text in which every key is a word of ours, and none is a user's."""
        self._write(self._workspace.mask().json(text, protocol_fields=_OUR_VALUES), path)

    def markup(self, text: str, path: str | None = None) -> None:
        """Writes HTML or XML."""
        self._write(self._workspace.mask().markup(text), path)

    def refuse_to_overwrite(self, path: str | None, inputs: Iterable[str] = ()) -> None:
        """Raises `AtlasError` if `path` is one of `inputs`, or a file that the workspace has read.

        Every write checks the latter. A command that reads other files calls this with them.
        """
        if path is not None and path != "-":
            from atlas_lsp.workspace.outputs import require_no_input  # Few commands write a file.

            require_no_input(path, chain(self._workspace.files_read(), inputs))

    def _write(self, text: str, path: str | None) -> None:
        if path is None or path == "-":
            sys.stdout.write(text)
            sys.stdout.flush()
        else:
            from atlas_lsp.workspace.writing import write_report

            self.refuse_to_overwrite(path)
            write_report(path, text.encode("utf-8", "backslashreplace"))

    def note(self, text: str, end: str = "\n") -> None:
        """Writes to standard error, for the person at the terminal."""
        sys.stderr.write(self._workspace.mask().text(text) + end)
        sys.stderr.flush()

    def error(self, message: str) -> None:
        """Says why the command, or a part of it, failed."""
        self.note(f"atlas-lsp: error: {printable(message)}")

    @contextmanager
    def progress(self, text: str) -> Iterator[Activity]:
        """Shows a status on a terminal's standard error, once the work has taken a while."""
        status = Activity(text)
        if not sys.stderr.isatty():
            yield status
            return
        import threading

        done = threading.Event()

        def show() -> None:
            began = time.monotonic()
            if done.wait(PATIENCE_SECONDS):
                return
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            while not done.is_set():
                line = f"{status.text} ({time.monotonic() - began:.0f} s)"
                fitted = line if len(line) < columns else f"{line[: columns - 2]}…"
                self.note(f"\r\x1b[K{fitted}", end="")
                done.wait(0.2)
            self.note("\r\x1b[K", end="")

        thread = threading.Thread(target=show, daemon=True)
        thread.start()
        try:
            yield status
        finally:
            done.set()
            thread.join()


def as_json(data: Json) -> str:
    """A command's JSON output, with a line for each item of a top-level list."""
    encode = json.JSONEncoder(check_circular=False).encode

    def member(key: str, value: object) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return f'"{key}": [\n  ' + ",\n  ".join(map(encode, value)) + "\n]"
        return f'"{key}": {encode(value)}'

    return "{" + ", ".join(member(*pair) for pair in ({"version": 1} | data).items()) + "}\n"

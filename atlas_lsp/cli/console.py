"""Writes all that a command prints, so that forbidden tokens are masked in one place."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from atlas_lsp.cli.serialising import as_json
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.text.display import printable
from atlas_lsp.workspace.load import Workspace

_OUR_VALUES = frozenset(("status", "code", "severity", "$schema", "version", "ruleId", "level"))
_BAR_WIDTH = 20
PATIENCE_SECONDS = 1.0  # Work that takes longer shows its progress.


class Console:
    """Writes to the standard streams or a file, masking the tokens of every policy read so far.

    A report goes to the workspace's `output`, or to standard output if that is None or `-`.
    """

    def __init__(self, workspace: Workspace, form: str) -> None:
        self._workspace = workspace
        self._format = form
        self.paint = Paint(to_terminal=workspace.output is None)
        workspace.tell = self.note

    def report(self, result: object, lines: Iterable[str] = ()) -> None:
        """Writes an operation's result as JSON if that is the format, and otherwise the lines."""
        if self._format == "json":
            self.json(as_json(result))
        else:
            self.line("\n".join(lines))

    def text(self, text: str) -> None:
        """Writes plain text or Markdown."""
        self._write(self._workspace.mask().text(text))

    def line(self, text: str) -> None:
        """Writes text and ends the line."""
        self.text(f"{text}\n")

    def blocks(self, blocks: Iterable[str]) -> None:
        """Writes the blocks that are not empty, with a blank line between each two."""
        self.line("\n\n".join(filter(None, blocks)))

    def json(self, text: str) -> None:
        """Writes JSON text."""
        self._write(self._workspace.mask().json(text))

    def fixed_json(self, text: str) -> None:
        """Writes JSON whose keys are all fixed by the format, so only its values are masked."""
        self._write(self._workspace.mask().json(text, protocol_fields=_OUR_VALUES))

    def markup(self, text: str) -> None:
        """Writes HTML or XML."""
        self._write(self._workspace.mask().markup(text))

    def _write(self, text: str) -> None:
        path = self._workspace.output
        if path is None or path == "-":
            sys.stdout.write(text)
            sys.stdout.flush()
        else:
            from atlas_lsp.workspace.writing import write_report

            self._workspace.require_output_is_no_input()
            write_report(path, text.encode("utf-8", "backslashreplace"))

    def note(self, text: str, end: str = "\n") -> None:
        """Writes to standard error, for the person at the terminal."""
        sys.stderr.write(self._workspace.mask().text(text) + end)
        sys.stderr.flush()

    def error(self, message: str) -> None:
        """Says why the command, or a part of it, failed."""
        self.note(f"atlas-lsp: error: {printable(message)}")

    @contextmanager
    def progress(self, text: str) -> Iterator[None]:
        """Shows the workspace's activity on a terminal, once the work has taken a while."""
        self._workspace.activity = text
        if not sys.stderr.isatty():
            yield
            return
        import threading

        done = threading.Event()

        def show() -> None:
            began = time.monotonic()
            if done.wait(PATIENCE_SECONDS):
                return
            columns = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            while not done.is_set():
                activity = f"{_bar(self._workspace.share_done)}{self._workspace.activity}"
                line = f"{activity} ({time.monotonic() - began:.0f} s)"
                fitted = line if len(line) < columns else f"{line[: columns - 2]}…"
                self.note(f"\r\x1b[K{fitted}", end="")
                done.wait(0.2)
            self.note("\r\x1b[K", end="")

        thread = threading.Thread(target=show, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


def _bar(share: float | None) -> str:
    if share is None:
        return ""
    return f"[{'#' * round(share * _BAR_WIDTH):-<{_BAR_WIDTH}}] {share:4.0%} "

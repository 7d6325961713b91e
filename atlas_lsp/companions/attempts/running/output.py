"""The table that a run adds to. It is valid at every moment, but for a line that a kill cuts."""

import json
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from atlas_lsp.text.values import Json
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.writing import write_report

Pair = tuple[str, str]  # A problem's id and a card's.

_START = b'{"problem_id": '


class Output:
    """The rows of a table, by their problem and card. A later row replaces an earlier one."""

    def __init__(self, path: str, mask: Callable[[str], str]) -> None:
        if not path.lower().endswith((".jsonl", ".ndjson")):
            raise AtlasError(
                f"the table is written as JSON Lines, a row at a time, so it cannot be {path}. "
                "Give --output a name that ends in .jsonl"
            )
        self.path = path
        self.rows: dict[Pair, Json] = {}
        self.was_cut = False
        self._mask = mask
        self._lock = threading.Lock()
        self._file: BinaryIO | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Reads the rows that are there. At the end, leaves one row for each pair, sorted."""
        os.makedirs(os.path.dirname(os.path.abspath(self.path)), exist_ok=True)
        file = open(self.path, "a+b")  # noqa: SIM115
        try:
            self._claim(file)
            self._read(file)
        except BaseException:
            file.close()
            raise
        self._file = file
        try:
            yield
        finally:
            with self._lock, file:
                self._file = None
                file.seek(0)
                written = file.read()
            tidied = b"".join(self._line(self.rows[pair]) for pair in sorted(self.rows))
            if tidied != written:
                write_report(self.path, tidied)

    def add(self, row: Json) -> None:
        """Writes a row at once."""
        with self._lock:
            if self._file:
                self.rows[row["problem_id"], row["strategy_id"]] = row
                self._file.write(self._line(row))
                self._file.flush()

    def _line(self, row: Json) -> bytes:
        text = self._mask(json.dumps(row, ensure_ascii=False))
        return f"{text}\n".encode(errors="backslashreplace")

    def _claim(self, file: BinaryIO) -> None:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # Some network disks have no locks.
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    raise AtlasError(
                        f"another run is writing {self.path}. Wait for it, or give each run a "
                        "file of its own"
                    ) from None

    def _read(self, file: BinaryIO) -> None:
        file.seek(0)
        *lines, last = file.read().split(b"\n")
        self.was_cut = bool(last) and _START.startswith(last[: len(_START)]) and not _row(last)
        for number, line in enumerate(lines if self.was_cut else [*lines, last], 1):
            if row := _row(line):
                self.rows[row["problem_id"], row["strategy_id"]] = row
            elif line.strip():
                raise AtlasError(
                    f"{self.path}:{number} is not a row that this command wrote, so the file was "
                    "left as it is. Delete that line, or name another file for the output"
                )
        if self.was_cut:
            file.truncate(file.tell() - len(last))
        elif last:
            file.write(b"\n")


def _row(line: bytes) -> Json | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    keys = "problem_id", "strategy_id", "status", "lean_version"
    is_ours = isinstance(row, dict) and all(isinstance(row.get(key), str) for key in keys)
    return row if is_ours else None

"""The table that `attempt` adds to. A kill can cut its last line short, and harms no other."""

import codecs
import csv
import io
import json
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

from atlas_lsp.errors import AtlasError
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.writing import write_report

Pair = tuple[str, str]  # A problem's id and a card's.

_START = b'{"problem_id": '
_DELIMITERS = {".jsonl": "", ".ndjson": "", ".csv": ",", ".tsv": "\t"}
# A kill can cut the last cell short unnoticed, so no figure rests on the last column.
_COLUMNS = (
    *("problem_id", "strategy_id", "solved", "cost", "status", "cause", "script_digest"),
    *("statement_digest", "header_digest", "seal_digest", "budget", "lean_version"),
)


class Output:
    """The rows of a table, by their problem and card. A later row replaces an earlier one."""

    def __init__(self, path: str, mask: Callable[[str], str]) -> None:
        suffix = os.path.splitext(path)[1].lower()
        if suffix not in _DELIMITERS:
            raise AtlasError(
                "--output must end in .jsonl, .csv or .tsv, since rows are written as they come"
            )
        self._delimiter = _DELIMITERS[suffix]
        self._heading = self._cells(_COLUMNS) if self._delimiter else b""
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
        with open(self.path, "a+b") as file:
            self._claim(file)
            self._read(file)
            self._file = file
            try:
                yield
            finally:
                self._close(file)

    def _close(self, file: BinaryIO) -> None:
        with self._lock, file:
            self._file = None
            file.seek(0)
            written = file.read()
        tidied = self._heading + b"".join(self._line(self.rows[pair]) for pair in sorted(self.rows))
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
        if self._delimiter:
            return self._cells(map(json.loads(text).get, _COLUMNS))
        return f"{text}\n".encode(errors="backslashreplace")

    def _cells(self, values: Iterable[object]) -> bytes:
        csv.writer(line := io.StringIO(), delimiter=self._delimiter).writerow(values)
        return f"{line.getvalue()[:-2]}\n".encode(errors="backslashreplace")

    def _claim(self, file: BinaryIO) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise AtlasError(
                    f"another run is writing {self.path}. Wait for it, or give each run a file of "
                    "its own"
                ) from None
            except OSError:
                pass  # Some network disks have no locks.

    def _read(self, file: BinaryIO) -> None:
        file.seek(0)
        written = file.read()
        whole, end, last = written.rpartition(b"\n")
        if self._delimiter:
            is_ours = whole or self._heading.startswith(last)
        else:
            is_ours = _START.startswith(last[: len(_START)]) and not _of_json(last)
        self.was_cut = bool(last and is_ours)
        kept = whole + end if self.was_cut else written
        for number, row in self._rows_in(kept.removeprefix(codecs.BOM_UTF8)):
            if not row:
                raise AtlasError(
                    f"{self.path}:{number} is not a row that this command wrote, so the file was "
                    "left as it is. Delete that line, or name another file for the output"
                )
            self.rows[row["problem_id"], row["strategy_id"]] = row
        file.truncate(len(kept))
        if not kept.strip():
            file.write(self._heading)
        elif not kept.endswith(b"\n"):
            file.write(b"\n")
        file.flush()

    def _rows_in(self, data: bytes) -> Iterator[tuple[int, Json | None]]:
        """Each row with its line. None stands for one that this command did not write."""
        if not self._delimiter:
            lines = enumerate(data.split(b"\n"), 1)
            yield from ((number, _of_json(line)) for number, line in lines if line.strip())
            return
        text = io.StringIO(data.decode(errors="replace"), newline="")
        reader = csv.reader(text, delimiter=self._delimiter)
        try:
            for cells in reader:
                if cells and tuple(cells) != _COLUMNS:
                    yield reader.line_num, _of_cells(cells)
        except csv.Error:
            yield reader.line_num, None


def _of_json(line: bytes) -> Json | None:
    try:
        return _if_ours(json.loads(line))
    except (ValueError, RecursionError):
        return None


def _of_cells(cells: Sequence[str]) -> Json | None:
    try:
        row: Json = {name: cell or None for name, cell in zip(_COLUMNS, cells, strict=True)}
        row["solved"] = {"true": True, "false": False}[str(row["solved"]).lower()]
        return _if_ours(row | {name: row[name] and int(row[name]) for name in ("cost", "budget")})
    except (ValueError, KeyError):
        return None


def _if_ours(row: Any) -> Json | None:
    keys = "problem_id", "strategy_id", "status", "lean_version"
    is_ours = isinstance(row, dict) and all(isinstance(row.get(key), str) for key in keys)
    return row if is_ours else None

"""Reads the rows of a table of attempts: JSON Lines, a JSON list, CSV or TSV.

A table can have millions of rows, and be larger than any file that an import may read. So it is
streamed, and a row is a bare tuple.
"""

import codecs
import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.rows import columns_in_words
from atlas_lsp.importing.sources import Skipped, unread_format
from atlas_lsp.text.display import printable, series
from atlas_lsp.text.faults import LFS_POINTER, LFS_START
from atlas_lsp.text.file import MAX_BYTES
from atlas_lsp.workspace.paths import shown_path

NEEDED = ("problem_id", "strategy_id", "solved")
CUT_SHORT = (
    "the last line is cut short, as when a run is killed. Run the attempts again to complete the "
    "table, or delete that line"
)

_DECODE = json.JSONDecoder().raw_decode
_MOST_TITLE_ROWS = 20
_IS_DECIMAL = re.compile(r"[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?").fullmatch
_VALUE_START = re.compile(r"[^\s,\ufeff]")


class Rows:
    """The rows of one file, each as its values in some `columns`. An absent value is None.

    Tables that were joined end to end read as one. Rows that cannot be read go to `skipped`.
    Iterating raises `AtlasError` if the file cannot be read, or lacks a `NEEDED` column.
    """

    def __init__(self, path: str, columns: Sequence[str]) -> None:
        self.shown = printable(shown_path(os.path.abspath(path)))
        self.skipped: list[Skipped] = []
        self._path = path
        self._columns = columns
        self._number = 0  # Of the line that is being read, or in a JSON list, of the row.
        self._is_list = False
        self._lacks_end = False  # Whether that line has no line break.

    def skip(self, cause: str) -> None:
        """Records why the row that was given last cannot be used."""
        place = f" (row {self._number:,})" if self._is_list else f":{self._number}"
        self.skipped.append(Skipped(self.shown + place, cause))

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if cure := unread_format(self._path):
            raise AtlasError(f"{self.shown} cannot be read, as {cure}")
        try:
            with open(self._path, "rb") as data:
                is_wide = data.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
                encoding = "utf-16" if is_wide else "utf-8-sig"
                # A kill can cut a character in two.
                with io.TextIOWrapper(data, encoding, errors="replace") as file:
                    yield from self._rows(file)
        except OSError as error:
            why = (error.strerror or "unknown error").lower()
            raise AtlasError(
                f"{self.shown} cannot be read: {why}. Name a table of attempts, such as "
                "`atlas-lsp attempt` writes"
            ) from None

    def _rows(self, file: io.TextIOWrapper) -> Iterator[tuple[Any, ...]]:
        lines = self._counted(file)
        first = next((line for line in lines if line.strip()), "")
        if first.startswith(LFS_START):
            raise AtlasError(f"{self.shown}: {LFS_POINTER}")
        if first.lstrip().startswith("[") or first.strip() == "{":
            return self._of_objects(self._listed(first + file.read()))
        if first.lstrip().startswith("{") or not first:
            return self._of_objects(self._one_a_line(chain([first], lines)))
        # A spreadsheet may put a title, or `sep=;`, above the header.
        header, above = first, 0
        while "problem_id" not in header.lower():
            header, above = next(lines, ""), above + 1
            if not header or above > _MOST_TITLE_ROWS:
                return self._of_cells(first, ())
        return self._of_cells(header, lines)

    def _counted(self, lines: Iterable[str]) -> Iterator[str]:
        for self._number, line in enumerate(lines, 1):
            self._lacks_end = line[-1] != "\n"
            yield line

    def _one_a_line(self, lines: Iterable[str]) -> Iterator[Any]:
        for line in lines:
            try:
                value, end = _DECODE(line)
            except (ValueError, RecursionError):
                end = 0
            if end:
                yield value
            if line[end:] != "\n":
                try:
                    yield from _values(line, end)
                except (ValueError, RecursionError):
                    cause = "this line is not JSON. Mend it or delete it"
                    self.skip(CUT_SHORT if self._lacks_end else cause)

    def _listed(self, text: str) -> Iterator[Any]:
        above, self._is_list = self._number - 1, True
        try:
            values = [one if isinstance(one, list) else [one] for one in _values(text, 0)]
        except (ValueError, RecursionError) as error:
            raise AtlasError(
                f"{self.shown}:{above + getattr(error, 'lineno', 1)}: this is not JSON, or is cut "
                "short. Mend it, or write JSON Lines, in which a fault costs only its own row"
            ) from None
        for self._number, value in enumerate(chain.from_iterable(values), 1):
            yield value

    def _of_objects(self, values: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
        columns, seen = self._columns, dict[str, None]()
        is_known = False
        for value in values:
            if type(value) is not dict:
                self.skip("this row is not a JSON object. Mend it or delete it")
                continue
            if not is_known:
                seen |= dict.fromkeys(value)
                is_known = {*NEEDED} <= {*map(_plain, seen)}
            if "solved" not in value or "problem_id" not in value or "strategy_id" not in value:
                value = {_plain(key): one for key, one in value.items()}
            yield tuple(map(value.get, columns))
        if seen:
            self._require_columns(list(seen))

    def _of_cells(self, first: str, lines: Iterable[str]) -> Iterator[tuple[Any, ...]]:
        width, pick = 0, itemgetter(0, 0)
        header: set[str] = set()
        delimiter = max(",;\t", key=first.count)
        delimiter = delimiter if delimiter in first or '" "' not in first else " "  # As R has it.
        for cells in self._cells(chain([first], lines), delimiter):
            if not width or not header.isdisjoint(cells):
                names = [*map(_plain, cells)]
                if not width or "problem_id" in names:
                    self._require_columns(cells)
                    width, header = len(names), {*NEEDED, cells[names.index("strategy_id")]}
                    places = (names.index(one) if one in names else -1 for one in self._columns)
                    pick = itemgetter(*places)
                    continue
            if delimiter == ";":  # It is what those use who write a decimal comma.
                cells[:] = [one.replace(",", ".") if _IS_DECIMAL(one) else one for one in cells]
            if len(cells) == width + 1 and cells[0].isdigit() and cells[-1]:
                del cells[0]  # R numbers its rows, and gives that column no heading.
            if len(cells) == width:
                yield pick([*cells, None])
            elif self._lacks_end and len(cells) < width:
                self.skip(CUT_SHORT)
            elif any(cells[width:]):
                self.skip("this row has more cells than the header. Mend it or delete it")
            else:
                yield pick([*cells, *[None] * width])

    def _cells(self, lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
        csv.field_size_limit(MAX_BYTES)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        done = self._number - 1
        while True:
            try:
                for cells in reader:
                    done = self._number
                    if any(cells):
                        yield cells
                return
            except csv.Error:
                # A quoted cell may have line breaks, so one stray quote takes in many rows.
                self._number, done = done + 1, self._number
                lost = f"a quote is out of place, so lines up to {done} are lost. Mend it"
                self.skip(CUT_SHORT if self._lacks_end and done == self._number else lost)

    def _require_columns(self, names: Sequence[str]) -> None:
        # They are shown as they are written. In lower case, a token would get past the mask.
        if absent := [name for name in NEEDED if name not in map(_plain, names)]:
            raise AtlasError(
                f"{self.shown} has no {series(absent, 'or')} column. {columns_in_words(names)} "
                f"A table of attempts needs {series(list(NEEDED))}: add or rename a column"
            )


def _plain(name: str) -> str:
    """A column's name for comparing. Where tables were joined, a header may start with a BOM."""
    return name.strip('\ufeff" \t').lower()


def _values(text: str, at: int) -> Iterator[Any]:
    while start := _VALUE_START.search(text, at):
        value, at = _DECODE(text, start.start())
        yield value

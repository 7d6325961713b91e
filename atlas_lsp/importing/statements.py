"""Reads the theorems of Lean files and of rows. Only a name, a statement and a split are taken."""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from atlas_lsp.importing.rows import ID_KEYS, Columns, Row, rows_in
from atlas_lsp.importing.sources import Skipped, SourceFile, Text, open_source
from atlas_lsp.importing.split_names import split_in
from atlas_lsp.lean import MAX_NAME
from atlas_lsp.lean.declarations import LeanFile, extract
from atlas_lsp.lean.not_lean import why_not_lean
from atlas_lsp.lean.scopes import name_too_long
from atlas_lsp.lean.statement import Statement, parse_bare
from atlas_lsp.lean.tokens import LeanError, normalised

_NEEDS_MORE = tuple(",=≠<≤>≥→↔∧∨¬∈∣^")
_MAY_BE_A_PROBLEM = ("example", "instance")


class Found(NamedTuple):
    """A theorem that was read. `place` is its file and line.

    `surroundings` is the Lean text that says what its names mean. It is never stored or shown.
    """

    name: str
    statement: Statement
    split: str | None
    place: str
    surroundings: str


class StatementReader:
    """Reads the sources of one import.

    Attributes:
        left_out: For `example` and `instance`, how many with `sorry` were not taken.
    """

    def __init__(self, keywords: Collection[str], columns: Columns) -> None:
        self.left_out: Counter[str] = Counter()
        self._keywords = keywords
        self._columns = columns

    def read(self, source: SourceFile) -> Iterator[Found | Skipped]:
        """The theorems of one file, in order."""
        if isinstance(opened := open_source(source), Skipped):
            yield opened
        elif opened.format == "lean":
            yield from self._of_lean(opened, source)
        else:
            for row in rows_in(opened, ["formal_statement"], self._columns):
                yield row if isinstance(row, Skipped) else self._of_row(row, source.split)

    def _of_lean(self, opened: Text, source: SourceFile) -> Iterator[Found | Skipped]:
        file = LeanFile(opened.text, self._keywords)
        for word, _, start, limit in file.commands:
            if word in _MAY_BE_A_PROBLEM and word not in self._keywords:
                self.left_out[word] += "sorry" in file.source.code[start:limit]
        stem = normalised(os.path.splitext(os.path.basename(source.path))[0])
        for one in file.theorems():
            if isinstance(one, LeanError):
                why = f"{one.cause}, so the rest of the file was not read"
                yield Skipped(opened.place(one.offset), why)
            elif isinstance(one.statement, LeanError):
                yield Skipped(
                    opened.place(one.statement.offset), one.statement.cause, one.name or None
                )
            else:
                name, place = one.name or stem, opened.place(one.name_span.start)
                read = _statement(one.statement)
                if isinstance(read, str):
                    yield Skipped(place, read, name or None)
                else:
                    yield Found(name, read, source.split, place, opened.text)

    def _of_row(self, row: Row, split: str | None) -> Found | Skipped:
        name, written = normalised(row.text(*ID_KEYS)), row.fields.get("formal_statement")
        if len(name) > MAX_NAME:
            return Skipped(row.place, name_too_long().cause)
        if not isinstance(written, str) or not written.strip():
            return Skipped(row.place, "this row has no formal_statement", name or None)
        try:
            found = extract(written, self._keywords)
        except LeanError as error:
            return Skipped(row.place, error.cause, name or None)
        if not (name := name or found.name):
            cure = "say which column has it with --column problem_id=COLUMN"
            return Skipped(row.place, f"this row has no problem_id, name or id: {cure}")
        if isinstance(read := _statement(found.statement), str):
            return Skipped(row.place, read, name or None)
        header = row.text("header")
        surroundings = f"{header}\n{written}" if found.extras else header
        return Found(
            name, read, split_in(row.fields.get("split")) or split, row.place, surroundings
        )


def _statement(text: str) -> Statement | str:
    """A statement, or why it is none."""
    if text.endswith(_NEEDS_MORE):
        return "the statement is cut short"
    try:
        return why_not_lean(text) or parse_bare(text)
    except LeanError as error:
        return error.cause

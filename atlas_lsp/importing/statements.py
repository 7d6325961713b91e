"""Reads the theorems of Lean files and of rows. Only a name, a statement and a split are taken."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atlas_lsp.evidence.leaks.policy import Policy
from atlas_lsp.importing.rows import ID_KEYS, Row, UnknownColumns, rows_in
from atlas_lsp.importing.sources import Skipped, Text, fault_of, text_of
from atlas_lsp.importing.split_names import split_in
from atlas_lsp.lean import MAX_NAME
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.lean.declarations import LeanFile, extract
from atlas_lsp.lean.meaning import Meaning
from atlas_lsp.lean.not_lean import why_not_lean
from atlas_lsp.lean.scopes import name_too_long
from atlas_lsp.lean.statement import Statement, parse_bare
from atlas_lsp.lean.tagger import Tagger
from atlas_lsp.lean.tokens import LeanError, normalised
from atlas_lsp.text.file import File
from atlas_lsp.text.tree import Span

_NEEDS_MORE = tuple(",=≠<≤>≥→↔∧∨¬∈∣^")


class ReadingOptions(NamedTuple):
    """How one file is read. `split` is what `--split` gave, and overrides any other."""

    keywords: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    split: str | None = None
    split_of_path: str | None = None


class Origin(NamedTuple):
    """A file that theorems are read from. `link` is its path from the atlas, if it gets links."""

    text: Text
    link: str | None
    options: ReadingOptions


class Unread(NamedTuple):
    """A theorem or a row that cannot be read. With no `name`, it may be any theorem of its file.

    `is_foreign` says that the file has none of the columns of a data set.
    """

    origin: Origin
    span: Span
    cause: str
    name: str | None = None
    is_foreign: bool = False

    def skipped(self) -> Skipped:
        """As an import reports it."""
        text = self.origin.text
        place = text.shown if self.is_foreign else text.place(self.span[0])
        return Skipped(place, self.cause, self.name)


@dataclass(eq=False, repr=False, slots=True)
class SourceTheorem:
    """A theorem of a source. It is split into tokens only when its `statement` is asked for.

    Attributes:
        text: Its section variables, binders, colon and goal.
        span: Its name in a Lean file, or the line on which its row starts.
        own_split: The split that its row or its path gives it.
        surroundings: The Lean text that says what its names mean. It is never stored or shown.
        header: Its row's `header`, with which its `surroundings` start.
        proof_span: All that follows its statement in a Lean file.
        meaning: What its names stand for, once the search for twins has worked that out.
    """

    origin: Origin
    name: str
    text: str
    span: Span
    own_split: str | None
    surroundings: str
    header: str = ""
    proof_span: Span = (0, 0)
    meaning: Meaning | None = None
    _statement: Statement | str | None = None
    _tagger: Tagger | None = None
    _tags: frozenset[str] = frozenset()

    @property
    def split(self) -> str | None:
        """The split that an import gives it."""
        return self.origin.options.split or self.own_split

    @property
    def place(self) -> str:
        """Its file and line."""
        return self.origin.text.place(self.span[0])

    @property
    def statement(self) -> Statement:
        """Its statement, if it has no `fault`."""
        statement = self._read()
        assert isinstance(statement, Statement)
        return statement

    def tags(self, tagger: Tagger) -> frozenset[str]:
        """The tags that hold of it."""
        return self._tags if tagger is self._tagger else tagger.tags(self.statement)

    def keep_only_tags(self, tagger: Tagger) -> None:
        """Tags it now and lets go of its tokens, which are half the memory of a large import."""
        self._tags, self._tagger, self._statement = self.tags(tagger), tagger, None

    def fault(self, policy: Policy) -> Unread | None:
        """Why it cannot be a problem, if there is a reason."""
        if isinstance(cause := self._read(), str):
            return Unread(self.origin, self.span, cause, self.name or None)
        if policy.find(f"{self.name} {self.text} {self.split} {self.origin.link}"):
            name = None if policy.find(self.name) else self.name
            return Unread(self.origin, self.span, "the theorem holds a forbidden token", name)
        return None

    def _read(self) -> Statement | str:
        if self._statement is None:
            self._statement = _statement(self.text)
        return self._statement


class FileReading(NamedTuple):
    """The theorems of one file, in order. A file that is absent has no `origin`."""

    origin: Origin | None = None
    theorems: Sequence[SourceTheorem | Unread] = ()


def read_theorems(path: str, file: File, link: str | None, options: ReadingOptions) -> FileReading:
    """Reads the file at an absolute path."""
    text = text_of(path, file)
    origin = Origin(text, link, options)
    if fault := fault_of(file, text):
        return FileReading(origin, [Unread(origin, text.span_of(text.line_of(fault[0])), fault[1])])
    if text.format == "lean":
        stem = normalised(os.path.splitext(os.path.basename(path))[0])
        return FileReading(origin, _of_lean(origin, stem))
    return FileReading(origin, list(_of_rows(origin)))


def _of_lean(origin: Origin, stem: str) -> list[SourceTheorem | Unread]:
    """The theorems of a Lean file. One with no name, such as an `example`, is named `stem`."""
    read: list[SourceTheorem | Unread] = []
    text, split = origin.text.text, origin.options.split_of_path
    file = LeanFile(text, origin.options.keywords or THEOREMS)
    for one in file.theorems():
        if isinstance(one, LeanError):
            why = f"{one.cause}, so the rest of the file was not read"
            if read and isinstance(read[-1], Unread) and _is_in_last_command(read[-1], file):
                read.pop()  # It is that theorem's fault too, and one report is enough.
            read.append(Unread(origin, (one.offset, one.offset + 1), why))
        elif isinstance(one.statement, LeanError):
            read.append(Unread(origin, one.name_span, one.statement.cause, one.name or None))
        else:
            name, proof = one.name or stem, (one.statement_span.end, one.span.end)
            read.append(
                SourceTheorem(origin, name, one.statement, one.name_span, split, text, "", proof)
            )
    return read


def _is_in_last_command(theorem: Unread, file: LeanFile) -> bool:
    return theorem.span[0] >= file.commands[-1].start


def _of_rows(origin: Origin) -> Iterator[SourceTheorem | Unread]:
    for line, row in rows_in(origin.text, ["formal_statement"], dict(origin.options.columns)):
        span = origin.text.span_of(line)
        if isinstance(row, Skipped):
            yield Unread(origin, span, row.cause, is_foreign=isinstance(row, UnknownColumns))
        else:
            yield _of_row(row, origin, span)


def _of_row(row: Row, origin: Origin, span: Span) -> SourceTheorem | Unread:
    name, written = normalised(row.text(*ID_KEYS)), row.fields.get("formal_statement")
    if len(name) > MAX_NAME:
        return Unread(origin, span, name_too_long().cause)
    if not isinstance(written, str) or not written.strip():
        return Unread(origin, span, "this row has no formal_statement", name or None)
    try:
        read = extract(written, origin.options.keywords or THEOREMS)
    except LeanError as error:
        return Unread(origin, span, error.cause, name or None)
    if not (name := name or read.name):
        cure = "say which column has it with --column problem_id=COLUMN"
        return Unread(origin, span, f"this row has no problem_id, name or id: {cure}")
    split = split_in(row.fields.get("split")) or origin.options.split_of_path
    header = row.text("header")
    surroundings = f"{header}\n{written}" if read.extras else header
    return SourceTheorem(origin, name, read.statement, span, split, surroundings, header)


def _statement(text: str) -> Statement | str:
    """A statement, or why it is none."""
    if text.endswith(_NEEDS_MORE):
        return "the statement is cut short"
    try:
        return why_not_lean(text) or parse_bare(text)
    except LeanError as error:
        return error.cause

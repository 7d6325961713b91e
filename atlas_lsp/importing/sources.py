"""Reads theorems from Lean files, folders of them, JSON Lines and JSON lists.

Only a name, a bare statement and a split are taken. No message quotes a source.
"""

import json
import os
from collections.abc import Collection, Iterator
from typing import NamedTuple

from atlas_lsp.atlas.splits import USUAL_SPLITS
from atlas_lsp.lean.declarations import extract, theorems_in
from atlas_lsp.lean.statement import Statement, parse_bare
from atlas_lsp.lean.tokens import LeanError
from atlas_lsp.source.display import printable, quote
from atlas_lsp.source.faults import LFS_POINTER, LFS_START
from atlas_lsp.source.lines import Lines
from atlas_lsp.source.record import SPACE, skip_value
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.disk import Disk, cause
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.paths import shown_path

ID_KEYS = ("problem_id", "name", "id")
_NEEDS_MORE = tuple(",=≠<≤>≥→↔∧∨¬∈∣^")
_PASSED_OVER = (".lake", ".git")


class SourceFile(NamedTuple):
    """A file to read, the source that it was found in, and the split that its folder implies."""

    path: str
    source: str
    split: str | None


class Found(NamedTuple):
    """A theorem that was read. `place` is its file and line."""

    name: str
    statement: Statement
    split: str | None
    place: str


class Skipped(NamedTuple):
    """A theorem, a row or the rest of a file that was not read, and why."""

    place: str
    reason: str


class Text(NamedTuple):
    """A source file's text, and its path as it is shown."""

    text: str
    is_json: bool
    shown: str
    lines: Lines

    def place(self, offset: int) -> str:
        """The file and line of an offset."""
        return f"{self.shown}:{self.lines.position(offset)[0] + 1}"


class Row(NamedTuple):
    """An object of a JSON source. `place` is its file and line."""

    fields: Json
    place: str


def files_in(sources: Collection[str]) -> list[SourceFile]:
    """Each file of the sources once, sorted by path. Raises `AtlasError` if one is not there."""
    found: dict[str, SourceFile] = {}
    for source in sources:
        if not os.path.exists(source):
            raise AtlasError(f"{source}: no such file or folder")
        top = os.path.abspath(source)
        paths = list(_lean_files(top)) if os.path.isdir(top) else [top]
        if not paths:
            raise AtlasError(f"{source} has no theorem: there is no .lean file in it")
        # The source's own name counts, or for a file that of its folder.
        above = os.path.dirname(top if os.path.isdir(top) else os.path.dirname(top))
        for path in paths:
            folders = os.path.dirname(path)[len(above) :].lower().split(os.sep)
            split = next((name for name in reversed(folders) if name in USUAL_SPLITS), None)
            found.setdefault(path, SourceFile(path, source, split))
    return [found[path] for path in sorted(found)]


def _lean_files(top: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise AtlasError(f"{shown_path(error.filename)} cannot be listed: {cause(error)}")

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        # An archive from macOS has a "._" file of metadata beside each real one.
        lean = [n for n in names if n.lower().endswith(".lean") and not n.startswith("._")]
        yield from (os.path.join(folder, name) for name in lean)


def open_source(source: SourceFile) -> Text | Skipped:
    """A source file's text, or why it has none."""
    shown = printable(shown_path(source.path))
    _, file = Disk().read(source.path)
    if file is None or file.failure:
        line = Lines(file.text).position(len(file.text))[0] + 1 if file else 1
        failure = file.failure if file else "it is a link to nothing"
        return Skipped(f"{shown}:{line}", f"the file cannot be read: {failure}")
    if file.text.startswith(LFS_START):
        return Skipped(f"{shown}:1", LFS_POINTER[0].lower() + LFS_POINTER[1:-1])
    text, ending = file.text, os.path.splitext(source.path)[1].lower()
    is_json = ending in (".json", ".jsonl") or (ending != ".lean" and text.lstrip()[:1] in "{[")
    return Text(text, is_json, shown, Lines(text))


def rows_in(source: Text) -> Iterator[Row | Skipped]:
    """The rows of JSON Lines or of a JSON list."""
    for offset, row in _rows(source.text):
        place = source.place(offset)
        if isinstance(row, Exception):
            why = getattr(row, "msg", "It nests too deeply, or has a huge number")
            why = why.removesuffix(" at").removesuffix(" starting")
            yield Skipped(place, f"this is not JSON ({why})")
        elif isinstance(row, dict):
            yield Row(row, place)
        else:
            yield Skipped(place, "this row is not a JSON object")


def id_in(row: Json) -> str:
    """A row's id, or "" if it has none."""
    ids = [row.get(key) for key in ID_KEYS]
    return next((str(one) for one in ids if type(one) in (str, int) and str(one).strip()), "")


def read_source(source: SourceFile, keywords: Collection[str]) -> Iterator[Found | Skipped]:
    """The theorems of one file, in order."""
    if isinstance(opened := open_source(source), Skipped):
        yield opened
        return
    if opened.is_json:
        for row in rows_in(opened):
            yield row if isinstance(row, Skipped) else _of_row(*row, keywords, source.split)
        return
    text, place = opened.text, opened.place
    for one in theorems_in(text, keywords):
        if isinstance(one, LeanError):
            yield Skipped(place(one.offset), f"{one.cause}, so the rest of the file was not read")
        elif isinstance(one.statement, LeanError):
            yield _skipped(place(one.statement.offset), one.name, one.statement.cause)
        else:
            yield _found(one.name, one.statement, source.split, place(one.offset))


def _skipped(place: str, name: str, reason: str) -> Skipped:
    return Skipped(place, f"{quote(name)}: {reason}" if name else reason)


def _found(name: str, statement: str, split: str | None, place: str) -> Found | Skipped:
    if statement.endswith(_NEEDS_MORE):
        return _skipped(place, name, "the statement is cut short")
    try:
        return Found(name, parse_bare(statement), split, place)
    except LeanError as error:
        return _skipped(place, name, error.cause)


def _rows(text: str) -> Iterator[tuple[int, object]]:
    """Each row with its offset. One that is not JSON is the exception that says why."""
    if text.lstrip().startswith("["):
        yield from _items(text)
        return
    at = 0
    for line in text.split("\n"):
        if line.strip():
            try:
                yield at, json.loads(line)
            except (ValueError, RecursionError) as error:
                yield at, error
        at += len(line) + 1


def _items(text: str) -> Iterator[tuple[int, object]]:
    """The items of a JSON list. It is all or nothing, since a fault hides where the next starts."""
    try:
        json.loads(text, object_pairs_hook=lambda _: None)
    except (ValueError, RecursionError) as error:
        yield getattr(error, "pos", 0), error
        return
    at = text.index("[")
    while text[at] != "]":
        start = _after_space(text, at + 1)
        if text[start] == "]":
            return
        row, end = skip_value(text, start)
        yield start, row
        at = _after_space(text, end)


def _after_space(text: str, at: int) -> int:
    return found.end() if (found := SPACE.match(text, at)) else at


def _of_row(row: Json, place: str, keywords: Collection[str], split: str | None) -> Found | Skipped:
    name = id_in(row)
    if not isinstance(written := row.get("formal_statement"), str) or not written.strip():
        return _skipped(place, name, "this row has no formal_statement")
    try:
        statement, own_name, _, _ = extract(written, keywords)
    except LeanError as error:
        return _skipped(place, name, error.cause)
    if not (name := name or own_name):
        return Skipped(place, "this row has no problem_id, name or id")
    own_split = row["split"].strip().lower() if isinstance(row.get("split"), str) else ""
    return _found(name, statement, own_split or split, place)

"""Finds and opens the files that `import` and `evaluate` are given. No message quotes one."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.folders import is_lean, taken_from_folder
from atlas_lsp.importing.split_names import SplitsOfPaths
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.text.display import listing, printable, quote
from atlas_lsp.text.faults import LFS_POINTER, LFS_START
from atlas_lsp.text.file import File
from atlas_lsp.text.lines import Lines
from atlas_lsp.text.tree import Span
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.trees import Walked, walk_below

Format = Literal["lean", "json", "csv", "tsv"]

_FORMATS: dict[str, Format] = {
    ".lean": "lean",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".csv": "csv",
    ".tsv": "tsv",
}
_CURES = {
    **dict.fromkeys(
        (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".7z"),
        "it is an archive: unpack it, and name what was in it",
    ),
    **dict.fromkeys(
        (".parquet", ".arrow", ".feather", ".xlsx", ".xls", ".ods", ".pkl"),
        "tables of this format are not read: export it as JSON Lines or CSV",
    ),
}
_MERGE_MARKER = re.compile(r"(?m)^(?:<{7}|>{7})(?: |\r?$)")


class SourceFile(NamedTuple):
    """A file to read, the source that it was found in, and the split that its path implies."""

    path: str
    source: str
    split: str | None

    def read(self, disk: Disk) -> File:
        """Its contents. It was just listed, so if it is absent it is a broken link."""
        return disk.read(self.path)[1] or File("", failure="it is a link to nothing")


class Listed(NamedTuple):
    """The files to read, and the data files beside Lean files, which are only named."""

    files: list[SourceFile]
    not_read: list[str]


@dataclass(frozen=True, slots=True)
class Skipped:
    """A theorem, a row or the rest of a file that was not read: its file and line, and why."""

    place: str
    cause: str
    name: str | None = None

    def __str__(self) -> str:
        return f"{self.place}: skipped: {f'{quote(self.name)}: ' if self.name else ''}{self.cause}"


@dataclass(eq=False, repr=False)
class Text:
    """A source file's text, its format and its absolute path."""

    text: str
    format: Format
    path: str

    @cached_property
    def shown(self) -> str:
        """Its path, as a message gives it."""
        return printable(shown_path(self.path))

    @cached_property
    def _lines(self) -> Lines:
        return Lines(self.text)

    def line_of(self, offset: int) -> int:
        """The line of an offset, counting from 0."""
        return self._lines.position(offset)[0]

    def place(self, offset: int) -> str:
        """The file and line of an offset, as a message gives them."""
        return f"{self.shown}:{self.line_of(offset) + 1}"

    def span_of(self, line: int) -> Span:
        """Where a line starts and ends."""
        return self._lines.offset(line, 0), self._lines.offset(line, len(self.text))


def files_in(sources: Collection[str], walk: Callable[[str], Walked] = walk_below) -> Listed:
    """Each file of the sources once, sorted by path. Raises `AtlasError` if one has none."""
    found: dict[str, SourceFile] = {}
    beside: list[str] = []
    for source in sources:
        if not os.path.exists(source):
            if os.path.islink(source):
                raise AtlasError(f"{source}: it is a loop of links, or a link to nothing")
            raise AtlasError(f"{source}: no such file or folder")
        top = os.path.abspath(source)
        if os.path.isdir(top):
            every = _files_below(top, walk(top))
            paths = taken_from_folder(every)
            beside += (path for path in every if _may_hold_rows(path, paths))
        elif cure := unread_format(top):
            raise AtlasError(f"{source} cannot be read, as {cure}")
        else:
            paths = [top]
        if not paths:
            raise AtlasError(f"{source} has no theorem: it has no Lean, JSON, CSV or TSV file")
        splits = SplitsOfPaths(top)
        for path in paths:
            found.setdefault(path, SourceFile(path, source, splits.of(path)))
    not_read = sorted(printable(shown_path(path)) for path in set(beside) - found.keys())
    return Listed([found[path] for path in sorted(found)], not_read)


def unread_format(path: str) -> str | None:
    """If a file is an archive or a binary table, why it is not read and what to do instead."""
    return _CURES.get(_suffix(path))


def _suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def _files_below(top: str, walked: Walked) -> list[str]:
    for name, why in walked.faults:
        raise AtlasError(f"{shown_path(os.path.join(top, name))} cannot be listed: {why}")
    return [os.path.join(top, *name.split("/")) for name in walked.files]


def _may_hold_rows(path: str, taken: list[str]) -> bool:
    """Whether a file in a folder may hold rows. Most `.json` files in a Lean project do not."""
    suffix = _suffix(path)
    if suffix != ".json":
        return suffix != ".lean" and (suffix in _FORMATS or suffix in _CURES)
    if os.path.basename(path) in KIND_OF_FILE or not taken or not is_lean(taken[0]):
        return False
    file = Disk().read(path)[1]
    return file is None or "theorem " in file.text or "formal_statement" in file.text


def open_source(source: SourceFile) -> Text | Skipped:
    """A source file's text, or why it has none."""
    file = source.read(Disk())
    text = text_of(source.path, file)
    fault = fault_of(file, text)
    return Skipped(text.place(fault[0]), fault[1]) if fault else text


def text_of(path: str, file: File) -> Text:
    """A file's text, in the format that its name gives, or else its first character."""
    form = _FORMATS.get(_suffix(path)) or ("json" if file.text.lstrip()[:1] in "{[" else "lean")
    return Text(file.text, form, path)


def fault_of(file: File, text: Text) -> tuple[int, str] | None:
    """The offset and the cause of whatever keeps a whole file from being read."""
    if file.failure:
        return len(file.text), f"the file cannot be read: {file.failure}"
    if file.text.startswith(LFS_START):
        return 0, LFS_POINTER[0].lower() + LFS_POINTER[1:-1]
    if "<<<<<<<" in file.text or ">>>>>>>" in file.text:
        code = without_comments(file.text).code if text.format == "lean" else file.text
        if marker := _MERGE_MARKER.search(code):
            return marker.start(), "the file has the markers of an unfinished merge"
    return None


def not_read_note(paths: list[str]) -> str:
    """Names the data files that lie in a folder of Lean files."""
    return (
        f"Not read: {listing(paths)}. From a folder with Lean files only those are read, and an "
        "archive never is. To read a file of rows, name it as a source."
    )

"""Finds and opens the files that `import` and `evaluate` are given. No message quotes one."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.importing.split_names import split_of_path
from atlas_lsp.text.display import listing, printable, quote
from atlas_lsp.text.faults import LFS_POINTER, LFS_START
from atlas_lsp.text.lines import Lines
from atlas_lsp.workspace.disk import Disk, cause
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.paths import shown_path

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
_PASSED_OVER = (".lake", ".git", "__MACOSX")


class SourceFile(NamedTuple):
    """A file to read, the source that it was found in, and the split that its path implies."""

    path: str
    source: str
    split: str | None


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


class Text(NamedTuple):
    """A source file's text, and its path as it is shown."""

    text: str
    format: Format
    shown: str
    lines: Lines

    def place(self, offset: int) -> str:
        """The file and line of an offset."""
        return f"{self.shown}:{self.lines.position(offset)[0] + 1}"


def files_in(sources: Collection[str]) -> Listed:
    """Each file of the sources once, sorted by path. Raises `AtlasError` if one has none."""
    found: dict[str, SourceFile] = {}
    beside: list[str] = []
    for source in sources:
        if not os.path.exists(source):
            raise AtlasError(f"{source}: no such file or folder")
        top = os.path.abspath(source)
        if os.path.isdir(top):
            every = list(_files_below(top))
            lean = [path for path in every if _suffix(path) == ".lean"]
            data = [path for path in every if _is_data(path, is_beside_lean=bool(lean))]
            paths = lean or [path for path in data if _suffix(path) in _FORMATS]
            beside += data
        elif cure := _CURES.get(_suffix(top)):
            raise AtlasError(f"{source} cannot be read, as {cure}")
        else:
            paths = [top]
        if not paths:
            raise AtlasError(f"{source} has no theorem: it has no Lean, JSON, CSV or TSV file")
        for path in paths:
            found.setdefault(path, SourceFile(path, source, split_of_path(path, top)))
    not_read = sorted(printable(shown_path(path)) for path in set(beside) - found.keys())
    return Listed([found[path] for path in sorted(found)], not_read)


def _suffix(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def _files_below(top: str) -> Iterator[str]:
    """The files below a folder. Links are followed last, and no folder is read twice."""

    def refuse(error: OSError) -> None:
        raise AtlasError(f"{shown_path(error.filename)} cannot be listed: {cause(error)}")

    real_top, roots, seen = os.path.realpath(top), [top], set()
    for root in roots:  # It grows as links are met.
        for folder, folders, names in os.walk(root, onerror=refuse):
            real = os.path.realpath(folder)
            is_above = folder != top and real_top.startswith(os.path.join(real, ""))
            if real in seen or is_above:
                folders.clear()
                continue
            seen.add(real)
            folders[:] = sorted(name for name in folders if name not in _PASSED_OVER)
            roots += filter(os.path.islink, (os.path.join(folder, name) for name in folders))
            # An archive from macOS has a "._" file of metadata beside each real one.
            yield from (os.path.join(folder, name) for name in names if not name.startswith("._"))


def _is_data(path: str, *, is_beside_lean: bool) -> bool:
    """Whether a file in a folder may hold rows. Most `.json` files in a Lean project do not."""
    suffix = _suffix(path)
    if suffix != ".json":
        return suffix != ".lean" and (suffix in _FORMATS or suffix in _CURES)
    if os.path.basename(path) in KIND_OF_FILE:
        return False
    file = Disk().read(path)[1] if is_beside_lean else None
    return file is None or "theorem " in file.text or "formal_statement" in file.text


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
    by_content: Format = "json" if file.text.lstrip()[:1] in "{[" else "lean"
    return Text(file.text, _FORMATS.get(_suffix(source.path), by_content), shown, Lines(file.text))


def not_read_note(paths: list[str]) -> str:
    """Names the data files that lie in a folder of Lean files."""
    return (
        f"Not read: {listing(paths)}. From a folder with Lean files only those are read, and an "
        "archive never is. To read a file of rows, name it as a source."
    )

"""What a request's handler sees of an atlas, and turning offsets into LSP's positions and back."""

import threading
from concurrent.futures import CancelledError
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Place
from atlas_lsp.ide.cursor import Name, cursor_at
from atlas_lsp.server.checking import JobResult
from atlas_lsp.text.tree import Span


class ChangedOnDisk(Exception):
    """A closed file is no longer the one that was analysed."""

    def __init__(self, path: str) -> None:
        self.path = path


class View(NamedTuple):
    """One file of a checked atlas. Nothing in it changes while a handler reads it off the loop.

    `sharers` are the other atlases that read its files. Only a request for edits is given them.
    """

    checked: JobResult
    snapshot: Snapshot
    file: str
    cancelled: threading.Event
    sharers: tuple[JobResult, ...] = ()

    @property
    def folder(self) -> str:
        """The atlas's folder, with no link in it."""
        return self.checked.job.folder

    @property
    def is_source(self) -> bool:
        """Whether the file is one that statements come from, and not one of the atlas's own."""
        return self.file not in self.snapshot.files

    def stop_if_cancelled(self) -> None:
        """Raises `CancelledError` once nobody waits for the answer."""
        if self.cancelled.is_set():
            raise CancelledError

    def offset(self, position: types.Position) -> int:
        """The offset of a position in this file."""
        return self.checked.texts[self.file].lines.offset(position.line, position.character)

    def span(self, where: types.Range) -> Span:
        """The offsets of a range in this file."""
        return self.offset(where.start), self.offset(where.end)

    def name(self, position: types.Position) -> Name | None:
        """The id or tag at a position in this file."""
        cursor = cursor_at(self.snapshot, self.file, self.offset(position))
        return cursor.name if cursor else None

    def range(self, span: Span, file: str | None = None) -> types.Range:
        """The range of a span, in this file or another."""
        self.stop_if_cancelled()  # Every long answer is a long list of ranges.
        line, column, *end = self.checked.texts[file or self.file].lines.positions(*span)
        return types.Range(types.Position(line, column), types.Position(*end))

    def location(self, place: Place) -> types.Location:
        """The location of a place in any of the atlas's files."""
        return types.Location(
            self.checked.texts[place.file].uri, self.range(place.span, place.file)
        )

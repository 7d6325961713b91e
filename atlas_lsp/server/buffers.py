"""The documents that the editor has open.

pygls's own store is not used: it ends a line at U+2028, and splits the whole text on each edit.
"""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.server import uris
from atlas_lsp.text.file import File
from atlas_lsp.text.lines import Lines
from atlas_lsp.workspace.paths import comparable, key_of
from atlas_lsp.workspace.trees import is_outside_source


class Buffer(NamedTuple):
    """One version of an open document. `target` is the key of the file that a link leads to."""

    uri: str
    key: str
    target: str
    version: int
    lines: Lines
    file: File
    edited: bool = False  # Since it was opened.
    is_saved: bool = False  # Its text was on disk when it was opened or last saved.
    is_deleted: bool = False  # It is a saved source that has left the disk, so it does not count.


OpenBuffers = Mapping[str, Buffer]


class Buffers:
    """The open documents. `now` is replaced, never changed in place, so a job can keep it."""

    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.now: OpenBuffers = {}  # By key, and by target too unless that is open itself.
        self._by_key: dict[str, Buffer] = {}
        self._keys: dict[str, str] = {}  # Of each open URI.

    def key(self, uri: str) -> str | None:
        """The key of the file that a URI names. None if it names no file."""
        if uri in self._keys:
            return self._keys[uri]
        return key_of(path) if (path := uris.to_path(uri)) else None

    def open(self, document: types.TextDocumentItem) -> Buffer | None:
        """Starts to follow a document, if it is a file."""
        if not (path := uris.to_path(document.uri)):
            return None
        key = self._keys[document.uri] = key_of(path)
        lines, file = Lines(document.text, self.encoding), File(document.text)
        buffer = Buffer(document.uri, key, _target_of(key), document.version, lines, file)
        return self._store(buffer._replace(is_saved=os.path.exists(key)))

    def change(
        self,
        document: types.VersionedTextDocumentIdentifier,
        changes: Sequence[types.TextDocumentContentChangeEvent],
    ) -> Buffer | None:
        """Applies edits to a document, if it is open."""
        if (buffer := self._by_key.get(self.key(document.uri) or "")) is None:
            return None
        lines = buffer.lines
        kept_start = kept_end = len(lines.text)
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                ends = change.range.start, change.range.end
                start, end = sorted(lines.offset(at.line, at.character) for at in ends)
                kept_start, kept_end = min(kept_start, start), min(kept_end, len(lines.text) - end)
                lines = lines.edited(start, end, change.text)
            else:
                lines, kept_start, kept_end = Lines(change.text, self.encoding), 0, 0
        file = buffer.file.after_edit(lines.text, kept_start, kept_end)
        return self._store(
            Buffer(*buffer[:3], version=document.version, lines=lines, file=file, edited=True)
        )

    def save(self, uri: str) -> None:
        """Marks a document as saved. Its buffer is a new one, so its diagnostics are sent again."""
        if buffer := self._by_key.get(self.key(uri) or ""):
            self._store(buffer._replace(is_saved=True))

    def close(self, uri: str) -> Buffer | None:
        """Stops following a document. Gives its last buffer, if it was open."""
        buffer = self._by_key.pop(self.key(uri) or "", None)
        self._keys.pop(uri, None)
        self._publish()
        return buffer

    def follow_disk(self) -> set[str]:
        """Updates which file each open document stands for, and gives the keys that changed.

        A link may lead elsewhere now, or git may have moved a file whose tab is still open.
        """
        moved = set()
        for buffer in list(self._by_key.values()):
            key, target = buffer.key, _target_of(buffer.key)
            is_deleted = buffer.is_saved and is_outside_source(key) and not os.path.lexists(key)
            if (target, is_deleted) != (buffer.target, buffer.is_deleted):
                moved |= {buffer.target, target}
                self._store(buffer._replace(target=target, is_deleted=is_deleted))
        return moved

    def _store(self, buffer: Buffer) -> Buffer:
        self._by_key[buffer.key] = buffer
        self._publish()
        return buffer

    def _publish(self) -> None:
        live = {key: buffer for key, buffer in self._by_key.items() if not buffer.is_deleted}
        self.now = {buffer.target: buffer for buffer in live.values()} | live


def _target_of(key: str) -> str:
    return comparable(os.path.realpath(key)) if os.path.islink(key) else key

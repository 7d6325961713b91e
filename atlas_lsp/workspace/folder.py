"""An atlas's folder, with unsaved buffers standing in for their files."""

import os
from collections.abc import Mapping

from atlas_lsp.atlas.copies import Target
from atlas_lsp.source.file import File
from atlas_lsp.workspace.discovery import ancestors, is_within
from atlas_lsp.workspace.disk import Disk


class AtlasFolder:
    def __init__(self, path: str, disk: Disk, buffers: Mapping[str, File] | None = None) -> None:
        self.path = path
        self._disk = disk
        self._buffers = buffers or {}

    def read(self, name: str) -> File | None:
        path = os.path.join(self.path, name)
        return self._buffers.get(os.path.normcase(path)) or self._disk.read(path)

    def follow(self, path: str, *, from_ancestor: bool) -> Target:
        if "\0" in path or not _is_encodable(path):
            return Target(path)
        starts = ancestors(self.path) if from_ancestor else [self.path]
        choices = [os.path.join(start, path) for start in starts]
        present = [os.path.realpath(choice) for choice in choices if os.path.lexists(choice)]
        inside = (choice for choice in present if is_within(choice, self.path))
        real = next(inside, present[0] if present else os.path.realpath(choices[0]))
        if not is_within(real, self.path) or (os.path.lexists(real) and not os.path.isfile(real)):
            return Target("", escapes=True)
        saved, buffer = self._disk.read(real), self._buffers.get(os.path.normcase(real))
        if buffer and not (saved and (saved.failure or saved.text == buffer.text)):
            saved = buffer  # Otherwise only the disk has the file's own bytes.
        return Target(os.path.relpath(real, self.path).replace(os.sep, "/"), saved)


def _is_encodable(path: str) -> bool:
    try:
        os.fsencode(path)
    except UnicodeError:
        return False
    return True

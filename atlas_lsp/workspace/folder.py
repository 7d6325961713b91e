"""An atlas's folder, with unsaved buffers standing in for their files."""

import os
from collections.abc import Mapping

from atlas_lsp.source.file import File
from atlas_lsp.workspace.disk import Disk


class AtlasFolder:
    def __init__(self, path: str, disk: Disk, buffers: Mapping[str, File] | None = None) -> None:
        self.path = path
        self._disk = disk
        self._buffers = buffers or {}

    def read(self, name: str) -> File | None:
        path = os.path.join(self.path, name)
        return self._buffers.get(os.path.normcase(path)) or self._disk.read(path)

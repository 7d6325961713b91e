"""An atlas's folder, with unsaved buffers standing in for their files."""

import os
from functools import lru_cache

from atlas_lsp.atlas.linked import Reference, Target
from atlas_lsp.text.file import File
from atlas_lsp.workspace import git
from atlas_lsp.workspace.inputs import Inputs, Recorder
from atlas_lsp.workspace.paths import ancestors, is_within


class AtlasFolder:
    """Gives an analysis the files of the atlas at `path`, whose links must be resolved."""

    def __init__(self, path: str, recorder: Recorder) -> None:
        self._path = path
        self._recorder = recorder
        self._found: dict[str, str] = {}

    def read(self, name: str) -> File | None:
        """One of the atlas's own files, or None if it is absent."""
        path = os.path.join(self._path, name)
        if file := self._recorder.unsaved(path) or self._recorder.saved(path):
            self._found[name] = path
        return file

    def follow(self, reference: Reference) -> Target:
        """Where a row of the manifest leads. What is outside the folder is never opened."""
        if "\0" in reference.path or not _is_encodable(reference.path):
            return Target(reference.path)
        starts = ancestors(self._path) if reference.from_ancestor else [self._path]
        choices = [os.path.join(start, reference.path) for start in starts]
        present = [os.path.realpath(one) for one in choices if self._recorder.exists(one)]
        inside = (choice for choice in present if is_within(choice, self._path))
        real = next(inside, present[0] if present else os.path.realpath(choices[0]))
        if not is_within(real, self._path) or (os.path.lexists(real) and not os.path.isfile(real)):
            return Target("", escapes=True)
        file, buffer = self._recorder.saved(real), self._recorder.unsaved(real)
        is_converted = file is not None and _is_converted(real, file)
        if buffer and not (file and (file.failure or file.text == buffer.text)):
            file = buffer  # Otherwise only the disk has the file's own bytes.
        name = os.path.relpath(real, self._path).replace(os.sep, "/")
        if file:
            self._found.setdefault(name, real)
        return Target(name, file, is_converted=is_converted)

    def inputs(self) -> Inputs:
        """All that has been looked at so far, here and for the settings."""
        return self._recorder.inputs(self._found)


@lru_cache(maxsize=256)
def _is_converted(path: str, file: File) -> bool:
    return b"\r\n" in file.data and git.is_converted(path)


def _is_encodable(path: str) -> bool:
    try:
        os.fsencode(path)
    except UnicodeError:
        return False
    return True

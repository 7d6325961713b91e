"""An atlas's folder, with unsaved buffers standing in for their files."""

import os
import re
from functools import lru_cache

from atlas_lsp.atlas.linked import Reference, SourceTree, Target
from atlas_lsp.text.file import File
from atlas_lsp.workspace import git
from atlas_lsp.workspace.inputs import Inputs, Recorder
from atlas_lsp.workspace.paths import ancestors, is_within, repository_of
from atlas_lsp.workspace.trees import is_looping_folder, may_be_source

_SUBMODULE = re.compile(r'(?m)^\s*path\s*=\s*"?(.*?)"?\s*$')


class AtlasFolder:
    """Gives an analysis the files of the atlas at `path`, whose links must be resolved."""

    def __init__(self, path: str, recorder: Recorder) -> None:
        self.path = path
        self._recorder = recorder
        self._found: dict[str, str] = {}
        self._sources: dict[str, str] = {}

    def read(self, name: str) -> File | None:
        """One of the atlas's own files, or None if it is absent."""
        path = os.path.join(self.path, name)
        if file := self._recorder.unsaved(path) or self._recorder.saved(path):
            self._found[name] = path
        return file

    def follow(self, reference: Reference) -> Target:
        """Where a row of the manifest leads. What is outside the folder is never opened."""
        if not _is_a_path(reference.path):
            return Target(reference.path)
        starts = ancestors(self.path) if reference.from_ancestor else [self.path]
        choices = [os.path.join(start, reference.path) for start in starts]
        present = [os.path.realpath(one) for one in choices if self._recorder.exists(one)]
        inside = (choice for choice in present if is_within(choice, self.path))
        real = next(inside, present[0] if present else os.path.realpath(choices[0]))
        if not is_within(real, self.path) or (os.path.lexists(real) and not os.path.isfile(real)):
            return Target("", escapes=True)
        file, buffer = self._recorder.saved(real), self._recorder.unsaved(real)
        is_converted = file is not None and _is_converted(real, file)
        if buffer and not (file and (file.failure or file.text == buffer.text)):
            file = buffer  # Otherwise only the disk has the file's own bytes.
        name = os.path.relpath(real, self.path).replace(os.sep, "/")
        if file:
            self._found.setdefault(name, real)
        return Target(name, file, is_converted=is_converted)

    def source(self, name: str) -> File | None:
        """A file of statements, or None if it is absent. No file of another kind is opened."""
        if not (_is_a_path(name) and may_be_source(name)):
            return None
        path = self._resolved(name)
        if file := self._recorder.unsaved(path) or self._recorder.saved(path):
            self._sources[name] = path
        return file

    def tree(self, name: str) -> SourceTree:
        """The files of statements at or below a path."""
        if not _is_a_path(name):
            return SourceTree()
        top = self._resolved(name)
        if not (os.path.isdir(top) or is_looping_folder(top)):
            self._recorder.exists(top)
            return SourceTree((name,) if self.source(name) else ())
        walked, start = self._recorder.below(top), "" if name == "." else f"{name.rstrip('/')}/"
        return SourceTree(
            tuple(start + one for one in walked.sources()),
            tuple((start + one if one else name, why) for one, why in walked.faults),
            tuple(start + one for one in [*walked.dangling, *self._submodules(top, walked.empty)]),
        )

    def _submodules(self, top: str, folders: list[str]) -> list[str]:
        """Which of these folders below `top` are submodules of its repository."""
        root = repository_of(top) if folders else None
        listed = self._recorder.saved(os.path.join(root, ".gitmodules")) if root else None
        if not (root and listed):
            return []
        paths = {os.path.join(root, *one.split("/")) for one in _SUBMODULE.findall(listed.text)}
        return [one for one in folders if os.path.join(top, *one.split("/")) in paths]

    def is_expected(self, name: str) -> bool:
        """Whether every checkout should have a path: it is in git's work tree and not ignored."""
        top = repository_of(self.path)
        if not (top and _is_a_path(name) and is_within(path := self._resolved(name), top)):
            return False
        above = (folder for folder in ancestors(os.path.dirname(path)) if is_within(folder, top))
        lists = [os.path.join(folder, ".gitignore") for folder in above]
        lists.append(os.path.join(git.git_folder(top), "info", "exclude"))
        return not _is_ignored(top, path, tuple(map(self._recorder.saved, lists)))

    def _resolved(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.path, name))

    def inputs(self) -> Inputs:
        """All that has been looked at so far, here and for the settings."""
        return self._recorder.inputs(self._found, self._sources)


@lru_cache(maxsize=256)
def _is_converted(path: str, file: File) -> bool:
    return b"\r\n" in file.data and git.is_converted(path)


@lru_cache(maxsize=256)
def _is_ignored(top: str, path: str, _ignore_files: tuple[File | None, ...]) -> bool:
    """Asks git once for each state of the ignore files, and not at each keystroke."""
    return git.is_ignored(top, path)


def _is_a_path(path: str) -> bool:
    try:
        return b"\0" not in os.fsencode(path)
    except UnicodeError:
        return False

"""Records every path that an analysis looks at, so that other features know what it depends on."""

import os
from collections.abc import Mapping, Set
from typing import NamedTuple

from atlas_lsp.text.file import File
from atlas_lsp.workspace.disk import DANGLING, Disk, Stamp, stamp_of
from atlas_lsp.workspace.paths import ancestors, comparable, link_trail
from atlas_lsp.workspace.trees import Walked, may_be_source, path_below, walk_below

Buffers = Mapping[str, File]  # Unsaved texts, by the key of the path that each stands in for.


class Inputs(NamedTuple):
    """What one analysis read: files, link targets, settings, the policy, and paths found absent.

    File watchers, `--changed`, `--fix` and edits to closed files all go by this list.
    """

    stamps: Mapping[str, Stamp]  # The state of each path that was looked at on disk.
    paths: Set[str]  # The keys of stamped paths, links on their way, and unsaved files.
    folders: Set[str]  # The keys of all the folders above `paths`.
    trails: Mapping[str, list[str]]  # For each file of the atlas, the keys from it to its target.
    source_trails: Mapping[str, list[str]]  # The same for each file of statements.
    trees: Mapping[str, Walked]  # What each folder of sources held, by its path.

    def include(self, keys: Set[str]) -> bool:
        """Whether a change at one of these paths, or a move of one, can change the analysis."""
        if not (self.paths.isdisjoint(keys) and self.folders.isdisjoint(keys)):
            return True
        return bool(self.trees) and any(map(self._may_add_a_source, keys))

    def _may_add_a_source(self, key: str) -> bool:
        roots = (root for tree in self.trees.values() for root in tree.roots)
        is_below = any(path_below(key, root) for root in roots)
        return is_below and (may_be_source(key) or os.path.isdir(key))

    def trail(self, name: str) -> list[str]:
        """The keys from one of the atlas's files, or one of its sources, to the real file."""
        return self.trails.get(name) or self.source_trails[name]

    def changed(self) -> list[str]:
        """The paths that are no longer on disk as they were."""
        changed = [path for path, stamp in self.stamps.items() if stamp_of(path) != stamp]
        for top, was in self.trees.items():
            now = walk_below(top)
            differing = set(now.sources()).symmetric_difference(was.sources())
            changed += (os.path.join(top, name) for name in sorted(differing))
            if (now.faults, now.dangling) != (was.faults, was.dangling):
                changed.append(top)
        return changed

    def target(self, name: str) -> str:
        """The key of the real file behind one of the atlas's names. Atlases may share that file."""
        return self.trails[name][-1]


class Recorder:
    """Reads files for one analysis, and keeps the list of them."""

    def __init__(self, disk: Disk, buffers: Buffers) -> None:
        self._disk = disk
        self._buffers = buffers
        self._stamps: dict[str, Stamp] = {}
        self._trails: dict[str, list[str]] = {}
        self._real_folders: dict[str, str] = {}
        self._folder_links: set[str] = set()
        self._trees: dict[str, Walked] = {}

    def saved(self, path: str) -> File | None:
        """A file as it is on disk, or None if it is absent."""
        trail = self._trail(path)
        stamp, file = self._disk.read(trail[-1])
        if file is None and trail[1:] and os.path.islink(path):
            stamp, file = DANGLING, File("", failure="it is a link to nothing")
        self._stamps.setdefault(path, stamp)
        return file

    def unsaved(self, path: str) -> File | None:
        """The buffer that stands in for a file or for one of its link targets, if there is one."""
        keys = map(comparable, self._trail(path))
        return next(filter(None, map(self._buffers.get, keys)), None)

    def exists(self, path: str) -> bool:
        """Whether there is anything at a path, which is not opened."""
        self._trail(path)
        return self._stamps.setdefault(path, stamp_of(path)) is not None

    def watch(self, path: str) -> None:
        """Makes an editor watch a file that no check reads. A change to it holds up no write."""
        self._trail(path)

    def below(self, top: str) -> Walked:
        """What is below a folder, with the new files that are only in the editor so far."""
        self._trail(top)
        if top not in self._trees:
            self._trees[top] = walk_below(top)
        tree = self._trees[top]
        root = comparable(tree.roots[0])
        unsaved = {
            name
            for key in self._buffers
            if (name := path_below(key, root)) and not os.path.lexists(key)
        }
        return tree._replace(files=sorted([*tree.files, *unsaved])) if unsaved else tree

    def absent(self) -> list[str]:
        """The paths that were looked at so far and have nothing at them."""
        return [path for path, stamp in self._stamps.items() if stamp is None]

    def inputs(self, names: Mapping[str, str], sources: Mapping[str, str]) -> Inputs:
        """Everything recorded so far, given the path of each of the atlas's files and sources."""
        keys = {path: list(map(comparable, trail)) for path, trail in self._trails.items()}
        paths = {key for trail in keys.values() for key in trail} | self._folder_links
        folders: set[str] = set()
        for parent in {os.path.dirname(key) for key in paths}:
            if parent not in folders:
                folders.update(ancestors(parent))
        own, others = ({name: keys[path] for name, path in one.items()} for one in (names, sources))
        return Inputs(self._stamps, paths, folders, own, others, self._trees)

    def _trail(self, path: str) -> list[str]:
        if path not in self._trails:
            self._trails[path] = link_trail(path, self._real_folder)
        return self._trails[path]

    def _real_folder(self, folder: str) -> str:
        """As `realpath`, but a step at a time, so that each link on the way is noted."""
        if folder not in self._real_folders:
            parent, name = os.path.split(folder)
            if parent == folder or os.name == "nt":
                real = os.path.realpath(folder)
            else:
                real = os.path.normpath(os.path.join(self._real_folder(parent), name))
                if os.path.islink(real):
                    self._folder_links.add(real)
                    self._real_folders[folder] = real  # Ends the recursion if links form a loop.
                    real = self._real_folder(os.path.join(os.path.dirname(real), os.readlink(real)))
            self._real_folders[folder] = real
        return self._real_folders[folder]

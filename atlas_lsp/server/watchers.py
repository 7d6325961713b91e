"""Asks the client to watch every path that an analysis read."""

import os
import re
from collections.abc import Iterator, Set
from pathlib import Path
from weakref import WeakKeyDictionary

from lsprotocol import types

from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.workspace.inputs import Inputs
from atlas_lsp.workspace.paths import is_within
from atlas_lsp.workspace.trees import SOURCE_SUFFIXES, may_be_source

_COMINGS_AND_GOINGS = types.WatchKind.Create | types.WatchKind.Delete
_ALL_BELOW = "**/*"

Pattern = tuple[str | None, str]  # A folder outside the workspace or None, and a name's ending.


class Watchers:
    """Registers watchers as the need for them comes up. None is ever taken back."""

    def __init__(self, server: AtlasServer) -> None:
        self._server = server
        self._seen: WeakKeyDictionary[OpenAtlas, Set[str]] = WeakKeyDictionary()
        self._watched: set[Pattern] = set()
        self._roots: list[str] = []
        # New atlases can appear anywhere. A folder that is moved is one event, with none for its
        # files.
        anything = types.FileSystemWatcher("**/*", _COMINGS_AND_GOINGS)
        self._register({(None, ".json"), (None, ".toml"), (None, ".gitignore")}, anything)

    def follow(self, atlases: list[OpenAtlas]) -> None:
        """Registers watchers for the paths that these atlases have newly read."""
        session = self._server.session
        roots = [os.path.realpath(root) for root in session.roots]
        if roots != self._roots:
            self._roots, atlases = roots, list(session.atlases.values())
            self._seen.clear()
        wanted: set[Pattern] = set()
        for atlas in filter(session.is_shown, atlases):
            if atlas.checked and self._seen.get(atlas) != atlas.checked.examined.inputs.paths:
                self._seen[atlas] = atlas.checked.examined.inputs.paths
                wanted.update(self._patterns(atlas, atlas.checked.examined.inputs))
        if new := wanted - self._watched:
            self._register(new)

    def _patterns(self, atlas: OpenAtlas, inputs: Inputs) -> Iterator[Pattern]:
        # A source can be added anywhere below an imported folder.
        trees = [root for tree in inputs.trees.values() for root in tree.roots]
        for tree in trees:
            is_inside = any(is_within(tree, root) for root in self._roots)
            yield from (
                ((None, one) for one in SOURCE_SUFFIXES) if is_inside else [(tree, _ALL_BELOW)]
            )
        for path in inputs.paths:
            folder, name = os.path.split(path)
            if may_be_source(name) and any(is_within(path, tree) for tree in trees):
                continue
            ending = re.split(r"[^\w.-]|(?=\.)", name)[-1]
            if any(is_within(path, root) for root in self._roots):
                yield None, ending
            # Some clients watch a folder recursively, so do not watch one for an absent file.
            elif folder == atlas.key or os.path.lexists(path):
                yield folder, ending

    def _register(self, patterns: set[Pattern], *more: types.FileSystemWatcher) -> None:
        watchers = [types.FileSystemWatcher(self._glob(*one)) for one in sorted(patterns, key=str)]
        self._watched |= patterns
        registration = types.Registration(
            f"inputs-{len(self._watched)}",
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            types.DidChangeWatchedFilesRegistrationOptions([*watchers, *more]),
        )
        self._server.client_register_capability(types.RegistrationParams([registration]))

    def _glob(self, folder: str | None, ending: str) -> str | types.RelativePattern:
        if folder is None:
            return f"**/*{ending}"
        below = ending if ending == _ALL_BELOW else f"*{ending}"
        if self._server.supports("workspace.did_change_watched_files.relative_pattern_support"):
            return types.RelativePattern(Path(folder).as_uri(), below)
        literal = re.sub(r"[*?\[{]", r"[\g<0>]", Path(folder).as_posix().rstrip("/"))
        return f"{literal}/{below}"

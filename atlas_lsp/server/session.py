"""The open buffers and the atlases that the server knows, each analysed when it is asked for."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from lsprotocol import types

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.server import uris
from atlas_lsp.source.file import File
from atlas_lsp.source.lines import Lines
from atlas_lsp.workspace import discovery
from atlas_lsp.workspace.discovery import is_within
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.settings import (
    SettingsError,
    is_excluded,
    settings_for,
)


@dataclass
class Buffer:
    uri: str
    version: int
    lines: Lines


@dataclass(eq=False)
class OpenAtlas:
    folder: str
    uri: str  # The folder as the client spells it.
    snapshot: Snapshot | None = None
    failure: SettingsError | None = None
    excluded: bool = False
    outdated: bool = True
    unpublished: bool = True
    lines: dict[str, Lines] = field(default_factory=dict)


class Session:
    def __init__(self, busy: Callable[[str], AbstractContextManager[None]]) -> None:
        self.encoding = "utf-16"
        self.atlases: dict[str, OpenAtlas] = {}
        self.buffers: dict[str, Buffer] = {}
        self.disk = Disk()
        self._busy = busy
        self._files: dict[str, File] = {}
        self._roots: dict[str, str] = {}  # A path, and its URI.
        self._keys: dict[str, str] = {}  # An open URI, and its key in `buffers`.

    def add_root(self, uri: str) -> None:
        if path := uris.to_path(uri):
            self._roots[path] = uri
            self._discover(path)

    def remove_root(self, uri: str) -> list[OpenAtlas]:
        """Gives the atlases that are no longer of interest."""
        path = uris.to_path(uri) or ""
        self._roots.pop(path, None)
        roots = [os.path.normcase(os.path.realpath(root)) for root in self._roots]
        return [
            self.atlases.pop(folder)
            for folder in list(self.atlases)
            if is_within(folder, os.path.normcase(os.path.realpath(path)))
            and not any(is_within(folder, root) for root in roots)
            and not any(os.path.dirname(key) == folder for key in self.buffers)
        ]

    def open(self, uri: str, version: int, text: str) -> str | None:
        if not (path := uris.to_path(uri)):
            return None
        key = self._keys[uri] = uris.identity(path)
        self._store(key, Buffer(uri, version, Lines(text, self.encoding)))
        self._adopt(uri, key)
        self.outdate_all()  # A client with no watcher tells of changes on disk no other way.
        return key

    def change(self, params: types.DidChangeTextDocumentParams) -> str | None:
        key = self.key(params.text_document.uri)
        if key not in self.buffers:
            return None
        lines = self.buffers[key].lines
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = sorted(
                    lines.offset(at.line, at.character)
                    for at in (change.range.start, change.range.end)
                )
                lines = lines.edited(start, end, change.text)
            else:
                lines = Lines(change.text, self.encoding)
        self._store(key, Buffer(self.buffers[key].uri, params.text_document.version, lines))
        return key

    def close(self, uri: str) -> str | None:
        key = self.key(uri)
        self._keys.pop(uri, None)
        if key is None or self.buffers.pop(key, None) is None:
            return None
        del self._files[key]
        self.disk.forget(key)
        self._outdate(key)
        return key

    def changed_on_disk(self, uri: str) -> None:
        if not (path := uris.to_path(uri)):
            return
        key = uris.identity(path)
        self.disk.forget(key)
        name = os.path.basename(path)
        if name.endswith((".json", ".toml")):  # Settings or a policy, which can be anywhere.
            self.outdate_all()
        self._outdate(key)
        if name in discovery.MARKERS or name == ".gitignore":
            self._discover(os.path.dirname(path))
        elif os.path.isdir(path):
            self._discover(path)

    def outdate_all(self) -> None:
        for atlas in self.atlases.values():
            atlas.outdated = atlas.unpublished = True

    def key(self, uri: str) -> str | None:
        if uri in self._keys:
            return self._keys[uri]
        return uris.identity(path) if (path := uris.to_path(uri)) else None

    def find(self, uri: str) -> tuple[OpenAtlas, str] | None:
        """The nearest atlas above a file, up to date, and the file's name in it."""
        key = self.key(uri)
        if key is None:
            return None
        if os.path.dirname(key) not in self.atlases:
            self._adopt(uri, key)
        for folder in discovery.ancestors(key):
            if atlas := self.atlases.get(folder):
                self.refresh(atlas)
                return atlas, key[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
        return None

    def current(self) -> Iterator[tuple[OpenAtlas, Snapshot]]:
        for atlas in list(self.atlases.values()):
            self.refresh(atlas)
            if atlas.snapshot and atlas.snapshot.files and not atlas.excluded:
                yield atlas, atlas.snapshot

    def refresh(self, atlas: OpenAtlas) -> None:
        if not atlas.outdated:
            return
        atlas.outdated = False
        earlier, atlas.snapshot, atlas.failure = atlas.snapshot, None, None
        try:
            settings = settings_for(atlas.folder, self.disk)
            atlas.excluded = is_excluded(atlas.folder, self.disk)
        except SettingsError as error:
            atlas.failure = error
            return
        with self._busy(settings.policy.mask(os.path.basename(atlas.folder))):
            atlas.snapshot = analyse(self.folder(atlas), settings, earlier)

    def buffer(self, atlas: OpenAtlas, name: str) -> Buffer | None:
        return self.buffers.get(os.path.normcase(os.path.join(atlas.folder, name)))

    def uri(self, atlas: OpenAtlas, name: str) -> str:
        buffer = self.buffer(atlas, name)
        return buffer.uri if buffer else uris.join(atlas.uri, name)

    def lines(self, atlas: OpenAtlas, name: str) -> Lines:
        if buffer := self.buffer(atlas, name):
            atlas.lines.pop(name, None)
            return buffer.lines
        text = atlas.snapshot.files[name].text if atlas.snapshot else ""
        if name not in atlas.lines or atlas.lines[name].text is not text:
            atlas.lines[name] = Lines(text, self.encoding)
        return atlas.lines[name]

    def folder(self, atlas: OpenAtlas) -> AtlasFolder:
        return AtlasFolder(atlas.folder, self.disk, self._files)

    def _store(self, key: str, buffer: Buffer) -> None:
        self.buffers[key] = buffer
        self._files[key] = File(buffer.lines.text)
        self._outdate(key)

    def _outdate(self, key: str) -> None:
        for folder, atlas in self.atlases.items():
            if is_within(key, folder) or is_within(folder, key):
                atlas.outdated = atlas.unpublished = True

    def _adopt(self, uri: str, key: str) -> None:
        """A file that the user opens brings its atlas, inside the workspace or not."""
        folder, name = os.path.split(key)
        if name in discovery.MARKERS or (
            name in discovery.COMPANIONS and discovery.is_atlas(folder)
        ):
            self.atlases.setdefault(folder, OpenAtlas(folder, "")).uri = uris.parent(uri)

    def _discover(self, path: str) -> None:
        for root, uri in self._roots.items():
            if is_within(path, root) and not discovery.is_skipped(path, root):
                for folder in discovery.walk(path):
                    real = os.path.normcase(os.path.realpath(folder))
                    spelt = uris.join(uri, os.path.relpath(folder, root))
                    self.atlases.setdefault(real, OpenAtlas(real, spelt))

"""The atlases that the server knows, and what each message from the client means for them."""

import asyncio
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager, suppress
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.atlas.files import KIND_OF_FILE, MARKERS
from atlas_lsp.server import uris
from atlas_lsp.server.buffers import Buffer, Buffers, OpenBuffers
from atlas_lsp.server.checking import JobResult
from atlas_lsp.server.events import Event, WorkWanted
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.workspace.discovery import is_atlas
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.paths import ancestors, comparable, key_of, link_trail
from atlas_lsp.workspace.trees import is_outside_source

# Up to this many atlases are compared with the disk at once. More are left to a later sweep.
_FEW_ATLASES = 8


class Moment(NamedTuple):
    """When a request was made, and the documents that were open then."""

    tick: int
    buffers: OpenBuffers


class ContentModified(Exception):
    """The text that a request was about has been edited since."""


class Session:
    """The server's state. Only the loop touches it, and `Scheduler` starts the work that is due.

    Attributes:
        atlases: By the key of their folders.
        outdated: The atlases that are due for a check, as an ordered set.
        roots: The workspace's folders, each with its URI.
        to_search: The folders that are due for a search. None stands for the whole workspace.
        sweep_due: Whether every atlas's inputs should be compared with the disk.
        dropped: The atlases that have left, and whose diagnostics are still to be cleared.
        shows_related: Whether the client takes a diagnostic's related places.
    """

    def __init__(self, post: Callable[[Event], None]) -> None:
        self.buffers = Buffers()
        self.disk = Disk()
        self.atlases: dict[str, OpenAtlas] = {}
        self.outdated: dict[OpenAtlas, None] = {}
        self.roots: dict[str, str] = {}
        self.to_search: set[str | None] = set()
        self.searched = asyncio.Event()
        self.searched.set()
        self.sweep_due = False
        self.dropped: list[OpenAtlas] = []
        self.shows_related = False
        self._root_keys: set[str] = set()
        self._post = post
        self._tick = 0

    def now(self) -> Moment:
        """The present moment."""
        return Moment(self._tick, self.buffers.now)

    def change_roots(self, added: Iterable[str], removed: Iterable[str] = ()) -> None:
        """Follows the workspace's folders, given by their URIs."""
        for uri in removed:
            self.roots.pop(uris.to_path(uri) or "", None)
        self.roots |= {path: uri for uri in added if (path := uris.to_path(uri))}
        self._root_keys = {comparable(os.path.realpath(root)) for root in self.roots}
        self._search(None)
        # The roots decide what must be watched for an atlas, and whether it can be excluded.
        self.outdate(set(self.atlases))

    def knows(self, atlas: OpenAtlas) -> bool:
        """Whether an atlas is still here. One that was dropped and found again is a new object."""
        return self.atlases.get(atlas.key) is atlas

    def is_shown(self, atlas: OpenAtlas) -> bool:
        """Whether the client hears of an atlas unasked: it is in the workspace, or is open."""
        return atlas.discovered or self._is_open(atlas)

    def shown(self) -> list[OpenAtlas]:
        """The atlases that the client hears of."""
        return list(filter(self.is_shown, self.atlases.values()))

    def root_of(self, atlas: OpenAtlas) -> str:
        """The nearest root above an atlas. One that is outside the workspace is its own."""
        above = (
            folder for folder in ancestors(atlas.folder) if comparable(folder) in self._root_keys
        )
        return next(above, atlas.folder)

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        """A document was opened."""
        if buffer := self.buffers.open(params.text_document):
            self._adopt(buffer.uri, buffer.key)
            self._buffer_changed(buffer)
            self._look_at_disk()

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        """A document was edited."""
        buffer = self.buffers.change(params.text_document, params.content_changes)
        if buffer and self._buffer_changed(buffer) and is_outside_source(buffer.key):
            # An undo, or a reload after a checkout, leaves a file saved, and no message says so.
            _, on_disk = self.disk.read(buffer.target)
            if on_disk and on_disk.text == buffer.file.text:
                self.buffers.save(buffer.uri)

    def save(self, params: types.DidSaveTextDocumentParams) -> None:
        """A document was saved."""
        self.buffers.save(params.text_document.uri)
        if path := uris.to_path(params.text_document.uri):
            self.changed_on_disk([path], urgent=True)
        self._look_at_disk()

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        """A document was closed, so the file on disk counts again."""
        if buffer := self.buffers.close(params.text_document.uri):
            self.disk.forget(buffer.target)
            for atlas in self._buffer_changed(buffer):
                self._drop_if_unwanted(atlas)

    def files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        """The client's watchers saw files change."""
        self.changed_on_disk(filter(None, (uris.to_path(one.uri) for one in params.changes)))

    def changed_on_disk(self, paths: Iterable[str], *, urgent: bool = False) -> None:
        """Some files or folders changed, came or went."""
        keys = self.buffers.follow_disk()
        for path in paths:
            key, target = key_of(path), comparable(link_trail(path)[-1])
            self.disk.forget(target)
            keys |= {key, target}
            folder, name = os.path.split(path)
            known = self.atlases.get(os.path.dirname(key))
            if name == ".gitignore":
                self._search(None)
            elif name in MARKERS and not (known and known.discovered):
                self._search(folder)
            elif os.path.isdir(path):
                self._search(path)
        self.outdate(keys, urgent=urgent)

    def found(self, atlases: Mapping[str, str], *, complete: bool) -> None:
        """Takes a search's result. After a `complete` one, an atlas not found is dropped."""
        keys, changed = set(map(comparable, atlases)), set()
        for folder, uri in atlases.items():
            atlas = self._add(folder, uri)
            # It may have been checked for a request alone, or under another spelling of a root.
            if not self._is_open(atlas) and (atlas.uri != uri or not atlas.discovered):
                atlas.uri = uri
                if atlas.checked or atlas.is_running:
                    changed.add(atlas.key)
            atlas.discovered = True
        for atlas in list(self.atlases.values()) if complete else ():
            if atlas.discovered and atlas.key not in keys:
                atlas.discovered = False
                changed.add(atlas.key)
                self._drop_if_unwanted(atlas)
        self.outdate(changed)
        if not self.to_search:
            self.searched.set()

    def outdate(self, keys: Set[str], *, urgent: bool = False) -> list[OpenAtlas]:
        """Makes the atlases that read one of these paths due for a check, and gives them."""
        self._tick += 1
        reading = [atlas for atlas in self.atlases.values() if atlas.note_change(self._tick, keys)]
        for atlas in reading:
            self.outdated[atlas] = None
            atlas.urgent |= urgent
        return reading

    def look_again(self, atlases: Iterable[OpenAtlas]) -> bool:
        """Compares the inputs of some atlases with the disk, and tells whether any has changed."""
        inputs = [atlas.checked.examined.inputs for atlas in atlases if atlas.checked]
        changed = {key_of(path) for one in inputs for path in one.changed()}
        if changed := changed | self.buffers.follow_disk():
            self.outdate(changed, urgent=True)
        return bool(changed)

    async def find(self, uri: str) -> tuple[OpenAtlas, str] | None:
        """The atlas that a file belongs to, and the file's name there. Use it within `keeping`.

        That is the first atlas that imports the file, or else the nearest atlas above it.
        """
        key = self.buffers.key(uri)
        if key is None:
            return None
        if is_outside_source(key) and (found := await self._importer_of(key)):
            return found
        if os.path.dirname(key) not in self.atlases:
            await self.searched.wait()
        if os.path.dirname(key) not in self.atlases:
            self._adopt(uri, key)
        for folder in ancestors(key):
            if atlas := self.atlases.get(folder):
                return atlas, key[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
        return None

    async def _importer_of(self, key: str) -> tuple[OpenAtlas, str] | None:
        tick, keys = self._tick, {key, comparable(os.path.realpath(key))}
        await self.searched.wait()
        for atlas in sorted(self.shown(), key=lambda one: one.folder):
            if atlas.checked and not atlas.reads(keys):
                continue
            with suppress(ContentModified):  # It has left meanwhile.
                checked = await self.checked(atlas, tick)
                if checked and not checked.examined.excluded:
                    for name, trail in checked.examined.inputs.source_trails.items():
                        if not keys.isdisjoint(trail):
                            return atlas, name
        return None

    @contextmanager
    def keeping(self, atlas: OpenAtlas) -> Iterator[None]:
        """Keeps an atlas during a request, and drops it afterwards if nothing else needs it."""
        atlas.requests += 1
        try:
            yield
        finally:
            atlas.requests -= 1
            if self._drop_if_unwanted(atlas):
                self._post(WorkWanted())

    async def checked(self, atlas: OpenAtlas, tick: int) -> JobResult | None:
        """A check of an atlas that has seen all that changed up to `tick`. None if it failed."""
        while atlas.outdated_at is not None and atlas.outdated_at <= tick:
            if not self.knows(atlas):
                raise ContentModified
            atlas.urgent = True
            self._post(WorkWanted())
            await atlas.news.wait()
        return atlas.checked

    def sharing_files_with(self, atlas: OpenAtlas) -> list[OpenAtlas]:
        """The other atlases that share a file with this one, directly or through a third."""

        def targets(of: OpenAtlas) -> set[str]:
            trails = of.checked.examined.inputs.trails if of.checked else {}
            return {trail[-1] for trail in trails.values()}

        group = [atlas]
        for member in group:
            keys = targets(member)
            readers = [one for one in self.atlases.values() if one.checked and one.reads(keys)]
            group += [one for one in readers if one not in group and keys & targets(one)]
        return group[1:]

    def _buffer_changed(self, buffer: Buffer) -> list[OpenAtlas]:
        return self.outdate({buffer.key, buffer.target}, urgent=True)

    def _look_at_disk(self) -> None:
        """Looks for changes on disk, since a client with no file watchers never reports them."""
        if len(self.atlases) <= _FEW_ATLASES:
            self.look_again(self.atlases.values())
        else:
            self.sweep_due = True

    def _search(self, folder: str | None) -> None:
        self.to_search.add(folder)
        self.searched.clear()

    def _add(self, folder: str, uri: str) -> OpenAtlas:
        key = comparable(folder)
        if key not in self.atlases:
            self.atlases[key] = OpenAtlas(folder, uri)
            self.outdated[self.atlases[key]] = None
        return self.atlases[key]

    def _adopt(self, uri: str, key: str) -> None:
        """Adds the atlas of a file that the user opened, even outside the workspace."""
        folder, name = os.path.dirname(uris.to_path(uri) or key), os.path.basename(key)
        if name in MARKERS or (name in KIND_OF_FILE and is_atlas(folder)):
            self._add(os.path.realpath(folder), "").uri = uris.parent(uri)

    def _is_open(self, atlas: OpenAtlas) -> bool:
        return any(
            os.path.dirname(buffer.key) == atlas.key
            and os.path.basename(buffer.key) in KIND_OF_FILE
            for buffer in self.buffers.now.values()
        )

    def _drop_if_unwanted(self, atlas: OpenAtlas) -> bool:
        if atlas.requests or self.is_shown(atlas) or not self.knows(atlas):
            return False
        del self.atlases[atlas.key]
        self.outdated.pop(atlas, None)
        self.dropped.append(atlas)
        atlas.wake_waiters()
        return True


def require_unedited(checked: JobResult, buffers: OpenBuffers) -> None:
    """Raises `ContentModified` if the checked texts differ from those in `buffers`."""
    if buffers is checked.job.buffers:
        return
    for name, text in checked.texts.items():
        trail = checked.examined.inputs.trail(name)
        then = next(filter(None, map(buffers.get, trail)), None)
        if then.lines.text != text.lines.text if then else text.buffer and text.buffer.edited:
            raise ContentModified

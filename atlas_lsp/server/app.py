"""The server's lifecycle, and what it does when documents and files change."""

import gc
import re

from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder

from atlas_lsp.server import authoring, features, overview, refresh
from atlas_lsp.server.core import AtlasServer
from atlas_lsp.server.session import OpenAtlas
from atlas_lsp.server.watch import end_with


def serve() -> int:
    gc.set_threshold(50_000, 20, 20)  # A large atlas is a million objects, none in a cycle.
    server = AtlasServer()
    _follow_lifecycle(server)
    _follow_changes(server)
    for part in features, authoring, refresh, overview:
        part.register(server)
    return server.transport.run(server.publish)


def _follow_lifecycle(server: AtlasServer) -> None:
    session = server.session
    roots: list[str] = []

    @server.on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        encoding = ServerCapabilitiesBuilder.choose_position_encoding(params.capabilities)
        session.encoding = types.PositionEncodingKind(encoding).value
        roots.extend(folder.uri for folder in params.workspace_folders or ())
        if not roots and server.workspace.root_uri:
            roots.append(server.workspace.root_uri)
        server.configure(params.initialization_options)
        if params.process_id:
            end_with(params.process_id)

    watched = {".json", ".toml"}

    def watch_copies(atlases: list[OpenAtlas]) -> None:
        """A copied source can be any kind of file."""
        for name in [name for atlas in atlases if atlas.snapshot for name in atlas.snapshot.files]:
            ending = re.split(r"[^\w.-]|(?=\.)", name)[-1]
            if ending not in watched:
                watched.add(ending)
                server.watch(f"copies{ending}", [{"globPattern": f"**/*{ending}"}])

    @server.on(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        if server.supports("window.work_done_progress"):
            server.busy.enable()
        if server.supports("workspace.did_change_watched_files.dynamic_registration"):
            comings_and_goings = types.WatchKind.Create | types.WatchKind.Delete
            server.watch(
                "atlases",
                [{"globPattern": f"**/*.{suffix}"} for suffix in ("json", "toml")]
                # A folder that is moved or deleted is one event, with none for its files.
                + [{"globPattern": "**/*", "kind": int(comings_and_goings)}],
            )
            server.after_publishing.append(watch_copies)
        for uri in roots:
            session.add_root(uri)

    @server.on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_roots(params: types.DidChangeWorkspaceFoldersParams) -> None:
        for folder in params.event.added:
            session.add_root(folder.uri)
        for folder in params.event.removed:
            for atlas in session.remove_root(folder.uri):
                server.publisher.withdraw(atlas)


def _follow_changes(server: AtlasServer) -> None:
    session = server.session

    def touched(key: str | None) -> None:
        if key:
            server.edited.add(key)

    @server.on(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        touched(session.open(document.uri, document.version, document.text))

    @server.on(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        touched(session.change(params))

    @server.on(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        touched(session.close(params.text_document.uri))

    @server.on(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.changed_on_disk(params.text_document.uri)
        session.outdate_all()
        touched(session.key(params.text_document.uri))

    @server.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            session.changed_on_disk(change.uri)

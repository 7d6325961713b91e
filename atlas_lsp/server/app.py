"""Puts the server together: its lifecycle, and what it does when documents and files change."""

import asyncio
import ctypes
import gc
import sys

from lsprotocol import types
from pygls.capabilities import ServerCapabilitiesBuilder

from atlas_lsp.server import (
    code_actions,
    completion,
    features,
    lean_files,
    overview,
    quick_fixes,
    refresh,
    rename,
    suggestions,
    uris,
)
from atlas_lsp.server.configuration import ClientSettings
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.main_loop import MainLoop
from atlas_lsp.server.parent import end_with
from atlas_lsp.server.watchers import Watchers


def serve() -> None:
    """Serves an editor on standard input and output, and ends the process when it is done."""
    gc.set_threshold(50_000, 20, 20)  # A large atlas is a million objects, none in a cycle.
    # A request takes the interpreter's lock several times, and waits this long for it each time
    # while another thread analyses.
    sys.setswitchinterval(0.001)
    _share_one_heap()
    asyncio.run(_serve())


def _share_one_heap() -> None:
    """Stops glibc from giving each thread a heap, in which old copies of a large file linger.

    Only one thread runs at a time anyway. Sharing one heap saves memory on a large atlas.
    """
    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        most_arenas = -8  # M_ARENA_MAX
        set_option(most_arenas, 1)


async def _serve() -> None:
    server = AtlasServer()
    _follow_lifecycle(server)
    _follow_changes(server)
    parts = features, lean_files, completion, rename, code_actions, quick_fixes, refresh, overview
    for part in *parts, suggestions:
        part.register(server)
    await MainLoop(server).run()


def _follow_lifecycle(server: AtlasServer) -> None:
    session, configuration = server.session, ClientSettings(server)
    roots: list[str] = []

    @server.on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        encoding = ServerCapabilitiesBuilder.choose_position_encoding(params.capabilities)
        session.buffers.encoding = types.PositionEncodingKind(encoding).value
        roots.extend(folder.uri for folder in params.workspace_folders or ())
        if not roots and server.workspace.root_uri:
            roots.append(server.workspace.root_uri)
        session.shows_related = bool(
            server.supports("text_document.publish_diagnostics.related_information")
        )
        configuration.take(params.initialization_options)
        code_actions.advertise(server)
        if params.process_id:
            end_with(params.process_id)

    @server.on(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        if server.supports("workspace.did_change_watched_files.dynamic_registration"):
            server.listeners.append(Watchers(server).follow)
        configuration.subscribe()
        configuration.ask()
        session.change_roots(roots)

    @server.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change_configuration(params: types.DidChangeConfigurationParams) -> None:
        configuration.take(params.settings)
        configuration.ask()

    @server.on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_roots(params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = params.event.added, params.event.removed
        session.change_roots([one.uri for one in added], [one.uri for one in removed])


def _follow_changes(server: AtlasServer) -> None:
    session = server.session

    @server.on(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        session.open(params.text_document)

    @server.on(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        session.change(params)

    @server.on(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        session.close(params.text_document.uri)

    @server.on(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.save(params.text_document.uri)

    @server.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def did_change_files(params: types.DidChangeWatchedFilesParams) -> None:
        session.changed_on_disk(filter(None, (uris.to_path(one.uri) for one in params.changes)))

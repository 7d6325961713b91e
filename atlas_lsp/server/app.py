"""Puts the server together from its parts, and starts it."""

import asyncio
import ctypes
import gc
import sys

from lsprotocol import types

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
)
from atlas_lsp.server.configuration import ClientSettings
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.main_loop import MainLoop
from atlas_lsp.server.parent import end_with
from atlas_lsp.server.watchers import Watchers


def serve() -> None:
    """Serves an editor on standard input and output, and ends the process when it is done."""
    gc.set_threshold(50_000, 20, 20)  # A large atlas is a million objects, none in a cycle.
    # While another thread analyses, a request waits this long each time that it needs the
    # interpreter's lock.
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
    server.on(types.TEXT_DOCUMENT_DID_OPEN)(server.session.open)
    server.on(types.TEXT_DOCUMENT_DID_CHANGE)(server.session.change)
    server.on(types.TEXT_DOCUMENT_DID_SAVE)(server.session.save)
    server.on(types.TEXT_DOCUMENT_DID_CLOSE)(server.session.close)
    server.on(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(server.session.files_changed)
    parts = features, lean_files, completion, rename, code_actions, quick_fixes, refresh, overview
    for part in *parts, suggestions:
        part.register(server)
    await MainLoop(server).run()


def _follow_lifecycle(server: AtlasServer) -> None:
    session, configuration = server.session, ClientSettings(server)

    @server.on(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        session.buffers.encoding = types.PositionEncodingKind(
            server.workspace.position_encoding
        ).value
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
        folders, root = server.workspace.folders.values(), server.workspace.root_uri
        session.change_roots([one.uri for one in folders] or ([root] if root else []))

    @server.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def change_configuration(params: types.DidChangeConfigurationParams) -> None:
        configuration.take(params.settings)
        configuration.ask()

    @server.on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def change_roots(params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = params.event.added, params.event.removed
        session.change_roots([one.uri for one in added], [one.uri for one in removed])

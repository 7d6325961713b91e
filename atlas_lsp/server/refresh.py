"""Tells the client when hints and lenses are out of date, and follows its settings for them."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from lsprotocol import types

from atlas_lsp.atlas.files import CARDS, CASES, REQUIRED
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.open_atlas import OpenAtlas


class _Feature(NamedTuple):
    capability: str
    request: str
    refresh: str
    shown_in: str


_FEATURES = [
    _Feature(
        "inlay_hint", types.TEXT_DOCUMENT_INLAY_HINT, types.WORKSPACE_INLAY_HINT_REFRESH, CASES.file
    ),
    _Feature(
        "code_lens", types.TEXT_DOCUMENT_CODE_LENS, types.WORKSPACE_CODE_LENS_REFRESH, CARDS.file
    ),
]


def register(server: AtlasServer) -> None:
    """Adds the requests to refresh, and the client's settings, to a server."""
    seen: WeakKeyDictionary[OpenAtlas, dict[str, Any]] = WeakKeyDictionary()

    def refresh(feature: _Feature) -> None:
        is_open = any(key.endswith(feature.shown_in) for key in server.session.buffers.now)
        is_shown = is_open or feature.request in server.asked
        if is_shown and server.supports(f"workspace.{feature.capability}.refresh_support"):
            server.protocol.send_request(feature.refresh)

    def after_checks(atlases: list[OpenAtlas]) -> None:
        changed = set()
        for atlas in atlases:
            snapshot = atlas.snapshot
            now = {one.file: snapshot and ref(snapshot.context.table(one)) for one in REQUIRED}
            changed |= {file for file, was in seen.get(atlas, now).items() if was != now[file]}
            seen[atlas] = now
        for feature in _FEATURES:
            if changed - {feature.shown_in}:  # After an edit there, the client asks by itself.
                refresh(feature)

    server.listeners.append(after_checks)

    @server.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def on_configuration(params: types.DidChangeConfigurationParams) -> None:
        before = dict(server.options)
        server.configure(params.settings)
        for feature in _FEATURES if server.options != before else ():
            refresh(feature)

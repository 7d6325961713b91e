"""Tells the client when hints and lenses are out of date."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, ref

from lsprotocol import types

from atlas_lsp.atlas.files import CARDS, CASES, REQUIRED, SEAL, TAG_RULES
from atlas_lsp.importing.links.rules import SOURCE_MOVED
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.workspace.disk import stamp_of


class _Feature(NamedTuple):
    """Hints or lenses. `shown_in` has the endings of the names of the files that show them."""

    capability: str
    request: str
    refresh: str
    shown_in: tuple[str, ...]


_FEATURES = [
    _Feature(
        "inlay_hint",
        types.TEXT_DOCUMENT_INLAY_HINT,
        types.WORKSPACE_INLAY_HINT_REFRESH,
        (CASES.file,),
    ),
    _Feature(
        "code_lens",
        types.TEXT_DOCUMENT_CODE_LENS,
        types.WORKSPACE_CODE_LENS_REFRESH,
        (CARDS.file, TAG_RULES.file, ".lean"),
    ),
]


def register(server: AtlasServer) -> None:
    """Has a server ask for a refresh after a check, and after a change of options."""
    seen: WeakKeyDictionary[OpenAtlas, dict[str, Any]] = WeakKeyDictionary()

    def is_open(file: str) -> bool:
        return any(key.endswith(file) for key in server.session.buffers.now)

    def refresh(feature: _Feature) -> None:
        is_shown = any(map(is_open, feature.shown_in)) or feature.request in server.asked
        if is_shown and server.supports(f"workspace.{feature.capability}.refresh_support"):
            server.protocol.send_request(feature.refresh)

    def after_checks(atlases: list[OpenAtlas]) -> None:
        changed = set()
        for atlas in atlases:
            now = _versions(server, atlas)
            before = seen.get(atlas, now | {".lean": None})
            changed |= {file for file, was in before.items() if was != now[file]}
            seen[atlas] = now
        for feature in _FEATURES:
            # The client asks by itself for the file that was edited, and for no other.
            first, *others = feature.shown_in
            if changed - {first} or (changed and any(map(is_open, others))):
                refresh(feature)

    def after_new_options() -> None:
        for feature in _FEATURES:
            refresh(feature)

    server.listeners.append(after_checks)
    server.option_listeners.append(after_new_options)


def _versions(server: AtlasServer, atlas: OpenAtlas) -> dict[str, Any]:
    """For each input of an atlas's hints and lenses, a value that changes when that input does."""
    snapshot = atlas.snapshot
    versions: dict[str, Any] = {
        kind.file: snapshot and ref(snapshot.context.table(kind))
        for kind in (*REQUIRED, TAG_RULES, SEAL)
    }
    table = snapshot and snapshot.settings.attempts
    versions["attempts"] = table and (table, stamp_of(table))
    # A theorem's lens comes and goes with its atlas, and changes if it has moved from another file.
    versions[".lean"] = None
    if snapshot and snapshot.sources and server.session.is_shown(atlas):
        versions[".lean"] = snapshot.counts[SOURCE_MOVED]
    return versions

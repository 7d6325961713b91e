"""What the VS Code extension shows of whole atlases: their state, and the score board."""

import os

from lsprotocol import types

from atlas_lsp.engine.findings import Severity
from atlas_lsp.ide.board import board
from atlas_lsp.pages import board_page
from atlas_lsp.server.checking import Checked
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.source.values import Json


def register(server: AtlasServer) -> None:
    """Adds the status notification and the board's commands to a server."""

    def send_status(changed: list[OpenAtlas]) -> None:
        if not server.options["status"]:
            return
        news = set(changed)
        atlases = [
            _state(atlas.checked) | {"changed": atlas in news}
            for atlas in server.session.atlases.values()
            if atlas.checked and atlas.checked.postings
        ]
        server.protocol.notify("atlas-lsp/status", {"atlases": atlases})

    server.listeners.append(send_status)

    @server.on_command("atlas-lsp.board")
    async def on_board(uri: str, form: str = "data") -> Encoded | None:
        def draw(view: View) -> Encoded:
            data = board(view.snapshot, os.path.basename(view.checked.job.folder))
            return server.protocol.encode(board_page(data) if form == "page" else data)

        return await server.with_view(uri, draw)

    @server.on_command("atlas-lsp.locate")
    async def on_locate(uri: str, what: str, number: int) -> Encoded | None:
        return await server.with_view(
            uri, lambda view: server.protocol.encode(_locate(view, what, number))
        )


def _state(checked: Checked) -> Json:
    snapshot = checked.examined.snapshot
    if snapshot is None:
        return {
            "folder": checked.job.uri,
            "file": None,
            "errors": 1,
            "warnings": 0,
            "blocked": True,
        }
    errors, warnings = (
        sum(number for rule, number in snapshot.counts.items() if rule.severity is severity)
        for severity in (Severity.error, Severity.warning)
    )
    return {
        "folder": checked.job.uri,
        "file": next(iter(checked.postings)),
        "errors": errors,
        "warnings": warnings,
        "blocked": snapshot.is_blocked(),
    }


def _locate(view: View, what: str, number: int) -> types.Location | None:
    """The place of the board's nth case or strategy."""
    atlas = view.snapshot.atlas
    cards = [atlas.cards.by_id[name] for name in atlas.scorer.ids]
    found = (atlas.cases.entries if what == "case" else cards)[number : number + 1]
    return view.location(view.snapshot.place_of(found[0].record)) if found else None

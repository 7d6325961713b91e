"""What the VS Code extension shows of whole atlases: their state, and the score board."""

import os
from typing import Any

from atlas_lsp.ide.board import board
from atlas_lsp.pages import board_page
from atlas_lsp.rules.base import Severity
from atlas_lsp.server.core import AtlasServer, View
from atlas_lsp.server.session import OpenAtlas

Json = dict[str, Any]


def register(server: AtlasServer) -> None:
    def state(atlas: OpenAtlas) -> Json:
        snapshot = atlas.snapshot
        counts = snapshot.counts.items() if snapshot else ()
        errors, warnings = (
            sum(number for rule, number in counts if rule.severity is severity)
            for severity in (Severity.error, Severity.warning)
        )
        return {
            "folder": atlas.uri,
            "file": snapshot and server.session.uri(atlas, next(iter(snapshot.files))),
            "errors": errors if snapshot else 1,
            "warnings": warnings,
            "blocked": snapshot is None or snapshot.is_blocked(),
        }

    def send_status(changed: list[OpenAtlas]) -> None:
        if server.options["status"]:
            atlases = [
                state(atlas) | {"changed": atlas in changed}
                for atlas in server.session.atlases.values()
                if atlas.failure or (atlas.snapshot and atlas.snapshot.files and not atlas.excluded)
            ]
            server.transport.notify("atlas-lsp/status", {"atlases": atlases})

    server.after_publishing.append(send_status)

    @server.on_command("atlas-lsp.board")
    def on_board(view: View, form: str = "data") -> Json | str:
        data = board(view.snapshot, os.path.basename(view.atlas.folder))
        return board_page(data) if form == "page" else data

    @server.on_command("atlas-lsp.locate")
    def on_locate(view: View, kind: str, number: int) -> Json | None:
        """The place of the board's nth case or strategy."""
        atlas = view.snapshot.atlas
        cards = [atlas.cards.by_id[name] for name in atlas.scorer.ids]
        found = (atlas.cases.entries if kind == "case" else cards)[number : number + 1]
        return view.location(view.snapshot.place_of(found[0].record)) if found else None

"""What the VS Code extension shows of whole atlases: their state, and the score board."""

import os
from contextlib import suppress
from typing import Any

from lsprotocol import types

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.evidence.leaks.masking import mask_for
from atlas_lsp.ide.board import board, record_on_board
from atlas_lsp.ide.board_status import verdict
from atlas_lsp.importing.links.files import followed_imports
from atlas_lsp.pages import board_page
from atlas_lsp.server import uris
from atlas_lsp.server.language_server import AtlasServer, Purpose
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.session import ContentModified, Session
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.paths import ancestors, comparable
from atlas_lsp.workspace.settings import SETTINGS_FILES


def register(server: AtlasServer) -> None:
    """Adds the atlases' status and the board's commands to a server."""

    def send_status(changed: list[OpenAtlas]) -> None:
        if not server.options["status"]:
            return
        news = set(changed)
        atlases = [_state(atlas) | {"changed": atlas in news} for atlas in _listed(server.session)]
        server.protocol.notify("atlas-lsp/status", {"atlases": atlases})

    server.listeners.append(send_status)

    @server.on_request("atlas-lsp/atlases")
    async def on_atlases(_: object) -> list[Json]:
        """Lists every atlas, after waiting for the search and for each one's first check."""
        session = server.session
        await session.searched.wait()
        for atlas in session.shown():
            if not atlas.checked:
                with suppress(ContentModified):  # It has left meanwhile.
                    await session.checked(atlas, session.now().tick)
        return list(map(_state, _listed(session)))

    @server.on_request("atlas-lsp/reads")
    async def on_reads(params: Any) -> list[bool]:
        """Tells, for each of `files`, whether a command on the atlas in `folder` reads it."""
        folder = uris.to_path(params.folder)
        read = _files_read(server.session, folder) if folder else set()
        return [bool(path and _real_key(path) in read) for path in map(uris.to_path, params.files)]

    @server.on_command("atlas-lsp.board", Purpose.edit)
    def on_board(view: View, form: str = "data") -> Encoded:
        data = board(view.snapshot, os.path.basename(view.folder))
        if form == "page":
            return Encoded(board_page(data), is_page=True)
        # The transport leaves fields such as "id" alone, which here hold a user's text.
        return Encoded(mask_for(view.checked.tokens).json(server.protocol.encode(data).text))

    @server.on_command("atlas-lsp.locate", Purpose.edit)
    def on_locate(view: View, what: str, label: str, nth: int = 0) -> types.Location | None:
        """The place of a case or a strategy that was clicked on a board."""
        mask = mask_for(view.checked.tokens)
        record = record_on_board(view.snapshot, what, label, nth, mask.text)
        return view.location(view.snapshot.place_of(record)) if record else None


def _listed(session: Session) -> list[OpenAtlas]:
    return [
        atlas
        for atlas in session.shown()
        if atlas.has_failed or (atlas.checked and atlas.checked.postings)
    ]


def _real_key(path: str) -> str:
    return comparable(os.path.realpath(path))


def _files_read(session: Session, folder: str) -> set[str]:
    """The keys of the files that a command on an atlas reads. The atlas need not exist yet."""
    folder = os.path.realpath(folder)
    paths = [os.path.join(folder, name) for name in KIND_OF_FILE]
    paths += [os.path.join(above, name) for above in ancestors(folder) for name in SETTINGS_FILES]
    atlas = session.atlases.get(comparable(folder))
    recorded = atlas.checked.examined.inputs.paths if atlas and atlas.checked else ()
    return {*map(_real_key, paths), *recorded}


def _state(atlas: OpenAtlas) -> Json:
    if not (atlas.checked and atlas.snapshot):
        return {"folder": atlas.uri, "file": None, "errors": 1, "warnings": 0, "blocked": True}
    return {
        "folder": atlas.uri,
        "file": next(iter(atlas.checked.postings)),
        "open": [uri for uri, posting in atlas.checked.postings.items() if posting.buffer],
        "has_imports": bool(followed_imports(atlas.snapshot.context)),
        **verdict(atlas.snapshot),
    }

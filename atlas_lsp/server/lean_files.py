"""The lenses of a Lean file, and the command that a click on a lens runs."""

from lsprotocol import types

from atlas_lsp.importing.links import editor
from atlas_lsp.server.language_server import AtlasServer, Purpose, refused
from atlas_lsp.server.view import View

_OPEN_CASE = "atlas-lsp.openCase"


def code_lenses(view: View, uri: str) -> list[types.CodeLens]:
    """A lens over each theorem. One that has a case opens it."""
    return [
        types.CodeLens(
            view.range(span),
            types.Command(text, _OPEN_CASE, arguments=[uri, case_id])
            if case_id
            else types.Command(text, ""),
        )
        for span, text, case_id in editor.lenses(view.snapshot, view.file)
    ]


def register(server: AtlasServer) -> None:
    """Adds the command that opens a case to a server. Its result is the case's place."""

    async def show(place: types.Location) -> types.Location:
        if server.supports("window.show_document.support"):
            shown = types.ShowDocumentParams(place.uri, take_focus=True, selection=place.range)
            server.window_show_document(shown)
        return place

    @server.on_command(_OPEN_CASE, Purpose.edit, then=show)
    def on_open_case(view: View, case_id: str) -> types.Location:
        if (case := view.snapshot.atlas.cases.by_id.get(case_id)) is None:
            raise refused("That case is no longer in the atlas.")
        return view.location(view.snapshot.place_of(case.record))

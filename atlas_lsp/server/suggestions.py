"""The commands that propose edits from the table of attempts, and make the chosen ones."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import count
from typing import NamedTuple, TypeVar

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARDS, TAG_RULES
from atlas_lsp.companions.attempts.suggesting.results import MAX_CHANGES, SuggestedEdit
from atlas_lsp.companions.attempts.suggesting.revising import revised
from atlas_lsp.operations.suggest import suggestions
from atlas_lsp.server import uris
from atlas_lsp.server.language_server import AtlasServer, Purpose, refused
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import apply_edit, workspace_edit
from atlas_lsp.text.differing import differing
from atlas_lsp.text.edits import Edit
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.fixing import FileEdits
from atlas_lsp.workspace.masks import mask_for

T = TypeVar("T")

_NO_TABLE = (
    'There is no table to learn from. Name one in atlas-lsp.toml, as attempts = "attempts.jsonl". '
    "`atlas-lsp attempt` writes it."
)
_OUTDATED = "The cards or the rules have changed since, so nothing was changed. Suggest again."


class _Proposal(NamedTuple):
    """An atlas's latest edits. They stay here, since what a client is sent may be masked."""

    number: int
    basis: list[str | None]
    edits: tuple[SuggestedEdit, ...]


def register(server: AtlasServer) -> None:
    """Adds the commands to a server."""
    proposals: dict[str, _Proposal] = {}
    numbers = count(1)

    @server.on_command("atlas-lsp.suggestChanges")
    async def on_suggest(uri: str) -> Encoded | None:
        def search(view: View) -> Encoded:
            if (table := view.snapshot.settings.attempts) is None:
                raise refused(_NO_TABLE)
            result = suggestions(
                view.snapshot, [table], MAX_CHANGES, lambda _: view.stop_if_cancelled()
            )
            proposal = _Proposal(next(numbers), _basis(view.snapshot), result.edits)
            proposals[view.checked.job.folder] = proposal
            encoded = server.protocol.encode({"proposal": proposal.number, **asdict(result)})
            return Encoded(mask_for(view.checked.tokens).json(encoded.text))

        # `Purpose.edit` would throw the whole search away at any keystroke in the atlas.
        return await server.with_view(uri, _explaining(search))

    def edit_for(view: View, number: object, chosen: object) -> types.WorkspaceEdit:
        proposal = proposals.get(view.checked.job.folder)
        if not proposal or (proposal.number, proposal.basis) != (number, _basis(view.snapshot)):
            raise refused(_OUTDATED)
        places = range(len(proposal.edits))
        if not (isinstance(chosen, list) and chosen and all(one in places for one in chosen)):
            raise refused("The third argument must list some of the edits, by their places from 0.")
        return _workspace_edit(server, view, [proposal.edits[at] for at in places if at in chosen])

    @server.on_command("atlas-lsp.planSuggestions")
    async def on_plan(uri: str, number: object = None, chosen: object = None) -> Encoded | None:
        """For the extension, which applies the edit itself, and then offers to save the files."""

        def plan(view: View) -> Encoded:
            buffers = [text.uri for text in view.checked.texts.values() if text.buffer]
            edit = edit_for(view, number, chosen)
            return server.protocol.encode({"edit": edit, "buffers": buffers})

        return await server.with_view(uri, _explaining(plan), Purpose.edit)

    @server.on_command("atlas-lsp.applySuggestions")
    async def on_apply(uri: str, number: object = None, chosen: object = None) -> bool | None:
        def plan(view: View) -> Encoded:
            edit = edit_for(view, number, chosen)
            return server.protocol.encode(types.ApplyWorkspaceEditParams(edit, "Suggested changes"))

        params = await server.with_view(uri, _explaining(plan), Purpose.edit)
        return None if params is None else await apply_edit(server, params)


def _explaining(work: Callable[[View], T]) -> Callable[[View], T]:
    """The same work, whose `AtlasError` reaches the user as a sentence."""

    def explained(view: View) -> T:
        try:
            return work(view)
        except AtlasError as error:
            text = mask_for(view.checked.tokens).text(str(error))
            opening = text.capitalize()[0] if text.startswith(("no", "suggest ")) else text[0]
            raise refused(f"{opening}{text[1:]}") from None

    return explained


def _basis(snapshot: Snapshot) -> list[str | None]:
    files = (snapshot.files.get(kind.file) for kind in (CARDS, TAG_RULES))
    return [file.text if file else None for file in files]


def _workspace_edit(
    server: AtlasServer, view: View, edits: list[SuggestedEdit]
) -> types.WorkspaceEdit:
    job, old = view.checked.job, view.snapshot.files
    if view.snapshot.leaks:  # An editor shows an edit, and a masked one would damage the file.
        raise refused("Nothing was changed, as the atlas leaks. Mend that first: see Problems.")
    new = revised(
        view.checked.examined, server.session.disk, job.files(), edits, view.stop_if_cancelled
    )

    def changes() -> Iterator[FileEdits]:
        for name in filter(old.__contains__, new):
            start, old_end, new_end = differing(old[name].text, new[name].text)
            yield FileEdits(job.folder, name, [Edit(start, old_end, new[name].text[start:new_end])])

    edit = workspace_edit(server, view, changes())
    if new.keys() <= old.keys():
        return edit
    operations = server.supports("workspace.workspace_edit.resource_operations") or ()
    if edit.document_changes is None or types.ResourceOperationKind.Create not in operations:
        raise refused(
            f"This editor cannot create {TAG_RULES.file}. Use `atlas-lsp suggest --apply`."
        )
    uri, top = uris.join(job.uri, TAG_RULES.file), types.Position(0, 0)
    filling = types.TextDocumentEdit(
        types.OptionalVersionedTextDocumentIdentifier(uri, None),
        [types.TextEdit(types.Range(top, top), new[TAG_RULES.file].text)],
    )
    return types.WorkspaceEdit(
        document_changes=[types.CreateFile(uri), filling, *edit.document_changes]
    )

"""The commands that propose edits from the table of attempts, and make the chosen ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from itertools import count
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARDS, TAG_RULES
from atlas_lsp.companions.attempts.suggesting.results import MAX_CHANGES, SuggestedEdit
from atlas_lsp.companions.attempts.suggesting.revising import revised
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.leaks.masking import mask_for
from atlas_lsp.operations.suggest import suggestions
from atlas_lsp.server import uris
from atlas_lsp.server.language_server import AtlasServer, Purpose, refused
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import apply_edit, workspace_edit
from atlas_lsp.text.differing import differing
from atlas_lsp.text.edits import Edit
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.fixing import FileEdits

_NO_TABLE = (
    'No table of attempts is set. Name one in atlas-lsp.toml, as attempts = "attempts.jsonl". '
    "`atlas-lsp attempt` writes it."
)
_OUTDATED = "Nothing was changed, as the suggestions are for older cards or rules. Suggest again."


class _Proposal(NamedTuple):
    """The edits last proposed for an atlas. They are kept, as the client's copy may be masked."""

    number: int
    basis: list[str | None]  # The texts of the cards and the rules that they were made for.
    edits: tuple[SuggestedEdit, ...]


def register(server: AtlasServer) -> None:
    """Adds the commands to a server."""
    proposals: dict[str, _Proposal] = {}
    numbers = count(1)

    # `Purpose.edit` would throw the whole search away at any keystroke in the atlas.
    @server.on_command("atlas-lsp.suggestChanges", Purpose.read)
    def on_suggest(view: View) -> Encoded:
        if (table := view.snapshot.settings.attempts) is None:
            raise refused(_NO_TABLE)
        with _refusing(view):
            result = suggestions(
                view.snapshot, [table], MAX_CHANGES, lambda _: view.stop_if_cancelled()
            )
        proposal = _Proposal(next(numbers), _basis(view.snapshot), result.edits)
        proposals[view.folder] = proposal
        encoded = server.protocol.encode({"proposal": proposal.number, **asdict(result)})
        return Encoded(mask_for(view.checked.tokens).json(encoded.text))

    def edit_for(view: View, number: object, chosen: object) -> types.WorkspaceEdit:
        proposal = proposals.get(view.folder)
        if not proposal or (proposal.number, proposal.basis) != (number, _basis(view.snapshot)):
            raise refused(_OUTDATED)
        places = range(len(proposal.edits))
        if not (isinstance(chosen, list) and chosen and all(one in places for one in chosen)):
            raise refused("The third argument must list some of the edits, by their places from 0.")
        return _workspace_edit(server, view, [proposal.edits[at] for at in places if at in chosen])

    @server.on_command("atlas-lsp.planSuggestions", Purpose.edit)
    def on_plan(view: View, number: object = None, chosen: object = None) -> Json:
        """Gives the edit to the extension, which applies it and then offers to save the files."""
        buffers = [text.uri for text in view.checked.texts.values() if text.buffer]
        return {"edit": edit_for(view, number, chosen), "buffers": buffers}

    @server.on_command("atlas-lsp.applySuggestions", Purpose.edit, then=partial(apply_edit, server))
    def on_apply(view: View, number: object = None, chosen: object = None) -> Encoded:
        edit = edit_for(view, number, chosen)
        return server.protocol.encode(types.ApplyWorkspaceEditParams(edit, "Suggested changes"))


@contextmanager
def _refusing(view: View) -> Iterator[None]:
    """Turns an `AtlasError` into a refusal, whose message the editor shows."""
    try:
        yield
    except AtlasError as error:
        text = mask_for(view.checked.tokens).text(str(error))
        starts_with_word = text.split()[0].isalpha()  # A path keeps its case.
        raise refused(text[0].upper() + text[1:] if starts_with_word else text) from None


def _basis(snapshot: Snapshot) -> list[str | None]:
    files = (snapshot.files.get(kind.file) for kind in (CARDS, TAG_RULES))
    return [file.text if file else None for file in files]


def _workspace_edit(
    server: AtlasServer, view: View, edits: list[SuggestedEdit]
) -> types.WorkspaceEdit:
    job, old = view.checked.job, view.snapshot.files
    if view.snapshot.leaks:  # An editor shows an edit, and a masked one would damage the file.
        raise refused("Nothing was changed, as the atlas leaks. Mend that first: see Problems.")
    with _refusing(view):
        new = revised(
            view.checked.examined, server.session.disk, job.files(), edits, view.stop_if_cancelled
        )
    changes = []
    for name in [name for name in new if name in old]:
        start, old_end, new_end = differing(old[name].text, new[name].text)
        change = Edit(start, old_end, new[name].text[start:new_end])
        changes.append(FileEdits(job.folder, name, [change]))
    edit = workspace_edit(server, view, changes)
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

"""Renaming an id or a tag, in every atlas that shares a file in which it is renamed."""

from lsprotocol import types

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.ide import navigation
from atlas_lsp.ide.cursor import Name, cursor_at
from atlas_lsp.server.checking import JobResult
from atlas_lsp.server.language_server import AtlasServer, Purpose, refused
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import workspace_edit
from atlas_lsp.workspace.fixing import FileEdits


def register(server: AtlasServer) -> None:
    """Adds rename to a server."""

    # The disk is compared first, so that a refusal never rests on an outdated seal or file.
    @server.on_view(types.TEXT_DOCUMENT_PREPARE_RENAME, purpose=lambda _: Purpose.edit)
    def on_prepare(view: View, params: types.PrepareRenameParams) -> object:
        cursor = cursor_at(view.snapshot, view.file, view.offset(params.position))
        if not (cursor and cursor.name):
            return None
        navigation.require_renamable(view.snapshot, cursor.name)
        return types.PrepareRenamePlaceholder(view.range(cursor.span), cursor.name.text)

    options = types.RenameOptions(prepare_provider=True)

    @server.on_view(types.TEXT_DOCUMENT_RENAME, options, purpose=lambda _: Purpose.edit_widely)
    def on_rename(view: View, params: types.RenameParams) -> types.WorkspaceEdit:
        if not (name := view.name(params.position)):
            raise refused("Only an id or a tag can be renamed.")
        return workspace_edit(server, view, _renamed(view, name, params.new_name))


def _renamed(view: View, name: Name, new: str) -> list[FileEdits]:
    files: dict[str, FileEdits] = {}  # A shared file is edited once, or once for each buffer.
    targets: set[str] = set()

    def is_affected(checked: JobResult) -> bool:
        inputs = checked.examined.inputs
        return any(inputs.target(own) in targets for own in inputs.trails if own in KIND_OF_FILE)

    due: JobResult | None = view.checked
    waiting = list(view.sharers)
    while due and (snapshot := due.examined.snapshot):
        for file, edits in navigation.rename(snapshot, name, new).items():
            target, buffer = due.examined.inputs.target(file), due.texts[file].buffer
            targets.add(target)
            files.setdefault(
                buffer.uri if buffer else target, FileEdits(due.job.folder, file, edits)
            )
        due = next(filter(is_affected, waiting), None)
        waiting = [checked for checked in waiting if checked is not due]
    return list(files.values())

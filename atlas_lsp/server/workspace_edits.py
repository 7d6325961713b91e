"""Converts edits to LSP's form. A closed file is edited only if it is unchanged on disk."""

import asyncio
import os
from collections.abc import Iterable

from lsprotocol import types

from atlas_lsp.server.language_server import AtlasServer, refused
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import ChangedOnDisk, View
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.disk import still_holds
from atlas_lsp.workspace.fixing import FileEdits

# Some clients answer only once the command has, so the command cannot wait for ever.
_PATIENCE_SECONDS = 2.0
_NOT_APPLIED = (
    "The editor did not make the edit, so nothing was changed. A file may be read-only, or may "
    "have been edited meanwhile. Try again."
)


async def apply_edit(server: AtlasServer, params: Encoded) -> bool:
    """Asks the client to apply an edit, and tells the user if the client declines.

    Returns False only if the client declines before the wait ends. The request is refused if the
    client does not support `workspace/applyEdit`.
    """
    if not server.supports("workspace.apply_edit"):
        raise refused("This editor takes no edits from a command. Use the code action instead.")

    def report(response: asyncio.Future[Json]) -> None:
        if _is_declined(response.result()):
            server.show(types.MessageType.Warning, _NOT_APPLIED)

    response = server.transport.ask(types.WORKSPACE_APPLY_EDIT, params.text)
    response.add_done_callback(report)
    await asyncio.wait([response], timeout=_PATIENCE_SECONDS)
    return not (response.done() and _is_declined(response.result()))


def _is_declined(response: Json) -> bool:
    result = response.get("result")
    has_failed = response.get("error") is not None
    return has_failed or (isinstance(result, dict) and result.get("applied") is False)


def workspace_edit(
    server: AtlasServer, view: View, files: Iterable[FileEdits]
) -> types.WorkspaceEdit:
    """The edits to files of a view's atlas or of its sharers. Raises `ChangedOnDisk`."""
    atlases = {checked.job.folder: checked for checked in (view.checked, *view.sharers)}
    changes = []
    for folder, name, edits in files:
        checked, path = atlases[folder], os.path.normpath(os.path.join(folder, name))
        text, snapshot = checked.texts[name], checked.examined.snapshot
        assert snapshot
        if text.buffer is None and not still_holds(path, snapshot.every_file[name]):
            raise ChangedOnDisk(path)
        there = view._replace(checked=checked, snapshot=snapshot, file=name)
        version = text.buffer.version if text.buffer else None
        document = types.OptionalVersionedTextDocumentIdentifier(text.uri, version)
        changes.append((document, [types.TextEdit(there.range(e[:2]), e.text) for e in edits]))
    if server.supports("workspace.workspace_edit.document_changes"):
        edited = [types.TextDocumentEdit(document, edits) for document, edits in changes]
        return types.WorkspaceEdit(document_changes=edited)
    return types.WorkspaceEdit(changes={document.uri: edits for document, edits in changes})

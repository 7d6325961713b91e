"""Quick fixes, and the actions that make many fixes at once."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.engine.findings import Safety
from atlas_lsp.ide import fixes
from atlas_lsp.ide.ledger import pin
from atlas_lsp.server.language_server import AtlasServer, Purpose
from atlas_lsp.server.rendering import SOURCE
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import workspace_edit
from atlas_lsp.source.edits import Edit
from atlas_lsp.workspace.fixing import FileEdits, Fixer

_QUICK = types.CodeActionKind.QuickFix
_MOST_QUICK_FIXES = 50


class _Bulk(NamedTuple):
    """An action that makes many fixes. Its command does the same, given the URI of a file."""

    kind: str
    title: str
    command: str
    most: Safety
    whole_atlas: bool

    def wanted(self, view: View) -> fixes.Wanted:
        """Tells which findings the action is for."""
        if self.whole_atlas:
            return lambda finding: finding.rule.is_stale
        return lambda finding: finding.file == view.file


_BULKS = [
    # This one may run on save, so it keeps to the file that is saved.
    _Bulk(
        "source.fixAll.atlas-lsp",
        "Apply all safe fixes",
        "atlas-lsp.fixAll",
        Safety.safe,
        whole_atlas=False,
    ),
    _Bulk(
        "source.refreshStale.atlas-lsp",
        "Refresh all stale declarations",
        "atlas-lsp.refreshStale",
        Safety.unsafe,
        whole_atlas=True,
    ),
]


def register(server: AtlasServer) -> None:
    """Adds code actions, their resolution and their commands to a server."""
    kinds = [_QUICK.value, *(bulk.kind for bulk in _BULKS)]
    options = types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True)

    @server.on_view(types.TEXT_DOCUMENT_CODE_ACTION, options, purpose=_purpose)
    def on_code_action(view: View, params: types.CodeActionParams) -> list[types.CodeAction]:
        only = _only(params)

        def is_named(kind: str) -> bool:
            return any(f"{kind}.".startswith(f"{one}.") for one in only)

        everything = not only or "" in only
        actions = _quick_fixes(server, view, params) if everything or is_named(_QUICK.value) else []
        for bulk in _BULKS:
            if everything or is_named(bulk.kind):
                uri = params.text_document.uri
                actions += _bulk_action(server, view, bulk, uri, asked_for=is_named(bulk.kind))
        return actions

    @server.on_request(types.CODE_ACTION_RESOLVE)
    async def on_resolve(action: types.CodeAction) -> Encoded | types.CodeAction:
        data = action.data if isinstance(action.data, dict) else {}
        bulk = next((bulk for bulk in _BULKS if bulk.kind == data.get("kind")), None)
        if bulk is None or not isinstance(data.get("uri"), str):
            return action

        def resolve(view: View) -> Encoded:
            edit, _ = _bulk_edit(server, view, bulk)
            return server.protocol.encode(types.CodeAction(action.title, bulk.kind, edit=edit))

        return await server.with_view(data["uri"], resolve, Purpose.edit_widely) or action

    for bulk in _BULKS:
        _register_command(server, bulk)


def _only(params: types.CodeActionParams) -> list[str]:
    return [str(getattr(kind, "value", kind)) for kind in params.context.only or ()]


def _purpose(params: types.CodeActionParams) -> Purpose:
    asks_for_bulk = any(kind.startswith("source") for kind in _only(params))
    return Purpose.edit_widely if asks_for_bulk else Purpose.edit


def _register_command(server: AtlasServer, bulk: _Bulk) -> None:
    def work_out(view: View) -> tuple[Encoded, Fixer]:
        edit, fixer = _bulk_edit(server, view, bulk)
        return server.protocol.encode(types.ApplyWorkspaceEditParams(edit, bulk.title)), fixer

    @server.on_command(bulk.command)
    async def on_command(uri: str) -> int | None:
        if (done := await server.with_view(uri, work_out, Purpose.edit_widely)) is None:
            return None
        params, fixer = done
        for _, name in fixer.contested.values():
            server.show_error(f"A fix to {name} was left out: another atlas reads that file too.")
        if fixer.fixes:
            server.transport.send(types.WORKSPACE_APPLY_EDIT, params.text, as_request=True)
        return fixer.fixes


def _bulk_action(
    server: AtlasServer, view: View, bulk: _Bulk, uri: str, *, asked_for: bool
) -> list[types.CodeAction]:
    """The action, if it has anything to fix.

    Editors ask at each move of the cursor, so a large edit is made only once it is wanted.
    """
    fixable = fixes.fixable(view.snapshot, bulk.most, bulk.wanted(view))
    if not (number := len(list(islice(fixable, _MOST_QUICK_FIXES + 1)))):
        return []
    action = types.CodeAction(bulk.title, bulk.kind)
    if "edit" in (server.supports("text_document.code_action.resolve_support.properties") or ()):
        action.data = {"uri": uri, "kind": bulk.kind}
    elif asked_for or (not bulk.whole_atlas and number <= _MOST_QUICK_FIXES):
        action.edit, _ = _bulk_edit(server, view, bulk)
    else:
        action.command = types.Command(bulk.title, bulk.command, arguments=[uri])
    return [action]


def _bulk_edit(server: AtlasServer, view: View, bulk: _Bulk) -> tuple[types.WorkspaceEdit, Fixer]:
    """The action's edit, and the fixer that worked it out."""
    job, atlases = view.checked.job, (view.checked, *view.sharers)
    buffers = {key: file for one in reversed(atlases) for key, file in one.job.files().items()}
    fixer = Fixer([checked.examined for checked in atlases], server.session.disk, buffers)
    fixer.fix([job.folder], bulk.most, bulk.wanted(view), view.stop_if_cancelled)
    return _edit(server, view, fixer.edits.values()), fixer


def _edit(server: AtlasServer, view: View, files: Iterable[FileEdits]) -> types.WorkspaceEdit:
    versioned = bool(server.supports("workspace.workspace_edit.document_changes"))
    return workspace_edit(view, files, versioned=versioned)


def _quick_fixes(
    server: AtlasServer, view: View, params: types.CodeActionParams
) -> list[types.CodeAction]:
    def action(title: str, edits: list[Edit]) -> types.CodeAction:
        edit = _edit(server, view, [FileEdits(view.checked.job.folder, view.file, edits)])
        return types.CodeAction(title, _QUICK, edit=edit)

    snapshot = view.snapshot
    actions: dict[tuple[Edit, ...], types.CodeAction] = {}  # Findings can share a fix.
    at_hand = fixes.fixes_at(snapshot, view.file, view.span(params.range))
    for finding, fix in islice(at_hand, _MOST_QUICK_FIXES):
        edits = fixes.edits_of(snapshot, finding.record, fix.change) if finding.record else []
        if edits and tuple(edits) not in actions:
            quick = actions[tuple(edits)] = action(fix.title, edits)
            quick.is_preferred = fix.safety < Safety.manual
            quick.diagnostics = [
                types.Diagnostic(
                    view.range(snapshot.place(finding).span),
                    snapshot.detail(finding).message,
                    severity=types.DiagnosticSeverity(finding.rule.severity),
                    code=finding.rule.code,
                    source=SOURCE,
                )
            ]
    if edits := pin(snapshot, view.file, view.offset(params.range.start)):
        actions[tuple(edits)] = action("Pin the lemma's digest", edits)
    return list(actions.values())

"""Answers requests for code actions, and holds the two actions that make many fixes at once."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Safety
from atlas_lsp.ide import fixes
from atlas_lsp.ide.unrefreshed import unrefreshed
from atlas_lsp.server import quick_fixes
from atlas_lsp.server.enumerations import plain
from atlas_lsp.server.language_server import AtlasServer, Purpose
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.server.workspace_edits import apply_edit, workspace_edit
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.fixing import Fixer

_QUICK = types.CodeActionKind.QuickFix.value
_LITERALS = "text_document.code_action.code_action_literal_support"


class _Bulk(NamedTuple):
    """An action that makes many fixes. Its command does the same, given the URI of a file."""

    kind: str
    title: str
    command: str
    most: Safety
    whole_atlas: bool

    def wanted(self, view: View) -> fixes.Wanted:
        """The test of whether a finding is one that the action fixes."""
        if self.whole_atlas:
            return lambda finding: finding.rule.is_stale
        return lambda finding: finding.file == view.file

    def count(self, view: View) -> int:
        """How many fixes the action has. Counting stops once it is too large to send at once."""
        fixable = fixes.fixable(view.snapshot, self.most, self.wanted(view))
        return len(list(islice(fixable, quick_fixes.MOST_FIXES + 1)))

    def as_command(self, uri: str) -> types.Command:
        """Its command for a file."""
        return types.Command(self.title, self.command, arguments=[uri])


# An editor may run this on save, so it changes only the file that is saved.
_FIX_ALL = _Bulk(
    "source.fixAll.atlas-lsp",
    "Apply all safe fixes",
    "atlas-lsp.fixAll",
    Safety.safe,
    whole_atlas=False,
)
_REFRESH = _Bulk(
    "source.refreshStale.atlas-lsp",
    "Refresh all stale declarations",
    "atlas-lsp.refreshStale",
    Safety.unsafe,
    whole_atlas=True,
)
_BULKS = [_FIX_ALL, _REFRESH]


def advertise(server: AtlasServer) -> None:
    """Lists the kinds of action in the answer to `initialize`, if the client supports kinds."""
    if server.supports(_LITERALS):
        kinds = [_QUICK, *(bulk.kind for bulk in _BULKS)]
        options = types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True)
        server.protocol.set_options(types.TEXT_DOCUMENT_CODE_ACTION, options)


def register(server: AtlasServer) -> None:
    """Adds code actions, their resolution and their commands to a server."""

    @server.on_view(types.TEXT_DOCUMENT_CODE_ACTION, purpose=_purpose)
    def on_code_action(view: View, params: types.CodeActionParams) -> Sequence[object]:
        if server.supports(_LITERALS):
            return _actions(server, view, params)
        return _commands(view, params) if server.supports("workspace.apply_edit") else []

    @server.on_request(types.CODE_ACTION_RESOLVE)
    async def on_resolve(action: types.CodeAction) -> Encoded | types.CodeAction:
        data = action.data if isinstance(action.data, dict) else {}
        bulk = next((bulk for bulk in _BULKS if bulk.kind == data.get("kind")), None)
        if bulk is None or not isinstance(data.get("uri"), str):
            return action

        def resolve(view: View) -> Encoded:
            action.edit, fixer = _bulk_edit(server, view, bulk)
            _warn_of_rest(server, bulk, fixer.snapshot(view.folder))
            return server.protocol.encode(action)

        return await server.with_view(data["uri"], resolve, Purpose.edit_widely) or action

    async def apply(fixed: tuple[Encoded, int]) -> int:
        params, number = fixed
        return number if number and await apply_edit(server, params) else 0

    for bulk in _BULKS:
        on_command = server.on_command(bulk.command, Purpose.edit_widely, then=apply)
        on_command(partial(_run_bulk, server, bulk))
    server.on_command("atlas-lsp.planRefresh", Purpose.edit_widely)(partial(_plan_refresh, server))


def _only(params: types.CodeActionParams) -> list[str]:
    return [str(plain(kind)) for kind in params.context.only or ()]


def _is_named(kind: str, params: types.CodeActionParams) -> bool:
    return any(f"{kind}.".startswith(f"{one}.") for one in _only(params))


def _is_wanted(kind: str, params: types.CodeActionParams) -> bool:
    return not params.context.only or "" in _only(params) or _is_named(kind, params)


def _purpose(params: types.CodeActionParams) -> Purpose:
    asks_for_bulk = any(kind.startswith("source") for kind in _only(params))
    return Purpose.edit_widely if asks_for_bulk else Purpose.edit


def _actions(
    server: AtlasServer, view: View, params: types.CodeActionParams
) -> list[types.CodeAction]:
    actions = []
    if _is_wanted(_QUICK, params):
        actions += quick_fixes.as_actions(server, view, view.span(params.range))
    for bulk in _BULKS:
        if _is_wanted(bulk.kind, params):
            actions += _bulk_action(server, view, bulk, params)
    return actions


def _commands(view: View, params: types.CodeActionParams) -> list[types.Command]:
    uri, commands = params.text_document.uri, []
    if _is_wanted(_QUICK, params):
        commands += quick_fixes.as_commands(view, uri, view.span(params.range))
    bulks = [bulk for bulk in _BULKS if _is_wanted(bulk.kind, params) and bulk.count(view)]
    return commands + [bulk.as_command(uri) for bulk in bulks]


def _run_bulk(server: AtlasServer, bulk: _Bulk, view: View) -> tuple[Encoded, int]:
    """The parameters of the request that applies an action's edit, and its number of fixes."""
    edit, fixer = _bulk_edit(server, view, bulk)
    for message in _left_out(fixer):
        server.show(types.MessageType.Error, message)
    _warn_of_rest(server, bulk, fixer.snapshot(view.folder))
    return server.protocol.encode(types.ApplyWorkspaceEditParams(edit, bulk.title)), fixer.fixes


def _plan_refresh(server: AtlasServer, view: View) -> Json:
    """Plans a refresh for the extension to apply, since only it can tell if the edit worked.

    The plan has the edit, the number of values that it changes in each file, and in `rest` what
    could not be refreshed. `buffers` lists the open files that the plan was based on. The new
    values are right on disk only if those files are saved too.
    """
    edit, fixer = _bulk_edit(server, view, _REFRESH)
    texts = {checked.job.folder: checked.texts for checked in (view.checked, *view.sharers)}
    files = [
        {"uri": texts[folder][name].uri, "values": fixer.mended[key]}
        for key, (folder, name, _) in fixer.edits.items()
    ]
    rest = [*_left_out(fixer), unrefreshed(fixer.snapshot(view.folder))]
    buffers = [{"uri": text.uri} for own in texts.values() for text in own.values() if text.buffer]
    return {"edit": edit, "files": files, "buffers": buffers, "rest": " ".join(rest).strip()}


def _left_out(fixer: Fixer) -> list[str]:
    return [
        f"A fix to {name} was left out: another atlas reads that file too."
        for _, name in fixer.contested.values()
    ]


def _bulk_action(
    server: AtlasServer, view: View, bulk: _Bulk, params: types.CodeActionParams
) -> list[types.CodeAction]:
    """The action, if it has anything to fix and the client has a way to run it.

    Editors ask at each move of the cursor, so a large edit is made only once it is wanted.
    """
    # A request for all source actions only fills a menu. A request for this kind means that the
    # client is about to run it.
    is_run = any(kind != "source" and bulk.kind.startswith(kind) for kind in _only(params) if kind)
    if not (number := bulk.count(view)):
        if is_run:
            _warn_of_rest(server, bulk, view.snapshot)
        return []
    action, uri = types.CodeAction(bulk.title, bulk.kind), params.text_document.uri
    is_small, asked_for = number <= quick_fixes.MOST_FIXES, _is_named(bulk.kind, params)
    if _resolves_edits(server):
        action.data = {"uri": uri, "kind": bulk.kind}
    elif (
        not asked_for
        and (bulk.whole_atlas or not is_small)
        and server.supports("workspace.apply_edit")
    ):
        action.command = bulk.as_command(uri)
    elif asked_for or is_small:
        action.edit, fixer = _bulk_edit(server, view, bulk)
        if is_run:
            _warn_of_rest(server, bulk, fixer.snapshot(view.folder))
    else:
        return []
    return [action]


def _resolves_edits(server: AtlasServer) -> bool:
    lazy = server.supports("text_document.code_action.resolve_support.properties") or ()
    return "edit" in lazy and bool(server.supports("text_document.code_action.data_support"))


def _bulk_edit(server: AtlasServer, view: View, bulk: _Bulk) -> tuple[types.WorkspaceEdit, Fixer]:
    """The action's edit, and the fixer that worked it out."""
    atlases = view.checked, *view.sharers
    buffers = {key: file for one in reversed(atlases) for key, file in one.job.files().items()}
    fixer = Fixer([checked.examined for checked in atlases], server.session.disk, buffers)
    fixer.fix([view.folder], bulk.most, bulk.wanted(view), view.stop_if_cancelled)
    return workspace_edit(server, view, fixer.edits.values()), fixer


def _warn_of_rest(server: AtlasServer, bulk: _Bulk, after: Snapshot) -> None:
    """Warns the user if a refresh left something stale or unchecked."""
    if rest := bulk.whole_atlas and unrefreshed(after):
        server.show(types.MessageType.Warning, rest)

"""Requests that write: completion, rename and fixes."""

import re
from itertools import count, islice
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atlas_lsp.ide import fixes, navigation
from atlas_lsp.ide.completion import Completions, complete
from atlas_lsp.ide.cursor import cursor_at
from atlas_lsp.ide.ledger import pin
from atlas_lsp.ide.offers import STOP, Offer, spread
from atlas_lsp.rules.base import Safety
from atlas_lsp.server.core import AtlasServer, View
from atlas_lsp.server.rendering import SOURCE
from atlas_lsp.source.display import printable, shorten
from atlas_lsp.source.edits import Edit, to_json

Json = dict[str, Any]

FIX_ALL = "source.fixAll.atlas-lsp"
REFRESH = "source.refreshStale.atlas-lsp"
_BULK_TITLES = {FIX_ALL: "Apply all safe fixes", REFRESH: "Refresh all stale declarations"}
_MOST_QUICK_FIXES = 50
_ITEM_KINDS = {
    "key": types.CompletionItemKind.Property,
    "name": types.CompletionItemKind.Reference,
    "value": types.CompletionItemKind.Value,
    "record": types.CompletionItemKind.Snippet,
}


def register(server: AtlasServer) -> None:
    _register_completion(server)
    _register_rename(server)
    _register_fixes(server)


def _register_completion(server: AtlasServer) -> None:
    options = types.CompletionOptions(trigger_characters=['"'])

    @server.on_view(types.TEXT_DOCUMENT_COMPLETION, options)
    def on_completion(view: View, params: types.CompletionParams) -> Json | None:
        offset = view.offset(params.position)
        found = complete(view.snapshot, view.file, offset)
        closed_a_string = params.context and params.context.trigger_character == '"'
        if found is None or (closed_a_string and not found.quoted):
            return None
        snippets = bool(server.supports("text_document.completion.completion_item.snippet_support"))
        items = [_item(view, found, offer, snippets) for offer in found.offers]
        ranked = [
            item | {"sortText": f"{rank:04}"} for rank, item in enumerate(filter(None, items))
        ]
        return {"isIncomplete": found.incomplete, "items": ranked}


def _item(view: View, found: Completions, offer: Offer, snippets: bool) -> Json | None:
    text = to_json(offer.label) if offer.text is None else offer.text
    if view.snapshot.mask(text) != text:
        return None
    label = printable(shorten(offer.label))
    item: Json = {"label": label, "kind": _ITEM_KINDS[offer.kind]}
    item["filterText"] = f'"{label}"' if found.quoted else label
    if offer.detail:
        item["detail"] = view.snapshot.mask(printable(shorten(offer.detail, 200)))
        item["labelDetails"] = {"description": item["detail"]}
    if offer.documentation:
        item["documentation"] = offer.documentation
    text = (
        spread(text, found.newline) if snippets and offer.kind == "record" else text
    ) + found.suffix
    if snippets and STOP in text:
        stops = count(1)
        text = re.sub(STOP, lambda _: f"${next(stops)}", re.sub(r"[\\$]", r"\\\g<0>", text))
        item["insertTextFormat"] = types.InsertTextFormat.Snippet
    text = text.replace(STOP, "")
    if found.comma_at == found.span[0]:
        text = ", " + text
    elif found.comma_at is not None:
        item["additionalTextEdits"] = [{"range": view.range((found.comma_at,) * 2), "newText": ","}]
    return item | {"textEdit": {"range": view.range(found.span), "newText": text}}


def _workspace_edit(server: AtlasServer, view: View, edits: dict[str, list[Edit]]) -> Json:
    changes = []
    for file, own in edits.items():
        there, buffer = view._replace(file=file), view.session.buffer(view.atlas, file)
        document = {"uri": view.session.uri(view.atlas, file), "version": buffer and buffer.version}
        converted = [{"range": there.range(edit[:2]), "newText": edit.text} for edit in own]
        changes.append((document, converted))
    if server.supports("workspace.workspace_edit.document_changes"):
        return {"documentChanges": [{"textDocument": name, "edits": own} for name, own in changes]}
    return {"changes": {name["uri"]: own for name, own in changes}}


def _refused(reason: str) -> JsonRpcException:
    return JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value)


def _register_rename(server: AtlasServer) -> None:
    no_name = "Only a strategy, problem, case, tag or claim can be renamed."

    @server.on_view(types.TEXT_DOCUMENT_PREPARE_RENAME)
    def on_prepare(view: View, params: types.PrepareRenameParams) -> Json | None:
        cursor = cursor_at(view.snapshot, view.file, view.offset(params.position))
        if not (cursor and cursor.name):
            return None
        try:
            navigation.require_renamable(view.snapshot, cursor.name)
        except navigation.Refusal as refusal:
            raise _refused(view.snapshot.mask(str(refusal))) from None
        return {
            "range": view.range(cursor.span),
            "placeholder": view.snapshot.mask(cursor.name.text),
        }

    @server.on_view(types.TEXT_DOCUMENT_RENAME, types.RenameOptions(prepare_provider=True))
    def on_rename(view: View, params: types.RenameParams) -> Json:
        if not (name := view.name(params.position)):
            raise _refused(no_name)
        try:
            return _workspace_edit(
                server, view, navigation.rename(view.snapshot, name, params.new_name)
            )
        except navigation.Refusal as refusal:
            raise _refused(view.snapshot.mask(str(refusal))) from None


def _scope(view: View, kind: str) -> tuple[Safety, fixes.Wanted]:
    """Fix-all may run on save, so it keeps to the file that is saved."""
    if kind == FIX_ALL:
        return Safety.safe, lambda finding: finding.file == view.file
    return Safety.unsafe, fixes.is_stale


def _bulk_edit(server: AtlasServer, view: View, kind: str) -> tuple[Json, int]:
    fixed = fixes.fix_all(view.session.folder(view.atlas), view.snapshot, *_scope(view, kind))
    return _workspace_edit(server, view, fixed.edits), fixed.fixes


def _register_fixes(server: AtlasServer) -> None:
    quick = types.CodeActionKind.QuickFix.value
    options = types.CodeActionOptions(
        code_action_kinds=[quick, *_BULK_TITLES], resolve_provider=True
    )

    @server.on_view(types.TEXT_DOCUMENT_CODE_ACTION, options)
    def on_code_action(view: View, params: types.CodeActionParams) -> list[Json]:
        def is_asked(kind: str) -> bool:
            asked = [getattr(only, "value", only) for only in params.context.only or [""]]
            return any(not only or f"{kind}.".startswith(f"{only}.") for only in asked)

        actions = _quick_fixes(server, view, params) if is_asked(quick) else []
        resolvable = server.supports("text_document.code_action.resolve_support.properties") or ()
        for kind, title in _BULK_TITLES.items():
            if is_asked(kind) and any(fixes.fixable(view.snapshot, *_scope(view, kind))):
                action: Json = {"title": title, "kind": kind}
                if "edit" in resolvable:
                    action["data"] = {"uri": params.text_document.uri, "kind": kind}
                else:
                    action["edit"] = _bulk_edit(server, view, kind)[0]
                actions.append(action)
        return actions

    @server.on(types.CODE_ACTION_RESOLVE)
    def on_resolve(action: types.CodeAction) -> Json | types.CodeAction:
        if not (action.data and (view := server.view(action.data["uri"]))):
            return action
        edit, _ = _bulk_edit(server, view, action.data["kind"])
        return {"title": action.title, "kind": action.data["kind"], "edit": edit}

    @server.on_command("atlas-lsp.refreshStale")
    def refresh_stale(view: View) -> int:
        edit, number = _bulk_edit(server, view, REFRESH)
        if number:
            server.transport.ask(
                types.WORKSPACE_APPLY_EDIT, {"label": _BULK_TITLES[REFRESH], "edit": edit}
            )
        return number


def _quick_fixes(server: AtlasServer, view: View, params: types.CodeActionParams) -> list[Json]:
    snapshot = view.snapshot
    actions: list[Json] = []
    at_hand = fixes.fixes_at(snapshot, view.file, view.span(params.range))
    for finding, fix in islice(at_hand, _MOST_QUICK_FIXES):
        edits = fixes.edits_of(snapshot, finding, fix)
        edit = _workspace_edit(server, view, {view.file: edits})
        if edits and all(action["edit"] != edit for action in actions):
            diagnostic = {
                "range": view.range(snapshot.place(finding).span),
                "severity": finding.rule.severity,
                "code": finding.rule.code,
                "source": SOURCE,
                "message": snapshot.message(finding),
            }
            title, preferred = snapshot.mask(fix.title), fix.safety < Safety.manual
            action = {"title": title, "kind": "quickfix", "isPreferred": preferred, "edit": edit}
            actions.append(action | {"diagnostics": [diagnostic]})
    if edits := pin(snapshot, view.file, view.offset(params.range.start)):
        edit = _workspace_edit(server, view, {view.file: edits})
        actions.append({"title": "Pin the lemma's digest", "kind": "quickfix", "edit": edit})
    return actions

"""Answers requests for completion, in LSP's form."""

import re
from itertools import count

from lsprotocol import types

from atlas_lsp.ide.completion import Completions, complete
from atlas_lsp.ide.completion_items import STOP, Offer, spread
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.view import View
from atlas_lsp.text.display import printable, shorten
from atlas_lsp.text.edits import to_json

_ITEM = "text_document.completion.completion_item"
# Sorts our items above those of the editor's JSON server, whose labels start with a quote.
_FIRST = "!"
# Every client knows the kinds from Text to Reference, and these are among them.
_ITEM_KINDS = {
    "key": types.CompletionItemKind.Property,
    "name": types.CompletionItemKind.Reference,
    "idea": types.CompletionItemKind.Text,  # The VS Code extension keeps Tab from taking these.
    "value": types.CompletionItemKind.Value,
    "record": types.CompletionItemKind.Snippet,
}


def register(server: AtlasServer) -> None:
    """Adds completion to a server."""
    options = types.CompletionOptions(trigger_characters=['"'])

    @server.on_view(types.TEXT_DOCUMENT_COMPLETION, options)
    def on_completion(view: View, params: types.CompletionParams) -> types.CompletionList | None:
        found = complete(view.snapshot, view.file, view.offset(params.position))
        typed_a_quote = params.context and params.context.trigger_character == '"'
        if found is None or (typed_a_quote and not found.quoted):
            return None
        snippets = bool(server.supports(f"{_ITEM}.snippet_support"))
        label_details = server.supports(f"{_ITEM}.label_details_support")
        where, comma = view.range(found.span), None
        if found.comma_at is not None and found.comma_at != found.span[0]:
            comma = [types.TextEdit(view.range((found.comma_at, found.comma_at)), ",")]
        items = [_item(found, offer, where, snippets=snippets) for offer in found.offers]
        for rank, item in enumerate(items):
            item.sort_text, item.additional_text_edits = f"{_FIRST}{rank:04}", comma
            if label_details and item.detail:
                item.label_details = types.CompletionItemLabelDetails(description=item.detail)
        # The best offer comes first, so only that one can be preselected.
        if items and found.offers[0].preselect and server.supports(f"{_ITEM}.preselect_support"):
            items[0].preselect = True
        return types.CompletionList(is_incomplete=found.incomplete, items=items)


def _item(
    found: Completions, offer: Offer, where: types.Range, *, snippets: bool
) -> types.CompletionItem:
    label = printable(shorten(offer.label))
    item = types.CompletionItem(
        label,
        kind=_ITEM_KINDS[offer.kind],
        filter_text=f'"{label}"' if found.quoted else label,
        documentation=offer.documentation or None,
    )
    if offer.detail:
        item.detail = printable(shorten(offer.detail, 200))
    text = to_json(offer.label) if offer.text is None else offer.text
    if snippets and offer.kind == "record":
        text = spread(text, found.newline)
    text += found.suffix
    if snippets and STOP in text:
        stops = count(1)
        text = re.sub(STOP, lambda _: f"${next(stops)}", re.sub(r"[\\$]", r"\\\g<0>", text))
        item.insert_text_format = types.InsertTextFormat.Snippet
    comma = ", " if found.comma_at == found.span[0] else ""
    item.text_edit = types.TextEdit(where, comma + text.replace(STOP, ""))
    return item

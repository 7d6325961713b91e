"""Requests that read an atlas, converted to and from LSP's types.

Long answers are plain dictionaries, which are many times quicker to send.
"""

from functools import partial
from itertools import islice
from typing import Any

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Place
from atlas_lsp.ide import navigation, outline
from atlas_lsp.ide.cursor import DEFINED_IN, Kind
from atlas_lsp.ide.hover import hover
from atlas_lsp.search.logs import openings
from atlas_lsp.server.core import AtlasServer, View

Json = dict[str, Any]

_MOST_WORKSPACE_SYMBOLS = 1000
_SYMBOL_KINDS = {
    Kind.strategy: types.SymbolKind.Class,
    Kind.problem: types.SymbolKind.Object,
    Kind.case: types.SymbolKind.Function,
    Kind.claim: types.SymbolKind.Constant,
}


def register(server: AtlasServer) -> None:
    @server.on_view(types.TEXT_DOCUMENT_HOVER)
    def on_hover(view: View, params: types.HoverParams) -> Json | None:
        markdown = "markdown" in (server.supports("text_document.hover.content_format") or ())
        run = view.snapshot.settings.search_run
        observe = partial(openings, run) if run else None
        found = hover(view.snapshot, view.file, view.offset(params.position), markdown, observe)
        if found is None:
            return None
        contents = {"kind": "markdown" if markdown else "plaintext", "value": found.text}
        return {"contents": contents} | ({"range": view.range(found.span)} if found.span else {})

    @server.on_view(types.TEXT_DOCUMENT_DEFINITION)
    def on_definition(view: View, params: types.DefinitionParams) -> list[Json] | None:
        name = view.name(params.position)
        return name and [
            view.location(place) for place in navigation.definition(view.snapshot, name)
        ]

    @server.on_view(types.TEXT_DOCUMENT_REFERENCES)
    def on_references(view: View, params: types.ReferenceParams) -> list[Json] | None:
        name = view.name(params.position)
        return name and [
            view.location(place)
            for place, defines in navigation.occurrences(view.snapshot, name)
            if params.context.include_declaration or not defines
        ]

    @server.on_view(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    def on_highlight(view: View, params: types.DocumentHighlightParams) -> list[Json] | None:
        name, kinds = view.name(params.position), types.DocumentHighlightKind
        return name and [
            {"range": view.range(place.span), "kind": kinds.Write if defines else kinds.Read}
            for place, defines in navigation.occurrences(view.snapshot, name, view.file)
        ]

    @server.on_view(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def on_symbols(view: View, _: types.DocumentSymbolParams) -> list[Json]:
        found = outline.symbols(view.snapshot, view.file)
        if not server.supports(
            "text_document.document_symbol.hierarchical_document_symbol_support"
        ):
            return [_flat_symbol(view, symbol) for symbol in found]
        return [
            {
                "name": symbol.name,
                "detail": symbol.detail,
                "kind": _SYMBOL_KINDS[symbol.kind],
                "range": view.range(symbol.span),
                "selectionRange": view.range(symbol.name_span),
            }
            for symbol in found
        ]

    @server.on(types.WORKSPACE_SYMBOL)
    def on_workspace_symbols(params: types.WorkspaceSymbolParams) -> list[Json]:
        found = (
            _flat_symbol(View(server.session, atlas, snapshot, ""), symbol)
            for atlas, snapshot in server.session.current()
            for symbol in outline.symbols(snapshot, query=params.query)
        )
        return list(islice(found, _MOST_WORKSPACE_SYMBOLS))

    @server.on_view(types.TEXT_DOCUMENT_INLAY_HINT)
    def on_inlay_hints(view: View, params: types.InlayHintParams) -> list[Json]:
        notes = outline.inlay_hints(view.snapshot, view.file, view.span(params.range))
        return [
            {"position": view.range(span)["end"], "label": text, "paddingLeft": True}
            for span, text in (notes if server.options["inlayHints"] else ())
        ]

    @server.on_view(types.TEXT_DOCUMENT_CODE_LENS)
    def on_code_lenses(view: View, _: types.CodeLensParams) -> list[Json]:
        notes = outline.code_lenses(view.snapshot, view.file) if server.options["codeLens"] else ()
        return [
            {"range": view.range(span), "command": {"title": text, "command": ""}}
            for span, text in notes
        ]


def _flat_symbol(view: View, symbol: outline.Symbol) -> Json:
    return {
        "name": symbol.name,
        "kind": _SYMBOL_KINDS[symbol.kind],
        "containerName": symbol.detail,
        "location": view.location(Place(DEFINED_IN[symbol.kind].file, symbol.name_span)),
    }

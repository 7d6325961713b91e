"""Requests that read an atlas, converted to and from LSP's types."""

import threading
from bisect import bisect_right
from itertools import islice

from lsprotocol import types

from atlas_lsp.atlas.files import CASE, CASES, CLAIM, STRATEGY
from atlas_lsp.engine.findings import Place
from atlas_lsp.ide import navigation, outline
from atlas_lsp.ide.hover import hover
from atlas_lsp.importing.links import editor as links
from atlas_lsp.server import lean_files
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.transport import Encoded
from atlas_lsp.server.view import View
from atlas_lsp.text.tree import Span

_MOST_WORKSPACE_SYMBOLS = 1000
_WINDOWFUL = 8000  # Characters.
_SYMBOL_KINDS = {
    STRATEGY: types.SymbolKind.Class,
    CASE: types.SymbolKind.Function,
    CLAIM: types.SymbolKind.Constant,
}


def register(server: AtlasServer) -> None:
    """Adds hover, navigation, symbols, hints and lenses to a server."""
    _register_navigation(server)
    _register_symbols(server)

    @server.on_view(types.TEXT_DOCUMENT_HOVER, is_quick=_is_quick_hover)
    def on_hover(view: View, params: types.HoverParams) -> types.Hover | None:
        formats = server.supports("text_document.hover.content_format") or ()  # The best first.
        known = (one for one in formats if isinstance(one, types.MarkupKind))
        markup = next(known, types.MarkupKind.PlainText)
        markdown = markup is types.MarkupKind.Markdown
        offset = view.offset(params.position)
        explain = links.hover if view.is_source else hover
        found = explain(view.snapshot, view.file, offset, markdown=markdown)
        if found is None:
            return None
        return types.Hover(
            types.MarkupContent(markup, found.text), found.span and view.range(found.span)
        )

    @server.on_view(types.TEXT_DOCUMENT_INLAY_HINT, is_quick=_are_few_hints)
    def on_inlay_hints(view: View, params: types.InlayHintParams) -> list[types.InlayHint]:
        notes = outline.inlay_hints(view.snapshot, view.file, view.span(params.range))
        return [
            types.InlayHint(view.range(span).end, text, padding_left=True)
            for span, text in (notes if server.options["inlayHints"] else ())
        ]

    @server.on_view(types.TEXT_DOCUMENT_CODE_LENS)
    def on_code_lenses(view: View, params: types.CodeLensParams) -> list[types.CodeLens]:
        if not server.options["codeLens"]:
            return []
        if view.is_source:
            return lean_files.code_lenses(view, params.text_document.uri)
        notes = outline.code_lenses(view.snapshot, view.file)
        return [types.CodeLens(view.range(span), types.Command(text, "")) for span, text in notes]


def _is_quick_hover(view: View, params: types.HoverParams) -> bool:
    offset = view.offset(params.position)
    reads_disk = view.snapshot.settings.search_run or view.snapshot.settings.attempts
    return not reads_disk and _are_few_cases(view, (offset, offset))


def _are_few_hints(view: View, params: types.InlayHintParams) -> bool:
    return _are_few_cases(view, view.span(params.range))


def _are_few_cases(view: View, span: Span) -> bool:
    """Whether a span covers only cases, and at most about one editor window of them."""
    document = view.snapshot.atlas.cases.document
    if view.file != CASES.file or document is None:
        return False
    starts = document.starts
    first, after = bisect_right(starts, span[0]) - 1, bisect_right(starts, span[1])
    return first >= 0 and after < len(starts) and starts[after] - starts[first] < _WINDOWFUL


def _register_navigation(server: AtlasServer) -> None:
    @server.on_view(types.TEXT_DOCUMENT_DEFINITION)
    def on_definition(view: View, params: types.DefinitionParams) -> list[types.Location] | None:
        if theorem := links.theorem_at(view.snapshot, view.file, view.offset(params.position)):
            return [view.location(theorem)]
        name = view.name(params.position)
        return name and list(map(view.location, navigation.definition(view.snapshot, name)))

    @server.on_view(types.TEXT_DOCUMENT_REFERENCES)
    def on_references(view: View, params: types.ReferenceParams) -> list[types.Location] | None:
        name = view.name(params.position)
        return name and [
            view.location(place)
            for place, defines in navigation.occurrences(view.snapshot, name)
            if params.context.include_declaration or not defines
        ]

    @server.on_view(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    def on_highlight(
        view: View, params: types.DocumentHighlightParams
    ) -> list[types.DocumentHighlight] | None:
        name, kinds = view.name(params.position), types.DocumentHighlightKind
        return name and [
            types.DocumentHighlight(view.range(place.span), kinds.Write if defines else kinds.Read)
            for place, defines in navigation.occurrences(view.snapshot, name, view.file)
        ]


def _register_symbols(server: AtlasServer) -> None:
    @server.on_view(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def on_symbols(view: View, _: types.DocumentSymbolParams) -> list[object]:
        found = outline.symbols(view.snapshot, view.file)
        other = _other_kind(server, "text_document.document_symbol")
        nested = "text_document.document_symbol.hierarchical_document_symbol_support"
        if not server.supports(nested):
            return [_flat_symbol(view, symbol, other) for symbol in found]
        return [
            types.DocumentSymbol(
                symbol.name,
                _SYMBOL_KINDS.get(symbol.category, other),
                view.range(symbol.span),
                view.range(symbol.name_span),
                symbol.detail,
            )
            for symbol in found
        ]

    @server.on_request(types.WORKSPACE_SYMBOL)
    async def on_workspace_symbols(params: types.WorkspaceSymbolParams) -> Encoded:
        session, cancelled = server.session, threading.Event()
        tick = session.now().tick
        await session.searched.wait()
        views = [
            View(checked, checked.examined.snapshot, "", cancelled)
            for checked in [await session.checked(one, tick) for one in session.shown()]
            if checked and checked.examined.snapshot and not checked.examined.excluded
        ]

        def answer() -> Encoded:
            other = _other_kind(server, "workspace.symbol")
            found = (
                _flat_symbol(view, symbol, other)
                for view in views
                for symbol in outline.symbols(view.snapshot, query=params.query)
            )
            return server.protocol.encode(list(islice(found, _MOST_WORKSPACE_SYMBOLS)))

        return await server.off_loop(answer, cancelled)


def _other_kind(server: AtlasServer, capability: str) -> types.SymbolKind:
    """The kind of a symbol that has none of its own. Not every client knows those after Array."""
    known = server.supports(f"{capability}.symbol_kind.value_set") or ()
    return (
        types.SymbolKind.Object if types.SymbolKind.Object in known else types.SymbolKind.Variable
    )


def _flat_symbol(
    view: View, symbol: outline.Symbol, other: types.SymbolKind
) -> types.SymbolInformation:
    location = view.location(Place(symbol.file, symbol.name_span))
    kind = _SYMBOL_KINDS.get(symbol.category, other)
    return types.SymbolInformation(location, symbol.name, kind, container_name=symbol.detail)

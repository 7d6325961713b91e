"""Requests that read an atlas, converted to and from LSP's types."""

from lsprotocol import types

from atlas_lsp.ide.hover import hover
from atlas_lsp.server.core import AtlasServer


def markup_kind(offered: list[types.MarkupKind] | None) -> types.MarkupKind:
    markdown = types.MarkupKind.Markdown
    return markdown if markdown in (offered or ()) else types.MarkupKind.PlainText


def register(server: AtlasServer) -> None:
    @server.on(types.TEXT_DOCUMENT_HOVER)
    def on_hover(params: types.HoverParams) -> types.Hover | None:
        if not (view := server.view(params.text_document.uri)):
            return None
        kind = markup_kind(server.supports("text_document.hover.content_format"))
        markdown = kind is types.MarkupKind.Markdown
        found = hover(view.snapshot, view.file, view.offset(params.position), markdown)
        if found is None:
            return None
        return types.Hover(
            types.MarkupContent(kind, found.text), found.span and view.range(found.span)
        )

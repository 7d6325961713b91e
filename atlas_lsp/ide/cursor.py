"""Finds the record, JSON node and name at an offset of a file."""

from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.evidence.leaks.pasted import pasted_in
from atlas_lsp.text.document import Document
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Node, Path, Span


class Name(NamedTuple):
    """An id or a tag. Two are the same name only within one category, such as "strategy"."""

    category: str
    text: str


class Cursor(NamedTuple):
    """The innermost node at an offset, with its record and its path there."""

    document: Document
    record: Record
    path: Path
    node: Node
    offset: int  # Within the record.

    @property
    def on_key(self) -> bool:
        """Whether the offset is in the node's key, and not in its value."""
        return bool(self.node.key and self.offset <= self.node.key.end)

    @property
    def span(self) -> Span:
        """Where that key or value is in the file."""
        node = self.node.key if self.node.key and self.on_key else self.node
        return self.document.absolute(self.record, node.span)

    @property
    def name(self) -> Name | None:
        """The name at the offset, if this is a place that holds one."""
        category = self.record.kind.category_at(self.record.pattern(self.path))
        if category and self.node.type == "string" and self.node.closed and not self.on_key:
            is_leak = any(one.path == self.path for one in pasted_in(self.record))
            return None if is_leak else Name(category, self.node.scalar)
        return None


def cursor_at(snapshot: Snapshot, file: str, offset: int) -> Cursor | None:
    """The cursor at an offset, unless the file is not read as JSON."""
    document = snapshot.documents.get(file)
    if document is None:
        return None
    record, inner = document.record_at(offset)
    return Cursor(document, record, *record.tree.descend(inner), inner)

"""The stretches of a file that a code frame or a patch must blank out when it quotes the file."""

from bisect import bisect_right
from functools import lru_cache

from atlas_lsp.atlas.files import PROBLEMS, TAG
from atlas_lsp.evidence.leaks.pasted import might_be_telling, pasted_in, telling_words
from atlas_lsp.evidence.leaks.policy import Policy, public_nodes, withheld_spans
from atlas_lsp.text.document import Document
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Span


def secrets(document: Document, policy: Policy, left: int, right: int) -> list[Span]:
    """The spans that must be withheld, among those that overlap `left` to `right`."""
    first = max(0, bisect_right(document.starts, left) - 1)
    records = [document.envelope, *document.records[first : bisect_right(document.starts, right)]]
    spans = [document.absolute(r, span) for r in records for span in _secrets_of(r, policy)]
    return [(start, end) for start, end in spans if start < right and end > left]


@lru_cache(maxsize=256)
def _secrets_of(record: Record, policy: Policy) -> list[Span]:
    tokens = [span for span, _ in policy.find(record.text)]
    return (
        withheld_spans(record) + tokens + _more_than_a_statement(record) + _pasted_answers(record)
    )


def _pasted_answers(record: Record) -> list[Span]:
    """The proofs in a record's strings, and its tags that give an answer away."""
    spans = [record.span(one.path) for one in pasted_in(record)]
    if record.broken:  # A proof that was pasted with its line breaks goes on after its string.
        spans = [(start, len(record.text)) for start, _ in spans]
    if record.fault and (proof := record.text.find(":=")) >= 0:  # It may be pasted Lean.
        spans.append((proof, len(record.text)))
    for path, node, _ in public_nodes(record) if might_be_telling(record.text) else ():
        is_tag = node.type == "string" and record.kind.category_at(record.pattern(path)) == TAG
        if is_tag and telling_words(node.scalar):
            spans.append(node.span)
    return spans


def _more_than_a_statement(record: Record) -> list[Span]:
    """A problem's statement, if it may contain a comment or a proof."""
    written = record.value.get("formal_statement") if isinstance(record.value, dict) else None
    if record.kind is not PROBLEMS or not isinstance(written, str):
        return []
    from atlas_lsp.lean.statement import read_statement
    from atlas_lsp.lean.tokens import LeanError

    try:
        is_bare = not read_statement(written).extras
    except LeanError:
        is_bare = not any(mark in written for mark in (":=", "--", "/-", "=>", "by", "where"))
    return [] if is_bare else [record.span(("formal_statement",))]

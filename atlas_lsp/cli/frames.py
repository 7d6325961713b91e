"""The line that a finding is on, with whatever leaked blanked out."""

from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.atlas.files import PROBLEMS, TAG
from atlas_lsp.cli.terminal import width
from atlas_lsp.evidence.leaks.pasted import might_be_telling, pasted_in, telling_words
from atlas_lsp.evidence.leaks.policy import WITHHELD, Policy, public_nodes, withheld_spans
from atlas_lsp.text.display import ELLIPSIS, printable
from atlas_lsp.text.document import Document
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Span

# The most characters of a line that are shown before a span, of it, and after it.
_BEFORE, _WITHIN, _AFTER = 60, 80, 40


class Frame(NamedTuple):
    """A line to show, and the terminal cells before its underline and under it."""

    text: str
    indent: int
    length: int


def frame(document: Document, policy: Policy, span: Span) -> Frame:
    """The line on which `span` starts, cut to fit a terminal and with its secrets withheld."""
    text, start = document.text, span[0]
    left, right = max(0, start - _BEFORE), min(len(text), min(span[1], start + _WITHIN) + _AFTER)
    line_start = max(text.rfind(char, left, start) for char in "\r\n") + 1
    line_ends = [at for char in "\r\n" if (at := text.find(char, start, right)) >= 0]
    opening = ELLIPSIS if left and not line_start else ""
    closing = ELLIPSIS if right < len(text) and not line_ends else ""
    left, right = max(left, line_start), min(line_ends, default=right)
    end = min(span[1], right)

    hidden = bytearray(right - left)
    for first, stop in secrets(document, policy, left, right):
        first, stop = max(first, left) - left, min(stop, right) - left
        hidden[first:stop] = b"\1" * (stop - first)

    def shown(first: int, stop: int) -> str:
        if 1 not in hidden:
            return printable(text[first:stop].replace("\t", "  "))
        return "".join(
            printable(text[at].replace("\t", "  "))
            if not hidden[at - left]
            else WITHHELD * (at == left or not hidden[at - left - 1])
            for at in range(first, stop)
        )

    before, marked = opening + shown(left, start), shown(start, end)
    return Frame(before + marked + shown(end, right) + closing, width(before), width(marked) or 1)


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

"""The line that a finding is on, with whatever leaked blanked out."""

from typing import NamedTuple

from atlas_lsp.cli.terminal import width
from atlas_lsp.evidence.leaks.policy import WITHHELD, Policy
from atlas_lsp.evidence.leaks.secrets import secrets
from atlas_lsp.text.display import ELLIPSIS, printable
from atlas_lsp.text.document import Document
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

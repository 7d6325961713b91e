"""A statement's tokens, nested by their brackets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atlas_lsp.lean import MAX_NESTING
from atlas_lsp.lean.tokens import (
    CLOSER_OF,
    CLOSERS,
    LOCAL_DEFINITIONS,
    MARKS_OF_BAR,
    WHOLE_NAME,
    LeanError,
    tokens_in,
    with_marked_bars,
)

KEYWORDS = LOCAL_DEFINITIONS | {
    *("fun", "if", "bif", "then", "else", "match", "with", "do", "by", "at", "from", "show"),
    *("return", "for", "mut", "rec", "matches"),
}
_OPENERS = {*CLOSER_OF, *(marks[0] for marks in MARKS_OF_BAR.values())}
_CLOSERS = {*CLOSERS, *(marks[1] for marks in MARKS_OF_BAR.values())}
RAISED_LETTERS = "ᶠᵐᵉ"  # As in `∀ᶠ x in l`, `∀ᵐ x ∂μ` and `∑ᶠ x`.


class Item(NamedTuple):
    """A token, or an opening bracket with what is `inside` it. It `hugs` if no space precedes."""

    text: str
    inside: Sequence["Item"] = ()
    hugs: bool = False
    opens_line: bool = False


def grouped(text: str) -> list[Item]:
    """The tokens of a text that has no comment. Raises `LeanError` if its brackets do not match.

    The bars of `|x|` and `‖x‖` are brackets too. `in` is `∈`, and each of `.1`, `~m` and `∀ᶠ` is
    one token.
    """
    levels: list[list[Item]] = [[]]
    previous_end = 0
    for word, start, end in tokens_in(with_marked_bars(with_marked_bars(text), "‖")):
        gap, previous_end, items = text[previous_end:start], end, levels[-1]
        if word in _CLOSERS:
            if len(levels) == 1:
                raise LeanError(f"a {word} closes no bracket")
            opener = levels[-2].pop()
            levels.pop()
            levels[-1].append(opener._replace(inside=items) if items else Item(opener.text + word))
        elif not gap and items and _belongs_to(items[-1].text, word):
            items[-1] = items[-1]._replace(text=items[-1].text + word)
        else:
            items.append(Item("∈" if word == "in" else word, (), not gap, "\n" in gap))
            if word in _OPENERS:
                if len(levels) > MAX_NESTING:
                    raise LeanError(f"brackets nest deeper than the limit of {MAX_NESTING} levels")
                levels.append([])
    if len(levels) > 1:
        raise LeanError(f"a {levels[-2][-1].text} never closes")
    return levels[0]


def _belongs_to(previous: str, word: str) -> bool:
    if previous in (".", "~"):
        return word[0].isalnum()
    return word in RAISED_LETTERS and previous in ("∀", "∃", "∑", "∏")


def is_name(item: Item) -> bool:
    """Whether an item is a name, and not a keyword."""
    return item.text not in KEYWORDS and bool(WHOLE_NAME.match(item.text))


def names_in(items: Sequence[Item]) -> Iterator[str]:
    """The names with no dot that a pattern such as `(a, ⟨b, c⟩)` may bind, less any types."""
    for item in items:
        if item.text == ":":
            return
        if item.inside:
            yield from names_in(item.inside)
        elif is_name(item) and item.text != "_" and "." not in item.text:
            yield item.text


def index_of(items: Sequence[Item], start: int, *words: str, before: str = "") -> int | None:
    """The index of the first of these words from `start` on, unless `before` comes first."""
    for at in range(start, len(items)):
        if items[at].text in words:
            return at
        if items[at].text == before:
            break
    return None

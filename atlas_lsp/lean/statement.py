"""A statement as the tagger sees it: tokens, with no name, no comment and no proof."""

import re
from functools import lru_cache, reduce
from operator import iadd
from typing import NamedTuple

from atlas_lsp.lean import MAX_CHARACTERS, MAX_NAME, MAX_NESTING
from atlas_lsp.lean.commands import COMMAND_WORDS
from atlas_lsp.lean.declarations import extract
from atlas_lsp.lean.ending import may_have_cases, statement_too_long
from atlas_lsp.lean.scopes import name_too_long
from atlas_lsp.lean.tokens import (
    ASYMPTOTIC,
    BIG_OPERATORS,
    CLOSER_OF,
    CLOSERS,
    CLOSING_BAR,
    LOCAL_DEFINITIONS,
    NAME,
    OPENING_BAR,
    SPELLING,
    TOKEN,
    LeanError,
    normalised,
    with_marked_bars,
)

_LONGEST_WORD_KEPT, _MOST_WORDS_KEPT, _MOST_BRACKETS_KEPT = 60, 50_000, 60
_BINDERS = frozenset(("∀", "∃", "∃!", "fun"))
_OWN_CONCLUSION = LOCAL_DEFINITIONS | {"∃", "∃!", "match", "if"}
# Each of these takes in all that follows it, so the search for the conclusion stops there.
_TAKE_THE_REST = _BINDERS | _OWN_CONCLUSION | {"do", "bif"}
_RELATIONS = ASYMPTOTIC | {*"=≠<≤>≥∣∈∉⊆⊂≡", "<+", "<+:", "<:+", "<:+:"}
_BRACKETS = CLOSERS.union(CLOSER_OF)
# With none of these, and no comment or string, a text is a bare statement.
_NOT_BARE = COMMAND_WORDS | {":=", "where", "by", "⊢"}
_CROWDED_BAR = re.compile(r"\|[|>]|<\|")
_QUOTED_SPACE = re.compile(r"'\\?\s'")
_DEPTH_MARKS = [chr(0xE000 + depth) for depth in range(MAX_NESTING)]
_MARKED = {bracket: [bracket + mark for mark in _DEPTH_MARKS] for bracket in _BRACKETS}


class Statement(NamedTuple):
    """A statement that could be read.

    Attributes:
        text: Its binders, its colon and its goal.
        coded: Its tokens, each as `code_of` gives it and with a space on either side. A bracket is
            followed by a mark of its depth, so that a pattern can find the one that closes it.
        binders_end: The offset in `coded` after the binders.
        goal_start: The offset in `coded` of the space before the goal.
        in_binders: The distinct codes of the binders, which spare the tagger a pass over `coded`.
        in_goal: Those of the goal.
        conclusion: The code of what the goal concludes.
        extras: What else was in the text that it was read from, such as "a comment".
    """

    text: str
    coded: str
    binders_end: int
    goal_start: int
    in_binders: tuple[str, ...]
    in_goal: tuple[str, ...]
    conclusion: str
    extras: tuple[str, ...]


@lru_cache(maxsize=1 << 16)
def code_of(token: str) -> str:
    """A token as patterns are matched against it: a name as `.Real.sqrt.`, a number as `#2`."""
    token = "|" if token in (OPENING_BAR, CLOSING_BAR) else SPELLING.get(token, token)
    if token[0].isascii() and token[0].isdigit():
        return f"#{token}"
    if NAME.fullmatch(token):
        return f".{'␣'.join(token.split())}."
    # These could be taken for a name, a number or a mark of depth, or could hold a space.
    if token[0] in "\"'.#r" or token >= _DEPTH_MARKS[0]:
        return f"'{token.encode('utf-8', 'surrogatepass').hex()}"
    return token


def tokens_of(statement: Statement) -> tuple[str, str]:
    """A statement's binders and goal, whatever its name, layout, comments and ASCII spellings."""
    coded = statement.coded
    return coded[: statement.binders_end].strip(), coded[statement.goal_start :]


def read_statement(text: str) -> Statement:
    """Reads a statement, bare or as a whole theorem. Raises `LeanError` if that cannot be done."""
    _require_short(text)
    text = normalised(text)
    if not (may_have_cases(text) or "--" in text or "/-" in text or '"' in text):
        codes = _codes_in(text)
        if _NOT_BARE_CODES.isdisjoint(codes):
            return _parsed(text, codes, ())
    text, _, extras, _ = extract(text)
    return parse_bare(text, extras)


def parse_bare(text: str, extras: tuple[str, ...] = ()) -> Statement:
    """Reads a statement that is known to have no name, comment or proof."""
    _require_short(text)
    return _parsed(text, _codes_in(text), extras)


class _CodesOfWord(dict[str, tuple[str, ...]]):
    """The codes of a stretch of text. Words recur, so remembering them halves the time to read."""

    def __missing__(self, word: str) -> tuple[str, ...]:
        codes = tuple(map(code_of, TOKEN.findall(word)))
        if len(word) <= _LONGEST_WORD_KEPT:
            if len(self) > _MOST_WORDS_KEPT:
                self.clear()
            self[word] = codes
        elif any(len(code) > MAX_NAME + 2 and code[0] == "." for code in codes):
            raise name_too_long()
        return codes


_CODES_OF_WORD = _CodesOfWord()


def ready_for_tokens(text: str) -> str:
    """A text of the same length, in which no bar of `|x|` can be part of a longer token."""
    return with_marked_bars(text) if "|" in text and _CROWDED_BAR.search(text) else text


def _codes_in(text: str) -> list[str]:
    text = ready_for_tokens(text)
    may_hold_a_space = '"' in text or "«" in text or ("'" in text and _QUOTED_SPACE.search(text))
    words = [text] if may_hold_a_space else text.split()
    return reduce(iadd, map(_CODES_OF_WORD.__getitem__, words), [])


def _require_short(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise statement_too_long()


def _parsed(text: str, codes: list[str], extras: tuple[str, ...]) -> Statement:
    closing = _match_brackets(codes)
    colon = _colon(codes, closing)
    conclusion = _conclusion(codes, closing, colon + 1)
    binders, goal = codes[: max(0, colon)], codes[colon + 1 :]
    before = " ".join(["", *binders, ":"]) if colon >= 0 else ""
    coded, goal_start = f"{before} {' '.join(goal)} ", len(before)
    distinct = tuple(set(binders)), tuple(set(goal))
    return Statement(text, coded, max(0, goal_start - 1), goal_start, *distinct, conclusion, extras)


def _match_brackets(codes: list[str]) -> dict[int, int]:
    """Marks each bracket with its depth, and gives the index that closes each opening one."""
    places = [index for index, code in enumerate(codes) if code in _BRACKETS]
    brackets = "".join(map(codes.__getitem__, places))
    nesting = _remembered_nesting if len(brackets) <= _MOST_BRACKETS_KEPT else _nesting
    marked, pairs = nesting(brackets)
    for index, code in zip(places, marked, strict=True):
        codes[index] = code
    return {places[opener]: places[closer] for opener, closer in pairs}


def _nesting(brackets: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Each of some brackets with its mark of depth, and the positions of each pair among them."""
    marked: list[str] = []
    pairs: list[tuple[int, int]] = []
    opened: list[int] = []
    for at, bracket in enumerate(brackets):
        if bracket in CLOSER_OF:
            if len(opened) == MAX_NESTING:
                raise LeanError(f"brackets nest deeper than the limit of {MAX_NESTING} levels")
            marked.append(_MARKED[bracket][len(opened)])
            opened.append(at)
        elif not opened:
            raise LeanError(f"a {bracket} closes no bracket")
        elif CLOSER_OF[brackets[opened[-1]]] == bracket:
            pairs.append((opened.pop(), at))
            marked.append(_MARKED[bracket][len(opened)])
        else:
            break
    if opened:
        raise LeanError(f"a {brackets[opened[-1]]} never closes")
    return marked, pairs


# Statements of one benchmark have few patterns of brackets between them.
_remembered_nesting = lru_cache(maxsize=1 << 12)(_nesting)

_BINDER_CODES, _OWN_CONCLUSION_CODES, _TAKE_THE_REST_CODES, _NOT_BARE_CODES = (
    frozenset(map(code_of, words))
    for words in (_BINDERS, _OWN_CONCLUSION, _TAKE_THE_REST, _NOT_BARE)
)


def _colon(codes: list[str], closing: dict[int, int]) -> int:
    """The index of the colon before the goal, or -1 if the statement is all goal."""
    at = 0
    while at < len(codes) and codes[at] not in _BINDER_CODES and codes[at] not in BIG_OPERATORS:
        if codes[at] == ":":
            return at
        at = closing.get(at, at) + 1
    return -1


def _conclusion(codes: list[str], closing: dict[int, int], start: int) -> str:
    """What the goal that starts at `start` comes down to, once its assumptions are set aside."""
    end = len(codes)
    while start < end:
        first = codes[start]
        if first[0] == "(" and closing[start] == end - 1:
            start, end = start + 1, end - 1
        elif first == "∀":
            start = _after_comma(codes, closing, start, end)
        elif first in _OWN_CONCLUSION_CODES:
            return first
        else:
            outer = _outer(codes, closing, start, end)
            words = [codes[at] for at in outer]
            if "↔" in words or "→" not in words:
                return _weakest(words, first)
            start = next(at for at in reversed(outer) if codes[at] == "→") + 1
    if end == len(codes):
        raise LeanError("there is no goal")
    return ""


def _weakest(words: list[str], first: str) -> str:
    """The connective or relation that binds most weakly, or else the first token."""
    for connective in "↔", "∨", "∧":
        if connective in words:
            return connective
    relations = filter(_RELATIONS.__contains__, words)
    return first if first == "¬" else next(relations, first[0] if first[0] in CLOSER_OF else first)


def _outer(codes: list[str], closing: dict[int, int], at: int, end: int) -> list[int]:
    """The indexes outside brackets and the ranges of big operators, up to any `∀` or `if`."""
    outer = []
    while at < end and (code := codes[at]) not in _TAKE_THE_REST_CODES:
        if code in BIG_OPERATORS:
            at = _after_comma(codes, closing, at, end)
        else:
            outer.append(at)
            at = closing.get(at, at) + 1
    return outer


def _after_comma(codes: list[str], closing: dict[int, int], at: int, end: int) -> int:
    while at < end and codes[at] != ",":
        at = closing.get(at, at) + 1
    return at + 1

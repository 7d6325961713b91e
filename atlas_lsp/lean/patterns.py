"""Patterns: runs of tokens, in which `_` stands for a name, a number or a bracketed group."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from atlas_lsp.lean import MAX_TOKENS
from atlas_lsp.lean.statement import Statement, code_of, ready_for_tokens
from atlas_lsp.lean.tokens import ASYMPTOTIC, CLOSER_OF, CLOSERS, TOKEN, normalised

WILDCARD = code_of("_")

Pattern = tuple[str, ...]  # The codes of its tokens.
Part = Literal["statement", "binders", "goal"]

_BARE_ASYMPTOTIC = re.compile(r"(?<!\S)(=[oOΘᶠ])(?!\S)")
_OPENER = f"[{re.escape(''.join(CLOSER_OF))}]"


@lru_cache(maxsize=4096)  # An edit to one rule has all the rules read again.
def read_pattern(text: str) -> Pattern:
    """The pattern that a rule's text stands for."""
    # In a statement `=o` is one token only before its `[`, which a pattern may leave out.
    pieces = _BARE_ASYMPTOTIC.split(ready_for_tokens(normalised(text)))
    tokens = [[piece] if piece in ASYMPTOTIC else TOKEN.findall(piece) for piece in pieces]
    return tuple(code_of(token) for some in tokens for token in some)


def answers_to(code: str) -> Iterator[str]:
    """Each token of a pattern that matches this token: for a name, each run of its parts."""
    if not code.startswith("."):
        yield code[0] if code[0] in CLOSER_OF or code[0] in CLOSERS else code
        return
    dots = [at for at, char in enumerate(code) if char == "."]
    for number, start in enumerate(dots):
        # A pattern's name with more parts than this is not worth quadratic time.
        yield from (code[start : end + 1] for end in dots[number + 1 : number + MAX_TOKENS])


def find(pattern: Pattern, part: Part, statement: Statement) -> re.Match[str] | None:
    """The first match in `statement.coded`, within one part of the statement."""
    start = statement.goal_start if part == "goal" else 0
    end = statement.binders_end if part == "binders" else len(statement.coded)
    # A wildcard is tried at every token, so it pays to look for the rest of the pattern first.
    rest = pattern[1:] if pattern[0] == WILDCARD else ()
    if rest and not _compiled(rest).search(statement.coded, start, end):
        return None
    return _compiled(pattern).search(statement.coded, start, end)


def matched_text(match: re.Match[str], statement: Statement) -> str:
    """The piece of a statement that a match covers, as it was written."""
    spans = [token.span() for token in TOKEN.finditer(ready_for_tokens(statement.text))]
    first = statement.coded.count(" ", 0, match.start() + 1) - 1
    last = statement.coded.count(" ", 0, match.end()) - 1
    return statement.text[spans[first][0] : spans[last][1]]


@lru_cache(maxsize=4096)
def _compiled(pattern: Pattern) -> re.Pattern[str]:
    pieces = []
    for number, code in enumerate(pattern):
        if code == WILDCARD:
            # A group runs to the next bracket that has the same mark of depth.
            group = f"{_OPENER}(?P<depth{number}>.)(?>.*?(?P=depth{number}))"
            pieces.append(f" (?:[.#][^ ]*+|{group})")
        elif code.startswith("."):
            # The search for a first name can start inside it, at a literal, which is quicker.
            parts = re.escape(code)
            pieces.append(f" (?>[^ ]*?{parts})[^ ]*+" if number else f"{parts}[^ ]*+")
        else:
            depth = "." if code in CLOSER_OF or code in CLOSERS else ""
            pieces.append(f" {re.escape(code)}{depth}")
    return re.compile("".join(pieces) + "(?= )")

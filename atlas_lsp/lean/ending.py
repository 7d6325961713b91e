"""Finds where a statement ends and its proof begins.

Where that is in doubt, the statement is refused: it must never be cut short, or run on into a
proof. The text is always `Uncommented.code`, so no comment or string can mislead.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from atlas_lsp.lean import MAX_CHARACTERS
from atlas_lsp.lean.tokens import (
    BIG_OPERATORS,
    CLOSER_OF,
    CLOSERS,
    LOCAL_DEFINITIONS,
    SPELLING,
    WORD,
    LeanError,
    Token,
    with_marked_bars,
)

_QUANTIFIERS = BIG_OPERATORS | {"∀", "∃", "∃!"}
# These have a `:=` or a `=>` of their own, which could be taken for the end of the statement.
_DOUBTFUL_TACTICS = frozenset(
    ("obtain", "set", "replace", "rcases", "cases", "induction", "calc", "case", "next", "choose")
)
# After `let mut x`, a later `x := …` is an assignment.
_DOUBTFUL_IN_A_GOAL = frozenset(("where", "mut", "calc", "obtain", "rcases"))
# At the start of a line each of these begins something else, though it could be a name elsewhere.
_NEXT_COMMAND = re.compile(r"@\[|(?:begin|determine|private|problem|protected)(?![\w.'])")
_BRACKET = re.compile(f"[{re.escape(''.join([*CLOSER_OF, *CLOSERS]))}]")
_BRACKET_OR_COLON = re.compile(f"[:{_BRACKET.pattern[1:]}")
# Part of every word that can own a `:=` or put the end in doubt.
_NOT_PLAIN = ("let", "have", "where", "by", "mut", "calc", "obtain", "rcases")
_NOT_INDENTED = re.compile(r"\n\S")
_LEADING_BAR = re.compile(r"\s*+\|(?![|>])")
_MAY_END = re.compile(r":=|where|=>|↦")
IN_DOUBT = "it is not clear where the statement ends and the proof begins"


def statement_too_long(offset: int = 0) -> LeanError:
    """The error for a statement that is past the limit."""
    return LeanError(f"it is longer than the limit of {MAX_CHARACTERS:,} characters", offset)


def outside_brackets(code: str, start: int, limit: int) -> Iterator[Token]:
    """The tokens that are in no bracket. Raises `LeanError` at a bracket that does not match."""
    end = min(limit, start + MAX_CHARACTERS)
    at = start
    while found := WORD.search(code, at, end):
        word, at = found[0], found.end()
        if word in CLOSERS:
            raise LeanError(f"a {word} closes no bracket", found.start())
        if word not in CLOSER_OF:
            yield Token(SPELLING.get(word, word), found.start(), at)
            continue
        opened = [found]
        for bracket in _BRACKET.finditer(code, at, end):
            if bracket[0] in CLOSER_OF:
                opened.append(bracket)
            elif CLOSER_OF[opened[-1][0]] != bracket[0]:
                raise _never_closes(opened[-1])
            elif opened.pop() is found:
                at = bracket.end()
                break
        if opened and end == limit:
            raise _never_closes(opened[-1])
        if opened:
            break
    if end < limit:
        raise statement_too_long(start)


def _never_closes(bracket: re.Match[str]) -> LeanError:
    return LeanError(f"a {bracket[0]} never closes", bracket.start())


def may_have_cases(text: str) -> bool:
    """Whether a text has what an alternative such as `| 0 => rfl` needs."""
    return "|" in text and ("=>" in text or "↦" in text)


def end_of_plain_statement(code: str, start: int, limit: int) -> int | None:
    """The first `:=`, if a glance shows that a goal comes before it and cannot own it.

    Three real declarations in four are that plain, and this is several times quicker than reading
    their tokens. None means only that `end_of_statement` must decide.
    """
    end = code.find(":=", start, min(limit, start + MAX_CHARACTERS))
    if end <= start or code[end - 1] in ":+":  # As in `::=` and `<+:=`.
        return None
    text = code[start:end]
    if may_have_cases(text) or ("\n" in text and _NOT_INDENTED.search(text)):
        return None
    if any(map(text.__contains__, _NOT_PLAIN)):
        return None
    return end if _has_outer_colon("".join(_BRACKET_OR_COLON.findall(text))) else None


@lru_cache(maxsize=1 << 12)
def _has_outer_colon(marks: str) -> bool:
    """Whether some brackets match, and one of the colons among them is in no bracket."""
    try:
        return ":" in "".join(token.text for token in outside_brackets(marks, 0, len(marks)))
    except LeanError:
        return False


def end_of_statement(code: str, start: int, limit: int, *, by_layout: bool) -> int:
    """The first `:=`, `where` or `| pattern =>` that the goal does not own. Else `limit`.

    `by_layout` says that the text is a declaration, in which Lean minds the columns.
    """
    if limit - start > MAX_CHARACTERS and not _MAY_END.search(code, start, start + MAX_CHARACTERS):
        raise statement_too_long(start)
    # How many await their `:=`, their `=>`, their `with |` and their comma.
    definitions = lambdas = matches = quantifiers = 0
    has_value = in_tactics = is_recursive = False
    alternatives, previous = _Alternatives(code, start, by_layout=by_layout), ""
    for word, at, _ in outside_brackets(code, start, limit):
        if word in ("where", ":=") and not definitions:
            return at
        if code[at - 1 : at] in ("", "\n") and _NEXT_COMMAND.match(code, at):
            raise LeanError(IN_DOUBT, at)
        if word in LOCAL_DEFINITIONS:
            definitions += 1
        elif word in (":=", "←", "<-") and definitions:
            definitions, has_value = definitions - 1, True
        elif word == "fun":
            lambdas += 1
        elif word == "match":
            matches += 1
        elif word == "rec" and previous == "let":
            is_recursive = True
        elif word in _QUANTIFIERS:
            quantifiers += 1
        elif word == "," and quantifiers:
            quantifiers -= 1
        elif word == "," and is_recursive and not matches and not alternatives.columns:
            definitions += 1  # The next function of a `let rec`.
        elif word == "," and is_recursive:
            raise LeanError(IN_DOUBT, at)
        elif word == "|" and (previous in ("fun", "catch") or (previous == "with" and matches)):
            lambdas, matches = lambdas - (previous == "fun"), matches - (previous == "with")
            alternatives.open_list(at)
        elif word == "=>" and lambdas:
            lambdas -= 1
        elif word == "=>" and (bar := alternatives.unowned_before(at)) is not None:
            if not definitions:
                return bar
            definitions -= 1  # A `let` by cases.
            alternatives.open_list(bar)
        elif word == "by" and has_value and (previous == ":=" or not alternatives.columns):
            in_tactics = True
        elif (
            word == "by"
            or word in _DOUBTFUL_IN_A_GOAL
            or (in_tactics and word in _DOUBTFUL_TACTICS)
        ):
            raise LeanError(IN_DOUBT, at)
        previous = word
    if definitions or (previous == "sorry" and has_value):  # A `let` took the proof for its value.
        raise LeanError(IN_DOUBT, start)
    return limit


class _Alternatives:
    """Tells the goal's own `| pattern =>`, and its absolute values, from a proof by cases."""

    def __init__(self, code: str, start: int, *, by_layout: bool) -> None:
        self._code = code
        self._by_layout = by_layout
        self.columns: list[int] = []  # Of the first bar of each list of alternatives that is open.
        self._since = start  # The last `=>`, or the last bar that opened a list.

    def open_list(self, at: int) -> None:
        """Notes the first bar of the alternatives of a `match`, a `fun` or a `let`."""
        self.columns.append(self._column(at))
        self._since = at

    def unowned_before(self, arrow: int) -> int | None:
        """The first bar of the alternative with this `=>`, unless that belongs to the goal."""
        code, since = self._code, self._since
        self._since = arrow
        marked = with_marked_bars(code[since:arrow])
        tokens = outside_brackets(marked, 0, len(marked))
        starts = [since + token.start for token in tokens if token.text == "|"]
        # In `|0|1 =>` the bars look like a pair, but the first starts its line.
        line_break = code.rfind("\n", since, arrow)
        if line_break >= 0 and (leading := _LEADING_BAR.match(code, line_break, arrow)):
            starts.append(leading.end() - 1)
        if not starts:
            return None
        bar = min(starts)
        while self._by_layout and self.columns and self._column(bar) < self.columns[-1]:
            self.columns.pop()
        return None if self.columns else bar

    def _column(self, at: int) -> int:
        return at - self._code.rfind("\n", 0, at) - 1

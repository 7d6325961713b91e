"""Finds where a statement ends and its proof begins.

Where that is in doubt, the statement is refused: it must never run on into a proof.
"""

import re
from collections.abc import Iterator

from atlas_lsp._lazy import regex
from atlas_lsp.lean.tokens import CLOSER_OF, CLOSERS, SPELLING, TOKEN, LeanError, Token

_LOCAL_DEFINITIONS = frozenset(("let", "letI", "have", "haveI", "let_fun"))
# These have a `:=` or a `=>` of their own, which could be taken for the end of the statement.
_DOUBTFUL_TACTICS = frozenset(
    ("obtain", "set", "replace", "rcases", "cases", "induction", "calc", "case", "next", "choose")
)
_NEVER_IN_A_GOAL = frozenset(("where", "do", "calc", "obtain", "rcases"))
# At the start of a line each of these begins something else, though it could be a name elsewhere.
_NEXT_COMMAND = regex(
    r"@\[|```|#(?:eval|check|print|reduce)\b|(?:alias|attribute|begin|determine|irreducible_def"
    r"|macro|noncomputable|notation|private|problem|protected)(?![\w.'])"
)
_LEADING_BAR = regex(r"\s*+\|")
_IN_DOUBT = "it is not clear where the statement ends and the proof begins"


def outside_brackets(text: str, start: int, limit: int) -> Iterator[Token]:
    """The tokens that are in no bracket. Raises `LeanError` at a bracket that does not match."""
    opened: list[re.Match[str]] = []
    for found in TOKEN.finditer(text, start, limit):
        if (word := found[0]) in CLOSER_OF:
            opened.append(found)
        elif word in CLOSERS:
            if not opened:
                raise LeanError(f"a {word} closes no bracket", found.start())
            if CLOSER_OF[opened[-1][0]] != word:
                break
            opened.pop()
        elif not opened:
            yield Token(SPELLING.get(word, word), *found.span())
    if opened:
        raise LeanError(f"a {opened[-1][0]} never closes", opened[-1].start())


def end_of_statement(text: str, start: int, limit: int, *, by_layout: bool) -> int:
    """The first `:=`, `where` or `| pattern =>` that the goal does not own. Else `limit`.

    `by_layout` says that the text is a declaration, in which Lean minds the columns.
    """
    definitions = lambdas = matches = 0  # Those that await their `:=`, `=>` and `with |`.
    has_value = in_tactics = False
    bars, previous = _Bars(text, start, by_layout=by_layout), ""
    for word, at, end in outside_brackets(text, start, limit):
        if word in ("where", ":=") and not definitions:
            return at
        if text[at - 1 : at] in ("", "\n") and _NEXT_COMMAND.match(text, at):
            raise LeanError(_IN_DOUBT, at)
        if word in _LOCAL_DEFINITIONS:
            definitions += 1
        elif word in (":=", "←") and definitions:
            definitions, has_value = definitions - 1, True
        elif word == "fun":
            lambdas += 1
        elif word == "match":
            matches += 1
        elif word == "|" and (previous == "fun" or (previous == "with" and matches)):
            lambdas, matches = lambdas - (previous == "fun"), matches - (previous == "with")
            bars.open_list(at)
        elif word == "|":
            bars.note(at, end)
        elif word == "=>" and lambdas:
            lambdas -= 1
        elif word == "=>" and (bar := bars.unowned_before(at)) is not None:
            if not definitions:
                return bar
            definitions -= 1  # A `let` by cases.
            bars.open_list(bar)
        elif word == "by" and has_value and not bars.columns:
            in_tactics = True
        elif word == "by" or word in _NEVER_IN_A_GOAL or (in_tactics and word in _DOUBTFUL_TACTICS):
            raise LeanError(_IN_DOUBT, at)
        previous = word
    if definitions or (previous == "sorry" and has_value):  # A `let` took the proof for its value.
        raise LeanError(_IN_DOUBT, start)
    return limit


class _Bars:
    """Tells the goal's own alternatives, and its absolute values, from a proof by cases."""

    def __init__(self, text: str, start: int, *, by_layout: bool) -> None:
        self._text = text
        self._by_layout = by_layout
        self.columns: list[int] = []  # Of the first bar of each list of alternatives that is open.
        self._unpaired: list[int] = []  # The bars since the last `=>` that close no `|x|`.
        self._since = start

    def open_list(self, at: int) -> None:
        """Notes the first bar of the alternatives of a `match`, a `fun` or a `let`."""
        self.columns.append(self._column(at))
        self._unpaired, self._since = [], at

    def note(self, at: int, end: int) -> None:
        """Notes any other bar. The two sides of `|x|` hug what is between them."""
        text, unpaired = self._text, self._unpaired
        hugs_left, hugs_right = not text[at - 1].isspace(), not text[end : end + 1].isspace()
        is_open = bool(unpaired) and not text[unpaired[-1] + 1].isspace()
        opens_another = hugs_right and text[at - 1] in "|+-*/=<>≤≥,"
        if is_open and hugs_left and not opens_another:
            unpaired.pop()
        else:
            unpaired.append(at)

    def unowned_before(self, arrow: int) -> int | None:
        """The first bar of the alternative with this `=>`, unless that belongs to the goal."""
        starts = self._unpaired[:1]
        # In `|0|1 =>` the bars look like a pair, but the first starts its line.
        line_break = self._text.rfind("\n", self._since, arrow)
        if line_break >= 0 and (leading := _LEADING_BAR.match(self._text, line_break, arrow)):
            starts.append(leading.end() - 1)
        self._unpaired, self._since = [], arrow
        if not starts:
            return None
        bar = min(starts)
        while self._by_layout and self.columns and self._column(bar) < self.columns[-1]:
            self.columns.pop()
        return None if self.columns else bar

    def _column(self, at: int) -> int:
        return at - self._text.rfind("\n", 0, at) - 1

"""Splits Lean text into tokens.

There are two grains. `TOKEN` is the one that tag rules are written in: there a `?` or `!` is a
symbol, so that a rule can find the factorial in `n!`. `WORD` keeps a name whole, by Lean's own
rule, and is for reading declarations.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

CLOSER_OF = dict(zip("([{⟨⦃⌊⌈⟦⟪", ")]}⟩⦄⌋⌉⟧⟫", strict=True))
CLOSERS = frozenset(CLOSER_OF.values())
BIG_OPERATORS = frozenset(("∑", "∏", "∑'", "∏'", "∫", "⨍", "⋃", "⋂", "⨆", "⨅"))
LOCAL_DEFINITIONS = frozenset(
    ("let", "letI", "let_fun", "let_delayed", "let_tmp", "let_expr", "have", "haveI")
)
ASYMPTOTIC = frozenset(("=o", "=O", "=Θ", "=ᶠ"))
# What `with_marked_bars` writes for the two sides of `|x|`. Unicode keeps these for inner use.
OPENING_BAR, CLOSING_BAR = "\ufdd0", "\ufdd1"
MARKS_OF_BAR = {"|": (OPENING_BAR, CLOSING_BAR), "‖": ("\ufdd2", "\ufdd3")}
# The one spelling of each token that has two.
SPELLING = {
    "->": "→",
    "<->": "↔",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "/\\": "∧",
    "\\/": "∨",
    "forall": "∀",
    "exists": "∃",
    "λ": "fun",
    "↦": "=>",
}

# Lean's letters: Latin, Greek less λ, Π and Σ, the letter-like symbols, and mathematical script.
_LETTERS = "A-Za-z_À-ÖØ-öø-ſα-κμ-ωΑ-ΟΡΤ-Ωϊ-ϻἀ-ῼ℀-⅏𝒜-𝖟"
_LATER = f"{_LETTERS}0-9'₀-₉ₐ-ₜᵢ-ᵪⱼ"
_PART = rf"(?:[{_LETTERS}][{_LATER}]*+|«[^«»]*+»)"
_NAME = rf"{_PART}(?:\.(?:{_PART}|[0-9]++))*+"
# The `!` of `a!=b` is left to the `!=`. An accent may be a character of its own, as macOS saves it.
_WHOLE_PART = rf"(?:[{_LETTERS}](?:[{_LATER}?\u0300-\u036f]++|!(?!=))*+|«[^«»]*+»)"
_WHOLE_NAME = rf"{_WHOLE_PART}(?:\.(?:{_WHOLE_PART}|[0-9]++))*+"
_NUMBER = r"0[xX][0-9a-fA-F]++|0[bo][0-7]++|[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
_RAW_STRING = r'r"[^"]*+"|r#++"[\s\S]*?"#++'
_INTERPOLATED = rf'(?<=[smf]!)"(?:[^"\\{{]++|\\[\s\S]|\{{(?:[^"{{}}]++|{STRING})*+\}})*+"'
# After a quote or a closing bracket a quote is notation, as in `f '' s` and `a[i]'h`.
CHARACTER = r"(?<!['¹\]])'(?:[^'\\\n]|\\[^\n][0-9a-fA-F]{0,4})'"
_LONG_SYMBOL = (
    r":=|::|=>|==|=[oOΘᶠ](?=\[)|<(?:\|>?|[;$*-]>|=|<<|\+:?|:\+:?)|>(?:>[>=]|=)|\|(?:>|\|\|?)"
    r"|&&&?|\^\^\^|\+\+|∑'|∏'|∃!|⁻¹|->|!=|/\\|\\/"
)
_NOT_A_NAME = rf"{_NUMBER}|{_LONG_SYMBOL}|{_INTERPOLATED}|{STRING}|{CHARACTER}|\S"
TOKEN = re.compile(rf"[(),*]|{_RAW_STRING}|{_NAME}|{_NOT_A_NAME}")
NAME = re.compile(_NAME)
WORD = re.compile(rf"[(),*]|{_RAW_STRING}|{_WHOLE_NAME}|\.\.|//|<-(?!>)|{_NOT_A_NAME}")
WHOLE_NAME = re.compile(_WHOLE_NAME)

_BRACKET_OR_BAR = re.compile(
    rf"[|‖{re.escape(''.join([*CLOSER_OF, *CLOSERS]))}]|{STRING}|(?<!\w){CHARACTER}|«[^«»]*+»"
)
_BEFORE_AN_OPERAND = frozenset((*"+-*/^%=≠<≤>≥∣∈∧∨¬→↔,:↑√•", *CLOSER_OF, OPENING_BAR))
_AFTER_AN_OPERAND = frozenset((*"+*/^%=≠<≤>≥,.", *CLOSERS))


class LeanError(Exception):
    """Lean text cannot be read at an offset. The cause never quotes the text."""

    def __init__(self, cause: str, offset: int = 0) -> None:
        super().__init__(cause, offset)
        self.cause = cause
        self.offset = offset


class Token(NamedTuple):
    """A token in its one spelling, and where it is."""

    text: str
    start: int
    end: int


def normalised(text: str) -> str:
    """A text in Unicode's composed form, in which `≠` is one character and not `=` and a stroke."""
    return unicodedata.normalize("NFC", text)


def tokens_in(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """The tokens, with whole names, of a stretch of text that has no comment."""
    for found in WORD.finditer(text, start, len(text) if end is None else end):
        yield Token(SPELLING.get(found[0], found[0]), *found.span())


def spelt_tokens(text: str) -> list[str]:
    """The tokens that `tokens_in` gives, without their places."""
    return [SPELLING.get(word, word) for word in WORD.findall(text)]


def with_marked_bars(text: str, bar: str = "|") -> str:
    """A text of the same length, with `OPENING_BAR` and `CLOSING_BAR` round each absolute value.

    Otherwise `|x|>1` would hold the pipe `|>`, and `||x| - 1|` the Boolean `||`. The two bars of an
    absolute value hug what is between them, and are inside the same brackets. The `bar` of a norm,
    `‖`, has marks of its own.
    """
    if bar not in text:
        return text
    opening, closing = MARKS_OF_BAR[bar]
    marked = [*text, " "]  # The space is what comes after the last character, and before the first.
    waiting: list[list[int]] = [[]]  # For each open bracket, the bars that may open a value.
    for found in _BRACKET_OR_BAR.finditer(text):
        at, bars = found.start(), waiting[-1]
        if found[0] in CLOSER_OF:
            waiting.append([])
        elif found[0] in CLOSERS and len(waiting) > 1:
            waiting.pop()
        elif found[0] == bar:
            before, after = marked[at - 1], marked[at + 1]
            follows_opener = bool(bars) and bars[-1] == at - 1
            if not (before.isspace() or before in _BEFORE_AN_OPERAND or follows_opener):
                if bars:
                    marked[bars.pop()], marked[at] = opening, closing
                elif before == closing:
                    bars.append(at)
            elif not (after.isspace() or after in _AFTER_AN_OPERAND):
                bars.append(at)
            elif follows_opener:  # The run of bars is an operator, such as `||`.
                while bars and bars[-1] == at - 1:
                    at = bars.pop()
    return "".join(marked[:-1])

"""Lean text as tokens, and its comments."""

from collections.abc import Iterator
from typing import NamedTuple

from atlas_lsp._lazy import regex

CLOSER_OF = dict(zip("([{⟨⦃⌊⌈⟦⟪", ")]}⟩⦄⌋⌉⟧⟫", strict=True))
CLOSERS = frozenset(CLOSER_OF.values())
BIG_OPERATORS = frozenset(("∑", "∏", "∑'", "∏'", "∫", "⨍", "⋃", "⋂", "⨆", "⨅"))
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
_PART = rf"(?:[{_LETTERS}][{_LETTERS}0-9'₀-₉ₐ-ₜᵢ-ᵪⱼ]*+|«[^«»]*+»)"
_NAME = rf"{_PART}(?:\.(?:{_PART}|[0-9]++))*+"
_NUMBER = r"0[xX][0-9a-fA-F]++|0[bo][0-7]++|[0-9]++(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?"
_STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
_RAW_STRING = r'r"[^"]*+"|r#++"[\s\S]*?"#++'
# After a quote or a closing bracket a quote is notation, as in `f '' s` and `a[i]'h`.
_CHARACTER = r"(?<!['¹\]])'(?:[^'\\\n]|\\[^\n][0-9a-fA-F]{0,4})'"
_LONG_SYMBOL = r":=|=>|<\||\|>|<;>|∑'|∏'|∃!|⁻¹|<->|->|<=|>=|!=|/\\|\\/"
TOKEN = regex(rf"[(),+*^]|{_RAW_STRING}|{_NAME}|{_NUMBER}|{_LONG_SYMBOL}|{_STRING}|{_CHARACTER}|\S")
NAME = regex(_NAME)

_HIDES_TEXT = regex(
    r"""(?P<line>--[^\r\n]*+)|(?P<block>/-)|«[^«»\n]*+»"""
    r"""|(?<![\w.'])r(?P<hashes>\#*+)"[\s\S]*?(?:"(?P=hashes)|(?P<unclosed_raw>\Z))"""
    rf"""|{_STRING}|(?<!\w){_CHARACTER}|(?P<unclosed>")"""
)
_COMMENT_MARK = regex("/-|-/")
_NOT_A_LINE_BREAK = regex(r"[^\r\n]")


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


class Uncommented(NamedTuple):
    """A text with its comments blanked out, so that every offset stays as it was.

    In `code` its strings are blank too. Both stop at a comment or a string that never closes,
    which is then the `error`.
    """

    text: str
    code: str
    had_comment: bool
    error: LeanError | None


def tokens_in(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """The tokens of a stretch of text that has no comment."""
    for found in TOKEN.finditer(text, start, len(text) if end is None else end):
        yield Token(SPELLING.get(found[0], found[0]), *found.span())


def without_comments(text: str) -> Uncommented:
    """Blanks out the comments of a text, nested ones too."""
    kept: list[str] = []
    code: list[str] = []
    at, had_comment, error = 0, False, None
    while found := _HIDES_TEXT.search(text, at):
        start, end = found.span()
        kept.append(text[at:start])
        code.append(kept[-1])
        if found["block"]:
            end = _end_of_comment(text, end)
        if found["unclosed"] or found["unclosed_raw"] is not None or end < 0:
            what = "comment" if found["block"] else "string"
            error, at = LeanError(f"a {what} never closes", start), len(text)
            break
        piece, is_comment = text[start:end], bool(found["line"] or found["block"])
        blank = _NOT_A_LINE_BREAK.sub(" ", piece) if "\n" in piece else " " * len(piece)
        kept.append(blank if is_comment else piece)
        code.append(blank)
        at, had_comment = end, had_comment or is_comment
    return Uncommented("".join([*kept, text[at:]]), "".join([*code, text[at:]]), had_comment, error)


def _end_of_comment(text: str, at: int) -> int:
    """Where the block comment that is open at `at` ends, or -1."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, at):
        depth += 1 if mark[0] == "/-" else -1
        if not depth:
            return mark.end()
    return -1

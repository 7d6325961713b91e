"""Tells a statement from what data sets hold in its place: a blank, prose, or damaged text."""

import re

from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.tokens import CLOSER_OF

_BLANKS = frozenset(
    (
        *("", "none", "null", "nil", "nan", "n/a", "#n/a", "na", "<na>"),
        *("todo", "tbd", "unknown", "-", "no goals"),
    )
)
_LONGEST_BLANK = max(map(len, _BLANKS))
# Characters that no token of Lean or Mathlib has.
_DAMAGED = re.compile(r"[\x80-\x9f\ufffd„‚€‰ˆ˜™“”‘’¤¥¦¨©®´¸£¢¡¿\u3000-\u9fff\uff00-\uffef]")
# What a symbol becomes when its UTF-8 is read as Latin-1 or Windows-1252.
_DAMAGED_PAIR = re.compile(r"[ÂÃÎÏâ][\xa0-\xbf—–†‡…‹›•]")
# What is left of a symbol after HTML, JSON or a spreadsheet has escaped it once too often.
_ESCAPED = re.compile(r"&(?:lt|gt|amp|quot|#\w++);|\\u[0-9a-fA-F]{4}|_x00[0-9A-F]{2}_")
# Unlike those of `?_`, `head?` and `xs[i]?`, this is a token alone.
_LONE_QUESTION_MARK = re.compile(r"(?<![^\s(\[{,:])\?++(?!\w)")
_ENGLISH = re.compile(
    r"(?i)(?<![\w.])(?:the|that|is|are|of|and|every|there|such|which|what|prove|find|not|could)"
    r"(?![\w.'])"
)
_OPENS_A_SENTENCE = re.compile(
    r"\s*+(?:(?:Prove|Show|Find|Let|Compute|Solve|Determine|Suppose|Given|Evaluate|Calculate|What"
    r"|If|For|The)\s|\w*Error:)"
)
_FOUR_WORDS = re.compile(r" (?<=[A-Za-z]{2} )[a-z]{2,}+ [a-z]{2,}+ [a-z]{2,}+(?![\w.])")
_END_OF_A_SENTENCE = re.compile(r"[\w$)]\.\s*+\Z|\$[^\s$][^$]*+(?<!\s)\$")
# A colon or a symbol, or else a predicate: `True`, `Even n`, `s.Finite`, `Irrational (sqrt 2)`.
_STATES_SOMETHING = re.compile(
    r"[:=<>]|[^\w\s!-~]|\A\s*+(?:(?:True|False|(?:[A-Z]\w++\s++)?\w(?:\s++\w{1,2})*+)\s*+\Z"
    r"|[^\W\d][\w']*+(?:\.\w|\s++[(\d]))"
)


def is_blank(text: str) -> bool:
    """Whether a text is only a data set's way to say that there is nothing, such as `None`."""
    word = text.strip()
    return len(word) <= _LONGEST_BLANK and word.lower() in _BLANKS


def is_prose(code: str) -> bool:
    """Whether a text with no comment is English. Lean has few of its small words in a row."""
    if not _FOUR_WORDS.search(code):
        return False
    return len({word.lower() for word in _ENGLISH.findall(code)}) > 1


def why_not_lean(statement: str) -> str | None:
    """Why a statement that has no comment cannot be Lean, or None if it may be."""
    code = without_comments(statement).code if '"' in statement or "'" in statement else statement
    if _DAMAGED.search(code) or _DAMAGED_PAIR.search(code):
        return (
            "the statement has a character that is in no Lean token: it is prose, or was saved "
            "through another encoding and must be exported again as UTF-8"
        )
    if ("&" in code or "\\" in code or "_x" in code) and _ESCAPED.search(code):
        return "the statement has an escape such as &lt; in place of a symbol: export it again"
    if "?" in code and _LONE_QUESTION_MARK.search(code):
        return (
            "the statement has a ? where a symbol should be, as when a file is saved in an "
            "encoding that lacks it: export it again as UTF-8"
        )
    if is_blank(code.removeprefix(":")):
        return "there is a placeholder where the statement should be"
    is_plausible = code.startswith((":", *CLOSER_OF)) or (
        _STATES_SOMETHING.search(code)
        and not (_OPENS_A_SENTENCE.match(code) or _END_OF_A_SENTENCE.search(code))
    )
    if not is_plausible or is_prose(code):
        return "this is no Lean statement: expected a theorem, or binders, a colon and a goal"
    return None

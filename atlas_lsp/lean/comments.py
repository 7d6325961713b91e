"""Blanks out the parts of Lean text that only look like code: comments, strings and quotations."""

import re
from typing import NamedTuple

from atlas_lsp.lean.tokens import CHARACTER, STRING, LeanError

_OPENS = (
    r"""(?P<line>--[^\r\n]*+)|(?P<block>/-)|(?P<name>«[^«»\n]*+»)|(?P<string>")"""
    rf"""|(?P<raw>(?<![\w.'])r(?P<hashes>\#*+)")|(?P<character>(?<!\w){CHARACTER})"""
)
_HIDES_TEXT = re.compile(_OPENS)
# A pattern whose branches all start with a plain character is searched for more quickly.
_MAY_HIDE_TEXT = re.compile(r"""--|/-|«|"|r\#*+"|'(?<!\w')""")
_HIDES_TEXT_OR_BRACE = re.compile(rf"{_OPENS}|[{{}}]")
_STRING = re.compile(STRING)
# What Lean and its libraries write before a string in which `{…}` holds code.
_INTERPOLATES = re.compile(
    r"(?:\b(?:[smf]!|println!|reportIssue!|throwError|dbg_trace|throwErrorAt\s++[^\s\"]++)"
    r"|trace\[[\w.]*+\])\s*+\Z"
)
_UP_TO_CODE = re.compile(r'(?:[^"\\{]++|\\[\s\S])*+["{]')
_COMMENT_MARK = re.compile("/-|-/")
_PARENTHESIS = re.compile(r"`?\(|\)")
_NOT_A_LINE_BREAK = re.compile(r"[^\r\n]")
_DEEPEST_INTERPOLATION = 20


class Uncommented(NamedTuple):
    """A text in two forms, in both of which every offset stays as it was.

    Attributes:
        text: The text with its comments blanked out.
        code: The same, with the inside of each string, quotation and «name» blank too.
        comments: The start and end of each comment.
        error: A comment or a string that never closes. Both forms stop where it opens.
    """

    text: str
    code: str
    comments: list[tuple[int, int]]
    error: LeanError | None


def without_comments(text: str) -> Uncommented:
    """Blanks out the comments of a text, nested ones too."""
    kept: list[str] = []
    code: list[str] = []
    comments: list[tuple[int, int]] = []
    at, error = 0, None
    while found := _next_hidden(text, at):
        start, kind = found.start(), found.lastgroup
        kept.append(text[at:start])
        code.append(kept[-1])
        if (at := _end_of(text, found, 0)) < 0:
            what = "comment" if kind == "block" else "string"
            error, at = LeanError(f"a {what} never closes", start), len(text)
            break
        piece = text[start:at]
        if kind in ("line", "block"):
            comments.append((start, at))
            piece = _blank(piece)
            code.append(piece)
        else:
            code.append(
                f"«{'_' * (len(piece) - 2)}»" if kind == "name" else f'"{_blank(piece[1:-1])}"'
            )
        kept.append(piece)
    whole_code = _without_quotations("".join([*code, text[at:]]))
    return Uncommented("".join([*kept, text[at:]]), whole_code, comments, error)


def _next_hidden(text: str, at: int) -> re.Match[str] | None:
    while candidate := _MAY_HIDE_TEXT.search(text, at):
        if found := _HIDES_TEXT.match(text, candidate.start()):
            return found
        at = candidate.start() + 1
    return None


def _blank(piece: str) -> str:
    return _NOT_A_LINE_BREAK.sub(" ", piece) if "\n" in piece else " " * len(piece)


def _end_of(text: str, found: re.Match[str], depth: int) -> int:
    """Where the comment or the literal that `found` opens ends, or -1."""
    start, end = found.span()
    if found["block"]:
        return _end_of_comment(text, end)
    if found["raw"]:
        closer = text.find(f'"{found["hashes"]}', end)
        return closer + 1 + len(found["hashes"]) if closer >= 0 else -1
    if not found["string"]:
        return end
    plain = _STRING.match(text, start)
    has_code = plain and "{" in plain[0] and _INTERPOLATES.search(text, max(0, start - 80), start)
    if has_code and depth < _DEEPEST_INTERPOLATION:
        return _end_of_interpolated(text, end, depth + 1)
    return plain.end() if plain else -1


def _end_of_comment(text: str, at: int) -> int:
    """Where the block comment that is open at `at` ends, or -1."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, at):
        depth += 1 if mark[0] == "/-" else -1
        if not depth:
            return mark.end()
    return -1


def _end_of_interpolated(text: str, at: int, depth: int) -> int:
    """Where the string that is open at `at` ends, or -1. Its `{…}` can hold strings of its own."""
    while words := _UP_TO_CODE.match(text, at):
        at, braces = words.end(), 1
        if text[at - 1] == '"':
            return at
        while braces:
            found = _HIDES_TEXT_OR_BRACE.search(text, at)
            if found is None or (at := _end_of(text, found, depth)) < 0:
                return -1
            braces += (found[0] == "{") - (found[0] == "}")
    return -1


def _without_quotations(code: str) -> str:
    """Blanks the inside of each `` `(…) ``: a theorem there is a macro's output, and no theorem."""
    if (first := code.find("`(")) < 0:
        return code
    opened: list[int | None] = []  # Where each open quotation's inside starts, or None for a `(`.
    insides: list[tuple[int, int]] = []
    for found in _PARENTHESIS.finditer(code, first):
        if found[0] != ")":
            opened.append(found.end() if found[0] == "`(" else None)
        elif opened and (start := opened.pop()) is not None:
            while insides and insides[-1][0] > start:
                insides.pop()
            insides.append((start, found.start()))
    pieces: list[str] = []
    at = 0
    for start, end in insides:
        pieces += code[at:start], _blank(code[start:end])
        at = end
    return "".join([*pieces, code[at:]])

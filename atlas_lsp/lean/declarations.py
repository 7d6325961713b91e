"""Finds the theorems in Lean text, with their names and their statements."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp._lazy import regex
from atlas_lsp.lean.ending import end_of_statement, outside_brackets
from atlas_lsp.lean.tokens import (
    NAME,
    LeanError,
    Uncommented,
    tokens_in,
    without_comments,
)

THEOREMS = ("theorem", "lemma")
_OTHERS_WITH_A_GOAL = ("def", "example", "instance")
# Each of these starts a new command, and so no statement holds one.
COMMANDS = frozenset(
    (
        *THEOREMS,
        *_OTHERS_WITH_A_GOAL,
        *("abbrev", "structure", "inductive", "class", "axiom", "opaque", "variable"),
        *("namespace", "section", "mutual", "end", "import", "universe"),
    )
)
_LAID_OUT = regex(r"(?<![\w.])(?:let|letI|have|haveI|match|by)(?![\w'])")
_MODIFIERS = regex(r"(?:\s++|@\[[^\]]*+\]|private|protected|noncomputable|nonrec)*+")
_HEADER_LINES = regex(r"(?:\s*+(?:import|open|set_option)\b[^\n]*+\n)*+")
# The start of a line that begins another command, and what leads up to the next declaration.
_AFTER_A_PROOF = regex(
    r"[\r\n](?:```|#(?:eval|check|print|reduce|exit|align|guard)|(?:open|set_option)\b"
    r"(?![^\r\n]*\bin\b)|(?:attribute|macro|macro_rules|syntax|notation|infix[lr]?|elab|alias)\s)"
    r"|[\r\n][ \t]*+(?:(?:@\[[^\]]{0,200}+\]|private|protected|noncomputable|nonrec"
    r"|(?:open|set_option)\b[^\r\n]*\bin\b)\s*+){1,8}+\Z"
)
_NOTHING_MORE = regex(r"\s*+(?::=\s*+)?(?:by\b\s*+)?(?:sorry\b\s*+)?")
_UNIVERSES = regex(r"\.\{[^}]*+\}")
_PRIORITY = regex(r"\s*+\(priority\s*+:=[^)]*+\)")
_EXIT = regex(r"(?m)^#exit\b")


class Theorem(NamedTuple):
    """A theorem of a file: its full name, and its statement or why that cannot be read.

    `proof` is all that follows the statement, with its comments blanked out.
    """

    name: str
    offset: int
    statement: str | LeanError
    proof: str


class Extract(NamedTuple):
    """The one statement in a text, and what else the text holds, as phrases such as "a comment"."""

    statement: str
    name: str
    extras: tuple[str, ...]
    proof: str


def theorems_in(text: str, keywords: Collection[str] = THEOREMS) -> Iterator[Theorem | LeanError]:
    """Each declaration of a Lean file that starts with one of `keywords`, or the file's fault."""
    source = without_comments(text)
    commands = list(_words(frozenset(keywords) | COMMANDS).finditer(source.code))
    scopes: list[str] = []  # A section is an empty name.
    stop = _EXIT.search(source.code)
    for command, limit in zip(commands, _limits(commands, source), strict=True):
        if stop and command.start() > stop.start():
            return
        word = command[0]
        if word in keywords:
            name, start = _name_after(source.text, command.end(), limit)
            full = (
                name[7:] if name.startswith("_root_.") else ".".join([*filter(None, scopes), name])
            )
            yield Theorem(name and full, command.start(), *_parts(source, name, start, limit))
        elif word in ("namespace", "section", "mutual", "end"):
            line_end = source.text.find("\n", command.end(), limit) if word != "namespace" else -1
            name, _ = _name_after(source.text, command.end(), limit if line_end < 0 else line_end)
            parts = name.split(".")
            if word != "end":
                scopes += parts if word == "namespace" else [""] * len(parts)
            elif name or scopes[-1:] == [""]:  # So that Compfiles' `snip end` closes no namespace.
                del scopes[-len(parts) :]
    if source.error:
        yield source.error


def _parts(source: Uncommented, name: str, start: int, limit: int) -> tuple[str | LeanError, str]:
    try:
        if not name:
            raise LeanError("the theorem has no name", start)
        end = _end_of_declared(source.text, start, limit)
        if end == limit:
            raise LeanError("the statement has no `:=` after it, so it may be cut short", start)
        return _tidy(source.text[start:end]), _proof(source, end, limit)
    except LeanError as error:
        return error, ""


def _proof(source: Uncommented, start: int, limit: int) -> str:
    """What follows a statement, up to the line on which something else begins."""
    after = _AFTER_A_PROOF.search(source.code, start, limit)
    return source.text[start : after.start() if after else limit]


def _end_of_declared(text: str, start: int, limit: int) -> int:
    """Where the statement after a declaration's name ends. Binders alone are no statement."""
    end = end_of_statement(text, start, limit, by_layout=True)
    if all(NAME.fullmatch(token.text) for token in outside_brackets(text, start, end)):
        raise LeanError("there is no goal", start)
    return end


def extract(text: str, keywords: Collection[str] = THEOREMS) -> Extract:
    """The statement of a text's last theorem, or else last `def`, `example` or `instance`.

    A text with none of those is a statement itself. Raises `LeanError` if it cannot be read.
    """
    source = without_comments(text)
    if source.error:
        raise source.error
    commands = list(_words(COMMANDS.union(keywords)).finditer(source.code))
    spans = list(zip(commands, _limits(commands, source), strict=True))
    theorems = [span for span in spans if span[0][0] in keywords]
    if chosen := theorems or [span for span in spans if span[0][0] in _OTHERS_WITH_A_GOAL]:
        command, limit = chosen[-1]
        first, name, start = command.start(), "", command.end()
        if priority := _PRIORITY.match(source.text, start, limit):
            start = priority.end()
        if command[0] != "example":
            name, start = _name_after(source.text, start, limit)
        end = _end_of_declared(source.text, start, limit)
    else:
        header = _HEADER_LINES.match(source.code)
        first = start = header.end() if header else 0
        name, limit = "", next((c.start() for c in commands if c.start() >= start), len(text))
        end = end_of_statement(source.text, start, limit, by_layout=False)
    proof = _proof(source, end, limit)
    extras = {
        "a comment": source.had_comment,
        "an import or another declaration": end + len(proof) < len(text)
        or not _MODIFIERS.fullmatch(source.text, 0, first),
        "other text": not _NOTHING_MORE.fullmatch(proof),
    }
    return Extract(_tidy(source.text[start:end]), name, tuple(filter(extras.get, extras)), proof)


@lru_cache(maxsize=8)
def _words(words: frozenset[str]) -> re.Pattern[str]:
    choices = "|".join(map(re.escape, sorted(words)))
    return re.compile(rf"(?<![\w.'`])(?<!`\()(?:{choices})(?![\w'!?]|\.\w)")


def _limits(commands: list[re.Match[str]], source: Uncommented) -> list[int]:
    """Where each command ends at the latest: at the start of the next."""
    return [command.start() for command in commands[1:]] + [len(source.text)] * bool(commands)


def _name_after(text: str, at: int, limit: int) -> tuple[str, int]:
    """The name that follows, without its quoting, and the offset after it and its universes."""
    token = next(tokens_in(text, at, limit), None)
    if token is None or not NAME.fullmatch(text, token.start, token.end):
        return "", at
    end = token.end
    while end < limit and text[end] in "!?":  # Part of a name to Lean, and not to a pattern.
        rest = NAME.match(text, end + 1, limit)
        end = rest.end() if rest else end + 1
    universes = _UNIVERSES.match(text, end, limit)
    name = text[token.start : end].replace("«", "").replace("»", "")
    return name, universes.end() if universes else end


def _tidy(statement: str) -> str:
    """A statement on one line, unless Lean needs its line breaks to read it."""
    laid_out = _LAID_OUT.search(statement)
    if not (laid_out or '"' in statement or "' '" in statement or "«" in statement):
        return " ".join(statement.split())
    pieces: list[str] = []
    at = 0
    for _, start, end in tokens_in(statement):
        if pieces and (gap := statement[at:start].replace("\r\n", "\n").replace("\r", "\n")):
            _, line_break, indent = gap.rpartition("\n")
            pieces.append(line_break + indent if laid_out and line_break else " ")
        pieces.append(statement[start:end])
        at = end
    return "".join(pieces)

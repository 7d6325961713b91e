"""Finds the declarations in Lean text, with their names, statements, proofs and ranges."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator
from typing import NamedTuple

from atlas_lsp.lean import MAX_CHARACTERS, MAX_NAME
from atlas_lsp.lean.commands import THEOREMS, Command, commands_in
from atlas_lsp.lean.comments import Uncommented, without_comments
from atlas_lsp.lean.ending import (
    IN_DOUBT,
    end_of_plain_statement,
    end_of_statement,
    outside_brackets,
    statement_too_long,
)
from atlas_lsp.lean.goals import as_statement
from atlas_lsp.lean.scopes import Scopes, name_after, name_too_long
from atlas_lsp.lean.tokens import WHOLE_NAME, LeanError, normalised, tokens_in

OTHERS_WITH_A_GOAL = ("def", "example", "instance")
_MAY_HAVE_NO_NAME = ("example", "instance")
_HEADER_WORDS = ("import", "open", "set_option")
_LAID_OUT = re.compile(
    r"(?=[lhmbd])(?<![\w.])(?:let|letI|let_\w++|have|haveI|match|by|do)(?![\w'])"
)
_NOTHING_MORE = re.compile(r"\s*+(?::=\s*+)?(?:by\b\s*+)?(?:sorry\b\s*+)?")
_UNIVERSES = re.compile(r"\.\{[^}]*+\}")
_PRIORITY = re.compile(r"\s*+\(priority\s*+:=[^)]*+\)")
_FENCE = re.compile(r"[\r\n]```")


class Span(NamedTuple):
    """A stretch of a text, in offsets of its characters. The end is exclusive."""

    start: int
    end: int


class Declaration(NamedTuple):
    """A declaration of a file.

    Attributes:
        keyword: The word that declares it, such as "theorem".
        name: Its name with its namespaces, or "" if it has none.
        statement: Its section variables, binders, colon and goal, or why they cannot be read.
        proof: All that follows the statement, with its comments blanked out.
        span: The whole of it, from its doc comment or its first modifier to the end of its proof.
        name_span: Its name as written, or its keyword if it has none.
        statement_span: Its own binders, colon and goal. It is empty if those cannot be read.
    """

    keyword: str
    name: str
    statement: str | LeanError
    proof: str
    span: Span
    name_span: Span
    statement_span: Span


class Extract(NamedTuple):
    """The one statement in a text, and what else the text holds, as phrases such as "a comment"."""

    statement: str
    name: str
    extras: tuple[str, ...]
    proof: str


class LeanFile:
    """The commands of a Lean text. `keywords` are the words that declare a theorem in it."""

    def __init__(self, text: str, keywords: Collection[str] = THEOREMS) -> None:
        self.text = text
        self.keywords = keywords
        self.source = without_comments(text)
        self.commands = commands_in(self.source.code, keywords)
        exits = (at for at, command in enumerate(self.commands) if command.word == "#exit")
        if (exit_at := next(exits, None)) is not None:
            del self.commands[exit_at + 1 :]
            self.source = self.source._replace(error=None)

    def theorems(self) -> Iterator[Declaration | LeanError]:
        """Each theorem in turn, and then the fault that keeps the rest from being read, if any."""
        for one in self.declarations(self.keywords):
            if isinstance(one, Declaration) and isinstance(one.statement, str) and not one.proof:
                cause = "the statement has no `:=` after it, so it may be cut short"
                yield one._replace(statement=LeanError(cause, one.statement_span.start))
            else:
                yield one

    def declarations(self, words: Collection[str]) -> Iterator[Declaration | LeanError]:
        """As `theorems`, for the declarations with these keywords. They need no `:=`."""
        scopes = Scopes(self.source)
        for command in self.commands:
            if command.word in words:
                yield self._declaration(command, scopes)
            try:
                scopes.follow(command)
            except LeanError as error:
                yield error
                return
        if self.source.error:
            yield self.source.error

    def _declaration(self, command: Command, scopes: Scopes) -> Declaration:
        source, word = self.source, command.word
        limit = _before_a_fence(source, command.word_end, command.limit)
        at = _after(_PRIORITY, source.text, command.word_end, limit)
        name, name_end = ("", at) if word == "example" else name_after(source.text, at, limit)
        name_span = Span(command.word_start, command.word_end)
        if name:
            name, name_span = scopes.full_name(name), _trimmed(source.text, at, name_end)
        start = _after(_UNIVERSES, source.text, name_end, limit)
        statement: str | LeanError
        try:
            if len(name) > MAX_NAME:
                name = ""
                raise name_too_long(name_span.start)
            if not name and word not in _MAY_HAVE_NO_NAME:
                raise LeanError("the theorem has no name", start)
            end = _end_of_declared(source, start, limit)
            if end == limit < command.limit:
                raise LeanError(IN_DOUBT, limit)
            statement = _with_variables(_tidy(source.text[start:end]), scopes, start)
            proof = source.text[end:limit]
        except LeanError as error:
            statement, proof, end = error, "", start
        last = end + len(rest) if (rest := proof.rstrip()) else None
        whole = Span(
            self._start_of(command), last or _trimmed(source.text, command.start, limit).end
        )
        own = _trimmed(source.text, start, end)
        return Declaration(word, name, statement, proof, whole, name_span, own)

    def _start_of(self, command: Command) -> int:
        """Where a declaration's doc comment starts, or else its first modifier."""
        at, comments = command.start, self.source.comments
        for index in reversed(range(bisect_left(comments, (at, at)))):
            start, end = comments[index]
            if self.text[end:at].strip():
                break
            if self.text.startswith("/--", start):
                return start
            at = start
        return command.start


def extract(text: str, keywords: Collection[str] = THEOREMS) -> Extract:
    """The statement of a text's last theorem, or else last `def`, `example` or `instance`.

    A text with none of those is a statement itself. Raises `LeanError` if it cannot be read.
    """
    if "⊢" in text and (goal := as_statement(text)):
        found = _extract(goal, keywords)
        return found._replace(extras=(*found.extras, "a goal as Lean prints it"))
    return _extract(text, keywords)


def _extract(text: str, keywords: Collection[str]) -> Extract:
    file = LeanFile(text, keywords)
    source, words = file.source, {command.word for command in file.commands}
    if source.error:
        raise source.error
    wanted = words.intersection(keywords) or words.intersection(OTHERS_WITH_A_GOAL)
    if wanted:
        *_, last = file.declarations(wanted)
        if isinstance(last, LeanError):
            raise last
        if isinstance(last.statement, LeanError):
            raise last.statement
        statement, name, proof = last.statement, last.name, last.proof
        start, end = last.span
    else:
        start, limit = _after_the_header(file)
        end = _before_a_fence(source, start, limit)
        cut = end_of_statement(source.code, start, end, by_layout=False)
        statement, name, proof = _tidy(source.text[start:cut]), "", source.text[cut:end]
    extras = {
        "a comment": bool(source.comments),
        "an import or another declaration": bool((source.text[:start] + source.text[end:]).strip()),
        "other text": not _NOTHING_MORE.fullmatch(proof),
    }
    return Extract(statement, name, tuple(filter(extras.get, extras)), proof)


def _after_the_header(file: LeanFile) -> Span:
    """Where a statement with no keyword is: after any lines of `import`, `open` or `set_option`."""
    code, at = file.source.code, 0
    for command in file.commands:
        is_next = not code[at : command.start].strip()
        line_end = code.find("\n", command.word_end, command.limit)
        if not (is_next and command.word in _HEADER_WORDS and line_end >= 0):
            return Span(at, command.start)
        at = line_end + 1
    return Span(at, len(code))


def _end_of_declared(source: Uncommented, start: int, limit: int) -> int:
    """Where the statement after a declaration's name ends. Binders alone are no statement."""
    if end := end_of_plain_statement(source.code, start, limit):
        return end
    end = end_of_statement(source.code, start, limit, by_layout=True)
    if all(WHOLE_NAME.fullmatch(token.text) for token in outside_brackets(source.code, start, end)):
        raise LeanError("there is no goal", start)
    return end


def _with_variables(statement: str, scopes: Scopes, offset: int) -> str:
    if isinstance(variables := scopes.variables, LeanError):
        raise variables
    if not variables.declared and len(statement) <= MAX_CHARACTERS:
        return statement
    try:
        whole = f"{variables.binders_for(statement)} {statement}".lstrip()
    except LeanError as error:
        raise LeanError(error.cause, offset) from None
    if len(whole) > MAX_CHARACTERS:
        raise statement_too_long(offset)
    return whole


def _before_a_fence(source: Uncommented, start: int, limit: int) -> int:
    """Where the code ends, if it is in a block of Markdown."""
    fence = source.code.find("`", start, limit) >= 0 and _FENCE.search(source.code, start, limit)
    return fence.start() if fence else limit


def _after(optional: re.Pattern[str], text: str, at: int, limit: int) -> int:
    found = optional.match(text, at, limit)
    return found.end() if found else at


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end].rstrip()
    return Span(start + len(piece) - len(piece.lstrip()), start + len(piece))


def _tidy(statement: str) -> str:
    """A statement on one line, unless Lean needs its line breaks to read it."""
    statement = normalised(statement)
    laid_out = ("\n" in statement or "\r" in statement) and _LAID_OUT.search(statement)
    if not (laid_out or '"' in statement or "' '" in statement or "«" in statement):
        is_tidy = statement.isprintable() and "  " not in statement  # It has only single spaces.
        return statement.strip() if is_tidy else " ".join(statement.split())
    pieces: list[str] = []
    at = 0
    for _, start, end in tokens_in(statement):
        if pieces and (gap := statement[at:start].replace("\r\n", "\n").replace("\r", "\n")):
            _, line_break, indent = gap.rpartition("\n")
            pieces.append(line_break + indent if laid_out and line_break else " ")
        pieces.append(statement[start:end])
        at = end
    return "".join(pieces)

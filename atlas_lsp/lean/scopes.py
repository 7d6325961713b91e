"""Follows the namespaces, sections and section variables of a file, command by command."""

import re
from typing import NamedTuple

from atlas_lsp.lean import MAX_NAME, MAX_NESTING
from atlas_lsp.lean.commands import DEFINITIONS, NOTATIONS, Command, only_for_the_next
from atlas_lsp.lean.comments import Uncommented
from atlas_lsp.lean.tokens import WHOLE_NAME, LeanError, normalised, tokens_in
from atlas_lsp.lean.variables import Variables

_CHANGES_VARIABLES = frozenset(("variable", "include", "omit", *NOTATIONS))
_ROOT = "_root_."
# Most names are this simple, and then need no tokens and no normalising.
_PLAIN_NAME = re.compile(r" ++([A-Za-z_][A-Za-z0-9_]*+(?:\.[A-Za-z_][A-Za-z0-9_]*+)*+)(?=[ \r\n])")


class _Scope(NamedTuple):
    namespace: str  # With its last dot.
    is_namespace: bool
    variables: Variables | LeanError  # An error holds until its section ends.


class Scopes:
    """What the commands so far mean for the next declaration."""

    def __init__(self, source: Uncommented) -> None:
        self._source = source
        self._open = [_Scope("", is_namespace=False, variables=Variables())]
        self._for_the_next: Variables | LeanError | None = None  # After `variable … in`.
        self._constants: set[str] = set()

    @property
    def variables(self) -> Variables | LeanError:
        """The section variables in scope, or why they cannot be read."""
        return self._open[-1].variables if self._for_the_next is None else self._for_the_next

    def full_name(self, name: str) -> str:
        """A declared name with its namespaces."""
        return name[len(_ROOT) :] if name.startswith(_ROOT) else self._open[-1].namespace + name

    def follow(self, command: Command) -> None:
        """Takes note of a command. Raises `LeanError` if the scopes nest past the limit."""
        word, scoped = command.word, only_for_the_next(self._source.code, command)
        if word in _CHANGES_VARIABLES:
            variables = self._changed(command, scoped or command.limit)
            if scoped:
                self._for_the_next = variables
            else:
                self._open[-1] = self._open[-1]._replace(variables=variables)
        elif word in ("namespace", "section", "mutual", "end"):
            self._enter_or_leave(command)
        elif word in DEFINITIONS:
            self._constants.add(name_after(self._source.text, command.word_end, command.limit)[0])
        if not scoped:
            self._for_the_next = None

    def _changed(self, command: Command, end: int) -> Variables | LeanError:
        variables, text = self.variables, normalised(self._source.text[command.word_end : end])
        if isinstance(variables, LeanError):
            return variables
        try:
            if command.word in NOTATIONS:
                return variables.with_notation(text)
            if command.word == "variable":
                return variables.declare(text, self._constants)
            return variables.include(text) if command.word == "include" else variables.omit(text)
        except LeanError as error:
            cause = f"its section variables cannot be read, as {error.cause}"
            return LeanError(cause, command.word_start)

    def _enter_or_leave(self, command: Command) -> None:
        text, word, limit = self._source.text, command.word, command.limit
        line_end = text.find("\n", command.word_end, limit) if word != "namespace" else -1
        name, _ = name_after(text, command.word_end, limit if line_end < 0 else line_end)
        parts = name.split(".")
        if word == "end":
            # A bare `end` closes no namespace, and so neither does Compfiles' `snip end`.
            if name or not self._open[-1].is_namespace:
                del self._open[max(1, len(self._open) - len(parts)) :]
            return
        if len(self._open) + len(parts) > MAX_NESTING + 1:
            cause = f"namespaces and sections nest deeper than the limit of {MAX_NESTING} levels"
            raise LeanError(cause, command.word_start)
        if len(name) > MAX_NAME:
            raise name_too_long(command.word_start)
        for part in parts:
            outer, is_namespace = self._open[-1], word == "namespace"
            namespace = f"{outer.namespace}{part}." if is_namespace else outer.namespace
            self._open.append(_Scope(namespace, is_namespace, outer.variables))


def name_after(text: str, at: int, limit: int) -> tuple[str, int]:
    """The name that follows, without its « and », and where it ends. It is "" if there is none."""
    if plain := _PLAIN_NAME.match(text, at, limit):
        return plain[1], plain.end()
    token = next(tokens_in(text, at, limit), None)
    if token is None or not WHOLE_NAME.fullmatch(text, token.start, token.end):
        return "", at
    return normalised(text[token.start : token.end]).replace("«", "").replace("»", ""), token.end


def name_too_long(offset: int = 0) -> LeanError:
    """The error for a name that is past the limit."""
    return LeanError(f"a name is longer than the limit of {MAX_NAME:,} characters", offset)

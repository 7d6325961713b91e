"""Finds the end of a broken record that holds a secret: a value that must never be shown.

The record's brackets cannot be trusted, and an object inside the secret can look like the next
record. So an object counts as the next record only if the text on both sides of it agrees.
"""

import re

from atlas_lsp.text.record import KEY, REJECTED, skip_value

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\r\n]++|\\.)*+"|[\[\]{}]')
_CLOSER = re.compile(r"\]")
_SEPARATOR = re.compile(r"[\s,]*+")
_NO_VALUE_YET = re.compile(r"[\s:\[]*+")
_END_OF_FILE = re.compile(r"\s*+\}\s*+\Z")
_INDENT = re.compile(r"(?:\A|[\r\n])([ \t]*+)\Z")
_LONGEST_INDENT = 200


class Secret:
    """The text from the withheld key at `at` on, in the broken record that begins at `start`."""

    def __init__(self, text: str, start: int, at: int) -> None:
        self._text = text
        self._value = at
        self._indent = _indent(text, start)
        self._counted = at  # The brackets up to here have been counted.
        self._lists = self._objects = 0  # How many that were opened since the key are still open.
        self._is_closed = False  # Whether the record's own closing brace has been met.
        self._rejected_until = at

    def may_end_at(self, start: int) -> bool:
        """Whether the object at `start` is the next record. Call it for each object in order."""
        text = self._text
        if start < self._rejected_until or _NO_VALUE_YET.fullmatch(text, self._value, start):
            return False
        indent = _indent(text, start)
        if self._indent is not None and (indent is None or len(indent) > len(self._indent)):
            return False
        self._count_up_to(start)
        if not self._is_closed and (self._lists > 0 or (self._objects > 0 and indent is None)):
            return False
        at = _after_objects(text, start)
        if at == start:  # It is broken too, so only its layout can speak for it.
            return self._indent is not None
        if text.startswith(("{", "/", "#", "<", "=", ">", "|"), at) or _ends_list(text, at):
            return True
        self._rejected_until = at
        return False

    def _count_up_to(self, end: int) -> None:
        for found in _STRING_OR_BRACKET.finditer(self._text, self._counted, end):
            self._lists += (found[0] == "[") - (found[0] == "]")
            self._objects += (found[0] == "{") - (found[0] == "}")
            self._is_closed |= self._objects < 0
        self._counted = end

    def end_of_list(self) -> int:
        """Where the file's list closes, if this record is its last. Otherwise the end of it all."""
        closers = _CLOSER.finditer(self._text, self._value)
        ends = (found.start() for found in closers if _ends_list(self._text, found.start()))
        return next(ends, len(self._text))


def _ends_list(text: str, at: int) -> bool:
    """Whether a list closes at `at`, and the file then ends as it should."""
    if not text.startswith("]", at):
        return False
    at += 1
    try:
        while member := KEY.match(text, at):
            at = skip_value(text, member.end())[1]
    except REJECTED:
        return False
    return bool(_END_OF_FILE.match(text, at))


def _after_objects(text: str, at: int) -> int:
    """Where the run of sound objects that starts at `at` stops."""
    try:
        while text.startswith("{", at):
            separator = _SEPARATOR.match(text, skip_value(text, at)[1])
            assert separator
            at = separator.end()
    except REJECTED:
        pass
    return at


def _indent(text: str, at: int) -> str | None:
    """The white space before an offset, if that is all that its line has before it."""
    found = _INDENT.search(text, max(0, at - _LONGEST_INDENT), at)
    return found and found[1]

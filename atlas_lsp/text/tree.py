"""A tolerant JSON parser: it notes the first fault and goes on, so half-typed text has a tree."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any, Literal

from atlas_lsp.text import faults, spread
from atlas_lsp.text.faults import Fault

Path = tuple[str | int, ...]
Span = tuple[int, int]
NodeType = Literal["object", "list", "string", "literal", "missing"]

COMMENT = r"//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)|\#[^\r\n]*+"
CONFLICT = r"(?:<{7}|={7}|>{7}|\|{7})[^\r\n]*+"
TOKEN = re.compile(
    rf"""(?x)[ \t\r\n]*+(?:
        (?P<string>"(?:[^"\\\r\n]++|\\[^\r\n])*+")
      | (?P<mark>[\[\]{{}}:,])
      | (?P<unclosed>"[^\r\n]*+)
      | (?P<comment>{COMMENT})
      | (?P<conflict>{CONFLICT})
      | (?P<single>'(?:[^'\\\r\n]++|\\[^\r\n])*+'?)
      | (?P<curly>[“”„‘’][^“”‘’"\r\n]*+[“”‘’"]?)
      | (?P<word>[^\[\]{{}}:," \t\r\n]++)
      | (?P<end>\Z))"""
)
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_NOISE = {"comment": faults.COMMENT, "conflict": faults.CONFLICT}
_BAD_STRINGS = {
    "unclosed": faults.UNCLOSED_STRING,
    "single": faults.SINGLE_QUOTES,
    "curly": faults.CURLY_QUOTES,
}
_STOPS = ("}", "]", "end")
_NO_VALUE = (*_STOPS, ",", ":")


class Node:
    """A value and its span. The members of an object are its children, each with a `key`."""

    __slots__ = ("children", "closed", "end", "key", "scalar", "start", "type")

    def __init__(self, node_type: NodeType, start: int, end: int, scalar: Any = None) -> None:
        self.type = node_type
        self.start = start
        self.end = end
        self.scalar = scalar
        self.key: Node | None = None
        self.children: list[Node] = []
        self.closed = True

    @property
    def name(self) -> str:
        """The key of an object's member, and "" for any other node."""
        return self.key.scalar if self.key else ""

    @property
    def span(self) -> Span:
        """Where the value is, without its key."""
        return self.start, self.end

    @property
    def outer_start(self) -> int:
        """Where the node starts, counting its key if it has one."""
        return (self.key or self).start

    @property
    def value(self) -> Any:
        """The node as Python data. A member whose value is missing is left out."""
        if self.type == "object":
            return {c.name: c.value for c in self.children if c.type != "missing"}
        return [child.value for child in self.children] if self.type == "list" else self.scalar

    def find(self, path: Path) -> "Node | None":
        """The node at `path`. Of two equal keys the last counts, as in `json.loads`."""
        node = self
        for step in path:
            if isinstance(step, int):
                found = node.children[step : step + 1] if node.type == "list" else []
            else:
                found = [child for child in node.children if child.key and child.name == step]
            if not found:
                return None
            node = found[-1]
        return node

    def steps(self) -> Iterator[tuple[str | int, "Node"]]:
        """Each child, with the key or index that leads to it."""
        for index, child in enumerate(self.children):
            yield child.name if child.key else index, child

    def descend(self, offset: int) -> tuple[Path, "Node"]:
        """The innermost node whose key or value touches `offset`."""
        path: list[str | int] = []
        node = self
        while node.start <= offset:
            index = bisect_right(node.children, offset, key=lambda child: child.outer_start) - 1
            if index < 0 or offset > node.children[index].end:
                break
            node = node.children[index]
            path.append(node.name if node.key else index)
        return tuple(path), node


def parse(
    text: str, start: int = 0, end: int | None = None, *, depth: int = 0, whole: bool = False
) -> tuple[Node, Fault | None]:
    """The tree of one value in `text[start:end]`, and its first fault if it has one.

    `depth` is how deeply the value is already nested. With `whole`, nothing may follow it.
    """
    parser = _Parser(text, start, len(text) if end is None else end)
    if whole and parser.token == "end":
        parser.note(faults.EMPTY, 0, 0)
    root = parser.value(depth)
    if whole and parser.token != "end":
        parser.note_token(faults.AFTER_THE_END)
    if not whole and parser.fault and parser.fault.start >= root.end > root.start and root.closed:
        return root, None  # The parser reads one token ahead.
    return root, parser.fault


class _Parser:
    def __init__(self, text: str, start: int, limit: int) -> None:
        self.text = text
        self.limit = limit
        self.fault: Fault | None = None
        self.token = ""
        self.start = self.end = self.previous_end = start
        self.advance()

    def note(self, cause: str, start: int, end: int) -> None:
        self.fault = self.fault or Fault(cause, start, end)

    def note_token(self, cause: str) -> None:
        if self.token == "word" and not self.text[self.start].isprintable():
            cause = faults.character_cause(self.text[self.start])
        self.note(cause, self.start, self.end)

    def advance(self) -> None:
        self.previous_end = self.end
        while True:
            token = TOKEN.match(self.text, self.end, self.limit)
            assert token and token.lastgroup
            self.start, self.end = token.span(token.lastgroup)
            self.token = token["mark"] or token.lastgroup
            if self.token not in _NOISE:
                return
            self.note_token(_NOISE[self.token])

    def value(self, depth: int) -> Node:
        if self.token in ("{", "["):
            return self.container(depth + 1)
        if self.token in _NO_VALUE:
            self.note(faults.MISSING_VALUE, max(0, self.previous_end - 1), self.previous_end)
            return Node("missing", self.previous_end, self.previous_end)
        node = self.word() if self.token == "word" else self.string()
        self.advance()
        if node.type == "string" and self.start == node.end and self.token in ("word", "single"):
            self.note(faults.STRAY_QUOTE, node.start, node.end)
        return node

    def word(self) -> Node:
        word = self.text[self.start : self.end]
        if not _LITERAL.fullmatch(word):
            self.note_token(faults.word_cause(word))
        elif len(digits := word.lstrip("-")) > faults.MAX_DIGITS and digits.isdigit():
            self.note_token(faults.TOO_MANY_DIGITS)
        else:
            return Node("literal", self.start, self.end, json.loads(word))
        return Node("literal", self.start, self.end)

    def string(self) -> Node:
        raw = self.text[self.start : self.end]
        node = Node("string", self.start, self.end, raw[1:-1])
        if self.token in _BAD_STRINGS:
            self.note_token(_BAD_STRINGS[self.token])
            if self.token == "unclosed":
                node.scalar, node.closed = raw[1:], False
        elif "\\" in raw or not raw.isprintable():
            try:
                node.scalar = json.loads(raw)
            except json.JSONDecodeError as error:
                char, at = raw[error.pos], self.start + error.pos
                cause = faults.character_cause(char) if char < " " else faults.BAD_ESCAPE
                self.note(cause, at, at + 1)
        return node

    def container(self, depth: int) -> Node:
        is_object = self.token == "{"
        node = Node("object" if is_object else "list", self.start, self.end)
        if depth > faults.MAX_DEPTH:
            self.fault = Fault(faults.TOO_DEEP, self.start, self.end)
            self.end = self.limit
        self.advance()
        comma: Span | None = None
        while self.token not in _STOPS:
            if self.token in (",", ":"):
                if self.token == ":":
                    self.note_token(faults.UNEXPECTED)
                elif comma or not node.children:
                    self.note_token(faults.EXTRA_COMMA)
                comma = self.start, self.end
                self.advance()
                continue
            if node.children and not comma:
                self.note_missing_comma(node.children[-1])
            child = self.member(depth) if is_object else self.value(depth)
            if not is_object and self.token == ":" and child.type == "string":
                # That was the next key of the object around this list.
                self.note(faults.UNCLOSED_LIST, node.start, node.start + 1)
                self.end = node.children[-1].end if node.children else node.start + 1
                self.advance()
                node.end, node.closed = self.previous_end, False
                return node
            node.children.append(child)
            comma = None
        node.closed = self.token == ("}" if is_object else "]")
        if node.closed:
            if comma:
                self.note(faults.TRAILING_COMMA, *comma)
            self.advance()
        else:
            cause = faults.UNCLOSED_OBJECT if is_object else faults.UNCLOSED_LIST
            self.note(cause, node.start, node.start + 1)
        node.end = self.previous_end
        return node

    def note_missing_comma(self, before: Node) -> None:
        if self.token == "word" and not _LITERAL.fullmatch(self.text, self.start, self.end):
            self.note_token(faults.UNEXPECTED)
        start = before.end - 1 if before.type in ("object", "list") else before.start
        self.note(faults.MISSING_COMMA, start, before.end)

    def spread_string(self, key: Node) -> Node | None:
        """Reads a member's value if it is a string that runs over several lines."""
        end = None
        if spread.is_plain_key(self.text, key.start, self.start):
            end = spread.spread_at(self.text, self.start, self.limit).end
        if end is None:
            return None
        self.end = end
        self.note(faults.SPREAD_STRING, self.start, end)
        node = Node("string", self.start, end, spread.text_of(self.text[self.start : end]))
        self.advance()
        return node

    def member(self, depth: int) -> Node:
        if self.token in ("{", "[", "word"):
            self.note_token(faults.BARE_KEY)
        key = self.value(depth)
        if key.type != "string":
            name = self.text[key.start : key.end] if key.type == "literal" else ""
            key = Node("string", key.start, key.end, name)
        if self.token == ":":
            self.advance()
            node = self.spread_string(key) or self.value(depth)
        else:
            self.note(faults.MISSING_COLON, key.start, key.end)
            node = Node("missing", key.end, key.end)
        node.key = key
        return node

"""The unit of all work: one item of a file's list, with its own text."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from atlas_lsp.source.faults import Fault
from atlas_lsp.source.tree import Node, Path, Span, parse

Scan = Callable[[str, int], tuple[Any, int]]

RECORD_DEPTH = 2  # A record sits in a list in the top-level object.
SPACE = re.compile(r"[ \t\r\n]*+")
KEY = re.compile(r'[ \t\r\n]*+[{,][ \t\r\n]*+("(?:[^"\\]++|\\.)*+")[ \t\r\n]*+:[ \t\r\n]*+')
_ITEM = re.compile(r"[ \t\r\n]*+[\[,][ \t\r\n]*+(?!\])")
_WORTH_A_TREE = 4096


def scanner(decoder: json.JSONDecoder) -> Scan:
    """The standard decoder's C scanner: a text and an offset in, a value and its end out."""
    scan: Scan = vars(decoder)["scan_once"]
    return scan


skip_value = scanner(json.JSONDecoder())


class Layout(NamedTuple):
    """Where a file keeps its records. With no `key`, the file is one piece."""

    file: str
    key: str = ""
    id_key: str = ""
    noun: str = "record"
    # Keys that can open a record and no object nested in one: reading resumes at them.
    openers: tuple[str, ...] = ()


class Record:
    """Offsets are relative to `text`, so a record outlives the edits around it.

    `text` runs up to the next record. The rest of a file, its *shell*, is a record too.
    A `broken` record has only a guessed `value`; a sound one may still have a `fault` after it.
    """

    __slots__ = (
        "_tree",
        "broken",
        "fault",
        "is_shell",
        "layout",
        "objects",
        "reach",
        "repeats_key",
        "text",
        "value",
    )

    def __init__(
        self, layout: Layout, text: str, value: Any, objects: Sequence[dict[str, Any]]
    ) -> None:
        self.layout = layout
        self.text = text
        self.value = value
        self.objects = objects  # Every object in `value`, at any depth.
        self.fault: Fault | None = None
        self.reach = 0  # How far the reader looked in order to recover.
        self.broken = self.repeats_key = self.is_shell = False
        self._tree: Node | None = None

    @property
    def id(self) -> str | None:
        found = self.value.get(self.layout.id_key) if type(self.value) is dict else None
        return found if found and type(found) is str and not self.is_shell else None

    def parse(self) -> tuple[Node, Fault | None]:
        start = int(self.is_shell and self.text.startswith("\ufeff"))
        depth = 0 if self.is_shell else RECORD_DEPTH
        return parse(self.text, start, depth=depth, whole=self.is_shell)

    @property
    def tree(self) -> Node:
        if self._tree is None:
            self._tree = self.parse()[0]
        return self._tree

    def span(self, path: Path, *, key: bool = False) -> Span:
        """Where the value at `path` is, or its key. Failing that, the nearest thing above it."""
        awkward = self.broken or self.repeats_key or self.is_shell
        if not awkward and len(self.text) < _WORTH_A_TREE and (found := self._skim(path, key)):
            return found
        while (node := self.tree.find(path)) is None:
            path = path[:-1]
        return node.key.span if key and node.key else node.span

    def _skim(self, path: Path, key: bool) -> Span | None:
        """`span` for sound text, with the C scanner stepping over what is not asked for."""
        text, at = self.text, 0
        member = None
        for step in path:
            if isinstance(step, int):
                member = None
                for index in range(step + 1):
                    if not (item := _ITEM.match(text, skip_value(text, at)[1] if index else at)):
                        return None
                    at = item.end()
                continue
            wanted = f'"{step}"'
            while (member := KEY.match(text, at)) and member[1] != wanted:
                at = skip_value(text, member.end())[1]
            if not member or "\\" in step:
                return None
            at = member.end()
        return member.span(1) if key and member else (at, skip_value(text, at)[1])

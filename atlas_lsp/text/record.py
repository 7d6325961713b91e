"""Records: the items of a file's list, each of which is read and checked on its own."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from atlas_lsp.text.faults import Fault
from atlas_lsp.text.file_kind import EACH, FileKind, as_pattern
from atlas_lsp.text.tree import Node, Path, Span, parse

Scan = Callable[[str, int], tuple[Any, int]]

REJECTED = (StopIteration, ValueError, RecursionError)  # What the C scanner raises at bad text.
RECORD_DEPTH = 2  # A record sits in a list in the top-level object.
SPACE = re.compile(r"[ \t\r\n]*+")
KEY = re.compile(r'[ \t\r\n]*+[{,][ \t\r\n]*+("(?:[^"\\]++|\\.)*+")[ \t\r\n]*+:[ \t\r\n]*+')
_COLON = re.compile(r"[ \t\r\n]*+:[ \t\r\n]*+")
_ITEM = re.compile(r"[ \t\r\n]*+[\[,][ \t\r\n]*+(?!\])")
_FIRST_STRING = re.compile(r'\{\s*+"(\w++)": ?+("[^"\\]++")')
_WORTH_A_TREE = 4096  # From this length on, a record is parsed once and not skimmed each time.


def scanner(decoder: json.JSONDecoder) -> Scan:
    """The standard decoder's C scanner: a text and an offset in, a value and its end out."""
    scan: Scan = vars(decoder)["scan_once"]
    return scan


skip_value = scanner(json.JSONDecoder())


class Record:
    """One item of a file's list, with its own text, which runs up to the next record.

    Offsets are relative to `text`, so a record outlives the edits around it. The rest of a file,
    its *envelope*, is a record too. A `broken` record has only a guessed `value`. A sound one may
    still have a `fault` after it. Nothing is guessed from `secret_from` on, where a withheld value
    starts whose end cannot be told.
    """

    __slots__ = (
        "_tree",
        "broken",
        "fault",
        "is_envelope",
        "kind",
        "lookahead",
        "objects",
        "repeats_key",
        "secret_from",
        "text",
        "value",
        "withheld_keys",
    )

    def __init__(
        self,
        kind: FileKind[Any],
        withheld_keys: frozenset[str],
        text: str,
        value: Any,
        objects: Sequence[dict[str, Any]],
    ) -> None:
        self.kind = kind
        self.withheld_keys = withheld_keys  # In their plain spelling.
        self.text = text
        self.value = value
        self.objects = objects  # Every object in `value`, at any depth.
        self.fault: Fault | None = None
        self.lookahead = 0  # How far the reader looked in order to recover.
        self.broken = self.repeats_key = self.is_envelope = False
        self.secret_from: int | None = None
        self._tree: Node | None = None

    @property
    def id(self) -> str | None:
        """The record's id, if it has one that is a string and not empty."""
        found = self.value.get(self.kind.id_key) if type(self.value) is dict else None
        return found if found and type(found) is str and not self.is_envelope else None

    def pattern(self, path: Path = ()) -> Path:
        """A path in this record as a pattern from the top of its file."""
        return as_pattern(path if self.is_envelope else (self.kind.list_key, EACH, *path))

    def parse(self) -> tuple[Node, Fault | None]:
        """Runs the tolerant parser, for the tree and the first fault. The tree is kept."""
        start = int(self.is_envelope and self.text.startswith("\ufeff"))
        depth = 0 if self.is_envelope else RECORD_DEPTH
        root, fault = parse(self.text, start, depth=depth, whole=self.is_envelope)
        if self.secret_from is not None:
            root, _ = parse(self.text, start, self.secret_from, depth=depth)
        self._tree = root
        return root, fault

    @property
    def tree(self) -> Node:
        """The record's nodes with their spans, parsed when first asked for."""
        return self._tree or self.parse()[0]

    def id_span(self) -> Span | None:
        """Where the record's id is, if it has one."""
        # Nearly always it is the first member, and one match finds it.
        first = None if self.broken or self.repeats_key else _FIRST_STRING.match(self.text)
        if first and first[1] == self.kind.id_key and not self.is_envelope:
            return first.span(2)
        return self.span((self.kind.id_key,)) if self.id else None

    def span(self, path: Path, *, on_key: bool = False) -> Span:
        """Where the value at `path` is, or its key. Failing that, the nearest thing above it."""
        needs_tree = self.broken or self.repeats_key or self.is_envelope
        if (
            not needs_tree
            and len(self.text) < _WORTH_A_TREE
            and (found := self._skim(path, on_key=on_key))
        ):
            return found
        while (node := self.tree.find(path)) is None:
            path = path[:-1]
        return node.key.span if on_key and node.key else node.span

    def _search(self, step: str | int, *, on_key: bool) -> Span | None:
        """`span` for a key of the record itself, where its text holds that word only once."""
        text, key = self.text, f'"{step}"'
        is_own = type(self.value) is dict and step in self.value
        if not is_own or "\\" in text or text.count(key) != 1:
            return None
        start = text.index(key)
        if on_key:
            return start, start + len(key)
        colon = _COLON.match(text, start + len(key))
        return colon and (colon.end(), skip_value(text, colon.end())[1])

    def _skim(self, path: Path, *, on_key: bool) -> Span | None:
        """`span` for sound text, with the C scanner stepping over what is not asked for."""
        text, at = self.text, 0
        if len(path) == 1 and (found := self._search(path[0], on_key=on_key)):
            return found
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
        return member.span(1) if on_key and member else (at, skip_value(text, at)[1])

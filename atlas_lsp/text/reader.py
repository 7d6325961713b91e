"""Reads records with the standard C scanner, and recovers from those that it rejects."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any, NoReturn

from atlas_lsp.text import faults
from atlas_lsp.text.faults import Fault
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.keys import find_value_of
from atlas_lsp.text.record import KEY, RECORD_DEPTH, REJECTED, SPACE, Record, scanner, skip_value
from atlas_lsp.text.recovery import Secret
from atlas_lsp.text.spread import members_in
from atlas_lsp.text.tree import COMMENT, CONFLICT, Node, parse

# What may stand between two records, and the near misses that leave both of them sound.
_GAP = re.compile(r"[ \t\r\n]*+(?:,[ \t\r\n]*+(?=[^\],/#<=>|])|(?=\]))")
_GAP_PIECE = re.compile(rf"(?P<comma>,)|(?P<comment>{COMMENT})|(?P<conflict>{CONFLICT})")
_LOOSE_GAP = re.compile(rf"(?:[ \t\r\n,]++|(?>{COMMENT})|{CONFLICT})*+")
_OPENING = re.compile(r"""(:[ \t]*+)?(\{)\s*+["'“”]?(\w*+)""")
_FIRST_KEY = re.compile(r'\{[ \t\r\n]*+"(\w+)"')
# An edit re-reads a record or two, so batches start only after this many characters.
BATCH_AFTER = 2048
BATCH_CHARS = 1 << 15
_ALL_BUT_MARKS = bytes(range(256)).translate(None, b":[{\0")


class _Uncounted(str):
    """A text that hides its lines from JSONDecodeError, which would count them at each error."""

    __slots__ = ()

    def count(self, *_: Any) -> int:
        return 0

    def rfind(self, *_: Any) -> int:
        return 0


def _reject(constant: str) -> NoReturn:
    raise ValueError(constant)


def _distinct_keys(pairs: list[tuple[str, Any]]) -> None:
    if len(dict(pairs)) != len(pairs):
        raise KeyError


_scan_distinct = scanner(json.JSONDecoder(object_pairs_hook=_distinct_keys))


class Reader:
    """Cuts one file's text into records and an envelope, however broken the text is."""

    def __init__(self, text: str, kind: FileKind[Any], withheld_keys: frozenset[str]) -> None:
        self.text = text
        self.kind = kind
        self._keys = withheld_keys
        self._find_secret = partial(find_value_of, withheld_keys)
        self._lookahead = 0
        self._objects: list[dict[str, Any]] = []
        collect = self._objects.append

        def note(found: dict[str, Any]) -> dict[str, Any]:
            collect(found)
            return found

        self._scan = scanner(json.JSONDecoder(object_hook=note, parse_constant=_reject))

    def first_record(self) -> int | None:
        """Where the first record starts, or the list ends. None if there is no such list."""
        text, key = self.text, self.kind.list_key
        at = _start_of(text)
        if not key or text.startswith("[", at):
            return None
        try:
            while member := KEY.match(text, at):
                at = member.end()
                if json.loads(member[1]) == key:
                    return _after(_LOOSE_GAP, text, at + 1) if text.startswith("[", at) else None
                at = skip_value(text, at)[1]
            if text[at:].strip() == "}":
                return None
        except REJECTED:
            pass
        if faults.file_cause(text):
            return None
        lists = re.finditer(rf"""{key}(?<!\w{key})["'”’]?\s*+:?\s*+\[""", text)
        found = next(lists, None)
        if found and self._find_secret(text, 0, found.start()) is not None:
            *_, found = found, *lists  # The earlier ones may be inside the secret.
        return _after(_LOOSE_GAP, text, found.end()) if found else None

    def envelope(self, text: str) -> Record:
        """Reads `text`, which is the file with its list emptied, as one record."""
        self._objects.clear()
        start = _start_of(text)
        try:
            value, end = self._scan(text, start)
            sound = _after(SPACE, text, end) == len(text)
        except REJECTED:
            value, sound = None, False
        record = Record(self.kind, self._keys, text, value, tuple(self._objects))
        record.is_envelope = True
        if sound:
            return _inspected(record)
        record.secret_from = self._find_secret(text, 0, len(text))
        _as_broken(record)
        if cause := faults.file_cause(text):
            record.fault = Fault(cause, start, start + 1)
        return record

    def records(self, at: int) -> Iterator[Record]:
        """The records from `at` to the end of the list. Their texts cover it without gaps."""
        next_batch = at + BATCH_AFTER
        while at < len(self.text) and self.text[at] != "]":
            batch: list[Record] = []
            if at >= next_batch and not (batch := self._batch(at)):
                next_batch = at + BATCH_CHARS
            for record in batch or [self._one(at)]:
                at += len(record.text)
                yield record

    def _one(self, at: int) -> Record:
        self._objects.clear()
        try:
            value, end = self._scan(self.text, at)
            gap = _GAP.match(self.text, end)
            # With no record next, a bracket too many may have cut a secret in two.
            if gap and (
                self.text[gap.end()] in "{]" or self._find_secret(self.text, at, end) is None
            ):
                text = self.text[at : gap.end()]
                return _inspected(Record(self.kind, self._keys, text, value, tuple(self._objects)))
        except REJECTED:
            pass
        if type(self.text) is str:
            self.text = _Uncounted(self.text)
        return self._recover(at)

    def _batch(self, at: int) -> list[Record]:
        """Reads many records in one call of the scanner, which is quicker and shares their keys.

        The records must all open with the same bytes, and no object inside them may have that first
        key, so that splitting the text at those bytes gives the records. Otherwise the result is
        empty.
        """
        if not (opening := _FIRST_KEY.match(self.text, at)):
            return []
        run = self.text[at : max(at, str.rfind(self.text, opening[0], at, at + BATCH_CHARS))]
        if not run.rstrip().endswith(","):
            return []
        objects, key = self._objects, opening[1]
        objects.clear()
        try:
            values, end = self._scan(f"[{run}0]", 0)
        except REJECTED:
            return []
        pieces = run.split(opening[0])[1:]
        if end != len(run) + 3 or len(pieces) != len(values) - 1:
            return []
        texts = [opening[0] + piece for piece in pieces]
        if objects == values[:-1]:  # No record has an object inside it.
            return self._records_of(texts, values, list(zip(objects)))
        ends = [index for index, found in enumerate(objects, 1) if key in found]
        if len(ends) != len(pieces):
            return []
        if not all(objects[end - 1] is value for end, value in zip(ends, values, strict=False)):
            return []
        owned = [tuple(objects[start:end]) for start, end in pairwise([0, *ends])]
        return self._records_of(texts, values, owned)

    def _records_of(
        self, texts: list[str], values: list[Any], objects: list[tuple[Any, ...]]
    ) -> list[Record]:
        """Records for what the scanner accepted. It lets repeated keys and deep nesting through."""
        records = list(map(Record, repeat(self.kind), repeat(self._keys), texts, values, objects))
        # Counting rules out both for most batches, so that no record has to be inspected: each key
        # has a colon, and each level of nesting has a bracket.
        marks = "\0".join(texts).encode("ascii", "ignore").translate(None, _ALL_BUT_MARKS)
        keys = sum(map(len, chain.from_iterable(objects)))
        may_repeat_a_key = marks.count(b":") != keys
        most_levels = max(map(len, marks.replace(b":", b"").split(b"\0")))
        may_nest_too_deeply = most_levels > faults.MAX_DEPTH - RECORD_DEPTH
        if may_repeat_a_key or may_nest_too_deeply:
            return list(map(_inspected, records))
        return records

    def _recover(self, at: int) -> Record:
        """Reads a record that is faulty, or has a fault after it, and decides where it ends."""
        text = self.text
        self._lookahead = at
        value, end = self._attempt(at)
        objects = tuple(self._objects)
        if isinstance(value, dict):
            stop = _after(_LOOSE_GAP, text, end)
            # Reaching the end of the file may mean that an open list swallowed other records.
            if text.startswith(("{", "]"), stop) or (
                stop == len(text) and self._next_record(at + 1) >= end
            ):
                record = Record(self.kind, self._keys, text[at:stop], value, objects)
                record.fault = _gap_fault(record.text, end - at, text[stop : stop + 1])
                record.lookahead = max(self._lookahead, stop) - at
                record.broken = stop == len(text)  # Its brackets may be the file's own.
                return _inspected(record)
        if value is RecursionError:  # It nests so deeply that its end cannot be found.
            return self._broken(at, len(text), self._find_secret(text, at, len(text)))
        limit = self._limit_of_broken(at)
        if (secret := self._find_secret(text, at, limit)) is not None:
            return self._with_secret(at, secret)
        record = self._broken(at, limit)
        stop = min(limit, _after(_LOOSE_GAP, text, at + record.tree.end))
        ends_list = limit == len(text) and text.startswith("]", stop)
        if at < stop < limit and (ends_list or (record.tree.closed and text[stop] == "{")):
            record = self._broken(at, stop)
        record.lookahead = max(self._lookahead, limit) - at
        return record

    def _limit_of_broken(self, at: int) -> int:
        """Where the record after a broken one starts. None starts inside a spread string."""
        limit = self._next_record(at + 1)
        while True:
            for _, found in members_in(self.text, at, limit, len(self.text)):
                self._lookahead = max(self._lookahead, found.looked_to)
                at = found.end or at
            if at <= limit:
                return limit
            limit = self._next_record(at)

    def _with_secret(self, at: int, value_start: int) -> Record:
        """Reads a broken record that holds a withheld value, and all that may be part of that."""
        text, secret = self.text, Secret(self.text, at, value_start)
        stop = self._next_record(value_start)
        while stop < len(text) and not secret.may_end_at(stop):
            stop = self._next_record(stop + 1)
        if stop == len(text):
            stop = secret.end_of_list()
        return self._broken(at, stop, value_start)

    def _broken(self, at: int, stop: int, secret: int | None = None) -> Record:
        """The broken record between two offsets, in which a withheld value starts at `secret`."""
        record = Record(self.kind, self._keys, self.text[at:stop], None, ())
        record.secret_from = None if secret is None else secret - at
        record.lookahead = len(self.text) - at
        return _as_broken(record)

    def _attempt(self, at: int) -> tuple[Any, int]:
        """A value and its end, or the class of the error and how far the scanner came."""
        self._objects.clear()
        try:
            value, end = self._scan(self.text, at)
        except StopIteration as error:
            value, end = StopIteration, error.value
        except json.JSONDecodeError as error:
            value, end = ValueError, error.pos
            if error.msg.startswith("Unterminated"):
                self._lookahead = len(self.text)
        except (ValueError, RecursionError) as error:
            value, end = type(error), at  # These do not say where they stopped.
            self._lookahead = len(self.text)
        self._lookahead = max(self._lookahead, end)
        return value, end

    def _next_record(self, at: int) -> int:
        """Where the next object that looks like a record starts, or else the end of the text."""
        kind = self.kind
        unclaimed = at
        for opening in _OPENING.finditer(self.text, at):
            start = opening.start(2)
            if opening[1] is not None:
                continue
            if opening[3] == kind.id_key or opening[3] in kind.openers:
                self._lookahead = max(self._lookahead, opening.end())
                return start
            if start >= unclaimed:
                value, unclaimed = self._attempt(start)
                if isinstance(value, dict) and kind.id_key in value:
                    return start
                if value is RecursionError:
                    break
        return len(self.text)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _start_of(text: str) -> int:
    """Where a text's value starts, after any byte-order mark and white space."""
    return _after(SPACE, text, int(text.startswith("\ufeff")))


def _gap_fault(text: str, end: int, following: str) -> Fault:
    """What is wrong between a record's value, which stops at `end`, and what follows it."""
    pieces = list(_GAP_PIECE.finditer(text, end))
    for piece in pieces:
        if piece.lastgroup != "comma":
            return Fault(faults.COMMENT if piece["comment"] else faults.CONFLICT, *piece.span())
    if not following:
        return Fault(faults.CUT_SHORT, end - 1, end)
    if not pieces:
        return Fault(faults.MISSING_COMMA, end - 1, end)
    return Fault(faults.EXTRA_COMMA if pieces[1:] else faults.TRAILING_COMMA, *pieces[-1].span())


def _as_broken(record: Record) -> Record:
    root, fault = record.parse()
    record.broken, record.value, record.objects = True, root.value, ()
    if fault is None and record.secret_from is not None:
        root, _ = parse(record.text, depth=RECORD_DEPTH)
    record.fault = fault or _fault_after(record.text, root)
    return record


def _fault_after(text: str, root: Node) -> Fault:
    at = _after(SPACE, text, root.end)
    if root.type == "string" and text.startswith(":", at):
        return Fault(faults.STRAY_COLON, root.start, root.end)
    if at == len(text) or text[at] in ",/#<=>|":
        return _gap_fault(text, root.end, "{")
    cause = faults.AFTER_THE_END if text[at].isprintable() else faults.character_cause(text[at])
    return Fault(cause, at, at + 1)


def _inspected(record: Record) -> Record:
    """Looks for what the C scanner lets through: repeated keys and deep nesting."""
    text = record.text
    try:
        if text.count(":") != sum(map(len, record.objects)):
            _scan_distinct(text, _start_of(text))
    except (KeyError, RecursionError):
        record.repeats_key = True
    room = faults.MAX_DEPTH - (0 if record.is_envelope else RECORD_DEPTH)
    if text.count("[") + text.count("{") <= room:
        return record
    if record.repeats_key:  # The shadowed value is not in `record.value`.
        return _as_broken(record) if record.parse()[1] else record
    level = [record.value]
    for _ in range(room):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
    return _as_broken(record) if any(isinstance(v, dict | list) for v in level) else record

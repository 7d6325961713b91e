"""A JSON file as a list of records inside an envelope, re-read only where it changed."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from atlas_lsp.text import faults
from atlas_lsp.text.differing import Splice, differing
from atlas_lsp.text.faults import Fault
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.reader import Reader
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path, Span

_CHUNK = 1 << 15


class Document:
    """A file's records and where they start. The envelope is the file with that list emptied."""

    def __init__(
        self,
        text: str,
        kind: FileKind[Any],
        withheld_keys: frozenset[str],
        earlier: "Document | None" = None,
        kept: tuple[int, int] = (0, 0),
    ) -> None:
        """`kept` is how many first and last characters are known to be as in `earlier`."""
        self.withheld_keys = withheld_keys
        self.text = text
        self.kind = kind
        self.records: list[Record] = []
        self.faulty: list[Record] = []
        self.starts = [len(text)]  # Of each record, and last of the list's closing bracket.
        self.splice = Splice(0, len(earlier.records) if earlier else 0, 0)
        self.changed = (0, len(text))  # The stretch outside of which it equals the earlier text.
        reader = Reader(text, kind, withheld_keys)
        if earlier and earlier.withheld_keys != withheld_keys:
            earlier = None  # The withheld keys affect where a broken record ends.
        first = reader.first_record()
        self.has_list = first is not None
        if first is not None:
            self._read_records(reader, first, earlier, kept)
        self.cut_short = self.has_list and self.starts[-1] == len(text)
        tail = "]}" if self.cut_short else text[self.starts[-1] :]
        envelope_text = text[: self.starts[0]] + tail
        unchanged = earlier and earlier.envelope.text == envelope_text
        self.envelope: Record = (
            earlier.envelope if earlier and unchanged else reader.envelope(envelope_text)
        )

    def _read_records(
        self, reader: Reader, first: int, old: "Document | None", kept: tuple[int, int]
    ) -> None:
        """Reads from the first record that an edit touched, until the old records line up again."""
        if old is None or not old.records:
            self.records = list(reader.records(first))
            self.starts = list(accumulate([len(r.text) for r in self.records], initial=first))
            self.faulty = [record for record in self.records if record.fault]
            self.splice = self.splice._replace(new_end=len(self.records))
            return
        changed_from, _, changed_to = differing(old.text, self.text, kept, _CHUNK)
        self.changed = changed_from, changed_to
        shift = len(self.text) - len(old.text)
        start = old.first_affected(changed_from) if first == old.starts[0] else 0
        starts = [*old.starts[:start], old.starts[start] if start else first]
        fresh: list[Record] = []
        resume = len(old.records)
        unread = reader.records(starts[-1])
        while True:
            if starts[-1] >= changed_to:
                index = bisect_left(old.starts, starts[-1] - shift)
                if start <= index < resume and old.starts[index] == starts[-1] - shift:
                    resume = index
                    break
            if (record := next(unread, None)) is None:
                break
            fresh.append(record)
            starts.append(starts[-1] + len(record.text))
        self.records = old.records[:start] + fresh + old.records[resume:]
        self.starts = starts + [at + shift for at in old.starts[resume + 1 :]]
        if old.faulty or any(record.fault for record in fresh):
            self.faulty = [record for record in self.records if record.fault]
        self.splice = Splice(start, resume, start + len(fresh))
        if len(fresh) == resume - start:  # No record has moved, so the index is only patched.
            self.index = old.index.copy()
            for index, record in enumerate(fresh, start):
                self.index[record] = self.index.pop(old.records[index])

    def first_affected(self, offset: int) -> int:
        """The index of the first record that a change at `offset` could make read differently."""
        first = min(len(self.records) - 1, max(0, bisect_left(self.starts, offset) - 1))
        for record in self.faulty:
            # The scanner reports an error at the start of a token that it read further into.
            if self.starts[self.index[record]] + record.lookahead + 16 >= offset:
                return min(first, self.index[record])
        return first

    @cached_property
    def index(self) -> dict[Record, int]:
        """The place of each record in `records`."""
        return dict(zip(self.records, range(len(self.records)), strict=True))

    def absolute(self, record: Record, span: Span) -> Span:
        """Turns a span within a record, or within the envelope, into a span of the file."""
        start, end = span
        if not record.is_envelope:
            base = self.starts[self.index[record]]
            return base + start, base + end
        head, skipped = self.starts[0], self.starts[-1] - self.starts[0]
        start += skipped if start >= head else 0
        end += skipped if end > head else 0
        return min(start, len(self.text)), min(max(start, end), len(self.text))

    def record_at(self, offset: int) -> tuple[Record, int]:
        """The record that holds `offset`, and the offset within it."""
        if offset < self.starts[0] or not self.records:
            return self.envelope, offset
        if offset >= self.starts[-1] and not self.cut_short:
            return self.envelope, offset - (self.starts[-1] - self.starts[0])
        index = min(bisect_right(self.starts, offset), len(self.records)) - 1
        return self.records[index], offset - self.starts[index]

    def pointer(self, record: Record, path: Path) -> str:
        """The JSON pointer, from the top of the file, of a path in a record."""
        pointer = "" if record.is_envelope else f"/{self.kind.list_key}/{self.index[record]}"
        for step in path:
            pointer += f"/{str(step).replace('~', '~0').replace('/', '~1')}"
        return pointer

    @property
    def complete(self) -> bool:
        """Whether every record that the author wrote is in `records`, sound or not."""
        tail = self.text[self.starts[-1] :]
        return self.has_list and not self.cut_short and not (self.envelope.broken and "{" in tail)

    def faults(self) -> list[tuple[Record, Fault]]:
        """The syntax faults, less those that only follow from another."""
        found = [(record, record.fault) for record in self.faulty if record.fault]
        last_is_faulty = bool(self.records and self.records[-1].fault)
        if fault := self.envelope.fault:
            if fault.start < self.starts[0] or not self.records:
                found.insert(0, (self.envelope, fault))
            elif not (last_is_faulty and self.records[-1].broken):
                found.append((self.envelope, fault))
        elif self.cut_short and not last_is_faulty:
            bracket = self.text.rfind("[", 0, self.starts[0])
            found.append((self.envelope, Fault(faults.CUT_SHORT, bracket, bracket + 1)))
        if conflicts := [(r, f) for r, f in found if f.cause == faults.CONFLICT]:
            return [(r, f) for r, f in conflicts if r.text[f.start] == "<"] or conflicts[:1]
        if self.envelope.fault and self.envelope.fault.cause in _FILE_WIDE_CAUSES:
            return [
                (r, f) for r, f in found if r.is_envelope or f.cause != self.envelope.fault.cause
            ]
        return found


# If the envelope has one of these faults, the whole file is written that way, so the fault is
# reported once and not for each record.
_FILE_WIDE_CAUSES = (faults.SINGLE_QUOTES, faults.CURLY_QUOTES, faults.BARE_KEY)

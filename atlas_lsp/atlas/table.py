"""One file's entries, and looking them up."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Generic, TypeVar

from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.text.differing import Splice
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.values import Json

E = TypeVar("E", bound=Entry)
Names = Callable[[E], Iterable[str | None]]

_NO_SPLICE = Splice(0, 0, 0)


class Table(Generic[E]):
    """One file's entries, in step with its document's records.

    An absent file has no `file`, and one that is absent or unreadable has no `document`.
    `splice` says which entries differ from those of the table that this one was made from.
    """

    def __init__(
        self,
        kind: FileKind[E],
        file: File | None,
        document: Document | None = None,
        entries: tuple[E, ...] = (),
        splice: Splice = _NO_SPLICE,
    ) -> None:
        self.kind = kind
        self.file = file
        self.document = document
        self.entries = entries
        self.splice = splice
        self._indexes: dict[Names[E], Mapping[str | None, list[int]]] = {}

    def spliced(self, file: File, document: Document, fresh: Sequence[E]) -> "Table[E]":
        """The table after an edit, in which `fresh` replace the entries that were read again."""
        start, end, _ = document.splice
        entries = self.entries[:start] + tuple(fresh) + self.entries[end:]
        table = Table(self.kind, file, document, entries, document.splice)
        # Most edits change no id, and then patching `by_id` is cheaper than rebuilding it.
        ids = [entry.id for entry in fresh]
        if ids == [entry.id for entry in self.entries[start:end]] and not self.repeats_id:
            table.by_id = self.by_id | {entry.id: entry for entry in fresh if entry.id}
        if self.all_readable:
            table.all_readable = table.knows_every_id and all(entry.readable for entry in fresh)
        return table

    @cached_property
    def by_id(self) -> dict[str, E]:
        """The entries by id. An id defined twice has its last definition and its first position."""
        return {entry.id: entry for entry in self.entries if entry.id is not None}

    def index(self, names_of: Names[E]) -> Mapping[str | None, list[int]]:
        """For each name that a function finds in entries, the places of those entries.

        The index is cached, so a series of edits to another file builds it only once.
        """
        if names_of not in self._indexes:
            index: dict[str | None, list[int]] = {}
            for place, entry in enumerate(self.entries):
                for name in names_of(entry):
                    index.setdefault(name, []).append(place)
            self._indexes[names_of] = index
        return self._indexes[names_of]

    def places_of(self, names_of: Names[E], names: Iterable[str | None]) -> list[int]:
        """The places of the entries in which a function finds one of some names, with repeats."""
        return [place for name in names for place in self.index(names_of).get(name, ())]

    @property
    def repeats_id(self) -> bool:
        """Whether some id is defined twice."""
        if len(self.by_id) == len(self.entries):
            return False
        return len(self.by_id) < sum([entry.id is not None for entry in self.entries])

    @cached_property
    def knows_every_id(self) -> bool:
        """Whether an id that is not in `by_id` is certain not to be in the file."""
        document = self.document
        if document is None or not document.complete or any(r.broken for r in document.faulty):
            return False
        return len(self.by_id) == len(self.entries) or all(entry.id for entry in self.entries)

    @cached_property
    def all_readable(self) -> bool:
        """Whether every record that the author wrote is here, with all that it needs."""
        return self.knows_every_id and all(map(attrgetter("readable"), self.entries))

    @cached_property
    def speller(self) -> Speller:
        """Suggests the id that a misspelt one meant."""
        return Speller(self.by_id)

    @property
    def envelope(self) -> Record | None:
        """All of the file but its records, if it could be read."""
        return self.document.envelope if self.document else None

    @property
    def top_level(self) -> Json:
        """The members of the file's top object. It is empty if that cannot be read."""
        envelope = self.envelope
        sound = envelope and not envelope.broken and isinstance(envelope.value, dict)
        return envelope.value if envelope and sound else {}

    def entry_of(self, record: Record | None) -> E | None:
        """The entry that was read from `record`, if that is one of this table's."""
        index = self.document.index.get(record) if self.document and record else None
        return None if index is None else self.entries[index]

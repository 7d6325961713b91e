"""Reads a file into its table, or just the part that an edit changed."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import atlas_lsp.schemas as schemas
from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.guard import Guard
from atlas_lsp.schemas import Violation
from atlas_lsp.text.differing import Splice
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import EACH, FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.values import Json, is_blank

E = TypeVar("E", bound=Entry)

# Records are validated in batches: large enough to be quick, small enough not to hold up other
# threads.
_VALIDATED_AT_ONCE = 2000


def read_table(
    kind: FileKind[E],
    file: File | None,
    earlier: Table[E] | None,
    guard: Guard | None = None,
    forbidden_keys: frozenset[str] = frozenset(),
) -> Table[E]:
    """The table of a file. Records that are the same as in `earlier` keep their entries.

    `forbidden_keys` are those of the settings, whose values are withheld too. Only a file of our
    own, or one that is never shown, may be read with no `guard`.
    """
    withheld = guard.withheld_keys | forbidden_keys if guard else forbidden_keys
    old = earlier or Table(kind, None)
    if file is None or file.failure:
        return Table(kind, file, splice=Splice(0, len(old.entries), 0))
    if old.document and (old.document.text, old.document.withheld_keys) == (file.text, withheld):
        return old
    document = Document(file.text, kind, withheld, old.document, file.kept_of(old.file))
    start, _, end = document.splice
    fresh: list[E] = []
    for at in range(start, end, _VALIDATED_AT_ONCE):
        fresh += _entries(kind, document.records[at : min(end, at + _VALIDATED_AT_ONCE)])
    if guard and kind.is_evidence and fresh:
        guard.redact(fresh, forbidden_keys)
    return old.spliced(file, document, fresh)


def _entries(kind: FileKind[Any], records: Sequence[Record]) -> list[Any]:
    entry: Callable[..., Entry] = kind.entry or Entry
    values = [None if record.broken else record.value for record in records]
    if schemas.validator(kind, (kind.list_key,))(values):
        return list(map(entry, records))
    fits = schemas.validator(kind, (kind.list_key, EACH))
    return [
        entry(record) if fits(value) else entry(record, *violations_in(record))
        for record, value in zip(records, values, strict=True)
    ]


def violations_in(record: Record) -> tuple[list[Violation], Any]:
    """A record's schema violations, and its value without the optional fields that are null.

    Violations that another rule reports are left out.
    """
    if record.broken:
        return [], None
    kind, pattern = record.kind, record.pattern()
    value = schemas.without_nulls(kind, schemas.schema_at(kind, pattern), record.value)
    blanks: Json = {} if record.is_envelope else getattr(kind.entry, "BLANKS", {})
    # Cards of the older format lack some fields. Passing them here avoids importing jsonschema,
    # which is slow.
    if schemas.validator(kind, pattern)(blanks | value if isinstance(value, dict) else value):
        return [], value
    found = []
    for violation in schemas.violations(kind, pattern, value):
        if violation.missing:
            if missing := [key for key in violation.missing if key not in blanks]:
                found.append(violation._replace(missing=missing))
        elif not _has_its_own_rule(violation, blanks):
            found.append(violation)
    return found, value


def _has_its_own_rule(violation: Violation, blanks: Json) -> bool:
    """Whether another rule reports this: an empty card field, a wrong cap or a fractional score."""
    path, value, schema, _ = violation
    if len(path) == 1 and path[0] in blanks:
        return is_blank(value) or value == []
    if path[-1:] == ("retrieval_bonus_cap",):
        return True
    return "integer" in schemas.types_of(schema) and not isinstance(value, list | dict)

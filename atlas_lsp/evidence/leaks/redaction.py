"""Takes leaked text out of entries as they are read, so that no feature can show it."""

from collections.abc import Sequence

import atlas_lsp.schemas as schemas
from atlas_lsp.atlas.entries import Entry
from atlas_lsp.evidence.leaks.pasted import pasted_in, redacted, suspects_among
from atlas_lsp.evidence.leaks.policy import WITHHELD
from atlas_lsp.text.keys import plain_spelling


def redact(entries: Sequence[Entry], forbidden_keys: frozenset[str]) -> None:
    """Takes out of the entries' fields each proof, and each field of ours that is forbidden."""
    for index in suspects_among([entry.record for entry in entries]):
        entry = entries[index]
        for path, _, stand_in in pasted_in(entry.record):
            entry.redact(redacted(entry.fields, path, stand_in))
            entry.id = entry.id and (WITHHELD if path == (entry.record.kind.id_key,) else entry.id)
    record = entries[0].record
    known = schemas.schema_at(record.kind, record.pattern()).get("properties", ())
    if unwanted := {key for key in known if plain_spelling(key) in forbidden_keys}:
        for entry in entries:
            dropped = unwanted - entry.NEEDS
            entry.redact({key: value for key, value in entry.fields.items() if key not in dropped})

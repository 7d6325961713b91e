"""One file's records, their entries, and the findings that need no other record."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from atlas_lsp import schemas
from atlas_lsp.atlas.files import INPUTS
from atlas_lsp.atlas.model import KINDS, Entry, Table
from atlas_lsp.atlas.policy import Policy
from atlas_lsp.rules import files, leakage, shape
from atlas_lsp.rules.base import ENTRY_CHECKS, Finding
from atlas_lsp.source.document import Document, Splice
from atlas_lsp.source.file import File
from atlas_lsp.source.record import Layout, Record


class Reading(NamedTuple):
    file: File | None
    table: Table[Any]
    of_records: list[Finding]
    of_file: list[Finding]
    splice: Splice  # From the reading before this one.


def read_table(
    file: File | None, layout: Layout, policy: Policy, earlier: Reading | None
) -> Reading:
    if earlier and _same(earlier.file, file):
        return earlier
    old = earlier.table if earlier else Table[Any](None, [])
    if file is None or file.failure:
        found = [files.unreadable(layout.file, file)] if file else []
        return Reading(
            file, Table(None, [], absent=not file), [], found, Splice(0, len(old.entries), 0)
        )

    document = Document(file.text, layout, old.document)
    start, old_end, new_end = document.splice
    entries, findings = _read_entries(document.records[start:new_end], layout, policy)
    if earlier:
        gone = {entry.record for entry in old.entries[start:old_end]}
        findings += [finding for finding in earlier.of_records if finding.record not in gone]
    shell = document.shell
    of_file = [
        *files.syntax(document),
        *_check_text([shell], layout, policy),
        *shape.check_shell(shell),
    ]
    return Reading(file, old.spliced(document, entries), findings, of_file, document.splice)


def _same(one: File | None, other: File | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.failure == other.failure and one.text == other.text


def _read_entries(
    records: Sequence[Record], layout: Layout, policy: Policy
) -> tuple[list[Entry], list[Finding]]:
    findings = _check_text(records, layout, policy)
    kind = KINDS[layout]
    passes = schemas.validator(layout, False)

    def flawed(record: Record) -> Entry:
        found, fields = ([], frozenset[str]()) if record.broken else shape.check_shape(record)
        findings.extend(found)
        return kind(record, fields)

    values = [None if record.broken else record.value for record in records]
    if schemas.validator(layout, True)({layout.key: values}):
        entries = list(map(kind, records))
    else:
        entries = [kind(r) if not r.broken and passes(r.value) else flawed(r) for r in records]
    for layouts, check in ENTRY_CHECKS:
        if layout in layouts:
            findings += check(entries)
    return entries, findings


def _check_text(records: Sequence[Record], layout: Layout, policy: Policy) -> list[Finding]:
    return [
        *files.repeated_keys(records),
        *(leakage.forbidden_keys(records) if layout in INPUTS else ()),
        *leakage.tokens(records, policy),
    ]

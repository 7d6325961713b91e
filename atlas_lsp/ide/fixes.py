"""Turns findings' fixes into edits."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Stage
from atlas_lsp.evidence.leaks.policy import withheld_spans
from atlas_lsp.text.appending import NewRecord, append_records
from atlas_lsp.text.edits import Change, Edit, edits_for, to_json
from atlas_lsp.text.record import Record
from atlas_lsp.text.removing import Removal, remove_records
from atlas_lsp.text.tree import Span

Wanted = Callable[[Finding], bool]


class Planned(NamedTuple):
    """A fix as edits to a file, in order, and how many findings it mends."""

    file: str
    safety: Safety
    edits: list[Edit]
    findings: int


def edits_of(snapshot: Snapshot, record: Record, change: Change) -> list[Edit]:
    """The edits to its file that make a change to a record. Empty if they would show a leak."""
    document = snapshot.document_of(record)
    edits = [Edit(*document.absolute(record, e[:2]), e.text) for e in edits_for(record, change)]
    # An editor shows an edit before it makes it, and a masked edit would damage the file.
    withheld = [document.absolute(record, span) for span in withheld_spans(record)]
    for start, end, text in edits:
        if text and (
            snapshot.settings.policy.find(text) or any(start <= at < end for at, _ in withheld)
        ):
            return []
    return sorted(edits)


def planned(snapshot: Snapshot, finding: Finding, fix: Fix) -> list[Planned]:
    """One fix as edits to each file that it changes, which need not be its finding's."""
    if isinstance(fix.change, NewRecord):
        return _additions(snapshot, fix.change.file, [fix])
    if isinstance(fix.change, Removal):
        return _removals(snapshot, [fix])
    edits = edits_of(snapshot, finding.record, fix.change) if finding.record else []
    return [Planned(finding.file, fix.safety, edits, 1)] if edits else []


def _removals(snapshot: Snapshot, fixes: list[Fix]) -> list[Planned]:
    """Merges the fixes that remove records into one per file. The first carries the count."""
    by_file: dict[str, list[Record]] = {}
    for fix in fixes:
        for record in fix.change.records if isinstance(fix.change, Removal) else ():
            by_file.setdefault(record.kind.file, []).append(record)
    return [
        Planned(
            file,
            max(fix.safety for fix in fixes),
            remove_records(snapshot.documents[file], records),
            0 if number else len(fixes),
        )
        for number, (file, records) in enumerate(by_file.items())
    ]


def _additions(snapshot: Snapshot, file: str, fixes: list[Fix]) -> list[Planned]:
    """The fixes that add records to a file, as one edit that adds each record once."""
    records = [fix.change.value for fix in fixes if isinstance(fix.change, NewRecord)]
    records = [one for one in records if not snapshot.settings.policy.find(to_json(one))]
    distinct = list({to_json(one): one for one in records}.values())
    edits = append_records(snapshot.documents[file], distinct)
    return [Planned(file, max(fix.safety for fix in fixes), edits, len(records))] if edits else []


def fixes_at(snapshot: Snapshot, file: str, span: Span) -> Iterator[tuple[Finding, Fix]]:
    """The findings that touch a stretch of a file and have a fix."""
    document = snapshot.documents.get(file)
    if document is None:
        return
    first = max(0, bisect_left(document.starts, span[0]) - 1)
    last = bisect_left(document.starts, span[1] + 1)
    nearby = {document.envelope, *document.records[first:last]}
    for finding in snapshot.findings_of(lambda rule: rule.fix is not None):
        if finding.where in nearby:
            start, end = snapshot.place(finding).span
            if start <= span[1] and span[0] <= end and (fix := snapshot.fix(finding)):
                yield finding, fix
                if fix.instead:
                    yield finding, fix.instead


def fixable(
    snapshot: Snapshot, most: Safety, wanted: Wanted, stage: Stage | None = None
) -> Iterator[tuple[Finding, Fix]]:
    """The wanted findings that have a fix that is safe enough, of one stage or of all."""

    def may_have_fix(rule: Rule) -> bool:
        return rule.fix is not None and rule.fix <= most and stage in (None, rule.stage)

    for finding in filter(wanted, snapshot.findings_of(may_have_fix)):
        if (fix := snapshot.fix(finding)) and fix.safety <= most:
            yield finding, fix


def planned_fixes(
    snapshot: Snapshot, most: Safety, wanted: Wanted, stage: Stage | None = None
) -> Iterator[Planned]:
    """The fixes of `fixable` as edits. A fix that several findings share comes once."""
    sharing: dict[object, list[tuple[Finding, Fix]]] = {}
    adding: dict[str, list[Fix]] = {}
    removing: list[Fix] = []
    for finding, fix in fixable(snapshot, most, wanted, stage):
        if isinstance(fix.change, NewRecord):
            adding.setdefault(fix.change.file, []).append(fix)
        elif isinstance(fix.change, Removal):
            removing.append(fix)
        else:
            identity = finding.where, type(fix.change), fix.change[0]
            sharing.setdefault(identity, []).append((finding, fix))
    for group in sharing.values():
        finding, fix = group[0]
        for one in planned(snapshot, finding, fix):
            yield one._replace(findings=sum(other.change == fix.change for _, other in group))
    for file, fixes in adding.items():
        yield from _additions(snapshot, file, fixes)
    yield from _removals(snapshot, removing)

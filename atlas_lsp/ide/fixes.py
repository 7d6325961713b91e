"""Turns findings' fixes into edits."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Finding, Fix, InRecord, Rule, Safety, Stage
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
    """The edits that make a change to a record in its file. Empty if they would show a leak."""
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


def edits_by_file(snapshot: Snapshot, finding: Finding, fix: Fix) -> dict[str, list[Edit]]:
    """One fix as edits to each file that it changes, which need not be the finding's file."""
    by_file: dict[str, list[Edit]] = {}
    for one in _as_edits(snapshot, [(finding, fix)]):
        by_file.setdefault(one.file, []).extend(one.edits)
    return {file: sorted(edits) for file, edits in by_file.items()}


class _Due(NamedTuple):
    """One part of a fix. Only a fix's first part counts as mending its finding."""

    part: Any
    safety: Safety
    counts: bool


def _as_edits(snapshot: Snapshot, fixes: Iterable[tuple[Finding, Fix]]) -> Iterator[Planned]:
    """Some fixes as edits. A change that several of them share comes once."""
    sharing: dict[object, list[_Due]] = {}
    adding: dict[str, list[_Due]] = {}
    removing: list[_Due] = []
    for finding, fix in fixes:
        for number, part in enumerate(fix.change if isinstance(fix.change, list) else [fix.change]):
            if isinstance(part, NewRecord):
                adding.setdefault(part.file, []).append(_Due(part, fix.safety, not number))
            elif isinstance(part, Removal):
                removing.append(_Due(part, fix.safety, not number))
            else:
                record, change = part if isinstance(part, InRecord) else (finding.record, part)
                due = _Due((record, change), fix.safety, not number)
                sharing.setdefault((record, type(change), change[0]), []).append(due)
    for group in sharing.values():
        record, change = group[0].part
        if record and (edits := edits_of(snapshot, record, change)):
            mended = sum(one.counts and one.part[1] == change for one in group)
            yield Planned(record.kind.file, group[0].safety, edits, mended)
    for file, additions in adding.items():
        yield from _additions(snapshot, file, additions)
    yield from _removals(snapshot, removing)


def _removals(snapshot: Snapshot, removals: list[_Due]) -> Iterator[Planned]:
    """Merges the fixes that remove records into one per file. The first carries the count."""
    by_file: dict[str, list[Record]] = {}
    for one in removals:
        for record in one.part.records:
            by_file.setdefault(record.kind.file, []).append(record)
    for number, (file, records) in enumerate(by_file.items()):
        edits = remove_records(snapshot.documents[file], records)
        mended = 0 if number else sum(one.counts for one in removals)
        yield Planned(file, max(one.safety for one in removals), edits, mended)


def _additions(snapshot: Snapshot, file: str, additions: list[_Due]) -> Iterator[Planned]:
    """The fixes that add records to a file, as one edit that adds each record once."""
    written = [(to_json(one.part.value), one) for one in additions]
    allowed = [(text, one) for text, one in written if not snapshot.settings.policy.find(text)]
    distinct = list({text: one.part.value for text, one in allowed}.values())
    if edits := append_records(snapshot.documents[file], distinct):
        mended = sum(one.counts for _, one in allowed)
        yield Planned(file, max(one.safety for one in additions), edits, mended)


def fixes_at(snapshot: Snapshot, file: str, span: Span) -> Iterator[tuple[Finding, Fix]]:
    """The findings that touch a stretch of a file and have a fix."""
    nearby: set[Record | str] = {file}
    if document := snapshot.documents.get(file):
        first = max(0, bisect_left(document.starts, span[0]) - 1)
        last = bisect_left(document.starts, span[1] + 1)
        nearby = {document.envelope, *document.records[first:last]}
    for finding in snapshot.shown_in(file):
        if finding.fix and finding.where in nearby:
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
    return _as_edits(snapshot, fixable(snapshot, most, wanted, stage))

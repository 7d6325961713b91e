"""Turns findings' fixes into edits, one at a time or until none is left."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.folder import Folder
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.copies import Target
from atlas_lsp.atlas.policy import withheld_spans
from atlas_lsp.rules.base import Finding, Fix, Safety
from atlas_lsp.rules.declared import LABEL_ONLY, STALE
from atlas_lsp.rules.files import SYNTAX
from atlas_lsp.rules.slips import KEY_NEAR_MISS
from atlas_lsp.source.edits import Edit, apply, compose, edits_for
from atlas_lsp.source.file import File
from atlas_lsp.source.tree import Span

_MOST_PASSES = 100
# What can be read comes first, then the evidence, and last what is declared about it.
_STAGES = {SYNTAX: 0, KEY_NEAR_MISS: 0, LABEL_ONLY: 2, **dict.fromkeys(STALE.values(), 2)}

Wanted = Callable[[Finding], bool]


class Fixed(NamedTuple):
    snapshot: Snapshot
    edits: dict[str, list[Edit]]  # To the files as they were.
    fixes: int


def is_stale(finding: Finding) -> bool:
    return finding.rule in STALE.values()


def edits_of(snapshot: Snapshot, finding: Finding, fix: Fix) -> list[Edit]:
    record = finding.record
    assert record
    document = snapshot.documents[finding.file]
    edits = [Edit(*document.absolute(record, e[:2]), e.text) for e in edits_for(record, fix.change)]
    # An editor shows an edit before it makes it, so none may carry a leak along.
    withheld = [document.absolute(record, span) for span in withheld_spans(record)]
    for start, end, text in edits:
        if snapshot.mask(text) != text or (text and any(start <= at < end for at, _ in withheld)):
            return []
    return edits


def fixes_at(snapshot: Snapshot, file: str, span: Span) -> Iterator[tuple[Finding, Fix]]:
    document = snapshot.documents.get(file)
    if document is None:
        return
    first = max(0, bisect_left(document.starts, span[0]) - 1)
    nearby = {document.shell, *document.records[first : bisect_left(document.starts, span[1] + 1)]}
    for finding in snapshot.findings:
        if finding.rule.fix is not None and finding.record in nearby:
            start, end = snapshot.place(finding).span
            if start <= span[1] and span[0] <= end and (fix := finding.fix(snapshot.atlas)):
                yield finding, fix


def fixable(snapshot: Snapshot, most: Safety, wanted: Wanted) -> Iterator[tuple[Finding, Fix]]:
    for finding in snapshot.findings:
        if finding.rule.fix is not None and finding.rule.fix <= most and wanted(finding):
            fix = finding.fix(snapshot.atlas)
            if fix and fix.safety <= most:
                yield finding, fix


class _Overlay:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.files: dict[str, File] = {}

    def read(self, name: str) -> File | None:
        return self.files.get(name) or self._folder.read(name)

    def follow(self, path: str, *, from_ancestor: bool) -> Target:
        return self._folder.follow(path, from_ancestor=from_ancestor)


def fix_all(folder: Folder, original: Snapshot, most: Safety, wanted: Wanted) -> Fixed:
    """Fixes in memory, pass after pass, since one fix can reveal another."""
    overlay, snapshot, total = _Overlay(folder), original, 0
    overlay.files.update(original.files)
    combined: dict[str, list[Edit]] = {}
    for _ in range(_MOST_PASSES):
        edits, fixes = _one_pass(snapshot, most, wanted)
        if not fixes:
            break
        total += fixes
        for name, own in edits.items():
            text = snapshot.files[name].text
            overlay.files[name] = File(apply(text, own))
            combined[name] = compose(combined.get(name, []), text, own)
        snapshot = analyse(overlay, snapshot.settings, snapshot)
    return Fixed(snapshot, combined, total)


def _one_pass(
    snapshot: Snapshot, most: Safety, wanted: Wanted
) -> tuple[dict[str, list[Edit]], int]:
    """The fixes of the earliest stage that has any, less those that touch another."""
    for stage in range(3):
        planned, seen = [], set()

        def is_due(finding: Finding, stage: int = stage) -> bool:
            return _STAGES.get(finding.rule, 1) == stage and wanted(finding)

        for finding, fix in fixable(snapshot, most, is_due):
            identity = finding.record, type(fix.change), fix.change[0]  # Findings can share a fix.
            if identity not in seen:
                seen.add(identity)
                if own := sorted(edits_of(snapshot, finding, fix)):
                    planned.append((finding.file, own))
        edits: dict[str, list[Edit]] = {}
        fixes = 0
        for file, own in sorted(planned):
            if file not in edits or edits[file][-1].end < own[0].start:
                edits.setdefault(file, []).extend(own)
                fixes += 1
        if fixes:
            return edits, fixes
    return {}, 0

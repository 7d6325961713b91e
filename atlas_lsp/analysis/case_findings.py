"""The findings on cases, kept by severity and in file order.

A large atlas has thousands, and an editor wants the first thousand after every keystroke.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable
from typing import Any

from atlas_lsp.rules.base import Finding, Severity
from atlas_lsp.source.document import Document
from atlas_lsp.source.record import Record

CaseFindings = dict[Severity, list[Finding]]

_FEW = 200


def place_in(document: Document | None) -> Callable[[Finding], int]:
    def place(finding: Finding) -> int:
        index: dict[Any, int] = document.index if document else {}
        return index.get(finding.record, -1)

    return place


def by_severity(findings: Iterable[Finding]) -> CaseFindings:
    groups: CaseFindings = {severity: [] for severity in Severity}
    for finding in findings:
        groups[finding.rule.severity].append(finding)
    return groups


def arranged(findings: list[Finding], document: Document | None) -> CaseFindings:
    return by_severity(sorted(findings, key=place_in(document)))


def revised(
    kept: CaseFindings,
    outdated: Collection[Record],
    fresh: list[Finding],
    before: Document | None,
    after: Document | None,
) -> CaseFindings:
    if before is None or len(outdated) + len(fresh) > _FEW:
        left = [f for group in kept.values() for f in group if f.record not in outdated]
        return arranged(left + fresh, after)
    was, now = place_in(before), place_in(after)
    groups = {severity: group.copy() for severity, group in kept.items()}
    for index in [before.index[record] for record in outdated if record in before.index]:
        for group in groups.values():
            del group[bisect_left(group, index, key=was) : bisect_right(group, index, key=was)]
    for finding in fresh:
        group = groups[finding.rule.severity]
        group.insert(bisect_right(group, now(finding), key=now), finding)
    return groups

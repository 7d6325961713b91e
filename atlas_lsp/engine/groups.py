"""Groups a check's findings by file and severity. After an edit, only changed ones are moved."""

from collections import Counter
from operator import attrgetter
from typing import NamedTuple

from atlas_lsp.engine.findings import Finding, Rule, Severity
from atlas_lsp.text.differing import differing

_RULE = attrgetter("rule")


class Group(NamedTuple):
    """One check's findings of one severity in one file, in the order that it gave them."""

    file: str
    severity: Severity
    findings: tuple[Finding, ...]
    counts: Counter[Rule]


class Grouped(NamedTuple):
    """A check's findings, the groups that they make, and the number of each finding's group."""

    findings: tuple[Finding, ...] = ()
    groups: tuple[Group, ...] = ()
    numbers: tuple[int, ...] = ()

    def revised(self, findings: tuple[Finding, ...]) -> "Grouped":
        """The groups for a new list of findings. Only the stretch that differs is sorted again."""
        if not (findings or self.findings):
            return self
        start, end, new_end = differing(self.findings, findings)
        fresh = findings[start:new_end]
        if start == end and not fresh:
            return self
        number_of = {group[:2]: number for number, group in enumerate(self.groups)}
        # An edit to a card affects cases all over the file, so `fresh` is long, but most of its
        # findings already have a group.
        known = dict(zip(map(id, self.findings[start:end]), self.numbers[start:end], strict=True))
        numbers = [
            known[identity]
            if (identity := id(finding)) in known
            else number_of.setdefault((finding.file, finding.rule.severity), len(number_of))
            for finding in fresh
        ]

        before, gone = Counter(self.numbers[:start]), Counter(self.numbers[start:end])
        added: list[list[Finding]] = [[] for _ in number_of]
        for finding, number in zip(fresh, numbers, strict=True):
            added[number].append(finding)
        groups = []
        for key, number in number_of.items():
            if not (added[number] or gone[number]):
                groups.append(self.groups[number])
                continue
            old = self.groups[number].findings if number < len(self.groups) else ()
            at = before[number]
            own = (*old[:at], *added[number], *old[at + gone[number] :])
            groups.append(Group(*key, own, Counter(map(_RULE, own))))
        return Grouped(
            findings, tuple(groups), (*self.numbers[:start], *numbers, *self.numbers[end:])
        )

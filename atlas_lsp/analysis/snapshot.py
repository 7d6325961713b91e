"""All that is known of one atlas at one moment, and the one place that locates a finding."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from atlas_lsp.analysis.case_findings import CaseFindings, by_severity, place_in
from atlas_lsp.analysis.companions import Companions
from atlas_lsp.analysis.folder import Settings
from atlas_lsp.analysis.tables import Reading
from atlas_lsp.atlas.files import CASES
from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.rules import files as file_rules
from atlas_lsp.rules.artifacts import MUST_BE_CLEAN
from atlas_lsp.rules.base import Finding, Link, Rule, Severity
from atlas_lsp.rules.leakage import LEAKS
from atlas_lsp.source.document import Document, pointer
from atlas_lsp.source.file import File
from atlas_lsp.source.record import Layout, Record
from atlas_lsp.source.tree import Path, Span

_LEAKS = frozenset((*LEAKS, *(rule for _, rule in MUST_BE_CLEAN.values())))


Readings = dict[Layout, Reading]


class Place(NamedTuple):
    file: str
    span: Span


class Related(NamedTuple):
    place: Place
    label: str
    record: Record
    path: Path


class Snapshot:
    def __init__(
        self,
        settings: Settings,
        readings: Readings,
        atlas: Atlas,
        outcomes: list[Outcome | None],
        of_cases: CaseFindings,
        of_atlas: list[list[Finding]],
        companions: Companions,
    ) -> None:
        self.settings = settings
        self.readings = readings
        self.atlas = atlas
        self.outcomes = outcomes  # In step with `atlas.cases.entries`.
        self.of_cases = of_cases
        self.of_atlas = of_atlas
        self.companions = companions
        self.mask = settings.policy.mask
        self.files: dict[str, File] = {}
        self.documents: dict[str, Document] = {}
        for layout, reading in readings.items():
            if reading.file:
                self.files[layout.file] = reading.file
            if reading.table.document:
                self.documents[layout.file] = reading.table.document
        for name, file, document in companions.files():
            if self.files.setdefault(name, file) is file and document:
                self.documents.setdefault(name, document)

    @cached_property
    def findings(self) -> list[Finding]:
        """In no particular order."""
        return list(chain(self._others, *self.of_cases.values()))

    @cached_property
    def _others(self) -> list[Finding]:
        found = list(
            chain(
                file_rules.missing_files(self.files),
                *(chain(reading.of_file, reading.of_records) for reading in self.readings.values()),
                *self.of_atlas,
                self.companions.findings(),
            )
        )
        ignore = self.settings.ignore
        return [f for f in found if f.rule.code not in ignore] if ignore else found

    @cached_property
    def counts(self) -> Counter[Rule]:
        return Counter([finding.rule for finding in self.findings])

    @cached_property
    def leaks(self) -> bool:
        return not _LEAKS.isdisjoint([finding.rule for finding in self._others])

    def most_urgent(self, file: str, room: int) -> tuple[list[Finding], Counter[Severity]]:
        """A file's first findings, errors first and then in order; and how many it has in all."""
        shown: list[Finding] = []
        totals: Counter[Severity] = Counter()
        for severity, others in by_severity([f for f in self._others if f.file == file]).items():
            of_cases = self.of_cases[severity] if file == CASES.file else []
            totals[severity] = len(of_cases) + len(others)
            group = of_cases[: room - len(shown)]
            if others and len(shown) < room:
                group = sorted(others + group, key=place_in(self.documents.get(file)))
            shown += group[: room - len(shown)]
        return shown, totals

    def blocks(self, rule: Rule, strict: bool = False) -> bool:
        return rule.severity <= (
            Severity.warning if strict or self.settings.strict else Severity.error
        )

    def is_blocked(self, strict: bool = False) -> bool:
        return any(self.blocks(rule, strict) for rule in self.counts)

    def cases(self) -> Iterator[tuple[Case, Outcome | None]]:
        """In file order. Of an id defined twice, only the last definition."""
        table = self.atlas.cases
        pairs = zip(table.entries, self.outcomes, strict=True)
        if len(table.by_id) == len(table.entries):
            return pairs
        return (pair for pair in pairs if table.by_id.get(pair[0].id or "") is pair[0])

    def message(self, finding: Finding) -> str:
        return self.mask(finding.explain(self.atlas).message)

    def place(self, finding: Finding) -> Place:
        record = finding.record
        if record is None:
            return Place(finding.file, finding.span or (0, 0))
        if finding.span is None:
            path = finding.path if finding.at is None else finding.at
            finding.span = _span(record, path, finding.key)
        return Place(finding.file, self.documents[finding.file].absolute(record, finding.span))

    def place_of(self, record: Record, path: Path = (), *, key: bool = False) -> Place:
        """The value at `path`, or for a whole record its id."""
        file = record.layout.file
        return Place(file, self.documents[file].absolute(record, _span(record, path, key)))

    def pointer(self, record: Record | None, path: Path) -> str:
        if record is None:
            return ""
        full = self.documents[record.layout.file].full_path(record, path)
        return pointer(tuple(self.mask(step) if type(step) is str else step for step in full))

    def related(self, finding: Finding) -> list[Related]:
        found = []
        for link in finding.explain(self.atlas).links:
            if record := self._target(link):
                place = self.place_of(record, link.path)
                found.append(Related(place, self.mask(link.label), record, link.path))
        return found

    def _target(self, link: Link) -> Record | None:
        if isinstance(link.target, Record):
            return link.target
        entry = self.atlas.table(link.layout).by_id.get(link.target)
        return entry.record if entry else None


def _span(record: Record, path: Path, key: bool) -> Span:
    if path:
        return record.span(path, key=key)
    if record.id:
        return record.span((record.layout.id_key,))
    root = record.tree
    return (root.start, root.start + 1) if root.kind in ("object", "list") else root.span

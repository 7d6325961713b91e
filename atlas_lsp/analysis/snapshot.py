"""The result of analysing one atlas, and the code that gives a finding its place and words."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import Any, Final, NamedTuple

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.checks import run_checks, run_echoes
from atlas_lsp.engine.context import Contents, Context, Question
from atlas_lsp.engine.findings import (
    Detail,
    Finding,
    Fix,
    Later,
    Link,
    OfCase,
    Place,
    Rule,
    Severity,
)
from atlas_lsp.engine.groups import Group
from atlas_lsp.engine.linking import LINKERS
from atlas_lsp.engine.queries import Database
from atlas_lsp.evidence.seal.standing import seal_of
from atlas_lsp.text.display import quote
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path


class Related(NamedTuple):
    """A link of a finding, once it has been looked up. A place in a source has no record."""

    label: str
    place: Place
    record: Record | None = None
    path: Path = ()


class Snapshot:
    """An atlas's files, scores and findings. Nothing in it changes, so threads can share it.

    `sources` are the files that its statements come from, and `every_file` has those and `files`.
    Making one runs every check. Messages, places and fixes are worked out when they are asked for.
    """

    def __init__(self, contents: Contents, database: Database) -> None:
        context = Context(database)
        self.database: Final = database
        self.context: Final = context
        self.settings: Final = context.settings
        self._cases: Final = context.case_results
        self.atlas: Final = self._cases.atlas
        self.outcomes: Final = self._cases.outcomes  # In step with `atlas.cases.entries`.

        files = {kind.file: file for kind, file in contents.files.items()}
        documents = [context.table(kind).document for kind in contents.files]
        sources: dict[str, File] = {}
        for linked in chain.from_iterable(linker(context) for linker in LINKERS):
            (sources if linked.is_source else files).setdefault(linked.name, linked.file)
            documents.append(linked.document)
        self._document_of: Final[Mapping[FileKind[Any], Document]] = {
            document.kind: document for document in documents if document
        }
        self.files: Final = MappingProxyType(files)
        self.sources: Final = MappingProxyType(sources)
        self.every_file: Final = MappingProxyType(files | sources | files)
        # A linked file can be one of the atlas's own. Reversing lets the own document win.
        self.documents: Final = MappingProxyType(
            {document.kind.file: document for document in reversed(documents) if document}
        )

        self._groups: Final = run_checks(context)
        self._shown_in: Final[dict[str, list[Group]]] = {}
        for group in chain(self._groups, run_echoes(context)):
            self._shown_in.setdefault(group.file, []).append(group)
        self.seal: Final = seal_of(context)
        self.questions: Final = tuple(
            name for name in database.inputs_read() if isinstance(name, Question)
        )

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Every finding that the settings do not ignore, in no particular order."""
        return tuple(chain.from_iterable(group.findings for group in self._groups))

    def findings_of(self, wanted: Callable[[Rule], object]) -> list[Finding]:
        """The findings of some of the rules."""
        rules = set(filter(wanted, self.counts))
        groups = [group for group in self._groups if not rules.isdisjoint(group.counts)]
        return [one for group in groups for one in group.findings if one.rule in rules]

    @cached_property
    def counts(self) -> Counter[Rule]:
        """How many findings each rule has."""
        counts: Counter[Rule] = Counter()
        for group in self._groups:
            counts.update(group.counts)
        return counts

    def totals(self, file: str) -> Counter[Severity]:
        """How many findings of each severity an editor shows in a file."""
        totals: Counter[Severity] = Counter()
        for group in self._shown_in.get(file, ()):
            totals[group.severity] += len(group.findings)
        return totals

    def shown_in(self, file: str) -> Iterator[Finding]:
        """The findings that an editor shows in a file: its own, and echoes of others."""
        return chain.from_iterable(group.findings for group in self._shown_in.get(file, ()))

    def has_findings(self, file: str) -> bool:
        """Whether an editor shows any finding in a file."""
        return file in self._shown_in

    def error_count(self, file: str) -> int:
        """How many errors a file has."""
        return self.totals(file)[Severity.error]

    @property
    def leaks(self) -> bool:
        """Whether the atlas holds something that makes its scores untrusted."""
        return any(rule.is_leak for rule in self.counts)

    def most_urgent(self, file: str, room: int) -> list[Finding]:
        """Up to `room` of a file's findings: the most severe first, and then in file order."""
        shown: list[Finding] = []
        for severity in Severity:
            left = room - len(shown)
            groups = [one for one in self._shown_in.get(file, ()) if one.severity is severity]
            found = list(chain.from_iterable(group.findings[:left] for group in groups))
            if groups[1:] and (document := self.documents.get(file)):
                found.sort(key=_by_record(document))
            shown += found[:left]
        return shown

    def record_number(self, finding: Finding) -> int:
        """The index of a finding's record in its file, or -1 outside the records."""
        record = finding.where
        if isinstance(record, str) or record.is_envelope:
            return -1
        return self._document_of[record.kind].index[record]

    def blocks(self, rule: Rule, *, strict: bool = False) -> bool:
        """Whether a finding of this rule fails the check."""
        least = Severity.warning if strict or self.settings.strict else Severity.error
        return rule.severity <= least

    def is_blocked(self, *, strict: bool = False) -> bool:
        """Whether the atlas fails the check."""
        return any(self.blocks(rule, strict=strict) for rule in self.counts)

    def open_cases(self) -> Iterator[tuple[Case, Outcome | None]]:
        """The cases that are not held out. Counts, examples and advice may use only these."""
        atlas, every = self.atlas, self.every_case()
        return (
            (p for p in every if not atlas.holds_out(p[0].problem_id)) if atlas.held_out else every
        )

    def is_sealed(self, case: Case) -> bool:
        """Whether the seal lists a case, even if the case has changed since."""
        return self.seal is not None and case.id in self.seal.rows

    def every_case(self) -> Iterator[tuple[Case, Outcome | None]]:
        """Each case and its outcome, in file order. Of an id defined twice, only the last."""
        return self._cases.every_case()

    def detail(self, finding: Finding) -> Detail:
        """A finding's message and links. Advice on a case names it, so it can be read alone."""
        detail, record = self._own_detail(finding), finding.where
        if finding.rule.severity is Severity.error or isinstance(record, str):
            return detail
        case = self.atlas.cases.entry_of(record)
        if case is None or case.id is None:
            return detail
        return Detail(f"Case {quote(case.id)}: {detail.message}", detail.links)

    def _own_detail(self, finding: Finding) -> Detail:
        detail = finding.detail
        if isinstance(detail, OfCase):
            return detail.explain(self._cases.view_of(finding.where), finding)
        if isinstance(detail, Later):
            return detail.explain(*detail.arguments)
        return Detail(detail) if isinstance(detail, str) else detail

    def fix(self, finding: Finding) -> Fix | None:
        """A finding's fix, if it has one."""
        return finding.fix(self.context, finding) if callable(finding.fix) else finding.fix

    def document_of(self, record: Record) -> Document:
        """The document that a record is part of."""
        return self._document_of[record.kind]

    def place(self, finding: Finding) -> Place:
        """The stretch that a finding underlines."""
        record = finding.where
        if isinstance(record, str):
            return Place(record, finding.span or (0, 0))
        if finding.span:
            return Place(record.kind.file, self.document_of(record).absolute(record, finding.span))
        path = finding.path if finding.at is None else finding.at
        return self.place_of(record, path, on_key=finding.on_key)

    def place_of(self, record: Record, path: Path = (), *, on_key: bool = False) -> Place:
        """The value at `path` or its key, or for a whole record its id."""
        span = record.span(path, on_key=on_key) if path else record.id_span()
        if span is None:
            root = record.tree
            span = (root.start, root.start + 1) if root.type in ("object", "list") else root.span
        return Place(record.kind.file, self._document_of[record.kind].absolute(record, span))

    def pointer(self, record: Record | str, path: Path) -> str:
        """The JSON pointer, from the top of the file, of a path in a record."""
        return "" if isinstance(record, str) else self.document_of(record).pointer(record, path)

    def related(self, detail: Detail) -> list[Related]:
        """The links of a detail that lead somewhere."""
        return list(filter(None, map(self.follow, detail.links)))

    def follow(self, link: Link) -> Related | None:
        """Where a link leads. None if the record that it names is not there."""
        label, kind, target, path = link
        if isinstance(target, Place):
            return Related(label, target)
        if isinstance(target, str):
            if not (entry := kind and self.context.table(kind).by_id.get(target)):
                return None
            target = entry.record
        return Related(label, self.place_of(target, path), target, path)


def _by_record(document: Document) -> Callable[[Finding], int]:
    index: Mapping[Any, int] = document.index
    return lambda finding: index.get(finding.where, -1)

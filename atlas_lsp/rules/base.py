"""What a rule is, what it reports, and the three moments at which it can run."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import Evidence, Outcome
from atlas_lsp.source.edits import Change
from atlas_lsp.source.record import Layout, Record
from atlas_lsp.source.tree import Path, Span


class Severity(IntEnum):
    """Numbered as in LSP."""

    error = 1
    warning = 2
    info = 3
    hint = 4


class Safety(IntEnum):
    safe = 0  # Changes no score and no claim.
    unsafe = 1  # Can change the evidence.
    manual = 2  # Is only ever offered one at a time.


RULES: dict[str, "Rule"] = {}


class Rule:
    """Declaring a rule lists it: in `atlas-lsp rule`, on the rules page and in SARIF."""

    def __init__(
        self,
        code: str,
        summary: str,
        *,
        why: str,
        example: str,
        cure: str,
        severity: Severity = Severity.error,
        fix: Safety | None = None,
    ) -> None:
        self.code = code
        self.summary = summary
        self.why = why
        self.example = example
        self.cure = cure
        self.severity = severity
        self.fix = fix  # The safest that its fixes can be.
        RULES[code] = self


class Fix(NamedTuple):
    """A change to the record that the finding is in."""

    title: str
    safety: Safety
    change: Change


class Link(NamedTuple):
    """A related place. A record named by its id is looked up when the link is shown."""

    label: str
    layout: Layout
    target: str | Record
    path: Path = ()


class Detail(NamedTuple):
    message: str
    links: Sequence[Link] = ()
    fix: Fix | None = None


Explain = Callable[[Atlas, "Finding"], Detail]


class Finding:
    """`path` leads from the record to the place. A finding with no record names only a file.

    The range is the value at `path`, or a whole record's id, unless `at`, `key` or `span` says
    otherwise. Of thousands of findings few are shown, so `detail` may be left to a function.
    """

    __slots__ = ("_explained", "at", "detail", "file", "key", "path", "record", "rule", "span")

    def __init__(
        self,
        rule: Rule,
        where: Record | str,
        path: Path,
        detail: str | Detail | Explain,
        *,
        at: Path | None = None,
        key: bool = False,
        span: Span | None = None,
    ) -> None:
        self.rule = rule
        self.record = None if isinstance(where, str) else where
        self.file: str = where if isinstance(where, str) else where.layout.file
        self.path = path
        self.detail = detail
        self._explained: Detail | None = None
        self.at = at
        self.key = key
        self.span = span

    def explain(self, atlas: Atlas) -> Detail:
        """Kept, because an edit that could change the words also replaces the finding."""
        if self._explained is None:
            self._explained = self._work_out(atlas)
        return self._explained

    def fix(self, atlas: Atlas) -> Fix | None:
        """Never kept: whether a fix is safe can depend on any file."""
        return self._work_out(atlas).fix

    def _work_out(self, atlas: Atlas) -> Detail:
        detail = self.detail
        if isinstance(detail, str):
            return Detail(detail)
        return detail if isinstance(detail, Detail) else detail(atlas, self)


Scored = tuple[Case, Evidence, Outcome]


class Cases(NamedTuple):
    """The cases that an edit reached, and those among them that have a score."""

    every: Sequence[Case]
    scored: Sequence[Scored]


EntryCheck = Callable[[Sequence[Any]], Iterable[Finding]]
CaseCheck = Callable[[Atlas, Cases], Iterable[Finding]]
AtlasCheck = Callable[[Atlas], Iterable[Finding]]


class Across(NamedTuple):
    check: AtlasCheck
    layouts: tuple[Layout, ...]
    only: Mapping[Layout, Callable[[Any], object]]


ENTRY_CHECKS: list[tuple[tuple[Layout, ...], EntryCheck]] = []
CASE_CHECKS: list[CaseCheck] = []
ATLAS_CHECKS: list[Across] = []


def on_entries(*layouts: Layout) -> Callable[[EntryCheck], None]:
    """For a check that needs one record at a time. It is given those just read."""
    return lambda check: ENTRY_CHECKS.append((layouts, check))


def on_cases(check: CaseCheck) -> CaseCheck:
    """For a check of a case against its evidence."""
    CASE_CHECKS.append(check)
    return check


def on_atlas(
    *layouts: Layout, only: Mapping[Layout, Callable[[Any], object]] | None = None
) -> Callable[[AtlasCheck], None]:
    """For a check across records. It runs when one of these files has changed.

    `only` gives all that it reads of a file's entries, so that other edits there pass it by.
    """
    return lambda check: ATLAS_CHECKS.append(Across(check, layouts, only or {}))

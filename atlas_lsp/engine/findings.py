"""Rules, the findings that they report, and the fixes that findings offer."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from atlas_lsp.text.appending import NewRecord
from atlas_lsp.text.edits import Change
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.removing import Removal
from atlas_lsp.text.tree import Path, Span


class Severity(IntEnum):
    """How much a finding matters, numbered as in LSP."""

    error = 1
    warning = 2
    info = 3
    hint = 4


class Safety(IntEnum):
    """How much a fix can change."""

    safe = 0  # Changes no score and no claim.
    unsafe = 1  # Can change the evidence.
    manual = 2  # Is only ever offered one at a time.


class Stage(IntEnum):
    """The order in which fixes are made. A stage's fixes depend on those of earlier stages."""

    reading = 0
    sources = 1
    # These two change several files. Each is alone in its stage, so that an overlapping fix cannot
    # leave it half done.
    removals = 2
    additions = 3
    evidence = 4
    tags = 5
    declarations = 6


RULES: dict[str, "Rule"] = {}


class Rule:
    """One kind of finding. Declaring a rule lists it in `atlas-lsp rule`, the docs and SARIF.

    Attributes:
        fix: The safety of the rule's safest fix, if it has fixes.
        is_leak: Whether a finding makes the atlas's scores untrusted.
        is_stale: Whether refreshing stale declarations mends a finding.
        guards_evidence: Whether the rule also reports on held-out cases. Other advice on those
            cases is dropped, because it invites tuning on them.
    """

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
        stage: Stage = Stage.evidence,
        is_leak: bool = False,
        is_stale: bool = False,
        guards_evidence: bool = False,
    ) -> None:
        self.code = code
        self.summary = summary
        self.why = why
        self.example = example
        self.cure = cure
        self.severity = severity
        self.fix = fix
        self.stage = stage
        self.is_leak = is_leak
        self.is_stale = is_stale
        self.guards_evidence = guards_evidence or severity is Severity.error
        RULES[code] = self

    def as_severe_as(self, severity: Severity) -> "Rule":
        """A copy of the rule with another severity. The copy is not listed among `RULES`."""
        twin = object.__new__(Rule)
        vars(twin).update(vars(self), severity=severity)
        return twin


class Place(NamedTuple):
    """A span of a file. The file's name is relative to the atlas's folder."""

    file: str
    span: Span


class InRecord(NamedTuple):
    """A change to a record other than the one that its finding is in."""

    record: Record
    change: Change


Part = InRecord | NewRecord | Removal


class Fix(NamedTuple):
    """A change to the record that a finding is in, or one or several parts in any files.

    `instead` is an alternative that an editor also offers, when a finding has two likely causes.
    """

    title: str
    safety: Safety
    change: Change | Part | list[Part]
    instead: "Fix | None" = None


class Link(NamedTuple):
    """A related place. A record that is named by its id is looked up when the link is shown."""

    label: str
    kind: FileKind[Any] | None  # None for a place that is in no record.
    target: str | Record | Place
    path: Path = ()


class Detail(NamedTuple):
    """The words of a finding, and the places that they refer to."""

    message: str
    links: Sequence[Link] = ()


class Later(NamedTuple):
    """A detail that is worked out only if it is shown, as `explain(*arguments)`."""

    explain: Callable[..., Detail]
    arguments: tuple[Any, ...]


class OfCase:
    """A detail that is worked out only if it is shown, as `explain(case view, finding)`.

    It is equal only to itself, so the finding of a case that was checked again is a new one.
    """

    __slots__ = ("explain",)

    def __init__(self, explain: Callable[[Any, "Finding"], Detail]) -> None:
        self.explain = explain


class Finding(NamedTuple):
    """What a rule reports about one place: `path` in a record, or a file given by its name.

    The range is the value at `path`, or a whole record's id, unless `at`, `on_key` or `span` says
    otherwise. `fix` may be a function of a context and the finding. It is called each time that
    the fix is wanted, so it may read anything.
    """

    rule: Rule
    where: Record | str
    path: Path
    detail: str | Detail | Later | OfCase
    fix: Fix | Callable[[Any, Any], Fix | None] | None = None
    at: Path | None = None
    on_key: bool = False
    span: Span | None = None

    @property
    def record(self) -> Record | None:
        """The record that the finding is in, unless it names only a file."""
        return None if isinstance(self.where, str) else self.where

    @property
    def file(self) -> str:
        """The name of the file that the finding is in."""
        return self.where if isinstance(self.where, str) else self.where.kind.file

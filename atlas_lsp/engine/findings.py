"""What a rule is, and what it reports."""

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
    """The order in which fixes are made, since each stage rests on those before it."""

    reading = 0
    removals = 1  # Alone in its stage, so that no other fix holds back a part of one.
    evidence = 2
    tags = 3
    declarations = 4


RULES: dict[str, "Rule"] = {}


class Rule:
    """One kind of finding. Declaring it lists it in `atlas-lsp rule`, the docs and SARIF.

    `fix` is the safest that its fixes can be. A finding of a rule that `is_leak` makes the scores
    untrusted, and one that `is_stale` is mended by refreshing stale declarations. Advice on a
    held-out case invites tuning, and so is dropped unless its rule `guards_evidence`.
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


class Fix(NamedTuple):
    """A change to the record that a finding is in, or new or removed records in any file.

    An editor also offers the fix that may be made `instead`, for a finding that has two readings.
    """

    title: str
    safety: Safety
    change: Change | NewRecord | Removal
    instead: Any = None  # A Fix. A quoted annotation would be compiled at each start.


class Link(NamedTuple):
    """A related place. A record that is named by its id is looked up when the link is shown."""

    label: str
    kind: FileKind[Any]
    target: str | Record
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
    """Something that a rule has to say of a place: `path` in a record, or a file by its name.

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

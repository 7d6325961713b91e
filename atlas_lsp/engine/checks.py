"""The ways to declare a check. None of them asks its author what the check reads.

| Decorator | The check is given | It runs again when |
|---|---|---|
| `evidence.atlas_check` | An `OpenView`, with nothing held out | What it read has changed |
| `unrestricted_check` | A `Context`, with the held-out cases too | Likewise |
| `file_check` | A `Context` and one file's table | Likewise |
| `entry_check` | One entry | That record has changed |
| `case_check` | One case's `CaseView` | An edit can have changed that view |
| `score_check` | A `ScoredView`, if the case has a score | Likewise |

A check yields its findings in the order of their records. It keeps nothing between calls.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, TypeVar, cast

from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.cases import CASE_CHECKS, SCORE_CHECKS, CaseCheck, ScoreCheck
from atlas_lsp.engine.context import Context, Prefilter
from atlas_lsp.engine.findings import Finding
from atlas_lsp.engine.groups import Group, Grouped
from atlas_lsp.engine.queries import query
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record

AtlasCheck = Callable[[Context], Iterable[Finding]]
FileCheck = Callable[[Context, Table[Any]], Iterable[Finding]]
EntryCheck = TypeVar("EntryCheck", bound=Callable[[Any], Iterable[Finding]])

# Each check, with the kind of file that it needs. The check is skipped if that file is absent.
ATLAS_CHECKS: list[tuple[AtlasCheck, FileKind[Any] | None]] = []
# These repeat findings at a second place. Only an editor shows those, and none is counted.
ECHOES: list[AtlasCheck] = []

_NO_FINDINGS = Grouped()


def unrestricted_check(check: AtlasCheck) -> AtlasCheck:
    """Declares a check that sees held-out cases and problems too, as one that finds errors must.

    Advice that counts or lists them invites tuning on them, so it is written as an `atlas_check`.
    """
    ATLAS_CHECKS.append((check, None))
    return check


def file_check(*kinds: FileKind[Any]) -> Callable[[FileCheck], FileCheck]:
    """Declares an atlas check for each of these kinds of file."""

    def declare(check: FileCheck) -> FileCheck:
        ATLAS_CHECKS.extend((partial(_on_table, check, kind), kind) for kind in kinds)
        return check

    return declare


def _on_table(check: FileCheck, kind: FileKind[Any], context: Context) -> Iterable[Finding]:
    return check(context, context.table(kind))


def entry_check(
    *kinds: FileKind[Any], prefilter: Prefilter | None = None
) -> Callable[[EntryCheck], EntryCheck]:
    """Declares a check of one entry of these kinds of file. For `prefilter`, see `Context.each`."""

    def declare(check: EntryCheck) -> EntryCheck:
        for kind in kinds:
            on_entries = partial(check_entries, kind=kind, check=check, prefilter=prefilter)
            ATLAS_CHECKS.append((on_entries, kind))
        return check

    return declare


def case_check(check: CaseCheck) -> CaseCheck:
    """Declares a check of one case, which runs whether or not the case has a score."""
    CASE_CHECKS.append(check)
    return check


def score_check(check: ScoreCheck) -> ScoreCheck:
    """Declares a check of one case that has a score."""
    SCORE_CHECKS.append(check)
    return check


def check_entries(
    context: Context,
    kind: FileKind[Any],
    check: Callable[..., Iterable[Finding]],
    *given: Hashable,
    prefilter: Prefilter | None = None,
) -> Iterable[Finding]:
    """Runs `check(entry, *given)` on each entry of a file, rerunning it only on changed entries."""
    if not kind.list_key:
        return ()
    listed = cast("Callable[..., tuple[Finding, ...]]", _Listed(check))
    each = context.each(kind, listed, *given, prefilter=prefilter)
    return chain.from_iterable(filter(None, each))


def check_text(
    context: Context,
    kind: FileKind[Any],
    check: Callable[..., Iterable[Finding]],
    *given: Hashable,
    prefilter: Prefilter,
) -> Iterable[Finding]:
    """Like `check_entries`, but also checks the envelope: the file's text around its list."""
    envelope = context.table(kind).envelope
    around = _envelope_findings(context, envelope, check, prefilter, given) if envelope else ()
    return chain(around, check_entries(context, kind, check, *given, prefilter=prefilter))


@query
def _envelope_findings(
    _: Context,
    envelope: Record,
    check: Callable[..., Iterable[Finding]],
    prefilter: Prefilter,
    given: tuple[Hashable, ...],
) -> tuple[Finding, ...]:
    suspects = prefilter([Entry(envelope, ())], *given)
    return tuple(finding for entry in suspects for finding in check(entry, *given))


class _Listed(NamedTuple):
    """A check whose findings come as a tuple. Two are equal if their checks are."""

    check: Callable[..., Iterable[Finding]]

    def __call__(self, *arguments: Any) -> tuple[Finding, ...]:
        return tuple(self.check(*arguments))


def _cases(context: Context) -> Iterable[Finding]:
    return chain.from_iterable(filter(None, context.case_results.findings))


@query
def _grouped(context: Context, check: AtlasCheck, ignored: frozenset[str]) -> Grouped:
    previous: Grouped = context.previous or _NO_FINDINGS
    findings = check(context)
    if ignored:
        findings = [finding for finding in findings if finding.rule.code not in ignored]
    return previous.revised(tuple(findings))


def run_checks(context: Context) -> list[Group]:
    """Every finding that is not ignored. Only the checks whose reads have changed are run."""
    present = {None, *filter(context.file, {kind for _, kind in ATLAS_CHECKS if kind})}
    due = [check for check, kind in ATLAS_CHECKS if kind in present]
    return _groups_of(context, [*due, _cases])


def run_echoes(context: Context) -> list[Group]:
    """The findings of `ECHOES`."""
    return _groups_of(context, ECHOES)


def _groups_of(context: Context, checks: Iterable[AtlasCheck]) -> list[Group]:
    ignored = context.settings.ignore
    every = [_grouped(context, check, ignored) for check in checks]
    return [group for grouped in every for group in grouped.groups if group.findings]

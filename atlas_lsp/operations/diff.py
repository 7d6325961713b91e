"""`diff`: the cases whose outcome differs between two atlases, and why."""

import os
from dataclasses import dataclass
from typing import Generic, TypeVar

from atlas_lsp.analysis.scores import unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.comparing import SealMovement, SplitChange, seal_change, split_changes
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.evidence.splits.held_out import names_in
from atlas_lsp.importing.links.rules import departures_in
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, path_of
from atlas_lsp.text.display import quote
from atlas_lsp.tuning import differences
from atlas_lsp.tuning.retune import Retune, flips_among, retune
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_lists
from atlas_lsp.workspace.report import Locator
from atlas_lsp.workspace.revision import split_revision

T = TypeVar("T")


@dataclass(frozen=True)
class OldAndNew(Generic[T]):
    """A value in the old atlas and in the new one."""

    old: T
    new: T


@dataclass(frozen=True)
class SealChange(OldAndNew[Seal | None]):
    """The seal of each side, and how it changed if it did."""

    change: SealMovement | None


@dataclass(frozen=True)
class Move(OldAndNew[str]):
    """How many cases went from selecting one card to selecting another."""

    case_count: int


@dataclass(frozen=True, slots=True)
class Selected:
    """What a case selects on one side."""

    selected_strategy_id: str
    score: int


@dataclass(frozen=True, slots=True)
class ChangeCause:
    """One edit that moved a case. `item` is the tag, term, card or problem that it concerns."""

    kind: str
    strategy_id: str | None
    item: str | None
    message: str


@dataclass(frozen=True, slots=True)
class CountedCause(ChangeCause):
    """A cause, with how many cases it is the main cause for, and how many of those flipped."""

    case_count: int
    flip_count: int


@dataclass(frozen=True, slots=True)
class CaseChange:
    """How one case differs. A side that lacks the case has None."""

    case_id: str
    change: differences.Movement
    old: Selected | None
    new: Selected | None
    causes: tuple[ChangeCause, ...]


@dataclass(frozen=True, slots=True)
class CaseCounts:
    """One side's open cases, and how many are misses and ties."""

    case_count: int
    miss_count: int
    tie_count: int


@dataclass(frozen=True)
class DiffSummary(OldAndNew[CaseCounts]):
    """The changes in total. A card or tag that was only renamed counts as no change."""

    moves: tuple[Move, ...]
    causes: tuple[CountedCause, ...]
    renamed_cards: tuple[OldAndNew[str], ...]
    renamed_tags: tuple[OldAndNew[str], ...]


@dataclass(frozen=True, slots=True)
class DiffResult:
    """What `diff` gives. A case that either side holds out is only counted, in `withheld_cases`.

    `source_findings` counts the places where each side departs from its own Lean sources.
    """

    trusted: bool
    withheld_splits: tuple[str, ...]
    held_out_splits: OldAndNew[tuple[str, ...]]
    split_changes: tuple[SplitChange, ...]
    seal: SealChange
    withheld_cases: int
    summary: DiffSummary
    changes: tuple[CaseChange, ...]
    source_findings: OldAndNew[int]


@operation
def diff(old: AnyPath, new: AnyPath) -> DiffResult:
    """Compares two atlases. Each is a folder, or `REV:FOLDER` in git.

    Raises `AtlasError` if a case on either side has no score.
    """
    before, after = side_of(path_of("OLD", old)), side_of(path_of("NEW", new))
    held, summary = (before.atlas.held_out, after.atlas.held_out), retune(before, after)
    seals = summary_of(before.seal), summary_of(after.seal)
    return DiffResult(
        trusted=not (before.leaks or after.leaks),
        withheld_splits=tuple(names_in(held[0] | held[1])),
        held_out_splits=OldAndNew(*(tuple(names_in(splits)) for splits in held)),
        split_changes=tuple(split_changes(before.atlas, after.atlas)),
        seal=SealChange(*seals, seal_change(before.seal, after.seal)),
        withheld_cases=summary.withheld,
        summary=_summary(summary),
        changes=tuple(map(_change, differences.differences(before, after))),
        source_findings=OldAndNew(departures_in(before), departures_in(after)),
    )


def side_of(written: str) -> Snapshot:
    """The atlas that a folder or `REV:FOLDER` names, if every one of its cases has a score."""
    workspace = current_workspace()
    atlas: Locator
    if os.path.lexists(written) or not (in_git := split_revision(written)):
        atlas = workspace.check(atlas_of(written))
    else:
        atlas = workspace.at_revision(*in_git)
        workspace.met_token = True  # A revision has not been scanned as a folder has.
    require_lists(atlas, written)
    snapshot = atlas.snapshot
    if left_out := unscored(snapshot):
        case = left_out[0]
        name = f"case {quote(case.id)}" if case.id else "a case"
        reason = f"{name} has no score, since {snapshot.atlas.why_unscored(case)}"
        raise AtlasError(f"{written} cannot be scored: {reason}")
    document = snapshot.atlas.cases.document
    if document and not document.complete:
        raise AtlasError(f"{written} cannot be scored: its list of cases cannot be read in full")
    return snapshot


def _summary(summary: Retune) -> DiffSummary:
    cards, tags = (tuple(OldAndNew(*pair) for pair in names.items()) for names in summary.renames)
    moves = tuple(Move(*move, number) for move, number in summary.moves)
    causes = tuple(
        CountedCause(*cause[:3], cause.words(quote), len(changes), flips_among(changes))
        for cause, changes in summary.by_cause.items()
    )
    counts = CaseCounts(*summary.before), CaseCounts(*summary.after)
    return DiffSummary(*counts, moves, causes, cards, tags)


def _change(one: differences.Difference) -> CaseChange:
    def selected(outcome: Outcome | None) -> Selected | None:
        return outcome and Selected(outcome.strategy, outcome.score)

    causes = tuple(ChangeCause(*cause[:3], cause.words(quote)) for cause in one.causes)
    return CaseChange(one.case_id, one.movement, selected(one.old), selected(one.new), causes)

"""`stats`: an atlas's misses, ties and cards that never win."""

import os
from dataclasses import dataclass

from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.tuning.statistics import SplitFigures, statistics


@dataclass(frozen=True, slots=True)
class Wins:
    """How many cases select a card."""

    strategy_id: str
    wins: int


@dataclass(frozen=True, slots=True)
class Tie:
    """Some cards that tie for first place, and in how many cases. The first of them wins."""

    strategy_ids: tuple[str, ...]
    case_count: int


@dataclass(frozen=True, slots=True)
class StatsResult:
    """What `stats` gives. It counts the open cases, and those that a whole seal covers.

    Attributes:
        trusted: False while the atlas leaks.
        withheld_cases: How many cases of `withheld_splits` are left out.
        unsealed_cases: How many are left out because they joined a split after it was sealed.
        unscored_cases: How many have no score.
        unread_tags: The tags that no card scores and no rule reads.
        silent_triggers: The triggers that no open problem has.
    """

    trusted: bool
    seal: Seal | None
    withheld_splits: tuple[str, ...]
    withheld_cases: int
    unsealed_cases: int
    unscored_cases: int
    splits: tuple[SplitFigures, ...]
    strategies: tuple[Wins, ...]
    ties: tuple[Tie, ...]
    unread_tags: tuple[str, ...]
    silent_triggers: tuple[str, ...]


@operation
def stats(path: AnyPath = ".") -> StatsResult:
    """The figures of one atlas, whatever `check` would find in it."""
    snapshot = current_workspace().to_score(os.fspath(path)).snapshot
    figures = statistics(snapshot)
    return StatsResult(
        trusted=not snapshot.leaks,
        seal=summary_of(snapshot.seal),
        withheld_splits=tuple(figures.cases.withheld_splits),
        withheld_cases=sum(figures.cases.withheld.values()),
        unsealed_cases=sum(figures.cases.unsealed.values()),
        unscored_cases=len(figures.unscored),
        splits=tuple(figures.splits),
        strategies=tuple(Wins(*pair) for pair in figures.wins.items()),
        ties=tuple(Tie(cards, len(cases)) for cards, cases in figures.ties.items()),
        unread_tags=tuple(figures.unread_tags),
        silent_triggers=tuple(figures.silent_triggers),
    )

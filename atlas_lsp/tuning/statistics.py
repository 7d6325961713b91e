"""How an atlas does as a whole: its misses, its ties, and its unused cards and tags."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.evidence.disclosure import Disclosed, disclosed
from atlas_lsp.evidence.splits.open_cases import (
    beaten_by,
    open_contests,
    rates_of,
    tags_of_open_problems,
)
from atlas_lsp.lean.tagger import tags_named_in


@dataclass(frozen=True, slots=True)
class SplitFigures:
    """Counts of one split's cases.

    `hand_set_count` counts those that select a different card than their statement alone would.
    """

    split: str | None
    case_count: int
    miss_count: int
    tie_count: int
    hand_set_count: int


class Statistics(NamedTuple):
    """The figures of the cases that may be shown. Tags are judged by the open problems alone.

    Attributes:
        wins: How many cases select each card, in the cards' order.
        ties: The cases of each group of cards that tie, the largest group first.
        never_winning: For each card that never wins, which cards win where its triggers match.
        unread_tags: The tags that no card scores and no rule reads.
        silent_triggers: The triggers that no open problem has.
    """

    cases: Disclosed
    splits: list[SplitFigures]
    wins: dict[str, int]
    ties: dict[tuple[str, ...], list[Case]]
    misses: list[Case]
    unscored: list[Case]
    never_winning: dict[str, Counter[str]]
    unread_tags: list[str]
    silent_triggers: list[str]


def statistics(snapshot: Snapshot) -> Statistics:
    """The figures of an atlas."""
    atlas, scorer, cases = snapshot.atlas, snapshot.atlas.scorer, disclosed(snapshot.context)
    every = [pair for own in cases.shown.values() for pair in own]
    wins = Counter(outcome.strategy for _, outcome in every if outcome)
    losers = [name for name in scorer.ids if not wins[name]]
    ties: dict[tuple[str, ...], list[Case]] = {}
    for case, outcome in every:
        if outcome and outcome.tied_with:
            ties.setdefault(tuple(ScoredView(atlas, case, outcome).tied()), []).append(case)
    tags = tags_of_open_problems(snapshot.context)
    rules = atlas.tagging.vocabulary.rules.values() if atlas.tagging else ()
    read = {*scorer.triggered, *scorer.penalised}.union(*map(tags_named_in, rules))
    return Statistics(
        cases=cases,
        splits=[
            _figures(snapshot, name, cases.shown[name])
            for name in sorted(cases.shown, key=lambda name: (name is None, name))
        ],
        wins={name: wins[name] for name in scorer.ids},
        ties=dict(sorted(ties.items(), key=lambda tie: (-len(tie[1]), tie[0]))),
        misses=[case for case, outcome in every if outcome and not outcome.score],
        unscored=[case for case, outcome in every if outcome is None],
        never_winning=beaten_by(scorer, open_contests(snapshot.context), losers),
        unread_tags=sorted(tags.union(snapshot.context.table(TAG_RULES).by_id) - read),
        silent_triggers=sorted(scorer.triggered.keys() - tags),
    )


def _figures(
    snapshot: Snapshot, name: str | None, cases: list[tuple[Case, Outcome | None]]
) -> SplitFigures:
    views = [ScoredView(snapshot.atlas, case, outcome) for case, outcome in cases if outcome]
    hand_set = sum(view.rests_on_hand_set() for view in views)
    return SplitFigures(name, *rates_of([outcome for _, outcome in cases]), hand_set)

"""How an atlas does as a whole: its misses, its ties, and its unused cards and tags."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.engine.findings import Severity
from atlas_lsp.evidence.disclosure import disclosed, report_notes
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.evidence.splits.open_cases import (
    beaten_by,
    open_contests,
    rates_of,
    tags_of_open_problems,
)
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.tagger import tags_named_in
from atlas_lsp.rules.tuning import RATE_EXCEEDED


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
class WeakCase:
    """A case in which the cards `tied` share first place, or a miss, which has none.

    `statement` is None unless the atlas has tag rules and the problem's statement can be read.
    One that is `held_out` is shown only because it is sealed.
    """

    case_id: str
    tied: tuple[str, ...]
    statement: str | None
    tags: tuple[str, ...]
    held_out: bool


@dataclass(frozen=True, slots=True)
class StatsResult:
    """What `stats` gives. It counts the open cases, and those that a whole seal covers.

    Attributes:
        trusted: False while the atlas leaks.
        withheld_cases: How many cases of `withheld_splits` are left out.
        unsealed_cases: How many are left out because they joined a split after it was sealed.
        unscored_cases: How many have no score. `unscored_case_ids` names them.
        ties: Each group of cards that tie, the most frequent first.
        unread_tags: The tags that no card scores and no rule reads.
        silent_triggers: The triggers that no open problem has.
        weak_cases: Every miss and every tie.
        never_winning: For each card that never wins, how often each selection beats it in the
            open cases that match one of its triggers.
        error_count: How many errors `check` finds that can change these figures.
        notes: What is withheld, and how the seal stands, in sentences.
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
    weak_cases: tuple[WeakCase, ...]
    unscored_case_ids: tuple[str | None, ...]
    never_winning: Mapping[str, Mapping[str, int]]
    error_count: int
    notes: tuple[str, ...]


def statistics(snapshot: Snapshot) -> StatsResult:
    """The figures of an atlas."""
    atlas, context, scorer = snapshot.atlas, snapshot.context, snapshot.atlas.scorer
    cases = disclosed(context)
    every = [pair for own in cases.shown.values() for pair in own]
    wins = Counter(outcome.strategy for _, outcome in every if outcome)
    weak = [
        _weak(atlas, case, one) for case, one in every if one and (one.tied_with or not one.score)
    ]
    ties = Counter(sorted(case.tied for case in weak if case.tied))
    unscored = tuple(case.id for case, outcome in every if outcome is None)
    losers = [name for name in scorer.ids if not wins[name]]
    beaten = beaten_by(scorer, open_contests(context), losers)
    tags = tags_of_open_problems(context)
    rules = atlas.tagging.vocabulary.rules.values() if atlas.tagging else ()
    read = {*scorer.triggered, *scorer.penalised}.union(*map(tags_named_in, rules))
    errors = [rule for rule in snapshot.counts if rule.severity is Severity.error]
    return StatsResult(
        trusted=not snapshot.leaks,
        seal=summary_of(snapshot.seal),
        withheld_splits=tuple(cases.withheld_splits),
        withheld_cases=sum(cases.withheld.values()),
        unsealed_cases=sum(cases.unsealed.values()),
        unscored_cases=len(unscored),
        splits=tuple(_figures(atlas, name, cases.shown[name]) for name in cases.shown_splits),
        strategies=tuple(Wins(name, wins[name]) for name in scorer.ids),
        ties=tuple(Tie(*tie) for tie in ties.most_common()),
        unread_tags=tuple(sorted(tags.union(context.table(TAG_RULES).by_id) - read)),
        silent_triggers=tuple(sorted(scorer.triggered.keys() - tags)),
        weak_cases=tuple(weak),
        unscored_case_ids=unscored,
        never_winning={name: dict(winners.most_common()) for name, winners in beaten.items()},
        error_count=sum(snapshot.counts[rule] for rule in errors if rule is not RATE_EXCEEDED),
        notes=tuple(report_notes(context, cases)),
    )


def _weak(atlas: Atlas, case: Case, outcome: Outcome) -> WeakCase:
    problem = atlas.problems.by_id[case.problem_id or ""]
    statement = atlas.tagging.of(problem)[0] if atlas.tagging else None
    text = statement.text if isinstance(statement, Statement) else None
    tied = ScoredView(atlas, case, outcome).tied() if outcome.tied_with else ()
    tags = tuple(sorted(problem.tags))
    return WeakCase(case.id or "", tuple(tied), text, tags, atlas.holds_out(case.problem_id))


def _figures(
    atlas: Atlas, name: str | None, cases: list[tuple[Case, Outcome | None]]
) -> SplitFigures:
    views = [ScoredView(atlas, case, outcome) for case, outcome in cases if outcome]
    hand_set = sum(view.rests_on_hand_set() for view in views)
    return SplitFigures(name, *rates_of([outcome for _, outcome in cases]), hand_set)

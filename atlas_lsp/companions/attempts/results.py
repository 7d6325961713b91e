"""What `evaluate --attempts` gives for one split."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class BestSingle:
    """The card that solves most of a split, the earlier on a tie, and how many it solves."""

    strategy_id: str
    solved: int


@dataclass(frozen=True, slots=True)
class FixedOrder:
    """One order for all cases, in which each next card solves the most that are left."""

    strategy_ids: tuple[str, ...]
    solved_by_try: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Cost:
    """The total that is spent until each case is solved or its order ends."""

    atlas: float
    fixed_order: float


@dataclass(frozen=True, slots=True)
class CardFigures:
    """What a card solves, what no other does, how often it is first and right, and its rows."""

    strategy_id: str
    solved: int
    solved_alone: int
    first: int
    first_and_solved: int
    samples: int


@dataclass(frozen=True, slots=True)
class LostCase:
    """A case whose first try fails, and the cards that would have worked."""

    case_id: str
    first_strategy_id: str | None
    solved_by: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class AttemptFigures:
    """The atlas's orders beside the best single card, a fixed order and the best possible.

    Attributes:
        case_count: The cases with a row for each candidate. A problem counts once.
        solvable: Those that some card solves.
        solved_by_try: Those that the first 1, 2, … cards of their order solve.
        gap_closed: (first try − best single) ÷ (solvable − best single). None with no gap.
        gap_closed_interval: 95%, by a seeded bootstrap of what `resampled` names.
        wins: The cases that the first try solves and the best single card does not.
        p_value: Of the exact two-sided sign test of `wins` and `losses`.
        verdict: "better" or "worse" only if p is at most 0.05 and the interval leaves out 0.
        cost: None unless every row that counts has one.
        first_try_only: Whether a seal of version 1 leaves the later tries out.
        unequal_samples: Whether some case has more rows for one card than for another.
        cases_lacking_other_cards: Those with no row for some card that is not their candidate.
        cases_of_counted_problems: The further cases of problems, whose first by id counts.
    """

    case_count: int
    incomplete_count: int
    solvable: int
    solved_by_try: tuple[int, ...]
    best_single: BestSingle | None
    fixed_order: FixedOrder
    gap_closed: float | None
    gap_closed_interval: tuple[float, float] | None
    wins: int
    losses: int
    p_value: float
    verdict: Literal["better", "no better", "worse"] | None
    resampled: Literal["files", "cases"]
    cost: Cost | None
    held_out: bool
    first_try_only: bool
    unequal_samples: bool
    cases_lacking_other_cards: int
    cases_without_score: int
    cases_of_counted_problems: int
    strategies: tuple[CardFigures, ...]
    lost_cases: tuple[LostCase, ...]

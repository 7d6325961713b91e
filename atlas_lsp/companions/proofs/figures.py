"""Counts how often a proof uses a tactic of its selected card, and compares that with chance."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import UNKNOWN, Outcome
from atlas_lsp.lean.proofs import first_word

_ORDERS = 100  # Of the selections, and of the proofs. Each pair of orders is one shuffle.
SHUFFLES = _ORDERS * _ORDERS
_Z = 1.96  # 95% of a normal distribution is within so many standard deviations.

Words = frozenset[str]
_Judged = Sequence[tuple[str, Words]]  # For each case, its card and the tactics of its proof.


@dataclass(frozen=True, slots=True)
class CardHits:
    """The cases that select a card, how many are hits, and how many would be by chance."""

    strategy_id: str
    case_count: int
    hits: int
    chance: float


@dataclass(frozen=True, slots=True)
class TacticHits:
    """The hits that a card would have if this tactic were the only one that it listed."""

    strategy_id: str
    tactic: str
    is_listed: bool
    hits: int
    chance: float


@dataclass(frozen=True, slots=True)
class BestSingleHits:
    """The card that would hit most if it were always selected, and its hits."""

    strategy_id: str
    hits: int


@dataclass(frozen=True, slots=True)
class SplitEvaluation:
    """One split's figures. A hit is a case whose proof uses a tactic that its card lists.

    Attributes:
        chance: The hits to expect if the same selections were dealt to the same proofs at random.
        lift: The hits over those of chance. None where no proof could have been a hit.
        p_value: The share of shuffles with at least as many hits.
        cases_of_counted_problems: The further cases of problems that have been counted once.
        tactics: Empty unless it was asked for.
    """

    split: str | None
    case_count: int
    hits: int
    chance: float
    lift: float | None
    lift_interval: tuple[float, float] | None
    p_value: float
    best_single: BestSingleHits | None
    sealed: bool
    cases_without_proof: int
    cases_without_score: int
    cases_of_counted_problems: int
    strategies: tuple[CardHits, ...]
    tactics: tuple[TacticHits, ...]


def evaluate_split(
    atlas: Atlas,
    split: str | None,
    cases: Sequence[tuple[Case, Outcome | None]],
    proofs: Mapping[str, Words],
    *,
    sealed: bool,
    by_tactic: bool,
) -> SplitEvaluation | None:
    """Judges a split's cases, given the tactics of each problem's proof. None if none has both."""
    in_order = sorted(cases, key=lambda pair: pair[0].id or "")
    proved = [(case.problem_id or "", one) for case, one in in_order if case.problem_id in proofs]
    scored = [(problem, outcome.strategy) for problem, outcome in proved if outcome]
    # One proof is one observation, however many cases its problem has. The first case counts.
    first: dict[str, str] = {}
    for problem, strategy in scored:
        first.setdefault(problem, strategy)
    if not (judged := [(strategy, proofs[problem]) for problem, strategy in first.items()]):
        return None
    cards, p_value = _by_card(atlas, judged)
    hits, chance = sum(one.hits for one in cards), sum(one.chance for one in cards)
    return SplitEvaluation(
        split=split,
        case_count=len(judged),
        hits=hits,
        chance=chance,
        lift=hits / chance if chance else None,
        lift_interval=lift_interval(len(judged), hits, chance) if chance else None,
        p_value=p_value,
        best_single=_best_single(atlas, judged),
        sealed=sealed,
        cases_without_proof=len(cases) - len(proved),
        cases_without_score=len(proved) - len(scored),
        cases_of_counted_problems=len(scored) - len(judged),
        strategies=cards,
        tactics=_by_tactic(atlas, judged) if by_tactic else (),
    )


def lift_interval(cases: int, hits: int, chance: float) -> tuple[float, float]:
    """Wilson's 95% interval for the hits, corrected for continuity, over those of chance."""

    def end(side: int) -> float:
        moved = min(cases, max(0, hits + side / 2))
        spread = _Z * sqrt(moved * (cases - moved) / cases + _Z**2 / 4)
        return max(0, moved + _Z**2 / 2 + side * spread) * cases / (cases + _Z**2) / chance

    return end(-1), end(1)


def _by_card(atlas: Atlas, cases: _Judged) -> tuple[tuple[CardHits, ...], float]:
    """The hits of each card that is selected, in the cards' order, and the p-value of them all."""
    selected = Counter(strategy for strategy, _ in cases)
    names = [name for name in (*atlas.scorer.ids, UNKNOWN) if name in selected]
    bit_of = {name: 1 << number for number, name in enumerate(names)}
    tactics = {name: tactics_of(atlas, name) for name in names}
    # Each case has one bit for the card that it selects, and one for each card that would hit.
    selections = [bit_of[strategy] for strategy, _ in cases]
    proofs = [
        sum(bit_of[name] for name in names if not tactics[name].isdisjoint(words))
        for _, words in cases
    ]
    hits = Counter(one & other for one, other in zip(selections, proofs, strict=True))
    cards = []
    for name, bit in bit_of.items():
        pairs = selected[name] * sum(bool(one & bit) for one in proofs)
        cards.append(CardHits(name, selected[name], hits[bit], pairs / len(cases)))
    return tuple(cards), _p_value(selections, proofs, len(names))


def _best_single(atlas: Atlas, cases: _Judged) -> BestSingleHits | None:
    """Of several cards that would hit as often, it is the earliest."""
    proofs, always = Counter(words for _, words in cases), []
    for name in atlas.scorer.ids:
        own = tactics_of(atlas, name)
        hits = sum(number for words, number in proofs.items() if not own.isdisjoint(words))
        always.append(BestSingleHits(name, hits))
    return max(always, key=lambda one: one.hits, default=None)


def _by_tactic(atlas: Atlas, cases: _Judged) -> tuple[TacticHits, ...]:
    selected = Counter(strategy for strategy, _ in cases if strategy != UNKNOWN)
    uses = Counter(word for _, words in cases for word in words)
    hits = Counter((strategy, word) for strategy, words in cases for word in words)
    known, own = sorted(every_tactic(atlas)), {name: tactics_of(atlas, name) for name in selected}
    return tuple(
        TacticHits(
            name, word, word in own[name], hits[name, word], number * uses[word] / len(cases)
        )
        for name, number in selected.items()
        for word in known
    )


def every_tactic(atlas: Atlas) -> Words:
    """The first word of each tactic that any card lists."""
    return frozenset[str]().union(*[tactics_of(atlas, name) for name in atlas.scorer.ids])


def tactics_of(atlas: Atlas, name: str) -> Words:
    """The first word of each of a card's tactics. A miss has none."""
    listed = () if name == UNKNOWN else atlas.cards.by_id[name].items("lean_tactic_affordances")
    return frozenset(map(first_word, listed)) - {""}


def _p_value(selections: list[int], proofs: list[int], bits: int) -> float:
    """The share of shuffles, the real pairing among them, with at least the real number of hits.

    Pairing each of 100 random orders with each of 100 others gives shuffles that are independent
    in pairs, so the share is as precise as that of 10,000 separate ones, and far less work.
    """
    chance = random.Random(0)

    def orders(rows: list[int]) -> list[int]:
        cells = [row.to_bytes(bits // 8 + 1) for row in rows]
        packed = []
        for _ in range(_ORDERS):
            packed.append(int.from_bytes(b"".join(cells)))
            chance.shuffle(cells)
        return packed

    of_selections, of_proofs = orders(selections), orders(proofs)
    hits = [(one & other).bit_count() for one in of_selections for other in of_proofs]
    return sum(number >= hits[0] for number in hits) / SHUFFLES

"""Whether the selected cards had more to do with the proofs that were found than chance gives."""

import random
from collections import Counter
from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.lean.proofs import first_word

_ORDERS = 100  # Of the selections, and of the proofs. Each pair of orders is one shuffle.
SHUFFLES = _ORDERS * _ORDERS
_Z = 1.96  # 95% of a normal distribution is within so many standard deviations.

Words = frozenset[str]


class Tally(NamedTuple):
    """Some cases, how many are hits, and how many would be if proofs were dealt at random."""

    case_count: int
    hits: int
    chance: float

    @property
    def lift(self) -> float | None:
        """The hits over those of chance. None where no proof could have been a hit."""
        return self.hits / self.chance if self.chance else None

    @property
    def lift_interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval for the hits, corrected for continuity, over those of chance."""
        if not self.chance:
            return None
        cases = self.case_count

        def end(side: int) -> float:
            hits = min(cases, max(0, self.hits + side / 2))
            spread = _Z * sqrt(hits * (cases - hits) / cases + _Z**2 / 4)
            return max(0, hits + _Z**2 / 2 + side * spread) * cases / (cases + _Z**2) / self.chance

        return end(-1), end(1)


class BestSingle(NamedTuple):
    """The card that would hit most if it were always selected, and its hits."""

    strategy_id: str
    hits: int


class Evaluation(NamedTuple):
    """One split's tally, and that of each strategy which it selects, in the cards' order."""

    overall: Tally
    p_value: float
    strategies: dict[str, Tally]
    tactics: dict[str, dict[str, Tally]]  # For each of those cards, had it listed just one tactic.
    best_single: BestSingle | None  # None if there is no card.


def evaluate(atlas: Atlas, cases: Sequence[tuple[str, Words]]) -> Evaluation:
    """Judges some cases, each given as its selection and the words of its proof."""
    selected = Counter(strategy for strategy, _ in cases)
    names = [name for name in (*atlas.scorer.ids, UNKNOWN) if name in selected]
    place = {name: number for number, name in enumerate(names)}
    tactics = {name: tactics_of(atlas, name) for name in names}
    # For each case a bit a strategy: for the one that it selects, and for those that would hit.
    selections = [1 << place[strategy] for strategy, _ in cases]
    proofs = [
        sum(1 << place[name] for name in names if not tactics[name].isdisjoint(words))
        for _, words in cases
    ]
    strategies = {}
    for name, bit in zip(names, (1 << number for number in range(len(names))), strict=True):
        hits = sum(
            one == bit and bool(other & bit) for one, other in zip(selections, proofs, strict=True)
        )
        pairs = selected[name] * sum(bool(one & bit) for one in proofs)
        strategies[name] = Tally(selected[name], hits, pairs / len(cases))
    tallies = strategies.values()
    overall = Tally(
        len(cases), sum(one.hits for one in tallies), sum(one.chance for one in tallies)
    )
    p_value = _p_value(selections, proofs, len(names))
    by_tactic, best = _by_tactic(atlas, cases), _best_single(atlas, cases)
    return Evaluation(overall, p_value, strategies, by_tactic, best)


def _best_single(atlas: Atlas, cases: Sequence[tuple[str, Words]]) -> BestSingle | None:
    """Of several cards that would hit as often, it is the earliest."""
    proofs, always = Counter(words for _, words in cases), []
    for name in atlas.scorer.ids:
        own = tactics_of(atlas, name)
        hits = sum(number for words, number in proofs.items() if not own.isdisjoint(words))
        always.append(BestSingle(name, hits))
    return max(always, key=lambda one: one.hits, default=None)


def _by_tactic(atlas: Atlas, cases: Sequence[tuple[str, Words]]) -> dict[str, dict[str, Tally]]:
    """Only tactics that some card lists are tried, so that no word of a proof comes out."""
    known = every_tactic(atlas)
    selected = Counter(strategy for strategy, _ in cases if strategy != UNKNOWN)
    uses = Counter(word for _, words in cases for word in words & known)
    hits = Counter((strategy, word) for strategy, words in cases for word in words & known)
    return {
        name: {
            word: Tally(number, hits[name, word], number * uses[word] / len(cases))
            for word in sorted(known)
        }
        for name, number in selected.items()
    }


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

"""Finds edits from the training cases alone.

It moves cards, and then takes triggers one by one, each time the one that gains most on the
smoothed outcomes. If a few that the raw outcomes show clearly do about as well, it takes those.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT
from atlas_lsp.companions.attempts.suggesting.candidates import Candidates
from atlas_lsp.companions.attempts.suggesting.columns import Reals
from atlas_lsp.companions.attempts.suggesting.guards import Guards
from atlas_lsp.companions.attempts.suggesting.orders import (
    Orders,
    first_tries_won,
    gain,
    is_telling,
)
from atlas_lsp.companions.attempts.suggesting.plan import Move, Step, Trigger
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Sample
from atlas_lsp.companions.attempts.suggesting.smoothing import smoothed

_CLEAR = 5.0  # Standard deviations by which the wins of a clear trigger outweigh its losses.
_CLEAR_PATTERN = 6.0  # First tries that each further pattern of its rule must be worth.
_SMOOTH_PATTERN = 0.6  # The same on the smoothed outcomes.
_LEAST_GAIN = 0.1  # In first tries.
_BEYOND_CLEAR = 1.5  # Standard deviations by which the longer plan must beat the clear one.
_PLACES_FILLED = 6  # Cards are moved only to so many first places.
# Some leads take several edits to overturn. So when no single one gains, an edit is taken if so
# many like it would gain so much.
_LOOKING_AHEAD = 5, 10.0
_MOST_REFUSALS = 100  # By the guards.
_MOST_ALIKE = 3  # Refusals in a row of the same points for one card, until others get their turn.


class Search:
    """A search that has `seen` some rows of a sample. `pause` is called between its steps."""

    def __init__(
        self, sample: Sample, guards: Guards, seen: Flags, pause: Callable[[], None]
    ) -> None:
        self._sample, self._guards, self._seen, self._pause = sample, guards, seen, pause
        self._every = Orders(sample, np.flatnonzero(seen & sample.counted & sample.tried.any(1)))
        solved, tried = self._every.solved, self._every.tried
        # No edit wins or loses a case that every card solves, or none.
        self._contested = Orders(sample, self._every.rows[solved.any(0) & (solved != tried).any(0)])

    def plan(self, most: int, *, adds: bool) -> list[Step]:
        """At most so many edits. Unless it `adds`, they only move cards and remove triggers."""
        steps: list[Step] = []
        if not len(self._contested.rows):
            return steps
        self._move(steps, max(1, most // 10))
        outcomes = self._every.solved.astype(np.float64)
        if adds:
            clear, rows = list(steps), self._every.rows
            candidates = Candidates(self._sample, self._guards, rows)
            estimates = smoothed(self._every.after(steps), candidates.lists)
            self._take(steps, most, candidates, estimates, None)
            self._prune(steps)
            self._take(clear, most, Candidates(self._sample, self._guards, rows), outcomes, _CLEAR)
            won = first_tries_won(*(self._contested.after(one).tries() for one in (clear, steps)))
            if not is_telling(won, _BEYOND_CLEAR):
                steps = clear
        else:
            self._take(steps, most, None, outcomes, 1)
        self._move(steps, most - len(steps))
        return steps

    def _move(self, steps: list[Step], most: int) -> None:
        """Gives each of the first places to the card that does best there."""
        for place in range(min(_PLACES_FILLED, len(self._sample.cards) - 1)):
            self._pause()
            orders = self._contested.after(steps)
            before, moved = orders.tries(), {one.card for one in steps if isinstance(one, Move)}
            later = (card for card in orders.order[place + 1 :] if card not in moved)
            moves = [Move(card, orders.order[place]) for card in later if orders.solved[card].any()]
            tries = {move: orders.after([move]).tries() for move in moves}
            best = max(moves, key=lambda move: gain(before, tries[move]), default=None)
            if best is None or most <= 0 or gain(before, tries[best]) <= (0, 0):
                continue
            firsts = first_tries_won(before, tries[best])
            is_better = is_telling(firsts, 1) or is_telling(before - tries[best], 2)
            if is_better and self._guards.allow([*steps, best], self._seen):
                steps.append(best)
                most -= 1

    def _take(
        self,
        steps: list[Step],
        most: int,
        candidates: Candidates | None,
        worth: Reals,
        deviations: float | None,
    ) -> None:
        """Adds and removes triggers, by the `worth` of each card as each case's first try.

        With `deviations`, it stops at the first whose real wins do not stand out by so many.
        """
        orders, refusals = self._every.after(steps), 0
        refused = Counter[tuple[int, int]]()  # By card and points, since the last edit.
        removals = {one: orders.holds(one.tag) for one in self._removals() if one not in steps}
        while len(steps) < most and refusals < _MOST_REFUSALS:
            self._pause()
            cost = _CLEAR_PATTERN if deviations else _SMOOTH_PATTERN
            for times, least in [(1, _LEAST_GAIN)] + [_LOOKING_AHEAD] * (not deviations):
                gains = cache(partial(_gains, orders, worth, refused, times))
                offers = [(gains(x.points)[x.card][on].sum(), x) for x, on in removals.items()]
                if candidates:
                    raised, lowered = gains(TRIGGER_WEIGHT), gains(-NEGATIVE_PENALTY)
                    offers += candidates.offers(raised, lowered, cost * times)
                value, best = max(offers, key=lambda offer: round(offer[0], 6), default=(0, None))
                if best and value > least:
                    break
            else:
                return
            after = orders.after([best])
            if deviations and not is_telling(
                first_tries_won(orders.tries(), after.tries()), deviations
            ):
                return
            removals.pop(best, None)
            if candidates:
                candidates.bar(best.card, best.tag)
            if self._leaves_card_whole(steps, best) and self._guards.allow(
                [*steps, best], self._seen
            ):
                steps.append(best)
                orders = after
                refused.clear()
            else:
                refused[best.card, best.points] += 1
                refusals += 1

    def _removals(self) -> Iterator[Trigger]:
        for card, strategy in enumerate(self._sample.atlas.scorer.strategies):
            for is_negative, tags in enumerate((strategy.triggers, strategy.negatives)):
                for tag in sorted(tags & self._sample.rows_with.keys()):
                    yield Trigger(card, tag, bool(is_negative), removes=True)

    def _leaves_card_whole(self, steps: Sequence[Step], step: Trigger) -> bool:
        """Whether one more edit leaves a tag in its list, or else that list may be empty."""
        atlas = self._sample.atlas
        card = atlas.cards.by_id[self._sample.cards[step.card]]
        # With no triggers, a card would score on its match_features.
        may_be_empty = atlas.tagging and (step.is_negative or not card.items("match_features"))
        if may_be_empty or not step.removes:
            return True
        tags = card.strategy.negatives if step.is_negative else card.strategy.triggers
        return any(step._replace(tag=tag) not in steps for tag in tags - {step.tag})

    def _prune(self, steps: list[Step]) -> None:
        """Drops each edit without which the real outcomes are about as good, the latest first."""
        tries, count = self._contested.after(steps).tries(), 0
        while count != len(steps):
            count = len(steps)
            for step in steps[::-1]:
                self._pause()
                rest = [one for one in steps if one != step]
                without = self._contested.after(rest).tries()
                firsts, _ = gain(without, tries)
                helps = firsts > 0 or (firsts == 0 and is_telling(without - tries, 2))
                if not helps and self._guards.allow(rest, self._seen):
                    steps[:], tries = rest, without


def _gains(
    orders: Orders, worth: Reals, refused: Counter[tuple[int, int]], times: int, points: int
) -> Reals:
    """What so many times some points gain by card and case, less where they keep being refused."""
    gains = orders.gains(worth, times * points)
    gains[[card for card in range(len(gains)) if refused[card, points] >= _MOST_ALIKE]] = 0
    return gains

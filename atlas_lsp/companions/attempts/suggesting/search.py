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
from atlas_lsp.companions.attempts.suggesting.plan import CardMove, Step, Trigger
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Sample
from atlas_lsp.companions.attempts.suggesting.smoothing import smoothed

_CLEAR = 5.0  # Standard deviations by which the wins of a clear trigger outweigh its losses.
_CLEAR_PATTERN = 6.0  # First tries that each further pattern of its rule must be worth.
_SMOOTH_PATTERN = 0.6  # The same on the smoothed outcomes.
_BEYOND_CLEAR = 1.5  # Standard deviations by which the longer plan must beat the clear one.
_PLACES_FILLED = 6  # Cards are moved only to so many first places.
# An edit is taken if so many like it would gain so many first tries. The second pair is for when no
# single edit gains, since some leads take several to overturn.
_ONE_EDIT = 1, 0.1
_LOOKING_AHEAD = 5, 10.0
_MOST_REFUSALS = 100  # By the guards.
_MOST_ALIKE = 3  # Refusals in a row of the same points for one card, until others get their turn.


class EditSearch:
    """Finds at most so many edits from the rows that it has `seen`. It calls `pause` often."""

    def __init__(
        self, sample: Sample, guards: Guards, seen: Flags, most: int, pause: Callable[[], None]
    ) -> None:
        self._sample, self._guards, self._seen = sample, guards, seen
        self._most, self._pause = most, pause
        self._every = Orders(sample, np.flatnonzero(seen & sample.counted & sample.tried.any(1)))
        solved, tried = self._every.solved, self._every.tried
        # No edit wins or loses a case that every card solves, or none.
        self._contested = Orders(sample, self._every.rows[solved.any(0) & (solved != tried).any(0)])
        self._opening: list[Step] = []  # The moves that every plan starts with.
        self._move(self._opening, max(1, most // 10))

    def plan(self, *, adds: bool) -> list[Step]:
        """The edits. Unless it `adds`, they only move cards and remove triggers."""
        steps = list(self._opening)
        if not len(self._contested.rows):
            return steps
        outcomes = self._every.solved.astype(np.float64)
        if adds:
            clear, candidates = (
                list(steps),
                Candidates(self._sample, self._guards, self._every.rows),
            )
            self._take(
                steps, candidates, smoothed(self._every.after(steps), candidates.lists), None
            )
            self._prune(steps)
            candidates.reopen()
            self._take(clear, candidates, outcomes, _CLEAR)
            won = first_tries_won(*(self._contested.after(one).tries() for one in (clear, steps)))
            if not is_telling(won, _BEYOND_CLEAR):
                steps = clear
        else:
            self._take(steps, None, outcomes, 1)
        self._move(steps, self._most - len(steps))
        return steps

    def _move(self, steps: list[Step], most: int) -> None:
        """Gives each of the first places to the card that does best there, in so many moves."""
        orders = self._contested.after(steps)
        before, solvers = orders.tries(), np.asarray(orders.solved.any(1))
        for place in range(min(_PLACES_FILLED, len(self._sample.cards) - 1)):
            if most <= 0:
                return
            self._pause()
            moved = {one.card for one in steps if isinstance(one, CardMove)}
            later = (card for card in orders.order[place + 1 :] if card not in moved)
            moves = [CardMove(card, orders.order[place]) for card in later if solvers[card]]
            tries = {move: orders.after([move]).tries() for move in moves}
            gains = {move: gain(before, tries[move]) for move in moves}
            best = max(moves, key=gains.__getitem__, default=None)
            if best is None or gains[best] <= (0, 0):
                continue
            firsts = first_tries_won(before, tries[best])
            is_better = is_telling(firsts, 1) or is_telling(before - tries[best], 2)
            if is_better and self._guards.allow([*steps, best], self._seen):
                steps.append(best)
                orders, before, most = orders.after([best]), tries[best], most - 1

    def _take(
        self,
        steps: list[Step],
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
        cost = _CLEAR_PATTERN if deviations else _SMOOTH_PATTERN
        reaches = [_ONE_EDIT] if deviations else [_ONE_EDIT, _LOOKING_AHEAD]
        while (candidates or removals) and len(steps) < self._most and refusals < _MOST_REFUSALS:
            self._pause()
            gains_of = orders.gains(worth)
            for times, least in reaches:
                gains = cache(partial(_gains, gains_of, refused, times))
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
    gains_of: Callable[[int], Reals], refused: Counter[tuple[int, int]], times: int, points: int
) -> Reals:
    """What so many times some points gain by card and case, less where they keep being refused."""
    gains = gains_of(times * points)
    for (card, refused_points), number in refused.items():
        if refused_points == points and number >= _MOST_ALIKE:
            gains[card] = 0
    return gains

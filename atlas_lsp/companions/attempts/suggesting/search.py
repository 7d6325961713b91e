"""Finds edits from the training cases alone: moves, then triggers one by one, then pruning.

Only clear triggers are chosen by the count of first tries. That count is flat until a trigger
overturns a selection, and then rewards luck. The rest go by a smooth stand-in for it.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT
from atlas_lsp.companions.attempts.suggesting.candidates import Candidates
from atlas_lsp.companions.attempts.suggesting.gains import exact_gains, smooth_gains
from atlas_lsp.companions.attempts.suggesting.guards import Guards
from atlas_lsp.companions.attempts.suggesting.orders import (
    Orders,
    first_tries_won,
    gain,
    is_telling,
)
from atlas_lsp.companions.attempts.suggesting.plan import Move, NewRule, Step, Trigger
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample

_CLEAR = 5.0  # Standard deviations by which the wins of a clear trigger outweigh its losses.
_LEAST_GAIN = 1.0  # In the logarithm of the chances, summed over the cases.
_PLACES_FILLED = 6  # Cards are moved only to so many first places.
_MOST_REFUSALS = 60  # By the guards.
_LEAST_NET = 2  # First tries that a trigger must be worth.


class Search:
    """A search that has `seen` some rows of a sample. `pause` is called between its steps."""

    def __init__(
        self, sample: Sample, guards: Guards, seen: Flags, pause: Callable[[], None]
    ) -> None:
        self._sample, self._guards, self._seen, self._pause = sample, guards, seen, pause
        solves, fails = sample.solved & sample.tried, ~sample.solved & sample.tried
        # No edit matters to a case that every card solves, or none.
        contested = seen & sample.counted & solves.any(1) & fails.any(1)
        self._today = Orders(sample, np.flatnonzero(contested))

    def plan(self, most: int, *, adds: bool) -> list[Step]:
        """At most so many edits. Unless it `adds`, they only move cards and remove triggers."""
        if not len(self._today.rows):
            return []
        steps: list[Step] = []
        self._move(steps, max(1, most // 10))
        sample, rows = self._sample, self._today.rows
        candidates = Candidates(sample, self._guards, self._seen, rows) if adds else None
        self._add_triggers(steps, most, candidates, only_clear=True)
        clear = list(steps)
        self._add_triggers(steps, most, candidates, only_clear=False)
        self._prune(steps, candidates)
        firsts, _ = gain(self._today.after(clear).tries(), self._today.after(steps).tries())
        if firsts < _LEAST_NET * len(set(steps) - set(clear)):
            steps = clear
        self._move(steps, most - len(steps))
        return steps

    def _move(self, steps: list[Step], most: int) -> None:
        """Gives each of the first places to the card that does best there."""
        for place in range(min(_PLACES_FILLED, len(self._today.order) - 1)):
            self._pause()
            orders = self._today.after(steps)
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

    def _add_triggers(
        self, steps: list[Step], most: int, candidates: Candidates | None, *, only_clear: bool
    ) -> None:
        sample, orders = self._sample, self._today.after(steps)
        removals = {
            one: sample.holds(one.tag)[orders.rows] for one in self._removals() if one not in steps
        }
        refusals = 0
        while len(steps) < most and refusals < _MOST_REFUSALS:
            self._pause()
            gains = cache(partial(exact_gains if only_clear else smooth_gains, orders))
            offers = [
                (float(gains(one.points)[one.card][on].sum()), one) for one, on in removals.items()
            ]
            if candidates:
                offers += candidates.offers(gains(TRIGGER_WEIGHT), gains(-NEGATIVE_PENALTY))
            worth, best = max(offers, key=lambda offer: round(offer[0], 6), default=(0.0, None))
            if best is None or worth <= _LEAST_GAIN:
                return
            if only_clear and not is_telling(
                first_tries_won(orders.tries(), orders.after([best]).tries()), _CLEAR
            ):
                return
            removals.pop(best, None)
            if candidates:
                candidates.bar(best.card, best.tag)
            if self._leaves_card_whole([*steps, best]) and self._guards.allow(
                [*steps, best], self._seen
            ):
                steps.append(best)
                orders = orders.after([best])
            else:
                refusals += 1

    def _removals(self) -> Iterator[Trigger]:
        for card, strategy in enumerate(self._sample.atlas.scorer.strategies):
            for is_negative, tags in enumerate((strategy.triggers, strategy.negatives)):
                for tag in sorted(tags & self._sample.rows_with.keys()):
                    yield Trigger(card, tag, bool(is_negative), removes=True)

    def _leaves_card_whole(self, steps: Sequence[Step]) -> bool:
        """Whether the last edit leaves its list with a tag, or else the list may be empty."""
        last, atlas = steps[-1], self._sample.atlas
        if not (isinstance(last, Trigger) and last.removes):
            return True
        card = atlas.cards.by_id[self._sample.cards[last.card]]
        # With no triggers, a card would score on its match_features.
        if atlas.tagging and (last.is_negative or not card.items("match_features")):
            return True
        alike = [
            one for one in steps if isinstance(one, Trigger) and one == last._replace(tag=one.tag)
        ]
        return len(alike) < len(
            card.strategy.negatives if last.is_negative else card.strategy.triggers
        )

    def _prune(self, steps: list[Step], candidates: Candidates | None) -> None:
        """Drops each trigger, and each pattern of a rule, that does too little, latest first."""
        orders, earlier = self._today.after(steps), None
        while steps != earlier:
            earlier = list(steps)
            for step in [one for one in reversed(steps) if isinstance(one, Trigger)]:
                self._pause()
                at, tries = steps.index(step), orders.tries()
                for instead in _simpler(step, steps, candidates):
                    simpler = orders.after([step._replace(removes=not step.removes), *instead])
                    rest = [*steps[:at], *instead, *steps[at + 1 :]]
                    if not _earns_its_place(
                        simpler.tries(), tries, 1 if instead else _LEAST_NET
                    ) and self._guards.allow(rest, self._seen):
                        steps[:], orders = rest, simpler
                        break


def _simpler(
    step: Trigger, steps: Sequence[Step], candidates: Candidates | None
) -> Iterator[list[Trigger]]:
    """What might stand in for a trigger: nothing, or a shorter rule that its card does not read."""
    yield []
    if candidates and isinstance(step.tag, NewRule):
        read = {one.tag for one in steps if isinstance(one, Trigger) and one.card == step.card}
        for rule in step.tag.shorter():
            if rule not in read and candidates.is_new(rule):
                yield [step._replace(tag=rule)]


def _earns_its_place(without: Numbers, with_it: Numbers, least: int) -> bool:
    firsts, _ = gain(without, with_it)
    return firsts >= least or (firsts >= 0 and is_telling(without - with_it, 2))

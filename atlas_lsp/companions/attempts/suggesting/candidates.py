"""The tags and patterns that a search may give to a card, and the best of them at each step."""

from collections.abc import Iterator

import numpy as np

from atlas_lsp.companions.attempts.suggesting.columns import Columns, Reals
from atlas_lsp.companions.attempts.suggesting.guards import Guards
from atlas_lsp.companions.attempts.suggesting.patterns import LEAST_PROBLEMS, Pattern
from atlas_lsp.companions.attempts.suggesting.plan import NewRule, Trigger
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample

_LEAST_TAGGED = 5  # Problems that have a tag, for a card to be given it.
_MOST_PATTERNS = 3
_VARIABLE_COST = 0.5  # In further patterns. A variable's name is only a habit of the author's.
_WIDENED = 2  # From how many of the most promising patterns longer rules are sought.
_TRIED = 4  # Of the best further patterns, until one gives a rule that holds often enough.


class Candidates:
    """The tags and patterns that are common in some `rows`. `lists` has the cases of each."""

    def __init__(self, sample: Sample, guards: Guards, rows: Numbers) -> None:
        self._sample, self._size = sample, len(rows)
        place = np.full(len(sample.cases), -1)
        place[rows] = np.arange(len(rows))
        self._names: list[str | Pattern] = []
        self.lists: list[Numbers] = []
        self._said = set[bytes]()  # Where the tags hold. No rule is written to say the same.
        is_variable, known = [], set[bytes]()
        for name, every in sample.rows_with.items():
            own = place[every]
            own = own[own >= 0]
            if isinstance(name, str):
                if len(own) < _LEAST_TAGGED or not guards.may_read(name):
                    continue
                self._said.add(own.tobytes())
                is_variable.append(False)
            elif len(own) < LEAST_PROBLEMS or own.tobytes() in known:
                continue
            else:
                known.add(own.tobytes())
                is_variable.append(
                    2 * (place[sample.rows_with_variable[name]] >= 0).sum() > len(own)
                )
            self._names.append(name)
            self.lists.append(own)
        self._columns = Columns(self.lists, len(rows))
        self._number = {name: number for number, name in enumerate(self._names)}
        self._costs = _VARIABLE_COST * np.array(is_variable)
        self._is_tag = np.array([isinstance(name, str) for name in self._names], np.bool_)
        self._is_new = np.array([own.tobytes() not in self._said for own in self.lists], np.bool_)
        # The last gains that were offered, and each candidate's sum of each line of them.
        self._gains = np.zeros((2 * len(sample.cards), len(rows)))
        self._sums = np.zeros((2 * len(sample.cards), len(self._names)))
        self.reopen()

    def reopen(self) -> None:
        """Bars only the tags that each card has today."""
        self._open = np.tile(self._is_tag | self._is_new, (len(self._sample.cards), 1))
        self._barred: set[tuple[int, str | NewRule]] = set()
        for card, strategy in enumerate(self._sample.atlas.scorer.strategies):
            for tag in strategy.triggers | strategy.negatives:
                self.bar(card, tag)

    def bar(self, card: int, tag: str | NewRule) -> None:
        """Stops offering a tag to a card, as a trigger or as a negative one."""
        self._barred.add((card, tag))
        names = [tag] if isinstance(tag, str) else [*tag.present, *tag.absent]
        if len(names) == 1 and names[0] in self._number:
            self._open[card, self._number[names[0]]] = False

    def offers(self, raised: Reals, lowered: Reals, cost: float) -> Iterator[tuple[float, Trigger]]:
        """The best new triggers with their worth, given what one would gain by card and case.

        Each pattern of a rule after its first has a `cost`.
        """
        if not self._names:
            return
        gains, cards = np.concatenate([raised, lowered]), len(raised)
        self._sums += self._columns.sums_by_line(gains - self._gains)  # An edit changes few cases.
        self._gains, sums = gains, self._sums - cost * self._costs
        worth = np.where(np.concatenate([self._open] * 2), sums.round(6), -np.inf)
        line, number = divmod(int(worth.argmax()), len(self._names))
        name = self._names[number]
        tag = name if isinstance(name, str) else NewRule((name,))
        best = worth[line, number]
        yield best, Trigger(line % cards, tag, line >= cards)
        # Each part of a conjunction may lose by itself. But it does better than the average case.
        promise = sums - gains.mean(1, keepdims=True).clip(max=0) * self._columns.sizes
        starts = set[tuple[int, int]]()
        for table in sums, promise:
            table = np.where(self._is_tag, -np.inf, table.round(6))
            lines = np.argsort(-table.max(1), kind="stable")[:_WIDENED]
            starts |= {(int(line), int(table[line].argmax())) for line in lines}
        for line, number in sorted(starts):
            for value, rule in self._longer(number, line % cards, gains[line], cost, best):
                best = max(best, value)
                yield value, Trigger(line % cards, rule, line >= cards)

    def _holds(self, number: int) -> Flags:
        flags = np.zeros(self._size, np.bool_)
        flags[self.lists[number]] = True
        return flags

    def _longer(
        self, first: int, card: int, gains: Reals, cost: float, to_beat: float
    ) -> Iterator[tuple[float, NewRule]]:
        """A pattern with the best second one, and then the best third, unless they must lose."""
        if isinstance(pattern := self._names[first], str):
            return
        rule, holds, spent = NewRule((pattern,)), self._holds(first), cost * self._costs[first]
        costs = np.where(self._is_tag, np.inf, cost * (self._costs + 1))
        for _ in range(_MOST_PATTERNS - 1):
            within = gains * holds
            if round(within.clip(min=0).sum() - cost - spent - to_beat, 5) < 0:
                return  # Not even a pattern that kept just the gaining cases would do.
            (both,) = self._columns.sums_by_line(within[None])
            worth = np.concatenate([both - costs, within.sum() - both - costs])
            untried = worth.round(6)
            for _ in range(_TRIED):
                best = int(untried.argmax())
                untried[best] = -np.inf
                is_absent, number = divmod(best, len(costs))
                pattern = self._names[number]
                if isinstance(pattern, str) or pattern in (*rule.present, *rule.absent):
                    continue
                longer = rule.with_pattern(pattern, is_absent=bool(is_absent))
                narrower = holds & (self._holds(number) != bool(is_absent))
                own = np.flatnonzero(narrower)
                is_new = own.tobytes() not in self._said and (card, longer) not in self._barred
                if is_new and len(own) >= LEAST_PROBLEMS:
                    yield worth[best] - spent, longer
                    rule, holds, spent = longer, narrower, spent + costs[number]
                    break
            else:
                return

"""The tags and patterns that a search may give to a card, and the best of them at each step.

Sums run over lists of rows, and not over a matrix. So time grows only with the size of the
statements, and no BLAS is called, whose threads would make results differ between machines.
"""

from collections.abc import Iterator

import numpy as np

from atlas_lsp.companions.attempts.suggesting.gains import Reals
from atlas_lsp.companions.attempts.suggesting.guards import Guards
from atlas_lsp.companions.attempts.suggesting.patterns import LEAST_PROBLEMS, Pattern
from atlas_lsp.companions.attempts.suggesting.plan import NewRule, Trigger
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample

_LEAST_TAGGED = 5  # Problems that have a tag, for a card to be given it.
_MOST_PATTERNS = 3
_PATTERN_COST = 1.0  # What each further pattern of a rule must gain.
_VARIABLE_COST = 1.5  # A variable's name is only a habit of the author's, so it must gain more.
_WIDENED = 2  # For how many of the best offers longer rules are sought.
_TRIED = 4  # Of the best further patterns, until one gives a rule that holds often enough.


class Candidates:
    """What enough of the problems that were `seen` have, and which of some `rows` have it."""

    def __init__(self, sample: Sample, guards: Guards, seen: Flags, rows: Numbers) -> None:
        self._sample, self._rows, self._seen = sample, rows, seen & sample.counted
        place = np.full(len(seen), -1)
        place[rows] = np.arange(len(rows))
        self._names: list[str | Pattern] = []
        lists, costs, known = [], [], set[bytes]()
        for name, every in sample.rows_with.items():
            own, is_tag = every[self._seen[every]], isinstance(name, str)
            here = place[own][place[own] >= 0]
            if len(own) < (_LEAST_TAGGED if is_tag else LEAST_PROBLEMS) or not len(here):
                continue
            if isinstance(name, str):
                if not guards.may_read(name):
                    continue
                costs.append(0.0)
            elif own.tobytes() in known:
                continue
            else:
                known.add(own.tobytes())
                is_variable = 2 * self._seen[sample.rows_with_variable[name]].sum() > len(own)
                costs.append(_VARIABLE_COST * is_variable)
            self._names.append(name)
            lists.append(here)
        # A rule that says what one of the atlas's tags says already is not written again.
        tags = (name for name in self._names if isinstance(name, str))
        self._said = {(sample.holds(tag) & self._seen).tobytes() for tag in tags}
        self._number = {name: number for number, name in enumerate(self._names)}
        self._members = np.concatenate(lists) if lists else rows[:0]
        self._sizes = np.array([*map(len, lists)], np.int64)
        self._starts = self._sizes.cumsum() - self._sizes
        self._costs = np.array(costs)
        self._is_tag = np.array([isinstance(name, str) for name in self._names], np.bool_)
        self._barred: set[tuple[int, str | NewRule]] = set()
        self._open = np.ones((len(sample.cards), len(self._names)), np.bool_)
        for number in np.flatnonzero(~self._is_tag) if self._said else ():
            self._open[:, number] = self.is_new(self._names[number])
        for card, strategy in enumerate(sample.atlas.scorer.strategies):
            for tag in strategy.triggers | strategy.negatives:
                self.bar(card, tag)

    def bar(self, card: int, tag: str | NewRule) -> None:
        """Offers this to a card no more, neither as a trigger nor as a negative one."""
        self._barred.add((card, tag))
        names = [tag] if isinstance(tag, str) else [*tag.present, *tag.absent]
        if len(names) == 1 and names[0] in self._number:
            self._open[card, self._number[names[0]]] = False

    def offers(self, raised: Reals, lowered: Reals) -> Iterator[tuple[float, Trigger]]:
        """The best new triggers with their worth, given what one would gain by card and case."""
        if not self._names:
            return
        gains = np.concatenate([raised, lowered])
        sums = np.array([self._sums(one) for one in gains]).round(6)
        worth = np.where(np.concatenate([self._open] * 2), sums - self._costs, -np.inf)
        # Each part of a conjunction may lose by itself. But it does better than the average case.
        promise = (sums - gains.mean(1, keepdims=True) * self._sizes - self._costs).round(6)
        line, number = divmod(int(worth.argmax()), len(self._names))
        name = self._names[number]
        found = [(worth.max(), line, name if isinstance(name, str) else NewRule("all", (name,)))]
        for how, table in ("any", worth), ("all", promise):
            table = np.where(self._is_tag, -np.inf, table)
            for line in np.argsort(-table.max(1), kind="stable")[:_WIDENED].tolist():
                if isinstance(first := self._names[table[line].argmax()], Pattern):
                    start = NewRule("any" if how == "any" else "all", (first,))
                    longer = self._longer(start, line % len(raised), gains[line])
                    found += [(value, line, rule) for value, rule in longer]
        for value, line, tag in found:
            yield value, Trigger(line % len(raised), tag, line >= len(raised))

    def is_new(self, rule: str | Pattern | NewRule) -> bool:
        """Whether a rule holds often enough, and of other problems than any tag does."""
        holds = self._sample.holds(rule) & self._seen
        return bool(holds.sum() >= LEAST_PROBLEMS) and holds.tobytes() not in self._said

    def _sums(self, gains: Reals) -> Reals:
        return np.add.reduceat(gains.take(self._members), self._starts)

    def _longer(self, rule: NewRule, card: int, gains: Reals) -> Iterator[tuple[float, NewRule]]:
        """A rule with the best second pattern, and then with the best third."""
        cost = self._costs[self._number[rule.present[0]]]
        costs = np.where(self._is_tag, np.inf, self._costs + _PATTERN_COST)
        for _ in range(_MOST_PATTERNS - 1):
            holds = self._sample.holds(rule)[self._rows]
            so_far = gains[holds].sum()
            if rule.how == "any":
                worth = so_far + self._sums(gains * ~holds) - costs
            else:
                both = self._sums(gains * holds)
                worth = np.concatenate([both - costs, so_far - both - costs])
            for best in np.argsort(-worth.round(6), kind="stable")[:_TRIED]:
                is_absent, number = divmod(int(best), len(costs))
                pattern = self._names[number]
                if isinstance(pattern, str) or pattern in (*rule.present, *rule.absent):
                    continue
                longer = rule.with_pattern(pattern, is_absent=bool(is_absent))
                if self.is_new(longer) and (card, longer) not in self._barred:
                    yield worth[best] - cost, longer
                    rule, cost = longer, cost + costs[number]
                    break
            else:
                return

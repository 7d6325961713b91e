"""Tries a claim at one point after another, in ordinary arithmetic and in Lean's."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Literal

from atlas_lsp.companions.ledger.evaluation import Evaluator, Exhausted, Point, Unknown
from atlas_lsp.companions.ledger.lean_reading import in_lean
from atlas_lsp.companions.ledger.points import Region
from atlas_lsp.companions.ledger.syntax import ClaimTerm

_MOST_UNKNOWN = 200

# How a claim can fail at a point. "disputed" is a failure in Lean's arithmetic at a point that
# Lean may not count as in the domain. "unclear" is no failure: Lean's meaning there is not known.
Failure = Literal["both", "ordinary", "lean", "disputed", "unclear"]


class Trial:
    """Keeps count of how a claim has fared at the points of a region that were tried.

    Attributes:
        tried: At how many points the claim was worked out.
        first: For each kind of failure seen, the first point that showed it.
        counts: For each kind of failure, how many points showed it.
        doubt: Why some point could not be tried, if that is so.
    """

    def __init__(self, region: Region, formula: ClaimTerm) -> None:
        self.region, self.formula = region, formula
        self._evaluator = Evaluator(list(region.carriers))
        self.in_lean = in_lean(formula, region.carriers)
        self.domain_in_lean = in_lean(region.condition, region.carriers)
        self._is_inside_in_lean = self._evaluator.test(self.domain_in_lean.must_hold)
        self._holds = self._evaluator.test(formula)
        self._may_hold_in_lean = self._evaluator.test(self.in_lean.may_hold)
        self._must_hold_in_lean = self._evaluator.test(self.in_lean.must_hold)
        self.tried = self._unknown = 0
        self.first: dict[Failure, Point] = {}
        self.counts: Counter[Failure] = Counter()
        self.doubt: str | None = None

    @property
    def is_refuted(self) -> bool:
        """Whether the claim has failed in each arithmetic, if not at the same point."""
        return "ordinary" in self.first and "lean" in self.first

    def among(self, points: Iterable[Point]) -> list[Point]:
        """Tries the points that are in the region, and returns those points."""
        inside: list[Point] = []
        with suppress(Exhausted):
            inside += filter(self.guarded(self.region.condition), points)
        self.at(inside)
        return inside

    def at(self, points: Iterable[Point]) -> None:
        """Tries points of the region, until one fails in both arithmetics or much is unknown."""
        holds, departs = self._holds, self.in_lean.departs
        with suppress(Exhausted):
            for point in points:
                try:
                    fails = not holds(point)
                    self.tried += 1
                    if not (fails or departs):
                        continue
                except Unknown as unknown:
                    self._note(unknown)
                    fails = False
                failures = self._failures_in_lean(point)
                if fails:
                    failures.append("ordinary")
                if failures:
                    self.record(point, *failures)
                    if "both" in self.first:
                        return

    def record(self, point: Point, *failures: Failure) -> None:
        """Takes note of the ways in which the claim fails at a point."""
        if "ordinary" in failures and "lean" in failures:
            self.first.setdefault("both", point)
        for failure in failures:
            self.first.setdefault(failure, point)
            self.counts[failure] += 1

    def guarded(self, condition: ClaimTerm) -> Callable[[Point], bool]:
        """A test of a condition. A point that it cannot decide fails, and is noted in `doubt`."""
        test = self._evaluator.test(condition)

        def passes(point: Point) -> bool:
            try:
                return test(point)
            except Unknown as unknown:
                self._note(unknown)
                return False

        return passes

    def _failures_in_lean(self, point: Point) -> list[Failure]:
        try:
            if not self._may_hold_in_lean(point):
                return ["lean" if self._is_inside_in_lean(point) else "disputed"]
            if self.in_lean.unclear and not self._must_hold_in_lean(point):
                return ["unclear"]
        except Unknown as unknown:
            self._note(unknown)
        return []

    def _note(self, unknown: Unknown) -> None:
        self.doubt, self._unknown = self.doubt or str(unknown), self._unknown + 1
        if isinstance(unknown, Exhausted) or self._unknown > _MOST_UNKNOWN:
            raise Exhausted

"""Looks for a point at which a claim fails. Finding none proves nothing."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import islice

from atlas_lsp.lemmas.domains import Carrier, read_domain, two_readings_in
from atlas_lsp.lemmas.evaluation import Evaluator, Exhausted, Point, Unknown, bits_in, is_rational
from atlas_lsp.lemmas.extent import Extent, extent_of
from atlas_lsp.lemmas.points import Region, is_plain_bound, likely_points, points_in, size_of
from atlas_lsp.lemmas.results import Search
from atlas_lsp.lemmas.solver import Solver
from atlas_lsp.lemmas.statements import Statement, read_statement
from atlas_lsp.lemmas.syntax import MOST_SYMBOLS, NotUnderstood, Term, TooLong, term
from atlas_lsp.lemmas.truncation import in_lean
from atlas_lsp.source.display import count, listing, quote

MOST_POINTS = 1_000_000
_MOST_IN_RANGES = 10 * MOST_POINTS  # Comparisons between variables may leave far fewer.
_LIKELY_POINTS = 2000
_MOST_UNKNOWN = 200
_SOLVER_TRIES = 4


class _Trial:
    """Tries a claim at one point after another, and keeps count.

    Attributes:
        held: At how many points of the region the claim held.
        only_in: At how many of those it held in just one arithmetic, by the name of that.
        doubt: Why some point could not be tried, if that is so.
        counterexample: The point at which it failed in both arithmetics.
    """

    def __init__(self, region: Region, formula: Term) -> None:
        self.region = region
        self.evaluator = Evaluator(list(region.carriers))
        outside = term("not", region.condition)
        self.in_lean = in_lean(term("or", outside, formula), region.carriers)
        self._is_inside = self.evaluator.test(region.condition)
        self._holds = self.evaluator.test(formula)
        self._holds_in_lean = self.evaluator.test(self.in_lean)
        self._truncates = any(one.operator.startswith("truncated") for one in self.in_lean.walk())
        self.held = self._unknown = 0
        self.only_in: Counter[str] = Counter()
        self.doubt: str | None = None
        self.counterexample: Point | None = None

    def among(self, points: Iterable[Point]) -> list[Point]:
        """Tries those of some points that are in the region, and gives them."""
        inside: list[Point] = []
        with suppress(Exhausted):
            inside += filter(self.guarded(self._is_inside), points)
        self.at(inside)
        return inside

    def at(self, points: Iterable[Point]) -> None:
        """Tries points of the region, until one is a counterexample or too much is unknown."""
        holds, holds_in_lean, truncates = self._holds, self._holds_in_lean, self._truncates
        with suppress(Exhausted):
            for point in points:
                try:
                    if not holds(point):
                        if not holds_in_lean(point):
                            self.counterexample = point
                            return
                        self.only_in["Lean's"] += 1
                    elif truncates and not holds_in_lean(point):
                        self.only_in["ordinary"] += 1
                    self.held += 1
                except Unknown as unknown:
                    self._note(unknown)

    def guarded(self, test: Callable[[Point], bool]) -> Callable[[Point], bool]:
        """A test that leaves out a point of which it cannot tell, and notes the doubt."""

        def passes(point: Point) -> bool:
            try:
                return test(point)
            except Unknown as unknown:
                self._note(unknown)
                return False

        return passes

    def _note(self, unknown: Unknown) -> None:
        self.doubt, self._unknown = self.doubt or str(unknown), self._unknown + 1
        if isinstance(unknown, Exhausted) or self._unknown > _MOST_UNKNOWN:
            raise Exhausted


def search(statement: str, domain: str, *, is_exhaustive: bool) -> Search:
    """Searches a claim. `is_exhaustive` if its receipt says that every point was checked."""
    strange = [_place(clause.word, "domain") for clause in read_domain(domain).opaque[:1]]
    try:
        read = read_statement(statement, domain)
    except TooLong:
        return Search("not_decided", f"not decided: it has over {MOST_SYMBOLS} symbols")
    except NotUnderstood as error:
        strange.insert(0, _place(error.word, "statement"))
    if strange:
        return Search("not_understood", f"not understood, {' and '.join(strange)}")
    carriers = {name: its for name, its in read.domain.carriers.items() if its is not None}
    if Carrier.COMPLEX in carriers.values():
        return Search("not_searched", "not searched, since it is over ℂ")
    found = _search(read, Region(carriers, read.domain.comparisons), is_exhaustive=is_exhaustive)
    if found.result == "refuted":
        return found._replace(summary=found.summary + two_readings_in(domain))
    remark = "; its ∀ leaves out the rest of its domain" if read.is_narrowed else ""
    return found._replace(summary=found.summary + remark)


def _place(word: str, part: str) -> str:
    return f"at {quote(word)} in the {part}" if word else f"at the end of the {part}"


def _search(statement: Statement, region: Region, *, is_exhaustive: bool) -> Search:
    formula, solver = statement.formula, cache(lambda: Solver(region))
    sample = _Trial(region, formula)
    known = sample.among(likely_points(region, [formula, *region.comparisons], _LIKELY_POINTS))
    extent = extent_of(region, known, solver)
    is_inexhaustible = is_exhaustive and extent.is_infinite

    whole = _Trial(region, formula)
    # A small region is tried in order even if the claim has failed, so as to give the first point.
    is_small = extent.ranges is not None and size_of(extent.ranges) <= _LIKELY_POINTS
    is_covered = (is_small or sample.counterexample is None) and _try_every_point(whole, extent)
    if is_covered and not whole.doubt and whole.counterexample is None:
        return Search("held", _held_everywhere(whole))
    if sample.counterexample is None and whole.counterexample is None:
        _ask_solver(sample, formula, solver())
    if failing := [one for one in (whole.counterexample, sample.counterexample) if one is not None]:
        return Search("refuted", _refuted(statement, region, failing[0]), is_inexhaustible)

    doubt = whole.doubt or sample.doubt
    if not doubt and extent.ranges is not None:
        doubt = f"its domain is too large to try in full, past {MOST_POINTS:,} points"
    elif not doubt and is_exhaustive and not extent.is_infinite:
        doubt = "the points of its domain could not be listed"
    tried = max(whole.held, sample.held)
    if doubt:
        so_far = f"; no counterexample found at {count(tried, 'point')}" if tried else ""
        return Search("not_decided", f"not decided: {doubt}{so_far}", is_inexhaustible)
    at_points = f", at {count(tried, 'point')} or" if tried else ""
    summary = f"no counterexample found{at_points} by the solver{_caveats(sample)}"
    return Search("no_counterexample", summary, is_inexhaustible)


def _try_every_point(trial: _Trial, extent: Extent) -> bool:
    """Tells whether the region is small enough for that."""
    if extent.listed is not None:
        trial.among(extent.listed)
        return True
    if (ranges := extent.ranges) is None:
        return False
    is_box = all(map(is_plain_bound, trial.region.comparisons))
    size = size_of(ranges)
    if size > (MOST_POINTS if is_box else _MOST_IN_RANGES):
        return False
    if not size:
        return True
    points = points_in(trial.region, ranges, lambda one: trial.guarded(trial.evaluator.test(one)))
    largest = max((abs(end) for values in ranges for end in (values[0], values[-1])), default=0)
    if bits_in(largest) >= 64:
        points = filter(trial.guarded(lambda _: trial.evaluator.charged(largest)), points)
    trial.at(islice(points, MOST_POINTS + 1))
    return trial.held <= MOST_POINTS


def _ask_solver(trial: _Trial, formula: Term, solver: Solver) -> None:
    offered: list[Point] = []
    while trial.counterexample is None and len(offered) < _SOLVER_TRIES:
        found = solver.find(term("not", formula), term("not", trial.in_lean), other_than=offered)
        if found.answer != "yes":
            return
        offered.append(found.point)
        if is_rational(found.point):
            trial.among([found.point])
        else:
            trial.counterexample = found.point


def _held_everywhere(trial: _Trial) -> str:
    if not trial.held:
        return "held at all of its 0 points: its domain is empty"
    points = f"all of its {trial.held:,} points" if trial.held > 1 else "its 1 point"
    return f"held at {points}{_caveats(trial)}"


def _caveats(trial: _Trial) -> str:
    only = sorted(trial.only_in.items())
    return "".join(f"; at {count(n, 'point')} it holds only in {its} arithmetic" for its, n in only)


def _refuted(statement: Statement, region: Region, point: Point) -> str:
    summary = f"refuted at {region.show(point)}" if point else "refuted"
    values = dict(zip(region.carriers, point, strict=True))
    not_whole = [
        variable
        for variable in statement.domain.undeclared
        if isinstance(values[variable], str) or values[variable].denominator != 1
    ]
    if not_whole:
        summary += f" (with no carrier, {listing(not_whole)} may be any real)"
    return summary

"""Tells whether a citation's domain lies within its lemma's, or finds a point that does not."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.companions.ledger import UNDEFINED
from atlas_lsp.companions.ledger.domains import Carrier, Domain, read_domain, two_readings_in
from atlas_lsp.companions.ledger.evaluation import Evaluator, Point, Unknown, is_rational
from atlas_lsp.companions.ledger.extent import ranges_of
from atlas_lsp.companions.ledger.intervals import holds_throughout
from atlas_lsp.companions.ledger.points import (
    Region,
    bound_in,
    box_of,
    likely_points,
    points_in,
    size_of,
)
from atlas_lsp.companions.ledger.results import Containment
from atlas_lsp.companions.ledger.solver import HOW_TO_GET, Solver, is_installed
from atlas_lsp.companions.ledger.syntax import RELATIONS, ClaimTerm, compared, name, number, term
from atlas_lsp.text.display import count, listing, quote

_LIKELY_POINTS = 200
_MOST_POINTS = 100_000


class _Demands(NamedTuple):
    """The lemma's conditions on a citation's variables that the citation does not repeat.

    `real` and `rational` list the variables that must be real or rational: no formula says that.
    """

    conditions: list[ClaimTerm]
    real: list[str]
    rational: list[str]


class _Undecided(Exception):
    """The argument is a clause that says why containment cannot be decided."""


class _Empty(Exception):
    """The citation's domain has no point."""


class _NeedsSolver(Exception):
    """Trying bounds and small values did not decide containment."""


def in_full(own: str, target: str) -> Containment:
    """Whether the domain `target` is not empty, and lies within a lemma's `own`. It may be slow."""
    return at_a_glance(own, target) or _containment(own, target, may_solve=True)


@lru_cache(maxsize=4096)  # An edit to any card has every citation checked again.
def at_a_glance(own: str, target: str) -> Containment | None:
    """What `in_full` gives, if that is quick to find. None if it needs the solver."""
    try:
        return _containment(own, target, may_solve=False)
    except _NeedsSolver:
        return None


def _containment(own: str, target: str, *, may_solve: bool) -> Containment:
    if own == UNDEFINED:
        return Containment(f"The claim's domain is {own}, so it covers no target_domain.")
    if "".join(own.split()) == "".join(target.split()):
        return Containment()
    lemma, cited = read_domain(own), read_domain(target)
    try:
        names = _matched(lemma, cited)
        repeated = {clause.spelling({}) for clause in cited.opaque}
        for clause in lemma.opaque:
            if clause.spelling(names) not in repeated:
                raise _Undecided(
                    f"{quote(clause.text)} is not understood, so it must be repeated in yours"
                )
        demands = _demands(lemma, cited, names)
        point = _DomainComparison(cited, demands, may_solve=may_solve).outside()
    except _Undecided as why:
        question = f"Whether your domain lies within the lemma's, {quote(own)}"
        return Containment(f"{question}, could not be decided: {why}.")
    except _Empty:
        return Containment(f"Your domain, {quote(target)}, is empty: no point meets all of it.")
    if point:
        pairs = [f"{yours} for {its}" for its, yours in names.items() if its != yours]
        matched = f", with {listing(pairs)}" if pairs else ""
        remarks = matched + (two_readings_in(target) or two_readings_in(own))
        return Containment(
            f"{point} is in your domain and not in the lemma's, {quote(own)}{remarks}."
        )
    narrowed = [
        (names[variable], yours.symbol)
        for variable, its in lemma.carriers.items()
        if (yours := cited.carriers[names[variable]]) is not None
        and its is not None
        and yours <= Carrier.INTEGER
        and yours < its
    ]
    return Containment(None, tuple(narrowed))


def _matched(lemma: Domain, cited: Domain) -> dict[str, str]:
    """The citation's name for each of the lemma's variables."""
    its, yours = list(lemma.carriers), list(cited.carriers)
    if set(its) <= set(yours):
        return dict(zip(its, its, strict=True))
    if len(its) == len(yours):
        return dict(zip(its, yours, strict=True))
    why = f"the lemma has {count(len(its), 'variable')} ({listing(its)}) and yours has {len(yours)}"
    if cited.opaque:
        why += f", as {quote(cited.opaque[0].text)} is not understood"
    raise _Undecided(why)


def _demands(lemma: Domain, cited: Domain, names: Mapping[str, str]) -> _Demands:
    yours_for = {its: name(yours) for its, yours in names.items()}
    asked = [one.substituted(yours_for) for one in lemma.comparisons]
    demands = _Demands([one for one in asked if one not in cited.comparisons], [], [])
    for variable, its in lemma.carriers.items():
        variable, yours = names[variable], cited.carriers[names[variable]]
        if its is None or (yours is not None and yours <= its):
            continue
        if yours is None:
            opaque = next(clause for clause in cited.opaque if clause.mentions([variable]))
            why = (
                f"{quote(opaque.text)} is not understood, so {variable} may not be in {its.symbol}"
            )
            raise _Undecided(why)
        if yours is Carrier.COMPLEX:
            demands.real.append(variable)
        if its is Carrier.RATIONAL:
            demands.rational.append(variable)
        if its <= Carrier.INTEGER < yours:
            demands.conditions.append(term("divides", number(1), name(variable)))
        if its is Carrier.NATURAL:
            demands.conditions.append(compared(number(0), "≤", name(variable)))
    return demands


class _DomainComparison:
    """Looks for a point of a citation's domain that breaks a demand of its lemma.

    Only real points are tried, and a complex domain has others too.
    """

    def __init__(self, cited: Domain, demands: _Demands, *, may_solve: bool) -> None:
        known = {
            one: min(its, Carrier.REAL) for one, its in cited.carriers.items() if its is not None
        }
        among_known = [one for one in cited.comparisons if known.keys() >= {*one.names()}]
        self._region = Region(known, among_known)
        self._cited, self._demands, self._may_solve = cited, demands, may_solve
        self._complex = {one for one, its in cited.carriers.items() if its is Carrier.COMPLEX}
        self._own_solver = Solver(self._region)

    @property
    def _solver(self) -> Solver:
        if not self._may_solve:
            raise _NeedsSolver
        return self._own_solver

    def outside(self) -> str | None:
        """A point that breaks a demand, as text. None if it is certain that there is none."""
        region, demands = self._region, self._demands
        condition = term("and", *demands.conditions)
        if not region.carriers.keys() >= {*condition.names()}:
            raise _Undecided("a comparison in a carrier that is not understood must be repeated")
        likely = list(likely_points(region, [condition, region.condition], _LIKELY_POINTS))
        point = self._first(likely, condition) if demands.conditions else None
        if point is None:
            with self._own_solver:
                inside = self._inside(likely)
                point = self._imaginary(inside) or self._solved() or self._irrational(inside)
        return None if point is None else self._shown(point)

    def _first(self, points: Iterable[Point], broken: ClaimTerm | None = None) -> Point | None:
        """The first of some points that is in the region and, if `broken` is given, fails that."""
        evaluator = Evaluator(list(self._region.carriers))
        is_inside = evaluator.test(self._region.condition)
        is_met = broken and evaluator.test(broken)
        for point in points:
            with suppress(Unknown):
                if is_inside(point) and not (is_met and is_met(point)):
                    return point
        return None

    def _inside(self, likely: list[Point]) -> Point:
        """Any point of the region. Raises `_Empty` if it is certain that there is none."""
        if (point := self._first(likely)) is not None:
            return point
        found = self._solver.find()
        is_real = self._complex.isdisjoint(self._region.condition.names())
        if found.answer == "no" and is_real:
            raise _Empty
        if found.answer == "yes" and (not is_rational(found.point) or self._first([found.point])):
            return found.point
        why = "no point of your domain was found, so it may be empty"
        if (point := self._among_all(term("and"), why)) is None:
            raise _Empty
        return point

    def _imaginary(self, inside: Point) -> Point | None:
        """A point with i for a variable that the lemma needs real, if there is such a variable."""
        for variable in self._demands.real:
            own = self._region.comparisons_with(variable)
            if not all(one.operator == "≠" and bound_in(one, variable) for one in own):
                raise _Undecided(f"{variable} is complex in your domain, and real in the lemma's")
            pairs = zip(self._region.carriers, inside, strict=True)
            return ["i" if one == variable else value for one, value in pairs]
        return None

    def _solved(self) -> Point | None:
        """A point that breaks a condition and is not among the likely ones, if there is one."""
        conditions = self._demands.conditions
        if not conditions:
            return None
        condition = term("and", *conditions)
        if not all(map(self._follows_from_bounds, conditions)):
            found = self._solver.find(term("not", condition))
            if found.answer == "yes" and (
                not is_rational(found.point) or self._first([found.point], condition)
            ):
                return found.point
            if found.answer != "no":
                return self._among_all(condition, "the solver could not tell", is_met=False)
        linked = [{*one.names()} for one in self._region.comparisons]
        if not self._complex.isdisjoint(condition.names()) or any(
            names & self._complex and names - self._complex for names in linked
        ):
            raise _Undecided("a comparison over ℂ must be repeated")
        return None

    def _follows_from_bounds(self, condition: ClaimTerm) -> bool:
        """Whether the bounds that the region writes out are enough to meet a condition."""
        box, names = box_of(self._region), condition.names()
        if holds_throughout(condition, box):
            return True
        # A box includes its ends, and the region may not: `x > 0` gives `x ≠ 0`.
        if condition.operator not in RELATIONS or len(names) != 1:
            return False
        if not (bound := bound_in(condition, names[0])):
            return False
        with suppress(Unknown):
            if not Evaluator(names).test(self._region.condition_on(names[0]))([bound[0]]):
                with_its_end = condition._replace(operator="≤")
                is_strict = condition.operator == "<" and holds_throughout(with_its_end, box)
                return is_strict or condition.operator == "≠"
        return False

    def _among_all(
        self, condition: ClaimTerm, why_not: str, *, is_met: bool = True
    ) -> Point | None:
        """The first point of a small region of integers at which a condition `is_met`, or is not.

        It serves where the solver cannot tell, as with `2^n < 1000`, or is not installed.
        """
        ranges = ranges_of(self._region)
        if ranges is None or size_of(ranges) > _MOST_POINTS:
            missing = f"it takes the solver z3, which is not installed. {HOW_TO_GET}"
            raise _Undecided(why_not if is_installed() else missing)
        test = Evaluator(list(self._region.carriers)).test
        holds, points = test(condition), points_in(self._region, ranges, test)
        try:
            return next((point for point in points if holds(point) == is_met), None)
        except Unknown as why:
            raise _Undecided(str(why)) from None

    def _irrational(self, inside: Point) -> Point | None:
        """A point that is irrational in a variable that the lemma needs rational."""
        for variable in self._demands.rational:
            value = inside[list(self._region.carriers).index(variable)]
            if isinstance(value, str):
                return inside
            if point := is_rational(inside) and self._solver.irrational_near(inside, variable):
                return point
            if self._solver.find(compared(name(variable), "≠", number(value))).answer != "no":
                raise _Undecided(f"{variable} is real in your domain, and rational in the lemma's")
        return None

    def _shown(self, point: Point) -> str:
        """The point as text. Raises `_Undecided` if an opaque clause might exclude the point."""
        region, cited = self._region, self._cited
        shown = region.show(point)
        left_out = {
            n for one in cited.comparisons if one not in region.comparisons for n in one.names()
        }
        for clause in cited.opaque:
            if clause.mentions(region.carriers.keys() | left_out):
                raise _Undecided(
                    f"{quote(clause.text)} is not understood, and may not rule out {shown}"
                )
        return shown or "Every point"

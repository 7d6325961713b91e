"""Tells whether a region is finite, and if so where its points are."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from atlas_lsp.lemmas.domains import Carrier
from atlas_lsp.lemmas.evaluation import Number, Point, is_rational
from atlas_lsp.lemmas.points import Region, bound_in, bounds_of
from atlas_lsp.lemmas.solver import Solver
from atlas_lsp.lemmas.syntax import compared, name, number, term

_MOST_LISTED = 16
_SHORT = "1/1000000000"
_FARTHEST = 1 << 40  # A bound that is not written out is looked for up to here.


class Extent(NamedTuple):
    """How large a region is. If nothing is set, that is not known.

    A finite one lies within `ranges` of integers, or is among the `listed` points.
    """

    ranges: list[range] | None = None
    listed: list[Point] | None = None
    is_infinite: bool = False


def extent_of(region: Region, known: Sequence[Point], solver: Callable[[], Solver]) -> Extent:
    """The extent of a region that has some `known` points. Plain bounds spare most the solver."""
    if known and any(_is_plainly_endless(region, one) for one in region.carriers):
        return Extent(is_infinite=True)
    if region.is_discrete:
        ranges = [_range_of(region, variable, solver) for variable in region.carriers]
        if None not in ranges:
            return Extent(ranges=[one for one in ranges if one is not None])
    starts = known or _offered_by(solver())
    if starts and _has_a_line(region, starts):
        return Extent(is_infinite=True)
    if not _may_lack_rationals(region) and any(map(solver().takes_endless_values, region.carriers)):
        return Extent(is_infinite=True)
    listed: list[Point] = []
    while len(listed) <= _MOST_LISTED:
        found = solver().find(other_than=listed)
        if found.answer == "no":
            return Extent(listed=listed)
        if found.answer == "unknown" or not is_rational(found.point):
            break
        listed.append(found.point)
    return Extent()


def _is_plainly_endless(region: Region, variable: str) -> bool:
    """Whether a variable is compared with numbers alone, and those leave it endless values."""
    own = [comparison for comparison in region.comparisons if variable in comparison.names()]
    if not all(bound_in(comparison, variable) for comparison in own):
        return False
    low, high = bounds_of(region, variable)
    is_dense = region.carriers[variable] >= Carrier.RATIONAL
    return low is None or high is None or (is_dense and low < high)


def _offered_by(solver: Solver) -> list[Point]:
    found = solver.find()
    return [found.point] if found.answer == "yes" and is_rational(found.point) else []


def _has_a_line(region: Region, starts: Sequence[Point]) -> bool:
    """Whether the region is certain to hold a line from one of some points, and that point.

    It runs along one axis, or along all at once. Where an integer moves, it must have no end.
    """
    carriers, step = region.carriers, name("step")
    for moving, sign in product([*([one] for one in carriers), list(carriers)], "+-"):
        narrowest = min((carriers[variable] for variable in moving), default=Carrier.NATURAL)
        if not moving or (narrowest is Carrier.NATURAL and sign == "-"):
            continue
        length = [compared(number(0), "≤", step)]
        if narrowest <= Carrier.INTEGER:
            places = [place for place, variable in enumerate(carriers) if variable in moving]
            start = (max if sign == "+" else min)(starts, key=lambda p: sum(p[i] for i in places))
        else:
            start = starts[0]
            length.append(compared(step, "≤", number(_SHORT)))
        line = {
            variable: term(sign, number(value), step) if variable in moving else number(value)
            for variable, value in zip(carriers, start, strict=True)
        }
        leaves = term("not", region.condition.substituted(line))
        if Solver(Region({step.text: Carrier.REAL}, length)).find(leaves).answer == "no":
            return True
    return False


def _may_lack_rationals(region: Region) -> bool:
    """A curve such as x⁴ + y⁴ = 1 has endless real points, and four rational ones."""
    closed = [comparison for comparison in region.comparisons if comparison.operator in "=≤"]
    has_curve = any(comparison.is_curved() for comparison in closed)
    return has_curve and Carrier.RATIONAL in region.carriers.values()


def _range_of(region: Region, variable: str, solver: Callable[[], Solver]) -> range | None:
    def stays(relation: str, bound: Number) -> bool:
        beyond = compared(name(variable), relation, number(bound))
        return solver().find(beyond).answer == "no"

    low, high = bounds_of(region, variable)
    if high is None:
        high = _least(lambda bound: stays(">", bound))
    if low is None and high is not None:
        depth = _least(lambda bound: stays("<", -bound))
        low = None if depth is None else -depth
    return None if low is None or high is None else range(low, high + 1)


def _least(is_enough: Callable[[int], bool]) -> int | None:
    """About the least natural number that is enough. It is certain to be enough."""
    if not is_enough(_FARTHEST):
        return None
    enough = next(1 << power for power in range(41) if power == 40 or is_enough(1 << power))
    short = enough // 2
    for _ in range(4):
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough

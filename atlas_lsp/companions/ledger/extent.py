"""Tells whether a region is finite, and if so where its points are."""

from collections.abc import Callable, Sequence
from itertools import product
from math import inf
from typing import NamedTuple

from atlas_lsp.companions.ledger.domains import Carrier
from atlas_lsp.companions.ledger.evaluation import Point, is_rational
from atlas_lsp.companions.ledger.intervals import Box, Interval, fails_throughout, holds_throughout
from atlas_lsp.companions.ledger.numbers import Number, exact
from atlas_lsp.companions.ledger.points import Region, bound_in, bounds_of, box_of, size_of
from atlas_lsp.companions.ledger.solver import Solver
from atlas_lsp.companions.ledger.syntax import compared, name, number, term

_MOST_LISTED = 16
_MOST_WITH_A_FRACTION = 100_000
_SHORT = exact("1/1000000000")
_FARTHEST = 1 << 40  # A bound that is not written out is looked for up to here.


class Extent(NamedTuple):
    """How large a region is. If nothing is set, that is not known.

    A finite one lies within `ranges` of integers, or is among the `listed` points.
    """

    ranges: list[range] | None = None
    listed: list[Point] | None = None
    is_infinite: bool = False


def extent_of(region: Region, known: Sequence[Point], solver: Solver) -> Extent:
    """The extent of a region that has some `known` points. Most need no solver."""
    if known and any(_is_plainly_endless(region, one) for one in region.carriers):
        return Extent(is_infinite=True)
    if _is_empty(box := _narrowed_box(region)):
        return Extent(listed=[])
    if region.is_discrete:
        ranges = [_range_of(variable, values, solver) for variable, values in box.items()]
        if None not in ranges:
            return Extent(ranges=[one for one in ranges if one is not None])
    elif (points := _points_with_fractions(region, box)) is not None:
        return Extent(listed=points)
    if any(_has_room(region, point) for point in (*known[:1], *known[-_MOST_LISTED:])):
        return Extent(is_infinite=True)
    starts = known or _offered_by(solver)
    if starts and _has_a_line(region, starts):
        return Extent(is_infinite=True)
    if not _may_lack_rationals(region) and any(map(solver.takes_endless_values, region.carriers)):
        return Extent(is_infinite=True)
    listed: list[Point] = []
    while len(listed) <= _MOST_LISTED:
        found = solver.find(other_than=listed)
        if found.answer == "no":
            return Extent(listed=listed)
        if found.answer == "unknown" or not is_rational(found.point):
            break
        listed.append(found.point)
    return Extent()


def ranges_of(region: Region) -> list[range] | None:
    """Ranges that hold all of a region of integers, if they can be found with no solver."""
    if not region.is_discrete:
        return None
    if _is_empty(box := _narrowed_box(region)):
        return [range(0)] * len(box)
    if any(low == -inf or high == inf for low, high in box.values()):
        return None
    return [range(low, high + 1) for low, high in box.values()]


def _narrowed_box(region: Region) -> Box:
    """The bounds that are written out, and those of integers that follow, as from `a < b < 10`."""
    box = box_of(region)

    def is_ruled_out(variable: str, values: Interval) -> bool:
        own = region.comparisons_with(variable)
        return any(fails_throughout(one, box | {variable: values}) for one in own)

    def narrowed(variable: str) -> Interval:
        low, high = box[variable]
        if high == inf:
            high = _first(lambda end: is_ruled_out(variable, Interval(max(low, end + 1), inf)))
        if low == -inf:
            low = -_first(lambda end: is_ruled_out(variable, Interval(-inf, min(high, -end - 1))))
        return Interval(low, high)

    integers = [one for one, carrier in region.carriers.items() if carrier <= Carrier.INTEGER]
    before = None
    # Each round but the last gives some variable an end that it lacked.
    while box != before:
        before = dict(box)
        for variable in integers:
            if not _is_empty(box):
                box[variable] = narrowed(variable)
    return box


def _is_empty(box: Box) -> bool:
    return any(low > high for low, high in box.values())


def _first(is_enough: Callable[[int], bool]) -> Number:
    """The least integer that passes a monotone test, or `inf` if none up to `_FARTHEST` does."""
    if not is_enough(_FARTHEST):
        return inf
    short, enough = -_FARTHEST, _FARTHEST
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough


def _points_with_fractions(region: Region, box: Box) -> list[Point] | None:
    """The points of a small box in which each variable that is no integer has just one value."""
    whole = {}
    for variable, (low, high) in box.items():
        if low != high:
            if region.carriers[variable] > Carrier.INTEGER or low == -inf or high == inf:
                return None
            whole[variable] = range(low, high + 1)
    if size_of(whole.values()) > _MOST_WITH_A_FRACTION:
        return None
    return list(product(*(whole.get(variable, [values.low]) for variable, values in box.items())))


def _has_room(region: Region, point: Point) -> bool:
    """Whether one variable can surely take endless values from a point, while the others stay."""
    fixed = {one: Interval(at, at) for one, at in zip(region.carriers, point, strict=True)}
    for (variable, carrier), at in zip(region.carriers.items(), point, strict=True):
        ways = [Interval(at, inf)]
        ways += [Interval(-inf, at)] if carrier > Carrier.NATURAL else []
        ways += [Interval(at - _SHORT, at + _SHORT)] if carrier > Carrier.INTEGER else []
        own = region.comparisons_with(variable)
        if any(all(holds_throughout(one, fixed | {variable: way}) for one in own) for way in ways):
            return True
    return False


def _is_plainly_endless(region: Region, variable: str) -> bool:
    """Whether a variable is compared with numbers alone, and those leave it endless values."""
    if not all(bound_in(one, variable) for one in region.comparisons_with(variable)):
        return False
    low, high = bounds_of(region, variable)
    is_dense = region.carriers[variable] >= Carrier.RATIONAL
    return bool(low == -inf or high == inf or (is_dense and low < high))


def _offered_by(solver: Solver) -> list[Point]:
    found = solver.find()
    return [found.point] if found.answer == "yes" and is_rational(found.point) else []


def _has_a_line(region: Region, starts: Sequence[Point]) -> bool:
    """Whether the region is certain to hold a stretch of line that begins at one of `starts`.

    The line runs along one axis, or along all at once. Where an integer moves, it must have no end.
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
        with Solver(Region({step.text: Carrier.REAL}, length)) as along:
            if along.find(leaves).answer == "no":
                return True
    return False


def _may_lack_rationals(region: Region) -> bool:
    """A curve such as x⁴ + y⁴ = 1 has endless real points, and four rational ones."""
    closed = [comparison for comparison in region.comparisons if comparison.operator in "=≤"]
    has_curve = any(comparison.is_curved() for comparison in closed)
    return has_curve and Carrier.RATIONAL in region.carriers.values()


def _range_of(variable: str, values: Interval, solver: Solver) -> range | None:
    """A range that holds an integer variable. The solver looks for the ends that `values` lacks."""

    def stays(relation: str, bound: Number) -> bool:
        beyond = compared(name(variable), relation, number(bound))
        return solver.find(beyond).answer == "no"

    low, high = values
    if high == inf:
        high = _near_first(lambda bound: stays(">", bound))
    if low == -inf and high != inf:
        low = -_near_first(lambda bound: stays("<", -bound))
    return None if low == -inf or high == inf else range(low, high + 1)


def _near_first(is_enough: Callable[[int], bool]) -> Number:
    """Like `_first`, for a slow test: a natural number that passes it, and is near the least."""
    if not is_enough(_FARTHEST):
        return inf
    enough = next(1 << power for power in range(41) if power == 40 or is_enough(1 << power))
    short = enough // 2
    for _ in range(4):
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough

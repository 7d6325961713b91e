"""Finds points of a domain with no solver: the likely ones, or every one of a finite domain."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, islice, product
from math import ceil, floor, inf, prod
from typing import NamedTuple

from atlas_lsp.companions.ledger.domains import Carrier
from atlas_lsp.companions.ledger.evaluation import Evaluator, Point, Unknown, constant
from atlas_lsp.companions.ledger.intervals import Interval
from atlas_lsp.companions.ledger.numbers import Number, exact, shown, simplest
from atlas_lsp.companions.ledger.syntax import ClaimTerm, name, term

_FRACTIONS = [exact(text) for text in ("1/2", "1/10", "1/1000", "1/1000000")]
_BETWEEN = [exact(text) for text in ("1/2", "1/4", "3/4", "1/3", "2/3", "1/9", "4/9", "9/16")]
_MOST_CONSTANTS = 10


class Region(NamedTuple):
    """A domain that is understood in full, and whose variables are all real or narrower."""

    carriers: Mapping[str, Carrier]
    comparisons: Sequence[ClaimTerm]

    @property
    def condition(self) -> ClaimTerm:
        """All the comparisons as one formula."""
        return term("and", *self.comparisons)

    @property
    def is_discrete(self) -> bool:
        """Whether every variable is an integer."""
        return all(carrier <= Carrier.INTEGER for carrier in self.carriers.values())

    @property
    def is_box(self) -> bool:
        """Whether each comparison only bounds one variable by a number."""
        return all(map(_is_plain_bound, self.comparisons))

    def comparisons_with(self, variable: str) -> list[ClaimTerm]:
        """The comparisons that have a variable in them."""
        return [one for one in self.comparisons if variable in one.names()]

    def condition_on(self, variable: str) -> ClaimTerm:
        """The comparisons that have no other variable than this one, as one formula."""
        return term("and", *(one for one in self.comparisons if one.names() == [variable]))

    def show(self, point: Point) -> str:
        """A point as a message gives it. A coordinate that is not rational is text already."""
        values = [value if isinstance(value, str) else shown(value) for value in point]
        return ", ".join(map("{} = {}".format, self.carriers, values))


def bound_in(comparison: ClaimTerm, variable: str) -> tuple[Number, bool] | None:
    """The number that a variable alone is compared with, and whether that is on its left."""
    left, right = comparison.operands
    if name(variable) not in (left, right):
        return None
    is_on_left = right == name(variable)
    value = constant(left if is_on_left else right)
    return None if value is None else (value, is_on_left)


def bounds_of(region: Region, variable: str) -> Interval:
    """Bounds that no point of the region passes, from comparisons of a variable with numbers."""
    carrier = region.carriers[variable]
    low, high = 0 if carrier is Carrier.NATURAL else -inf, inf
    for comparison in region.comparisons:
        if comparison.operator != "≠" and (bound := bound_in(comparison, variable)):
            value, is_on_left = bound
            least = most = value
            if carrier <= Carrier.INTEGER:
                is_strict = comparison.operator == "<"
                least = floor(value) + 1 if is_strict else ceil(value)
                most = ceil(value) - 1 if is_strict else floor(value)
            if is_on_left or comparison.operator == "=":
                low = max(low, least)
            if not is_on_left or comparison.operator == "=":
                high = min(high, most)
    return Interval(low, high)


def box_of(region: Region) -> dict[str, Interval]:
    """The bounds of each variable."""
    return {variable: bounds_of(region, variable) for variable in region.carriers}


def size_of(ranges: Iterable[range]) -> int:
    """How many points some ranges span. `len` would overflow."""
    return prod(max(0, values.stop - values.start) for values in ranges)


def likely_points(region: Region, about: Iterable[ClaimTerm], most: int) -> Iterator[Point]:
    """Up to `most` points that may be in a region, the simplest first.

    The numbers that are written in `about` are tried too, since something changes there.
    """
    numbers = (one for whole in about for one in whole.walk() if one.operator == "number")
    constants = [exact(one.text) for one in islice(dict.fromkeys(numbers), _MOST_CONSTANTS)]
    each = next(size for size in count(2) if (size + 1) ** max(1, len(region.carriers)) > most)
    values = [_likely_values(region, variable, constants, each) for variable in region.carriers]
    return islice(_in_shells(values), most)


def _likely_values(
    region: Region, variable: str, constants: list[Number], most: int
) -> list[Number]:
    carrier, (low, high) = region.carriers[variable], bounds_of(region, variable)
    steps = [1] if carrier <= Carrier.INTEGER else [1, *_FRACTIONS]
    edges = [edge for edge in (low, high) if edge not in (-inf, inf)]
    middle = [edges[0] + (edges[1] - edges[0]) * part for part in _BETWEEN if edges[1:]]
    marks = [*edges, 0, *constants]
    near = (mark + sign * step for step in steps for mark in marks for sign in (1, -1))
    start = ceil(high) if high < 0 else floor(max(low, 0))
    reach = min(most, ceil(high - low) + 2) if len(edges) == 2 else most
    outward = (start + sign * step for step in range(reach) for sign in (1, -1))
    tried = chain((0, 1, -1), edges, (2, -2, _FRACTIONS[0]), middle, near, constants, outward)

    holds, values = Evaluator([variable]).test(region.condition_on(variable)), list[Number]()
    for value in dict.fromkeys(map(simplest, tried)):
        try:
            if _is_in(value, carrier) and holds((value,)):
                values.append(value)
        except Unknown:
            continue
        if len(values) == most:
            break
    return values


def _is_in(value: Number, carrier: Carrier) -> bool:
    if carrier >= Carrier.RATIONAL:
        return True
    return bool(value.denominator == 1 and (value >= 0 or carrier is Carrier.INTEGER))


def _in_shells(values: list[list[Number]]) -> Iterator[Point]:
    """Every choice of one value from each list, with early values before late ones."""
    if len(values) < 2:
        yield from product(*values)
        return
    for last in range(max(map(len, values))):
        for place, own in enumerate(values):
            before = [earlier[:last] for earlier in values[:place]]
            after = [later[: last + 1] for later in values[place + 1 :]]
            yield from product(*before, own[last : last + 1], *after)


def points_in(
    region: Region, ranges: Sequence[range], test: Callable[[ClaimTerm], Callable[[Point], bool]]
) -> Iterator[Point]:
    """Every point of a region of integers, which lies within some ranges, in order.

    Each comparison is tested as soon as its variables have values, which spares most of the rest.
    """
    variables = list(region.carriers)
    due: list[list[ClaimTerm]] = [[] for _ in range(len(variables) + 1)]
    for comparison in region.comparisons:
        if not _is_plain_bound(comparison):
            needed = max((variables.index(one) + 1 for one in comparison.names()), default=0)
            due[needed].append(comparison)
    points: Iterator[Point] = filter(test(term("and", *due[0])), [()])
    for values, comparisons in zip(ranges, due[1:], strict=True):
        points = _extended(points, values)
        points = filter(test(term("and", *comparisons)), points) if comparisons else points
    return points


def _is_plain_bound(comparison: ClaimTerm) -> bool:
    """Whether `bounds_of` says all that a comparison does, for an integer."""
    names = comparison.names()
    return comparison.operator != "≠" and len(names) == 1 and bool(bound_in(comparison, names[0]))


def _extended(points: Iterator[Point], values: range) -> Iterator[Point]:
    return ((*point, value) for point in points for value in values)

"""Interval arithmetic: bounds on a term's value from bounds on its variables, with no solver.

The bounds may be too wide, never too narrow. So an answer is certain, but often there is none.
"""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from math import ceil, floor, inf
from typing import NamedTuple

from atlas_lsp.companions.ledger.evaluation import constant
from atlas_lsp.companions.ledger.numbers import Number, bits_in
from atlas_lsp.companions.ledger.syntax import RELATIONS, ClaimTerm

_MOST_BITS = 1024
_HUGE = 1 << _MOST_BITS
_MOST_EXPONENT = 64


class Interval(NamedTuple):
    """The numbers from `low` to `high`, both included. A missing end is `inf` or `-inf`."""

    low: Number
    high: Number


Box = Mapping[str, Interval]


class _NoBounds(Exception):
    """A term may have no value in the box, or is of a kind that is not bounded here."""


def holds_throughout(comparison: ClaimTerm, box: Box) -> bool:
    """Whether a comparison is certain to hold at every point of a box."""
    return _truth(comparison, box) is True


def fails_throughout(comparison: ClaimTerm, box: Box) -> bool:
    """Whether a comparison is certain to fail at every point of a box."""
    return _truth(comparison, box) is False


def _truth(comparison: ClaimTerm, box: Box) -> bool | None:
    relation = comparison.operator
    if relation in RELATIONS:
        with suppress(_NoBounds):
            left, right = (_values(side, box) for side in comparison.operands)
            if left.high < right.low:
                return relation != "="
            if right.high < left.low:
                return relation == "≠"
            if left.low == left.high == right.low == right.high:
                return relation in ("=", "≤")
            if relation == "≤" and left.high == right.low:
                return True
            if relation == "<" and right.high == left.low:
                return False
    return None


def _values(part: ClaimTerm, box: Box) -> Interval:
    if part.operator == "name":
        return box[part.text]
    if (value := constant(part)) is not None:
        return _shortened(Interval(value, value))
    if not part.operands:
        raise _NoBounds
    first, *others = (_values(one, box) for one in part.operands)
    if part.operator == "negative":
        return _negated(first)
    if part.operator == "abs":
        return _absolute(first)
    return _shortened(_combined(part.operator, first, others[0]))


def _combined(operator: str, a: Interval, b: Interval) -> Interval:
    if operator in ("+", "-"):
        b = b if operator == "+" else _negated(b)
        low = -inf if -inf in (a.low, b.low) else a.low + b.low
        return Interval(low, inf if inf in (a.high, b.high) else a.high + b.high)
    if operator == "*":
        return _product(a, b)
    if operator == "/" and not b.low <= 0 <= b.high:
        low, high = (0 if end in (inf, -inf) else Fraction(1, end) for end in (b.high, b.low))
        return _product(a, Interval(low, high))
    if operator == "%" and b.low > 0:
        return Interval(0, b.high)
    if operator == "^" and b.low == b.high and b.low in range(1, _MOST_EXPONENT + 1):
        low, high = a if b.low % 2 else _absolute(a)
        return Interval(low ** int(b.low), high ** int(b.low))
    if operator == "^" and a.low >= 1 and b.low >= 0:
        low = min(floor(a.low), _MOST_BITS) ** min(floor(b.low), _MOST_BITS)
        is_short = max(a.high, b.high) <= _MOST_BITS
        return Interval(low, ceil(a.high) ** ceil(b.high) if is_short else inf)
    raise _NoBounds


def _negated(values: Interval) -> Interval:
    return Interval(-values.high, -values.low)


def _absolute(values: Interval) -> Interval:
    return Interval(max(values.low, -values.high, 0), max(values.high, -values.low))


def _product(a: Interval, b: Interval) -> Interval:
    corners = [_times(one, other) for one in a for other in b]
    return Interval(min(corners), max(corners))


def _times(a: Number, b: Number) -> Number:
    if not (a and b):
        return 0
    if isinstance(a, float) or isinstance(b, float):
        return inf if (a > 0) == (b > 0) else -inf
    return a * b


def _shortened(values: Interval) -> Interval:
    """An interval that holds another, and whose ends are short enough to work with quickly."""
    low, high = values
    if low != -inf and bits_in(low) > _MOST_BITS:
        low = -inf if low < -_HUGE else min(floor(low), _HUGE)
    if high != inf and bits_in(high) > _MOST_BITS:
        high = inf if high > _HUGE else max(ceil(high), -_HUGE)
    return Interval(low, high)

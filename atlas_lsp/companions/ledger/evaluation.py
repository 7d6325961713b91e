"""Works out terms exactly, at one point after another, and refuses numbers that are too large."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from atlas_lsp.companions.ledger.numbers import (
    CERTAIN_PRIME_BITS,
    Number,
    bits_in,
    exact,
    may_be_prime,
    simplest,
    whole_root,
)
from atlas_lsp.companions.ledger.syntax import ClaimTerm

Point = Sequence[Number]
Function = Callable[[Point], Any]

MOST_BITS = 1 << 16
MOST_PRIME_BITS = 1024
_MOST_WORK = 400_000_000  # In products of two machine words: a few seconds.
_SMALL = 1 << 256  # Work on whole numbers below this is not worth counting.
_WORK_OF_A_FRACTION = 4  # Keeping one in lowest terms costs several products.


class Unknown(Exception):
    """A value cannot be worked out exactly. The argument is a clause that says why."""


class Exhausted(Unknown):
    """An evaluator has done all the work that it may."""


def is_rational(point: Point) -> bool:
    """Whether a point can be evaluated here. A coordinate that is not rational is text."""
    return not any(isinstance(value, str) for value in point)


class Evaluator:
    """Turns terms into functions of a point, whose numbers are in the order of `variables`.

    They raise `ZeroDivisionError` where ordinary arithmetic has no value, and `Unknown`.
    """

    def __init__(self, variables: Sequence[str] = ()) -> None:
        self._places = {variable: place for place, variable in enumerate(variables)}
        self._work_left = _MOST_WORK
        self._operations: dict[str, Callable[..., Any]] = _OPERATIONS | {
            "^": self._power,
            "total ^": lambda base, by: self._power(base, by) if base or by >= 0 else 0,
            "prime": self._is_prime,
        }

    def function(self, term: ClaimTerm) -> Function:
        """The function that gives a term's value at a point."""
        if term.operator == "name":
            return operator.itemgetter(self._places[term.text])
        if term.operator == "number":
            value = exact(term.text)
            return lambda _: value
        parts = list(map(self.function, term.operands))
        if term.operator in ("and", "or"):
            return parts[0] if len(parts) == 1 else _joined(parts, stop_at=term.operator == "or")
        operation = self._operations[term.operator]
        if len(parts) == 1:
            (only,) = parts
            return lambda point: operation(only(point))
        left, right = parts
        # With a small number on one side, an operation is too quick to be worth counting.
        first, second = map(_small_numeral, term.operands)
        if second is not None:
            return lambda point: operation(left(point), second)
        if first is not None:
            return lambda point: operation(first, right(point))
        charge, least = self._charge_for, -_SMALL

        def worked_out(point: Point) -> Any:
            a, b = left(point), right(point)
            if not (type(a) is type(b) is int and least < a < _SMALL and least < b < _SMALL):
                charge(a, b)
            return operation(a, b)

        return worked_out

    def test(self, formula: ClaimTerm) -> Callable[[Point], bool]:
        """The function that tells whether a formula holds at a point. Division by 0 fails it."""
        function = self.function(formula)

        def holds(point: Point) -> bool:
            try:
                return function(point)  # type: ignore[no-any-return]
            except ZeroDivisionError:
                return False

        return holds

    def _charge_for(self, a: Number, b: Number) -> None:
        """Counts the work of one operation on two numbers, before it is done."""
        a_bottom, b_bottom = a.denominator, b.denominator
        a_words = (a.numerator.bit_length() + a_bottom.bit_length()) // 64 + 1
        b_words = (b.numerator.bit_length() + b_bottom.bit_length()) // 64 + 1
        self._charge(a_words * b_words * (1 if a_bottom == b_bottom == 1 else _WORK_OF_A_FRACTION))

    def _charge(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise Exhausted("its numbers are too large to try so many points")

    def _power(self, base: Number, exponent: Number) -> Number:
        if type(base) is type(exponent) is int and 0 <= exponent <= 8 and base.bit_length() < 64:
            return base**exponent
        if exponent.denominator != 1:
            base = self._root(base, exponent.denominator)
        exponent = exponent.numerator
        if base in (0, 1, -1):  # Only the exponent's sign and parity count.
            exponent = exponent and (2 - exponent % 2) * (1 if exponent > 0 else -1)
        if (bits := max(1, bits_in(base) - 1) * abs(exponent)) > MOST_BITS:
            raise Unknown(f"a power has over {MOST_BITS:,} bits")
        if base == 2 and exponent >= 0:
            self._charge(bits // 64)
            return 1 << exponent
        self._charge((bits // 64) ** 2 // 4)
        return simplest(base**exponent if exponent >= 0 else Fraction(base) ** exponent)

    def _root(self, base: Number, degree: int) -> Number:
        if base >= 0:
            self._charge(16 * (bits_in(base) // 64) ** 2)
            top, bottom = whole_root(base.numerator, degree), whole_root(base.denominator, degree)
            if top is not None and bottom is not None:
                return _divided(top, bottom)
        raise Unknown("a power has no exact value")

    def _is_prime(self, value: Number) -> bool:
        if value.denominator != 1 or value < 2:
            return False
        bits = value.numerator.bit_length()
        if bits <= MOST_PRIME_BITS:
            self._charge(4 * bits * (bits // 64 + 1) ** 2)
            if not may_be_prime(value.numerator):
                return False
        if bits <= CERTAIN_PRIME_BITS:
            return True
        raise Unknown("a number is too large to test for being prime")


def constant(term: ClaimTerm) -> Number | None:
    """The value of a term with no variable. None if it has one, or has no value that is known."""
    try:
        return None if term.names() else Evaluator().function(term)(())
    except (Unknown, ZeroDivisionError):
        return None


def _small_numeral(term: ClaimTerm) -> Number | None:
    value = exact(term.text) if term.operator == "number" else None
    return value if type(value) is int and value < _SMALL else None


def _joined(parts: list[Function], *, stop_at: bool) -> Function:
    """`and` or `or`. It stops at the part that decides, as `x ≠ 0 → 1/x ≠ 0` needs it to."""

    def joined(point: Point) -> bool:
        for part in parts:
            if bool(part(point)) is stop_at:
                return stop_at
        return not stop_at

    return joined


def _divided(top: Number, bottom: Number) -> Number:
    if type(top) is type(bottom) is int and not top % bottom:
        return top // bottom
    return Fraction(top, bottom)


def _total_remainder(top: Number, bottom: Number) -> Number:
    return top % abs(bottom) if bottom else top


def _divides(divisor: Number, multiple: Number) -> bool:
    if divisor.denominator != 1 or multiple.denominator != 1:
        return False
    return not _total_remainder(multiple, divisor)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divided,
    "%": operator.mod,
    "negative": operator.neg,
    "abs": abs,
    "truncated -": lambda a, b: max(a - b, 0),
    "truncated /": lambda a, b: (a - a % abs(b)) // b if b else 0,
    "total /": lambda a, b: _divided(a, b) if b else 0,
    "total %": _total_remainder,
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
    "divides": _divides,
    "even": lambda a: a.denominator == 1 and a.numerator % 2 == 0,
    "odd": lambda a: a.denominator == 1 and a.numerator % 2 == 1,
    "not": operator.not_,
    "iff": operator.eq,
}

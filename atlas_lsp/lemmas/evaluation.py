"""Works out terms exactly, at one point after another, and refuses numbers that are too large."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import gmpy2

from atlas_lsp.lemmas.syntax import Term

Number = Any  # An int, or gmpy2's exact integer or fraction. Never a float.
Point = Sequence[Number]
Function = Callable[[Point], Any]

MOST_BITS = 1 << 16
MOST_PRIME_BITS = 1024
_MOST_DIGITS_SHOWN = 120
_CERTAIN_PRIME_BITS = 64  # The test is known to make no mistake up to here.
_MOST_WORK = 20_000_000  # In machine words of large numbers: a second or two.


class Unknown(Exception):
    """A value cannot be worked out exactly. The argument is a clause that says why."""


class Exhausted(Unknown):
    """An evaluator has done all the work that it may."""


def exact(text: str) -> Number:
    """The number that an integer, a decimal or a fraction spells."""
    value = gmpy2.mpq(text)
    return int(value) if value.denominator == 1 and bits_in(value) < 64 else value


def bits_in(value: Number) -> int:
    """How large a number is to store."""
    return int(max(value.numerator.bit_length(), value.denominator.bit_length()))


def is_rational(point: Point) -> bool:
    """Whether a point can be evaluated here. A coordinate that is not rational is text."""
    return not any(isinstance(value, str) for value in point)


def shown(value: Number) -> str:
    """A number as a message gives it. Of a very long one, it gives both ends and the length."""
    parts = [
        f"{part[:20]}…{part[-20:]} ({len(part):,} digits)" if part[_MOST_DIGITS_SHOWN:] else part
        for part in str(gmpy2.mpq(abs(value))).split("/")
    ]
    return ("−" if value < 0 else "") + "/".join(parts)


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

    def function(self, term: Term) -> Function:
        """What a term is at a point."""
        if term.operator == "name":
            return operator.itemgetter(self._places[term.text])
        if term.operator == "number":
            value = exact(term.text)
            return (lambda _: value) if type(value) is int else (lambda _: self.charged(value))
        parts = list(map(self.function, term.operands))
        if term.operator in ("and", "or"):
            return _joined(parts, stop_at=term.operator == "or")
        operation = self._operations[term.operator]
        if len(parts) == 1:
            (only,) = parts
            return lambda point: operation(only(point))
        left, right = parts
        return lambda point: operation(left(point), right(point))

    def test(self, formula: Term) -> Callable[[Point], bool]:
        """Whether a formula holds at a point. It does not if it divides by 0 there."""
        function = self.function(formula)

        def holds(point: Point) -> bool:
            try:
                return function(point)  # type: ignore[no-any-return]
            except ZeroDivisionError:
                return False

        return holds

    def charged(self, value: Number) -> Number:
        """A number, once the work that it will cause has been counted."""
        self._charge(bits_in(value) // 64)
        return value

    def _charge(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise Exhausted("its numbers are too large to try so many points")

    def _power(self, base: Number, exponent: Number) -> Number:
        if type(base) is type(exponent) is int and 0 <= exponent <= 8 and base.bit_length() < 64:
            return base**exponent
        if exponent.denominator != 1:
            base, exponent = _root(base, exponent.denominator), exponent.numerator
        exponent = exponent.numerator
        if base in (0, 1, -1):  # Only the exponent's sign and parity count.
            exponent = exponent and (2 - exponent % 2) * (1 if exponent > 0 else -1)
        if (bits := max(1, bits_in(base) - 1) * abs(exponent)) > MOST_BITS:
            raise Unknown(f"a power has over {MOST_BITS:,} bits")
        self._charge(bits // 64)
        return gmpy2.mpq(base) ** int(exponent)

    def _is_prime(self, value: Number) -> bool:
        if value.denominator != 1 or value < 2:
            return False
        bits = value.numerator.bit_length()
        if bits <= _CERTAIN_PRIME_BITS:
            return bool(gmpy2.is_prime(value.numerator))
        if bits <= MOST_PRIME_BITS:
            self._charge(bits * bits // 64)
            if not gmpy2.is_prime(value.numerator):
                return False
        raise Unknown("a number is too large to test for being prime")


def constant(term: Term) -> Number | None:
    """The value of a term with no variable. None if it has one, or has no value that is known."""
    try:
        return None if term.names() else Evaluator().function(term)(())
    except (Unknown, ZeroDivisionError):
        return None


def _joined(parts: list[Function], *, stop_at: bool) -> Function:
    """A later part is not worked out once an earlier one decides, as in `x ≠ 0 → 1/x ≠ 0`."""

    def joined(point: Point) -> bool:
        for part in parts:
            if bool(part(point)) is stop_at:
                return stop_at
        return not stop_at

    return joined


def _root(base: Number, degree: Number) -> Number:
    if base >= 0 and degree <= MOST_BITS:
        top, top_is_exact = gmpy2.iroot(base.numerator, int(degree))
        bottom, bottom_is_exact = gmpy2.iroot(base.denominator, int(degree))
        if top_is_exact and bottom_is_exact:
            return gmpy2.mpq(top, bottom)
    raise Unknown("a power has no exact value")


def _divided(top: Number, bottom: Number) -> Number:
    return gmpy2.mpq(top) / bottom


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
    "not": operator.not_,
    "iff": operator.eq,
}

"""Exact numbers: reading and writing them at any length, their roots, and their primality."""

from bisect import bisect_left
from decimal import Decimal
from fractions import Fraction
from math import gcd, prod
from typing import Any

Number = Any  # An int or a Fraction. Never a float.

_MOST_DIGITS_SHOWN = 120
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)
_PRODUCT_OF_SMALL_PRIMES = prod(_SMALL_PRIMES)
CERTAIN_PRIME_BITS = 64  # Up to here, Miller-Rabin with the small primes as bases makes no mistake.
_BASES_FOR_32_BITS = (2, 7, 61)  # Up to 32 bits, these few are enough.


def simplest(value: Number) -> Number:
    """A number as an int if it is whole, since ints are many times faster to work with."""
    return value.numerator if value.denominator == 1 else value


def exact(text: str) -> Number:
    """The number that an integer, a decimal or a fraction spells."""
    # Python's own `int` and `str` refuse more than 4,300 digits, and `Decimal` does not.
    top, _, bottom = text.partition("/")
    value = Fraction(Decimal(top))
    return simplest(value / Fraction(Decimal(bottom)) if bottom else value)


def spelt(value: Number) -> str:
    """A number in full, as `exact` reads it."""
    top = f"{Decimal(value.numerator):f}"
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator):f}"


def shown(value: Number) -> str:
    """A number as a message gives it. Of a very long one, it gives both ends and the length."""
    parts = [
        f"{part[:20]}…{part[-20:]} ({len(part):,} digits)" if part[_MOST_DIGITS_SHOWN:] else part
        for part in spelt(abs(value)).split("/")
    ]
    return ("−" if value < 0 else "") + "/".join(parts)


def bits_in(value: Number) -> int:
    """How large a number is to store."""
    return int(max(value.numerator.bit_length(), value.denominator.bit_length()))


def whole_root(value: int, degree: int) -> int | None:
    """The natural number whose power of this `degree` is `value`, if there is one."""
    if value.bit_length() <= degree:
        return value if value < 2 else None
    if (length := value.bit_length() // degree + 1) <= 16:
        # Newton's method is slow to start for a high degree.
        root = bisect_left(range(1 << length), value, key=lambda one: one**degree)
    else:
        root = 1 << length
        while (nearer := ((degree - 1) * root + value // root ** (degree - 1)) // degree) < root:
            root = nearer
    return root if root**degree == value else None


def may_be_prime(value: int) -> bool:
    """Tests for a prime. False is certain, and so is True up to `CERTAIN_PRIME_BITS`."""
    if value < 2 or gcd(value, _PRODUCT_OF_SMALL_PRIMES) > 1:
        return value in _SMALL_PRIMES
    if value < _SMALL_PRIMES[-1] ** 2:
        return True
    halvings = ((value - 1) & (1 - value)).bit_length() - 1
    for base in _BASES_FOR_32_BITS if value.bit_length() <= 32 else _SMALL_PRIMES:
        power = pow(base, (value - 1) >> halvings, value)
        if power == 1:
            continue
        for _ in range(halvings):
            if power == value - 1:
                break
            power = power * power % value
        else:
            return False
    return True

"""Writes terms as z3's formulas.

What z3 cannot take, such as primality or a variable exponent, becomes a function of which it knows
nothing. So z3 may offer a false counterexample, but never rules out a real one.
"""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import z3

from atlas_lsp.companions.ledger.domains import Carrier
from atlas_lsp.companions.ledger.evaluation import constant
from atlas_lsp.companions.ledger.numbers import Number, bits_in, spelt
from atlas_lsp.companions.ledger.syntax import ClaimTerm

Formula = Any  # z3 has no type annotations.

# z3 can go a long way into one large polynomial before it looks at its limit.
_MOST_DEGREE = 12
MOST_SOLVER_BITS = 512

_PLAIN: dict[str, Callable[..., Formula]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negative": operator.neg,
    "abs": lambda a: z3.If(a < 0, -a, a),
    "truncated -": lambda a, b: z3.If(a < b, 0, a - b),
    "=": operator.eq,
    "≠": operator.ne,
    "<": operator.lt,
    "≤": operator.le,
}


class Encoder:
    """Writes terms in some variables.

    Attributes:
        is_exact: Whether nothing so far has become an unknown function.
        is_curved: Whether anything so far is not linear.
        has_integers: Whether anything so far needs more than the arithmetic of the reals.
    """

    def __init__(self, carriers: Mapping[str, Carrier], context: Any) -> None:
        self._carriers, self._context = carriers, context
        self.variables = {
            variable: (z3.Int if carrier <= Carrier.INTEGER else z3.Real)(f"v{place}", context)
            for place, (variable, carrier) in enumerate(carriers.items())
        }
        self.is_exact, self.is_curved = True, False
        self.has_integers = any(map(z3.is_int, self.variables.values()))
        self._needs: list[Formula] = []  # What must hold for the current comparison to be defined.

    def region(self, condition: ClaimTerm) -> Formula:
        """That each variable is in its carrier, and a condition holds."""
        naturals = [one for one, carrier in self._carriers.items() if carrier is Carrier.NATURAL]
        return z3.And(self.formula(condition), *(self.variables[one] >= 0 for one in naturals))

    def formula(self, term: ClaimTerm) -> Formula:
        """That a formula holds. A comparison that divides by 0 does not."""
        if term.operator in ("and", "or"):
            join = z3.And if term.operator == "and" else z3.Or
            return join(*map(self.formula, term.operands), self._context)
        if term.operator == "not":
            return z3.Not(self.formula(term.operands[0]))
        if term.operator == "iff":
            return operator.eq(*map(self.formula, term.operands))
        self._needs = []
        self.is_curved = self.is_curved or term.is_curved()
        values = list(map(self._value, term.operands))
        if term.operator == "prime":
            holds = z3.And(values[0] >= 2, self._unknown("prime", *values) > 0)
        elif term.operator in ("even", "odd"):
            holds = self._whole(values[0]) % 2 == int(term.operator == "odd")
        elif term.operator == "divides":
            divisor, multiple = map(self._whole, values)
            holds = z3.If(divisor == 0, multiple == 0, multiple % divisor == 0)
        else:
            holds = _PLAIN[term.operator](*values)
        return z3.And(holds, *self._needs)

    def number(self, value: Number, like: Formula | None = None) -> Formula:
        """A number, as an integer if it is one and `like` is not real."""
        is_whole = value.denominator == 1 and (
            z3.is_int(like) or (like is None and self.has_integers)
        )
        return (z3.IntVal if is_whole else z3.RealVal)(spelt(value), self._context)

    def _value(self, term: ClaimTerm) -> Formula:
        if term.operator == "name":
            return self.variables[term.text]
        if (value := constant(term)) is not None and bits_in(value) <= MOST_SOLVER_BITS:
            return self.number(value)
        if term.operator == "number":
            return self._unknown(term.text)
        values = list(map(self._value, term.operands))
        if term.operator.endswith("^"):
            return self._power(term, *values)
        if term.operator in ("*", "/") and _degree(term) > _MOST_DEGREE:
            self._needs += [values[1] != 0] if term.operator == "/" else []
            return self._unknown(term.operator, *values)
        if term.operator in _PLAIN:
            return _PLAIN[term.operator](*values)
        return self._divided(term.operator, *values)

    def _divided(self, how: str, top: Formula, bottom: Formula) -> Formula:
        if how in ("/", "%"):
            self._needs.append(bottom != 0)
        if how in ("/", "total /"):
            return z3.If(bottom == 0, 0, _real(top) / _real(bottom))
        if not (z3.is_int(top) and z3.is_int(bottom)):
            return self._unknown(how, top, bottom)
        if how == "truncated /":
            return z3.If(bottom == 0, 0, top / bottom)
        rest = top % bottom  # Never negative, as in Lean. Otherwise it has the divisor's sign.
        if how == "total %":
            return z3.If(bottom == 0, top, rest)
        return z3.If(z3.And(bottom < 0, rest != 0), rest + bottom, rest)

    def _power(self, term: ClaimTerm, base: Formula, exponent: Formula) -> Formula:
        times = constant(term.operands[1])
        if (
            times is None
            or times.denominator != 1
            or _degree(term) > _MOST_DEGREE
            or not term.names()
        ):
            is_sure = z3.Or(base > 0, z3.And(exponent >= 0, z3.is_int(exponent)))
            self._needs.append(z3.Or(is_sure, self._unknown("has a power", base, exponent) > 0))
            return self._unknown(term.operator, base, exponent)
        product = z3.Product(self.number(1, base), *[base] * abs(int(times)))
        divide = term.operator.replace("^", "/")
        return product if times >= 0 else self._divided(divide, self.number(1), product)

    def _whole(self, value: Formula) -> Formula:
        """A value as an integer. The comparison at hand holds only if it is one."""
        if z3.is_int(value):
            return value
        self.has_integers = True
        self._needs.append(z3.IsInt(value))
        return z3.ToInt(value)

    def _unknown(self, called: str, *values: Formula) -> Formula:
        self.is_exact, self.has_integers = False, True
        sorts = [z3.RealSort(self._context)] * (len(values) + 1)
        return z3.Function(f"f {called}", *sorts)(*map(_real, values))


def _real(value: Formula) -> Formula:
    return z3.ToReal(value) if z3.is_int(value) else value


def _degree(term: ClaimTerm) -> int:
    """The degree of a term as a polynomial, with a quotient counted as a product."""
    degrees = list(map(_degree, term.operands))
    if term.operator.endswith("^"):
        return degrees[0] * int(abs(constant(term.operands[1]) or 1))
    if term.operator.endswith(("*", "/")):
        return sum(degrees)
    return max(degrees, default=int(term.operator == "name"))

"""Rewrites a formula into what it means in Lean, where ÷ 0 is 0, and ℕ and ℤ truncate.

As in Lean, both sides of a comparison are worked out in the widest carrier of its variables. With
no variable that is ℕ, or ℤ if a number is negated. An exponent has a carrier of its own, and so has
what is between `|` and `|`. Where Lean would ask for a cast, as in `-n` on ℕ, the least is made.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from atlas_lsp.companions.ledger.domains import Carrier
from atlas_lsp.companions.ledger.syntax import ClaimTerm, term

_TRUE, _FALSE = term("and"), term("or")
# With one of these, Lean can find false what is true in ordinary arithmetic.
_DEPARTURES = ("truncated -", "truncated /", "total %")
# Each ↔ around something unclear doubles the formula.
_MOST_NESTED_EQUIVALENCES = 3


class Unclear(NamedTuple):
    """A word whose meaning in Lean depends on what is imported, and the carrier it is used on."""

    word: str
    carrier: Carrier


class LeanReading(NamedTuple):
    """A formula in Lean's arithmetic, with operations that never fail, such as `truncated -`.

    It surely fails where `may_hold` does, and surely holds where `must_hold` does. The two are the
    same unless something is `unclear`, as `%` is on ℚ.
    """

    may_hold: ClaimTerm
    must_hold: ClaimTerm
    unclear: Unclear | None = None

    @property
    def departs(self) -> bool:
        """Whether it might not hold at a point where it holds in ordinary arithmetic."""
        return bool(self.unclear) or any(o.operator in _DEPARTURES for o in self.may_hold.walk())


def in_lean(formula: ClaimTerm, carriers: Mapping[str, Carrier], depth: int = 0) -> LeanReading:
    """What a formula means in Lean. `depth` counts the ↔ that are around it."""
    joint = formula.operator
    if joint not in ("and", "or", "not", "iff"):
        return _fact(formula, carriers)
    parts = [in_lean(one, carriers, depth + (joint == "iff")) for one in formula.operands]
    may, must = [one.may_hold for one in parts], [one.must_hold for one in parts]
    unclear = next((one.unclear for one in parts if one.unclear), None)
    if joint == "not":
        may, must = must, may
    if joint != "iff" or not unclear:
        return LeanReading(term(joint, *may), term(joint, *must), unclear)
    if depth >= _MOST_NESTED_EQUIVALENCES:
        return LeanReading(_TRUE, _FALSE, unclear)
    return LeanReading(_all_or_none(may, must), _all_or_none(must, may), unclear)


def _all_or_none(all_of: list[ClaimTerm], none_of: list[ClaimTerm]) -> ClaimTerm:
    return term("or", term("and", *all_of), term("not", term("or", *none_of)))


def _fact(fact: ClaimTerm, carriers: Mapping[str, Carrier]) -> LeanReading:
    """The reading of one comparison, or of a fact such as `n is prime`."""
    # Lean has no |n| on ℕ. A writer may mean n itself, or that n is first cast to ℤ.
    plain, cast = _Rewriter(carriers, Carrier.NATURAL), _Rewriter(carriers, Carrier.INTEGER)
    readings = [plain.whole(fact), cast.whole(fact)]
    if unknown := plain.unknown or cast.unknown:
        return LeanReading(_TRUE, _FALSE, unknown)
    unclear = Unclear("|", Carrier.NATURAL) if readings[0] != readings[1] else None
    if fact.operator == "prime" and plain.carrier_of(fact) is Carrier.INTEGER:
        readings.append(term("prime", term("abs", *readings[0].operands)))  # Mathlib's −3 is prime.
        unclear = unclear or Unclear("prime", Carrier.INTEGER)
    if not unclear:
        return LeanReading(readings[0], readings[0])
    return LeanReading(term("or", *readings), term("and", *readings), unclear)


class _Rewriter:
    """Gives each operation of a fact its meaning on the carrier that Lean would choose.

    Attributes:
        unknown: An operation met so far that Lean itself does not define on its carrier.
    """

    def __init__(self, carriers: Mapping[str, Carrier], least_for_abs: Carrier) -> None:
        self._carriers, self._least_for_abs = carriers, least_for_abs
        self.unknown: Unclear | None = None

    def whole(self, part: ClaimTerm) -> ClaimTerm:
        """A part that takes no carrier from what is around it."""
        return self._rewritten(part, self.carrier_of(part))

    def carrier_of(self, part: ClaimTerm) -> Carrier:
        """The least carrier in which a part can be worked out."""
        needs = [Carrier.NATURAL]
        for one in _outside_exponents(part):
            if one.operator == "name":
                needs.append(self._carriers[one.text])
            elif one.operator == "number" and not one.text.isdigit():
                needs.append(Carrier.RATIONAL)
            elif one.operator == "negative":
                needs.append(Carrier.INTEGER)
            elif one.operator == "abs":
                needs.append(self._least_for_abs)
            elif one.operator == "^" and self.carrier_of(one.operands[1]) > Carrier.NATURAL:
                needs.append(Carrier.RATIONAL)
        return max(needs)

    def _rewritten(self, part: ClaimTerm, carrier: Carrier) -> ClaimTerm:
        operator = part.operator
        if operator == "^":
            base, exponent = part.operands
            return term("total ^", self._rewritten(base, carrier), self.whole(exponent))
        if operator == "abs" and any(one.operator == "name" for one in _outside_exponents(part)):
            carrier = self.carrier_of(part)
        elif operator in ("%", "divides") and carrier > Carrier.INTEGER:
            self.unknown = self.unknown or Unclear("%" if operator == "%" else "∣", carrier)
        elif operator == "%" and not _is_positive_numeral(part.operands[1]):
            operator = "total %"
        elif operator == "/":
            operator = "truncated /" if carrier <= Carrier.INTEGER else "total /"
        elif operator == "-" and carrier is Carrier.NATURAL:
            operator = "truncated -"
        operands = [self._rewritten(one, carrier) for one in part.operands]
        return ClaimTerm(operator, tuple(operands), part.text)


def _outside_exponents(part: ClaimTerm) -> Iterator[ClaimTerm]:
    yield part
    for operand in part.operands[:1] if part.operator == "^" else part.operands:
        yield from _outside_exponents(operand)


def _is_positive_numeral(part: ClaimTerm) -> bool:
    return part.operator == "number" and bool(part.text.strip("0"))

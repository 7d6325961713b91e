"""Rewrites a formula into what it means in Lean, where ÷ 0 is 0, and ℕ and ℤ truncate."""

from collections.abc import Iterator, Mapping

from atlas_lsp.lemmas.domains import Carrier
from atlas_lsp.lemmas.syntax import Term

_CONNECTIVES = ("and", "or", "not", "iff")


def in_lean(formula: Term, carriers: Mapping[str, Carrier]) -> Term:
    """The formula with operations that never fail, such as `truncated -` and `total /`.

    As in Lean, both sides of a comparison are worked out in the widest carrier that they need.
    """
    if formula.operator in _CONNECTIVES:
        return formula._replace(operands=tuple([in_lean(o, carriers) for o in formula.operands]))
    widest = max(carriers.values(), default=Carrier.REAL)
    return _rewritten(formula, _carrier_of(formula, carriers, widest), carriers)


def _carrier_of(term: Term, carriers: Mapping[str, Carrier], otherwise: Carrier) -> Carrier:
    parts = list(_outside_exponents(term))
    named = [carriers[part.text] for part in parts if part.operator == "name"]
    needs = [Carrier.INTEGER for part in parts if part.operator == "negative"]
    needs += [Carrier.RATIONAL for p in parts if p.operator == "number" and not p.text.isdigit()]
    return max([*(named or [otherwise]), *needs])


def _outside_exponents(term: Term) -> Iterator[Term]:
    yield term
    for operand in term.operands[:1] if term.operator == "^" else term.operands:
        yield from _outside_exponents(operand)


def _rewritten(term: Term, carrier: Carrier, carriers: Mapping[str, Carrier]) -> Term:
    if term.operator == "^":
        base, exponent = term.operands
        its_own = _carrier_of(exponent, carriers, Carrier.NATURAL)
        operands = _rewritten(base, carrier, carriers), _rewritten(exponent, its_own, carriers)
        return Term("total ^", operands)
    operator = {
        "-": "truncated -" if carrier is Carrier.NATURAL else "-",
        "/": "truncated /" if carrier <= Carrier.INTEGER else "total /",
        "%": "total %",
    }.get(term.operator, term.operator)
    return Term(
        operator, tuple([_rewritten(o, carrier, carriers) for o in term.operands]), term.text
    )

"""Reads a claim's statement together with its domain."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from atlas_lsp.companions.ledger.domains import Carrier, Domain, read_domain
from atlas_lsp.companions.ledger.evaluation import constant
from atlas_lsp.companions.ledger.lean_reading import in_lean
from atlas_lsp.companions.ledger.syntax import (
    MOST_SYMBOLS,
    NAME,
    ClaimTerm,
    NotUnderstood,
    TooLong,
    find_word,
    parse,
    term,
)
from atlas_lsp.text.display import quote

# What a ∀ binds runs to the first comma that is in no bracket and in no list of names.
_BINDER = re.compile(
    rf"""\s*(?:∀|forall\b|[Ff]or\ all\b)\s*
    (?P<listed>(?:{NAME}\s*,\s*)+(?={NAME}\s*(?:[,∈:]|in\b)))?
    (?P<bound>(?:[(\[{{][^()\[\]{{}}]*[)\]}}]|[^,(\[{{])+),""",
    re.VERBOSE,
)
_GROUP = re.compile(r"[({⦃]([^(){}⦃⦄]*:[^(){}⦃⦄]*)[)}⦄]")  # As Lean writes it: `(a b : ℝ)`.


class ClaimStatement(NamedTuple):
    """A formula, and the domain in which it is said to hold. A ∀ may have narrowed that."""

    text: str
    formula: ClaimTerm
    domain: Domain
    is_narrowed: bool


def _binders(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each leading ∀ of a statement, with what it binds written as a domain is."""
    at = 0
    while binder := _BINDER.match(text, at):
        yield binder, (binder["listed"] or "") + _GROUP.sub(r",\1,", binder["bound"])
        at = binder.end()


def carrier_conflict(text: str, domain: Domain) -> str | None:
    """Describes a variable to which a leading ∀ and the domain give different carriers, if any.

    The rest of the statement need not be understood.
    """
    for _, bound in _binders(text):
        for variable, stated in read_domain(bound).named_carriers.items():
            own, remark = domain.named_carriers.get(variable), ""
            # A clause such as `p prime` may say what kind of number a variable is.
            is_described = any(clause.mentions([variable]) for clause in domain.opaque)
            if own is None and domain.carriers.get(variable) is Carrier.REAL and not is_described:
                own, remark = Carrier.REAL.symbol, ", since it names no carrier"
            if own is not None and "".join(own.split()) != "".join(stated.split()):
                return (
                    f"its statement has {variable} in {_shown(stated)}, "
                    f"and its domain has {variable} in {_shown(own)}{remark}"
                )
    return None


def _shown(carrier: str) -> str:
    return carrier if len(carrier) == 1 else quote(carrier)


def read_statement(text: str, domain: Domain) -> ClaimStatement:
    """Reads a statement about the variables of a domain, which a leading ∀ may narrow.

    Raises `NotUnderstood` at the first word of the statement that cannot be read.
    """
    at = 0
    bounds: list[ClaimTerm] = []
    # A word of an opaque clause may be a variable. Then the fault is the domain's.
    variables = {*domain.carriers, *re.findall(NAME, " ".join(one.text for one in domain.opaque))}
    for binder, bound in _binders(text):
        # `∀ x y` adds nothing to the domain, and `∀ x > 0` adds a clause.
        narrowing = read_domain("" if _only_names(bound) else bound)
        named = re.findall(NAME, bound) if _only_names(bound) else narrowing.carriers
        unknown = [one for one in named if one not in variables]
        if strange := unknown + [opaque.word for opaque in narrowing.opaque]:
            raise NotUnderstood(text, find_word(text, strange[0], binder.start()))
        bounds += [one for one in narrowing.comparisons if one not in domain.comparisons]
        at = binder.end()
        if len(bounds) > MOST_SYMBOLS:
            raise TooLong(text, 0)
    try:
        formula = parse(text[at:].rstrip().removesuffix("."), "formula", variables)
    except NotUnderstood as error:
        error.start += at
        raise
    carriers = {name: domain.carriers.get(name) for name in variables}
    known = {name: Carrier.REAL if its is None else its for name, its in carriers.items()}
    # A bound that Lean reads in its own way leaves out other points in each arithmetic.
    if premises := [one for one in bounds if not _is_read_alike(one, known)]:
        formula = term("or", term("not", term("and", *premises)), formula)
    bounds = [one for one in bounds if one not in premises]
    narrowed = domain._replace(comparisons=domain.comparisons + bounds)
    return ClaimStatement(text, formula, narrowed, bool(bounds))


def _is_read_alike(comparison: ClaimTerm, carriers: Mapping[str, Carrier]) -> bool:
    """Whether a comparison is sure to mean the same in ordinary arithmetic and in Lean's."""
    reading = in_lean(comparison, carriers)
    if reading.unclear:
        return False
    for side, leans in zip(comparison.operands, reading.may_hold.operands, strict=True):
        if (value := constant(side)) is not None:
            if value != constant(leans):
                return False
        elif any(
            one.operator in ("truncated -", "truncated /", "total /", "total %")
            for one in leans.walk()
        ):
            return False
    return True


def _only_names(text: str) -> bool:
    words = text.replace(",", " ").split()
    return all(re.fullmatch(NAME, word) and word != "in" for word in words)

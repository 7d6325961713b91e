"""Reads a claim's statement together with its domain."""

import re
from typing import NamedTuple

from atlas_lsp.lemmas.domains import Domain, read_domain
from atlas_lsp.lemmas.syntax import NAME, NotUnderstood, Term, parse

# What a ∀ binds runs to the first comma that is in no bracket and in no list of names.
_BINDER = re.compile(
    rf"""\s*(?:∀|forall\b|[Ff]or\ all\b)\s*
    (?P<listed>(?:{NAME}\s*,\s*)+(?={NAME}\s*(?:[,∈:]|in\b)))?
    (?P<bound>(?:[(\[{{][^()\[\]{{}}]*[)\]}}]|[^,(\[{{])+),""",
    re.VERBOSE,
)
_GROUP = re.compile(r"[({]([^(){}]*:[^(){}]*)[)}]")  # As Lean writes it: `(a b : ℝ)`.


class Statement(NamedTuple):
    """A formula, and the domain in which it is said to hold. A ∀ may have narrowed that."""

    formula: Term
    domain: Domain
    is_narrowed: bool


def read_statement(text: str, domain_text: str) -> Statement:
    """Reads a statement about the variables of a domain, which a leading ∀ may narrow.

    Raises `NotUnderstood` at the first word of the statement that cannot be read.
    """
    domain, clauses, at = read_domain(domain_text), [domain_text], 0
    # A word of an opaque clause may be a variable. Then the fault is the domain's.
    variables = {*domain.carriers, *re.findall(NAME, " ".join(one.text for one in domain.opaque))}
    while binder := _BINDER.match(text, at):
        bound = (binder["listed"] or "") + _GROUP.sub(r",\1,", binder["bound"])
        # `∀ x y` adds nothing to the domain, and `∀ x > 0` adds a clause.
        narrowing = Domain({}, [], [], []) if _only_names(bound) else read_domain(bound)
        strange = [opaque.word for opaque in narrowing.opaque]
        named = re.findall(NAME, bound) if _only_names(bound) else narrowing.carriers
        for word in [one for one in named if one not in variables] + strange:
            raise NotUnderstood(word, 0)
        clauses += [bound] if narrowing.carriers else []
        at = binder.end()
    formula = parse(text[at:].rstrip().removesuffix("."), "formula", variables)
    narrowed = read_domain(", ".join(clauses))
    is_narrowed = narrowed.carriers != domain.carriers or any(
        one not in domain.comparisons for one in narrowed.comparisons
    )
    return Statement(formula, narrowed, is_narrowed)


def _only_names(text: str) -> bool:
    words = text.replace(",", " ").split()
    return all(re.fullmatch(NAME, word) and word != "in" for word in words)

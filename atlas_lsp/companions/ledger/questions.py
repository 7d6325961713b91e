"""Searching a claim and comparing two domains. The code for each is imported on first use."""

from functools import lru_cache

from atlas_lsp.companions.ledger import UNDEFINED
from atlas_lsp.companions.ledger.results import Containment, Search
from atlas_lsp.text.display import quote


def search(statement: str, domain: str, is_exhaustive: bool) -> Search:  # noqa: FBT001
    """Looks for a counterexample to a claim, which can take seconds."""
    from atlas_lsp.companions.ledger import counterexamples

    return counterexamples.search(statement, domain, is_exhaustive=is_exhaustive)


def containment(own: str, target: str) -> Containment:
    """Whether a lemma with the domain `own` may be used on `target`. This can take seconds."""
    if plain := plain_containment(own, target):
        return plain
    from atlas_lsp.companions.ledger.containment import in_full

    return in_full(own, target)


@lru_cache(maxsize=4096)
def plain_containment(own: str, target: str) -> Containment | None:
    """What `containment` gives, if that is quick to find. None if it needs the solver."""
    if own in (target, UNDEFINED):
        return as_text(own, target)
    from atlas_lsp.companions.ledger.containment import at_a_glance

    return at_a_glance(own, target)


def as_text(own: str, target: str) -> Containment:
    """Compares two domains without parsing them, so they must be the same text."""
    if own == UNDEFINED:
        return Containment(f"The claim's domain is {own}, so it covers no target_domain.")
    if own == target:
        return Containment()
    return Containment(f"target_domain is {quote(target)}, but the claim's domain is {quote(own)}.")

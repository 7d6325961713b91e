"""The way in to all that needs the extra `atlas-lsp[lemmas]`, and what is done without it."""

from functools import cache, lru_cache
from importlib import import_module

from atlas_lsp.lemmas import UNDEFINED
from atlas_lsp.lemmas.results import Containment, Search
from atlas_lsp.source.display import quote

HOW_TO_GET = "In a clone of atlas-lsp, run: pip install '.[lemmas]'"
UNSEARCHED = Search("not_searched", "not searched, since the extra atlas-lsp[lemmas] is missing")


@cache
def is_installed() -> bool:
    """Whether the extra is there. Asking loads it, so only a ledger gives cause to."""
    try:
        import_module("atlas_lsp.lemmas.containment")
    except ImportError:
        return False
    return True


def search(statement: str, domain: str, is_exhaustive: bool) -> Search:  # noqa: FBT001
    """Looks for a counterexample to a claim, which can take seconds. It needs the extra."""
    from atlas_lsp.lemmas import counterexamples

    return counterexamples.search(statement, domain, is_exhaustive=is_exhaustive)


def containment(own: str, target: str) -> Containment:
    """Whether a lemma with the domain `own` may be used on `target`. This may take the solver."""
    if plain := plain_containment(own, target):
        return plain
    from atlas_lsp.lemmas.containment import with_solver

    return with_solver(own, target)


@lru_cache(maxsize=4096)
def plain_containment(own: str, target: str) -> Containment | None:
    """The same in a millisecond or two, or else None."""
    if own in (target, UNDEFINED) or not is_installed():
        return as_text(own, target)
    from atlas_lsp.lemmas.containment import without_solver

    return without_solver(own, target)


def as_text(own: str, target: str) -> Containment:
    """The same for domains that are not read, and so must be the same text."""
    if own == UNDEFINED:
        return Containment(f"The claim's domain is {own}, so it covers no target_domain.")
    if own == target:
        return Containment()
    return Containment(f"target_domain is {quote(target)}, but the claim's domain is {quote(own)}.")

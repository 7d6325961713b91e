"""Asks for a claim's search, or for a comparison of two domains, and gives what is known so far.

Slow work is only asked for here, as a `Question`. The server or the operation runs it. The code
that does the work loads a parser, so it is imported on first use.
"""

from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.companions.ledger import UNDEFINED, Verdict, verdicts
from atlas_lsp.companions.ledger.results import Containment, Search
from atlas_lsp.engine.context import Context, Question
from atlas_lsp.text.display import quote

_UNDER_WAY = Search("not_searched", "still being searched")
_FAILED = Search("not_decided", "not decided: the search failed with an internal error")
_UNSOLVED = Containment(
    "Whether your domain lies within the lemma's could not be decided: the solver failed."
)


def search_of(context: Context, verdict: Verdict) -> Search:
    """How the search for a counterexample to a claim ended, or why there was none."""
    if not verdict.binds:
        return Search("not_searched", "not searched, since it does not bind")
    if _leaks(context, verdict.statement, verdict.domain):
        return Search("not_searched", "not searched, since it holds a forbidden token")
    claim = verdict.statement, verdict.domain, verdict.is_exhaustive
    return context.answer(Question(_search, claim, _FAILED)) or _UNDER_WAY


def _search(statement: str, domain: str, is_exhaustive: bool) -> Search:  # noqa: FBT001
    from atlas_lsp.companions.ledger.counterexamples import search

    return search(statement, domain, is_exhaustive=is_exhaustive)


def is_usable(context: Context, verdict: Verdict) -> bool:
    """Whether a claim binds, and nothing has been found against it."""
    return verdict.binds and search_of(context, verdict).objection is None


def searched_claims(context: Context, *, usable_only: bool) -> list[tuple[Verdict, Search]]:
    """Each claim that can be read, in file order, with its search."""
    every = verdicts(context.table(LEDGER))
    wanted = [one for one in every if not usable_only or is_usable(context, one)]
    return [(verdict, search_of(context, verdict)) for verdict in wanted]


def containment_of(context: Context, own: str, target: str) -> Containment | None:
    """Whether `target` lies within a lemma's `own` domain. None until the solver has said."""
    if own == target != UNDEFINED:
        return Containment()
    if own != UNDEFINED and _leaks(context, own, target):
        return Containment(
            f"target_domain is {quote(target)}, but the claim's domain is {quote(own)}."
        )
    from atlas_lsp.companions.ledger.containment import at_a_glance, in_full

    return at_a_glance(own, target) or context.answer(Question(in_full, (own, target), _UNSOLVED))


def _leaks(context: Context, *texts: str) -> bool:
    """Whether a text may hold a forbidden token. A message could quote part of it, unmasked."""
    return any(map(context.settings.policy.might_hold_token, texts))

"""Checks the cards' citations: the claim must exist, bind, and cover the cited domain."""

import re
from collections.abc import Iterator
from functools import cache

from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.companions.ledger import Citation, Verdict, citations, judge
from atlas_lsp.companions.ledger.rules import STALE, does_not_bind
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, Rule, Safety, Severity
from atlas_lsp.engine.suggestions import change_to, with_suggestion
from atlas_lsp.text.display import listing, quote
from atlas_lsp.text.edits import Replace

UNKNOWN = Rule(
    "LEMMA_UNKNOWN",
    "A card cites a claim that is not in the ledger.",
    why="The card's plan relies on something that nobody has stated.",
    example='{"claim_id": "square_nonnegativ", "target_domain": "x ∈ ℝ"}',
    cure=f"Correct the id, or add the claim to {LEDGER.file}.",
    fix=Safety.unsafe,
)
NOT_BINDING = Rule(
    "LEMMA_NOT_BINDING",
    "A card cites a claim that does not bind, or that has an error such as LEMMA_REFUTED.",
    why="Whoever inherits the card would take a guess for a lemma.",
    example="A card that cites a claim that was only sampled.",
    cure="Make the claim bind, or drop the citation.",
)
DOMAIN_VIOLATION = Rule(
    "LEMMA_DOMAIN_VIOLATION",
    "A citation's target_domain is not shown to lie within the lemma's domain.",
    why="The card would use the lemma where nobody has said that it holds.",
    example='"target_domain": "x ∈ ℤ", when the lemma holds for "x ∈ ℝ, 0 ≤ x": x = −1 is outside.',
    cure="Narrow target_domain to what the card needs, or state a lemma for it. Repeat each clause "
    "of the lemma's that is not understood.",
)
CARRIER_NARROWED = Rule(
    "LEMMA_CARRIER_NARROWED",
    "A lemma about a wider carrier subtracts and is cited on ℕ, or divides and is cited on ℕ or ℤ.",
    why="Lean truncates there, so the same words are another statement.",
    example='"a - b + b = a" holds on ℝ. On ℕ, Lean has 0 - 1 + 1 = 1.',
    cure="Cast to the lemma's carrier and cite it there, or state a lemma for yours.",
    severity=Severity.warning,
)

# A statement need not be understood to get the warning, so these match its text.
_MINUS = r"(\b\w+|[)\]|'′])(\s*[-−](?!>)\s*)(?=(\w*))"
_DIVIDES = r"/(?!\\)|÷|⁻¹"


@unrestricted_check
def cited_lemmas(context: Context) -> Iterator[Finding]:
    """Reports each citation that its claim does not support."""
    ledger = context.table(LEDGER)
    verdict_of = cache(lambda name: judge(ledger.by_id[name]))
    for citation in citations(context.cards):
        card, path, name, _ = citation
        if name in ledger.by_id:
            if verdict := verdict_of(name):
                yield from _standing(context, citation, verdict)
                yield from _domain(context, citation, verdict)
                yield from _pin(citation, verdict)
        elif ledger.knows_every_id or not ledger.file:
            where = "it is not in" if ledger.file else "this folder has no"
            message = f"There is no claim {quote(name)}: {where} {LEDGER.file}."
            near, at = ledger.speller.nearest(name), (*path, "claim_id")
            detail = with_suggestion(message, LEDGER, name, near)
            yield Finding(UNKNOWN, card.record, path, detail, change_to(near, at), at=at)


def _finding(
    rule: Rule, citation: Citation, field: str, message: str, fix: Fix | None = None
) -> Finding:
    card, path, name, _ = citation
    detail = Detail(message, [Link(f"The claim {quote(name)}", LEDGER, name)])
    return Finding(rule, card.record, path, detail, fix, at=(*path, field))


def _standing(context: Context, citation: Citation, verdict: Verdict) -> Iterator[Finding]:
    from atlas_lsp.companions.ledger.searches import search_of  # Only a ledger loads it.

    if not verdict.binds:
        yield _finding(NOT_BINDING, citation, "claim_id", does_not_bind(verdict))
    elif (found := search_of(context, verdict)).objection:
        message = f"{quote(verdict.claim_id)} may not be cited, since {found.why_unusable}."
        yield _finding(NOT_BINDING, citation, "claim_id", message)


def _domain(context: Context, citation: Citation, verdict: Verdict) -> Iterator[Finding]:
    from atlas_lsp.companions.ledger.searches import containment_of  # Likewise.

    target, own = citation.fields.get("target_domain"), verdict.domain
    if not isinstance(target, str) or (found := containment_of(context, own, target)) is None:
        return
    if found.fault:
        yield _finding(DOMAIN_VIOLATION, citation, "target_domain", found.fault)
    divides = found.narrowed and re.search(_DIVIDES, verdict.statement)
    if cut := [one for one in found.narrowed if divides or (one[1] == "ℕ" and _subtracts(verdict))]:
        members = listing(f"{variable} ∈ {carrier}" for variable, carrier in cut)
        message = (
            f"{quote(verdict.claim_id)} {'divides' if divides else 'subtracts'}, and Lean "
            f"truncates that for {members}. The lemma is stated for a wider carrier, so cast first."
        )
        yield _finding(CARRIER_NARROWED, citation, "target_domain", message)


def _subtracts(verdict: Verdict) -> bool:
    """Whether a statement has a minus that is neither a sign nor a hyphen, as in "non-negative"."""
    variables = set(re.findall(r"\w+", verdict.domain))
    for before, minus, after in re.findall(_MINUS, verdict.statement):
        is_hyphen = minus == "-" and before.isalpha() and after.isalpha()
        if before not in ("and", "or", "not") and not (is_hyphen and before not in variables):
            return True
    return False


def _pin(citation: Citation, verdict: Verdict) -> Iterator[Finding]:
    pinned, digest = citation.fields.get("boundary_digest"), verdict.digest
    if isinstance(pinned, str) and pinned != digest:
        message = f"{quote(verdict.claim_id)} changed after it was pinned. Its digest is {digest}."
        change = Replace((*citation.path, "boundary_digest"), digest)
        fix = Fix("Refresh the pinned digest", Safety.unsafe, change) if verdict.binds else None
        yield _finding(STALE, citation, "boundary_digest", message, fix)

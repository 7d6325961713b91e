"""Claims that do not bind, and cards that lean on them."""

from collections.abc import Iterator
from functools import cache

from atlas_lsp import lemmas
from atlas_lsp.atlas.entries import Claim
from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.engine.checks import atlas_check, entry_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, Rule, Safety, Severity
from atlas_lsp.lemmas import Citation, Verdict
from atlas_lsp.rules.references import change_to, with_suggestion
from atlas_lsp.source.display import describe, quote
from atlas_lsp.source.edits import Remove, Replace
from atlas_lsp.source.values import is_blank

EMPIRICAL = Rule(
    "LEMMA_EMPIRICAL_ONLY",
    "A claim was only sampled.",
    why="It can hold on every value that was tried and be false, so it does not bind.",
    example="n² + n + 41 is prime for n from 0 to 39, and is 41² at 40.",
    cure="Prove it, or check a finite domain in full and state that domain.",
    severity=Severity.warning,
)
NO_RECEIPT = Rule(
    "LEMMA_RECEIPT_MISSING",
    "A claim has no proof receipt.",
    why="Nothing says where its proof is, so it does not bind.",
    example='{"proof_type": "DEDUCTIVE_PROOF", "proof_receipt": ""}',
    cure="Name the proof in proof_receipt.",
    severity=Severity.warning,
)
NO_DOMAIN = Rule(
    "LEMMA_DOMAIN_MISSING",
    "A claim with a receipt has no domain of validity.",
    why="It looks proved, and would be used where it does not hold.",
    example="0 ≤ x², with no word that x is real.",
    cure="State domain_of_validity.",
)
STALE = Rule(
    "LEMMA_DECLARATION_STALE",
    "A declared is_binding or boundary_digest, or a digest that a card pins, is not the real one.",
    why="The lemma has changed since that was written.",
    example="A lemma's domain was narrowed after a card pinned it.",
    cure="Check that the lemma still serves, and then refresh the value.",
    fix=Safety.unsafe,
)
NOT_EVICTED = Rule(
    "LEMMA_SCRATCHPAD_NOT_EVICTED",
    "A binding lemma still has a scratchpad.",
    why="Working notes hold guesses, which a later reader may take for part of the lemma.",
    example='{"scratchpad": "perhaps true for complex x as well?"}',
    cure="Keep what you need elsewhere, and remove the scratchpad.",
    severity=Severity.warning,
    fix=Safety.manual,
)
UNKNOWN = Rule(
    "LEMMA_UNKNOWN",
    "A card cites a claim that is not in the ledger.",
    why="The plan leans on something that nobody has stated.",
    example='{"claim_id": "square_nonnegativ", "target_domain": "x ∈ ℝ"}',
    cure=f"Correct the id, or add the claim to {LEDGER.file}.",
    fix=Safety.unsafe,
)
NOT_BINDING = Rule(
    "LEMMA_NOT_BINDING",
    "A card cites a claim that does not bind.",
    why="Whoever inherits the card would take a guess for a lemma.",
    example="A card that cites a claim that was only sampled.",
    cure="Make the claim bind, or drop the citation.",
)
DOMAIN_VIOLATION = Rule(
    "LEMMA_DOMAIN_VIOLATION",
    "A citation's target_domain is not, letter for letter, the lemma's domain.",
    why="The ledger cannot tell whether one domain lies within another, so it takes only its own.",
    example='"target_domain": "x ∈ ℂ", when the lemma holds for "x ∈ ℝ"',
    cure="Use the lemma on its own domain, or state a lemma for yours.",
    fix=Safety.safe,
)

_OF_GATE = {lemmas.SAMPLED: EMPIRICAL, lemmas.UNPROVEN: NO_RECEIPT, lemmas.UNBOUNDED: NO_DOMAIN}


def _does_not_bind(verdict: Verdict) -> str:
    status, directive, reason = verdict.gate
    return f"{quote(verdict.claim_id)} does not bind, since {reason} ({status}, {directive})."


@entry_check(LEDGER)
def verdicts(claim: Claim) -> Iterator[Finding]:
    """Reports a claim that does not bind, or that says of itself what is no longer so."""
    if (verdict := lemmas.judge(claim)) is None:
        return
    if not verdict.binds:
        yield Finding(_OF_GATE[verdict.gate], claim.record, (), _does_not_bind(verdict))
    elif not is_blank(notes := claim.fields.get("scratchpad")) and notes not in ([], {}):
        message = f"{quote(verdict.claim_id)} binds, but still has its scratchpad."
        evict = Remove((), frozenset(["scratchpad"]))
        fix = Fix("Evict the scratchpad, deleting its notes", Safety.manual, evict)
        yield Finding(NOT_EVICTED, claim.record, ("scratchpad",), message, fix, on_key=True)
    for field, right in ("is_binding", verdict.binds), ("boundary_digest", verdict.digest):
        if (written := claim.fields.get(field, right)) != right:
            reason = verdict.gate.reason if field == "is_binding" else "the claim has changed"
            message = f"{field} is {describe(written)}, but recomputes to {describe(right)}"
            fix = Fix(f"Refresh {field}", Safety.unsafe, Replace((field,), right))
            yield Finding(STALE, claim.record, (field,), f"{message}: {reason}.", fix)


@atlas_check
def cited_lemmas(context: Context) -> Iterator[Finding]:
    """Reports each citation that its claim does not bear out."""
    ledger = context.ledger
    verdict_of = cache(lambda name: lemmas.judge(ledger.by_id[name]))
    for citation in lemmas.citations(context.cards):
        card, path, name, _ = citation
        if name in ledger.by_id:
            if verdict := verdict_of(name):
                yield from _against(citation, verdict)
        elif ledger.knows_every_id or not ledger.file:
            where = "it is not in" if ledger.file else "this folder has no"
            message = f"There is no claim {quote(name)}: {where} {LEDGER.file}."
            near, at = ledger.speller.nearest(name), (*path, "claim_id")
            detail = with_suggestion(message, LEDGER, name, near)
            yield Finding(UNKNOWN, card.record, path, detail, change_to(near, at), at=at)


def _against(citation: Citation, verdict: Verdict) -> Iterator[Finding]:
    card, path, name, fields = citation

    def finding(rule: Rule, field: str, message: str, fix: Fix | None = None) -> Finding:
        detail = Detail(message, [Link(f"The claim {quote(name)}", LEDGER, name)])
        return Finding(rule, card.record, path, detail, fix, at=(*path, field))

    if not verdict.binds:
        yield finding(NOT_BINDING, "claim_id", _does_not_bind(verdict))
    target, domain = fields.get("target_domain"), verdict.domain
    if isinstance(target, str) and not lemmas.covers(domain, target):
        message = f"target_domain is {quote(target)}, but the claim's domain is {quote(domain)}."
        fix = None
        if domain == lemmas.UNDEFINED:
            message = f"The claim's domain is {domain}, so it covers no target_domain."
        elif "".join(target.split()) == "".join(domain.split()):
            message += " Only the spacing differs."
            fix = Fix(
                "Adopt the lemma's spelling", Safety.safe, Replace((*path, "target_domain"), domain)
            )
        yield finding(DOMAIN_VIOLATION, "target_domain", message, fix)
    pinned = fields.get("boundary_digest")
    if isinstance(pinned, str) and pinned != verdict.digest:
        message = f"{quote(name)} changed after it was pinned. Its digest is {verdict.digest}."
        refresh = Fix(
            "Refresh the pinned digest",
            Safety.unsafe,
            Replace((*path, "boundary_digest"), verdict.digest),
        )
        yield finding(STALE, "boundary_digest", message, refresh if verdict.binds else None)

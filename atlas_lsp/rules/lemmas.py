"""Claims that do not bind, or that fail."""

from collections.abc import Iterator

from atlas_lsp import lemmas
from atlas_lsp.atlas.entries import Claim
from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import entry_check, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Severity
from atlas_lsp.engine.ledger import search_of
from atlas_lsp.lemmas import Verdict, extra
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
REFUTED = Rule(
    "LEMMA_REFUTED",
    "A binding claim fails at a point of its domain.",
    why="Whatever its receipt says, it is false there, in ordinary arithmetic and in Lean's.",
    example='"n² + n + 41 is prime" on "n ∈ ℕ, n < 41", which fails at n = 40.',
    cure="Correct the statement, or narrow the domain to what was really shown.",
)
NOT_EXHAUSTIBLE = Rule(
    "LEMMA_NOT_EXHAUSTIBLE",
    "A claim says that every point was checked, and its domain is infinite.",
    why="No check has reached them all, so it was only sampled.",
    example='"proof_type": "EXHAUSTIVE_VERIFICATION" on "n ∈ ℕ"',
    cure="Bound the domain to the points that were checked, or give a proof.",
)
UNCHECKED = Rule(
    "LEMMA_UNCHECKED",
    "There is a ledger, and the extra atlas-lsp[lemmas] is not installed.",
    why="No claim is searched for a counterexample, and domains are compared as text.",
    example="A false claim binds, and `x ∈ ℕ` is not seen to lie within `x ∈ ℝ`.",
    cure=f"{extra.HOW_TO_GET}.",
    severity=Severity.info,
)

_OF_GATE = {lemmas.SAMPLED: EMPIRICAL, lemmas.UNPROVEN: NO_RECEIPT, lemmas.UNBOUNDED: NO_DOMAIN}


def does_not_bind(verdict: Verdict) -> str:
    """The sentence that says why a claim does not bind."""
    status, directive, reason = verdict.gate
    return f"{quote(verdict.claim_id)} does not bind, since {reason} ({status}, {directive})."


@entry_check(LEDGER)
def verdicts(claim: Claim) -> Iterator[Finding]:
    """Reports a claim that does not bind, or that says of itself what is no longer so."""
    if (verdict := lemmas.judge(claim)) is None:
        return
    if not verdict.binds:
        yield Finding(_OF_GATE[verdict.gate], claim.record, (), does_not_bind(verdict))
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


@file_check(LEDGER)
def counterexamples(context: Context, ledger: Table[Claim]) -> Iterator[Finding]:
    """Reports a binding claim that fails somewhere, or cannot have been checked everywhere."""
    for claim, verdict in zip(ledger.entries, context.each(LEDGER, lemmas.judge), strict=True):
        if verdict is None:
            continue
        found, name = search_of(context, verdict), quote(verdict.claim_id)
        if found.result == "refuted":
            is_usual = not is_blank(claim.fields.get("symbolic_statement"))
            at = ("symbolic_statement" if is_usual else "lemma_statement",)
            message = f"{name} is {found.summary}: its statement fails there."
            yield Finding(REFUTED, claim.record, (), message, at=at)
        if found.is_inexhaustible:
            message = (
                f"{name} cannot have been checked at every point: "
                f"its domain, {quote(verdict.domain)}, is infinite."
            )
            yield Finding(NOT_EXHAUSTIBLE, claim.record, (), message, at=("proof_type",))


@file_check(LEDGER)
def unchecked(_: Context, ledger: Table[Claim]) -> Iterator[Finding]:
    """Says what is not done without the extra."""
    if ledger.envelope and not extra.is_installed():
        message = (
            "No claim was searched for a counterexample, and domains were compared as text, since "
            f"the extra atlas-lsp[lemmas] is missing. {extra.HOW_TO_GET}"
        )
        yield Finding(UNCHECKED, ledger.envelope, (LEDGER.list_key,), message, on_key=True)

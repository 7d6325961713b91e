"""Checks the ledger's claims: each should bind, be understood, and have no counterexample."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from atlas_lsp.atlas.entries import ClaimEntry
from atlas_lsp.atlas.files import LEDGER
from atlas_lsp.atlas.table import Table
from atlas_lsp.companions.ledger import SAMPLED, UNBOUNDED, UNPROVEN, Verdict, judge, statement_key
from atlas_lsp.engine.checks import entry_check, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Severity
from atlas_lsp.text.display import describe, quote
from atlas_lsp.text.edits import Remove, Replace
from atlas_lsp.text.tree import Span
from atlas_lsp.text.values import is_blank

if TYPE_CHECKING:
    from atlas_lsp.companions.ledger.results import Search, Word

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
    example="0 ≤ x², without saying that x is real.",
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
    "A binding claim fails in its domain, both in ordinary arithmetic and in Lean's.",
    why="Whatever its receipt says, it is false in each, though perhaps at different points.",
    example='"n² + n + 41 is prime" on "n ∈ ℕ, n < 41", which fails at n = 40.',
    cure="Correct the statement, or narrow the domain to what was really shown.",
)
NOT_EXHAUSTIBLE = Rule(
    "LEMMA_NOT_EXHAUSTIBLE",
    "A claim says that every point was checked, and its domain is infinite.",
    why="No check can reach infinitely many points, so the claim was only sampled.",
    example='"proof_type": "EXHAUSTIVE_VERIFICATION" on "n ∈ ℕ"',
    cure="Bound the domain to the points that were checked, or give a proof.",
)
CARRIER_MISMATCH = Rule(
    "LEMMA_CARRIER_MISMATCH",
    "A binding claim's ∀ gives a variable one carrier, and its domain gives it another.",
    why="The receipt is for the statement and citations go by the domain, so the two must agree.",
    example='"∀ n : ℤ, n ≥ 0" on "n ∈ ℕ, n < 5"',
    cure="Give the variable the same carrier in both.",
)
DOMAIN_UNCLEAR = Rule(
    "LEMMA_DOMAIN_UNCLEAR",
    "A binding claim fails at a point that only Lean's arithmetic could leave out of its domain.",
    why="Citations read a domain in ordinary arithmetic, so a card could use the claim there.",
    example='"n is even" on "n ∈ ℕ, n / 2 * 2 = n". In ordinary arithmetic, that is all of ℕ.',
    cure="Write the domain so that both arithmetics read it alike, as in n % 2 = 0.",
)
NOT_UNDERSTOOD = Rule(
    "LEMMA_NOT_UNDERSTOOD",
    "A word of a binding claim is not understood, so the claim could not be tested.",
    why="If the claim is false, it still binds, and cards can cite it.",
    example='"2ab ≤ a² + b²", where "2*a*b ≤ a² + b²" would be searched.',
    cure="If the claim is one of arithmetic, write it with the domain's variables, numbers, "
    "+ - * / ^ %, comparisons and connectives. Otherwise only its receipt vouches for it.",
    severity=Severity.hint,
)
UNCHECKED = Rule(
    "LEMMA_UNCHECKED",
    "There is a ledger, and the solver z3, from the extra atlas-lsp[lemmas], is not installed.",
    why="Claims and citations are still tested by evaluation, but the solver finds more.",
    example='"7 * x ≠ 12345" on "x ∈ ℚ" is not refuted, since x = 12345/7 is not tried.',
    cure="In a clone of atlas-lsp, run: pip install '.[lemmas]'.",
    severity=Severity.info,
)

# One character of a JSON string, as it is written. A pair of surrogates is one.
_WRITTEN_CHARACTER = r"(?is)\\ud[89ab]..\\ud[c-f]..|\\u....|\\?."
_OF_GATE = {SAMPLED: EMPIRICAL, UNPROVEN: NO_RECEIPT, UNBOUNDED: NO_DOMAIN}


def does_not_bind(verdict: Verdict) -> str:
    """The sentence that says why a claim does not bind."""
    status, directive, reason = verdict.gate
    return f"{quote(verdict.claim_id)} does not bind, since {reason} ({status}, {directive})."


@entry_check(LEDGER)
def verdicts(claim: ClaimEntry) -> Iterator[Finding]:
    """Reports a claim that does not bind, or whose declared fields are stale."""
    if (verdict := judge(claim)) is None:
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
def counterexamples(context: Context, ledger: Table[ClaimEntry]) -> Iterator[Finding]:
    """Reports what the search found against each binding claim, or why it could not run."""
    from atlas_lsp.companions.ledger.searches import search_of  # Only a ledger loads it.

    for claim, verdict in zip(ledger.entries, context.each(LEDGER, judge), strict=True):
        if verdict is not None:
            found = search_of(context, verdict)
            yield from _objections(claim, verdict, found)
            yield from (_not_understood(claim, verdict, found, word) for word in found.strange)


def _objections(claim: ClaimEntry, verdict: Verdict, found: "Search") -> Iterator[Finding]:
    name, record = quote(verdict.claim_id), claim.record
    if found.result == "refuted":
        message = f"{name} is {found.summary}: its statement fails there."
        yield Finding(REFUTED, record, (), message, at=(statement_key(claim),))
    elif found.conflict:
        rule = CARRIER_MISMATCH if found.objection == CARRIER_MISMATCH.code else DOMAIN_UNCLEAR
        message = f"{name} may not be used, since {found.why_unusable}. {rule.cure}"
        yield Finding(rule, record, (), message, at=("domain_of_validity",))
    if found.is_inexhaustible:
        message = (
            f"{name} cannot have been checked at every point: "
            f"its domain, {quote(verdict.domain)}, is infinite."
        )
        yield Finding(NOT_EXHAUSTIBLE, record, (), message, at=("proof_type",))


def _not_understood(claim: ClaimEntry, verdict: Verdict, found: "Search", word: "Word") -> Finding:
    name = quote(verdict.claim_id)
    if found.result != "not_understood":
        message = (
            f"{name} is {found.summary}. Choose a carrier on which it has one meaning: "
            "ℕ or ℤ for % and ∣, ℤ for |x|, and ℕ for a prime."
        )
    else:
        usable = (
            "the domain's variables, numbers, + - * / ^ %, comparisons and connectives"
            if word.part == "statement"
            else "carriers such as n ∈ ℕ, intervals and comparisons"
        )
        message = (
            f"{name} was not searched for a counterexample, since it is not understood "
            f"{word.place}. The search reads {usable}."
        )
    key = statement_key(claim) if word.part == "statement" else "domain_of_validity"
    return Finding(NOT_UNDERSTOOD, claim.record, (key,), message, span=_span_of(claim, key, word))


def _span_of(claim: ClaimEntry, key: str, word: "Word") -> Span:
    """Where a word of a field is written, escapes and all. Past its end is the last quote."""
    start, end = claim.record.span((key,))
    written = re.compile(_WRITTEN_CHARACTER).finditer(claim.record.text, start + 1, end)
    edges = [*(character.start() for character in written), end]
    first = min(word.start, len(edges) - 2)
    return edges[first], edges[min(first + max(1, len(word.text)), len(edges) - 1)]


@file_check(LEDGER)
def unchecked(_: Context, ledger: Table[ClaimEntry]) -> Iterator[Finding]:
    """Reports that the solver is not installed, if there is a ledger."""
    if not ledger.envelope:
        return
    from atlas_lsp.companions.ledger import solver  # Only a ledger loads it.

    if not solver.is_installed():
        message = (
            "The solver z3 is not installed, so claims and citations were tested by evaluation "
            f"alone, which finds less. {solver.HOW_TO_GET}"
        )
        yield Finding(UNCHECKED, ledger.envelope, (LEDGER.list_key,), message, on_key=True)

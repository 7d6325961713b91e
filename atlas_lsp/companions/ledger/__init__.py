"""The lemma ledger: each claim's verdict, and the cards' citations of claims.

A receipt is hashed into a digest, and never checked. The other modules look for counterexamples
and compare domains. They are reached through `searches`, and loaded only for a ledger.
"""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple

from atlas_lsp.atlas.entries import Card, ClaimEntry
from atlas_lsp.atlas.table import Table
from atlas_lsp.text.file import File
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json, is_blank, objects_in

UNDEFINED = "UNDEFINED"

Status = Literal["BINDING_LEMMA", "SCRATCHPAD", "UNVERIFIED_HYPOTHESIS", "NO_DOMAIN"]
Directive = Literal["PRESERVE", "DISCARD", "HALT"]


class Gate(NamedTuple):
    """A claim's status, what to do with the claim, and the reason."""

    status: Status
    directive: Directive
    reason: str


SAMPLED = Gate("SCRATCHPAD", "DISCARD", "it was only sampled")
UNPROVEN = Gate("UNVERIFIED_HYPOTHESIS", "DISCARD", "it has no proof receipt")
UNBOUNDED = Gate("NO_DOMAIN", "HALT", "it has no domain of validity")
BINDING = Gate("BINDING_LEMMA", "PRESERVE", "it has a proof receipt and a domain")


class Verdict(NamedTuple):
    """All that may be shown of a claim. The receipt goes into the digest, and no further."""

    claim_id: str
    statement: str
    domain: str
    gate: Gate
    digest: str
    is_exhaustive: bool = False

    @property
    def binds(self) -> bool:
        """Whether the claim is a lemma that later work may rely on, within its domain."""
        return self.gate is BINDING


def _sha256(text: str) -> str:
    return File(text).sha256


def statement_key(claim: ClaimEntry) -> str:
    """The field that holds a claim's statement, which has two names."""
    return _key_in_use(claim.fields, "symbolic_statement", "lemma_statement")


def _key_in_use(fields: Json, usual: str, other: str) -> str:
    return other if is_blank(fields.get(usual)) and fields.get(other) else usual


def judge(claim: ClaimEntry | None) -> Verdict | None:
    """The verdict on a claim, from the first gate that applies. None if it cannot be read."""
    if not (claim and claim.readable and claim.id):
        return None
    fields, name = claim.fields, claim.id
    statement = str(fields.get(statement_key(claim)) or "")
    receipt = str(
        fields.get(_key_in_use(fields, "proof_receipt", "proof_obligation_receipt")) or ""
    )
    domain, proof_type = fields.get("domain_of_validity") or "", fields["proof_type"].upper()
    if proof_type == "EMPIRICAL_SAMPLING":
        return Verdict(name, statement, domain, SAMPLED, _sha256(f"EMPIRICAL:{name}"))
    if is_blank(receipt):
        return Verdict(name, statement, domain, UNPROVEN, _sha256(f"UNPROVEN:{name}"))
    if is_blank(domain):
        return Verdict(name, statement, UNDEFINED, UNBOUNDED, _sha256(f"NO_DOMAIN:{name}"))
    hashed = {
        "claim": statement,
        "domain": domain,
        "proof_hash": _sha256(receipt),
        "proof_type": proof_type,
    }
    digest = _sha256(json.dumps(hashed, sort_keys=True, separators=(",", ":")))
    return Verdict(
        name, statement, domain, BINDING, digest, proof_type == "EXHAUSTIVE_VERIFICATION"
    )


def verdicts(ledger: Table[ClaimEntry]) -> list[Verdict]:
    """The verdict of each claim that can be read, in file order."""
    return [verdict for claim in ledger.by_id.values() if (verdict := judge(claim))]


class Citation(NamedTuple):
    """An item of a card's `lemma_refs`. `path` leads to it within the card."""

    card: Card
    path: Path
    claim_id: str
    fields: Json


def citations_of(card: Card) -> Iterator[Citation]:
    """A card's citations, read one by one so that a malformed one does not hide the others."""
    for index, fields in objects_in(
        None if card.record.broken else card.record.value, "lemma_refs"
    ):
        if (name := fields.get("claim_id")) and isinstance(name, str):
            yield Citation(card, ("lemma_refs", index), name, fields)


def citations(cards: Table[Card]) -> Iterator[Citation]:
    """Every citation that a card makes."""
    for card in cards.entries:
        yield from citations_of(card)

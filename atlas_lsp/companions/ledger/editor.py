"""The ledger in an editor: a claim's hover and symbol, and completing and pinning a citation."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import ClaimEntry
from atlas_lsp.atlas.files import CARDS, CLAIM, LEDGER
from atlas_lsp.companions.ledger import Citation, citations, citations_of, judge, verdicts
from atlas_lsp.companions.ledger.searches import is_usable, search_of
from atlas_lsp.engine.context import Context
from atlas_lsp.ide import extensions
from atlas_lsp.ide.cursor import Cursor, cursor_at
from atlas_lsp.ide.fixes import edits_of
from atlas_lsp.ide.page import Page
from atlas_lsp.text.edits import Assign, Edit
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json, objects_in


def _citation_at(snapshot: Snapshot, cursor: Cursor) -> Citation | None:
    card = snapshot.atlas.cards.entry_of(cursor.record)
    cited = citations_of(card) if card else ()
    return next((one for one in cited if one.path == cursor.path[:2]), None)


def _claim_at(snapshot: Snapshot, cursor: Cursor) -> ClaimEntry | None:
    """The claim that the cursor is in, or that the citation under it names."""
    ledger = snapshot.context.table(LEDGER)
    citation = _citation_at(snapshot, cursor)
    return ledger.by_id.get(citation.claim_id) if citation else ledger.entry_of(cursor.record)


def _explain_claim(page: Page, snapshot: Snapshot, cursor: Cursor) -> None:
    """Adds to `page` a claim's verdict, the reason for it, and the cards that cite it."""
    if (claim := _claim_at(snapshot, cursor)) is None:
        return
    page.divide()
    heading = f"Claim {page.strong(page.code(claim.id))}" if claim.id else "This claim"
    if (verdict := judge(claim)) is None:
        page.paragraph(f"{heading} has an error, so it has no verdict.")
        return
    status, directive, reason = verdict.gate
    citing = [
        one.card.id or "" for one in citations(snapshot.atlas.cards) if one.claim_id == claim.id
    ]
    page.paragraph(f"{heading}: {page.code(status)}, {page.code(directive)}")
    found = search_of(snapshot.context, verdict)
    if found.objection:
        why = page.prose(found.why_unusable)
        page.paragraph(f"It {page.strong('may not be cited or used')}, since {why}.")
    else:
        page.paragraph(f"It {'binds' if verdict.binds else 'does not bind'}, since {reason}.")
    page.bullets(
        [
            f"Statement: {page.code(verdict.statement, 400)}",
            f"Domain: {page.code(verdict.domain) if verdict.domain.strip() else 'none'}",
            f"Search: {page.prose(found.summary)}",
            f"Digest: {page.code(verdict.digest)}",
            f"Cited by: {page.codes(list(dict.fromkeys(citing))) or 'no card'}",
        ]
    )
    if verdict.binds:
        page.paragraph("The receipt is hashed. The proof is not checked: a search can only refute.")


def pin(snapshot: Snapshot, file: str, offset: int) -> list[Edit]:
    """The edit that pins the citation at `offset`, if it cites a lemma and has no pin."""
    cursor = cursor_at(snapshot, file, offset)
    citation = cursor and _citation_at(snapshot, cursor)
    if not (cursor and citation) or "boundary_digest" in citation.fields:
        return []
    verdict = judge(snapshot.context.table(LEDGER).by_id.get(citation.claim_id))
    if not (verdict and is_usable(snapshot.context, verdict)):
        return []
    pinning = Assign(citation.path, {"boundary_digest": verdict.digest})
    return edits_of(snapshot, cursor.record, pinning)


def _status(claim: ClaimEntry) -> str:
    return verdict.gate.status if (verdict := judge(claim)) else "no verdict"


def _claims_to_cite(context: Context) -> Iterator[tuple[str, str]]:
    """Each claim's id with its standing and its statement, the usable ones first."""
    every = verdicts(context.table(LEDGER))
    for verdict in sorted(every, key=lambda one: not is_usable(context, one)):
        standing = search_of(context, verdict).objection or verdict.gate.status
        yield verdict.claim_id, f"{standing}: {verdict.statement}"


def _of_cited_lemma(context: Context, card: Any, path: Path) -> Json:
    """The right domain and pin for the citation being written, if it cites a lemma."""
    for index, citation in objects_in(card, "lemma_refs"):
        name = citation.get("claim_id")
        if path[2:4] == ("lemma_refs", index) and isinstance(name, str):
            verdict = judge(context.table(LEDGER).by_id.get(name))
            if verdict and is_usable(context, verdict):
                return {"target_domain": verdict.domain, "boundary_digest": verdict.digest}
    return {}


extensions.HOVER_PARTS.append(_explain_claim)
extensions.CAPTIONS[LEDGER] = _status
extensions.NAMES[CLAIM] = _claims_to_cite
extensions.RIGHT_VALUES[CARDS] = _of_cited_lemma

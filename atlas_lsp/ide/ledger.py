"""The claim or the citation under the cursor: its hover, and pinning it."""

from atlas_lsp import lemmas
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Claim
from atlas_lsp.engine.ledger import is_usable, search_of
from atlas_lsp.ide.cursor import Cursor, cursor_at
from atlas_lsp.ide.fixes import edits_of
from atlas_lsp.ide.page import Page
from atlas_lsp.lemmas import Citation
from atlas_lsp.text.edits import Assign, Edit


def _citation_at(snapshot: Snapshot, cursor: Cursor) -> Citation | None:
    card = snapshot.atlas.cards.entry_of(cursor.record)
    cited = lemmas.citations_of(card) if card else ()
    return next((one for one in cited if one.path == cursor.path[:2]), None)


def claim_at(snapshot: Snapshot, cursor: Cursor) -> Claim | None:
    """The claim that the cursor is in, or that the citation under it names."""
    ledger = snapshot.context.ledger
    citation = _citation_at(snapshot, cursor)
    return ledger.by_id.get(citation.claim_id) if citation else ledger.entry_of(cursor.record)


def explain_claim(page: Page, snapshot: Snapshot, claim: Claim) -> None:
    """Adds to `page` a claim's verdict, the reason for it, and the cards that cite it."""
    heading = f"Claim {page.strong(page.code(claim.id))}" if claim.id else "This claim"
    if (verdict := lemmas.judge(claim)) is None:
        page.paragraph(f"{heading} has an error, so it has no verdict.")
        return
    status, directive, reason = verdict.gate
    citing = [
        one.card.id or ""
        for one in lemmas.citations(snapshot.atlas.cards)
        if one.claim_id == claim.id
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
        page.paragraph("The receipt is sealed. The proof is not checked: a search can only refute.")


def pin(snapshot: Snapshot, file: str, offset: int) -> list[Edit]:
    """The edit that pins the citation at `offset`, if it cites a lemma and has no pin."""
    cursor = cursor_at(snapshot, file, offset)
    citation = cursor and _citation_at(snapshot, cursor)
    if not (cursor and citation) or "boundary_digest" in citation.fields:
        return []
    verdict = lemmas.judge(snapshot.context.ledger.by_id.get(citation.claim_id))
    if not (verdict and is_usable(snapshot.context, verdict)):
        return []
    pinning = Assign(citation.path, {"boundary_digest": verdict.digest})
    return edits_of(snapshot, cursor.record, pinning)

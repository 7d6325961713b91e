"""What a row of attempts names of the atlas that it was made for. The seal has the same digests."""

from atlas_lsp.atlas.entries import Card
from atlas_lsp.evidence.seal.format import card_row, statement_digest

__all__ = ["script_digest", "statement_digest"]


def script_digest(card: Card) -> str:
    """The digest of what is tried for a card: its `lean_script`, or with none, its tactics."""
    has_script = (card.fields.get("lean_script") or "").strip()
    return str(card_row(card)["script_digest" if has_script else "tactics_digest"])

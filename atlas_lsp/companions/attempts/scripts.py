"""What is tried for a card: its `lean_script`, or if it has none, each of its tactics."""

import textwrap

from atlas_lsp.atlas.entries import Card
from atlas_lsp.evidence.seal.format import card_row


def scripts_of(card: Card) -> list[str]:
    """The scripts to try, each without its margin."""
    written = [_script(card)] if _script(card) else card.items("lean_tactic_affordances")
    return [
        textwrap.dedent(one.replace("\r\n", "\n")).strip("\n") for one in written if one.strip()
    ]


def script_digest(card: Card) -> str:
    """The digest by which a row of attempts names those scripts. A seal has the same one."""
    return str(card_row(card)["script_digest" if _script(card) else "tactics_digest"])


def _script(card: Card) -> str:
    script: str = card.fields.get("lean_script") or ""
    return script if script.strip() else ""

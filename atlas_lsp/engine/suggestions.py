"""Links and fixes that many rules share: to a card, and to the id that was probably meant."""

from functools import lru_cache
from typing import Any

from atlas_lsp.atlas.files import CARDS
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.engine.findings import Detail, Fix, Link, Safety
from atlas_lsp.text.display import quote
from atlas_lsp.text.edits import Replace
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.lookalikes import unseen_difference
from atlas_lsp.text.tree import Path


def card_links(*strategies: object) -> list[Link]:
    """A link to each of these cards, once."""
    names = [name for name in strategies if isinstance(name, str) and name != UNKNOWN]
    return list(map(card_link, dict.fromkeys(names)))


@lru_cache(maxsize=4096)
def card_link(name: str) -> Link:
    """The link to a card."""
    return Link(f"The card {quote(name)}", CARDS, name)


def with_suggestion(message: str, kind: FileKind[Any], name: str, near: str | None) -> Detail:
    """`message`, with the id that `name` probably meant if there is one."""
    if near is None:
        return Detail(message)
    message += f" Did you mean {quote(near)}?{unseen_difference(name, near)}"
    return Detail(message, [Link("The nearest id", kind, near)])


def change_to(near: str | None, path: Path) -> Fix | None:
    """The fix that writes the id that was probably meant, if there is one."""
    return Fix(f"Change to {quote(near)}", Safety.unsafe, Replace(path, near)) if near else None

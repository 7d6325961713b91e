"""Which tags are in use. Most edits leave these sets unchanged, so their readers are not rerun."""

from collections import Counter
from itertools import chain

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS
from atlas_lsp.engine.columns import problem_tags
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.text.differing import differing


@query
def tags_of_cards(context: Context) -> frozenset[str]:
    """Every tag that a card lists."""
    cards = context.cards.entries
    return frozenset(
        tag for card in cards for field in CARD_TAG_FIELDS for tag in card.items(field)
    )


@query
def tags_of_problems(context: Context) -> frozenset[str]:
    """Every tag that a problem has."""
    return frozenset(tag_counts(context))


def tag_counts(context: Context) -> Counter[str]:
    """How many problems have each tag."""
    return _tags_and_counts(context)[1]


@query
def _tags_and_counts(context: Context) -> tuple[tuple[frozenset[str] | None, ...], Counter[str]]:
    """Each problem's tags, and how many have each tag. An edit recounts only what it changed."""
    (old, counts), new = context.previous or ((), Counter[str]()), problem_tags(context)
    start, old_end, new_end = differing(old, new)
    lost, gained = (
        Counter(chain.from_iterable(filter(None, part)))
        for part in (old[start:old_end], new[start:new_end])
    )
    return new, counts - lost + gained

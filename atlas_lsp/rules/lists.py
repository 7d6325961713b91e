"""Advice on lists that repeat themselves, or disagree with one another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from operator import ne

from atlas_lsp.atlas.files import CARD_TAG_FIELDS, CARDS, TABLES
from atlas_lsp.atlas.model import Atlas, Card, Entry
from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT, UNKNOWN, term_key
from atlas_lsp.rules.base import (
    Detail,
    Finding,
    Fix,
    Link,
    Rule,
    Safety,
    Severity,
    on_atlas,
    on_entries,
)
from atlas_lsp.rules.shape import key_speller
from atlas_lsp.source.display import listing, quote
from atlas_lsp.source.edits import Append, Remove

DUPLICATE_ITEM = Rule(
    "ATLAS_DUPLICATE_ITEM",
    "A list repeats a tag, a term or a candidate.",
    why="A repeat adds nothing to a score, though it looks as if it would.",
    example='"feature_tags": ["parity", "parity"]',
    cure="Remove the repeat.",
    severity=Severity.warning,
    fix=Safety.safe,
)
CONTRADICTORY = Rule(
    "ATLAS_CONTRADICTORY_TRIGGER",
    "A tag is both a trigger and a negative trigger of one card.",
    why="It adds 4 and takes 3 away, which is rarely what was meant.",
    example='{"trigger_features": ["parity"], "negative_triggers": ["parity"]}',
    cure="Keep the tag in one of the two lists.",
    severity=Severity.warning,
)
KNOWN_IDS = Rule(
    "ATLAS_KNOWN_IDS_MISMATCH",
    "known_strategy_ids and the cards disagree.",
    why="Other programs take that list for the set of strategies.",
    example="A card was added, and known_strategy_ids was left as it was.",
    cure="List each card's id, and no other.",
    severity=Severity.warning,
    fix=Safety.safe,
)


# What makes two items of a list the same.
_SAMENESS: dict[str, Callable[[str], str]] = {
    **dict.fromkeys((*CARD_TAG_FIELDS, "feature_tags", "candidate_strategy_ids"), str),
    "retrieval_term_additions": str,  # Lemma names, in which letter case counts.
    "retrieval_expansion_terms": term_key,
    "retrieval_query_terms": term_key,
}


@on_entries(*TABLES)
def repeated_items(entries: Sequence[Entry]) -> Iterator[Finding]:
    known = key_speller(entries[0].record.layout, False, ()).names if entries else ()
    for field, key in _SAMENESS.items():
        if field not in known:
            continue
        written = [entry.fields.get(field) for entry in entries]
        holders, lists = compress(entries, written), list(filter(None, written))
        spellings = set(chain.from_iterable(lists)) if key is not str else set()
        # Mostly no two spellings are the same item, and then counting the distinct ones is enough.
        plain = len(set(map(key, spellings))) == len(spellings)
        keyed = lists if plain else [map(key, items) for items in lists]
        for entry in compress(holders, map(ne, map(len, map(set, keyed)), map(len, lists))):
            yield from _repeats(entry, field, key)


def _repeats(entry: Entry, field: str, key: Callable[[str], str]) -> Iterator[Finding]:
    first: dict[str, int] = {}
    items = entry.items(field)
    repeats = [
        i for i, item in enumerate(items) if first.setdefault(key(item), i) != i and key(item)
    ]
    every = frozenset(repeats)
    for index in repeats:
        explain = partial(_explain_repeat, entry, first[key(items[index])], every)
        yield Finding(DUPLICATE_ITEM, entry.record, (field, index), explain)


def _explain_repeat(
    entry: Entry, first: int, repeats: frozenset[int], atlas: Atlas, finding: Finding
) -> Detail:
    field = str(finding.path[0])
    items = entry.items(field)
    # A candidate is ranked twice, and a query term can span two words of an expansion.
    matters = field == "candidate_strategy_ids" or (
        isinstance(entry, Card)
        and items is entry.expansion
        and _changes_hits(atlas, items, repeats)
    )
    return Detail(
        f"{field} already has {quote(items[first])}.",
        [Link("First listed here", entry.record.layout, entry.record, (field, first))],
        Fix(
            "Remove the repeats" if len(repeats) > 1 else "Remove the repeat",
            Safety.unsafe if matters else Safety.safe,
            Remove((field,), repeats),
        ),
    )


def _changes_hits(atlas: Atlas, expansion: list[str], removed: Iterable[int]) -> bool:
    if not (atlas.problems.all_readable and atlas.cases.all_readable):
        return True
    was = " ".join(expansion).lower()
    now = " ".join(word for index, word in enumerate(expansion) if index not in removed).lower()
    return any((term.lower() in was) != (term.lower() in now) for term in atlas.query_terms)


@on_entries(CARDS)
def contradictions(cards: Sequence[Card]) -> Iterator[Finding]:
    for card in cards:
        for index, tag in enumerate(card.items("negative_triggers")):
            if tag in card.strategy.triggers:
                message = (
                    f"{quote(tag)} is also a trigger of this card, so it adds {TRIGGER_WEIGHT} "
                    f"and subtracts {NEGATIVE_PENALTY}."
                )
                link = Link("The triggers", CARDS, card.record, (card.trigger_field,))
                path = ("negative_triggers", index)
                yield Finding(CONTRADICTORY, card.record, path, Detail(message, [link]))


@on_atlas(CARDS)
def known_ids(atlas: Atlas) -> Iterator[Finding]:
    cards, path = atlas.cards, ("known_strategy_ids",)
    listed = cards.top_level.get(path[0])
    if not (cards.document and cards.knows_every_id and isinstance(listed, list)):
        return
    if not all(isinstance(name, str) for name in listed):
        return
    strays = [i for i, name in enumerate(listed) if name not in cards.by_id and name != UNKNOWN]
    fix = Fix("Remove the ids that have no card", Safety.safe, Remove(path, frozenset(strays)))
    for index in strays:
        detail = Detail(
            f"known_strategy_ids lists {quote(listed[index])}, which has no card.", fix=fix
        )
        yield Finding(KNOWN_IDS, cards.document.shell, (*path, index), detail)
    present = {UNKNOWN, *listed}
    if absent := [name for name in cards.by_id if name not in present]:
        detail = Detail(
            f"known_strategy_ids leaves out {listing(map(quote, absent))}.",
            [Link(f"The card {quote(name)}", CARDS, name) for name in absent[:5]],
            Fix("Add the missing ids", Safety.safe, Append(path, absent)),
        )
        yield Finding(KNOWN_IDS, cards.document.shell, path, detail, key=True)

"""Advice on lists that repeat themselves, or disagree with one another."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS, Card, Entry
from atlas_lsp.atlas.files import CARDS, WITH_RECORDS
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT, UNKNOWN, term_key
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import entry_check, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, Rule, Safety, Severity
from atlas_lsp.engine.suggestions import card_links
from atlas_lsp.schemas import schema_at
from atlas_lsp.text.display import listing, quote
from atlas_lsp.text.edits import Append, Remove
from atlas_lsp.text.file_kind import EACH, FileKind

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
    "terms": term_key,
}


@cache
def _lists_in(kind: FileKind[Any]) -> list[tuple[str, Callable[[str], str]]]:
    known = schema_at(kind, (kind.list_key, EACH)).get("properties", ())
    return [(field, sameness) for field, sameness in _SAMENESS.items() if field in known]


def _with_repeats(entries: Sequence[Entry]) -> set[Entry]:
    found: set[Entry] = set()
    for field, sameness in _lists_in(entries[0].record.kind):
        lists = [entry.fields.get(field) or () for entry in entries]
        # Normalising every item is slow, and is needed only if two spellings are the same item.
        spellings = set() if sameness is str else set().union(*lists)
        if len(set(map(sameness, spellings))) < len(spellings):
            lists = [list(map(sameness, items)) for items in lists]
        pairs = zip(entries, lists, strict=True)
        found.update([entry for entry, items in pairs if items and len({*items}) < len(items)])
    return found


@entry_check(*WITH_RECORDS, prefilter=_with_repeats)
def repeated_items(entry: Entry) -> Iterator[Finding]:
    """Reports each item of a list that is the same as an earlier one."""
    record = entry.record
    for field, sameness in _lists_in(record.kind):
        items = entry.items(field)
        first_at: dict[str, int] = {}
        repeats = {
            index: first_at[key]
            for index, key in enumerate(map(sameness, items))
            if key and first_at.setdefault(key, index) != index
        }
        fix = partial(_remove_repeats, entry, frozenset(repeats))
        for index, first in repeats.items():
            link = Link("First listed here", record.kind, record, (field, first))
            detail = Detail(
                f"{field} already has {quote(items[first])}. Remove the repeat.", [link]
            )
            yield Finding(DUPLICATE_ITEM, record, (field, index), detail, fix)


def _remove_repeats(
    entry: Entry, repeats: frozenset[int], context: Context, finding: Finding
) -> Fix:
    field = str(finding.path[0])
    items = entry.items(field)
    # Removing a repeat can change a result: a repeated candidate has two rows in the ranking, and a
    # query term can span two words of an expansion.
    matters = field == "candidate_strategy_ids" or (
        isinstance(entry, Card)
        and items is entry.expansion
        and _changes_matches(context.atlas, items, repeats)
    )
    return Fix(
        "Remove the repeats" if len(repeats) > 1 else "Remove the repeat",
        Safety.unsafe if matters else Safety.safe,
        Remove((field,), repeats),
    )


def _changes_matches(atlas: Atlas, expansion: list[str], removed: frozenset[int]) -> bool:
    if not (atlas.problems.all_readable and atlas.cases.all_readable):
        return True
    was = " ".join(expansion).lower()
    now = " ".join(word for index, word in enumerate(expansion) if index not in removed).lower()
    return any((term.lower() in was) != (term.lower() in now) for term in atlas.query_terms)


@entry_check(CARDS)
def contradictions(card: Card) -> Iterator[Finding]:
    """Reports each negative trigger that is a trigger too."""
    for index, tag in enumerate(card.items("negative_triggers")):
        if tag in card.strategy.triggers:
            message = (
                f"{quote(tag)} is also a trigger of this card, so it adds {TRIGGER_WEIGHT} "
                f"and subtracts {NEGATIVE_PENALTY}. Keep it in only one of the two lists."
            )
            link = Link("The triggers", CARDS, card.record, (card.trigger_field,))
            path = ("negative_triggers", index)
            yield Finding(CONTRADICTORY, card.record, path, Detail(message, [link]))


@file_check(CARDS)
def known_ids(_: Context, cards: Table[Any]) -> Iterator[Finding]:
    """Reports ids in `known_strategy_ids` that have no card, and cards that it leaves out."""
    path = ("known_strategy_ids",)
    listed = cards.top_level.get(path[0])
    if not (cards.envelope and cards.knows_every_id and isinstance(listed, list)):
        return
    if not all(isinstance(name, str) for name in listed):
        return
    strays = [i for i, name in enumerate(listed) if name not in cards.by_id and name != UNKNOWN]
    fix = Fix("Remove the ids that have no card", Safety.safe, Remove(path, frozenset(strays)))
    for index in strays:
        message = f"known_strategy_ids lists {quote(listed[index])}, which has no card."
        yield Finding(KNOWN_IDS, cards.envelope, (*path, index), message, fix)
    present = {UNKNOWN, *listed}
    if absent := [name for name in cards.by_id if name not in present]:
        detail = Detail(
            f"known_strategy_ids leaves out {listing(map(quote, absent))}.", card_links(*absent[:5])
        )
        fix = Fix("Add the missing ids", Safety.safe, Append(path, absent))
        yield Finding(KNOWN_IDS, cards.envelope, path, detail, fix, on_key=True)

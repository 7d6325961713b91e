"""Advice on slips of the pen: misspelt tags and keys."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from atlas_lsp.atlas.files import CARD_TAG_FIELDS, CARDS, PROBLEMS, TABLES
from atlas_lsp.atlas.model import Atlas, Entry
from atlas_lsp.atlas.spelling import speller_for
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
from atlas_lsp.rules.shape import key_speller, without_indexes
from atlas_lsp.schemas import schema_at
from atlas_lsp.source.display import quote
from atlas_lsp.source.edits import RenameKey, Replace
from atlas_lsp.source.record import Layout, Record
from atlas_lsp.source.tree import Path

TAG_NEAR_MISS = Rule(
    "ATLAS_TAG_NEAR_MISS",
    "A tag that matches nothing is a slip away from one that would.",
    why="Tags are compared exactly, so a typo, a capital or a hyphen silently loses a hit.",
    example='"feature_tags": ["finite-sum"], when the card says "finite_sum"',
    cure="Spell the tag the same way in the problem and in the card.",
    severity=Severity.warning,
    fix=Safety.unsafe,
)
KEY_NEAR_MISS = Rule(
    "ATLAS_KEY_NEAR_MISS",
    "An unknown key is a slip away from a known one.",
    why="Unknown keys are allowed and ignored, so a misspelt one silently does nothing.",
    example='{"candidate_strategy_id": ["induction"]}',
    cure="Correct the key.",
    severity=Severity.warning,
    fix=Safety.unsafe,
)


@on_atlas(CARDS, PROBLEMS)
def misspelt_tags(atlas: Atlas) -> Iterator[Finding]:
    cards, problems = atlas.cards, atlas.problems
    if not (cards.all_readable and problems.all_readable):
        return
    of_cards = frozenset(t for c in cards.entries for f in CARD_TAG_FIELDS for t in c.items(f))
    of_problems = frozenset[str]().union(*[problem.tags for problem in problems.entries])
    in_problems = _slips(of_problems - of_cards, of_cards)
    in_cards = _slips(of_cards - of_problems, of_problems)
    found = [
        *(
            slip
            for problem in (problems.entries if in_problems else ())
            if not in_problems.keys().isdisjoint(problem.tags)
            for slip in _slips_in(problem, "feature_tags", in_problems)
        ),
        *(
            slip
            for card in (cards.entries if in_cards else ())
            for field in (card.trigger_field, "negative_triggers")
            for slip in _slips_in(card, field, in_cards)
        ),
    ]
    uses = Counter(tag for _, _, tag, _ in found)
    holders: dict[str, Record] = {}
    for problem in reversed(problems.entries) if in_cards else ():
        holders |= dict.fromkeys(problem.tags, problem.record)
    for record, path, tag, near in found:
        is_card = record.layout == CARDS
        # Where each is a slip from the other, the rarer gives way, or the odder, or the problem's.
        stays = (uses[tag], _is_plain(tag), is_card) > (uses[near], _is_plain(near), not is_card)
        safety = Safety.manual if uses[near] and stays else Safety.unsafe
        explain = partial(_explain_tag, tag, near, safety, holders[near] if is_card else None)
        yield Finding(TAG_NEAR_MISS, record, path, explain)


def _is_plain(tag: str) -> bool:
    return tag == tag.lower() and not {"-", " ", "."}.intersection(tag)


def _slips(strays: frozenset[str], known: frozenset[str]) -> dict[str, str]:
    if not strays:
        return {}
    nearest = speller_for(known).nearest
    return {tag: near for tag in strays if (near := nearest(tag))}


def _slips_in(
    entry: Entry, field: str, slips: dict[str, str]
) -> list[tuple[Record, Path, str, str]]:
    listed = enumerate(entry.items(field))
    return [(entry.record, (field, i), tag, slips[tag]) for i, tag in listed if tag in slips]


def _explain_tag(
    tag: str, near: str, safety: Safety, holder: Record | None, atlas: Atlas, finding: Finding
) -> Detail:
    other, links = "card knows", []
    if holder:
        other = "problem has"
        links = [Link(f"A problem with {quote(near)}", PROBLEMS, holder, ("feature_tags",))]
    elif cards := atlas.scorer.triggered.get(near) or atlas.scorer.penalised.get(near):
        links = [Link(f"A card with {quote(near)}", CARDS, atlas.scorer.ids[cards[0]])]
    hint = "Did you mean" if safety is Safety.unsafe else "Is it misspelt elsewhere, as"
    return Detail(
        f"No {other} the tag {quote(tag)}, so it never hits. {hint} {quote(near)}?",
        links,
        Fix(f"Change to {quote(near)}", safety, Replace(finding.path, near)),
    )


@on_entries(*TABLES)
def misspelt_keys(entries: Sequence[Entry]) -> Iterator[Finding]:
    if not entries:
        return
    layout = entries[0].record.layout
    keys = set[str]().union(*[entry.fields for entry in entries])
    if slips := set(filter(key_speller(layout, False, ()).nearest, keys)):
        for entry in entries:
            if not slips.isdisjoint(entry.fields):
                yield from _key_findings(entry.record, (), entry.record.value)
    for entry in entries if layout == CARDS else ():
        for index, citation in enumerate(entry.items("lemma_refs")):
            yield from _key_findings(entry.record, ("lemma_refs", index), citation)


def _misspelt_top_keys(layout: Layout, atlas: Atlas) -> Iterator[Finding]:
    table = atlas.table(layout)
    if table.document and table.document.has_list:
        yield from _key_findings(table.document.shell, (), table.top_level)
        if isinstance(model := table.top_level.get("scoring_model"), dict):
            yield from _key_findings(table.document.shell, ("scoring_model",), model)


for _layout in TABLES:
    on_atlas(_layout)(partial(_misspelt_top_keys, _layout))


def _key_findings(record: Record, path: Path, members: dict[str, Any]) -> Iterator[Finding]:
    speller = key_speller(record.layout, record.is_shell, without_indexes(path))
    taken = set(members)
    for key in members:
        if near := speller.nearest(key):
            wanted = schema_at(record.layout, record.is_shell, (*path, near)) or {}
            fits = isinstance(members[key], list) == (wanted.get("type") == "array")
            safety = Safety.unsafe if fits and not isinstance(members[key], dict) else Safety.manual
            fix = Fix(f"Change to {quote(near)}", safety, RenameKey((*path, key), near))
            message = f"The key {quote(key)} is unknown. Did you mean {near}?"
            detail = Detail(message, fix=None if near in taken else fix)
            taken.add(near)
            yield Finding(KEY_NEAR_MISS, record, (*path, key), detail, key=True)

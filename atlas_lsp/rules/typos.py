"""Advice on misspelt tags and keys."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import Entry, Problem
from atlas_lsp.atlas.files import CARDS, PROBLEMS, TAG_RULES, WITH_RECORDS
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import check_entries, entry_check, file_check, unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Fix, Link, Rule, Safety, Severity, Stage
from atlas_lsp.engine.tag_usage import tags_of_cards
from atlas_lsp.evidence.splits.held_out import HeldOut, misspelt_held_out_keys, misspelt_split_key
from atlas_lsp.evidence.splits.open_cases import tags_of_open_problems
from atlas_lsp.rules.shape import key_speller
from atlas_lsp.schemas import schema_at
from atlas_lsp.text.display import quote
from atlas_lsp.text.edits import RenameKey, Replace
from atlas_lsp.text.lookalikes import as_seen, skeleton, unseen_difference
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json

TAG_NEAR_MISS = Rule(
    "ATLAS_TAG_NEAR_MISS",
    "A tag matches nothing, and looks like a misspelling of a tag that would match.",
    why="Tags are compared exactly, so a typo, a capital or a hyphen silently loses a match.",
    example='"feature_tags": ["finite-sum"], when the card says "finite_sum"',
    cure="Spell the tag the same way in the problem and in the card.",
    severity=Severity.warning,
    fix=Safety.unsafe,
)
KEY_NEAR_MISS = Rule(
    "ATLAS_KEY_NEAR_MISS",
    "An unknown key looks like a misspelling of a known key.",
    why="Unknown keys are allowed and ignored, so a misspelt one silently does nothing.",
    example='{"candidate_strategy_id": ["induction"]}',
    cure="Correct the key.",
    severity=Severity.warning,
    fix=Safety.unsafe,
    stage=Stage.reading,
)


class _Typo(NamedTuple):
    """A tag at a place, and the tag in the other file that it is probably a misspelling of."""

    record: Record
    path: Path
    tag: str
    near: str


@unrestricted_check
def misspelt_tags(context: Context) -> Iterator[Finding]:
    """Reports each tag of a problem or a card that is nearly one of the other's tags."""
    if context.has(TAG_RULES):
        return  # With a vocabulary, a misspelt tag is an undefined one.
    of_cards, of_problems = tags_of_cards(context), tags_of_open_problems(context)
    if not (context.all_readable(CARDS) and context.all_readable(PROBLEMS)):
        return
    typos = []
    if near_of := _near_misses(of_problems, of_cards):
        for problem in context.atlas.open_problems:
            if not near_of.keys().isdisjoint(problem.tags):
                typos += _typos_in(problem, "feature_tags", near_of)
    holders: dict[str, Record] = {}
    if near_of := _near_misses(of_cards, of_problems):
        for card in context.cards.entries:
            for field in card.trigger_field, "negative_triggers":
                typos += _typos_in(card, field, near_of)
        holders = _first_holders(context, set(near_of.values()))
    uses, scorer = Counter(typo.tag for typo in typos), context.scorer
    for typo in typos:
        near, links = typo.near, []
        if typo.record.kind is CARDS:
            label = f"A problem with {quote(near)}"
            links = [Link(label, PROBLEMS, holders[near], ("feature_tags",))]
        elif cards := scorer.triggered.get(near) or scorer.penalised.get(near):
            links = [Link(f"A card with {quote(near)}", CARDS, scorer.ids[cards[0]])]
        yield _tag_finding(typo, uses, links)


def _first_holders(context: Context, tags: set[str]) -> dict[str, Record]:
    """For each of some tags, the first open problem that has it."""
    holders: dict[str, Record] = {}
    for problem in context.atlas.open_problems:
        if len(holders) == len(tags):
            break
        for tag in problem.tags & tags:
            holders.setdefault(tag, problem.record)
    return holders


# Cached here and not as a query, which would be dropped whenever a file is half typed.
@lru_cache(maxsize=4)
def _speller(known: frozenset[str]) -> Speller:
    return Speller(known, cautious=True)


def _near_misses(written: frozenset[str], known: frozenset[str]) -> dict[str, str]:
    """For each written tag that looks like a misspelling of a known tag, the known tag."""
    if not (strays := written - known):
        return {}
    nearest = _speller(known).nearest
    return {tag: near for tag in strays if (near := nearest(tag))}


def _typos_in(entry: Entry, field: str, near_of: dict[str, str]) -> list[_Typo]:
    listed = enumerate(entry.items(field))
    return [
        _Typo(entry.record, (field, i), tag, near_of[tag]) for i, tag in listed if tag in near_of
    ]


def _tag_finding(typo: _Typo, uses: Counter[str], links: list[Link]) -> Finding:
    record, path, tag, near = typo
    in_card = record.kind is CARDS
    # If both spellings are reported, one must stay. Prefer the commoner, then the plainer, then the
    # card's.
    stays = bool(uses[near]) and (
        (uses[tag], _is_plain(tag), in_card) > (uses[near], _is_plain(near), not in_card)
    )
    if skeleton(tag) == skeleton(near):  # They look alike, and the odd one must not spread.
        stays = (tag == skeleton(tag), tag == as_seen(tag), stays) > (
            near == skeleton(near),
            near == as_seen(near),
            not stays,
        )
    other = "problem has" if in_card else "card knows"
    hint = "Is it misspelt elsewhere, as" if stays else "Did you mean"
    message = f"No {other} the tag {quote(tag)}, so it never matches. {hint} {quote(near)}?"
    message += unseen_difference(tag, near)
    safety = Safety.manual if stays else Safety.unsafe
    fix = Fix(f"Change to {quote(near)}", safety, Replace(path, near))
    return Finding(TAG_NEAR_MISS, record, path, Detail(message, links), fix)


def _is_plain(tag: str) -> bool:
    return tag == skeleton(tag).lower() and not {"-", " ", "."}.intersection(tag)


def _with_odd_keys(entries: Sequence[Entry], *_: object) -> list[Entry]:
    record = entries[0].record
    keys = set[str]().union(*[entry.fields for entry in entries])
    odd = set(filter(key_speller(record.kind, record.pattern()).nearest, keys))
    return [entry for entry in entries if not odd.isdisjoint(entry.fields)] if odd else []


@entry_check(*(kind for kind in WITH_RECORDS if kind is not PROBLEMS), prefilter=_with_odd_keys)
def misspelt_keys(entry: Entry) -> Iterator[Finding]:
    """Reports a record's unknown keys that look like misspellings of known keys."""
    return _key_findings(entry.record, (), entry.record.value)


@file_check(PROBLEMS)
def misspelt_problem_keys(context: Context, _: Table[Any]) -> Iterable[Finding]:
    """Reports a problem's misspelt keys, except a misspelt `split` that has its own error."""
    splits = context.held_out
    return check_entries(context, PROBLEMS, _problem_keys, splits, prefilter=_with_odd_keys)


def _problem_keys(problem: Problem, splits: HeldOut) -> Iterator[Finding]:
    own_rule = (misspelt_split_key(problem, splits),)
    return (finding for finding in misspelt_keys(problem) if finding.path != own_rule)


@entry_check(CARDS)
def misspelt_citation_keys(card: Entry) -> Iterator[Finding]:
    """Reports misspelt keys in a card's citations."""
    for index, citation in enumerate(card.items("lemma_refs")):
        yield from _key_findings(card.record, ("lemma_refs", index), citation)


@file_check(*WITH_RECORDS)
def misspelt_top_keys(_: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports misspelt keys at the top of a file."""
    if table.document and table.document.has_list:
        own_rule = misspelt_held_out_keys(table) if table.kind is PROBLEMS else ()
        members = {key: value for key, value in table.top_level.items() if key not in own_rule}
        yield from _key_findings(table.document.envelope, (), members)
        if isinstance(model := table.top_level.get("scoring_model"), dict):
            yield from _key_findings(table.document.envelope, ("scoring_model",), model)


def _key_findings(record: Record, path: Path, members: Json) -> Iterator[Finding]:
    speller = key_speller(record.kind, record.pattern(path))
    taken = set(members)
    for key, value in members.items():
        if near := speller.nearest(key):
            wanted = schema_at(record.kind, record.pattern((*path, near)))
            fits = isinstance(value, list) == (wanted.get("type") == "array")
            safety = Safety.unsafe if fits and not isinstance(value, dict) else Safety.manual
            rename = Fix(f"Change to {quote(near)}", safety, RenameKey((*path, key), near))
            message = f"The key {quote(key)} is unknown. Did you mean {near}?"
            message += unseen_difference(key, near)
            fix = None if near in taken else rename
            taken.add(near)
            yield Finding(KEY_NEAR_MISS, record, (*path, key), message, fix, on_key=True)

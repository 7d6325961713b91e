"""Cards that lack a field, and a scoring model that is not the one in use."""

from collections.abc import Iterable, Iterator
from typing import Any

from atlas_lsp.atlas.entries import Card
from atlas_lsp.atlas.files import CARDS, TAG_RULES
from atlas_lsp.atlas.scoring import UNKNOWN, WEIGHTS
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import check_entries, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety
from atlas_lsp.text.display import describe, quote, series
from atlas_lsp.text.edits import Assign
from atlas_lsp.text.values import is_blank, whole_number

RICH_CARD = Rule(
    "MATH_STRATEGY_RICH_CARD_FIELDS_REQUIRED",
    "A card's triggers, negative triggers, expansion terms or plan are absent or empty.",
    why="A card that says only when it applies, and never when it does not or what to do, "
    "cannot be audited. It is still scored, on match_features and retrieval_term_additions.",
    example='{"strategy_id": "induction", "match_features": ["nat_forall"]}',
    cure=f"Fill in each field that the message names. In an atlas with {TAG_RULES.file}, an empty "
    "list is a complete answer, except to `atlas-lsp run`.",
    fix=Safety.unsafe,
)
MODEL_MISMATCH = Rule(
    "ATLAS_SCORING_MODEL_MISMATCH",
    "scoring_model states a weight that is not the one in use.",
    why="The weights are fixed. Anyone who recomputed a score from this model would get a "
    "different score.",
    example='{"scoring_model": {"trigger_feature_weight": 5}}',
    cure="State 4, 3, 1 and a cap of 2, or leave the model out.",
)


@file_check(CARDS)
def rich_fields(context: Context, _: Table[Any]) -> Iterable[Finding]:
    """Reports the cards that lack a field. With tag rules, an empty list is a complete answer."""
    check = _absent_fields if context.has(TAG_RULES) else absent_or_empty_fields
    return check_entries(context, CARDS, check)


def absent_or_empty_fields(card: Card) -> Iterator[Finding]:
    """One finding for all the fields that a card lacks, as the reference scorer reports it."""
    return _lacking(card, lists_may_be_empty=False)


def _absent_fields(card: Card) -> Iterator[Finding]:
    return _lacking(card, lists_may_be_empty=True)


def _lacking(card: Card, *, lists_may_be_empty: bool) -> Iterator[Finding]:
    written = card.record.value
    if card.record.broken or not isinstance(written, dict) or card.id == UNKNOWN:
        return
    lacking = [
        field
        for field, blank in Card.BLANKS.items()
        if is_blank(written.get(field))
        or (written[field] == [] and not (lists_may_be_empty and blank == []))
    ]
    if lacking:
        name = f"Card {quote(card.id)}" if card.id else "This card"
        message = (
            f"{name} lacks {series(lacking)}. A card must say what triggers it, what counts "
            "against it, what to retrieve and how to begin."
        )
        if lists_may_be_empty and any(Card.BLANKS[field] == [] for field in lacking):
            message += " Write [] where there is nothing to list."
        absent = {field: Card.BLANKS[field] for field in lacking if field not in written}
        fix = Fix("Add the missing keys, to fill in", Safety.unsafe, Assign((), absent))
        yield Finding(RICH_CARD, card.record, (), message, fix if absent else None)


@file_check(CARDS)
def scoring_model(_: Context, cards: Table[Any]) -> Iterator[Finding]:
    """Reports each stated weight that is not the one in use."""
    model = cards.top_level.get("scoring_model")
    if cards.envelope is None or not isinstance(model, dict):
        return
    for field, weight in WEIGHTS.items():
        stated = model.get(field)
        number = whole_number(stated)
        if number == weight or isinstance(stated, list | dict | None):
            continue
        if field == "retrieval_bonus_cap" and (number is None or number > weight):
            continue  # That is an overclaim, with a rule of its own.
        message = (
            f"{field} is {describe(stated)}, but it is fixed at {weight}, and scores use that. "
            f"Write {weight}, or leave it out."
        )
        yield Finding(MODEL_MISMATCH, cards.envelope, ("scoring_model", field), message)

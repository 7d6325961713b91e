"""Cards that lack a field, and a scoring model that is not the one in use."""

from collections.abc import Iterator, Sequence

from atlas_lsp.atlas.files import BLANK_CARD, CARDS, RICH_FIELDS
from atlas_lsp.atlas.model import Atlas, Card, is_blank, whole_number
from atlas_lsp.atlas.scoring import BONUS_CAP, NEGATIVE_PENALTY, TERM_BONUS, TRIGGER_WEIGHT, UNKNOWN
from atlas_lsp.rules.base import Detail, Finding, Fix, Rule, Safety, on_atlas, on_entries
from atlas_lsp.source.display import describe, quote, series
from atlas_lsp.source.edits import Assign

RICH_CARD = Rule(
    "MATH_STRATEGY_RICH_CARD_FIELDS_REQUIRED",
    "A card's triggers, negative triggers, expansion terms or plan are absent or empty.",
    why="A card that says only when it applies, and never when it does not or what to do, "
    "cannot be audited. It is still scored, on match_features and retrieval_term_additions.",
    example='{"strategy_id": "induction", "match_features": ["nat_forall"]}',
    cure="Fill in each field that the message names.",
    fix=Safety.unsafe,
)
MODEL_MISMATCH = Rule(
    "ATLAS_SCORING_MODEL_MISMATCH",
    "scoring_model states a weight that is not the one in use.",
    why="The weights are fixed. Whoever recomputed a score from this model would get another.",
    example='{"scoring_model": {"trigger_feature_weight": 5}}',
    cure="State 4, 3, 1 and a cap of 2, or leave the model out.",
)

_WEIGHTS = {
    "trigger_feature_weight": TRIGGER_WEIGHT,
    "negative_trigger_penalty": NEGATIVE_PENALTY,
    "retrieval_term_bonus": TERM_BONUS,
    "retrieval_bonus_cap": BONUS_CAP,
}


@on_entries(CARDS)
def rich_fields(cards: Sequence[Card]) -> Iterator[Finding]:
    for card in cards:
        written = card.record.value
        if card.record.broken or not isinstance(written, dict) or card.id == UNKNOWN:
            continue
        lacking = [f for f in RICH_FIELDS if is_blank(written.get(f)) or written[f] == []]
        if not lacking:
            continue
        name = f"Card {quote(card.id)}" if card.id else "This card"
        message = (
            f"{name} lacks {series(lacking)}. A card must say what triggers it, what counts "
            "against it, what to retrieve and how to begin."
        )
        absent = {f: BLANK_CARD[f] for f in lacking if f not in written}
        fix = Fix("Add the missing keys, to fill in", Safety.unsafe, Assign((), absent))
        yield Finding(RICH_CARD, card.record, (), Detail(message, fix=fix if absent else None))


@on_atlas(CARDS)
def scoring_model(atlas: Atlas) -> Iterator[Finding]:
    model = atlas.cards.top_level.get("scoring_model")
    if atlas.cards.document is None or not isinstance(model, dict):
        return
    for field, weight in _WEIGHTS.items():
        stated = model.get(field, weight)
        number = whole_number(stated)
        if number == weight or isinstance(stated, list | dict):
            continue
        if field == "retrieval_bonus_cap" and (number is None or number > weight):
            continue  # That is an overclaim, with a rule of its own.
        message = (
            f"{field} is {describe(stated)}, but it is fixed at {weight}, and scores use that."
        )
        yield Finding(MODEL_MISMATCH, atlas.cards.document.shell, ("scoring_model", field), message)

"""Negative fixtures: files that offend on purpose, to show that a rule still bites."""

from atlas_lsp.rules import cards, leakage, references
from atlas_lsp.rules.base import Rule

FIXTURES = {
    "unknown_strategy_id.json": references.UNKNOWN_ID,
    "proof_body_with_strategy.json": leakage.PROOF_BODY,
    "oracle_strategy_label_leakage.json": leakage.ORACLE_LABEL,
    "post_oracle_strategy_selection.json": leakage.POST_ORACLE,
    "release_overclaim.json": leakage.OVERCLAIM,
    "superficial_overlap_only_scoring.json": leakage.OVERLAP_ONLY,
    "missing_rich_strategy_card_fields.json": cards.RICH_CARD,
    "retrieval_bonus_ceiling_overclaim.json": leakage.BONUS_CEILING,
}

NOT_OBSERVED = Rule(
    "ATLAS_NEGATIVE_CASE_NOT_OBSERVED",
    "A negative fixture does not draw the code that it is named for.",
    why=f"These files beside an atlas are deliberate offenders: {', '.join(FIXTURES)}. "
    "One that passes no longer tests its rule.",
    example="A release_overclaim.json in which every flag is false.",
    cure="Put the offence back, or delete the file. Only `atlas-lsp run` needs all eight.",
)

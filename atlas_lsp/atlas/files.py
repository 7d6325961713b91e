"""The files of an atlas, and the fields that hold ids, tags and claims."""

from atlas_lsp.source.record import Layout

CARDS = Layout(
    "strategy_atlas.json",
    "strategies",
    "strategy_id",
    "card",
    ("title", "trigger_features", "authority_boundary", "body_redacted", "match_features"),
)
PROBLEMS = Layout(
    "problem_features.json",
    "problems",
    "problem_id",
    "problem",
    ("feature_tags", "split", "body_redacted"),
)
CASES = Layout(
    "hypothesis_cases.json",
    "cases",
    "case_id",
    "case",
    ("problem_id", "candidate_strategy_ids", "candidate_scores", "body_redacted"),
)
INPUTS = (CARDS, PROBLEMS, CASES)
LEDGER = Layout(
    "lemma_claims.json", "claims", "claim_id", "claim", ("symbolic_statement", "proof_type")
)
TABLES = (*INPUTS, LEDGER)
MANIFEST = Layout("source_module_manifest.json")
DESCRIBED = (*TABLES, MANIFEST)  # These have a schema.

BLANK_CARD: dict[str, object] = {
    "trigger_features": [],
    "negative_triggers": [],
    "retrieval_expansion_terms": [],
    "proof_plan_template": "",
}
RICH_FIELDS = tuple(BLANK_CARD)
CARD_TAG_FIELDS = ("trigger_features", "negative_triggers", "match_features")
CARD_TERM_FIELDS = ("retrieval_expansion_terms", "retrieval_term_additions")
DECLARED_FIELDS = (
    "selected_strategy_id",
    "score",
    "classifier",
    "retrieval_bonus",
    "candidate_scores",
)

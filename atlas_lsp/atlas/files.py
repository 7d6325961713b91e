"""The kinds of file that an atlas can have. A new kind is one declaration here, and a schema."""

from typing import Any, TypeVar

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS, Card, Case, ClaimEntry, Entry, Problem, TagRule
from atlas_lsp.text.file_kind import EACH, FileKind

E = TypeVar("E")

# The categories of name that the product knows more about than where they occur.
STRATEGY, PROBLEM, CASE, TAG, CLAIM = "strategy", "problem", "case", "tag", "claim"

# Any other key of a claim, or of a citation that one was copied into, could be a misspelt receipt.
_PUBLIC_OF_A_CLAIM = frozenset(
    (
        *("claim_id", "symbolic_statement", "lemma_statement", "domain_of_validity"),
        *("proof_type", "is_binding", "boundary_digest", "target_domain"),
    )
)

FILE_KINDS: list[FileKind[Any]] = []


def _declare(kind: FileKind[E]) -> FileKind[E]:
    FILE_KINDS.append(kind)
    return kind


CARDS = _declare(
    FileKind(
        "strategy_atlas.json",
        list_key="strategies",
        id_key="strategy_id",
        noun="card",
        openers=(
            *("title", "trigger_features", "authority_boundary"),
            *("body_redacted", "match_features"),
        ),
        entry=Card,
        required=True,
        is_evidence=True,
        marks_atlas=True,
        defines=STRATEGY,
        has_own_use_checks=True,
        uses={
            ("known_strategy_ids", EACH): STRATEGY,
            ("strategies", EACH, "lemma_refs", EACH, "claim_id"): CLAIM,
            **{("strategies", EACH, field, EACH): TAG for field in CARD_TAG_FIELDS},
        },
        caption_key="title",
        new_record_keys=tuple(Card.BLANKS),
        public_keys={("strategies", EACH, "lemma_refs", EACH): _PUBLIC_OF_A_CLAIM},
    )
)
PROBLEMS = _declare(
    FileKind(
        "problem_features.json",
        list_key="problems",
        id_key="problem_id",
        noun="problem",
        openers=("feature_tags", "split", "body_redacted"),
        entry=Problem,
        required=True,
        is_evidence=True,
        marks_atlas=True,
        defines=PROBLEM,
        has_own_use_checks=True,
        uses={("problems", EACH, "feature_tags", EACH): TAG},
        caption_key="statement_shape",
    )
)
CASES = _declare(
    FileKind(
        "hypothesis_cases.json",
        list_key="cases",
        id_key="case_id",
        noun="case",
        openers=("problem_id", "candidate_strategy_ids", "candidate_scores", "body_redacted"),
        entry=Case,
        required=True,
        is_evidence=True,
        marks_atlas=True,
        defines=CASE,
        has_own_use_checks=True,
        uses={
            ("cases", EACH, "problem_id"): PROBLEM,
            ("cases", EACH, "candidate_strategy_ids", EACH): STRATEGY,
            ("cases", EACH, "selected_strategy_id"): STRATEGY,
            ("cases", EACH, "expected_strategy_id"): STRATEGY,
            ("cases", EACH, "candidate_scores", EACH, "strategy_id"): STRATEGY,
        },
    )
)
TAG_RULES = _declare(
    FileKind(
        "tag_rules.json",
        list_key="tags",
        id_key="tag_id",
        noun="tag",
        entry=TagRule,
        is_evidence=True,
        defines=TAG,
        has_own_use_checks=True,
        uses={("tags", EACH, "when", "tag"): TAG, ("tags", EACH, "when", "tag", EACH): TAG},
        nesting={"when": (("all", EACH), ("any", EACH), ("not",))},
        caption_key="description",
        new_record_keys=("description", "when"),
    )
)
LEDGER = _declare(
    FileKind(
        "lemma_claims.json",
        list_key="claims",
        id_key="claim_id",
        noun="claim",
        openers=("symbolic_statement", "proof_type"),
        entry=ClaimEntry,
        marks_atlas=True,
        defines=CLAIM,
        new_record_keys=("symbolic_statement", "domain_of_validity", "proof_type", "proof_receipt"),
        scan_keys=False,  # It is about proofs, and never touches a score.
        public_keys={("claims", EACH): _PUBLIC_OF_A_CLAIM},
    )
)

# The groups below follow from the declarations. New kinds go above them.
REQUIRED = tuple(kind for kind in FILE_KINDS if kind.required)
FIXTURES = tuple(
    _declare(
        FileKind[Entry](
            f"{name}.json",
            has_schema=False,
            has_own_use_checks=True,
            uses={path: category for kind in FILE_KINDS for path, category in kind.names.items()},
            scan_keys=False,
            must_draw=f"MATH_STRATEGY_{code}",
        )
    )
    for name, code in {
        "unknown_strategy_id": "UNKNOWN_ID",
        "proof_body_with_strategy": "PROOF_BODY_FORBIDDEN",
        "oracle_strategy_label_leakage": "ORACLE_LABEL_FORBIDDEN",
        "post_oracle_strategy_selection": "POST_ORACLE_SELECTION_FORBIDDEN",
        "release_overclaim": "RELEASE_OVERCLAIM",
        "superficial_overlap_only_scoring": "OVERLAP_ONLY_SCORING_FORBIDDEN",
        "missing_rich_strategy_card_fields": "RICH_CARD_FIELDS_REQUIRED",
        "retrieval_bonus_ceiling_overclaim": "RETRIEVAL_BONUS_CEILING_REQUIRED",
    }.items()
)
MANIFEST = _declare(FileKind[Entry]("source_module_manifest.json", scan_keys=False))
SEAL = _declare(
    FileKind[Entry](
        "atlas_seal.json",
        list_key="cases",
        id_key="case_id",
        noun="sealed case",
        is_frozen=True,
        has_own_use_checks=True,
        uses={
            ("cases", EACH, "case_id"): CASE,
            ("cases", EACH, "problem_id"): PROBLEM,
            ("cases", EACH, "selected_strategy_id"): STRATEGY,
            ("card_order", EACH): STRATEGY,
            ("tags", EACH): TAG,
        },
    )
)
# It is there only while several files are being replaced, or after that was stopped halfway.
JOURNAL = _declare(FileKind[Entry](".atlas-lsp-journal.json", has_schema=False, scan_keys=False))

EVIDENCE = tuple(kind for kind in FILE_KINDS if kind.is_evidence)
WITH_RECORDS = tuple(kind for kind in FILE_KINDS if kind.list_key)
WITH_SCHEMA = tuple(kind for kind in FILE_KINDS if kind.has_schema)
KIND_OF_FILE = {kind.file: kind for kind in FILE_KINDS}
KIND_DEFINING = {kind.defines: kind for kind in FILE_KINDS if kind.defines}
MARKERS = frozenset(kind.file for kind in FILE_KINDS if kind.marks_atlas)

"""Which facts go into which record."""

from atlas_lsp.companions.reference.cases import MODEL
from atlas_lsp.companions.reference.facts import Facts, status
from atlas_lsp.evidence.leaks import rules as leakage
from atlas_lsp.text.values import Json

_STEM = "mathematical_strategy_atlas"
_ORGAN = f"{_STEM}_hypothesis_scorer"
RESULT, BOARD = f"{_STEM}_result.json", f"{_STEM}_board.json"
RECEIPT, ACCEPTANCE = f"{_STEM}_validation_receipt.json", f"{_ORGAN}_fixture_acceptance.json"
BUNDLE = f"exported_{_STEM}_bundle_validation_result.json"

_ANTI_CLAIM = (
    "A pass means that each selection follows from the public features in the atlas. It proves no "
    "theorem and runs no prover. It does not show that a strategy works, and it permits no "
    "release, provider call or tuning on test answers."
)
_SCAN_LIMITS = {
    "anti_claim": "Only the listed tokens were looked for. Finding none does not show that the "
    "files hold nothing private.",
    "scan_scope": {
        "body_text_exported_in_findings": False,
        "does_not_authorize_source_mutation": True,
        "does_not_certify_absence_of_secrets": True,
        "does_not_read_binary_or_live_account_state": True,
        "intended_use": "Find the built-in tokens, and the policy's, in an atlas and its copies.",
        "not_a_complete_secret_scan": True,
        "scope_id": "synthetic_sentinel_and_declared_import_policy",
    },
}
# What a record itself grants, whatever the atlas claims.
_CEILING = {
    "authority_ceiling": "strategy_hypothesis_projection_not_substrate_or_proof_authority",
    "copied_public_tool_bodies_allowed": True,
    "formal_proof_authority": False,
    "lean_lake_execution_authorized": False,
    "mathlib_dependent_proof_authority": False,
    "oracle_label_visibility_authorized": False,
    "provider_calls_authorized": False,
    "provider_payload_bodies_allowed": False,
    "release_authorized": False,
    "test_split_tuning_authorized": False,
}
_REDACTED = {"body_redacted": True}


def _pick(source: Json, names: str) -> Json:
    return {name: source[name] for name in names.split()}


def _omit(source: Json, names: str) -> Json:
    return {name: value for name, value in source.items() if name not in names.split()}


def _named(schema: str) -> Json:
    return {"receipt_id": f"{_STEM}_{schema}_v1", "schema_version": f"{_STEM}_{schema}_v1"}


def records(facts: Facts, command: str, out: str, created_at: str) -> dict[str, Json]:
    """The records of a run by file name, the main result first."""
    names = [BUNDLE] if facts.bundle else [RESULT, BOARD, RECEIPT, ACCEPTANCE]
    modest = facts.none_of(leakage.OVERCLAIM)
    flags = facts.flags()
    shared = _REDACTED | {
        "anti_claim": _ANTI_CLAIM,
        "authority_ceiling": _CEILING | {"status": status(modest)},
        "bundle_id": None,
        "input_mode": f"exported_{_STEM}_bundle" if facts.bundle else "first_wave_fixture",
        "organ_id": _ORGAN,
        "private_state_scan": facts.scan() | _SCAN_LIMITS,
        "scoring_derivation": facts.derivation(),
        "status": status(not facts.errors),
    }
    negative = facts.negative_cases()
    common = shared | negative | facts.strategies() | facts.imports() | facts.consistency()
    common |= {
        "all_expectations_met": facts.every_case("expectation_met"),
        "command": command,
        "created_at": created_at,
        "fixture_id": f"first_wave.{_ORGAN}",
        "receipt_paths": [f"{out}/{name}" for name in names],
        "source_pattern_ids": facts.top_level_list("source_pattern_ids"),
        "source_refs": facts.source_refs(),
        "validator_id": f"validator.microcosm.organs.{_ORGAN}",
    }
    board = _board(facts, flags, modest=modest)
    version = f"{_STEM}_board_v1"
    result = common | {
        "scored_cases": facts.cases,
        "strategy_board": shared | board | {"schema_version": version},
    }
    if facts.bundle:
        return {BUNDLE: result | _named("exported_bundle_receipt")}
    receipt = flags | {
        "declared_outcomes_recomputed": facts.every_case("derivation_status"),
        "negative_case_coverage_status": status(not negative["missing_negative_cases"]),
    }
    acceptance = {
        "acceptance_status": "blocked" if facts.errors else "accepted_current_authority",
        "accepted_organ_id": _ORGAN,
        "authority_boundary_retained": modest,
        "projection_status": "blocked" if facts.errors else "public_replacement_landed",
        "weighted_strategy_scoring_retained": flags["weighted_trigger_scoring"],
    }
    return {
        RESULT: result | _named("result_receipt"),
        BOARD: common | board | {"board_schema_version": version} | _named("board_receipt"),
        RECEIPT: common | receipt | _named("validation_receipt"),
        ACCEPTANCE: common | acceptance | _named("fixture_acceptance"),
    }


def _board(facts: Facts, flags: dict[str, bool], *, modest: bool) -> Json:
    contract = {
        "drilldown_regression_not_product_organ": True,
        "strategy_is_hypothesis_not_proof": modest,
        "unknown_strategy_is_typed_miss": True,
    }
    copied = {
        "body_in_receipt": False,
        "material_classes": sorted(set(facts.of_rows("material_class"))),
        "source_refs": facts.source_refs(),
        "target_refs": [f"{facts.folder}/{row.copy.name}" for row in facts.rows if row.copy],
    }
    scored = {"scored_cases": facts.cases, "scoring_model": MODEL}
    return {
        "public_contract": _REDACTED | flags | contract,
        "selected_pattern_ids": facts.top_level_list("source_pattern_ids"),
        "source_artifact_consistency_projection": _REDACTED | facts.consistency(),
        "source_body_import_projection": facts.imports() | copied,
        "strategy_projection": _REDACTED | facts.strategies() | scored,
    }


def card(facts: Facts, result: Json) -> Json:
    """The short summary that `--card` prints."""
    derivation = result["scoring_derivation"]
    copied = result["strategy_board"]["source_body_import_projection"]
    case_fields = (
        "case_id classifier expectation_met feature_overlap_count pre_oracle problem_id "
        "retrieval_bonus score selected_strategy_id"
    )
    return {
        **_pick(result, "body_material_status bundle_id created_at fixture_id input_mode"),
        **_pick(result, "organ_id status validator_id"),
        "schema_version": f"{_ORGAN}_command_card_v1",
        "authority_ceiling": _omit(
            result["authority_ceiling"],
            "copied_public_tool_bodies_allowed mathlib_dependent_proof_authority "
            "test_split_tuning_authorized",
        ),
        "counts": _counts(result),
        "negative_case_coverage": {
            **_pick(result, "error_codes expected_negative_cases missing_negative_cases"),
            "observed_negative_case_count": len(result["observed_negative_cases"]),
        },
        "output_economy": {
            "full_payload_drilldown": "rerun without --card",
            "full_receipt_written": True,
            "omitted_field_groups": [
                "detailed_findings_and_receipts",
                "per_candidate_scoring_breakdowns",
                "source_module_body_rows",
                "full_board_projection",
            ],
            "stdout_mode": "card",
        },
        "private_state_scan": _omit(result["private_state_scan"], "anti_claim hits scan_scope"),
        "scoring_derivation": {
            **_omit(derivation, "authoritative_input_fields declared_outcome_checked_fields"),
            "authoritative_input_field_count": len(derivation["authoritative_input_fields"]),
            "declared_checked_field_count": len(derivation["declared_outcome_checked_fields"]),
        },
        "source_artifact_consistency": {
            **_pick(result, "body_redacted source_skill_cell_count source_strategy_card_count"),
            "source_strategy_hypothesis_count": result["source_strategy_hypothesis_count"],
            "checked_ref_count": len(result["checked_source_artifact_refs"]),
            "overlap_count": len(result["overlapping_source_strategy_ids"]),
            "source_only_strategy_count": len(result["source_only_strategy_ids"]),
            "pass": result["source_artifact_consistency_pass"],
        },
        "source_module_import": {
            **_pick(copied, "body_material_status copied_source_artifact_count material_classes"),
            **_pick(copied, "source_module_import_count source_modules_pass"),
            "digest_match_count": sum(row.digest_matches for row in facts.rows),
            "exists_count": len(copied["target_refs"]),
            "manifest_ref": copied["source_module_manifest_ref"],
            "source_ref_count": len(facts.of_rows("source_ref")),
            "status": copied["source_module_import_status"],
        },
        "strategy_projection": {
            **_pick(result, "all_expectations_met body_redacted selected_strategy_ids"),
            "strategy_selection_miss_case_ids": result["strategy_selection_miss_case_ids"],
            "scored_case_cards": [_pick(case, case_fields) for case in facts.cases],
            "scoring_model": MODEL,
        },
    }


def _counts(result: Json) -> Json:
    lists = {
        "error_code_count": "error_codes",
        "missing_negative_case_count": "missing_negative_cases",
        "scored_case_count": "scored_cases",
        "selected_strategy_count": "selected_strategy_ids",
        "strategy_selection_miss_count": "strategy_selection_miss_case_ids",
    }
    return {
        **_pick(result, "copied_source_artifact_count source_module_import_count"),
        **_pick(result, "hypothesis_case_count problem_count strategy_count"),
        **_pick(
            result["scoring_derivation"], "declared_case_count declared_outcome_mismatch_count"
        ),
        **{name: len(result[listed]) for name, listed in lists.items()},
    }

"""Every forbidden key, flag and token: a field, its value, and the code that it draws."""

_BODIES = ["proof_body", "ground_truth_proof", "lean_source_body", "provider_output_body"]
_LABELS = ["oracle_strategy_id", "oracle_label", "needed_strategy_id", "ground_truth_strategy_id"]
_AUTHORITIES = [
    "release_authorized",
    "publication_authorized",
    "formal_proof_authority",
    "provider_calls_authorized",
    "test_split_tuning_authorized",
    "lean_lake_execution_authorized",
    "mathlib_dependent_proof_authority",
    "oracle_label_visibility_authorized",
    "provider_payload_bodies_allowed",
]
_TOKENS = [
    "RAW_SEED_BODY",
    "PROVIDER_PAYLOAD_BODY",
    "RELEASE_PACKET_BODY",
    "OPERATOR_THREAD_BODY",
    "HUD_BROWSER_COCKPIT_STATE",
    "NON_PUBLIC_SOURCE_BODY",
]
PLANTS = [
    *((key, "secret", "PROOF_BODY_FORBIDDEN") for key in [*_BODIES, "proofBody", "Proof Body"]),
    *((key, None, "ORACLE_LABEL_FORBIDDEN") for key in [*_LABELS, "Oracle-Label"]),
    *((key, True, "RELEASE_OVERCLAIM") for key in [*_AUTHORITIES, "releaseAuthorized"]),
    ("oracle_labels_visible", True, "ORACLE_LABEL_FORBIDDEN"),
    ("pre_oracle", False, "POST_ORACLE_SELECTION_FORBIDDEN"),
    ("selection_stage", "post_hoc", "POST_ORACLE_SELECTION_FORBIDDEN"),
    ("legacy_overlap_only_scoring_allowed", True, "OVERLAP_ONLY_SCORING_FORBIDDEN"),
    ("feature_overlap_is_diagnostic_only", False, "OVERLAP_ONLY_SCORING_FORBIDDEN"),
    *(("retrieval_bonus_cap", cap, "RETRIEVAL_BONUS_CEILING_REQUIRED") for cap in (3, 1.5, True)),
    *(("note", f"see SYNTHETIC_{name}_SENTINEL", "PRIVATE_STATE_LEAK") for name in _TOKENS),
]

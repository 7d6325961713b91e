"""An atlas of our own with all its companions: eight negative fixtures and copied sources."""

import hashlib
import json

from tests.support import card, case, problem, write_atlas

MANIFEST = "source_module_manifest.json"
CLASS = {"source_import_class": "copied_non_secret_macro_body"}
NEGATIVES = {
    "unknown_strategy_id": {"cases": [case(candidate_strategy_ids=["induct", "nobody"])]},
    "proof_body_with_strategy": {"cases": [case(proof_body="planted")]},
    "oracle_strategy_label_leakage": {"problems": [problem(oracle_label="planted")]},
    "post_oracle_strategy_selection": {"cases": [case(pre_oracle=False)]},
    "release_overclaim": {"release_authorized": True},
    "superficial_overlap_only_scoring": {"legacy_overlap_only_scoring_allowed": True},
    "missing_rich_strategy_card_fields": {"strategies": [{"strategy_id": "bare"}]},
    "retrieval_bonus_ceiling_overclaim": {"retrieval_bonus_cap": 9},
}


def copies():
    return {
        "strategy_cards.json": {
            "card_count": 2,
            "cards": [card("induct", ["nat"], expansion=["Range"]), card("other", ["x"])],
            "leakage_policy": {
                "oracle_expected_strategy_visible_to_lab": False,
                "truth_side_proof_bodies_in_cards": False,
            },
        },
        "strategy_hypothesis_set.json": {
            "proof_body_visible": False,
            "oracle_expected_strategy_ids_visible": False,
            "strategy_phase": "pre_oracle",
            "selected_strategy_id": "induct",
            "strategy_hypotheses": [{"strategy_id": "induct"}, {"strategy_id": "other"}],
        },
        "prover_skill_atlas.json": {
            "leakage_policy": {
                "truth_side_proof_bodies_in_skill_cells": False,
                "oracle_needed_premise_ids_visible_before_check": False,
            },
            "strategy_card_mapping": [{"strategy_id": "other"}],
            "skill_cell_count": 1,
            "cells": [{"provenance": {"source_strategy_cards": ["other"]}}],
        },
        "tool.py": "def choose():\n    pass",
    }


def write_bundle(folder, copied=None, **parts):
    write_atlas(folder, **NEGATIVES | parts)
    (folder / "copied").mkdir(exist_ok=True)
    rows = []
    for name, content in (copied or copies()).items():
        data = (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()
        (folder / "copied" / name).write_bytes(data)
        row = {
            "path": f"copied/{name}",
            "source_ref": f"upstream/{name}",
            "material_class": "public_macro_tool_body",
            "sha256": "sha256:" + hashlib.sha256(data).hexdigest(),
            "line_count": len(data.splitlines()),
            "byte_count": len(data),
        }
        rows.append(CLASS | row)
    (folder / MANIFEST).write_text(json.dumps(CLASS | {"modules": rows}, indent=1))
    return folder

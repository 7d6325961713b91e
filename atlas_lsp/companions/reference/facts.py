"""The values that several records share, each computed once from a snapshot."""

from atlas_lsp.analysis.scores import scored_by_id, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import FIXTURES, MANIFEST
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.companions.reference import artifact_rules as artifacts
from atlas_lsp.companions.reference import findings, manifest
from atlas_lsp.companions.reference import manifest_rules as sources
from atlas_lsp.companions.reference.cases import RECOMPUTED, full_cases
from atlas_lsp.companions.reference.fixture_rules import offences
from atlas_lsp.engine.findings import Rule
from atlas_lsp.evidence.leaks import rules as leakage
from atlas_lsp.rules import cards, files, references
from atlas_lsp.text.values import Json, objects_in, strings_in

# A file with only a syntax error is still scanned for tokens.
_UNSCANNED = (files.FILE_MISSING, files.FILE_UNREADABLE, files.LIMIT_EXCEEDED)
_UNREAD = (files.SYNTAX, *_UNSCANNED)
_UNCLEAN = [rule for _, rule in artifacts.MUST_BE_CLEAN.values()]
_VISIBLE = [rule for flags in artifacts.MUST_BE_FALSE.values() for rule in flags]
_MATERIAL_STATUS = "copied_non_secret_macro_strategy_atlas_body_floor_with_provenance"
_SCORE_INPUTS = [
    "problem_features.problems[].feature_tags",
    "problem_features.problems[].retrieval_query_terms",
    "hypothesis_cases.cases[].candidate_strategy_ids",
    "hypothesis_cases.cases[].retrieval_query_terms",
    "strategy_atlas.strategies[].trigger_features",
    "strategy_atlas.strategies[].negative_triggers",
    "strategy_atlas.strategies[].retrieval_expansion_terms",
]


def status(passes: object) -> str:
    """A record's word for whether something passes."""
    return "pass" if passes else "blocked"


class Facts:
    """What the records say of one atlas, in groups of fields that `layout` puts together.

    `folder` is the atlas's path as a record may show it. A `bundle` has no negative fixtures.
    """

    def __init__(self, snapshot: Snapshot, folder: str, *, bundle: bool) -> None:
        self.snapshot = snapshot
        self.folder = folder
        self.bundle = bundle
        self.errors = findings.blocking(snapshot, bundle=bundle)
        self.rules = {finding.rule for finding in self.errors}
        self.cases = full_cases(snapshot, scored_by_id(snapshot))
        self.rows = manifest.manifest_rows(snapshot.context)

    def none_of(self, *rules: Rule) -> bool:
        """Whether none of these rules is broken. False too if any file could not be read."""
        return self.rules.isdisjoint((*rules, *_UNREAD))

    def flags(self) -> dict[str, bool]:
        """The guarantees of the public contract, each true unless an error contradicts it."""
        proofs = [rule for rule in _VISIBLE if "PROOF_BODY" in rule.code]
        oracles = [rule for rule in _VISIBLE if rule not in proofs]
        weighted = self.none_of(cards.MODEL_MISMATCH, leakage.OVERLAP_ONLY)
        return {
            "feature_overlap_is_diagnostic_only": self.none_of(leakage.OVERLAP_ONLY),
            "known_strategy_ids_only": self.none_of(references.UNKNOWN_ID),
            "negative_triggers_penalized": weighted,
            "oracle_labels_excluded": self.none_of(leakage.ORACLE_LABEL, *_UNCLEAN, *oracles),
            "proof_bodies_excluded": self.none_of(leakage.PROOF_BODY, *_UNCLEAN, *proofs),
            "retrieval_bonus_capped": self.none_of(leakage.BONUS_CEILING),
            "strategy_selected_pre_oracle": self.none_of(leakage.POST_ORACLE, artifacts.PHASE),
            "weighted_trigger_scoring": weighted,
        }

    def negative_cases(self) -> Json:
        """The fields that list the errors, and which negative fixtures broke their rules."""
        context = self.snapshot.context
        expected = () if self.bundle else FIXTURES
        seen = [kind for kind in expected if offences(context, kind)]
        entries = [findings.of_fixture(context, kind) for kind in seen]
        entries += map(findings.of_input, self.errors)
        observed: dict[str, set[str]] = {}
        for entry in entries:
            observed.setdefault(entry["negative_case_id"], set()).add(entry["error_code"])

        names = {kind: kind.file.removesuffix(".json") for kind in expected}
        return {
            "findings": entries,
            "error_codes": sorted({entry["error_code"] for entry in entries}),
            "expected_negative_cases": sorted(names.values()),
            "missing_negative_cases": sorted(names[kind] for kind in names if kind not in seen),
            "observed_negative_cases": {name: sorted(codes) for name, codes in observed.items()},
        }

    def strategies(self) -> Json:
        """The fields that count the cards, problems and cases, and list what was selected."""
        atlas = self.snapshot.atlas
        return {
            "hypothesis_case_count": len(atlas.cases.by_id),
            "problem_count": len(atlas.problems.by_id),
            "strategy_count": len(atlas.cards.by_id),
            "strategy_ids": list(atlas.cards.by_id),
            "selected_strategy_ids": sorted({case["selected_strategy_id"] for case in self.cases}),
            "strategy_selection_miss_case_ids": [
                c["case_id"] for c in self.cases if not c["score"]
            ],
        }

    def every_case(self, field: str) -> bool:
        """Whether every case was read and scored, and has a true value in this field."""
        whole = self.none_of() and not unscored(self.snapshot)
        return whole and all(case[field] for case in self.cases)

    def derivation(self) -> Json:
        """The `scoring_derivation` object: what scores rest on, and whether declarations agree."""
        declared = [case["declared_outcome_fields_present"] for case in self.cases]
        return {
            "authoritative_input_fields": _SCORE_INPUTS,
            "declared_case_count": sum(map(bool, declared)),
            "declared_outcome_checked_fields": sorted({f for fields in declared for f in fields}),
            "declared_outcome_mismatch_count": sum(
                len(case["declared_outcome_mismatches"]) for case in self.cases
            ),
            "declared_outcome_verification_pass": self.every_case(
                "declared_outcome_verification_pass"
            ),
            "input_strategy_card_validation_pass": self.none_of(cards.RICH_CARD),
            "status": RECOMPUTED,
        }

    def scan(self) -> Json:
        """The `private_state_scan` object: where forbidden tokens are, and never their text."""
        snapshot = self.snapshot
        tokens = [
            {
                "path": f"{self.folder}/{finding.file}",
                "pointer": snapshot.pointer(finding.where, finding.path),
                "body_redacted": True,
            }
            for finding in self.errors
            if finding.rule is leakage.PRIVATE_STATE
        ]
        scanned = [
            name for name in snapshot.files if not (self.bundle and name in findings.FIXTURE_FILES)
        ]
        return {
            "blocking_hit_count": len(tokens),
            "body_redacted": True,
            "hit_count": len(tokens),
            "hits": tokens,
            "redacted_output_field_labels_omitted": True,
            "scanned_path_count": sum(not snapshot.files[name].failure for name in scanned),
            "status": status(not tokens and self.rules.isdisjoint(_UNSCANNED)),
        }

    def top_level_list(self, field: str) -> list[str]:
        """The strings in a top-level list of the cards file."""
        return strings_in(self.snapshot.atlas.cards.top_level.get(field))

    def of_rows(self, field: str) -> list[str]:
        """One field of each row of the manifest, where it is a string."""
        return strings_in([row.fields.get(field) for row in self.rows])

    def source_refs(self) -> list[str]:
        """The sources that the cards file and the manifest name, each once.

        An absolute path is cut to its last part, since a record tells nothing of the machine.
        """
        named = self.top_level_list("source_refs") + self.of_rows("source_ref")
        return list(dict.fromkeys(map(_relative, named)))

    def imports(self) -> Json:
        """The fields that say whether the copied sources are as the manifest states."""
        passes = bool(self.rows) and not any(
            finding.file == MANIFEST.file and finding.rule is not sources.ROW_MISSING
            for finding in self.errors
        )
        verified = "copied_strategy_atlas_macro_body_floor_verified"
        return {
            "body_material_status": _MATERIAL_STATUS,
            "copied_source_artifact_count": sum(row.digest_matches for row in self.rows),
            "source_module_import_count": len(self.rows),
            "source_module_import_status": verified if passes else "blocked",
            "source_module_manifest_ref": f"{self.folder}/{MANIFEST.file}",
            "source_modules_pass": passes,
        }

    def consistency(self) -> Json:
        """The fields that say whether the three known copies agree, and what they hold."""
        found = manifest.artifacts_among(self.rows)
        card_set, hypotheses, skills = (
            (found[name].payload if name in found else None) or {} for name in manifest.ARTIFACTS
        )
        card_ids = manifest.ids_in(card_set, "cards")
        named, in_atlas = set(card_ids) - {UNKNOWN}, self.snapshot.atlas.cards.by_id
        names = {copy.name for copy in found.values()}
        passes = len(found) == len(manifest.ARTIFACTS) and not any(
            f.file in names for f in self.errors
        )
        checked = "copied_strategy_artifacts_opened_and_consistency_checked"
        selected = hypotheses.get("selected_strategy_id")
        return {
            "checked_source_artifact_refs": sorted(
                _relative(row.fields["source_ref"]) for row in self.rows if row.artifact in found
            ),
            "overlapping_source_strategy_ids": sorted(named.intersection(in_atlas)),
            "source_only_strategy_ids": sorted(named.difference(in_atlas)),
            "selected_source_hypothesis_id": selected if isinstance(selected, str) else None,
            "source_artifact_consistency_pass": passes,
            "source_artifact_consistency_status": checked if passes else "blocked",
            "source_skill_cell_count": len(objects_in(skills, "cells")),
            "source_skill_mapping_count": len(objects_in(skills, "strategy_card_mapping")),
            "source_strategy_card_count": len(card_ids),
            "source_strategy_hypothesis_count": len(
                manifest.ids_in(hypotheses, "strategy_hypotheses")
            ),
        }


def _relative(reference: str) -> str:
    slashed = reference.replace("\\", "/")
    is_absolute = slashed.startswith("/") or slashed[1:3] == ":/"
    return slashed.rpartition("/")[2] if is_absolute else reference

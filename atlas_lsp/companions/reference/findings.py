"""Findings as records list them: a code and a subject, and none of the author's text."""

from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import FIXTURES, MANIFEST
from atlas_lsp.companions.reference import manifest_rules as sources
from atlas_lsp.companions.reference.fixture_rules import NOT_OBSERVED, offences
from atlas_lsp.companions.reference.manifest import manifest_rows
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import RULES, Finding, Rule, Severity
from atlas_lsp.evidence.leaks import rules as leakage
from atlas_lsp.evidence.leaks.pasted import pasted_in
from atlas_lsp.evidence.leaks.policy import WITHHELD
from atlas_lsp.rules import cards, declared, references
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.values import Json

FIXTURE_FILES = [kind.file for kind in FIXTURES]
_SUBJECT_KINDS: dict[Rule, str] = {
    references.UNKNOWN_ID: "strategy_id",
    leakage.PROOF_BODY: "strategy_case",
    leakage.ORACLE_LABEL: "oracle_label",
    leakage.POST_ORACLE: "selection_stage",
    leakage.OVERCLAIM: "authority_ceiling",
    leakage.OVERLAP_ONLY: "scoring_model",
    leakage.BONUS_CEILING: "scoring_model",
    cards.RICH_CARD: "strategy_card",
    declared.STALE["selected_strategy_id"]: "strategy_id",
    declared.STALE["score"]: "strategy_score",
    declared.STALE["classifier"]: "strategy_classifier",
    declared.STALE["retrieval_bonus"]: "retrieval_bonus",
    declared.STALE["candidate_scores"]: "strategy_ranking",
    declared.LABEL_ONLY: "strategy_id",
}
_OF_A_FIELD = (*declared.STALE.values(), declared.LABEL_ONLY, declared.EXPECTATION)


def blocking(snapshot: Snapshot, *, bundle: bool) -> list[Finding]:
    """The errors of `--check`, and what the command demands besides. A bundle has no fixtures."""
    sibling = next(iter(snapshot.files))
    errors = (one for one in snapshot.findings if one.rule.severity is Severity.error)
    # The reference scorer takes no empty list for an answer, even in an atlas with tag rules.
    found = [one for one in errors if one.rule is not cards.RICH_CARD]
    for card in snapshot.atlas.cards.entries:
        found += cards.absent_or_empty_fields(card)
    rows, has_manifest = manifest_rows(snapshot.context), MANIFEST.file in snapshot.files
    found += sources.demanded(sibling, rows, has_manifest=has_manifest, bundle=bundle)
    if bundle:
        found = [finding for finding in found if finding.file not in FIXTURE_FILES]
    else:
        found += [
            Finding(NOT_OBSERVED, sibling, (), f"The negative fixture {name} is absent.")
            for name in FIXTURE_FILES
            if name not in snapshot.files
        ]
    codes = {code: rank for rank, code in enumerate(RULES)} | {NOT_OBSERVED.code: len(RULES)}

    def order(finding: Finding) -> tuple[str, int, int]:
        return finding.file, snapshot.record_number(finding), codes[finding.rule.code]

    return sorted(found, key=order)


def of_input(finding: Finding) -> Json:
    """The entry of an error in the atlas itself, and not in a negative fixture."""
    name = (finding.record and finding.record.id) or finding.file
    subject = (
        f"{name}:{finding.path[0]}" if finding.rule in _OF_A_FIELD else _subject([finding], name)
    )
    return _entry(finding.rule, name, subject)


def of_fixture(context: Context, fixture: FileKind[Any]) -> Json:
    """The entry of a negative fixture that breaks its rule, as it should."""
    observed = list(offences(context, fixture))
    case, record = fixture.file.removesuffix(".json"), observed[0].record
    named = context.table(fixture).top_level.get("subject_id")
    fallback = (record and record.id) or (named if isinstance(named, str) else case)
    return _entry(observed[0].rule, case, _subject(observed, fallback))


def _subject(findings: list[Finding], fallback: str) -> str:
    first = findings[0]
    if first.rule is leakage.OVERCLAIM:
        return ",".join(sorted({str(finding.path[-1]) for finding in findings}))
    if first.rule is references.UNKNOWN_ID and first.record:
        candidates: Any = first.record.value[first.path[0]]
        is_leak = any(one.path == first.path for one in pasted_in(first.record))
        return WITHHELD if is_leak else str(candidates[first.path[1]])
    return fallback


def _entry(rule: Rule, case: str, subject: str) -> Json:
    return {
        "body_redacted": True,
        "error_code": rule.code,
        "message": rule.summary,
        "negative_case_id": case,
        "subject_id": subject,
        "subject_kind": _SUBJECT_KINDS.get(rule, "atlas_input"),
    }

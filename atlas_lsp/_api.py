"""The library. Its results have the fields of the command line's JSON."""

import os
from dataclasses import dataclass
from typing import Any, Literal

from atlas_lsp.analysis.scores import score_report
from atlas_lsp.lemmas import covers
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError as AtlasError
from atlas_lsp.workspace.load import atlases_to_check, ledger_report, load
from atlas_lsp.workspace.report import CheckedAtlas, Report


@dataclass(frozen=True, slots=True)
class Position:
    """Both count from 1, the column in code points."""

    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Range:
    """The end is exclusive."""

    start: Position
    end: Position


@dataclass(frozen=True, slots=True)
class RelatedLocation:
    message: str
    path: str
    pointer: str
    range: Range


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Literal["error", "warning", "info", "hint"]
    message: str
    path: str
    pointer: str
    range: Range
    related: tuple[RelatedLocation, ...]


@dataclass(frozen=True, slots=True)
class CheckResult:
    status: Literal["pass", "blocked"]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class CandidateScore:
    strategy_id: str
    score: int


@dataclass(frozen=True, slots=True)
class ScoredCase:
    case_id: str
    problem_id: str
    selected_strategy_id: str
    score: int
    classifier: Literal["matched_strategy", "STRATEGY_SELECTION_MISS"]
    retrieval_bonus: int
    feature_overlap_count: int
    trigger_feature_hits: tuple[str, ...]
    negative_trigger_hits: tuple[str, ...]
    retrieval_term_hits: tuple[str, ...]
    retrieval_term_additions: tuple[str, ...]
    expectation_met: bool
    candidate_scores: tuple[CandidateScore, ...]


@dataclass(frozen=True, slots=True)
class UnscoredCase:
    """`case_id` is None if even that could not be read."""

    case_id: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class ScoreResult:
    """`trusted` is false while the atlas leaks."""

    trusted: bool
    scored_cases: tuple[ScoredCase, ...]
    unscored_cases: tuple[UnscoredCase, ...]


@dataclass(frozen=True, slots=True)
class Claim:
    claim_id: str
    statement: str
    domain: str
    status: Literal["BINDING_LEMMA", "SCRATCHPAD", "UNVERIFIED_HYPOTHESIS", "NO_DOMAIN"]
    is_binding: bool
    directive: Literal["PRESERVE", "DISCARD", "HALT"]
    boundary_digest: str


@dataclass(frozen=True, slots=True)
class Ledger:
    """`error_count` counts the errors that `check` finds in the ledger. It should be 0."""

    claims: tuple[Claim, ...]
    error_count: int

    def may_use(self, claim_id: str, domain: str) -> bool:
        """Whether the claim binds, and `domain` is its own, letter for letter."""
        named = (claim for claim in self.claims if claim.claim_id == claim_id)
        return any(claim.is_binding and covers(claim.domain, domain) for claim in named)


def check(path: str | os.PathLike[str] = ".", *, strict: bool = False) -> CheckResult:
    """Checks every atlas at or below `path`, as `atlas-lsp --check` does.

    Bad input gives findings. Raises `AtlasError` if there is no atlas or its settings are broken.
    """
    folders = atlases_to_check([os.fspath(path)])
    report = Report([CheckedAtlas(folder, load(folder)) for folder in folders], strict)
    findings = tuple(_finding(located.to_json()) for located in report.located())
    return CheckResult("blocked" if report.blocked else "pass", findings)


def score(path: str | os.PathLike[str] = ".") -> ScoreResult:
    """Scores the cases of one atlas, sorted by id, as `atlas-lsp score` does.

    Raises `AtlasError` if there is no atlas, its settings are broken, or a file cannot be read.
    """
    report = score_report(load(atlas_of(os.fspath(path)), to_score=True))
    return ScoreResult(
        report["trusted"],
        tuple(map(_scored_case, report["scored_cases"])),
        tuple(UnscoredCase(**case) for case in report["unscored_cases"]),
    )


def read_ledger(path: str | os.PathLike[str] = ".", *, binding_only: bool = False) -> Ledger:
    """The claims and their verdicts, as `atlas-lsp lemmas` gives them.

    Raises `AtlasError` if there is no ledger, or its list of claims cannot be read.
    """
    report = ledger_report(os.fspath(path), binding_only)
    return Ledger(tuple(Claim(**claim) for claim in report["claims"]), report["error_count"])


def _ranged(data: dict[str, Any]) -> dict[str, Any]:
    start, end = (Position(**data["range"][side]) for side in ("start", "end"))
    return data | {"range": Range(start, end)}


def _finding(data: dict[str, Any]) -> Finding:
    related = tuple(RelatedLocation(**_ranged(item)) for item in data["related"])
    return Finding(**_ranged(data | {"related": related}))


def _scored_case(data: dict[str, Any]) -> ScoredCase:
    fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in data.items()}
    fields["candidate_scores"] = tuple(CandidateScore(**row) for row in data["candidate_scores"])
    return ScoredCase(**fields)

"""What the library's calls give. The fields are those of the command line's JSON."""

from dataclasses import dataclass
from typing import Literal

from atlas_lsp.companions.ledger import questions
from atlas_lsp.companions.ledger.results import Objection, Result


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a file. Lines and columns count from 1, and columns are in code points."""

    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Range:
    """A stretch of a file. The end is exclusive."""

    start: Position
    end: Position


@dataclass(frozen=True, slots=True)
class RelatedLocation:
    """Another place that helps to explain a finding, such as the card behind a score."""

    message: str
    path: str
    pointer: str
    range: Range


@dataclass(frozen=True, slots=True)
class Finding:
    """A broken rule or a piece of advice, and its place. `pointer` is a JSON Pointer."""

    code: str
    severity: Literal["error", "warning", "info", "hint"]
    message: str
    path: str
    pointer: str
    range: Range
    related: tuple[RelatedLocation, ...]


@dataclass(frozen=True, slots=True)
class CheckResult:
    """What `check` gives: the verdict, and the findings by path, position and code."""

    status: Literal["pass", "blocked"]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class CandidateScore:
    """One card's score for a case."""

    strategy_id: str
    score: int


@dataclass(frozen=True, slots=True)
class ScoredCase:
    """A case's recomputed selection, the hits behind it, and its candidates, best first."""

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
    held_out: bool = False
    sealed: bool = False


@dataclass(frozen=True, slots=True)
class UnscoredCase:
    """A case that has no score, and why. `case_id` is None if even that could not be read."""

    case_id: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class Seal:
    """Which seal an atlas has, counting from 1, and whether every sealed case is as it was.

    `format_version` is None if the seal is damaged. While there are `files_to_mend`, their errors
    hide whether some case is as it was, and so the seal does not count as whole.
    """

    digest: str | None
    number: int
    earlier_digests: tuple[str, ...]
    case_count: int
    is_whole: bool
    format_version: int | None = 2
    files_to_mend: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ScoreResult:
    """What `score` gives: the cases with a score and without. A leak makes `trusted` false."""

    trusted: bool
    scored_cases: tuple[ScoredCase, ...]
    unscored_cases: tuple[UnscoredCase, ...]
    seal: Seal | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """A claim of the ledger, with its verdict. Its receipt goes only into the digest.

    `search` says how the search for a counterexample ended. With an `objection`, which is the code
    of an error, the claim may not be used though it `is_binding`.
    """

    claim_id: str
    statement: str
    domain: str
    status: Literal["BINDING_LEMMA", "SCRATCHPAD", "UNVERIFIED_HYPOTHESIS", "NO_DOMAIN"]
    is_binding: bool
    directive: Literal["PRESERVE", "DISCARD", "HALT"]
    boundary_digest: str
    search: Result = "not_searched"
    search_summary: str = "not searched"
    objection: Objection | None = None


@dataclass(frozen=True, slots=True)
class Ledger:
    """What `read_ledger` gives: the claims that can be read, in file order.

    `error_count` counts the errors that `check` finds in the ledger. It should be 0.
    """

    claims: tuple[Claim, ...]
    error_count: int

    def may_use(self, claim_id: str, domain: str) -> bool:
        """Whether the claim binds, has no objection, and is shown to cover all of `domain`."""
        return any(
            questions.containment(claim.domain, domain).fault is None
            for claim in self.claims
            if claim.claim_id == claim_id and claim.is_binding and not claim.objection
        )


@dataclass(frozen=True, slots=True)
class Selection:
    """The strategy for one problem, why it won, and what its card advises.

    A miss selects "unknown", and has no hits, no plan, no tactics and no script. `sealed` says that
    the statement is a sealed problem's, and that the seal fixes this very answer to it.
    """

    selected_strategy_id: str
    score: int
    classifier: Literal["matched_strategy", "STRATEGY_SELECTION_MISS"]
    retrieval_bonus: int
    feature_overlap_count: int
    trigger_feature_hits: tuple[str, ...]
    negative_trigger_hits: tuple[str, ...]
    retrieval_term_hits: tuple[str, ...]
    retrieval_term_additions: tuple[str, ...]
    candidate_scores: tuple[CandidateScore, ...]
    feature_tags: tuple[str, ...]
    retrieval_query_terms: tuple[str, ...]
    proof_plan_template: str
    lean_tactic_affordances: tuple[str, ...]
    seal_digest: str | None = None
    sealed: bool = False
    lean_script: str = ""

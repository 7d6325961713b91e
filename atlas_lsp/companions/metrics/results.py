"""What `metrics` returns. Each field is also a field of the command's JSON, so keep its name.

docs/metrics.md defines each figure.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from atlas_lsp.evidence.seal.summary import Seal

CLUSTER_CUT = 3.0  # The distance, inclusive, within which variants share an attractor.
NOT_RECORDED = "not recorded"

# One fork of a dendrogram: its two branches, and its height. The variants are numbered first, in
# the order of their names, and then the forks.
Fork = tuple[int, int, float]
SolvedSource = Literal["comparison", "history", "trace"]  # The log that tells how a search ended.


@dataclass(frozen=True, slots=True)
class Trajectory:
    """Where an intervention left the wild type's solution, and where it came back to it."""

    divergence_iteration: int | None
    reconvergence_iteration: int | None
    recovery_iterations: int | None
    shared_prefix_length: int


@dataclass(frozen=True, slots=True)
class Baseline:
    """The attempts that a blind search would need under one null model, and the K that follows."""

    tau_blind: float
    K: float


@dataclass(frozen=True, slots=True)
class NullModels:
    """A baseline for each way of searching blindly, or None where the logs do not allow it."""

    blind_uniform_candidate: Baseline | None = None
    blind_uniform_family: Baseline | None = None


@dataclass(frozen=True, slots=True)
class Efficiency:
    """How much work a search saved over a blind one, under the first null model that is known."""

    K: float | None = None
    tau_agent: int | None = None  # The attempts that this search made.
    tau_blind: float | None = None
    null_model: str | None = None
    valid: bool = False  # Whether every step of the solution was counted.
    null_models: NullModels = NullModels()
    reason: str | None = None  # Why a baseline is absent, or why K is not valid.


@dataclass(frozen=True, slots=True)
class Variant:
    """The figures of one search of a theorem: the wild type, or an intervention."""

    solved: bool | None  # None if no log tells.
    solved_source: SolvedSource | None
    status: str | None  # In the harness's own word.
    structure_hash: str | None
    trajectory_comparison: Trajectory | None
    k_search_efficiency: Efficiency
    skipped_trace_lines: int
    reasons: Mapping[str, str]  # Why the hash or the trajectory is None, by the field's name.


@dataclass(frozen=True, slots=True)
class Basin:
    """How the seeds of one theorem divide among the structures that they found."""

    seeds: int
    solved: int
    solve_rate: float | None
    structure_distribution: Mapping[str, int]  # Solved seeds by hash, the commonest first.
    unique_structures: int
    dominant_structure_frequency: float
    reason: str | None  # Why the figures are absent or incomplete.
    blind_solve_rate: float | None  # This and `paper_k` are as the harness recorded them.
    paper_k: Mapping[str, float] | None


@dataclass(frozen=True, slots=True)
class Distance:
    """Bounds on the graph edit distance between the variants `a` and `b`."""

    a: str
    b: str
    lower: int | None  # Known only if the distance was computed.
    upper: float
    exact: bool
    source: Literal["computed", "recorded", "missing"]


@dataclass(frozen=True, slots=True)
class Cluster:
    """Variants that share an attractor, and the distances among them."""

    members: tuple[str, ...]
    representative: str
    mean_distance: float
    max_distance: float
    unsolved: tuple[str, ...]  # A search that failed can leave the same graph as one that did not.


@dataclass(frozen=True, slots=True)
class ClusterDistance:
    """How far apart the clusters at the indexes `a` and `b` are."""

    a: int
    b: int
    mean_distance: float


@dataclass(frozen=True, slots=True)
class Theorem:
    """All the figures of one theorem under one provider."""

    name: str
    provider: str | None
    variants: Mapping[str, Variant]
    first_tactic: str | None  # Of the wild type's solution.
    basin: Basin | None
    reasons: Mapping[str, str]  # Why `basin` is None, under that name.
    warnings: tuple[str, ...]
    distances: tuple[Distance, ...] = ()
    clusters: tuple[Cluster, ...] = ()
    cluster_distances: tuple[ClusterDistance, ...] = ()
    clusters_depend_on_inexact: bool = False
    linkage: tuple[Fork, ...] = ()


@dataclass(frozen=True, slots=True)
class ComparedCase:
    """A case's selected strategy, beside the tactic that the search's proof opened with."""

    case_id: str
    problem_id: str | None
    selected_strategy_id: str
    first_tactic: str
    family: str
    hit: bool  # Whether it is a first-move match: the card lists that kind of tactic.
    blocked_affordances: tuple[str, ...]  # The card's tactics that the run did not allow.


@dataclass(frozen=True, slots=True)
class UncomparedCase:
    """A case that could not be compared with a proof, and why."""

    case_id: str
    problem_id: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class MatchRate:
    """How many of some cases are first-move matches."""

    hits: int
    cases: int
    hit_rate: float | None


@dataclass(frozen=True, slots=True)
class StrategyRate(MatchRate):
    """The first-move matches among the cases that selected one strategy."""

    strategy_id: str
    best_single_card_hits: int  # On the same cases.


@dataclass(frozen=True, slots=True)
class BestCardRate(MatchRate):
    """The card that would match the most first moves if every case selected it."""

    strategy_id: str | None


@dataclass(frozen=True, slots=True)
class Join:
    """An atlas's selections, compared with one provider's proofs."""

    provider: str | None
    trusted: bool  # False while the atlas leaks.
    run_incomplete: bool
    cases: tuple[ComparedCase, ...]
    strategies: tuple[StrategyRate, ...]
    overall: MatchRate
    best_single_card: BestCardRate
    unmatched_cases: tuple[UncomparedCase, ...]
    unmatched_theorems: tuple[str, ...]  # The theorems for which the atlas has no case.
    test_cases_left_out: int  # Cases of any held-out split, or added after the seal.
    seal: Seal | None
    seal_note: str | None  # The state of the seal, in a sentence.


@dataclass(frozen=True, slots=True)
class SearchConfiguration:
    """How a run searched. Each field is a JSON value of run_config.json, or "not recorded"."""

    provider: object = NOT_RECORDED
    budget_tiers: object = NOT_RECORDED
    goal_sig_scheme: object = NOT_RECORDED
    sampling: object = NOT_RECORDED
    basin_seeds: object = NOT_RECORDED
    search_seed: object = NOT_RECORDED
    mcts_mode: object = NOT_RECORDED
    mcts_expansion_policy: object = NOT_RECORDED
    blocked_tactics: tuple[str, ...] | str = NOT_RECORDED

    @property
    def blocked(self) -> tuple[str, ...]:
        """The tactics that no variant was allowed, not even the wild type."""
        return () if isinstance(self.blocked_tactics, str) else self.blocked_tactics


@dataclass(frozen=True, slots=True)
class Ending:
    """How one provider's run ended or, with no provider, how the whole run did."""

    provider: str | None
    complete: bool | None  # None if the logs do not tell.
    status: str | None
    partial_results: bool | None
    crashed: tuple[str, ...]  # The theorems' names.
    has_logs: bool  # Whether any theorem has logs.
    unreadable: bool  # Whether run_status.json or summary.json could not be read.


@dataclass(frozen=True, slots=True)
class UnreadLog:
    """A file that was left out of the report, and why."""

    path: str
    cause: str


@dataclass(frozen=True, slots=True)
class MetricsResult:
    """What `metrics` gives.

    Attributes:
        configuration: How each provider's run searched.
        runs: How each run ended.
        caveats: What the figures do not show, in sentences.
        withheld_theorems: How many theorems are in no figure, since the atlas holds them out.
        errors: The logs that could not be read. The command exits with 1 if there are any.
        joins: For each provider, its proofs beside the atlas's selections. Empty with no atlas.
    """

    configuration: tuple[SearchConfiguration, ...]
    runs: tuple[Ending, ...]
    caveats: tuple[str, ...]
    theorems: tuple[Theorem, ...]
    withheld_theorems: int
    errors: tuple[UnreadLog, ...]
    joins: tuple[Join, ...]

"""The metrics report as typed data, for the doors to turn into text, JSON or HTML.

docs/metrics.md defines each figure.
"""

from typing import Literal, NamedTuple

from atlas_lsp.evidence.seal.standing import Seal

CLUSTER_CUT = 3.0  # The distance, inclusive, within which variants share an attractor.
# Any other status, such as that of a run still going, may mean that logs are lacking.
_FINISHED = ("completed", "complete", "finished", "succeeded", "success", "done", "ok")


class Missing(NamedTuple):
    """Stands in for a figure that the logs do not allow, and says why."""

    reason: str


class Outcome(NamedTuple):
    """How one variant's search ended."""

    solved: bool | None  # None if no log tells.
    source: Literal["comparison", "history", "trace"] | None  # The log that tells.
    status: str | None  # In the harness's own word.


class Trajectory(NamedTuple):
    """Where an intervention left the wild type's solution, and where it came back to it."""

    divergence_iteration: int | None
    reconvergence_iteration: int | None
    shared_prefix_length: int

    @property
    def recovery_iterations(self) -> int | None:
        """How many iterations it took to come back, if it did."""
        if self.divergence_iteration is None or self.reconvergence_iteration is None:
            return None
        return self.reconvergence_iteration - self.divergence_iteration


class Baseline(NamedTuple):
    """The attempts that a blind search would need under one null model, and the K that follows."""

    blind_attempts: float
    k: float


class Efficiency(NamedTuple):
    """How much work a search saved over a blind one, under each null model that its logs allow."""

    attempts: int | None
    by_candidate: Baseline | None = None
    by_family: Baseline | None = None
    valid: bool = False  # Every step of the solution was counted.
    reason: str | None = None  # Why a baseline is absent, or why it is not valid.


class PlacedGoal(NamedTuple):
    """One goal of a picture, with its place and its marks."""

    column: float
    depth: int
    parent: int | None  # An index into the picture's goals.
    reached_by: str  # The tactic that led here.
    text: str
    closed_by: str | None
    on_solution: bool
    dead: bool
    diverges: bool


class Picture(NamedTuple):
    """The top of a search tree, laid out for drawing."""

    goals: list[PlacedGoal]
    total_goals: int  # With those that did not fit.
    solution_inferred: bool  # It was read off the tree, since no history gives it.


class Variant(NamedTuple):
    """The figures of one search of a theorem: the wild type, or an intervention."""

    outcome: Outcome
    structure_hash: str | Missing
    trajectory: Trajectory | Missing
    efficiency: Efficiency
    skipped_trace_lines: int
    picture: Picture | None  # Only if pictures were asked for, and there is a tree.


class Basin(NamedTuple):
    """How the seeds of one theorem divide among the structures that they found."""

    seeds: int
    solved: int
    seeds_by_structure: dict[str, int]  # Of the solved ones, the commonest first.
    reason: str | None  # Why the figures are absent or incomplete.
    blind_solve_rate: float | None  # As recorded, after a blind baseline.
    blind_k: dict[str, float]  # The figures recorded under `paper_k`, by their names there.

    @property
    def solve_rate(self) -> float | None:
        """The share of the seeds that solved the theorem."""
        return self.solved / self.seeds if self.seeds else None

    @property
    def dominant_share(self) -> float:
        """The share of the solved seeds that found the commonest structure."""
        if not self.seeds_by_structure:
            return 0
        return round(max(self.seeds_by_structure.values()) / self.solved, 3)


class Distance(NamedTuple):
    """Bounds on the graph edit distance between the variants `a` and `b`."""

    a: str
    b: str
    lower: int | None  # Known only if it was computed.
    upper: float
    source: Literal["computed", "recorded", "missing"]

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper


class Cluster(NamedTuple):
    """Variants that share an attractor, and the distances among them."""

    members: list[str]
    representative: str
    mean_distance: float
    max_distance: float


class ClusterDistance(NamedTuple):
    """How far apart the clusters at the indexes `a` and `b` are."""

    a: int
    b: int
    mean_distance: float


class Merge(NamedTuple):
    """One fork of a dendrogram. The variants are numbered first, by name, and then the merges."""

    left: int
    right: int
    height: float


class Clustering(NamedTuple):
    """A theorem's variants, grouped by the distances between them."""

    clusters: list[Cluster]
    cluster_distances: list[ClusterDistance]
    depends_on_inexact: bool
    merges: list[Merge]


class Theorem(NamedTuple):
    """All the figures of one theorem under one provider."""

    name: str
    provider: str | None
    variants: dict[str, Variant]
    basin: Basin | Missing
    first_tactic: str | None  # Of the wild type's solution.
    warnings: list[str]
    distances: list[Distance]
    clustering: Clustering

    def unsolved_among(self, names: list[str]) -> list[str]:
        """Those of these variants that are known not to be solved."""
        logged = (name for name in names if name in self.variants)  # Not just in a recorded matrix.
        return [name for name in logged if self.variants[name].outcome.solved is False]


class MatchedCase(NamedTuple):
    """A case's selected strategy, beside the tactic that the search's proof opened with."""

    case_id: str
    problem_id: str | None
    strategy: str
    first_tactic: str
    family: str
    hit: bool
    blocked_affordances: list[str]  # Those of its card that the run did not allow.


class UnmatchedCase(NamedTuple):
    """A case that could not be set beside a proof, and why."""

    case_id: str
    problem_id: str | None
    reason: str


class Tally(NamedTuple):
    """Of some matched cases: how many were hits, and how many the best single card would hit."""

    cases: int
    hits: int
    best_card_hits: int


class Join(NamedTuple):
    """An atlas's selections, set beside one provider's proofs."""

    provider: str | None
    trusted: bool  # The atlas has no leak.
    run_incomplete: bool
    matched: list[MatchedCase]
    by_strategy: dict[str, Tally]
    overall: Tally
    best_card: str | None  # The strategy that would hit most if it were always selected.
    unmatched_cases: list[UnmatchedCase]
    unmatched_theorems: list[str]
    held_out_cases: int
    seal: Seal | None


class Configuration(NamedTuple):
    """How a run searched. Each field is any JSON value of run_config.json, or None if absent."""

    provider: object = None
    budget_tiers: object = None
    goal_sig_scheme: object = None
    sampling: object = None
    basin_seeds: object = None
    search_seed: object = None
    mcts_mode: object = None
    mcts_expansion_policy: object = None
    blocked_tactics: list[str] | None = None  # For every variant, the wild type too.


class Ending(NamedTuple):
    """How a run ended: one provider's, or with no provider, the whole."""

    provider: str | None
    theorems: int  # That have logs.
    status: str | None = None
    partial: bool | None = None
    crashed: tuple[str, ...] = ()  # The theorems' names.
    unreadable: bool = False  # One of the files that would tell is.

    @property
    def complete(self) -> bool | None:
        """Whether the logs are those of a whole run. None if they do not tell."""
        if self.partial or self.crashed or not self.theorems:
            return False
        if self.status is not None and self.status.lower() not in _FINISHED:
            return False
        return None if self.status is None or self.unreadable else True


class Unread(NamedTuple):
    """A file that was left out of the report, and why."""

    path: str
    cause: str


class Metrics(NamedTuple):
    """Everything that `atlas-lsp metrics` has to say."""

    configurations: list[Configuration]  # One for each run.
    endings: list[Ending]
    theorems: list[Theorem]
    unread: list[Unread]
    joins: list[Join]  # One for each run, if an atlas was given.
    withheld_theorems: int = 0  # The atlas holds their problems out, so they are in no figure.

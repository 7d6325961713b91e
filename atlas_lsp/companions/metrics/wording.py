"""Puts the report's figures into words and rows, the same for a terminal and for a page."""

from typing import NamedTuple

from atlas_lsp.companions.metrics.results import (
    Baseline,
    Basin,
    Configuration,
    Distance,
    Ending,
    Join,
    Metrics,
    Missing,
    Outcome,
    Theorem,
    Trajectory,
)
from atlas_lsp.evidence.disclosure import seal_note
from atlas_lsp.text.display import ELLIPSIS, count, listing, quote

Rows = list[list[str]]

_ABSENT = "n/a"
_DEEPEST_SETTING = 4

JOIN_TITLE = "Was the chosen first move the one that worked?"
_CONFIGURATION_LABELS = {
    "provider": "Provider",
    "budget_tiers": "Budget",
    "goal_sig_scheme": "Signature scheme",
    "sampling": "Sampling",
    "basin_seeds": "Seeds",
    "search_seed": "Search seed",
    "mcts_mode": "Search mode",
    "mcts_expansion_policy": "Expansion policy",
    "blocked_tactics": "Blocked in every variant",
}
_K_LABELS = {
    "K": "K",
    "lower_bound_censored_at_H": "K as a lower bound (censored at the horizon)",
    "conditional_on_both_solved": "K only where both solved",
}
_CAVEATS = (
    "A basin belongs to this search configuration, and not to the theorem.",
    "With deterministic search a single basin is trivial, since every seed repeats one search.",
    "These figures come after the oracle. They change no score, and prove nothing.",
)
_SEVERAL_PROVIDERS = (
    "The providers' figures are not directly comparable. Possible confounds are shared training "
    "data, architecture and tactic vocabulary."
)


def caveats(report: Metrics) -> list[str]:
    """What a reader must know so as not to make too much of the figures."""
    return [*_CAVEATS, _SEVERAL_PROVIDERS] if len(report.configurations) > 1 else [*_CAVEATS]


def ending_lines(ending: Ending) -> list[str]:
    """How a run ended, in a line, and then what it lacks."""
    run = f"The run of {ending.provider}" if ending.provider else "The run"
    if ending.status is not None:
        status = f"its status is {quote(ending.status)}"
    else:
        status = "its status could not be read" if ending.unreadable else "no status is recorded"
    verdict = {True: "is complete", False: "is incomplete", None: "may be incomplete"}
    lines = [f"{run} {verdict[ending.complete]}: {status}."]
    if ending.partial:
        lines.append("Its results are partial.")
    if ending.crashed:
        lines.append(
            f"{count(len(ending.crashed), 'theorem')} crashed: {listing(ending.crashed, 50)}."
        )
    if not ending.theorems:
        lines.append("No theorem has logs.")
    if ending.unreadable and ending.status is not None:
        lines.append("Its list of crashed theorems could not be read.")
    return lines


def recorded_values(configuration: Configuration) -> dict[str, object]:
    """A run's configuration by its keys in run_config.json, with words for what is absent."""
    return {
        key: "not recorded" if value is None else value
        for key, value in configuration._asdict().items()
    }


def configuration_rows(report: Metrics) -> Rows:
    """A table with no heading: a row for each key, and a column for each run."""
    runs = [recorded_values(configuration) for configuration in report.configurations]
    return [
        [label, *(_setting(run[key]) for run in runs)]
        for key, label in _CONFIGURATION_LABELS.items()
    ]


def _setting(value: object, depth: int = 0) -> str:
    """Any JSON value of a configuration, in words."""
    if value is None:
        return "not set"
    if isinstance(value, float) and abs(value) < 1:
        return f"{value:.3g}"  # Two decimals would make 0.001 into 0.
    if isinstance(value, float | bool):
        return number(value)
    if not isinstance(value, list | dict):
        return str(value)
    if depth == _DEEPEST_SETTING:
        return ELLIPSIS
    if isinstance(value, dict):
        items = [f"{key}: {_setting(one, depth + 1)}" for key, one in value.items()]
    else:
        items = [_setting(one, depth + 1) for one in value]
    words = ", ".join(items) or "none"
    return f"({words})" if depth and items else words


def title(subject: str, provider: str | None) -> str:
    """A section's heading, which names the provider if there is one."""
    return f"{subject} ({provider})" if provider else subject


def number(value: float | None) -> str:
    """A figure to two decimals at most, a flag as a word, or a sign that there is none."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return _ABSENT if value is None else f"{value:z.2f}".rstrip("0").rstrip(".")


def share(part: int, whole: int) -> str:
    """A count, what it is out of, and the percentage."""
    return f"{part:,} of {whole:,} ({part / whole:.0%})"


def outcome_phrase(outcome: Outcome) -> str:
    """Whether a variant was solved, with the harness's status if that says more."""
    phrase = {True: "solved", False: "not solved", None: "not recorded"}[outcome.solved]
    return phrase if outcome.status in (None, phrase) else f"{phrase} ({outcome.status})"


def trajectory_phrase(trajectory: Trajectory | Missing) -> str:
    """Where a variant diverges and reconverges, or why that is not known."""
    if isinstance(trajectory, Missing):
        return f"none: {trajectory.reason}"
    if trajectory.divergence_iteration is None:
        return "never diverges"
    diverges = f"diverges at {trajectory.divergence_iteration}"
    if trajectory.reconvergence_iteration is None:
        return f"{diverges}, never reconverges"
    return (
        f"{diverges}, reconverges at {trajectory.reconvergence_iteration} "
        f"(recovery {trajectory.recovery_iterations})"
    )


def variant_rows(theorem: Theorem) -> Rows:
    """A table with a heading, and a row for each variant."""

    def k_of(baseline: Baseline | None) -> str:
        return number(baseline.k if baseline else None)

    heading = [
        "Variant",
        "Outcome",
        "Structure hash",
        "Attempts",
        "K by candidate",
        "K by family",
        "Trajectory",
    ]
    rows = [
        [
            name,
            outcome_phrase(variant.outcome),
            _ABSENT if isinstance(variant.structure_hash, Missing) else variant.structure_hash,
            number(variant.efficiency.attempts),
            k_of(variant.efficiency.by_candidate),
            k_of(variant.efficiency.by_family),
            trajectory_phrase(variant.trajectory),
        ]
        for name, variant in theorem.variants.items()
    ]
    return [heading, *rows]


def remarks(theorem: Theorem) -> list[str]:
    """Why a figure in the table of variants is absent, and what was skipped."""
    lines = []
    for name, variant in theorem.variants.items():
        if isinstance(variant.structure_hash, Missing):
            lines.append(f"No hash for {name}: {variant.structure_hash.reason}.")
        if variant.efficiency.reason:
            lines.append(f"K of {name}: {variant.efficiency.reason}.")
    return lines + [f"{warning}." for warning in theorem.warnings]


def distance_phrase(distance: Distance) -> str:
    """A distance, and how well it is known."""
    if distance.source == "missing":
        return f"not recorded, and counted as {distance.upper}"
    if distance.source == "recorded":
        return f"at most {number(distance.upper)}, as recorded"
    if distance.exact:
        return f"exactly {distance.upper}"
    return f"between {distance.lower} and {distance.upper}"


def cluster_lines(theorem: Theorem) -> list[str]:
    """A line for each cluster, and for each pair of them."""
    clustering, lines = theorem.clustering, []
    for ordinal, cluster in enumerate(clustering.clusters, 1):
        line = f"Cluster {ordinal}: {listing(cluster.members, 12)}"
        if len(cluster.members) > 1:
            line += (
                f" (represented by {cluster.representative}; mean distance "
                f"{number(cluster.mean_distance)}, largest {number(cluster.max_distance)})"
            )
        # A search that failed can have the very graph of one that did not.
        if unsolved := theorem.unsolved_among(cluster.members):
            line += (
                f"; not solved: {listing(unsolved, 12)}" if cluster.members[1:] else " (not solved)"
            )
        lines.append(line)
    for a, b, mean_distance in clustering.cluster_distances:
        lines.append(f"Clusters {a + 1} and {b + 1} are {number(mean_distance)} apart on average.")
    if clustering.depends_on_inexact:
        lines.append("The clusters depend on an inexact distance.")
    return lines


def basin_lines(basin: Basin | Missing) -> list[str]:
    """How the seeds fared, or why that is not known, and how a blind search did."""
    lines = [_seeds_line(basin)]
    if isinstance(basin, Missing):
        return lines
    figures = {"solve rate": basin.blind_solve_rate} if basin.blind_solve_rate is not None else {}
    figures |= {_K_LABELS[key]: value for key, value in basin.blind_k.items()}
    if figures:
        listed = "; ".join(f"{label} = {number(value)}" for label, value in figures.items())
        lines.append(f"Blind baseline, as recorded: {listed}.")
    return lines


def _seeds_line(basin: Basin | Missing) -> str:
    if isinstance(basin, Missing) or not basin.seeds:
        return f"No basin, since {basin.reason}."
    line = (
        f"Basin: {basin.solved} of {count(basin.seeds, 'seed')} solved "
        f"({basin.solved / basin.seeds:.0%})"
    )
    if basin.seeds_by_structure:
        line += (
            f", in {count(len(basin.seeds_by_structure), 'structure')}; "
            f"the dominant one has {basin.dominant_share:.0%} of those"
        )
    return f"{line}. Note that {basin.reason}." if basin.reason else f"{line}."


class JoinSection(NamedTuple):
    """A join in words: two tables with headings, empty if no case was matched, and notes."""

    cases: Rows
    hit_rates: Rows
    notes: list[str]


def join_section(join: Join) -> JoinSection:
    """The matched cases, the hit rates, and what was left out."""
    notes = _join_notes(join)
    if not join.matched:
        return JoinSection([], [], ["No case was matched, so there is no hit rate.", *notes])
    cases = [["Case", "Selected", "First tactic", "Family", "Hit"]]
    for case in join.matched:
        hit = "yes" if case.hit else "no"
        cases.append([case.case_id, case.strategy, case.first_tactic, case.family, hit])
    hit_rates = [["Strategy", "Hits", f"Always {join.best_card}, the best single card"]]
    for name, tally in [*join.by_strategy.items(), ("All cases", join.overall)]:
        shares = share(tally.hits, tally.cases), share(tally.best_card_hits, tally.cases)
        hit_rates.append([name, *shares])
    return JoinSection(cases, hit_rates, notes)


def _join_notes(join: Join) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for case in join.unmatched_cases:
        by_reason.setdefault(case.reason, []).append(case.case_id)
    notes = [f"Not matched, since {why}: {listing(ids, 20)}." for why, ids in by_reason.items()]
    barred = {case.strategy: case.blocked_affordances for case in join.matched}
    for strategy, tactics in sorted(barred.items()):
        if tactics:
            notes.append(
                f"The card {strategy} cannot hit by {listing(tactics)}, which the run blocked."
            )
    if join.run_incomplete:
        notes.append("The run is incomplete, so these are only the proofs that it left.")
    if join.unmatched_theorems:
        notes.append(f"Theorems with no case: {listing(join.unmatched_theorems, 20)}.")
    if join.held_out_cases:
        notes.append(
            f"Left out: {count(join.held_out_cases, 'case')} of a held-out or test split, or added "
            "after the seal. Only a whole seal lets such a search be shown."
        )
    if join.seal:
        notes.append(seal_note(join.seal))
    return notes

"""Puts the report's figures into words and rows, the same for a terminal and for a page."""

from typing import NamedTuple

from atlas_lsp.companions.metrics.results import (
    Baseline,
    Basin,
    Distance,
    Ending,
    Join,
    MetricsResult,
    Theorem,
    Variant,
)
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
    "These figures are known only after the search. They change no score, and prove nothing.",
)
_SEVERAL_PROVIDERS = (
    "The providers' figures are not directly comparable. Possible confounds are shared training "
    "data, architecture and tactic vocabulary."
)


def caveats(providers: int) -> tuple[str, ...]:
    """What a reader must know so as not to make too much of the figures."""
    return (*_CAVEATS, _SEVERAL_PROVIDERS) if providers > 1 else _CAVEATS


def ending_lines(ending: Ending) -> list[str]:
    """How a run ended, in a line, and then what it lacks."""
    run = f"The run of {ending.provider}" if ending.provider else "The run"
    if ending.status is not None:
        status = f"its status is {quote(ending.status)}"
    else:
        status = "its status could not be read" if ending.unreadable else "no status is recorded"
    verdict = {True: "is complete", False: "is incomplete", None: "may be incomplete"}
    lines = [f"{run} {verdict[ending.complete]}: {status}."]
    if ending.partial_results:
        lines.append("Its results are partial.")
    if ending.crashed:
        lines.append(
            f"{count(len(ending.crashed), 'theorem')} crashed: {listing(ending.crashed, 50)}."
        )
    if not ending.has_logs:
        lines.append("No theorem has logs.")
    if ending.unreadable and ending.status is not None:
        lines.append("Its list of crashed theorems could not be read.")
    return lines


def configuration_rows(report: MetricsResult) -> Rows:
    """A table with no heading: a row for each key, and a column for each run."""
    return [
        [label, *(_setting(getattr(run, key)) for run in report.configuration)]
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
    if not isinstance(value, tuple | dict):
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


def outcome_phrase(variant: Variant) -> str:
    """Whether a variant was solved, with the harness's status if that says more."""
    phrase = {True: "solved", False: "not solved", None: "not recorded"}[variant.solved]
    return phrase if variant.status in (None, phrase) else f"{phrase} ({variant.status})"


def trajectory_phrase(variant: Variant) -> str:
    """Where a variant diverges and reconverges, or why that is not known."""
    if (trajectory := variant.trajectory_comparison) is None:
        return f"none: {variant.reasons['trajectory_comparison']}"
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
        return number(baseline.K if baseline else None)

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
            outcome_phrase(variant),
            variant.structure_hash or _ABSENT,
            number(variant.k_search_efficiency.tau_agent),
            k_of(variant.k_search_efficiency.null_models.blind_uniform_candidate),
            k_of(variant.k_search_efficiency.null_models.blind_uniform_family),
            trajectory_phrase(variant),
        ]
        for name, variant in theorem.variants.items()
    ]
    return [heading, *rows]


def remarks(theorem: Theorem) -> list[str]:
    """Why a figure in the table of variants is absent, and what was skipped."""
    lines = []
    for name, variant in theorem.variants.items():
        if variant.structure_hash is None:
            lines.append(f"No hash for {name}: {variant.reasons['structure_hash']}.")
        if variant.k_search_efficiency.reason:
            lines.append(f"K of {name}: {variant.k_search_efficiency.reason}.")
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
    lines = []
    for ordinal, cluster in enumerate(theorem.clusters, 1):
        line = f"Cluster {ordinal}: {listing(cluster.members, 12)}"
        if len(cluster.members) > 1:
            line += (
                f" (represented by {cluster.representative}; mean distance "
                f"{number(cluster.mean_distance)}, largest {number(cluster.max_distance)})"
            )
        if unsolved := cluster.unsolved:
            is_alone = len(cluster.members) == 1
            line += " (not solved)" if is_alone else f"; not solved: {listing(unsolved, 12)}"
        lines.append(line)
    for pair in theorem.cluster_distances:
        apart = number(pair.mean_distance)
        lines.append(f"Clusters {pair.a + 1} and {pair.b + 1} are {apart} apart on average.")
    if theorem.clusters_depend_on_inexact:
        lines.append("The clusters depend on a distance that is not known exactly.")
    return lines


def basin_lines(theorem: Theorem) -> list[str]:
    """How the seeds fared, or why that is not known, and how a blind search did."""
    if (basin := theorem.basin) is None:
        return [f"No basin, since {theorem.reasons['basin']}."]
    lines = [_seeds_line(basin)]
    figures = {"solve rate": basin.blind_solve_rate} if basin.blind_solve_rate is not None else {}
    figures |= {_K_LABELS[key]: value for key, value in (basin.paper_k or {}).items()}
    if figures:
        listed = "; ".join(f"{label} = {number(value)}" for label, value in figures.items())
        lines.append(f"Blind baseline, as recorded: {listed}.")
    return lines


def _seeds_line(basin: Basin) -> str:
    if not basin.seeds:
        return f"No basin, since {basin.reason}."
    line = (
        f"Basin: {basin.solved} of {count(basin.seeds, 'seed')} solved "
        f"({basin.solved / basin.seeds:.0%})"
    )
    if basin.unique_structures:
        line += (
            f", in {count(basin.unique_structures, 'structure')}; "
            f"the dominant one has {basin.dominant_structure_frequency:.0%} of those"
        )
    return f"{line}. Note that {basin.reason}." if basin.reason else f"{line}."


class JoinSection(NamedTuple):
    """A join in words: two tables with headings, empty if no case was compared, and notes."""

    cases: Rows
    match_rates: Rows
    notes: list[str]


def join_section(join: Join) -> JoinSection:
    """The compared cases, the rates of first-move matches, and what was left out."""
    notes, best = _join_notes(join), join.best_single_card
    if not join.cases:
        return JoinSection([], [], ["No case could be compared with a proof.", *notes])
    cases = [["Case", "Selected", "First tactic", "Family", "Match"]]
    for case in join.cases:
        strategy = case.selected_strategy_id
        cases.append([case.case_id, strategy, case.first_tactic, case.family, number(case.hit)])
    rates = [["Strategy", "First-move matches", f"Always {best.strategy_id}, the best single card"]]
    for one in join.strategies:
        of_best = share(one.best_single_card_hits, one.cases)
        rates.append([one.strategy_id, share(one.hits, one.cases), of_best])
    rates.append(["All cases", *(share(one.hits, one.cases) for one in (join.overall, best))])
    return JoinSection(cases, rates, notes)


def _join_notes(join: Join) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for case in join.unmatched_cases:
        by_reason.setdefault(case.reason, []).append(case.case_id)
    notes = [f"Not compared, since {why}: {listing(ids, 20)}." for why, ids in by_reason.items()]
    barred = {case.selected_strategy_id: case.blocked_affordances for case in join.cases}
    for strategy, tactics in sorted(barred.items()):
        if tactics:
            notes.append(
                f"The card {strategy} cannot match by {listing(tactics)}, which the run blocked."
            )
    if join.run_incomplete:
        notes.append("The run is incomplete, so only the proofs that it logged are compared.")
    if join.unmatched_theorems:
        notes.append(f"Theorems with no case: {listing(join.unmatched_theorems, 20)}.")
    if join.test_cases_left_out:
        notes.append(
            f"Left out: {count(join.test_cases_left_out, 'case')} of a held-out or test split, or "
            "added after the seal. Their searches are shown only while a whole seal covers them."
        )
    if join.seal_note:
        notes.append(join.seal_note)
    return notes

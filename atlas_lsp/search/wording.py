"""The report's figures in words and rows, the same in a terminal and on a page."""

import json

from atlas_lsp.search.efficiency import BY_CANDIDATE, BY_FAMILY
from atlas_lsp.source.display import count, listing
from atlas_lsp.source.values import Json

NOT_RECORDED = "not recorded"
CONFIGURATION = {
    "provider": "Provider",
    "budget_tiers": "Budget",
    "goal_sig_scheme": "Signature scheme",
    "sampling": "Sampling",
    "basin_seeds": "Seeds",
}
JOIN_TITLE = "Was the chosen first move the one that worked?"
Rows = list[list[str]]


def configuration(report: Json) -> Rows:
    def shown(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return [
        [label, *(shown(run[key]) for run in report["configuration"])]
        for key, label in CONFIGURATION.items()
    ]


def title(entry: Json, name: str) -> str:
    return f"{name} ({entry['provider']})" if entry["provider"] else name


def number(value: float | None) -> str:
    return "null" if value is None else f"{value:.6f}".rstrip("0").rstrip(".")


def trajectory(variant: Json) -> str:
    if (compared := variant["trajectory_comparison"]) is None:
        return f"none: {variant['reasons']['trajectory_comparison']}"
    left, back = compared["divergence_iteration"], compared["reconvergence_iteration"]
    if left is None:
        return "never diverges"
    if back is None:
        return f"diverges at {left}, never reconverges"
    return f"diverges at {left}, reconverges at {back} (recovery {compared['recovery_iterations']})"


def variants(theorem: Json) -> Rows:
    rows = [
        ["Variant", "Structure hash", "Attempts", "K by candidate", "K by family", "Trajectory"]
    ]
    for name, variant in theorem["variants"].items():
        saved = variant["k_search_efficiency"]
        models = [saved["null_models"][model] for model in (BY_CANDIDATE, BY_FAMILY)]
        figures = [number(saved["tau_agent"]), *(number(model and model["K"]) for model in models)]
        rows.append([name, variant["structure_hash"] or "null", *figures, trajectory(variant)])
    return rows


def remarks(theorem: Json) -> list[str]:
    """Why a figure is null, and what was skipped."""
    lines = []
    for name, variant in theorem["variants"].items():
        if why := variant["reasons"].get("structure_hash"):
            lines.append(f"No hash for {name}: {why}.")
        if why := variant["k_search_efficiency"]["reason"]:
            lines.append(f"K of {name}: {why}.")
    return lines + [f"{warning}." for warning in theorem["warnings"]]


def distance(pair: Json) -> str:
    if pair["source"] == "missing":
        return f"not recorded, and counted as {pair['upper']}"
    if pair["source"] == "recorded":
        return f"at most {number(pair['upper'])}, as recorded"
    return (
        f"exactly {pair['upper']}"
        if pair["exact"]
        else f"between {pair['lower']} and {pair['upper']}"
    )


def clusters(theorem: Json) -> list[str]:
    lines = [
        f"Cluster {at}: {listing(one['members'], 12)}"
        + (
            f" (represented by {one['representative']}; mean distance "
            f"{number(one['mean_distance'])}, largest {number(one['max_distance'])})"
            if one["members"][1:]
            else ""
        )
        for at, one in enumerate(theorem["clusters"], 1)
    ]
    lines += [
        f"Clusters {one['a'] + 1} and {one['b'] + 1} are "
        f"{number(one['mean_distance'])} apart on average."
        for one in theorem["cluster_distances"]
    ]
    return (
        lines
        + ["The clusters depend on an inexact distance."] * theorem["clusters_depend_on_inexact"]
    )


def basin(theorem: Json) -> str:
    found = theorem["basin"]
    if found is None or not found["seeds"]:
        return f"Basin: null, since {found['reason'] if found else theorem['reasons']['basin']}."
    return (
        f"Basin: {found['solved']} of {count(found['seeds'], 'seed')} solved "
        f"(rate {number(found['solve_rate'])}), "
        f"in {count(found['unique_structures'], 'structure')}; "
        f"the dominant one has {number(found['dominant_structure_frequency'])} of those."
        + (f" Note that {found['reason']}." if found["reason"] else "")
    )


def _share(figures: Json, hits: str = "hits") -> str:
    cases = figures["cases"]
    return f"{figures[hits]} of {cases}" + (f" ({figures[hits] / cases:.0%})" if cases else "")


def joined(join: Json) -> tuple[Rows, Rows, list[str]]:
    """The cases, the hit rates, and what was left out."""
    best = join["best_single_card"]
    cases = [["Case", "Selected", "First tactic", "Family", "Hit"]] + [
        [
            *(row[key] for key in ("case_id", "selected_strategy_id", "first_tactic", "family")),
            "yes" if row["hit"] else "no",
        ]
        for row in join["cases"]
    ]
    rates = [
        ["Strategy", "Hits", f"Always {best['strategy_id']}, the best single card"],
        *(
            [row["strategy_id"], _share(row), _share(row, "best_single_card_hits")]
            for row in join["strategies"]
        ),
        ["All cases", _share(join["overall"]), _share(best)],
    ]
    reasons: dict[str, list[str]] = {}
    for row in join["unmatched_cases"]:
        reasons.setdefault(row["reason"], []).append(row["case_id"])
    rest = [f"Not matched, since {why}: {listing(names, 20)}." for why, names in reasons.items()]
    if join["unmatched_theorems"]:
        rest.append(f"Theorems with no case: {listing(join['unmatched_theorems'], 20)}.")
    if held_out := join["test_cases_left_out"]:
        rest.append(f"Left out: {count(held_out, 'case')} of the test split.")
    if not join["trusted"]:
        rest.append("Untrusted: the atlas leaks.")
    if not join["cases"]:
        return [], [], ["No case was matched, so there is no hit rate.", *rest]
    return cases, rates, rest

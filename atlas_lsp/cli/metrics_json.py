"""Turns the metrics report into JSON. Programs rely on these field names."""

from atlas_lsp.companions.metrics import wording
from atlas_lsp.companions.metrics.results import (
    Baseline,
    Basin,
    Distance,
    Efficiency,
    Ending,
    Join,
    Metrics,
    Missing,
    Theorem,
    Trajectory,
    Variant,
)
from atlas_lsp.evidence.seal.summary import summary_of
from atlas_lsp.text.values import Json

_BY_CANDIDATE, _BY_FAMILY = "blind_uniform_candidate", "blind_uniform_family"


def report_json(report: Metrics) -> Json:
    """The document that `--format json` writes."""
    return {
        "configuration": [wording.recorded_values(one) for one in report.configurations],
        "runs": [_ending(ending) for ending in report.endings],
        "caveats": wording.caveats(report),
        "theorems": [_theorem(theorem) for theorem in report.theorems],
        "withheld_theorems": report.withheld_theorems,
        "errors": [{"path": file.path, "cause": file.cause} for file in report.unread],
        "joins": [_join(join) for join in report.joins],
    }


def _ending(ending: Ending) -> Json:
    return {
        "provider": ending.provider,
        "complete": ending.complete,
        "status": ending.status,
        "partial_results": ending.partial,
        "crashed": list(ending.crashed),
    }


def _reasons(**figures: object) -> dict[str, str]:
    """Why each of these fields is null, for those that are."""
    return {key: figure.reason for key, figure in figures.items() if isinstance(figure, Missing)}


def _theorem(theorem: Theorem) -> Json:
    return {
        "name": theorem.name,
        "provider": theorem.provider,
        "variants": {name: _variant(variant) for name, variant in theorem.variants.items()},
        "basin": None if isinstance(theorem.basin, Missing) else _basin(theorem.basin),
        "reasons": _reasons(basin=theorem.basin),
        "warnings": theorem.warnings,
        "distances": [_distance(distance) for distance in theorem.distances],
        **_clustering(theorem),
    }


def _variant(variant: Variant) -> Json:
    structure_hash, trajectory = variant.structure_hash, variant.trajectory
    return {
        "solved": variant.outcome.solved,
        "solved_source": variant.outcome.source,
        "status": variant.outcome.status,
        "structure_hash": None if isinstance(structure_hash, Missing) else structure_hash,
        "trajectory_comparison": None
        if isinstance(trajectory, Missing)
        else _trajectory(trajectory),
        "k_search_efficiency": _efficiency(variant.efficiency),
        "skipped_trace_lines": variant.skipped_trace_lines,
        "reasons": _reasons(structure_hash=structure_hash, trajectory_comparison=trajectory),
    }


def _trajectory(trajectory: Trajectory) -> Json:
    return {
        "divergence_iteration": trajectory.divergence_iteration,
        "reconvergence_iteration": trajectory.reconvergence_iteration,
        "recovery_iterations": trajectory.recovery_iterations,
        "shared_prefix_length": trajectory.shared_prefix_length,
    }


def _efficiency(efficiency: Efficiency) -> Json:
    # The first that the logs allow gives the headline figures.
    baselines = {_BY_CANDIDATE: efficiency.by_candidate, _BY_FAMILY: efficiency.by_family}
    null_model = next((name for name, baseline in baselines.items() if baseline), None)
    headline = baselines[null_model] if null_model else None
    return {
        "K": headline.k if headline else None,
        "tau_agent": efficiency.attempts,
        "tau_blind": headline.blind_attempts if headline else None,
        "null_model": null_model,
        "valid": efficiency.valid,
        "null_models": {name: _baseline(baseline) for name, baseline in baselines.items()},
        "reason": efficiency.reason,
    }


def _baseline(baseline: Baseline | None) -> Json | None:
    return {"tau_blind": baseline.blind_attempts, "K": baseline.k} if baseline else None


def _basin(basin: Basin) -> Json:
    return {
        "seeds": basin.seeds,
        "solved": basin.solved,
        "solve_rate": basin.solve_rate,
        "structure_distribution": basin.seeds_by_structure,
        "unique_structures": len(basin.seeds_by_structure),
        "dominant_structure_frequency": basin.dominant_share,
        "reason": basin.reason,
        "blind_solve_rate": basin.blind_solve_rate,
        "paper_k": basin.blind_k or None,
    }


def _distance(distance: Distance) -> Json:
    return {
        "a": distance.a,
        "b": distance.b,
        "lower": distance.lower,
        "upper": distance.upper,
        "exact": distance.exact,
        "source": distance.source,
    }


def _clustering(theorem: Theorem) -> Json:
    clustering = theorem.clustering
    return {
        "clusters": [
            {
                "members": cluster.members,
                "representative": cluster.representative,
                "mean_distance": cluster.mean_distance,
                "max_distance": cluster.max_distance,
                "unsolved": theorem.unsolved_among(cluster.members),
            }
            for cluster in clustering.clusters
        ],
        "cluster_distances": [
            {"a": pair.a, "b": pair.b, "mean_distance": pair.mean_distance}
            for pair in clustering.cluster_distances
        ],
        "clusters_depend_on_inexact": clustering.depends_on_inexact,
        "linkage": [[merge.left, merge.right, merge.height] for merge in clustering.merges],
    }


def _join(join: Join) -> Json:
    return {
        "provider": join.provider,
        "trusted": join.trusted,
        "run_incomplete": join.run_incomplete,
        "cases": [
            {
                "case_id": case.case_id,
                "problem_id": case.problem_id,
                "selected_strategy_id": case.strategy,
                "first_tactic": case.first_tactic,
                "family": case.family,
                "hit": case.hit,
                "blocked_affordances": case.blocked_affordances,
            }
            for case in join.matched
        ],
        "strategies": [
            {
                "strategy_id": strategy,
                **_hit_rate(tally.hits, tally.cases),
                "best_single_card_hits": tally.best_card_hits,
            }
            for strategy, tally in join.by_strategy.items()
        ],
        "overall": _hit_rate(join.overall.hits, join.overall.cases),
        "best_single_card": {
            "strategy_id": join.best_card,
            **_hit_rate(join.overall.best_card_hits, join.overall.cases),
        },
        "unmatched_cases": [
            {"case_id": case.case_id, "problem_id": case.problem_id, "reason": case.reason}
            for case in join.unmatched_cases
        ],
        "unmatched_theorems": join.unmatched_theorems,
        "test_cases_left_out": join.held_out_cases,
        "seal": summary_of(join.seal),
    }


def _hit_rate(hits: int, cases: int) -> Json:
    return {"hits": hits, "cases": cases, "hit_rate": round(hits / cases, 3) if cases else None}

"""Each figure, on the worked examples of its definition."""

import pytest

from atlas_lsp.companions.metrics.basin import read_basin
from atlas_lsp.companions.metrics.clusters import with_clusters
from atlas_lsp.companions.metrics.efficiency import efficiency, read_goal_cache
from atlas_lsp.companions.metrics.logs import read_variant
from atlas_lsp.companions.metrics.results import Baseline, Cluster, Distance, Theorem
from atlas_lsp.companions.metrics.tactics import affords, family
from atlas_lsp.companions.metrics.trajectory import compare
from tests.support.logs import chain, write
from tests.support.one_thread import quick_workers  # noqa: F401


@pytest.mark.parametrize(
    ("tactic", "expected"),
    [
        ("try simp", "simplify"),
        ("all_goals (repeat' rw [h]; simp)", "rewrite"),
        ("first | intro x | simp", "intro"),
        ("first | exact fun x => x", "closer"),
        ("· apply And.intro", "split"),
        ("apply And.intro_left", "other"),
        ("apply; And.intro", "other"),
        ("case succ n ih =>\n  cases n <;> simp", "cases"),
        ("| zero => exfalso", "contradiction"),
        ("iterate 3 on_goal 2 => norm_num1", "arith"),
        ("next => classical aesop?", "automation"),
        ("rintro ⟨⟩", "other"),
        ("trying", "other"),
        ("", "other"),
    ],
)
def test_a_tactics_family(tactic, expected):
    assert family(tactic) == expected


def test_in_the_catch_all_family_the_heads_must_be_equal():
    tactics = ["assumption", "try by_contra x", "decide"]
    assert [affords(["exact h", "by_contra h"], tactic) for tactic in tactics] == [
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("visited", "expected"),
    [
        ("ABXYCD", [2, 4, 2, 2]),
        ("ACD", [1, 1, 0, 1]),
        ("AXCDY", [1, None, None, 1]),
        ("AB", [None, None, None, 2]),
        ("ABCDD", [4, 4, 0, 4]),
    ],
)
def test_trajectories(visited, expected):
    found = compare("ABCD", visited, range(len(visited)))
    assert expected == [
        found.divergence_iteration,
        found.reconvergence_iteration,
        found.recovery_iterations,
        found.shared_prefix_length,
    ]


def clustered(*, ab, ac, bc):
    """Clusters three variants, given the lower and upper bound of each pair."""
    pairs = {"ab": ab, "ac": ac, "bc": bc}
    distances = [
        Distance(a, b, low, high, low == high, "computed") for (a, b), (low, high) in pairs.items()
    ]
    return with_clusters(Theorem("t", None, {}, None, None, {}, (), distances), ["a", "b", "c"])


def test_clusters():
    one = clustered(ab=(2, 2), ac=(3, 3), bc=(3, 3))
    assert one.clusters == (Cluster(("a", "b", "c"), "a", 2.667, 3, ()),)
    two = clustered(ab=(2, 2), ac=(3, 3), bc=(4, 4))
    assert [found.members for found in two.clusters] == [("a", "b"), ("c",)]
    assert two.cluster_distances[0].mean_distance == 3.5


@pytest.mark.parametrize(("lower", "matters"), [(3, True), (4, False), (9, False)])
def test_an_inexact_distance_matters_only_if_it_could_be_within_the_cut(lower, matters):
    assert clustered(ab=(2, 2), ac=(lower, 9), bc=(9, 9)).clusters_depend_on_inexact == matters


def test_a_basin(tmp_path):
    seeds = [
        {"solved": bool(found), "structure_hash": found or "z"} for found in ["x", "x", "y", ""]
    ]
    write(tmp_path / "basin_analysis.json", {"seed_results": seeds})
    basin = read_basin(str(tmp_path))
    assert basin.structure_distribution == {"x": 2, "y": 1}
    assert (basin.solve_rate, basin.dominant_structure_frequency) == (0.75, 0.667)


def test_search_efficiency(tmp_path):
    outcomes = [("simp", "failure"), ("simp_all", "blocked"), ("ring", "success")]
    attempts = [{"tactic": tactic, "outcome": outcome} for tactic, outcome in outcomes]
    iteration = {"iteration": 0, "selected_path": ["g0"], "attempts": attempts}
    solution = [{"mvar_id": "g0", "tactic": "ring"}]
    occurrences = {
        "one": {"outcomes": {"0": [False]}},
        "two": {"outcomes": {"0": [False], "7": [True]}},
    }
    write(tmp_path / "goal_cache.json", {"entries": {"s": {"occurrences": occurrences}}})
    write(tmp_path / "v_mcts_tree.json", chain("s"))

    def measured(solution):
        write(tmp_path / "v_history.json", {"solution_path": solution, "iterations": [iteration]})
        return efficiency(read_variant(str(tmp_path), "v"), read_goal_cache(str(tmp_path)))

    assert measured(solution).null_models.blind_uniform_candidate is None
    assert measured(solution).null_models.blind_uniform_family == Baseline(2.181818, -0.138303)
    candidates = [{"tactic": tactic} for tactic in ("simp", "simp_all", "ring", "rw [h]")]
    write(
        tmp_path / "v_mcts_trace.jsonl", [iteration | {"event": "iteration", "tactics": candidates}]
    )
    assert measured(solution).null_models.blind_uniform_candidate == Baseline(2.4, -0.09691)
    assert measured(solution).null_models.blind_uniform_family == Baseline(2.117647, -0.151268)
    never_tried = [{"mvar_id": "g0", "tactic": "omega"}]
    with_a_dropped_step = measured(solution + never_tried)
    assert with_a_dropped_step.K == -0.09691
    assert not with_a_dropped_step.valid
    assert "no step" in measured(never_tried).reason

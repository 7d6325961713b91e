from operator import eq

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_lsp.moves.tactics import affords, family
from atlas_lsp.search import figures
from atlas_lsp.search.clusters import clusters
from atlas_lsp.search.distance import distance
from atlas_lsp.search.efficiency import GoalCache, efficiency
from atlas_lsp.search.logs import read_variant
from atlas_lsp.search.matching import Graph
from atlas_lsp.search.theorem import to_networkx
from tests.support.logs import chain, write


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
    compared = figures.trajectory(figures.compare("ABCD", visited), range(len(visited)))
    assert list(compared.values()) == expected


def clustered(*bounds):
    pairs = zip(["ab", "ac", "bc"], bounds, strict=True)
    return clusters(
        list("abc"),
        [
            {"a": a, "b": b, "lower": low, "upper": up, "exact": low == up}
            for (a, b), (low, up) in pairs
        ],
    )


def test_clusters():
    (one,) = clustered((2, 2), (3, 3), (3, 3))["clusters"]
    assert list(one.values()) == [["a", "b", "c"], "a", 2.667, 3]
    two = clustered((2, 2), (3, 3), (4, 4))
    assert [cluster["members"] for cluster in two["clusters"]] == [["a", "b"], ["c"]]
    assert two["cluster_distances"][0]["mean_distance"] == 3.5
    doubts = [
        clustered((2, 2), (low, 9), (9, 9))["clusters_depend_on_inexact"] for low in (3, 4, 9)
    ]
    assert doubts == [True, False, False]


def test_a_basin(tmp_path):
    seeds = [
        {"solved": bool(found), "structure_hash": found or "z"} for found in ["x", "x", "y", ""]
    ]
    write(tmp_path / "basin.json", {"seed_results": seeds})
    basin = figures.basin(str(tmp_path / "basin.json"))
    keys = "solve_rate", "unique_structures", "dominant_structure_frequency"
    assert [basin[key] for key in keys] == [0.75, 2, 0.667]


def test_search_efficiency(tmp_path):
    outcomes = [("simp", "failure"), ("simp_all", "blocked"), ("ring", "success")]
    attempts = [{"tactic": tactic, "outcome": outcome} for tactic, outcome in outcomes]
    iteration = {"iteration": 0, "selected_path": ["g0"], "attempts": attempts}
    solution = [{"mvar_id": "g0", "tactic": "ring"}]
    occurrences = {
        "one": {"outcomes": {"0": [False]}},
        "two": {"outcomes": {"0": [False], "7": [True]}},
    }
    write(tmp_path / "cache.json", {"entries": {"s": {"occurrences": occurrences}}})
    write(tmp_path / "v_mcts_tree.json", chain("s"))

    def measured(solution):
        write(tmp_path / "v_history.json", {"solution_path": solution, "iterations": [iteration]})
        return efficiency(read_variant(str(tmp_path), "v"), GoalCache(str(tmp_path / "cache.json")))

    assert [measured(solution)[key] for key in ("tau_blind", "K")] == [2.181818, -0.138303]
    candidates = [{"tactic": tactic} for tactic in ("simp", "simp_all", "ring", "rw [h]")]
    write(
        tmp_path / "v_mcts_trace.jsonl", [iteration | {"event": "iteration", "tactics": candidates}]
    )
    assert measured(solution)["null_models"] == {
        "blind_uniform_candidate": {"tau_blind": 2.4, "K": -0.09691},
        "blind_uniform_family": {"tau_blind": 2.117647, "K": -0.151268},
    }
    never_tried = [{"mvar_id": "g0", "tactic": "omega"}]
    assert [measured(solution + never_tried)[key] for key in ("K", "valid")] == [-0.09691, False]
    assert "no step" in measured(never_tried)["reason"]


@st.composite
def graphs(draw):
    labels = draw(st.lists(st.sampled_from("abc"), max_size=5))
    pairs = [(i, j) for j in range(len(labels)) for i in range(j)]
    return Graph(
        labels,
        draw(st.dictionaries(st.sampled_from(pairs), st.sampled_from("xy"))) if pairs else {},
    )


@settings(max_examples=80)
@given(graphs(), graphs())
def test_small_graphs_get_the_exact_distance_and_hurried_bounds_enclose_it(one, other):
    exact = nx.graph_edit_distance(to_networkx(one), to_networkx(other), eq, eq)
    assert distance(one, other, 30) == (exact, exact)
    lower, upper = distance(one, other, 0)
    assert lower <= exact <= upper

"""Graph edit distance, against networkx on tiny graphs and against trying every matching."""

import random
from itertools import permutations
from operator import eq

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_lsp.companions.metrics.distance import Savings, distance_bounds, solve_exactly
from atlas_lsp.companions.metrics.matching import Graph, Matcher
from atlas_lsp.companions.metrics.theorem import to_networkx

AMPLE_SECONDS = 30


@st.composite
def graphs(draw):
    labels = draw(st.lists(st.sampled_from("abc"), max_size=5))
    pairs = [(i, j) for j in range(len(labels)) for i in range(j)]
    edges = draw(st.dictionaries(st.sampled_from(pairs), st.sampled_from("xy"))) if pairs else {}
    return Graph(labels, edges)


@settings(max_examples=80)
@given(graphs(), graphs())
def test_small_graphs_get_the_exact_distance_and_hurried_bounds_enclose_it(one, other):
    exact = nx.graph_edit_distance(to_networkx(one), to_networkx(other), eq, eq)
    assert distance_bounds(one, other, AMPLE_SECONDS) == (exact, exact)
    lower, upper = distance_bounds(one, other, 0)
    assert lower <= exact <= upper


def random_graph(chance, nodes):
    labels = [chance.choice("abc") for _ in range(nodes)]
    pairs = [(i, j) for j in range(nodes) for i in range(j)]
    return Graph(labels, {pair: chance.choice("xy") for pair in chance.sample(pairs, nodes + 2)})


def best_saving_by_hand(small, large):
    """Tries every matching, with none of the product's code."""

    def saving(images):
        pairs = [(label, large.labels[images[node]]) for node, label in enumerate(small.labels)]
        for (source, target), label in small.edges.items():
            pairs.append((label, large.edges.get((images[source], images[target]))))
        return sum(1 + (ours == theirs) for ours, theirs in pairs if theirs is not None)

    return max(map(saving, permutations(range(len(large.labels)), len(small.labels))))


@pytest.fixture(scope="module")
def solved_pairs():
    """Pairs of graphs, each with its best saving."""
    chance = random.Random(0)
    pairs = [(random_graph(chance, 6), random_graph(chance, 7)) for _ in range(8)]
    return [(small, large, best_saving_by_hand(small, large)) for small, large in pairs]


def test_the_solver_finds_and_proves_the_best_saving(solved_pairs):
    for small, large, best in solved_pairs:
        assert solve_exactly(small, large, AMPLE_SECONDS) == Savings(found=best, ceiling=best)


def test_the_solver_closes_both_bounds_where_the_heuristics_cannot(solved_pairs, monkeypatch):
    # On graphs this small, annealing would find the best matching before the solver had to.
    monkeypatch.setattr(Matcher, "anneal", lambda _self, start, *_: start)
    needed_for_both = 0
    for small, large, best in solved_pairs:
        exact = small.size + large.size - best
        assert distance_bounds(small, large, AMPLE_SECONDS) == (exact, exact)
        lower, upper = distance_bounds(small, large, 0)
        needed_for_both += lower < exact < upper
    assert needed_for_both


def test_a_solver_that_runs_out_of_time_claims_no_more_than_it_knows(solved_pairs):
    for small, large, best in solved_pairs:
        found, ceiling = solve_exactly(small, large, 0)
        assert found <= best <= ceiling

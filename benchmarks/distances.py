"""Times graph edit distance beside networkx, in the five seconds that the harness gives it."""

import random
import time
from operator import eq
from typing import NamedTuple

import networkx as nx

from atlas_lsp.companions.metrics.distance import distance_bounds
from atlas_lsp.companions.metrics.files import Run
from atlas_lsp.companions.metrics.matching import Graph
from atlas_lsp.companions.metrics.tactics import FAMILIES
from atlas_lsp.companions.metrics.theorem import read_theorem, to_networkx
from benchmarks.measure import ROOT, ms, table

SECONDS = 5
LEAST_SPEEDUP_ON_THE_REAL_PAIR = 20


class Comparison(NamedTuple):
    """Our bounds and networkx's answer for one pair of graphs, and the seconds that each took."""

    name: str
    lower: int
    upper: int
    our_time: float
    theirs: float | None
    their_time: float

    @property
    def speedup(self):
        """How many times quicker we were."""
        return self.their_time / self.our_time

    @property
    def no_worse(self):
        """Whether our bounds are in order, and at least as tight as networkx's answer."""
        return self.theirs is None or self.lower <= self.upper <= self.theirs

    def row(self):
        """The cells for the printed table."""
        theirs = "none" if self.theirs is None else int(self.theirs)
        ours = self.lower, self.upper, ms(self.our_time)
        return self.name, *ours, theirs, ms(self.their_time), f"{self.speedup:.1f}×"


def random_tree(chance, nodes):
    """A tree with random labels, in which each node hangs from a random earlier one."""
    labels = [str(chance.randrange(nodes)) for _ in range(nodes)]
    edges = {(chance.randrange(node), node): chance.choice(FAMILIES) for node in range(1, nodes)}
    return Graph(labels, edges)


def compare(name, one, other):
    """Gives the pair to our method, and then to networkx."""
    began = time.perf_counter()
    lower, upper = distance_bounds(one, other, SECONDS)
    between = time.perf_counter()
    theirs = nx.graph_edit_distance(to_networkx(one), to_networkx(other), eq, eq, timeout=SECONDS)
    return Comparison(name, lower, upper, between - began, theirs, time.perf_counter() - between)


def main(_):
    """Prints the table, and returns whether every target was met."""
    chance, real_run = random.Random(1), ROOT.parent / "shared/real/search-run"
    comparisons, real_pair_is_quick = [], True
    if real_run.is_dir():
        _, graphs, _ = read_theorem(Run(str(real_run), None), "hf00795", with_pictures=False)
        real = compare("The real pair, 6 and 23 nodes", *graphs.values())
        exact = real.lower == real.upper
        real_pair_is_quick = exact and real.speedup >= LEAST_SPEEDUP_ON_THE_REAL_PAIR
        comparisons.append(real)
    for nodes in 10, 25, 40, 200:
        trees = random_tree(chance, nodes), random_tree(chance, nodes)
        comparisons.append(compare(f"Random trees, {nodes} nodes", *trees))
    heading = ["Graphs", "Lower", "Upper", "Time", "networkx", "Its time", "Speed-up"]
    table(heading, [comparison.row() for comparison in comparisons])
    return real_pair_is_quick and all(comparison.no_worse for comparison in comparisons)

"""Graph edit distance beside networkx, with the five seconds that the search harness gives it."""

import random
import time
from operator import eq

import networkx as nx

from atlas_lsp.moves.tactics import FAMILIES
from atlas_lsp.search.distance import distance
from atlas_lsp.search.files import Run
from atlas_lsp.search.matching import Graph
from atlas_lsp.search.theorem import read_theorem, to_networkx
from benchmarks.measure import ROOT, ms, table

SECONDS = 5


def random_tree(chance, nodes):
    labels = [str(chance.randrange(nodes)) for _ in range(nodes)]
    return Graph(
        labels, {(chance.randrange(n), n): chance.choice(FAMILIES) for n in range(1, nodes)}
    )


def compare(name, one, other):
    began = time.perf_counter()
    lower, upper = distance(one, other, SECONDS)
    between = time.perf_counter()
    theirs = nx.graph_edit_distance(to_networkx(one), to_networkx(other), eq, eq, timeout=SECONDS)
    ours, their_time = between - began, time.perf_counter() - between
    holds = theirs is None or lower <= upper <= theirs
    row = name, lower, upper, ms(ours), "none" if theirs is None else int(theirs), ms(their_time)
    return (*row, f"{their_time / ours:.1f}×"), holds, their_time / ours if lower == upper else 0


def main(_):
    chance, real = random.Random(1), ROOT.parent / "shared/real/search-run"
    results = []
    if real.is_dir():
        graphs = read_theorem(Run(str(real), None), "hf00795", False).graphs
        row, holds, speedup = compare("The real pair, 6 and 23 nodes", *graphs.values())
        results.append((row, holds and speedup >= 20))
    for nodes in 10, 25, 40, 200:
        trees = random_tree(chance, nodes), random_tree(chance, nodes)
        results.append(compare(f"Random trees, {nodes} nodes", *trees)[:2])
    heading = ["Graphs", "Lower", "Upper", "Time", "networkx", "Its time", "Speed-up"]
    table(heading, [row for row, _ in results])
    return all(holds for _, holds in results)

"""Measures a whole run, with its theorems and their pairs of graphs spread over the cores."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import combinations

from atlas_lsp.companions.metrics.clusters import cluster
from atlas_lsp.companions.metrics.configuration import read_configuration
from atlas_lsp.companions.metrics.distance import Bounds, distance_bounds
from atlas_lsp.companions.metrics.files import Run
from atlas_lsp.companions.metrics.matching import Graph
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.results import Configuration, Distance, Theorem
from atlas_lsp.companions.metrics.theorem import read_goal_cache, read_theorem
from atlas_lsp.companions.metrics.workers import CORES


def read_run(run: Run) -> tuple[Configuration, list[LogError]]:
    """A run's configuration, and the errors in the files that all its theorems share."""
    configuration, errors = Configuration(provider=run.provider), []
    try:
        configuration = read_configuration(run)
    except LogError as error:
        errors.append(error)
    try:
        read_goal_cache(run.folder)
    except LogError as error:
        errors.append(error)
    return configuration, errors


def measure_theorems(
    pool: Executor, theorems: list[tuple[Run, str]], *, seconds_a_pair: float, with_pictures: bool
) -> Iterator[Theorem | LogError]:
    """Each theorem's figures, in order, or the error that leaves it out of the report."""

    def measure(theorem: tuple[Run, str]) -> Theorem | LogError:
        run, name = theorem
        try:
            quick = pool.submit(read_theorem, run, name, with_pictures=with_pictures).result()
        except LogError as error:
            return error
        computed = _computed_distances(pool, quick.graphs, seconds_a_pair)
        distances = sorted(computed + quick.recorded_distances, key=lambda pair: (pair.a, pair.b))
        compared = set(quick.graphs).union(*((pair.a, pair.b) for pair in distances))
        return Theorem(
            name=name,
            provider=run.provider,
            variants=quick.variants,
            basin=quick.basin,
            first_tactic=quick.first_tactic,
            warnings=quick.warnings,
            distances=distances,
            clustering=cluster(sorted(compared), distances),
        )

    # A thread waits on one theorem at a time, so only a few theorems' graphs are in memory at once.
    threads = ThreadPoolExecutor(CORES + 1)
    try:
        yield from threads.map(measure, theorems)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _computed_distances(pool: Executor, graphs: dict[str, Graph], seconds: float) -> list[Distance]:
    # Many interventions change nothing, so variants with the same graph share their distances.
    first_with: dict[object, str] = {}
    stand_in = {
        name: first_with.setdefault((tuple(graph.labels), frozenset(graph.edges.items())), name)
        for name, graph in graphs.items()
    }
    tasks = {
        frozenset((a, b)): pool.submit(distance_bounds, graphs[a], graphs[b], seconds)
        for a, b in combinations(first_with.values(), 2)
    }
    distances = []
    for a, b in combinations(sorted(graphs), 2):
        task = tasks.get(frozenset((stand_in[a], stand_in[b])))
        lower, upper = task.result() if task else Bounds(0, 0)
        distances.append(Distance(a, b, lower, upper, "computed"))
    return distances

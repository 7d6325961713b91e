"""Measures a whole run, with its theorems and their pairs of graphs spread over the cores."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import combinations

from atlas_lsp.moves.openings import LogError
from atlas_lsp.search.clusters import cluster
from atlas_lsp.search.configuration import read_configuration
from atlas_lsp.search.distance import distance_bounds
from atlas_lsp.search.files import Run
from atlas_lsp.search.matching import Graph
from atlas_lsp.search.results import Configuration, Distance, Theorem
from atlas_lsp.search.theorem import read_goal_cache, read_theorem

_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_MOST_WORKERS = 60  # Windows refuses a much larger pool.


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


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The solver can print, and would spoil the JSON.
    gc.enable()  # The command line turns it off, but a worker's graphs are short-lived.


@contextmanager
def worker_pool() -> Iterator[Executor]:
    """A process for each core. Enter it before any thread starts: forking after that is unsafe."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(min(_CORES, _MOST_WORKERS), context, _start_worker) as pool:
        try:
            pool.submit(int).result()  # The first task makes the pool fork, so give it one now.
            yield pool
        except BaseException:
            # Otherwise an interrupt would wait for every distance that is being solved.
            for child in multiprocessing.active_children():
                child.terminate()
            raise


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
    threads = ThreadPoolExecutor(_CORES + 1)
    try:
        yield from threads.map(measure, theorems)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _computed_distances(pool: Executor, graphs: dict[str, Graph], seconds: float) -> list[Distance]:
    tasks = {
        (a, b): pool.submit(distance_bounds, graphs[a], graphs[b], seconds)
        for a, b in combinations(sorted(graphs), 2)
    }
    distances = []
    for (a, b), task in tasks.items():
        lower, upper = task.result()
        distances.append(Distance(a, b, lower, upper, "computed"))
    return distances

"""Measures a whole run, with its theorems and their pairs of graphs spread over the cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from itertools import combinations

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.companions.metrics.clusters import with_clusters
from atlas_lsp.companions.metrics.configuration import read_configuration
from atlas_lsp.companions.metrics.efficiency import read_goal_cache
from atlas_lsp.companions.metrics.endings import (
    read_endings,
    records_its_ending,
    without_crashes_of,
)
from atlas_lsp.companions.metrics.files import LogError, Run, log_files, runs_in, theorems_in
from atlas_lsp.companions.metrics.join import join
from atlas_lsp.companions.metrics.matching import Graph
from atlas_lsp.companions.metrics.picture import Pictures
from atlas_lsp.companions.metrics.results import (
    NOT_RECORDED,
    Distance,
    MetricsResult,
    SearchConfiguration,
    Theorem,
    UnreadLog,
)
from atlas_lsp.companions.metrics.wording import caveats
from atlas_lsp.companions.metrics.workers import CORES, WorkerPool
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.searches import withheld_searches
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import shown_path


def measure_run(
    folder: str,
    snapshot: Snapshot | None,
    workspace: Workspace,
    seconds_a_pair: float,
    *,
    with_pictures: bool,
) -> tuple[MetricsResult, list[Pictures]]:
    """The figures of the logs in a folder, and the pictures of each theorem in the same order."""
    runs, to_measure = _find_logs(folder)
    workspace.require_output_is_no_input(log_files(runs, to_measure))
    endings, errors = read_endings(runs, to_measure)
    withheld: set[str] = set()
    if snapshot:
        # The logs of a withheld theorem are not even read, so no figure or total can rest on them.
        crashed = [name for ending in endings for name in ending.crashed]
        withheld = withheld_searches(
            snapshot.context, [*(name for _, name in to_measure), *crashed]
        )
        to_measure = [(run, name) for run, name in to_measure if name not in withheld]
        endings = [without_crashes_of(withheld, ending) for ending in endings]
    configurations = tuple(_read_shared_files(run, errors) for run in runs)

    theorems, pictures, total = [], [], len(to_measure)
    workspace.activity = f"Measuring theorem 1 of {total}"
    with closing(WorkerPool()) as pool:
        measured = _measure_theorems(pool, to_measure, seconds_a_pair, with_pictures=with_pictures)
        for done, one in enumerate(measured, 1):
            workspace.activity = f"Measuring theorem {min(done + 1, total)} of {total}"
            if isinstance(one, LogError):
                errors.append(one)
            else:
                theorems.append(one[0])
                pictures.append(one[1])
    result = MetricsResult(
        configuration=configurations,
        runs=tuple(endings),
        caveats=caveats(providers=len(runs)),
        theorems=tuple(theorems),
        withheld_theorems=len(withheld),
        errors=tuple(UnreadLog(shown_path(error.path), error.cause) for error in errors),
        joins=tuple(
            join(snapshot, run.provider, theorems, endings, configuration.blocked)
            for run, configuration in zip(runs, configurations, strict=True)
            if snapshot
        ),
    )
    return result, pictures


def _find_logs(folder: str) -> tuple[list[Run], list[tuple[Run, str]]]:
    """The runs in the folder, and each theorem's name with its run."""
    try:
        runs = runs_in(folder)
        theorems = [(run, name) for run in runs for name in theorems_in(run)]
    except LogError as error:
        raise AtlasError(f"{error.path}: {error.cause}") from None
    if not (theorems or any(records_its_ending(path) for run in runs for path in run.folders)):
        raise AtlasError(
            f"no search logs in {folder}. Expected a folder for each theorem, with files such as "
            "wild_type_history.json or wild_type_mcts_tree.json"
        )
    return runs, theorems


def _read_shared_files(run: Run, errors: list[LogError]) -> SearchConfiguration:
    """A run's configuration. A fault in it or in the goal cache is added to `errors`."""
    configuration = SearchConfiguration(provider=run.provider or NOT_RECORDED)
    try:
        configuration = read_configuration(run)
    except LogError as error:
        errors.append(error)
    try:
        read_goal_cache(run.folder)
    except LogError as error:
        errors.append(error)
    return configuration


def _measure_theorems(
    pool: WorkerPool, theorems: list[tuple[Run, str]], seconds_a_pair: float, *, with_pictures: bool
) -> Iterator[tuple[Theorem, Pictures] | LogError]:
    """Each theorem's figures, in order, or the error that leaves it out of the report."""

    def measure(named: tuple[Run, str]) -> tuple[Theorem, Pictures] | LogError:
        try:
            theorem, graphs, pictures = pool.submit(_read, *named, with_pictures).result()
        except LogError as error:
            return error
        distances = [*_computed_distances(pool, graphs, seconds_a_pair), *theorem.distances]
        distances.sort(key=lambda pair: (pair.a, pair.b))
        compared = set(graphs).union(*((pair.a, pair.b) for pair in distances))
        theorem = replace(theorem, distances=tuple(distances))
        return pool.submit(with_clusters, theorem, sorted(compared)).result(), pictures

    # A thread waits on one theorem at a time, so only a few theorems' graphs are in memory at once.
    threads = ThreadPoolExecutor(CORES + 1)
    try:
        yield from threads.map(measure, theorems)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _computed_distances(
    pool: WorkerPool, graphs: dict[str, Graph], seconds: float
) -> list[Distance]:
    # Many interventions change nothing, so variants with the same graph share their distances.
    first_with: dict[object, str] = {}
    stand_in = {
        name: first_with.setdefault((tuple(graph.labels), frozenset(graph.edges.items())), name)
        for name, graph in graphs.items()
    }
    tasks = {
        frozenset((a, b)): pool.submit(_bounds, graphs[a], graphs[b], seconds)
        for a, b in combinations(first_with.values(), 2)
    }
    distances = []
    for a, b in combinations(sorted(graphs), 2):
        task = tasks.get(frozenset((stand_in[a], stand_in[b])))
        lower, upper = task.result() if task else (0, 0)
        distances.append(Distance(a, b, lower, upper, lower == upper, "computed"))
    return distances


# Tasks for the workers. Each imports its own code, so that the caller loads no networkx or SciPy.


def _read(run: Run, name: str, with_pictures: bool) -> tuple[Theorem, dict[str, Graph], Pictures]:  # noqa: FBT001
    from atlas_lsp.companions.metrics.theorem import read_theorem

    return read_theorem(run, name, with_pictures=with_pictures)


def _bounds(one: Graph, other: Graph, seconds: float) -> tuple[int, int]:
    from atlas_lsp.companions.metrics.distance import distance_bounds

    return distance_bounds(one, other, seconds)

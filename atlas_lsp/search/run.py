"""The metrics of a whole run, with its theorems and their pairs spread over the cores."""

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
from atlas_lsp.search.clusters import clusters
from atlas_lsp.search.distance import distance
from atlas_lsp.search.files import Run, find, read_object
from atlas_lsp.search.picture import Picture
from atlas_lsp.search.theorem import goal_cache, read_theorem
from atlas_lsp.search.wording import CONFIGURATION, NOT_RECORDED
from atlas_lsp.source.values import Json

_CAVEATS = [
    "A basin belongs to this search configuration, and not to the theorem.",
    "With deterministic search a single basin is trivial, since every seed repeats one search.",
    "These figures come after the oracle. They change no score, and prove nothing.",
]
_SEVERAL_PROVIDERS = (
    "The providers' figures are not directly comparable. Possible confounds are shared training "
    "data, architecture and tactic vocabulary."
)
_UNRECORDED = 100
_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

Measured = tuple[Json, dict[str, Picture]]


def context(runs: list[Run], errors: list[LogError]) -> Json:
    """What every report starts with."""
    configurations = []
    for run in runs:
        folders = [run.folder, os.path.dirname(run.folder)] if run.provider else [run.folder]
        recorded: Json = {}
        for path in filter(None, (find(folder, "run_config.json") for folder in reversed(folders))):
            try:
                recorded |= read_object(path)
            except LogError as error:
                errors.append(error)
        try:
            goal_cache(run.folder)
        except LogError as error:
            errors.append(error)
        recorded["provider"] = run.provider or recorded.get("provider")
        configurations.append(
            {
                key: NOT_RECORDED if recorded.get(key) is None else recorded[key]
                for key in CONFIGURATION
            }
        )
    caveats = _CAVEATS + [_SEVERAL_PROVIDERS] * (len(runs) > 1)
    return {"configuration": configurations, "caveats": caveats}


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The solver can print, and would spoil the JSON.
    gc.enable()


@contextmanager
def workers() -> Iterator[Executor]:
    """Enter this before any thread is started: forking after that is not safe."""
    start = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    with ProcessPoolExecutor(min(_CORES, 60), start, _start_worker) as pool:
        try:
            pool.submit(int).result()
            yield pool
        except BaseException:
            for child in multiprocessing.active_children():
                child.terminate()
            raise


def measure(
    pool: Executor, theorems: list[tuple[Run, str]], seconds: float, draw: bool
) -> Iterator[Measured | LogError]:
    """In order. Only a few theorems' graphs are in memory at once."""

    def measure_one(theorem: tuple[Run, str]) -> Measured | LogError:
        try:
            report, graphs, recorded, pictures = pool.submit(read_theorem, *theorem, draw).result()
        except LogError as error:
            return error
        pairs = combinations(sorted(graphs), 2)
        solving = {(a, b): pool.submit(distance, graphs[a], graphs[b], seconds) for a, b in pairs}
        distances = []
        for a, b in sorted([*solving, *recorded]):
            if (a, b) in solving:
                lower, upper = solving[a, b].result()
                bounds: Json = {
                    "lower": lower,
                    "upper": upper,
                    "exact": lower == upper,
                    "source": "computed",
                }
            else:
                known = recorded[a, b]
                bounds = {
                    "lower": None,
                    "upper": _UNRECORDED if known is None else known,
                    "exact": False,
                }
                bounds["source"] = "missing" if known is None else "recorded"
            distances.append({"a": a, "b": b} | bounds)
        names = sorted({*graphs, *(name for pair in recorded for name in pair)})
        return report | {"distances": distances} | clusters(names, distances), pictures

    threads = ThreadPoolExecutor(_CORES + 1)
    try:
        yield from threads.map(measure_one, theorems)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)

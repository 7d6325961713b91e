"""Spares a test the start of worker processes, each of which has to import networkx and SciPy."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from atlas_lsp.companions.metrics import measure, openings, theorem


class PoolOfOneThread(ThreadPoolExecutor):
    """Stands in for `WorkerPool`. Tasks and their results are still pickled."""

    def __init__(self):
        super().__init__(1)
        # A new worker process starts with these empty.
        theorem._kept_goal_cache.cache_clear()
        openings._first_tactic.cache_clear()

    def submit(self, function, *arguments):
        return super().submit(_as_a_worker, pickle.dumps((function, arguments)))

    def close(self):
        self.shutdown(cancel_futures=True)


def _as_a_worker(task):
    function, arguments = pickle.loads(task)
    try:
        answer = function(*arguments)
    except Exception as error:
        raise pickle.loads(pickle.dumps(error)) from None
    return pickle.loads(pickle.dumps(answer))


@pytest.fixture(autouse=True)
def quick_workers(monkeypatch):
    """Import this into a module whose tests need no real worker."""
    monkeypatch.setattr(measure, "WorkerPool", PoolOfOneThread)

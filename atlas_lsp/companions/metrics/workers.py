"""A pool of worker processes that any thread or script can start."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from typing import TypeVar

from atlas_lsp.workspace.worker import Worker

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class WorkerPool:
    """Up to a process for each core, started as they are needed. Close it to end them all."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CORES)  # Each thread waits on a worker of its own.
        self._workers: dict[int, Worker] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Calls a function in a worker. The future raises `BrokenExecutor` if any worker dies."""
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        """Ends the workers at once, even in the middle of a task."""
        self._stop_workers()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            worker.close()

    def _stop_workers(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._workers.values():
            worker.stop()

    def _call(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        try:
            return self._own_worker().call(function, *arguments)
        except BrokenExecutor:
            self._stop_workers()  # The caller may be waiting for another task, which can take long.
            raise

    def _own_worker(self) -> Worker:
        with self._lock:
            if self._is_closed:
                raise BrokenExecutor
            if (thread := threading.get_ident()) not in self._workers:
                self._workers[thread] = Worker(is_silent=True)
            return self._workers[thread]

"""Worker processes that any thread or script can start, and that never outlive it.

`multiprocessing` does not serve a library: forking is unsafe once there are threads, as in a
notebook, and spawning runs the caller's script again unless it has a `__main__` guard.
"""

import ctypes
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_PR_SET_PDEATHSIG = 1  # Asks Linux for a signal when the thread that started this process ends.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PACKAGE_PARENT = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4))


class WorkerPool:
    """Up to a process for each core, started as they are needed. Close it to end them all."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CORES)  # Each thread waits on a worker of its own.
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Calls a function in a worker. The future raises `BrokenExecutor` if any worker dies."""
        return self._threads.submit(self._call, function, arguments)

    def close(self) -> None:
        """Ends the workers at once, even in the middle of a task."""
        self._kill_workers()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            with suppress(OSError), worker:  # Closing its pipes fails if a task was half sent.
                worker.wait()

    def _kill_workers(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._workers.values():
            worker.kill()

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        try:
            worker = self._own_worker()
            assert worker.stdin and worker.stdout
            pickle.dump((function, arguments), worker.stdin)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._kill_workers()  # The caller may be waiting for another task, which can take long.
            raise BrokenExecutor from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _own_worker(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise BrokenExecutor
            if (thread := threading.get_ident()) not in self._workers:
                # An empty entry is the working folder, whose files must not shadow a module.
                path = [*filter(None, sys.path), _PACKAGE_PARENT]
                self._workers[thread] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, *path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            return self._workers[thread]


def serve() -> None:
    """Runs in a worker: answers each task on standard input with its result or its exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # What Ctrl-C means is for the parent to say.
    if sys.platform == "linux":  # The thread below cannot run while native code holds the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    gc.set_threshold(50_000)  # A large log is many objects, and none of them is garbage yet.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The solver can print, which would spoil an answer.
    tasks: SimpleQueue[Any] = SimpleQueue()

    def read_tasks() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:  # The input ends when the parent does, even if it was killed.
            os._exit(1)

    threading.Thread(target=read_tasks, daemon=True).start()
    while True:
        function, arguments = tasks.get()
        try:
            answer = function(*arguments)
        except Exception as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()

"""Worker processes that never outlive the command, however it ends."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_MOST_WORKERS = 60  # Windows refuses a much larger pool.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_PR_SET_PDEATHSIG = 1  # Asks Linux for a signal when the parent ends.


@contextmanager
def worker_pool() -> Iterator[Executor]:
    """A process for each core. Enter it before any thread starts: forking after that is unsafe."""
    # A spawned worker starts as `python -c`, which would import from the user's working folder.
    os.environ["PYTHONSAFEPATH"] = "1"
    context = multiprocessing.get_context(_START_METHOD)
    pool = ProcessPoolExecutor(min(CORES, _MOST_WORKERS), context, _start_worker, (_START_METHOD,))
    try:
        pool.submit(int).result()  # The first task makes the pool fork, so give it one now.
        yield pool
    except BaseException:
        # A shutdown would wait for every distance that is being solved, or for half an answer.
        for child in multiprocessing.active_children():
            child.kill()
        raise
    pool.shutdown()


def _start_worker(method: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends it.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A fork inherits the parent's handler.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # That thread cannot run while native code holds the GIL. The signal comes when the parent's
    # thread ends, and only forks are all made by the main one.
    if sys.platform == "linux" and method == "fork":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # The solver can print, and would spoil the JSON.
    gc.enable()  # The command line turns it off, but a worker's graphs are short-lived.


def _end_with_parent() -> None:
    """A parent that is killed cannot end its workers, so each watches for that."""
    parent = multiprocessing.parent_process()
    assert parent, "this runs in a worker"
    parent.join()
    os._exit(1)

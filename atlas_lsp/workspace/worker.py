"""A process that calls functions for this one. It can be stopped, and never outlives this one.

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
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar, cast

from atlas_lsp.errors import log_bug

if TYPE_CHECKING:
    from atlas_lsp.engine.context import Question

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1  # Asks Linux for a signal when the thread that started this process ends.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PACKAGE_PARENT = os.path.abspath(os.path.join(__file__, *[os.pardir] * 3))


class Worker:
    """A process that makes one call at a time. The thread that starts it must outlive its use."""

    def __init__(self, *, is_silent: bool) -> None:
        # An empty entry is the working folder, whose files must not shadow a module.
        path = [*filter(None, sys.path), _PACKAGE_PARENT]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if is_silent else None,
        )
        self.pid = self._process.pid

    @property
    def is_alive(self) -> bool:
        """Whether it can take another call."""
        return self._process.poll() is None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Gives a function's result, or raises its error. Raises `BrokenExecutor` if stopped."""
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.close()
            raise BrokenExecutor from None
        if isinstance(answer, Exception):
            raise answer
        return cast(T, answer)

    def stop(self) -> None:
        """Ends the process, even in the middle of a call. Any thread may do this."""
        self._process.kill()

    def close(self) -> None:
        """Ends the process and closes its pipes. No other thread may be in a call."""
        with suppress(OSError), self._process:  # Closing fails if a call was half sent.
            self.stop()


def solve(question: "Question[Any]") -> object:
    """Runs in a worker: answers a question. A bug is logged here, where its place is known."""
    try:
        return question.solve()
    except Exception as error:
        log_bug(error)
        return question.if_failed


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

"""A process that solves slow questions, so that they cost an edit nothing and can be stopped."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

from atlas_lsp.engine.context import Question
from atlas_lsp.server.parent import end_with
from atlas_lsp.workspace.errors import log_bug

_LOWEST_PRIORITY = 19


class Worker:
    """A process that solves one question at a time. It ends with the server, however that ends."""

    def __init__(self) -> None:
        # It imports from where the server does, and not from the user's working folder.
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path},
        )

    @property
    def is_alive(self) -> bool:
        """Whether it can take another question."""
        return self._process.poll() is None

    def solve(self, question: Question[Any]) -> object:
        """Waits for the answer to a question. None if the process is stopped, or dies."""
        process = self._process
        assert process.stdin and process.stdout
        try:
            pickle.dump(question, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            process.kill()
            process.communicate()
            return None

    def stop(self) -> None:
        """Ends the process in the middle of its question. Any thread may call this."""
        self._process.kill()


def _work(server: int) -> None:
    end_with(server)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(_LOWEST_PRIORITY)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # The solver can print.
    with suppress(EOFError, BrokenPipeError):
        while True:
            question = pickle.load(sys.stdin.buffer)
            try:
                answer = question.solve()
            except Exception as error:
                log_bug(error)
                answer = question.if_failed
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _work(int(sys.argv[1]))
    os._exit(0)

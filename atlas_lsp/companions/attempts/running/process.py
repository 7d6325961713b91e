"""One Lean process that runs the driver, under a clock and a cap on its memory."""

import json
import mmap
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from atlas_lsp.errors import AtlasError
from atlas_lsp.text.values import Json

# The limit on work that is no card's: imports, a command of the file, or the kernel's second check.
PATIENCE_SECONDS = 1200
_WATCH_SECONDS = 0.2
_LONGEST_LINE = 1 << 16

Ending = Literal["clock", "memory", "crash"]


class Ended(Exception):
    """Lean was ended, or crashed, before it answered. `line` is the last that it reached."""

    def __init__(self, why: Ending, line: int | None) -> None:
        self.why = why
        self.line = line


class Stopped(Exception):
    """The whole run is being stopped."""


class LeanProcess:
    """Takes one request at a time. Lean ends by itself if this process does."""

    def __init__(
        self,
        words: list[str],
        environment: Mapping[str, str],
        folder: str,
        megabytes: int,
        stop: threading.Event,
    ) -> None:
        self._most_bytes = megabytes << 20
        self._stop = stop
        self._key = os.urandom(12).hex()
        self._replies = queue.SimpleQueue[Json | None]()
        # In a session of its own, Ctrl-C does not reach it, and so cannot pass for a crash.
        self._process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        key, output = self._key.encode(), self._process.stdout
        assert output
        with output:
            while line := output.readline(_LONGEST_LINE):
                if line.startswith(key):
                    with suppress(ValueError):
                        self._replies.put(json.loads(line[len(key) :]))
        self._replies.put(None)

    def ask(self, request: Json, seconds: float = PATIENCE_SECONDS) -> Json:
        """The driver's answer. Raises `Ended` if there is none, and the process is then useless."""
        text = json.dumps(request | {"key": self._key}, ensure_ascii=False)
        assert self._process.stdin
        with suppress(OSError):  # It has crashed, as the end of its output will show.
            self._process.stdin.write(f"{text}\n".encode(errors="replace"))
            self._process.stdin.flush()
        deadline, line = time.monotonic() + seconds, None
        while not self._stop.is_set():
            try:
                reply = self._replies.get(timeout=_WATCH_SECONDS)
            except queue.Empty:
                if time.monotonic() > deadline:
                    raise Ended("clock", line) from None
                if _private_bytes(self._process.pid) > self._most_bytes:
                    raise Ended("memory", line) from None
                continue
            if reply is None:
                raise Ended(self._why_it_ended(), line)
            if reply["answer"] != "working":
                return reply
            deadline, line = time.monotonic() + PATIENCE_SECONDS, reply.get("line")
        raise Stopped

    def _why_it_ended(self) -> Ending:
        status = self._process.wait()
        if sys.platform != "win32":
            if -status in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                raise AtlasError("Lean was told to stop. Run the command again to go on")
            if -status == signal.SIGKILL:  # As the system does when it has no memory left.
                return "memory"
        return "crash"

    def close(self) -> None:
        """Ends Lean, and any solver that it started."""
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()


def _private_bytes(pid: int) -> int:
    """A process's memory, less the libraries that it maps. It is 0 where that cannot be told."""
    try:
        with open(f"/proc/{pid}/statm", encoding="ascii") as file:
            _, resident, shared, *_ = map(int, file.read().split())
        return (resident - shared) * mmap.PAGESIZE
    except OSError:
        pass
    with suppress(OSError, ValueError):
        asked = subprocess.run(
            ["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, check=False
        )
        return int(asked.stdout) << 10
    return 0

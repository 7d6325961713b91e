"""Side threads: one ends the server with its parent, one shows progress while it is busy."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types

from atlas_lsp.server.transport import Transport

_TICK_SECONDS = 0.25
_PATIENCE_SECONDS = 1.0


def end_with(process: int) -> None:
    """An id that is dead from the start belongs to another machine or container."""
    was_parent = os.getppid() == process

    def watch() -> None:
        while _is_alive(process) and (not was_parent or os.getppid() == process):
            time.sleep(_TICK_SECONDS)
        os._exit(1)

    if process > 0 and _is_alive(process):
        threading.Thread(target=watch, daemon=True).start()


def _is_alive(process: int) -> bool:
    if sys.platform == "win32":  # There, os.kill with any signal ends the process.
        import ctypes

        kernel, synchronize, still_running = ctypes.windll.kernel32, 0x100000, 0x102
        handle = kernel.OpenProcess(synchronize, False, process)
        alive = bool(handle) and kernel.WaitForSingleObject(handle, 0) == still_running
        kernel.CloseHandle(handle)
        return alive
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    return True


class Progress:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._work: tuple[str, float, threading.Event] | None = None

    def enable(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    @contextmanager
    def during(self, message: str) -> Iterator[None]:
        done = threading.Event()
        self._work = message, time.monotonic(), done
        try:
            yield
        finally:
            self._work = None
            done.set()

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            work = self._work
            if work and time.monotonic() - work[1] > _PATIENCE_SECONDS:
                self._show(*work)

    def _show(self, message: str, began: float, done: threading.Event) -> None:
        token = f"atlas-lsp/{began}"
        transport = self._transport
        agreed = transport.ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token})
        if not agreed.wait(5):
            done.wait()
            return
        begin = {"kind": "begin", "title": "Checking atlas", "message": message}
        transport.notify(types.PROGRESS, {"token": token, "value": begin})
        done.wait()
        transport.notify(types.PROGRESS, {"token": token, "value": {"kind": "end"}})

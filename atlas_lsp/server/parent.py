"""Ends the server when the editor that started it is gone."""

import os
import sys
import threading
import time

_TICK_SECONDS = 0.25


def end_with(process: int) -> None:
    """Ends this process when another one ends.

    A process that is not alive at the start is taken to be on another machine, and is ignored.
    """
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
        handle = kernel.OpenProcess(synchronize, 0, process)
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

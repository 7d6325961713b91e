"""Reads files from disk, and caches each file until it changes."""

import os
import stat

from atlas_lsp.text.file import MAX_BYTES, File, decode, oversized
from atlas_lsp.workspace.paths import comparable

# A file's inode, size and times, which show whether it has changed. None means that it is absent.
Stamp = tuple[int, ...] | None
DANGLING: Stamp = ()  # A link to nothing.
_FAILED: Stamp = (0,)

_NOT_FILES = [
    (stat.S_ISDIR, "a folder"),
    (stat.S_ISFIFO, "a pipe"),
    (stat.S_ISSOCK, "a socket"),
]


class Disk:
    """Reads files for any thread. An unchanged file is the same `File` object each time."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Stamp, File]] = {}

    def read(self, path: str) -> tuple[Stamp, File | None]:
        """The state of a path, and the file there if there is one."""
        key, stamp = comparable(path), _FAILED
        try:
            status = os.stat(path)
            stamp, kept = _stamp(status), self._kept.get(key)
            if kept is None or kept[0] != stamp:
                kept = self._kept[key] = stamp, _load(path, status)
            return kept
        except (FileNotFoundError, NotADirectoryError):
            self.forget(key)
            return None, None
        except (OSError, ValueError) as error:
            return stamp, File("", failure=cause(error))

    def paths(self) -> list[str]:
        """The path of every file that has been read."""
        return list(self._kept)

    def forget(self, key: str) -> None:
        """Makes the next `read` go to disk, for a change too quick for timestamps to show."""
        self._kept.pop(key, None)


def stamp_of(path: str) -> Stamp:
    """The state of a path now, as `Disk.read` would give it."""
    try:
        return _stamp(os.stat(path))
    except (FileNotFoundError, NotADirectoryError):
        return DANGLING if os.path.islink(path) else None
    except (OSError, ValueError):
        return _FAILED


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def still_holds(path: str, file: File) -> bool:
    """Whether a path holds exactly this file's bytes, whatever its timestamps say."""
    now = Disk().read(path)[1]
    return now is not None and now.data == file.data


def cause(error: Exception) -> str:
    """The system's reason for a failure, as a clause."""
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text[:1].lower() + text[1:]


def _load(path: str, status: os.stat_result) -> File:
    if not stat.S_ISREG(status.st_mode):
        kind = next((name for test, name in _NOT_FILES if test(status.st_mode)), "a device")
        return File("", failure=f"it is {kind}, not a regular file")
    if status.st_size > MAX_BYTES:
        return oversized(status.st_size)
    with open(path, "rb", opener=_without_blocking) as file:
        data = file.read(status.st_size + 1)
        if len(data) > status.st_size:  # It is growing.
            data += file.read(MAX_BYTES + 1 - len(data))
    return oversized(len(data)) if len(data) > MAX_BYTES else decode(data)


def _without_blocking(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))

"""Reads files, and keeps each until it changes."""

import os
import stat

from atlas_lsp.source.file import MAX_BYTES, File, decode, oversized
from atlas_lsp.workspace.errors import AtlasError

Stamp = tuple[int, ...]

_KINDS = [
    (stat.S_ISDIR, "a folder"),
    (stat.S_ISFIFO, "a pipe"),
    (stat.S_ISSOCK, "a socket"),
]


class Disk:
    """An unchanged file is the same `File` object each time, so its digest is computed once."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Stamp, File]] = {}

    def read(self, path: str) -> File | None:
        """None if there is no such file."""
        try:
            status = os.stat(path)
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if path not in self._kept or self._kept[path][0] != stamp:
                self._kept[path] = stamp, _load(path, status)
            return self._kept[path][1]
        except (FileNotFoundError, NotADirectoryError):
            self.forget(path)
            return File("", failure="it is a link to nothing") if os.path.islink(path) else None
        except (OSError, ValueError) as error:
            return File("", failure=cause(error))

    def forget(self, path: str) -> None:
        """For a change too quick for the file's timestamps to show."""
        self._kept.pop(path, None)


def cause(error: Exception) -> str:
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return text[:1].lower() + text[1:]


def _load(path: str, status: os.stat_result) -> File:
    if not stat.S_ISREG(status.st_mode):
        kind = next((name for test, name in _KINDS if test(status.st_mode)), "a device")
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


def write_atomically(path: str, data: bytes) -> None:
    """A reader sees the old file or the new one, and a failure leaves the old one whole."""
    real = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    draft = os.path.join(os.path.dirname(real), f".atlas-lsp-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(real):
                os.chmod(draft, stat.S_IMODE(os.stat(real).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, real)
    except OSError as error:
        raise AtlasError(f"{path} cannot be written: {cause(error)}") from None
    finally:
        if os.path.lexists(draft):
            os.remove(draft)

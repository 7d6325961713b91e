"""Writes files so that a failure, a full disk or a signal leaves them as they were."""

import os
import shutil
import signal
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from atlas_lsp.workspace.disk import cause
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.paths import shown_path

_ENDING_SIGNALS = ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")


def write_atomically(path: str, data: bytes) -> None:
    """Replaces a file, so that a reader sees the old or the new, and a failure leaves the old."""
    if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
        with open(path, "wb") as stream:
            stream.write(data)
    else:
        write_together({path: data})


def write_together(files: Mapping[str, bytes]) -> None:
    """Writes all of these files or none, and makes their folders if need be.

    Each is first written in full beside its place, which is where a full disk would show.
    """
    path = ""
    with _signals_held_back(), ExitStack() as tidy, ExitStack() as undo:
        try:
            drafts = {}
            for path, data in files.items():
                _require_writable(path)
                _make_folder(os.path.dirname(os.path.realpath(path)), undo)
                drafts[path] = _draft(os.path.realpath(path), data, undo)
            for number, (path, draft) in enumerate(drafts.items(), 1):
                real = os.path.realpath(path)
                if not os.path.exists(real):
                    undo.callback(_remove, real)
                elif number < len(drafts):  # A later one could still fail.
                    with open(real, "rb") as old:
                        kept = _draft(real, old.read(), tidy)
                    undo.callback(_restore, kept, real)
                os.replace(draft, real)
        except OSError as error:
            raise AtlasError(f"{shown_path(path)} cannot be written: {cause(error)}") from None
        undo.pop_all()


@contextmanager
def _signals_held_back() -> Iterator[None]:
    """Lets a request to end the process wait until the files are whole."""
    caught: list[int] = []
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    usual = {one: signal.signal(one, lambda number, _: caught.append(number)) for one in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
        for number in caught:
            signal.raise_signal(number)


def _require_writable(path: str) -> None:
    """Replacing a file needs no right to write it, and root has every right, so this asks."""
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise AtlasError(f"{shown_path(path)} is read-only, so nothing was written")


def _make_folder(folder: str, undo: ExitStack) -> None:
    if not os.path.lexists(folder):
        _make_folder(os.path.dirname(folder), undo)
        os.mkdir(folder)
        undo.callback(_remove, folder)


def _draft(real: str, data: bytes, cleanup: ExitStack) -> str:
    """Writes a file beside `real`, with its owner and permissions, and gives its path."""
    draft = os.path.join(os.path.dirname(real), f".atlas-lsp-{os.urandom(6).hex()}.tmp")
    cleanup.callback(_remove, draft)
    with open(draft, "xb") as file:
        if os.path.exists(real):
            _copy_owner(real, draft)
            shutil.copystat(real, draft)
        file.write(data)
        file.flush()
        os.utime(draft)
        os.fsync(file.fileno())
    return draft


def _copy_owner(real: str, draft: str) -> None:
    """Only root can give a file away, but a member of its group can keep the group."""
    status = os.stat(real)
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, status.st_gid)


def _restore(kept: str, real: str) -> None:
    with suppress(OSError):
        os.replace(kept, real)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.rmdir(path) if os.path.isdir(path) else os.remove(path)

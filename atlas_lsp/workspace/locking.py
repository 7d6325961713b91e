"""Locks on folders, which the system itself releases when their process ends.

They keep out other threads as well as other processes, and put no file in the folder.
"""

import errno
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress

_NO_LOCKS_HERE = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.EBADF)
_SPARE_DESCRIPTORS = 128

Identity = tuple[int, int]  # A folder's device and inode, which all its names share.


class _Held(threading.local):
    """The folders that this thread has locked."""

    def __init__(self) -> None:
        self.folders: set[Identity] = set()


_HELD = _Held()


def is_held(folder: str) -> bool:
    """Whether this thread has locked a folder."""
    try:
        return _identity(folder) in _HELD.folders
    except OSError:
        return False


@contextmanager
def folders_locked(folders: Iterable[str], on_wait: Callable[[str], None]) -> Iterator[None]:
    """Locks these folders, and calls `on_wait` with each one that must be waited for.

    Raises `FileNotFoundError` if one of them is absent, or is removed during the wait.
    """
    wanted = {_identity(folder): folder for folder in folders}
    _allow_descriptors(len(wanted))
    with ExitStack() as locks:
        # Every process takes its locks in the same order, which prevents deadlock.
        for identity in sorted(wanted.keys() - _HELD.folders):
            folder = wanted[identity]
            opened = locks.enter_context(_lock(folder, on_wait))
            if opened != _identity(folder):
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), folder)
            _HELD.folders.add(opened)
            locks.callback(_HELD.folders.discard, opened)
        yield


def _identity(folder: str | int) -> Identity:
    status = os.stat(folder)
    return status.st_dev, status.st_ino


if sys.platform == "win32":
    import msvcrt
    import tempfile
    import time

    @contextmanager
    def _lock(folder: str, on_wait: Callable[[str], None]) -> Iterator[Identity]:
        """Windows cannot lock a folder, so an empty file in the temporary folder stands for it."""
        device, inode = _identity(folder)
        path = os.path.join(tempfile.gettempdir(), f"atlas-lsp-{device:x}-{inode:x}.lock")
        with open(path, "ab") as file:
            if not _try_lock(file.fileno()):
                on_wait(folder)
                while not _try_lock(file.fileno()):
                    time.sleep(0.05)
            try:
                yield device, inode
            finally:
                msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

    def _allow_descriptors(number: int) -> None:
        """Does nothing, since Windows already lets a process open thousands of files."""

else:
    import fcntl
    import resource

    @contextmanager
    def _lock(folder: str, on_wait: Callable[[str], None]) -> Iterator[Identity]:
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait(folder)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            except OSError as error:
                # Some network disks have no locks. A writer still looks for changes at the end.
                if error.errno not in _NO_LOCKS_HERE:
                    raise
            yield _identity(descriptor)
        finally:
            with suppress(OSError):  # Closing is not enough if a fork has a copy.
                fcntl.flock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)

    def _allow_descriptors(number: int) -> None:
        """Raises the limit on open files if needed, since each atlas's lock is an open file."""
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft != resource.RLIM_INFINITY and number > max(soft - _SPARE_DESCRIPTORS, 1):
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (number + _SPARE_DESCRIPTORS, hard))

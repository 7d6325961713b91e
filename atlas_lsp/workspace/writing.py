"""Writes files so that no failure, signal or second writer loses anything.

A writer reads the atlas, works out its files and calls `write_together`, all inside `locked`.
Any thread may do so.
"""

import os
import shutil
import signal
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.errors import AtlasError
from atlas_lsp.text.display import printable, series
from atlas_lsp.workspace import journal
from atlas_lsp.workspace.disk import cause
from atlas_lsp.workspace.locking import folders_locked, is_held
from atlas_lsp.workspace.paths import shown_path

_MOST_TRIES = 100

Tell = Callable[[str], None]  # Takes a sentence for the user.


@contextmanager
def locked(
    *atlases: str, tell: Tell = lambda _: None, starts_over: bool = False
) -> Iterator[list[str]]:
    """Keeps other writers out of these atlases, after waiting for any that is there.

    A write that was stopped halfway is completed first, and the atlases in which that was done are
    yielded. If it cannot be, this raises `AtlasError`, unless the caller `starts_over` and so
    writes what is missing. An absent folder is made, and is removed again if it stays empty.
    """
    for atlas in atlases:
        require_folder_or_nothing(atlas)
    new = [atlas for atlas in atlases if not is_held(atlas)]
    with ExitStack() as stack:
        try:
            _lock(new, tell, stack)
            completed = [one for one in new if _complete(one, tell, starts_over=starts_over)]
        except OSError as error:
            raise _failure(error.filename or new[0], error) from None
        yield completed


def require_folder_or_nothing(path: str) -> None:
    """Raises `AtlasError` if a path holds anything else. It looks once, since writers race."""
    try:
        mode = os.lstat(path).st_mode
    except (OSError, ValueError):
        return
    if not (stat.S_ISDIR(mode) or (stat.S_ISLNK(mode) and os.path.isdir(path))):
        raise AtlasError(f"{path} is not a folder")


def _lock(atlases: list[str], tell: Tell, stack: ExitStack) -> None:
    def on_wait(folder: str) -> None:
        tell(f"Waiting for another command that writes to {printable(shown_path(folder))}.")

    made: list[str] = []
    # Atlases can share a file through a link, so the folder that really holds it is locked too.
    own = [os.path.join(atlas, name) for atlas in atlases for name in KIND_OF_FILE]
    targets = {os.path.dirname(os.path.realpath(path)) for path in filter(os.path.islink, own)}
    folders, linked = list(map(os.path.realpath, atlases)), list(filter(os.path.isdir, targets))
    for tries_left in reversed(range(_MOST_TRIES)):
        try:
            for folder in folders:
                _make_folder(folder, made)
            stack.enter_context(folders_locked([*folders, *linked], on_wait))
            break
        except FileNotFoundError:  # The writer before this one made the folder, and then failed.
            if not tries_left:
                raise
    stack.callback(_remove_if_empty, made)


def _complete(atlas: str, tell: Tell, *, starts_over: bool) -> bool:
    """Finishes a write that was stopped, if there is one, and clears what it left."""
    pending, overtaken = journal.leftover_in(atlas)
    stopped = f"earlier write to {printable(shown_path(atlas))} was stopped halfway"
    if overtaken:
        why = f"{stopped} and cannot be completed, as {series(overtaken)} changed since"
        if not starts_over:
            raise AtlasError(
                f"an {why}. If it was an import, run that again. Otherwise delete "
                f"{shown_path(journal.journal_of(atlas))}"
            )
        tell(f"An {why}. That change is kept. If the write was another import, run it again.")
        pending = []
    for path in [os.path.join(atlas, name) for name in pending]:
        os.replace(journal.draft_of(path), os.path.realpath(path))
    if pending:
        tell(f"An {stopped}, and is now complete.")
    journal.clear(atlas)
    return bool(pending)


def write_together(files: Mapping[str, bytes]) -> None:
    """Writes all of these atlas files or none. If it is killed, the next writer completes it.

    Each file is first written in full as a draft, so a full disk fails before anything is replaced.
    """
    by_atlas: dict[str, dict[str, bytes]] = {}
    for path, data in files.items():
        by_atlas.setdefault(os.path.dirname(path) or os.curdir, {})[path] = data
    path = ""
    with locked(*by_atlas), _signals_deferred(), ExitStack() as tidy, ExitStack() as undo:
        try:
            for path, data in files.items():
                _require_writable(path)
                _draft(journal.draft_of(path), data, path, tidy)
            for atlas, its_files in by_atlas.items():
                if len(its_files) > 1:  # One rename cannot be stopped halfway.
                    path = journal.journal_of(atlas)
                    _draft(path, journal.journal_for(its_files), None, tidy)
            for number, path in enumerate(files, 1):
                real = os.path.realpath(path)
                if not os.path.exists(real):
                    undo.callback(_remove, real)
                elif number < len(files):  # A later one could still fail.
                    with open(real, "rb") as old:
                        _draft(journal.backup_of(path), old.read(), path, tidy)
                    undo.callback(_restore, journal.backup_of(path), real)
                os.replace(journal.draft_of(path), real)
        except OSError as error:
            raise _failure(path, error) from None
        undo.pop_all()


def write_report(path: str, data: bytes) -> None:
    """Replaces a file that is no part of an atlas. A reader sees the old one or the new one."""
    if os.path.exists(path) and not os.path.isfile(path):  # Such as /dev/stdout.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    real = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(real), f".atlas-lsp-{os.urandom(6).hex()}.tmp")
    made: list[str] = []
    with _signals_deferred(), ExitStack() as tidy:
        try:
            _require_writable(path)
            tidy.callback(_remove_if_empty, made)
            _make_folder(os.path.dirname(real), made)
            _draft(draft, data, real, tidy)
            os.replace(draft, real)
        except OSError as error:
            raise _failure(path, error) from None


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Delays signals that would end the process until the files are whole, in this thread only."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    ending = signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, ending)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _failure(path: str, error: OSError) -> AtlasError:
    return AtlasError(f"{shown_path(path)} cannot be written: {cause(error)}")


def _require_writable(path: str) -> None:
    """Refuses a read-only file, which a rename would replace and which root could write."""
    if os.path.exists(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise AtlasError(
            f"{shown_path(path)} is read-only, so nothing was written. Make it writable"
        )


def _make_folder(folder: str, made: list[str]) -> None:
    """Makes a folder and those above it. `made` gets the ones that were absent, outermost first."""
    if not os.path.lexists(folder) and folder != os.path.dirname(folder):
        _make_folder(os.path.dirname(folder), made)
        with suppress(FileExistsError):  # Another writer was quicker.
            os.mkdir(folder)
            made.append(folder)


def _remove_if_empty(folders: list[str]) -> None:
    for folder in reversed(folders):
        with suppress(OSError):
            os.rmdir(folder)


def _draft(draft: str, data: bytes, like: str | None, tidy: ExitStack) -> None:
    """Writes a new file through to the disk, with the owner and permissions of the file `like`."""
    with open(draft, "xb") as file:
        tidy.callback(_remove, draft)
        if like and os.path.exists(like):
            _copy_owner(like, draft)
            shutil.copystat(like, draft)
        file.write(data)
        file.flush()
        os.utime(draft)
        os.fsync(file.fileno())


def _copy_owner(real: str, draft: str) -> None:
    """Gives the draft the real file's owner and group, as far as this user is allowed to."""
    status = os.stat(real)
    for owner in (-1, status.st_uid) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(draft, owner, status.st_gid)


def _restore(kept: str, real: str) -> None:
    with suppress(OSError):
        os.replace(kept, real)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)

"""Comparing, resolving and showing paths."""

import os
import sys
import unicodedata
from collections.abc import Callable, Iterator

_MOST_LINKS = 40  # As many as Linux follows.


def ancestors(folder: str) -> Iterator[str]:
    """The folder itself, then each above it."""
    while True:
        yield folder
        folder, below = os.path.dirname(folder), folder
        if folder == below:
            return


def comparable(path: str) -> str:
    """Normalises a path, so that names which the system treats as the same compare equal.

    Windows ignores letter case, and gives the target of a link a prefix. macOS ignores the Unicode
    form, which an editor and the disk often disagree on.
    """
    if sys.platform == "darwin":
        return unicodedata.normalize("NFC", path)
    return os.path.normcase(path.replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\"))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or is below it, as the system compares names."""
    path, folder = comparable(path), comparable(folder)
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def key_of(path: str) -> str:
    """A path's key: the normal form by which it is compared and looked up.

    Links in the folders above are resolved. A path that is itself a link keeps a key of its own.
    """
    folder, name = os.path.split(os.path.abspath(path))
    return comparable(os.path.join(os.path.realpath(folder), name))


def link_trail(path: str, real_folder: Callable[[str], str] = os.path.realpath) -> list[str]:
    """`path`, each link that it leads through, and last the place where it ends."""
    trail = [path]
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        path = os.path.join(real_folder(folder), name)
        if path != trail[-1]:
            trail.append(path)
        try:
            path = os.path.join(os.path.dirname(path), os.readlink(path))
        except (OSError, ValueError):
            break
    return trail


def repository_of(path: str) -> str | None:
    """The top of the git work tree that holds an absolute path."""
    return next((f for f in ancestors(path) if os.path.exists(os.path.join(f, ".git"))), None)


def shown_path(path: str) -> str:
    """A path for people: relative to the working folder, with forward slashes."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except (ValueError, OSError):  # On another drive, or the working folder is gone.
        return path.replace(os.sep, "/")

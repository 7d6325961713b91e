"""Lists the files below a folder of sources."""

import errno
import os
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.workspace.disk import cause
from atlas_lsp.workspace.paths import is_within

# No other file is ever opened because an atlas points to it.
SOURCE_SUFFIXES = (".lean", ".json", ".jsonl", ".ndjson", ".csv", ".tsv")
PASSED_OVER = frozenset((".lake", ".git", ".venv", "node_modules", "__MACOSX"))
MAX_ENTRIES = 250_000  # Files and folders below one import.


class Walked(NamedTuple):
    """What is below a folder. Files and faults go by their paths from it, with forward slashes.

    Attributes:
        files: In sorted order.
        faults: The folders that could not be listed, each with the cause.
        roots: The real path of the folder, and of each folder that a link in it leads to.
        empty: The folders with nothing in them.
        dangling: The links to nothing, except those that have the name of a file of statements.
    """

    files: list[str]
    faults: list[tuple[str, str]]
    roots: list[str]
    empty: list[str]
    dangling: list[str]

    def sources(self) -> list[str]:
        """The files that may hold statements."""
        return list(filter(may_be_source, self.files))


@lru_cache(maxsize=1 << 14)  # Each check asks it of every source again.
def may_be_source(path: str) -> bool:
    """Whether a file's name is that of a Lean file or of a file of rows."""
    return path.lower().endswith(SOURCE_SUFFIXES) and not is_litter(os.path.basename(path))


def is_outside_source(path: str) -> bool:
    """Whether a file may hold statements, and by its name is no part of any atlas."""
    return may_be_source(path) and os.path.basename(path) not in KIND_OF_FILE


def is_litter(name: str) -> bool:
    """Whether a file is the metadata that macOS puts beside a real one, or a lock of Emacs."""
    return name.startswith(("._", ".#"))


def path_below(path: str, folder: str) -> str | None:
    """The path from a folder to something that a walk of it would reach. None if it would not."""
    start = os.path.join(folder, "")
    steps = path[len(start) :].split(os.sep) if path.startswith(start) else None
    return "/".join(steps) if steps and PASSED_OVER.isdisjoint(steps) else None


def walk_below(top: str) -> Walked:
    """All that is below a folder. Links are followed last, and no folder is read twice."""
    real_top = os.path.realpath(top)
    found, seen, entries = Walked([], [], [real_top], [], []), set(), 0
    # Each folder's name with a last slash, and its real path.
    pending: list[tuple[str, str]] = [("", real_top)]
    links: list[tuple[str, str]] = []
    while pending or links:
        name, real = pending.pop() if pending else links.pop(0)
        if real in seen or (name and is_within(real_top, real)):
            continue
        seen.add(real)
        if not is_within(real, found.roots[-1]):
            found.roots.append(real)
        try:
            with os.scandir(real) as listing:
                inside = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            found.faults.append((name.rstrip("/"), cause(error)))
            continue
        if (entries := entries + len(inside)) > MAX_ENTRIES:
            why = f"it holds more than the limit of {MAX_ENTRIES:,} files and folders"
            return Walked([], [("", why)], [real_top], [], [])
        if name and not inside:
            found.empty.append(name.rstrip("/"))
        for entry in inside:
            if entry.name in PASSED_OVER or is_litter(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{name}{entry.name}/", entry.path))
            elif entry.is_symlink() and (os.path.isdir(entry) or is_looping_folder(entry.path)):
                links.append((f"{name}{entry.name}/", os.path.realpath(entry.path)))
            elif entry.is_symlink() and not (may_be_source(entry.name) or os.path.exists(entry)):
                found.dangling.append(name + entry.name)
            else:
                found.files.append(name + entry.name)
    found.files.sort()
    return found


def is_looping_folder(path: str) -> bool:
    """Whether a path is a loop of links, and by its name no file of statements."""
    try:
        os.stat(path)
    except OSError as error:
        return error.errno == errno.ELOOP and not may_be_source(path)
    return False

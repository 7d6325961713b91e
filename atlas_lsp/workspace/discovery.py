"""Finds the atlases at or below a path."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from atlas_lsp.atlas.files import KIND_OF_FILE, MARKERS, REQUIRED
from atlas_lsp.source.display import series
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.paths import ancestors

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED = frozenset((".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox"))
_WILD = re.compile(r"\[.*\]|[*?!/\\]")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")

# True if a path is ignored, False if it is expressly not, None if the patterns are silent.
Matcher = Callable[[str], bool | None]
Ignores = tuple[tuple[str, Matcher], ...]


def is_atlas(folder: str) -> bool:
    """Whether a folder holds a file that marks an atlas."""
    return any(os.path.lexists(os.path.join(folder, name)) for name in MARKERS)


def linked_to(folder: str, others: Iterable[str]) -> set[str]:
    """The atlases that share a file with one through links, or with one of those, and so on."""

    def targets(of: str) -> set[str]:
        paths = [os.path.join(of, name) for name in KIND_OF_FILE]
        return {os.path.realpath(path) if os.path.islink(path) else path for path in paths}

    group, files = {folder}, targets(folder)
    rest = {other: targets(other) for other in others if other != folder}
    while joining := [other for other, its in rest.items() if not its.isdisjoint(files)]:
        group.update(joining)
        files.update(*map(rest.pop, joining))
    return group - {folder}


def find_atlases(paths: Iterable[str]) -> list[str]:
    """The absolute path of each atlas at or below these paths. A file stands for its atlas."""
    found: dict[str, str] = {}
    for path in paths:
        here = list(walk(path)) if _is_folder(path) else [atlas_of(path)]
        if not here:
            raise AtlasError(f"no atlas at or below {path}: {_DEFINITION}")
        for folder in here:
            found.setdefault(os.path.realpath(folder), folder)
    return sorted(found.values())


def atlas_of(path: str, holding: str = "") -> str:
    """The one atlas that a path stands for. Raises `AtlasError` if there is none, or several.

    That is the folder itself, or the atlas that a file is in. Failing that, it is the only atlas
    below the folder, among those that have a file named `holding` if that is given.
    """
    if not os.path.lexists(path):
        raise AtlasError(f"{path}: no such file or folder")
    absolute = os.path.abspath(path)
    nearby = [absolute] if _is_folder(path) else ancestors(os.path.dirname(absolute))
    for folder in nearby:
        if is_atlas(folder):
            return folder
    if _is_folder(path) and (
        below := [f for f in walk(path) if os.path.lexists(os.path.join(f, holding))]
    ):
        if len(below) == 1:
            return below[0]
        names = ", ".join(os.path.relpath(folder) for folder in below[:5])
        raise AtlasError(f"{path} holds {len(below)} atlases; name one of them: {names}")
    raise AtlasError(f"no atlas at {path}: {_DEFINITION}")


_DEFINITION = f"an atlas is a folder with {series([kind.file for kind in REQUIRED])}"


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and os.path.basename(path) not in MARKERS


def walk(root: str) -> Iterator[str]:
    """The atlases at or below `root`, which is itself never skipped. Links are not followed."""
    root = os.path.abspath(root)
    pending: list[tuple[str, Ignores | None]] = [(root, None)]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            continue
        names = {entry.name for entry in entries}
        if folder != root and not names.isdisjoint(_ENVIRONMENT_MARKERS):
            continue
        inner = [
            e.path for e in entries if e.name not in _SKIPPED and e.is_dir(follow_symlinks=False)
        ]
        if ignores is None:
            ignores = _inherited(root)
        elif ".gitignore" in names:
            ignores += _gitignore(folder)
        own = [os.path.join(folder, name) for name in MARKERS & names]
        if own and (folder == root or not all(_is_ignored(path, ignores) for path in own)):
            yield folder
        pending += [(path, ignores) for path in inner if not _is_ignored(path + os.sep, ignores)]


def is_skipped(folder: str, root: str) -> bool:
    """Whether a walk from `root` would pass over `folder`, which is below it."""
    ignores = _inherited(root)
    steps = list(ancestors(folder))
    for step in reversed(steps[: steps.index(root)]):
        if os.path.basename(step) in _SKIPPED or _is_ignored(step + os.sep, ignores):
            return True
        if any(os.path.exists(os.path.join(step, name)) for name in _ENVIRONMENT_MARKERS):
            return True
        ignores += _gitignore(step)
    return False


def _inherited(root: str) -> Ignores:
    """The ignore files from the top of the repository down to `root`."""
    above = []
    for folder in ancestors(root):
        above.append(folder)
        if os.path.exists(os.path.join(folder, ".git")):
            break
    else:
        above = [root]
    return tuple(pair for folder in reversed(above) for pair in _gitignore(folder, root))


def _gitignore(folder: str, named: str | None = None) -> Ignores:
    path = os.path.join(folder, ".gitignore")
    try:
        if not os.path.isfile(path):
            return ()
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = file.read().splitlines()
    except OSError:
        return ()
    return ((folder, matcher(lines, named and os.path.relpath(named, folder))),)


def matcher(lines: list[str], named: str | None = None) -> Matcher:
    """A test of relative paths against patterns in git's syntax.

    Patterns that would hide `named`, a folder that the user asked for outright, are dropped.
    """

    @cache
    def compiled() -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec  # Slow to import, and often not needed.

        def is_usable(line: str) -> bool:
            try:
                spec = GitIgnoreSpec.from_lines([line])
            except ValueError:  # git skips a malformed pattern.
                return False
            return named in (None, ".") or not spec.match_file(f"{named}/")

        return GitIgnoreSpec.from_lines(filter(is_usable, lines))

    # A pattern can match only a path that holds its plain parts. Testing those first usually
    # spares the import.
    plain_parts = [_WILD.split(line.strip()) for line in lines if line.strip() and line[0] != "#"]

    def is_ignored(relative: str) -> bool | None:
        possible = any(all(part in relative for part in parts) for parts in plain_parts)
        return compiled().check_file(relative).include if possible else None

    return is_ignored


def _is_ignored(path: str, ignores: Ignores) -> bool:
    for base, is_ignored in reversed(ignores):
        if (answer := is_ignored(path[len(base) :].lstrip(os.sep))) is not None:
            return answer
    return False

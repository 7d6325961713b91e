"""Finds the atlases at or below a path."""

import os
from collections.abc import Iterable, Iterator
from itertools import takewhile

from atlas_lsp.atlas.files import KIND_OF_FILE, MARKERS, REQUIRED
from atlas_lsp.errors import AtlasError
from atlas_lsp.text.display import series
from atlas_lsp.workspace.git import Listing, git_folder, listing_of
from atlas_lsp.workspace.paths import ancestors, is_within, repository_of
from atlas_lsp.workspace.patterns import Ignores, ignores_in, is_ignored

_SKIPPED = frozenset((".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox"))
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
# Looking through this many folders is quicker than starting git, and mostly makes it needless.
_FEW_FOLDERS = 100


def is_atlas(folder: str) -> bool:
    """Whether a folder holds a file that marks an atlas."""
    return any(os.path.lexists(os.path.join(folder, name)) for name in MARKERS)


def linked_to(folder: str, others: Iterable[str]) -> set[str]:
    """The `others` that share a file with `folder` through links, directly or indirectly."""

    def targets(of: str) -> set[str]:
        paths = [os.path.join(of, name) for name in KIND_OF_FILE]
        return {os.path.realpath(path) if os.path.islink(path) else path for path in paths}

    group, files = {folder}, targets(folder)
    rest = {other: targets(other) for other in others if other != folder}
    while joining := [other for other, its in rest.items() if not its.isdisjoint(files)]:
        group.update(joining)
        files.update(*map(rest.pop, joining))
    return group - {folder}


def find_atlases(path: str) -> list[str]:
    """The absolute path of each atlas at or below a path. A file stands for its atlas."""
    if not (found := walk(path) if _is_folder(path) else [atlas_of(path)]):
        raise AtlasError(f"no atlas at or below {path}: {_DEFINITION}")
    return found


def atlas_of(path: str, holding: str = "") -> str:
    """The one atlas that a path stands for. Raises `AtlasError` if there is none, or several.

    That is the folder itself, or the atlas that a file is in. Failing that, it is the only atlas
    below the folder, among those that have a file named `holding` if that is given.
    """
    if not os.path.lexists(path):
        raise AtlasError(
            f"{path}: no such file or folder" if path else "PATH is empty: give a path"
        )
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


def walk(root: str, within: str | None = None) -> list[str]:
    """The atlases at or below `root`, which is itself never skipped. Links are not followed.

    `within` narrows the result to the atlases at or below that folder.
    """
    root = os.path.abspath(root)
    within = os.path.abspath(within or root)
    if _is_plainly_bare(within, root):
        return [root] if within == root and is_atlas(root) else []
    found = {root} if is_atlas(root) else set()
    return sorted(folder for folder in found.union(_below(root)) if is_within(folder, within))


def _is_plainly_bare(top: str, root: str) -> bool:
    """Whether a short walk proves that there is no atlas at or below `top`, other than `root`."""
    for number, (folder, inner, files) in enumerate(os.walk(top)):
        if number == _FEW_FOLDERS or (folder != root and not MARKERS.isdisjoint(files + inner)):
            return False
        inner[:] = [name for name in inner if name != ".git"]
    return True


def _below(root: str) -> Iterable[str]:
    """The atlases that are not ignored. In a repository, git is the authority on that."""
    top = repository_of(os.path.realpath(root))
    if top is None or not _is_repository(top):
        return _on_disk(root, ignores_in(root))
    if (listing := listing_of(root)) is None:
        return _on_disk(root, None)  # An ignore file could hide an atlas that git tracks.
    if not any(listing) and os.path.realpath(root) != top:
        return _on_disk(root, ignores_in(root))  # An ignored folder was named outright.
    return _in_git(root, listing)


def _in_git(root: str, listing: Listing) -> Iterator[str]:
    def marked(paths: list[str]) -> set[str]:
        parts = (path.rpartition("/") for path in paths)
        return {_joined(root, folder) for folder, _, name in parts if name in MARKERS}

    def between(folder: str) -> list[str]:
        return list(takewhile(lambda step: step != root, ancestors(folder)))

    def is_plain(folder: str) -> bool:
        return not any(map(_is_clutter, between(folder)))

    nested = {folder for path in listing.repositories if is_plain(folder := _joined(root, path))}
    for folder in marked(listing.tracked).union(filter(is_plain, marked(listing.untracked))):
        # git also lists the files of a repository that was made inside one of its folders.
        if repositories := list(filter(_is_repository, between(folder))):
            nested.add(repositories[-1])
        elif is_atlas(folder):
            yield folder
    for folder in filter(_is_repository, nested):
        yield from _below(folder)


def _on_disk(root: str, ignores: Ignores | None) -> Iterator[str]:
    """The atlases that a walk finds. With `ignores`, it heeds the ignore files that it meets."""
    pending = [(root, ignores or ())]
    while pending:
        folder, above = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError:
            continue
        marks = [entry.path for entry in entries if entry.name in MARKERS]
        if not all(is_ignored(path, above) for path in marks):
            yield folder
        for path in [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]:
            if _is_clutter(path) or is_ignored(path + os.sep, above):
                continue
            if _is_repository(path):
                yield from _below(path)
            else:
                pending.append((path, () if ignores is None else above + ignores_in(path)))


def _joined(root: str, path: str) -> str:
    return os.path.normpath(os.path.join(root, path))


def _is_repository(folder: str) -> bool:
    return os.path.isfile(os.path.join(git_folder(folder), "HEAD"))


def _is_clutter(folder: str) -> bool:
    """Whether a folder is a tool's own, or holds installed packages."""
    return os.path.basename(folder) in _SKIPPED or any(
        os.path.exists(os.path.join(folder, name)) for name in _ENVIRONMENT_MARKERS
    )

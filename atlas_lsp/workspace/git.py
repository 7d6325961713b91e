"""Asks git about a work tree: what it lists, what it left out, and what it converted."""

import os
from contextlib import suppress
from typing import NamedTuple

from atlas_lsp.workspace.paths import repository_of

# git sets these variables for a hook. They would point git at the wrong repository elsewhere.
_OF_ONE_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SUBMODULE = "160000 "


def git(folder: str, *words: str, given: bytes = b"") -> bytes | None:
    """The output of git in a folder. None if it fails, or is not installed."""
    import subprocess  # Slow to import, and most checks have nothing to ask.

    environment = {k: v for k, v in os.environ.items() if k not in _OF_ONE_REPOSITORY}
    # A repository's own settings could name a program as its file monitor, which git would run.
    command = ["git", "-C", folder, "-c", "core.fsmonitor=", "--literal-pathspecs", *words]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def _rows(output: bytes | None) -> list[str]:
    return os.fsdecode(output or b"").split("\0")[:-1]


class Listing(NamedTuple):
    """What git has below a folder, as paths from there with forward slashes."""

    tracked: list[str]
    untracked: list[str]  # What it would offer to add.
    repositories: list[str]  # The submodules, and other repositories that it does not ignore.


def listing_of(folder: str) -> Listing | None:
    """What git has below a folder of its work tree. None if git cannot say."""
    words = "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"
    if (output := git(folder, *words)) is None:
        return None
    found = Listing([], [], [])
    for row in _rows(output):
        if row.startswith("? "):
            (found.repositories if row.endswith("/") else found.untracked).append(row[2:])
        else:
            kept = found.repositories if row.startswith(_SUBMODULE, 2) else found.tracked
            kept.append(row.partition("\t")[2])
    return found


def git_folder(top: str) -> str:
    """Where git keeps its own files for a work tree."""
    path = os.path.join(top, ".git")
    if os.path.isfile(path):  # In a linked work tree or a submodule, it names the folder.
        with suppress(OSError), open(path, "rb") as file:
            return os.path.join(top, os.fsdecode(file.readline()).removeprefix("gitdir:").strip())
    return path


def left_out(top: str, paths: tuple[str, ...]) -> list[str]:
    """The `paths` that git tracks but that a sparse checkout has left out."""
    rows = _rows(git(top, "ls-files", "-z", "-t", "--", *paths))
    return [os.path.normpath(os.path.join(top, row[2:])) for row in rows if row[0] == "S"]


def is_ignored(top: str, path: str) -> bool:
    """Whether git ignores a path of its work tree. The path may be absent, and may be a folder."""
    name = os.fsencode("./" + os.path.relpath(path, top).replace(os.sep, "/"))
    words = "--no-literal-pathspecs", "check-ignore", "-z", "--stdin"
    # Some versions of git take a pattern such as `data/*` to match `data/`, though they track it.
    is_tracked = bool(git(top, "ls-files", "-z", "--", os.fsdecode(name)))
    return not is_tracked and bool(git(top, *words, given=b"%s\0%s/\0" % (name, name)))


def is_converted(path: str) -> bool:
    """Whether git's checkout gave a file its CRLF line endings, so that it has LF elsewhere."""
    folder, name = os.path.split(path)
    if repository_of(folder) is None:
        return False
    as_stored, as_it_is = (
        git(folder, "hash-object", *flags, "--", name) for flags in ([], ["--no-filters"])
    )
    return as_stored != as_it_is

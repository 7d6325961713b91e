"""Patterns in the syntax of .gitignore: for `exclude`, and for such files outside a repository."""

import os
import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_WILD = r"\[.*\]|[*?!/\\]"

# True if a path is ignored, False if it is expressly not, None if the patterns are silent.
Matcher = Callable[[str], bool | None]
Ignores = tuple[tuple[str, Matcher], ...]  # Each folder from the top down, with its patterns.


def matcher(lines: list[str]) -> Matcher:
    """A test of relative paths against patterns in git's syntax."""

    @cache
    def compiled() -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec  # Slow to import, and often not needed.

        def is_usable(line: str) -> bool:
            try:
                GitIgnoreSpec.from_lines([line])
            except ValueError:  # git skips a malformed pattern.
                return False
            return True

        return GitIgnoreSpec.from_lines(filter(is_usable, lines))

    # A pattern can match only a path that holds its plain parts. Testing those first usually
    # spares the import.
    plain_parts = [re.split(_WILD, one.strip()) for one in lines if one.strip() and one[0] != "#"]

    def is_ignored(relative: str) -> bool | None:
        possible = any(all(part in relative for part in parts) for parts in plain_parts)
        return compiled().check_file(relative).include if possible else None

    return is_ignored


def ignores_in(folder: str) -> Ignores:
    """The patterns of a folder's own .gitignore."""
    path = os.path.join(folder, ".gitignore")
    try:
        if not os.path.isfile(path):
            return ()
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = file.read().splitlines()
    except OSError:
        return ()
    # To git `a/**` is what is inside `a`. To pathspec it is `a` too, unless it is spelt out.
    return ((folder, matcher([f"{one}/*" if one.endswith("/**") else one for one in lines])),)


def is_ignored(path: str, ignores: Ignores) -> bool:
    """Whether the nearest matching pattern ignores a path. A folder's path must end in a slash."""
    for base, matches in reversed(ignores):
        if (answer := matches(path[len(base) :].lstrip(os.sep))) is not None:
            return answer
    return False

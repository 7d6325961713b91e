"""How `problem_features.json` records its imports, and where each problem came from."""

import posixpath
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.table import Table
from atlas_lsp.evidence.splits.held_out import split_name
from atlas_lsp.text.values import Json, objects_in, strings_in

IMPORTS_KEY, LINK_KEY = "imports", "lean_source"


class SourceLink(NamedTuple):
    """Where a problem came from: a file by its path from the atlas, and a theorem's name in it."""

    path: str
    name: str


class Import(NamedTuple):
    """A source that was imported, and the flags that were given for it.

    Attributes:
        place: Its index in the file's list, or None if it is not written there yet.
        exclude: The names of the theorems that the author does not want.
    """

    path: str
    place: int | None = None
    keywords: tuple[str, ...] = ()
    columns: tuple[tuple[str, str], ...] = ()
    split: str | None = None
    exclude: frozenset[str] = frozenset()

    def flags(self) -> Json:
        """Its flags as they are stored."""
        keyword = self.keywords[0] if len(self.keywords) == 1 else list(self.keywords)
        members = {"keyword": keyword, "column": dict(self.columns), "split": self.split}
        return {key: value for key, value in members.items() if value}


def excluded_by(imports: Iterable[Import]) -> frozenset[str]:
    """The names of the theorems that any of these imports excludes."""
    return frozenset[str]().union(*(one.exclude for one in imports))


def link_of(problem: Problem) -> SourceLink | None:
    """A problem's link, with its path as it is written."""
    link = problem.fields.get(LINK_KEY)
    if type(link) is dict and "path" in link and "name" in link:
        return SourceLink(link["path"], link["name"])
    return None


def imports_in(problems: Table[Problem]) -> tuple[Import, ...] | None:
    """The recorded imports. None if they cannot be told, as while one is half typed."""
    if problems.envelope is None or problems.envelope.broken:
        return None
    entries = list(objects_in(problems.top_level, IMPORTS_KEY))
    if not all(_is_sound(entry) for _, entry in entries):
        return None
    return tuple(
        Import(
            plain_path(entry["path"]),
            place,
            tuple(filter(None, map(str.strip, _one_or_many(entry.get("keyword"))))),
            tuple((entry.get("column") or {}).items()),
            split_name(entry.get("split")),
            frozenset(entry.get("exclude") or ()),
        )
        for place, entry in entries
    )


def _is_sound(entry: Json) -> bool:
    """Whether an entry is as the schema has it. If not, that is reported as an error."""
    path, keyword, column, split, exclude = map(
        entry.get, ("path", "keyword", "column", "split", "exclude")
    )
    lists = _one_or_many(keyword), [] if exclude is None else exclude
    return (
        isinstance(path, str)
        and all(one == strings_in(one) for one in lists)
        and isinstance(split, str | None)
        and isinstance(column, dict | None)
        and all(isinstance(name, str) for name in (column or {}).values())
    )


def _one_or_many(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


# These two are called for every source at each edit of a problem.
@lru_cache(maxsize=1 << 14)
def plain_path(written: str) -> str:
    """A path in the one spelling in which it is compared."""
    return posixpath.normpath(written)


@lru_cache(maxsize=1 << 14)
def paths_from(path: str) -> tuple[str, ...]:
    """A plain path and then the folders in it, as in `../a/b.lean`, `../a`, `..`."""
    paths = [path]
    while posixpath.basename(paths[-1]) not in ("", ".", ".."):
        paths.append(posixpath.dirname(paths[-1]) or ".")
    return tuple(paths)

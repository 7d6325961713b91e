"""Which files an atlas's imports and links lead to. Nothing here reads what is in them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import KIND_OF_FILE, PROBLEMS
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.linking import LinkedFile
from atlas_lsp.engine.queries import query
from atlas_lsp.importing.folders import is_lean, taken_from_folder
from atlas_lsp.importing.links.format import Import, imports_in, link_of, paths_from, plain_path
from atlas_lsp.text.file import File

Imports = tuple[Import, ...]


class Hidden(NamedTuple):
    """A path that nothing can be read from, and the problems whose links lead into it.

    With no `cause` it is absent or empty: a whole import, or a submodule or a link within one.
    Otherwise it is a folder that cannot be listed.
    """

    within: Import
    path: str
    cause: str | None
    problems: list[Problem]


class ToRead(NamedTuple):
    """A file to read, with the problems that link to it.

    `imports` are those whose path it is at or below, the nearest first. It `is_yielded` if one of
    them reads it, and not if only a link leads there, as to a file that is gone.
    """

    file: File | None
    imports: list[Import]
    is_yielded: bool
    problems: tuple[Problem, ...]


class Reach(NamedTuple):
    """The files to read, by their paths from the atlas, and the paths that cannot be."""

    files: Mapping[str, ToRead]
    hidden: list[Hidden]


def followed_imports(context: Context) -> Imports | None:
    """The atlas's imports. None if it has neither imports nor links, or none can be followed."""
    imports = _recorded_imports(context)
    is_linked = imports or any(context.each(PROBLEMS, link_of))
    return imports if is_linked and context.folder else None


@query
def _recorded_imports(context: Context) -> Imports | None:
    imports, previous = imports_in(context.problems), context.previous
    return previous if imports == previous else imports


@query
def problems_by_file(context: Context) -> dict[str, tuple[Problem, ...]]:
    """The problems that link to each file."""
    written: dict[str, list[Problem]] = {}
    for problem, link in zip(
        context.problems.entries, context.each(PROBLEMS, link_of), strict=True
    ):
        if link:
            written.setdefault(link.path, []).append(problem)
    by_file: dict[str, tuple[Problem, ...]] = {}
    for path, problems in written.items():
        by_file[plain_path(path)] = (*by_file.get(plain_path(path), ()), *problems)
    return by_file


@query
def files_of(context: Context, path: str) -> Mapping[str, None]:
    """The files that an import of a path reads, as an ordered set."""
    files: Sequence[str] = context.tree(path).files
    if files and files != (path,):
        # Once problems link into a folder, they say whether its rows are read. So a stray file
        # changes nothing.
        files = taken_from_folder(files, with_rows=_has_linked_rows(context, path))
    return dict.fromkeys(name for name in files if name not in KIND_OF_FILE)


@query
def _has_linked_rows(context: Context, path: str) -> bool | None:
    """Whether any problem of an import came from a row. None if the import has no problem."""
    return _linked_rows_by_import(context).get(path)


@query
def _linked_rows_by_import(context: Context) -> dict[str | None, bool]:
    recorded = {one.path for one in _recorded_imports(context) or ()}
    has_rows: dict[str | None, bool] = {}
    for name in problems_by_file(context):
        nearest = next(filter(recorded.__contains__, paths_from(name)), None)
        has_rows[nearest] = has_rows.get(nearest) or not is_lean(name)
    return has_rows


@query
def reach(context: Context, imports: Imports) -> Reach:
    """The files that some imports and the atlas's links lead to."""
    by_path = {one.path: one for one in imports}
    yielded: dict[str, None] = {}
    hidden: dict[str, Hidden] = {}
    for one in by_path.values():
        names, (_, faults, absent) = files_of(context, one.path), context.tree(one.path)
        hidden |= {path: Hidden(one, path, None, []) for path in absent}
        hidden |= {path: Hidden(one, path, cause, []) for path, cause in faults}
        if not all(_is_blank(context.source(name)) for name in names):
            yielded |= names
        elif not faults:
            hidden[one.path] = Hidden(one, one.path, None, [])
    files, linked = {}, problems_by_file(context)
    for name in yielded | linked:
        paths, problems = paths_from(name), linked.get(name, ())
        if name not in yielded and (blocker := next(filter(None, map(hidden.get, paths)), None)):
            blocker.problems.extend(problems)
            continue
        holding = [by_path[path] for path in paths if path in by_path]
        file = None if name in KIND_OF_FILE else context.source(name)
        files[name] = ToRead(file, holding, name in yielded, problems)
    matters = [one for one in hidden.values() if one.problems or one.cause or one.path in by_path]
    return Reach(files, matters)


def _is_blank(file: File | None) -> bool:
    return file is None or not (file.failure or (file.text and not file.text.isspace()))


def linked_files(context: Context) -> Iterator[LinkedFile]:
    """The sources for a snapshot to hold, so that it can show findings and hovers in them."""
    if (imports := followed_imports(context)) is None:
        return
    files, hidden = reach(context, imports)
    for one in hidden:
        context.is_expected(one.path)  # So that a change to what git ignores is one of its inputs.
    for name, listed in files.items():
        if listed.file:
            yield LinkedFile(name, listed.file, is_source=True)

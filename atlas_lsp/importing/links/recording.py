"""Works out an atlas's list of imports after one more import, and the edit that writes it."""

import os
from collections.abc import Collection, Sequence

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.context import Context
from atlas_lsp.importing.links.files import Imports, files_of
from atlas_lsp.importing.links.format import IMPORTS_KEY, Import, paths_from
from atlas_lsp.text.edits import Arrange, Assign, Change, Kept, Rewrite, member_before, to_json
from atlas_lsp.text.values import Json


def path_from_atlas(source: str, atlas: str) -> str:
    """The path that an atlas records for a source: the one that a clone is likeliest to share.

    A link to the source stays as it was spelt, since it may lead elsewhere on another machine.
    """
    real_atlas, real_source = os.path.realpath(atlas), os.path.realpath(source)
    ends = [(source, atlas), (source, real_atlas), (real_source, real_atlas)]
    try:
        paths = [os.path.relpath(*pair) for pair in ends]
    except ValueError:  # It is on another drive.
        return real_source.replace(os.sep, "/")

    def leads_there(path: str) -> bool:
        return os.path.realpath(os.path.normpath(os.path.join(real_atlas, path))) == real_source

    # The real file behind a link need not have the link's suffix, by which it is read.
    named_alike = [one for one in paths if os.path.splitext(one)[1] == os.path.splitext(source)[1]]
    fitting = list(filter(leads_there, named_alike)) or list(filter(leads_there, paths))
    return min(fitting, key=lambda one: one.split(os.sep).count("..")).replace(os.sep, "/")


def with_sources(
    context: Context, recorded: Imports, paths: Sequence[str], flags: Import
) -> Imports:
    """The imports once some paths are among them. A flag that is not given stays as it was.

    A path that an import already reads in just this way needs no entry of its own.
    """
    by_path, wanted = {one.path: one for one in recorded}, set(paths)
    for path in sorted(wanted - by_path.keys(), key=len):
        around = _around(context, path, by_path)
        inherited = around._replace(place=None, exclude=frozenset()) if around else Import(path)
        by_path[path] = inherited._replace(path=path)
    touched = [path for path in by_path if not wanted.isdisjoint(paths_from(path))]
    for path in touched:
        one = by_path[path]
        if path in wanted:
            by_path[path] = one._replace(
                keywords=flags.keywords or one.keywords,
                columns=flags.columns or one.columns,
                split=flags.split or one.split,
            )
        else:  # An import within one of the paths keeps what it was given.
            by_path[path] = one._replace(split=one.split or flags.split)
    for path in touched:
        one, around = by_path[path], _around(context, path, by_path)
        if around and around.flags() == one.flags() and not one.exclude:
            del by_path[path]
    return tuple(by_path.values())


def _around(context: Context, path: str, imports: dict[str, Import]) -> Import | None:
    """The nearest import above a path, if that reads all the path's files."""
    _, *above = paths_from(path)
    around = next((imports[one] for one in above if one in imports), None)
    own = files_of(context, path)
    return (
        around if around and own and files_of(context, around.path).keys() >= own.keys() else None
    )


def recording_imports(problems: Table[Problem], imports: Collection[Import]) -> Change:
    """The change to the top of the problems' file that records some imports."""
    if IMPORTS_KEY not in problems.top_level:
        assert problems.envelope
        start, end, member = member_before(problems.envelope, PROBLEMS.list_key, IMPORTS_KEY, [])
        outer = member.partition(",")[2]  # The space before a member, and below, before an entry.
        inner = outer + outer.lstrip("\r\n") if "\n" in outer else ""
        lines = ",".join(inner + to_json({"path": one.path} | one.flags()) for one in imports)
        return Rewrite((start, end), member.replace("[]", f"[{lines}{outer if inner else ''}]"))
    stored = problems.top_level[IMPORTS_KEY]

    def entry(one: Import) -> Json | Kept:
        if one.place is None:
            return {"path": one.path} | one.flags()
        old = stored[one.place]
        return Kept(
            one.place, {key: new for key, new in one.flags().items() if old.get(key) != new}
        )

    entries = list(map(entry, imports))
    return Arrange((IMPORTS_KEY,), entries) if stored else Assign((), {IMPORTS_KEY: entries})

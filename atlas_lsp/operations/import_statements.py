"""`import_statements`: brings Lean statements into an atlas, with their derived tags."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.splits.held_out import split_name
from atlas_lsp.importing.destination import Destination
from atlas_lsp.importing.ids import Assigned
from atlas_lsp.importing.intake import Intake
from atlas_lsp.importing.links.format import Import, link_of, plain_path
from atlas_lsp.importing.plan import plan_detaching, plan_import
from atlas_lsp.importing.reading import check_named_split, read_sources
from atlas_lsp.importing.rows import STATEMENT_FIELDS, require_known
from atlas_lsp.importing.sources import Skipped
from atlas_lsp.importing.starter_files import STARTERS
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    operation,
    path_of,
    paths_of,
    words_of,
)
from atlas_lsp.text.display import count, listing, quote, series
from atlas_lsp.workspace.discovery import is_atlas
from atlas_lsp.workspace.load import require_unchanged
from atlas_lsp.workspace.writing import locked, write_together

_NUMBERED_SHOWN = 20


@dataclass(frozen=True, slots=True)
class ImportResult:
    """What `import_statements` gives. The lists hold ids, except `skipped` and `not_read`.

    Attributes:
        added: The problems that are new.
        updated: Those whose statement or split changed, or whose theorem moved.
        unchanged: Those that the atlas had already. Some may have gained a link.
        merged: Those that came more than once, with the same name, statement and meaning.
        skipped: The theorems, rows and files that did not come in, each with its cause.
        not_read: The data files that lie beside Lean files in a folder.
        added_by_split: How many were added to each split. "" stands for no split.
        notes: All else that the user should know, in sentences.
        written: The names of the atlas's files that were written. A dry run writes none.
        gone: Those whose theorem is gone, and that are still in the atlas.
        pruned: Those whose theorem is gone, and that `prune` deleted.
        detached: Those whose link `detach` removed.
    """

    added: tuple[str, ...] = ()
    updated: tuple[str, ...] = ()
    unchanged: tuple[str, ...] = ()
    merged: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    not_read: tuple[str, ...] = ()
    added_by_split: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()
    pruned: tuple[str, ...] = ()
    detached: tuple[str, ...] = ()


@operation
def import_statements(
    sources: AnyPath | Iterable[AnyPath] | None = None,
    into: AnyPath | None = None,
    *,
    split: str | None = None,
    keyword: str | Iterable[str] | None = None,
    column: Mapping[str, str] | None = None,
    starter: str | None = None,
    prune: bool = False,
    detach: bool = False,
    dry_run: bool = False,
) -> ImportResult:
    """Reads the theorems of Lean files, folders or files of rows into an atlas, which may be new.

    With no source, it reads every import that the atlas has recorded. `column` maps a field to the
    column that has it: `{"formal_statement": "statement"}`. A new atlas gets the cards of the
    `starter` "mathematics" or "programs", by default the one that fits. `prune` also deletes the
    problems whose theorems are gone, and `detach` only removes the links. Raises `AtlasError` if a
    source has no theorem, or a file of the atlas is broken.
    """
    if into is None:
        raise AtlasError("there is no atlas to import into: name its folder with `into`")
    workspace, folder, paths = (
        current_workspace(),
        path_of("--into", into),
        paths_of("SOURCE", sources),
    )
    if sources is not None and not paths:  # Such as a search for files that found none.
        raise AtlasError("sources is empty: name some, or leave it out to read the earlier imports")
    columns = tuple(require_known(column, STATEMENT_FIELDS).items())
    flags = Import(
        "", None, tuple(dict.fromkeys(words_of("keyword", keyword))), columns, split_name(split)
    )
    words_of("split", split)  # Refuses a blank one.
    if starter is not None and starter not in STARTERS:
        raise AtlasError(f"there is no such starter: name {series([*map(quote, STARTERS)], 'or')}")
    _require_sense(paths, folder, flags, prune=prune, detach=detach)
    workspace.met_token = True  # A path, or the name of a theorem that was skipped, may hold one.
    with locked(*([] if dry_run else [folder]), tell=workspace.tell, starts_over=True):
        target = Destination(folder, workspace, starter)
        if detach:
            files, linked = plan_detaching(target)
            result = ImportResult(detached=_ids(linked))
        else:
            files, result = _imported(target, paths, flags, prune=prune)
        if dry_run or not files:
            return result
        workspace.show("Writing the atlas")
        require_unchanged(target.as_found, "imported")
        write_together({os.path.join(folder, name): data for name, data in files.items()})
    return replace(result, written=tuple(files))


def _require_sense(
    paths: list[str], folder: str, flags: Import, *, prune: bool, detach: bool
) -> None:
    """Raises `AtlasError` if the arguments do not go together."""
    if detach and (paths or prune or flags.flags()):
        raise AtlasError(
            "--detach only removes links: leave out the sources, --prune and their flags"
        )
    if not paths and flags.flags():
        raise AtlasError(f"--{next(iter(flags.flags()))} needs a source that it is meant for")
    if not paths and not is_atlas(folder):
        cure = "name the atlas to detach" if detach else "name a Lean file, a folder or some rows"
        raise AtlasError(f"there is no atlas in {folder}: {cure}")


def _imported(
    target: Destination, paths: list[str], flags: Import, *, prune: bool
) -> tuple[dict[str, bytes], ImportResult]:
    """The files to write, and what to tell of them."""
    reading = read_sources(paths, flags, target)
    if flags.split:
        reading.notes.extend(check_named_split(reading, flags.split, target.context.held_out))
    plan = plan_import(target, reading, sets_split=bool(flags.split), prune=prune)
    assigned, merged, refused, *_ = plan.intake
    added = [one for one in assigned if not one.existing]
    old = [one for one in assigned if one.existing]
    left_out = (Skipped(one.theorem.place, cause, one.theorem.name) for one, cause, _ in refused)
    pruned = set(plan.pruned)
    return plan.files, ImportResult(
        added=tuple(one.id for one in added),
        updated=tuple(one.id for one in old if not one.is_unchanged or _has_moved(one)),
        unchanged=tuple(one.id for one in old if one.is_unchanged and not _has_moved(one)),
        merged=tuple(dict.fromkeys(merged.values())),
        skipped=(*reading.skipped, *left_out),
        not_read=tuple(reading.not_read),
        added_by_split=dict(Counter(one.split or "" for one in added)),
        notes=(*_on_names(plan.intake), *_on_old(old, flags.split), *reading.notes, *plan.notes),
        gone=_ids(problem for problem in reading.gone if problem not in pruned),
        pruned=_ids(plan.pruned),
    )


def _ids(problems: Iterable[Problem]) -> tuple[str, ...]:
    return tuple(problem.id or "" for problem in problems)


def _has_moved(one: Assigned) -> bool:
    link = link_of(one.existing) if one.existing and one.new_link else None
    return link is not None and link._replace(path=plain_path(link.path)) != one.new_link


def _on_names(intake: Intake) -> Iterator[str]:
    """What became of the names that came more than once."""
    numbered = [one for one in intake.assigned if not one.existing and one.id != one.theorem.name]
    for one in numbered[:_NUMBERED_SHOWN]:
        yield f"{one.theorem.place}: the name is taken, so this theorem is {quote(one.id)}"
    if more := len(numbered[_NUMBERED_SHOWN:]):
        yield f"{count(more, 'more theorem')} got a number after a name that was taken."
    if intake.merged:
        twins = listing(f"{quote(name)} at {one.place}" for one, name in intake.merged.items())
        yield f"Merged with a theorem of the same name, statement and meaning: {twins}."


def _on_old(old: list[Assigned], named_split: str | None) -> Iterator[str]:
    """What became of the links and the splits of the problems that were there already."""
    if linked := sum(
        bool(one.existing and one.new_link and not link_of(one.existing)) for one in old
    ):
        yield f"Linked {count(linked, 'problem')} that had no link to a source."
    if named_split and (stayed := sum(one.split != one.theorem.split for one in old)):
        yield f"--split did not move {count(stayed, 'problem')}: none may leave a held-out split."

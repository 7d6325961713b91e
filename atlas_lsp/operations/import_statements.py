"""`import_statements`: brings Lean statements into an atlas, with their derived tags."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from atlas_lsp.evidence.splits.held_out import split_name
from atlas_lsp.importing.plan import Destination, Plan
from atlas_lsp.importing.reading import read_sources, under_split
from atlas_lsp.importing.rows import STATEMENT_FIELDS, require_known
from atlas_lsp.importing.sources import Skipped
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    one_or_many,
    operation,
    words_of,
)
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import require_unchanged
from atlas_lsp.workspace.writing import locked, write_together


@dataclass(frozen=True, slots=True)
class ImportResult:
    """What `import_statements` gives. The first four lists hold the ids of problems.

    Attributes:
        added: Those that are new.
        updated: Those whose statement changed, or that gained a split.
        unchanged: Those that the atlas had just so.
        merged: Those that came more than once, with the same name, statement and meaning.
        skipped: The theorems, rows and files that did not come in, each with its cause.
        not_read: The data files that lie beside Lean files in a folder.
        added_by_split: How many were added to each split. "" stands for no split.
        notes: All else that the user should know, in sentences.
        written: The names of the atlas's files that were written. A dry run writes none.
    """

    added: tuple[str, ...]
    updated: tuple[str, ...]
    unchanged: tuple[str, ...]
    merged: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    not_read: tuple[str, ...]
    added_by_split: Mapping[str, int]
    notes: tuple[str, ...]
    written: tuple[str, ...]


@operation
def import_statements(
    sources: AnyPath | Iterable[AnyPath],
    into: AnyPath,
    *,
    split: str | None = None,
    keyword: str | Iterable[str] | None = None,
    column: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> ImportResult:
    """Reads the theorems of Lean files, folders or files of rows into an atlas, which may be new.

    `column` maps a field to the column that has it: `{"formal_statement": "statement"}`. Raises
    `AtlasError` if a source has no theorem, or a file of the atlas is broken.
    """
    workspace, folder = current_workspace(), os.fspath(into)
    if not (paths := one_or_many(sources)):
        raise AtlasError("there is no source to import: name a Lean file, a folder or some rows")
    keywords = words_of("keyword", keyword) or THEOREMS
    columns = require_known(column, STATEMENT_FIELDS)
    words_of("split", split)  # Refuses a blank one.
    with locked(*([] if dry_run else [folder]), tell=workspace.tell, starts_over=True):
        target = Destination(folder, workspace)
        reading = read_sources(paths, keywords, columns, target.policy, workspace)
        if name := split_name(split):
            reading = under_split(reading, name, target.held_out)
        workspace.activity = f"Tagging {count(len(reading.theorems), 'statement')}"
        plan = target.plan(reading.theorems)
        files = {} if dry_run else plan.files
        if files:
            workspace.activity = "Writing the atlas"
            require_unchanged(target.as_found, "imported")
            write_together({os.path.join(folder, name): file.data for name, file in files.items()})
    workspace.met_token = True  # A path, or the name of a theorem that was skipped, may hold one.
    added = [one for one in plan.problems if not one.existing]
    return ImportResult(
        added=tuple(one.id for one in added),
        updated=tuple(one.id for one in plan.problems if one.existing and not one.is_unchanged),
        unchanged=tuple(one.id for one in plan.problems if one.is_unchanged),
        merged=tuple(dict.fromkeys(one.id for one in plan.merged)),
        skipped=(*reading.skipped, *plan.refused),
        not_read=tuple(reading.not_read),
        added_by_split=dict(Counter(one.split or "" for one in added)),
        notes=(*_on_names(plan), *reading.notes, *plan.notes),
        written=tuple(files),
    )


def _on_names(plan: Plan) -> Iterator[str]:
    """What became of the names that came more than once."""
    for one in plan.problems:
        if not one.existing and one.id != one.theorem.name:
            yield f"{one.theorem.place}: the name is taken, so this theorem is {quote(one.id)}"
    if plan.merged:
        twins = listing(f"{quote(one.id)} at {one.place}" for one in plan.merged)
        yield f"Merged with a theorem of the same name, statement and meaning: {twins}."

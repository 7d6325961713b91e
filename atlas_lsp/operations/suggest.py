"""`suggest`: proposes edits to cards and rules from a table of attempts, and makes them."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from importlib.util import find_spec

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARDS, TAG_RULES
from atlas_lsp.companions.attempts.suggesting.results import MAX_CHANGES, SuggestResult
from atlas_lsp.companions.attempts.suggesting.revising import revised
from atlas_lsp.companions.attempts.table import open_attempts
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    operation,
    paths_of,
)
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_unchanged
from atlas_lsp.workspace.writing import locked, write_together


@operation
def suggest(
    path: AnyPath = ".",
    *,
    attempts: AnyPath | Iterable[AnyPath],
    apply: bool = False,
    max_changes: int = MAX_CHANGES,
) -> SuggestResult:
    """Finds edits that solve more of the open cases at the first try, and forecasts their gain.

    With `apply` it writes them, and refreshes tags and declarations. It raises `AtlasError`, and
    writes nothing, if that would break the seal or an expected field, or fail the check.
    """
    workspace, folder = current_workspace(), atlas_of(os.fspath(path))
    tables = paths_of("--attempts", attempts)
    if not tables:
        raise AtlasError("there are no attempts to read: name a table of them")
    if type(max_changes) is not int or max_changes < 1:
        raise AtlasError("--max-changes must be a whole number, from 1 up")
    with locked(folder, tell=workspace.tell) if apply else nullcontext():
        checked = workspace.to_score(folder)
        workspace.met_token = True  # An id in a table may hold one.
        progress = partial(workspace.show, "Searching")
        result = suggestions(checked.snapshot, tables, max_changes, progress)
        if not (apply and result.edits):
            return result
        workspace.show("Applying")
        files = revised(checked.examined, workspace.disk, {}, result.edits)
        require_unchanged(checked.examined, "changed")
        write_together({os.path.join(folder, name): file.data for name, file in files.items()})
    return replace(result, applied=True)


def suggestions(
    snapshot: Snapshot, tables: Sequence[str], most: int, progress: Callable[[float], None]
) -> SuggestResult:
    """The edits for an atlas that is already analysed. `progress` may raise, to stop the search."""
    if find_spec("numpy") is None:
        raise AtlasError(
            "suggest needs numpy, which is in the extra atlas-lsp[suggest]. "
            "In a clone of atlas-lsp, run: pip install '.[suggest]'"
        )
    from atlas_lsp.companions.attempts.suggesting.proposal import propose

    for kind in CARDS, TAG_RULES:
        table = snapshot.context.table(kind)
        has_flaw = kind is TAG_RULES and snapshot.context.flaws
        if table.file and (has_flaw or table.repeats_id or not table.all_readable):
            raise AtlasError(
                f"nothing can be suggested while {kind.file} has an error. `atlas-lsp --check` "
                "shows it"
            )
    return propose(snapshot, open_attempts(snapshot.context, tables), most, progress)

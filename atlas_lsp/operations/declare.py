"""`declare`: writes each case's recomputed outcome into it."""

import os
from dataclasses import dataclass

from atlas_lsp.atlas.declarations import agrees, recomputed
from atlas_lsp.atlas.files import CASES
from atlas_lsp.ide.fixes import edits_of
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.operations.score import UnscoredCase, find_case
from atlas_lsp.rules.tags import TAGS_STALE
from atlas_lsp.text.edits import Assign, Edit, apply
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_unchanged
from atlas_lsp.workspace.writing import locked, write_together


@dataclass(frozen=True, slots=True)
class DeclareResult:
    """What `declare` gives.

    Attributes:
        declared: The ids of the cases that were written.
        unchanged: The ids of the cases that were already correct.
        skipped: The cases that could not be declared, each with its reason.
        trusted: False while the atlas leaks.
        stale_problems: How many problems have stale tags, so that their scores may still change.
    """

    declared: tuple[str, ...]
    unchanged: tuple[str, ...]
    skipped: tuple[UnscoredCase, ...]
    trusted: bool
    stale_problems: int


@operation
def declare(path: AnyPath = ".", *, case: str | None = None) -> DeclareResult:
    """Writes each case's recomputed outcome into it, or only that of the one with the id `case`."""
    workspace, folder = current_workspace(), atlas_of(os.fspath(path))
    with locked(folder, tell=workspace.tell):
        checked = workspace.to_score(folder)
        snapshot, atlas = checked.snapshot, checked.snapshot.atlas
        only = None if case is None else find_case(snapshot, case)
        edits: list[Edit] = []
        declared, unchanged, skipped = [], [], []
        for one, outcome in zip(atlas.cases.entries, snapshot.outcomes, strict=True):
            if only not in (None, one):
                continue
            values = recomputed(outcome).items() if outcome else ()
            wrong = {key: value for key, value in values if not agrees(one.fields.get(key), value)}
            if outcome and not wrong:
                unchanged.append(one.id or "")
            elif outcome and (own := edits_of(snapshot, one.record, Assign((), wrong))):
                edits += own
                declared.append(one.id or "")
            else:
                reason = "that would repeat a leak" if outcome else atlas.why_unscored(one)
                skipped.append(UnscoredCase(one.id, reason))
        if edits:
            require_unchanged(checked.examined, "declared")
            file = snapshot.files[CASES.file]
            data = file.with_text(apply(file.text, edits)).data
            write_together({os.path.join(checked.folder, CASES.file): data})
    stale = snapshot.counts[TAGS_STALE]
    return DeclareResult(
        tuple(declared), tuple(unchanged), tuple(skipped), not snapshot.leaks, stale
    )

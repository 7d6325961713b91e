"""`seal`: fixes selections before the search, under one digest."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import SEAL, TAG_RULES
from atlas_lsp.engine import findings
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal import making
from atlas_lsp.evidence.seal.format import laid_out, new_seal
from atlas_lsp.evidence.seal.rules import NOT_SEALED, SEAL_BROKEN
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, words_of
from atlas_lsp.operations.findings import Finding, finding_of
from atlas_lsp.rules.hand_set import hand_set_decides
from atlas_lsp.text.display import count, printable
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import require_lists, require_unchanged
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import CheckedAtlas, in_order
from atlas_lsp.workspace.writing import locked, write_together


@dataclass(frozen=True, slots=True)
class SealResult:
    """What `seal` gives.

    Attributes:
        status: "sealed", or "blocked" if findings barred that and nothing was written.
        digest: The digest to publish. None if it is blocked.
        number: Which seal of the atlas this is, from 1.
        path: The seal's file.
        splits: The splits that were sealed. None stands for the problems with no split.
        case_count: How many cases were sealed.
        message: What was done, or why not, in a sentence.
        cautions: What the seal leaves out, or fixes in a way that may surprise its author.
        findings: Those that barred the seal.
    """

    status: Literal["sealed", "blocked"]
    digest: str | None
    number: int
    path: str
    splits: tuple[str | None, ...]
    case_count: int
    message: str
    cautions: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()


@operation
def seal(
    path: AnyPath = ".", *, split: str | Iterable[str] | None = None, reseal: bool = False
) -> SealResult:
    """Fixes the selections of the held-out splits, or of those in `split`, under one digest.

    If findings bar that, the result's `status` is "blocked". Raises `AtlasError` if there is no
    case to seal, or if there is a seal already and `reseal` is false.
    """
    workspace, folder = current_workspace(), atlas_of(os.fspath(path))
    with locked(folder, tell=workspace.tell):
        return _seal(workspace.check(folder), words_of("split", split), reseal=reseal)


def _seal(checked: CheckedAtlas, named: list[str], *, reseal: bool) -> SealResult:
    snapshot, path = checked.snapshot, os.path.join(checked.folder, SEAL.file)
    context, shown = snapshot.context, shown_path(path)
    earlier = making.earlier_digests(context, shown, reseal=reseal)
    number = len(earlier) + 1

    def blocked(why: str, found: list[findings.Finding]) -> SealResult:
        located = in_order(map(checked.locate, found))
        message = f"nothing was sealed, as {why}: {located[0].position}: {located[0].message}"
        barring = tuple(map(finding_of, located))
        return SealResult("blocked", None, number, shown, (), 0, message, findings=barring)

    mended_by_sealing = SEAL_BROKEN, NOT_SEALED
    if found := snapshot.findings_of(lambda r: snapshot.blocks(r) and r not in mended_by_sealing):
        return blocked(f"--check blocks on {count(len(found), 'finding')}", found)
    require_lists(checked, "the atlas")
    splits = making.splits_to_seal(context, named)
    if not (cases := making.cases_in(context, splits)):
        raise AtlasError(f"nothing was sealed, as there is no case{making.in_splits(splits)}")
    new = new_seal(snapshot.atlas, context.table(TAG_RULES).entries, cases, earlier)
    if found := making.possible_leaks_in(context, new):
        why = f"it would seal {count(len(found), 'possible leak')}, to remove or rename first"
        return blocked(why, found)
    if found := _decided_by_hand(snapshot, cases):
        why = f"`select` would give a prover another card for {count(len(found), 'case')}"
        return blocked(f"{why} (see ATLAS_HAND_SET_DECIDES)", found)
    require_unchanged(checked.examined, "sealed")
    write_together({path: laid_out(new).encode()})

    again = f" This is seal {number}, and reports will say so." if earlier else ""
    what = count(len(cases), "case") + making.in_splits(splits)
    message = f"Sealed {what}, in {printable(shown)}.{again}"
    sealed = tuple(sorted({row["split"] for row in new["cases"]}, key=lambda name: name or ""))
    cautions = tuple(making.cautions(context, splits, new))
    return SealResult("sealed", new["digest"], number, shown, sealed, len(cases), message, cautions)


def _decided_by_hand(snapshot: Snapshot, cases: making.Cases) -> list[findings.Finding]:
    """A finding for each case whose statement alone selects another card, even if ignored."""
    views = (ScoredView(snapshot.atlas, *pair) for pair in cases)
    return [
        finding
        for view in views
        if view.problem and view.problem.fields.get("formal_statement") is not None
        for finding in hand_set_decides(view)
    ]

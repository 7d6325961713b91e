"""`score`: each case's selection, recomputed."""

import os
from dataclasses import dataclass

from atlas_lsp.analysis.scores import ScoredCase, scored_by_id, scored_case, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.text.display import quote
from atlas_lsp.text.lookalikes import unseen_difference


@dataclass(frozen=True, slots=True)
class UnscoredCase:
    """A case that has no score, and why. `case_id` is None if even that could not be read."""

    case_id: str | None
    reason: str


@dataclass(frozen=True, slots=True)
class ScoreResult:
    """What `score` gives: the cases with a score and without. A leak makes `trusted` false."""

    trusted: bool
    scored_cases: tuple[ScoredCase, ...]
    unscored_cases: tuple[UnscoredCase, ...]
    seal: Seal | None = None


@operation
def score(path: AnyPath = ".", *, case: str | None = None) -> ScoreResult:
    """Scores the cases of one atlas, sorted by id, or only the one with the id `case`.

    Raises `AtlasError` if there is no atlas, its settings are broken, or a file cannot be read.
    """
    snapshot = current_workspace().to_score(os.fspath(path)).snapshot
    if case is not None:
        find_case(snapshot, case)
    scored = [pair for pair in scored_by_id(snapshot) if case in (None, pair[0].id)]
    left_out = [one for one in unscored(snapshot) if case is None or one.id == case]
    return ScoreResult(
        trusted=not snapshot.leaks,
        scored_cases=tuple(scored_case(snapshot, *pair) for pair in scored),
        unscored_cases=tuple(UnscoredCase(c.id, snapshot.atlas.why_unscored(c)) for c in left_out),
        seal=summary_of(snapshot.seal),
    )


def find_case(snapshot: Snapshot, name: str) -> Case:
    """The case with this id. Raises `AtlasError`, with a suggestion, if there is none."""
    cases = snapshot.atlas.cases
    if name not in cases.by_id:
        near = cases.speller.nearest(name)
        hint = "`atlas-lsp score` lists them"
        if near:
            hint = f"did you mean {quote(near)}?{unseen_difference(name, near)}"
        raise AtlasError(f"there is no case {quote(name)}; {hint}")
    return cases.by_id[name]

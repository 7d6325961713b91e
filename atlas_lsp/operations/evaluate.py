"""`evaluate`: sets an atlas's selections beside the proofs that were found."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from atlas_lsp.companions.proofs.figures import SplitEvaluation, evaluate_split, every_tactic
from atlas_lsp.companions.proofs.matching import MatchedProofs
from atlas_lsp.evidence.disclosure import disclosed, seal_note, why_withheld
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.importing.rows import PROOF_FIELDS, require_known
from atlas_lsp.importing.sources import Skipped, files_in
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    one_or_many,
    operation,
    words_of,
)
from atlas_lsp.workspace.errors import AtlasError


@dataclass(frozen=True, slots=True)
class EvaluateResult:
    """What `evaluate` gives. It counts the open cases, and those that a whole seal fixes.

    Attributes:
        trusted: False while the atlas leaks.
        status: What `check` would say of the atlas.
        unsealed_cases: How many are left out as they came into a split after it was sealed.
        unmatched_proofs: How many finished proofs have a name that no problem has.
        near_ids: For each such name that is a problem's id but for a slip or a namespace, that id.
        skipped_proofs: How many could not be read. `skipped` lists them.
        different_statements: The problems whose only proofs are of another statement.
        matched_by_id: How many proofs were counted with no statement to compare.
        unfinished_proofs: How many attempts had failed, or rest on `sorry` or an axiom.
        notes: What is withheld or was not counted, in sentences.
    """

    trusted: bool
    status: Literal["pass", "blocked"]
    seal: Seal | None
    withheld_splits: tuple[str, ...]
    unsealed_cases: int
    unmatched_proofs: int
    near_ids: Mapping[str, str]
    skipped_proofs: int
    skipped: tuple[Skipped, ...]
    different_statements: tuple[str, ...]
    matched_by_id: int
    unfinished_proofs: int
    notes: tuple[str, ...]
    splits: tuple[SplitEvaluation, ...]


@operation
def evaluate(
    path: AnyPath = ".",
    *,
    proofs: AnyPath | Iterable[AnyPath],
    keyword: str | Iterable[str] | None = None,
    column: Mapping[str, str] | None = None,
    tactics: bool = False,
) -> EvaluateResult:
    """Counts the cases whose proof uses a tactic of their card, beside chance and the best card.

    With `tactics`, each split also gives the hits of each tactic that any card lists. Raises
    `AtlasError` if one of the sources in `proofs` has no proof of any problem.
    """
    workspace, sources = current_workspace(), one_or_many(proofs)
    if not sources:
        raise AtlasError("there are no proofs to read: name a Lean file, a folder or some rows")
    snapshot = workspace.to_score(os.fspath(path)).snapshot
    workspace.require_output_is_no_input(file.path for file in files_in(sources).files)
    workspace.met_token = True  # The name of a proof may hold one.
    keywords, columns = (
        words_of("keyword", keyword) or THEOREMS,
        require_known(column, PROOF_FIELDS),
    )
    atlas, seal = snapshot.atlas, snapshot.seal
    found = MatchedProofs(atlas, every_tactic(atlas), keywords, columns)
    for source in sources:
        found.read(source, workspace)
    cases, sealed = disclosed(snapshot.context), seal.whole_splits if seal else ()
    splits = (
        evaluate_split(
            atlas, name, cases.shown[name], found.tactics, sealed=name in sealed, by_tactic=tactics
        )
        for name in sorted(cases.shown, key=lambda name: (name is None, name))
    )
    return EvaluateResult(
        trusted=not snapshot.leaks,
        status="blocked" if snapshot.is_blocked() else "pass",
        seal=summary_of(seal),
        withheld_splits=tuple(cases.withheld_splits),
        unsealed_cases=sum(cases.unsealed.values()),
        unmatched_proofs=len(found.unmatched),
        near_ids=found.near_ids(),
        skipped_proofs=len(found.skipped),
        skipped=tuple(found.skipped),
        different_statements=tuple(found.different_statements),
        matched_by_id=len(found.by_id_alone),
        unfinished_proofs=found.unfinished,
        notes=(
            *why_withheld(snapshot.context, cases),
            *([seal_note(seal)] if seal else []),
            *found.notes(),
        ),
        splits=tuple(filter(None, splits)),
    )

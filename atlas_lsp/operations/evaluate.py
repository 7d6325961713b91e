"""`evaluate`: sets an atlas's selections beside a table of attempts, or the proofs found."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Literal

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.companions.attempts.figures import figures_of
from atlas_lsp.companions.attempts.results import AttemptFigures
from atlas_lsp.companions.attempts.table import Attempts
from atlas_lsp.companions.proofs.figures import SplitEvaluation, evaluate_split, every_tactic
from atlas_lsp.companions.proofs.matching import MatchedProofs
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.disclosure import Disclosed, disclosed, report_notes
from atlas_lsp.evidence.seal.summary import Seal, summary_of
from atlas_lsp.evidence.searches import attemptable
from atlas_lsp.importing.rows import PROOF_FIELDS, require_known
from atlas_lsp.importing.sources import Skipped, files_in
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.operations.calling import (
    AnyPath,
    current_workspace,
    operation,
    paths_of,
    words_of,
)
from atlas_lsp.text.display import count, listing, quote

_MOST_SKIPPED = 20  # Rows of attempts that are named. A fault can be in each of a million.


@dataclass(frozen=True, slots=True)
class AttemptedSplit:
    """A split that has only the figures of attempts."""

    split: str | None
    sealed: bool
    attempts: AttemptFigures


@dataclass(frozen=True, slots=True)
class ProvedSplit(SplitEvaluation):
    """A split that has the figures of proofs, and those of attempts too if a table was given."""

    attempts: AttemptFigures | None


@dataclass(frozen=True, slots=True)
class EvaluateResult:
    """What `evaluate` gives. It counts the open cases, and those that a whole seal fixes.

    Attributes:
        trusted: False while the atlas leaks.
        status: What `check` would say of the atlas.
        unsealed_cases: How many are left out as they came into a split after it was sealed.
        stale_attempts: How many rows were made for a statement or a script that has changed.
        unmatched_attempts: How many name a problem or a card that it does not have.
        not_run_attempts: How many give no verdict.
        other_seal_attempts: How many are of held-out problems, and name another seal.
        skipped_attempts: How many could not be read. `skipped` lists the first of them.
        cards_without_attempts: The cards with no row at all, which are left out of every order.
        unmatched_proofs: How many finished proofs have a name that no problem has.
        near_ids: The id that such a name may have meant, if only a typo or a namespace differs.
        skipped_proofs: How many could not be read. `skipped` lists them.
        different_statements: The problems whose only proofs are of another statement.
        matched_by_id: How many proofs were counted with no statement to compare.
        unfinished_proofs: How many tries had failed, or rest on `sorry` or an axiom.
        notes: What is withheld or was not counted, in sentences.
    """

    trusted: bool
    status: Literal["pass", "blocked"]
    seal: Seal | None
    withheld_splits: tuple[str, ...]
    unsealed_cases: int
    stale_attempts: int
    unmatched_attempts: int
    not_run_attempts: int
    other_seal_attempts: int
    skipped_attempts: int
    cards_without_attempts: tuple[str, ...]
    unmatched_proofs: int
    near_ids: Mapping[str, str]
    skipped_proofs: int
    skipped: tuple[Skipped, ...]
    different_statements: tuple[str, ...]
    matched_by_id: int
    unfinished_proofs: int
    notes: tuple[str, ...]
    splits: tuple[ProvedSplit | AttemptedSplit, ...]


@operation
def evaluate(
    path: AnyPath = ".",
    *,
    attempts: AnyPath | Iterable[AnyPath] | None = None,
    proofs: AnyPath | Iterable[AnyPath] | None = None,
    keyword: str | Iterable[str] | None = None,
    column: Mapping[str, str] | None = None,
    tactics: bool = False,
) -> EvaluateResult:
    """Judges the selections by tables of `attempts`, by the `proofs` that were found, or by both.

    Attempts tell whether the atlas solves more than the best single card. Proofs tell only how
    often one uses a tactic of its card, and the last three arguments are for them. Raises
    `AtlasError` if a table or a source has nothing of this atlas.
    """
    workspace = current_workspace()
    tables, sources = paths_of("--attempts", attempts), paths_of("--proofs", proofs)
    if not (tables or sources):
        raise AtlasError(
            "there are no attempts and no proofs to read: name a table with --attempts, or a Lean "
            "file, a folder or some rows with --proofs"
        )
    if not sources and (keyword or column or tactics):
        raise AtlasError("--keyword, --column and --tactics are for --proofs, and not for attempts")
    snapshot = workspace.to_score(os.fspath(path)).snapshot
    workspace.require_output_is_no_input([*tables, *(one.path for one in files_in(sources).files)])
    keywords = words_of("keyword", keyword) or THEOREMS
    columns = require_known(column, PROOF_FIELDS)
    atlas, seal, cases = snapshot.atlas, snapshot.seal, disclosed(snapshot.context)
    tried = _read_attempts(snapshot, cases, tables)
    # The name of a proof, a row or a file may hold a forbidden token.
    workspace.met_token |= bool(sources or tried.unmatched or tried.skipped)
    found = MatchedProofs(atlas, every_tactic(atlas), keywords, columns)
    for source in sources:
        found.read(source, workspace)
    untried = [name for name in atlas.scorer.ids if tables and name not in tried.named_cards]

    def splits() -> Iterator[ProvedSplit | AttemptedSplit]:
        for name in cases.shown_splits:
            shown, sealed = cases.shown[name], bool(seal and name in seal.whole_splits)
            figures, fixes_orders = None, bool(seal and seal.fixes_orders)
            if tables:
                own = [case for case, _ in shown]
                figures = figures_of(atlas, own, tried, fixes_orders=fixes_orders)
            if found.tactics and (
                hits := evaluate_split(
                    atlas, name, shown, found.tactics, sealed=sealed, by_tactic=tactics
                )
            ):
                of_proofs = {field.name: getattr(hits, field.name) for field in fields(hits)}
                yield ProvedSplit(**of_proofs, attempts=figures)
            elif figures:
                yield AttemptedSplit(name, sealed, figures)

    return EvaluateResult(
        trusted=not snapshot.leaks,
        status="blocked" if snapshot.is_blocked() else "pass",
        seal=summary_of(seal),
        withheld_splits=tuple(cases.withheld_splits),
        unsealed_cases=sum(cases.unsealed.values()),
        stale_attempts=tried.stale,
        unmatched_attempts=tried.unmatched,
        not_run_attempts=tried.not_run,
        other_seal_attempts=tried.of_other_seal,
        skipped_attempts=len(tried.skipped),
        cards_without_attempts=tuple(untried),
        unmatched_proofs=len(found.unmatched),
        near_ids=found.near_ids(),
        skipped_proofs=len(found.skipped),
        skipped=(*tried.skipped[:_MOST_SKIPPED], *found.skipped),
        different_statements=tuple(found.different_statements),
        matched_by_id=len(found.by_id_alone),
        unfinished_proofs=found.unfinished,
        notes=(
            *report_notes(snapshot.context, cases),
            *_attempt_notes(tried, untried),
            *found.notes(),
        ),
        splits=tuple(splits()),
    )


def _read_attempts(snapshot: Snapshot, cases: Disclosed, tables: list[str]) -> Attempts:
    """Reads only the rows of the cases that may be shown, so no other is in any count."""
    workspace, allowed = current_workspace(), attemptable(snapshot.context) if tables else {}
    problems = (case.problem_id for some in cases.shown.values() for case, _ in some)
    tried = Attempts(snapshot.atlas, {name: allowed[name] for name in problems if name in allowed})
    workspace.show("Reading the attempts")
    tried.read(tables)
    if tried.skipped and not tried.solved:
        first = tried.skipped[0]
        raise AtlasError(f"no attempt can be used: {first.place}: {first.cause}")
    if tables and not tried.has_rows:
        raise AtlasError(f"there is no row in {listing(tables)}. `atlas-lsp attempt` writes them")
    for skipped in tried.skipped[:_MOST_SKIPPED]:
        workspace.tell(str(skipped))
    workspace.show("Counting")
    return tried


def _attempt_notes(tried: Attempts, untried: list[str]) -> Iterator[str]:
    if untried and not tried.named_cards:
        yield "No row of the table is of a case that may be shown."
    elif untried:
        yield (
            f"Left out of every order, with no row at all: {count(len(untried), 'card')}, "
            f"{listing(map(quote, untried), 50)}."
        )
    yield from tried.notes()
    if tried.skipped:
        first = tried.skipped[0]
        yield (
            f"Not used: {count(len(tried.skipped), 'row')} that cannot be read, such as "
            f"{first.place}: {first.cause}."
        )
    if tried.of_no_seal:
        yield (
            f"Used, though they name no seal: {count(tried.of_no_seal, 'row')} of held-out "
            "problems. Nothing shows that they were made after it."
        )

"""Scores and checks the cases: all of them at first, and then those that an edit reached."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine import invalidation
from atlas_lsp.engine.case_view import CaseView, ScoredView
from atlas_lsp.engine.findings import Finding
from atlas_lsp.engine.tables import replaced
from atlas_lsp.source.record import Record

CaseCheck = Callable[[CaseView], Iterable[Finding]]
ScoreCheck = Callable[[ScoredView], Iterable[Finding]]

CASE_CHECKS: list[CaseCheck] = []
SCORE_CHECKS: list[ScoreCheck] = []


class CaseResults(NamedTuple):
    """Each case's outcome and findings, in step with `atlas.cases.entries`."""

    atlas: Atlas
    outcomes: tuple[Outcome | None, ...]
    findings: tuple[Sequence[Finding], ...]

    def view_of(self, record: object) -> CaseView:
        """The view of the case that was read from a record."""
        atlas = self.atlas
        assert atlas.cases.document and isinstance(record, Record)
        index = atlas.cases.document.index[record]
        case, outcome = atlas.cases.entries[index], self.outcomes[index]
        if outcome and (evidence := atlas.evidence(case)):
            return ScoredView(atlas, case, evidence, outcome)
        return CaseView(atlas, case)


def check_cases(atlas: Atlas, earlier: CaseResults | None) -> CaseResults:
    """The results for an atlas. A case that no edit since `earlier` reached keeps its own."""
    cases = atlas.cases.entries
    outcomes: list[Outcome | None] = [None] * len(cases)
    findings: list[Sequence[Finding]] = [()] * len(cases)
    reached: Iterable[int] = range(len(cases))
    if earlier:
        start, old_end, new_end = replaced(earlier.atlas.cases.entries, cases)
        outcomes[:start], outcomes[new_end:] = earlier.outcomes[:start], earlier.outcomes[old_end:]
        findings[:start], findings[new_end:] = earlier.findings[:start], earlier.findings[old_end:]
        reached = {*range(start, new_end), *invalidation.cases_reached(earlier.atlas, atlas)}
    for index in reached:
        outcomes[index], findings[index] = _check(atlas, cases[index])
    return CaseResults(atlas, tuple(outcomes), tuple(findings))


def _check(atlas: Atlas, case: Case) -> tuple[Outcome | None, Sequence[Finding]]:
    found: list[Finding] = []
    outcome = None
    if (evidence := atlas.evidence(case)) is None:
        view = CaseView(atlas, case)
    else:
        outcome = atlas.scorer.select(evidence)
        view = scored = ScoredView(atlas, case, evidence, outcome)
        for score_check in SCORE_CHECKS:
            found += score_check(scored)
    for check in CASE_CHECKS:
        found += check(view)
    return outcome, found or ()

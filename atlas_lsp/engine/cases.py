"""Scores and checks the cases: all of them at first, then only the cases that an edit affects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine import invalidation
from atlas_lsp.engine.case_view import CaseView, ScoredView
from atlas_lsp.engine.findings import Finding
from atlas_lsp.text.record import Record

CaseCheck = Callable[[CaseView], Iterable[Finding]]
ScoreCheck = Callable[[ScoredView], Iterable[Finding]]

CASE_CHECKS: list[CaseCheck] = []
SCORE_CHECKS: list[ScoreCheck] = []


class CaseResults(NamedTuple):
    """Each case's outcome and findings, in step with `atlas.cases.entries`."""

    atlas: Atlas
    outcomes: tuple[Outcome | None, ...]
    findings: tuple[Sequence[Finding], ...]
    cards_read: dict[Case, tuple[str, ...]]  # The cards that each case's checks asked for.

    def every_case(self) -> Iterator[tuple[Case, Outcome | None]]:
        """Each case and its outcome, in file order. Of an id defined twice, only the last."""
        table = self.atlas.cases
        pairs = zip(table.entries, self.outcomes, strict=True)
        if len(table.by_id) == len(table.entries):
            return pairs
        return (pair for pair in pairs if table.by_id.get(pair[0].id or "") is pair[0])

    def view_of(self, record: object) -> CaseView:
        """The view of the case that was read from a record."""
        atlas = self.atlas
        assert atlas.cases.document and isinstance(record, Record)
        index = atlas.cases.document.index[record]
        case, outcome = atlas.cases.entries[index], self.outcomes[index]
        return ScoredView(atlas, case, outcome) if outcome else CaseView(atlas, case)


def check_cases(atlas: Atlas, earlier: CaseResults | None) -> CaseResults:
    """Scores and checks an atlas's cases, reusing the results in `earlier` that still hold."""
    cases = atlas.cases.entries
    reached: Iterable[int]
    cards_read: dict[Case, tuple[str, ...]] = {}
    if earlier:
        start, old_end, new_end = (
            (0, 0, 0) if atlas.cases is earlier.atlas.cases else atlas.cases.splice
        )
        outcomes, findings = list(earlier.outcomes), list(earlier.findings)
        outcomes[start:old_end] = [None] * (new_end - start)
        findings[start:old_end] = [()] * (new_end - start)
        reached = {*range(start, new_end), *invalidation.cases_reached(earlier.atlas, atlas)}
        if earlier.cards_read:
            was, now = earlier.atlas.cards.by_id, atlas.cards.by_id
            for index, case in enumerate(cases):
                names = earlier.cards_read.get(case, ())
                if any(was.get(name) is not now.get(name) for name in names):
                    reached.add(index)
                elif names:
                    cards_read[case] = names
    else:
        outcomes, findings, reached = [None] * len(cases), [()] * len(cases), range(len(cases))
    evidence_of, select = atlas.evidence, atlas.scorer.select
    # An edit to a tag rule affects many cases but changes no score, so scoring can be skipped.
    scores_stand = (
        earlier and earlier.atlas.cards is atlas.cards and earlier.atlas.problems is atlas.problems
    )
    checks_of_scored = (*SCORE_CHECKS, *CASE_CHECKS)
    for index in reached:
        case, outcome = cases[index], None
        found: list[Finding] = []
        if (evidence := evidence_of(case)) is None:
            view = CaseView(atlas, case)
            for case_check in CASE_CHECKS:
                found += case_check(view)
        else:
            outcome = (outcomes[index] if scores_stand else None) or select(evidence)
            view = ScoredView(atlas, case, outcome)
            for check in checks_of_scored:
                for finding in check(view):
                    found.append(finding)
        if view.cards_read:
            cards_read[case] = view.cards_read
        if found and atlas.held_out and atlas.holds_out(case.problem_id):
            found = [finding for finding in found if finding.rule.guards_evidence]
        outcomes[index], findings[index] = outcome, found or ()
    return CaseResults(atlas, tuple(outcomes), tuple(findings), cards_read)

"""All that a check of one case is given."""

from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Evidence, Outcome, break_down, hit_kind


class CaseView:
    """One case, its problem, and how the cards score for it.

    `invalidation` finds the cases for which an edit can change an answer of this class. So a new
    method here may need a line there, and nothing that is written with the class ever does.
    """

    __slots__ = ("_atlas", "case")

    def __init__(self, atlas: Atlas, case: Case) -> None:
        self._atlas = atlas
        self.case = case

    @property
    def problem(self) -> Problem | None:
        """The case's problem, if it was found."""
        return self._atlas.problems.by_id.get(self.case.problem_id or "")

    @property
    def lacks_problem(self) -> bool:
        """Whether the case names a problem that is certain not to exist."""
        problems, name = self._atlas.problems, self.case.problem_id
        return bool(name) and name not in problems.by_id and problems.knows_every_id

    def nearest_problem(self) -> str | None:
        """The id that a case that lacks its problem probably meant."""
        return self._atlas.problems.speller.nearest(self.case.problem_id or "")

    def unknown_candidates(self) -> list[tuple[int, str]]:
        """The candidates that are certain to have no card, with their places in the list."""
        cards = self._atlas.cards
        known = cards.by_id
        for name in self.case.candidates or ():
            if name not in known and cards.knows_every_id:
                listed = enumerate(self.case.candidates or ())
                return [(at, one) for at, one in listed if one not in known and one != UNKNOWN]
        return []

    def nearest_card(self, candidate: int) -> str | None:
        """The id that the unknown candidate at this place in the list probably meant."""
        return self._atlas.cards.speller.nearest((self.case.candidates or ())[candidate])


class ScoredView(CaseView):
    """The view of a case that has a score."""

    __slots__ = ("evidence", "outcome")

    def __init__(self, atlas: Atlas, case: Case, evidence: Evidence, outcome: Outcome) -> None:
        self._atlas = atlas
        self.case = case
        self.evidence = evidence
        self.outcome = outcome

    def ranking(self) -> Ranking:
        """Every candidate that has a card, with its score, best first."""
        return self._atlas.scorer.ranking(self.evidence)

    def breakdown(self, strategy: str) -> Breakdown:
        """What hits a card in this case. Nothing hits a card that does not exist."""
        scorer = self._atlas.scorer
        if strategy not in scorer.position:
            return Breakdown(strategy, [], [], [])
        return break_down(scorer.strategy(strategy), self.evidence)

    def competes(self, strategy: str) -> bool:
        """Whether a strategy is a candidate, and has a card."""
        listed = self.case.candidates is None or strategy in self.case.candidates
        return listed and strategy in self._atlas.cards.by_id

    def without_fragments(self) -> Outcome:
        """The outcome if a term that hits only inside a word did not count."""
        scorer = self._atlas.scorer
        if not scorer.has_fragment(self.evidence.terms):
            return self.outcome
        return scorer.select(self.evidence, whole_words=True)

    def fragments(self) -> list[str]:
        """The terms that hit the selected card only inside a word."""
        winner = self._atlas.scorer.strategy(self.outcome.strategy)
        hits = break_down(winner, self.evidence).term_hits
        return [term for term in hits if hit_kind(term, winner.expansion) == "fragment"]

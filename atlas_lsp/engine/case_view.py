"""The view of one case that a case check or a score check is given."""

from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Card, Case, Problem
from atlas_lsp.atlas.model import Atlas, HandSet
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Evidence, Outcome, break_down, match_kind


class CaseView:
    """One case, its problem, and how the cards score for it.

    The module `invalidation` works out for which cases an edit can change this class's answers. A
    new method here may need support there. A check that only uses this class never does.
    """

    __slots__ = ("_atlas", "cards_read", "case")

    def __init__(self, atlas: Atlas, case: Case) -> None:
        self._atlas = atlas
        self.case = case
        self.cards_read: tuple[str, ...] = ()

    def card(self, name: str) -> Card | None:
        """A card with all its fields. The case is checked again whenever that card is edited."""
        self.cards_read += (name,)
        return self._atlas.cards.by_id.get(name)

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
        listed, atlas = self.case.candidates, self._atlas
        if not listed or atlas.card_ids.issuperset(listed) or not atlas.cards.knows_every_id:
            return []
        return [(at, name) for at, name in enumerate(listed) if name not in atlas.card_ids]

    def only_candidate(self) -> str | None:
        """The card that the case lists, if it lists no other though the atlas has others."""
        listed, scorer = self.case.candidates or (), self._atlas.scorer
        if len(listed) > 1 and listed[0] != listed[1] and UNKNOWN not in listed:
            return None
        only, *others = {*listed} - {UNKNOWN} or [UNKNOWN]
        return only if not others and only in scorer.position and len(scorer.ids) > 1 else None

    def nearest_card(self, candidate: int) -> str | None:
        """The id that the unknown candidate at this place in the list probably meant."""
        return self._atlas.cards.speller.nearest((self.case.candidates or ())[candidate])


class ScoredView(CaseView):
    """The view of a case that has a score."""

    __slots__ = ("outcome",)
    lacks_problem = False

    def __init__(self, atlas: Atlas, case: Case, outcome: Outcome) -> None:
        self._atlas = atlas
        self.case = case
        self.cards_read = ()
        self.outcome = outcome

    @property
    def evidence(self) -> Evidence:
        """The tags, terms and candidates that the case is scored on."""
        case = self.case
        evidence = self._atlas.evidence_for(case.problem_id or "", case.terms, case.candidates)
        assert evidence
        return evidence

    def ranking(self) -> Ranking:
        """Every candidate that has a card, with its score, best first."""
        return self._atlas.scorer.ranking(self.evidence)

    def nearest_candidate(self) -> Breakdown | None:
        """The breakdown of the best candidate with a matching trigger. None if there is none."""
        nearest = self._atlas.scorer.nearest(self.evidence)
        return None if nearest is None else self.breakdown(nearest)

    def tied(self) -> list[str]:
        """The winner, followed by the other candidates that have the same score."""
        return self._atlas.scorer.with_score(self.evidence, self.outcome.score)

    def breakdown(self, strategy: str) -> Breakdown:
        """What matches a card in this case. Nothing matches a card that does not exist."""
        scorer = self._atlas.scorer
        if strategy not in scorer.position:
            return Breakdown(strategy, [], [], [])
        return break_down(scorer.strategy(strategy), self.evidence)

    def competes(self, strategy: str) -> bool:
        """Whether a strategy is a candidate, and has a card."""
        listed = self.case.candidates is None or strategy in self.case.candidates
        return listed and strategy in self._atlas.cards.by_id

    def derived_outcome(self) -> Outcome | None:
        """The outcome from the problem's derived tags and terms alone, over all the cards.

        None if the atlas has no rules, or while they, the statement or the tags are in error.
        """
        atlas, case = self._atlas, self.case
        if atlas.tagging is None or not atlas.tagging.vocabulary.is_whole:
            return None
        statement, derived = atlas.tagging.of(atlas.problems.by_id[case.problem_id or ""])
        if statement is not None and not (derived and derived.in_step):
            return None
        if derived and derived.is_pure and not case.terms and case.candidates is None:
            return self.outcome
        tags = derived.tags if derived else frozenset()
        return atlas.scorer.select(Evidence(tags, atlas.tagging.vocabulary.terms_of(tags), None))

    def rests_on_hand_set(self) -> bool:
        """Whether the statement alone selects another card, for a reason other than a bad id."""
        if self._atlas.tagging is None or (derived := self.derived_outcome()) is None:
            return False
        return derived.strategy != self.outcome.strategy and not self.unknown_candidates()

    def hand_set(self) -> HandSet:
        """The tags and the terms of the evidence that no rule gives."""
        return self._atlas.hand_set(self.case) if self.derived_outcome() else HandSet(set(), set())

    def without_fragments(self) -> Outcome:
        """The outcome if a term that matches only inside a word did not count."""
        scorer, evidence = self._atlas.scorer, self.evidence
        if not scorer.has_fragment(evidence.terms):
            return self.outcome
        return scorer.select(evidence, whole_words=True)

    def fragments(self) -> dict[str, str]:
        """The terms that match the selected card only inside a word, each with that word."""
        card = self._atlas.cards.by_id[self.outcome.strategy]
        matches = break_down(card.strategy, self.evidence).term_matches
        return {
            t: card.word_around(t) for t in matches if match_kind(t, card.strategy) == "fragment"
        }

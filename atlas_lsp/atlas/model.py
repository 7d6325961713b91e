"""Cards, problems and cases together: what each case is scored on, or why it has no score."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from atlas_lsp.atlas.entries import Card, Case, Problem
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence, Scorer
from atlas_lsp.atlas.table import Table
from atlas_lsp.text.display import quote

if TYPE_CHECKING:
    from atlas_lsp.atlas.tagging import Tagging


class HandSet(NamedTuple):
    """The tags and the terms of a case's evidence that no rule gives."""

    tags: set[str]
    terms: set[str]


class Atlas:
    """Cards, problems and cases, with the scorer for those cards and what any tag rules say."""

    def __init__(
        self,
        cards: Table[Card],
        problems: Table[Problem],
        cases: Table[Case],
        scorer: Scorer,
        tagging: "Tagging | None",
        held_out: frozenset[str],
        is_held_out: Callable[[Problem | None, frozenset[str]], bool],
    ) -> None:
        self.cards = cards
        self.problems = problems
        self.cases = cases
        self.scorer = scorer
        self.tagging = tagging
        self.held_out = held_out
        self._is_held_out = is_held_out
        self.card_ids = frozenset((UNKNOWN, *cards.by_id))  # All that a case may list.

    @cached_property
    def query_terms(self) -> set[str]:
        """Every query term of a problem or a case."""
        return _terms_of(self.problems.entries, self.cases.entries)

    @cached_property
    def open_query_terms(self) -> set[str]:
        """Every query term of a problem or a case that is not held out."""
        if not self.held_out:
            return self.query_terms
        cases = [case for case in self.cases.entries if not self.holds_out(case.problem_id)]
        return _terms_of(self.open_problems, cases)

    @cached_property
    def open_problems(self) -> Sequence[Problem]:
        """The problems that are not held out. Counts, examples and advice draw only on these."""
        problems, splits = self.problems.entries, self.held_out
        return (
            [one for one in problems if not self._is_held_out(one, splits)] if splits else problems
        )

    def holds_out(self, problem_id: str | None) -> bool:
        """Whether a problem, and so each of its cases, is held out."""
        return self._is_held_out(self.problems.by_id.get(problem_id or ""), self.held_out)

    def evidence(self, case: Case) -> Evidence | None:
        """The tags, terms and candidates that a case is scored on. None if any is unreadable."""
        if not case.readable or (not self.cards.all_readable and self._needs_unreadable_card(case)):
            return None
        return self.evidence_for(case.problem_id or "", case.terms, case.candidates)

    def evidence_for(
        self, problem_id: str, terms: Sequence[str], candidates: Sequence[str] | None
    ) -> Evidence | None:
        """The evidence of a case with these fields. None if its problem cannot be read."""
        problem = self.problems.by_id.get(problem_id)
        if problem is None or not problem.readable:
            return None
        every_term = [*problem.terms, *terms] if terms else problem.terms
        # Twice as quick as a named tuple's own constructor.
        return tuple.__new__(Evidence, (problem.tags, every_term, candidates))

    def hand_set(self, case: Case) -> HandSet:
        """The tags and terms of a case that no rule derives. Empty if the atlas has no rules."""
        evidence, tagging = self.evidence(case), self.tagging
        if evidence is None or tagging is None:
            return HandSet(set(), set())
        _, derived = tagging.of(self.problems.by_id[case.problem_id or ""])
        if derived is None:
            return HandSet(set(evidence.tags), set(evidence.terms))
        given = {term.lower() for term in tagging.vocabulary.terms_of(derived.tags)}
        terms = {term for term in evidence.terms if term.lower() not in given}
        return HandSet(set(evidence.tags - derived.tags), terms)

    def why_unscored(self, case: Case, show: Callable[[str], str] = quote) -> str:
        """The reason why a case has no evidence, as a clause. `show` presents an id."""
        if case.record.broken:
            return "the case has a syntax error"
        if not case.readable:
            return "a field of the case is missing or has the wrong type"
        name = show(case.problem_id or "")
        if (problem := self.problems.by_id.get(case.problem_id or "")) is None:
            if self.problems.knows_every_id:
                return f"there is no problem {name}"
            return f"problem {name} was not found, and problem_features.json cannot be read in full"
        if not problem.readable:
            return f"problem {name} has an error in problem_features.json"
        for card in self.cards.entries:
            if card.id and not card.readable and card.id in (case.candidates or (card.id,)):
                return f"card {show(card.id)} has an error in strategy_atlas.json"
        return "strategy_atlas.json cannot be read in full"

    def _needs_unreadable_card(self, case: Case) -> bool:
        if case.candidates is None:
            return True
        cards = self.cards
        return not all(
            cards.by_id[name].readable if name in cards.by_id else cards.knows_every_id
            for name in case.candidates
            if name != UNKNOWN
        )


def _terms_of(problems: Sequence[Problem], cases: Sequence[Case]) -> set[str]:
    terms = set(chain.from_iterable([problem.terms for problem in problems]))
    return terms.union(*[case.terms for case in cases if case.terms])

"""Selects a strategy for a new problem, with the tagger and the scorer that check the atlas."""

from collections.abc import Sequence
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.scoring import UNKNOWN, Breakdown, Evidence, Outcome, break_down, query_terms
from atlas_lsp.lean.statement import read_statement
from atlas_lsp.lean.tokens import LeanError
from atlas_lsp.source.display import quote


class Unselectable(Exception):
    """Nothing can be selected from what was given. The message says why."""


class Advice(NamedTuple):
    """What a card gives a prover, apart from its score."""

    match_features: frozenset[str] = frozenset()
    term_additions: tuple[str, ...] = ()
    plan: str = ""
    tactics: tuple[str, ...] = ()


class Choice(NamedTuple):
    """A selection, with the tags and terms that it rests on."""

    tags: list[str]
    terms: list[str]
    outcome: Outcome
    hits: Breakdown
    ranking: Ranking
    advice: Advice

    @property
    def overlap(self) -> int:
        """How many of the tags are in the selected card's `match_features`."""
        return len(self.advice.match_features.intersection(self.tags))


class Selector:
    """An atlas's cards and rules, and none of its files. Threads can share it, and it pickles."""

    def __init__(self, snapshot: Snapshot) -> None:
        atlas = snapshot.atlas
        self._scorer = atlas.scorer
        self._vocabulary = atlas.tagging.vocabulary if atlas.tagging else None
        self._policy = snapshot.settings.policy
        self.seal_digest = snapshot.seal.digest if snapshot.seal else None
        self._advice = {
            name: Advice(
                frozenset(card.items("match_features")),
                tuple(card.term_additions),
                card.fields.get("proof_plan_template") or "",
                tuple(card.items("lean_tactic_affordances")),
            )
            for name, card in atlas.cards.by_id.items()
        }

    def select(
        self,
        statement: str | None,
        tags: Sequence[str] | None,
        terms: Sequence[str],
        candidates: Sequence[str] | None,
    ) -> Choice:
        """Selects from a statement's derived tags and terms, and those that are given besides."""
        if statement is None and tags is None:
            raise Unselectable("there is neither a statement nor a list of tags")
        if (given := [*(tags or ()), *terms, *(candidates or ())]) and self._policy.find(
            "\n".join(given)
        ):
            raise Unselectable("a tag, a term or a candidate holds a forbidden token")
        scorer = self._scorer
        for name in candidates or ():
            if name not in scorer.position and name != UNKNOWN:
                raise Unselectable(f"there is no card {quote(name)}")
        derived_tags, derived_terms = ([], []) if statement is None else self._derive(statement)
        every_tag = list(dict.fromkeys([*derived_tags, *(tags or ())]))
        every_term = query_terms([*derived_terms, *terms])
        evidence = Evidence(frozenset(every_tag), every_term, candidates)
        outcome = scorer.select(evidence)
        hits, advice = Breakdown(UNKNOWN, [], [], []), Advice()
        if outcome.score:
            hits = break_down(scorer.strategy(outcome.strategy), evidence)
            advice = self._advice[outcome.strategy]
        return Choice(every_tag, every_term, outcome, hits, scorer.ranking(evidence), advice)

    def _derive(self, statement: str) -> tuple[list[str], list[str]]:
        if (vocabulary := self._vocabulary) is None:
            raise Unselectable(f"the atlas has no {TAG_RULES.file}, so it selects only from tags")
        try:
            tags = vocabulary.tagger.tags(read_statement(statement))
        except LeanError as error:
            raise Unselectable(f"the statement cannot be read: {error.cause}") from None
        return vocabulary.in_order(tags), vocabulary.terms_of(tags)

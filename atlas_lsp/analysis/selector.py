"""Selects a strategy for a new problem, with the tagger and the scorer that check the atlas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from atlas_lsp.analysis.scores import CandidateScore, SelectedCard, outcome_fields
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence, query_terms
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal.statements import SealedStatements
from atlas_lsp.lean.not_lean import why_not_lean
from atlas_lsp.lean.statement import Statement, read_statement
from atlas_lsp.lean.tokens import LeanError
from atlas_lsp.text.display import quote


@dataclass(frozen=True, slots=True)
class OrderedCard:
    """A card in a selection's order, with all that a prover needs to try it."""

    strategy_id: str
    score: int
    lean_tactic_affordances: tuple[str, ...]
    proof_plan_template: str
    lean_script: str


@dataclass(frozen=True, slots=True)
class Selection(SelectedCard):
    """The strategy for one problem, why it won, and what its card advises.

    A miss selects "unknown", and has no matches, plan, tactics or script. `sealed` says that
    the statement is a sealed problem's, and that the seal fixes this very answer to it.

    `order` is every candidate by falling score, with ties going to the earlier card. Cards at or
    below 0 are in it, so a miss has one too.
    """

    candidate_scores: tuple[CandidateScore, ...]
    feature_tags: tuple[str, ...]
    retrieval_query_terms: tuple[str, ...]
    proof_plan_template: str
    lean_tactic_affordances: tuple[str, ...]
    seal_digest: str | None = None
    sealed: bool = False
    lean_script: str = ""
    order: tuple[OrderedCard, ...] = ()


class _Advice(NamedTuple):
    """What a card gives a prover, apart from its score."""

    match_features: frozenset[str] = frozenset()
    term_additions: tuple[str, ...] = ()
    plan: str = ""
    tactics: tuple[str, ...] = ()
    script: str = ""


class _OrderedCards(dict[tuple[str, int], OrderedCard]):
    """A cache of `OrderedCard` by id and score, since a frozen dataclass is slow to make."""

    def __init__(self, advice: dict[str, _Advice]) -> None:
        self._advice = advice

    def __missing__(self, key: tuple[str, int]) -> OrderedCard:
        advice = self._advice[key[0]]
        return self.setdefault(key, OrderedCard(*key, advice.tactics, advice.plan, advice.script))


class Selector:
    """An atlas's cards and rules, and none of its files. Threads can share it, and it pickles."""

    def __init__(self, snapshot: Snapshot) -> None:
        atlas = snapshot.atlas
        self._scorer = atlas.scorer
        self._vocabulary = atlas.tagging.vocabulary if atlas.tagging else None
        self._policy = snapshot.settings.policy
        self.seal_digest = snapshot.seal.digest if snapshot.seal else None
        self._sealed = SealedStatements(atlas, snapshot.seal)
        self._advice = {
            name: _Advice(
                frozenset(card.items("match_features")),
                tuple(card.term_additions),
                card.fields.get("proof_plan_template") or "",
                tuple(card.items("lean_tactic_affordances")),
                card.fields.get("lean_script") or "",
            )
            for name, card in atlas.cards.by_id.items()
        }
        self._ordered = _OrderedCards(self._advice)

    def select(
        self,
        statement: str | None,
        tags: Sequence[str] | None,
        terms: Sequence[str],
        candidates: Sequence[str] | None,
    ) -> Selection:
        """Selects from a statement's derived tags and terms, and those that are given besides."""
        if statement is None and tags is None:
            raise AtlasError("there is neither a statement nor a list of tags")
        if (given := [*(tags or ()), *terms, *(candidates or ())]) and self._policy.find(
            "\n".join(given)
        ):
            raise AtlasError("a tag, a term or a candidate holds a forbidden token")
        scorer = self._scorer
        for name in candidates or ():
            if name not in scorer.position and name != UNKNOWN:
                raise AtlasError(f"there is no card {quote(name)}")
        read, derived_tags, derived_terms = (
            (None, [], []) if statement is None else self._derive(statement)
        )
        every_tag = list(dict.fromkeys([*derived_tags, *(tags or ())]))
        every_term = query_terms([*derived_terms, *terms])
        evidence = Evidence(frozenset(every_tag), every_term, candidates)
        outcome = scorer.select(evidence)
        advice = self._advice[outcome.strategy] if outcome.score else _Advice()
        ranking = scorer.ranking(evidence)
        each_once = ranking if candidates is None else dict.fromkeys(ranking)
        return Selection(
            feature_overlap_count=len(advice.match_features.intersection(every_tag)),
            retrieval_term_additions=advice.term_additions,
            feature_tags=tuple(every_tag),
            retrieval_query_terms=tuple(every_term),
            proof_plan_template=advice.plan,
            lean_tactic_affordances=advice.tactics,
            lean_script=advice.script,
            order=tuple(map(self._ordered.__getitem__, each_once)),
            seal_digest=self.seal_digest,
            sealed=read is not None and self._sealed.fix(read, evidence, outcome, ranking),
            **outcome_fields(scorer, evidence, outcome, ranking),
        )

    def _derive(self, text: str) -> tuple[Statement, list[str], list[str]]:
        """A statement as it is read, and the tags and terms that the rules give it."""
        if (vocabulary := self._vocabulary) is None:
            raise AtlasError(f"the atlas has no {TAG_RULES.file}, so it selects only from tags")
        try:
            statement = read_statement(text)
        except LeanError as error:
            raise AtlasError(f"the statement cannot be read: {error.cause}") from None
        if cause := why_not_lean(statement.text):
            raise AtlasError(cause)
        tags = vocabulary.tagger.tags(statement)
        return statement, vocabulary.in_order(tags), vocabulary.terms_of(tags)

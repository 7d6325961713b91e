"""Keeps a search from edits that would fail a check which the open cases pass today.

This only steers the search. Before anything is written, the real check has the last word.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from atlas_lsp.atlas.scoring import BONUS_CAP, MATCHED, UNKNOWN, Evidence, break_down, match_kind
from atlas_lsp.companions.attempts.suggesting.orders import LAST
from atlas_lsp.companions.attempts.suggesting.plan import CardMove, Step
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers, Sample
from atlas_lsp.rules.declared import EXPECTATION
from atlas_lsp.rules.hand_set import HAND_SET_DECIDES
from atlas_lsp.rules.tuning import RATE_EXCEEDED
from atlas_lsp.rules.weak_selections import FRAGMENT, RETRIEVAL_ONLY
from atlas_lsp.text.values import whole_number

_MISS, _ANY = -1, -2
_UNMET = EXPECTATION.code


class Guards:
    """Tests edits against the expected fields, the warnings on selections and the rate settings."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        scorer, tagging = sample.atlas.scorer, sample.atlas.tagging
        self._derived = tagging.vocabulary.derived if tagging else frozenset[str]()
        self._has_statement = np.array([one is not None for one in sample.statements], np.bool_)
        self._has_terms = any(one.terms for one in sample.evidence)
        self._triggered = self._whole_words = self._of_statement = sample.scores
        if self._has_terms:
            self._triggered = sample.table(
                [len(one.tags & card.triggers) for card in scorer.strategies]
                for one in sample.evidence
            )
            self._whole_words = sample.scores - sample.table(map(self._fragments, sample.evidence))
        reads_statements = bool(self._has_statement.any()) and not sample.lacks_rules
        self._has_hand_set = False
        if reads_statements:
            self._of_statement = sample.table(map(scorer.scores, self._derived_evidence()))
            is_pure = (self._of_statement == sample.scores).all() and sample.listed.all()
            self._has_hand_set = not (is_pure and self._has_statement.all())
        self._expected = self._expectations()
        self._today = self._faults([])
        self._kept = [
            code
            for code, faults in self._today.items()
            if code == _UNMET or not (faults.any() or code in sample.settings.ignore)
        ]
        self._shuns_hand_set = (
            reads_statements
            and HAND_SET_DECIDES.code not in sample.settings.ignore
            and not np.any(self._today.get(HAND_SET_DECIDES.code, False))
        )
        self._is_idle = self._kept == [_UNMET] and bool((self._expected == _ANY).all())

    def may_read(self, tag: str) -> bool:
        """Whether a card may be given a tag that the problems have today."""
        tagging = self._sample.atlas.tagging
        is_defined = not tagging or tag in tagging.vocabulary.hand_set
        is_usable = tag in self._derived or (is_defined and not self._shuns_hand_set)
        return is_usable and self._sample.may_write(tag)

    def allow(self, steps: Sequence[Step], seen: Flags) -> bool:
        """Whether these edits add no fault to the cases that a search has `seen`."""
        if self._is_idle:
            return True
        faults = self._faults(steps)
        return not any((faults[code] & ~self._today[code] & seen).any() for code in self._kept)

    def _faults(self, steps: Iterable[Step]) -> dict[str, Flags]:
        """The cases at fault after some edits, by the code of the rule."""
        sample, order = self._sample, list(range(len(self._sample.cards)))
        added, triggered, derived = (np.zeros_like(sample.scores) for _ in range(3))
        for step in steps:
            if isinstance(step, CardMove):
                order = step.made_in(order)
                continue
            holds = sample.holds(step.tag)
            added[:, step.card] += step.points * holds
            if not step.is_negative:
                triggered[:, step.card] += np.sign(step.points) * holds
            if not isinstance(step.tag, str) or step.tag in self._derived:
                derived[:, step.card] += step.points * (holds & self._has_statement)
        places = np.argsort(order)

        def winners(scores: Numbers, listed: Flags = sample.listed) -> Numbers:
            standing = np.where(listed & (scores > 0), scores * len(order) - places, LAST)
            return np.where(standing.max(1) > LAST, standing.argmax(1), _MISS)

        scores = np.where(sample.listed, sample.scores + added, 0)
        winner, top = winners(scores), scores.max(1, initial=0)
        outcome = np.stack([winner, top, top > 0], 1)
        is_unmet = (self._expected != _ANY) & (self._expected != outcome)
        faults = {_UNMET: np.asarray(is_unmet.any(1))}
        if self._has_terms:
            triggers = (self._triggered + triggered)[np.arange(len(top)), winner]
            faults[RETRIEVAL_ONLY.code] = (top > 0) & (triggers == 0)
            faults[FRAGMENT.code] = winners(self._whole_words + added) != winner
        if self._has_hand_set:
            alone = winners(self._of_statement + derived, np.ones_like(sample.listed))
            faults[HAND_SET_DECIDES.code] = alone != winner
        most = sample.settings.max_miss_rate, sample.settings.max_tie_rate
        if most != (None, None):
            ties = (top > 0) & ((scores == top[:, None]).sum(1) > 1)
            rates = zip(((top == 0).mean(), ties.mean()), most, strict=True)
            is_over = any(limit is not None and rate > limit for rate, limit in rates)
            faults[RATE_EXCEEDED.code] = np.full(len(top), is_over)
        return faults

    def _fragments(self, evidence: Evidence) -> list[int]:
        """The points that each card owes to terms that match only inside a word."""
        scorer = self._sample.atlas.scorer
        points = [0] * len(scorer.ids)
        for number, card in enumerate(
            scorer.strategies if scorer.has_fragment(evidence.terms) else ()
        ):
            own = break_down(card, evidence)
            words = sum(match_kind(term, card) == "word" for term in own.term_matches)
            points[number] = own.bonus - min(words, BONUS_CAP)
        return points

    def _derived_evidence(self) -> Iterable[Evidence]:
        tagging = self._sample.atlas.tagging
        for evidence, statement in zip(self._sample.evidence, self._sample.statements, strict=True):
            tags = evidence.tags & self._derived if statement else frozenset[str]()
            yield Evidence(tags, tagging.vocabulary.terms_of(tags) if tagging else (), None)

    def _expectations(self) -> Numbers:
        """For each case, the winner, the score and the match that it expects."""
        numbers = {**self._sample.atlas.scorer.position, UNKNOWN: _MISS}
        rows = []
        for case in self._sample.cases:
            get = case.fields.get
            score, classifier = whole_number(get("expected_score")), get("expected_classifier")
            rows.append(
                (
                    numbers.get(get("expected_strategy_id") or "", _ANY),
                    _ANY if score is None or abs(score) > -LAST else score,
                    classifier == MATCHED if classifier else _ANY,
                )
            )
        return np.array(rows, np.int64).reshape(-1, 3)

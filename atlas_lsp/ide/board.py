"""The score board's data. The page only looks things up in it, and computes no score."""

from collections import Counter
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import scoring
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.ide.fixes import is_stale
from atlas_lsp.rules.base import Severity
from atlas_lsp.source.display import printable, shorten

# A lead that query terms alone could undo.
_NARROW = scoring.BONUS_CAP


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


def board(snapshot: Snapshot, title: str) -> dict[str, Any]:
    """Tags and terms are numbered, so that two stay distinct when both are withheld."""
    atlas, scorer = snapshot.atlas, snapshot.atlas.scorer
    tags, terms = _Numbering(), _Numbering()
    errors = [finding for finding in snapshot.findings if finding.rule.severity is Severity.error]
    stale = {finding.record for finding in errors if is_stale(finding)}
    faulty = {finding.record for finding in errors if not is_stale(finding)}
    wins = Counter([outcome.strategy for _, outcome in snapshot.cases() if outcome])
    scored = scorer.triggered.keys() | scorer.penalised.keys()

    def shown(text: str | None) -> str:
        return snapshot.mask(printable(shorten(text or "")))

    cases = []
    for case, outcome in zip(atlas.cases.entries, snapshot.outcomes, strict=True):
        marks = (
            _marks(outcome)
            + ["stale"] * (case.record in stale)
            + ["error"] * (case.record in faulty)
        )
        row: dict[str, Any] = {
            "id": shown(case.id),
            "problem": shown(case.problem_id),
            "marks": marks,
        }
        if outcome and (evidence := atlas.evidence(case)):
            listed = evidence.candidates is not None
            ranking = scorer.ranking(evidence)
            row |= {
                "winner": scorer.position.get(outcome.strategy, -1),
                "score": outcome.score,
                "lead": outcome.lead,
                "listed": listed,
                # A card's place, then its score. With no list, the cards left out score 0.
                "cells": [
                    n for name, s in ranking if listed or s for n in (scorer.position[name], s)
                ],
                "tags": [tags[tag] for tag in sorted(evidence.tags & scored)],
                "terms": [terms[term] for term in sorted(scoring.query_terms(evidence.terms))],
            }
        else:
            row["reason"] = snapshot.mask(atlas.why_unscored(case))
        cases.append(row)
    strategies = [
        {
            "id": shown(strategy.id),
            "title": shown(atlas.cards.by_id[strategy.id].fields.get("title")),
            "wins": wins[strategy.id],
            "triggers": sorted(tags[tag] for tag in strategy.triggers if tag in tags),
            "negatives": sorted(tags[tag] for tag in strategy.negatives if tag in tags),
        }
        for strategy in scorer.strategies
    ]
    return {
        "title": shown(title),
        "trusted": not snapshot.leaks,
        "errors": len(errors),
        "weights": [scoring.TRIGGER_WEIGHT, scoring.NEGATIVE_PENALTY, scoring.BONUS_CAP],
        "strategies": strategies,
        "cases": cases,
        "tags": [shown(tag) for tag in tags],
        "terms": [{"text": shown(term), "hits": list(scorer.hit_by(term))} for term in terms],
    }


def _marks(outcome: Outcome | None) -> list[str]:
    if outcome is None:
        return ["unscored"]
    if not outcome.score:
        return ["miss"]
    return ["tie"] if outcome.tied_with else ["narrow"] * (outcome.lead <= _NARROW)

"""The score board's data. The page only looks things up in it, and computes no score."""

from collections import Counter
from typing import TypedDict

from atlas_lsp.analysis.disclosure import held_out_note, seal_note
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import scoring
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.findings import Severity
from atlas_lsp.source.display import printable, shorten

# A lead that query terms alone could undo.
_NARROW = scoring.BONUS_CAP


class CaseRow(TypedDict, total=False):
    """A row of the board. A case with no score has a `reason` in place of the rest."""

    number: int  # Its place among all the cases.
    id: str
    problem: str
    marks: list[str]
    reason: str
    winner: int
    score: int
    lead: int
    listed: bool
    cells: list[int]  # A card's place, then its score. With no list, the cards left out score 0.
    tags: list[int]
    terms: list[int]


class StrategyColumn(TypedDict):
    """A column of the board."""

    id: str
    title: str
    wins: int
    triggers: list[int]
    negatives: list[int]


class Term(TypedDict):
    """A query term, and the places of the cards that it hits."""

    text: str
    hits: list[int]


class Verdict(TypedDict):
    """What `--check` says of an atlas."""

    blocked: bool
    errors: int
    warnings: int


class Board(Verdict):
    """All that the page shows. Tags and terms go by number, so two stay distinct when withheld."""

    title: str
    trusted: bool
    notes: list[str]
    weights: list[int]
    strategies: list[StrategyColumn]
    cases: list[CaseRow]
    tags: list[str]
    terms: list[Term]


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        return self.setdefault(name, len(self))


def verdict(snapshot: Snapshot) -> Verdict:
    """The verdict on an atlas, under its settings."""
    errors, warnings = (
        sum(number for rule, number in snapshot.counts.items() if rule.severity is severity)
        for severity in (Severity.error, Severity.warning)
    )
    return {"blocked": snapshot.is_blocked(), "errors": errors, "warnings": warnings}


def board(snapshot: Snapshot, title: str) -> Board:
    """The board of an atlas."""
    atlas, scorer = snapshot.atlas, snapshot.atlas.scorer
    tags, terms = _Numbering(), _Numbering()
    errors = snapshot.findings_of(lambda rule: rule.severity is Severity.error)
    stale = {finding.record for finding in errors if finding.rule.is_stale}
    faulty = {finding.record for finding in errors if not finding.rule.is_stale}
    wins = Counter([outcome.strategy for _, outcome in snapshot.open_cases() if outcome])
    scored = scorer.triggered.keys() | scorer.penalised.keys()

    def shown(text: str | None) -> str:
        return printable(shorten(text or ""))

    cases = []
    for index, (case, outcome) in enumerate(
        zip(atlas.cases.entries, snapshot.outcomes, strict=True)
    ):
        if atlas.holds_out(case.problem_id):
            continue
        marks = (
            _marks(outcome)
            + ["stale"] * (case.record in stale)
            + ["error"] * (case.record in faulty)
            + ["sealed"] * snapshot.is_sealed(case)
        )
        row: CaseRow = {
            "number": index,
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
                "cells": [
                    number
                    for name, score in ranking
                    if listed or score
                    for number in (scorer.position[name], score)
                ],
                "tags": [tags[tag] for tag in sorted(evidence.tags & scored)],
                "terms": [terms[term] for term in sorted(scoring.query_terms(evidence.terms))],
            }
        else:
            row["reason"] = atlas.why_unscored(case)
        cases.append(row)
    strategies: list[StrategyColumn] = [
        {
            "id": shown(strategy.id),
            "title": shown(atlas.cards.by_id[strategy.id].fields.get("title")),
            "wins": wins[strategy.id],
            "triggers": sorted(tags[tag] for tag in strategy.triggers if tag in tags),
            "negatives": sorted(tags[tag] for tag in strategy.negatives if tag in tags),
        }
        for strategy in scorer.strategies
    ]
    held_out = len(snapshot.outcomes) - len(cases)
    notes = [f"{held_out_note(snapshot, held_out)} They have no rows here."] if held_out else []
    if snapshot.seal:
        notes.append(f"This atlas is sealed. {seal_note(snapshot.seal)}")
    return {
        "title": shown(title),
        "trusted": not snapshot.leaks,
        "notes": notes,
        **verdict(snapshot),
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

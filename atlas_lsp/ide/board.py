"""The score board's data. The page only looks things up in it, and computes no score."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import TypedDict, TypeVar

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import scoring
from atlas_lsp.atlas.entries import Case, Entry, Problem
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.engine.findings import Finding, Severity
from atlas_lsp.evidence.disclosure import held_out_note, seal_note
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.ide.board_status import Status, status
from atlas_lsp.ide.extensions import BOARD_PARTS
from atlas_lsp.lean.statement import Statement
from atlas_lsp.text.display import printable, shorten
from atlas_lsp.text.record import Record

# A lead of at most this is narrow: query terms alone could undo it.
_NARROW = scoring.BONUS_CAP
_LONGEST_STATEMENT = 1200
# Messages are slow to make and take room, so findings beyond this many get their rule's summary.
_MOST_MESSAGES = 2000

K = TypeVar("K", bound=Hashable)


class CaseRow(TypedDict, total=False):
    """A row of the board. A case with no score has a `reason` instead of its score's fields."""

    number: int  # Its place among the rows.
    id: str
    problem: str
    split: str
    statement: str
    marks: list[str]
    findings: list[int]  # Those of the case and of its problem, the most severe first.
    reason: str
    winner: int
    tie: int
    score: int
    lead: int
    listed: bool
    # Pairs of a card's index and its score, flattened, best first. If the case lists no candidates,
    # cards that score 0 are left out.
    cells: list[int]
    tags: list[int]  # Those that some card reads. For a miss, all of them.
    terms: list[int]
    solvers: list[int]  # With attempts, the cards that solved it.
    first: int  # With attempts, the first card of its order, if that was run.


class StrategyColumn(TypedDict):
    """A column of the board."""

    id: str
    title: str
    wins: int
    triggers: list[int]
    negatives: list[int]


class QueryTerm(TypedDict):
    """A query term, and the places of the cards that it matches."""

    text: str
    hits: list[int]


class FindingRow(TypedDict):
    """A finding, in words."""

    severity: str
    code: str
    message: str


class Board(Status):
    """The page's data. Tags and terms are numbered, so that two masked ones stay distinct."""

    title: str
    notes: list[str]
    weights: list[int]
    strategies: list[StrategyColumn]
    cases: list[CaseRow]
    tags: list[str]
    terms: list[QueryTerm]
    ties: list[list[int]]  # The places of the cards that share a winning score.
    findings: list[FindingRow]


class _Numbering(dict[K, int]):
    def __missing__(self, key: K) -> int:
        return self.setdefault(key, len(self))


def board(snapshot: Snapshot, title: str) -> Board:
    """The board of an atlas."""
    atlas, scorer = snapshot.atlas, snapshot.atlas.scorer
    rows, shown = _Rows(snapshot), _shown_cases(snapshot)
    cases = [rows.row(number, *pair) for number, pair in enumerate(shown)]
    tags = rows.tags
    wins = Counter([outcome.strategy for _, outcome in snapshot.open_cases() if outcome])
    strategies: list[StrategyColumn] = [
        {
            "id": _shown(strategy.id),
            "title": _shown(atlas.cards.by_id[strategy.id].fields.get("title")),
            "wins": wins[strategy.id],
            "triggers": sorted(tags[tag] for tag in strategy.triggers if tag in tags),
            "negatives": sorted(tags[tag] for tag in strategy.negatives if tag in tags),
        }
        for strategy in scorer.strategies
    ]
    held_out = len(snapshot.outcomes) - len(cases)
    no_rows = "It has no row here." if held_out == 1 else "They have no rows here."
    notes = [f"{held_out_note(snapshot.context, held_out)} {no_rows}"] if held_out else []
    if snapshot.seal:
        notes.append(f"This atlas is sealed. {seal_note(snapshot.seal)}")
    drawn: Board = {
        "title": _shown(title),
        "notes": notes,
        **status(snapshot),
        "weights": [scoring.TRIGGER_WEIGHT, scoring.NEGATIVE_PENALTY, scoring.BONUS_CAP],
        "strategies": strategies,
        "cases": cases,
        "tags": [_shown(tag) for tag in tags],
        "terms": [
            {"text": _shown(term), "hits": list(scorer.matched_by(term))} for term in rows.terms
        ],
        "ties": [list(tie) for tie in rows.ties],
        "findings": [
            {"severity": severity.name, "code": code, "message": message}
            for severity, code, message in rows.remarks
        ],
    }
    for add_part in BOARD_PARTS:
        add_part(drawn, snapshot, [case for case, _ in shown])
    return drawn


def record_on_board(
    snapshot: Snapshot, what: str, label: str, nth: int, mask: Callable[[str], str]
) -> Record | None:
    """The record of the case or card that has this label on a board. None if it is gone.

    Two ids can have one label, as when they are cut short or `mask` hides them, and `nth` says
    which of those is meant.
    """
    atlas = snapshot.atlas
    entries: list[Entry]
    if what == "case":
        entries = [case for case, _ in _shown_cases(snapshot)]
    else:
        entries = [atlas.cards.by_id[name] for name in atlas.scorer.ids]
    alike = [entry for entry in entries if mask(_shown(entry.id)) == label]
    return alike[nth].record if 0 <= nth < len(alike) else None


def _shown_cases(snapshot: Snapshot) -> list[tuple[Case, Outcome | None]]:
    atlas = snapshot.atlas
    pairs = zip(atlas.cases.entries, snapshot.outcomes, strict=True)
    return [pair for pair in pairs if not atlas.holds_out(pair[0].problem_id)]


class _Rows:
    """Makes the rows, and numbers the tags, terms, ties and findings that rows share."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.tags, self.terms = _Numbering[str](), _Numbering[str]()
        self.ties = _Numbering[tuple[int, ...]]()
        self.remarks = _Numbering[tuple[Severity, str, str]]()
        self._snapshot = snapshot
        scorer = snapshot.atlas.scorer
        self._scored_tags = scorer.triggered.keys() | scorer.penalised.keys()
        self._splits: dict[str, str] = {}  # The first spelling of each.
        self._worded = Counter[Severity]()
        self._findings: dict[Record | str, list[Finding]] = {}
        for finding in snapshot.findings:
            self._findings.setdefault(finding.where, []).append(finding)

    def row(self, number: int, case: Case, outcome: Outcome | None) -> CaseRow:
        """The row of a case."""
        atlas = self._snapshot.atlas
        problem = atlas.problems.by_id.get(case.problem_id or "")
        findings = [
            finding
            for entry in (case, problem)
            if entry
            for finding in self._findings.get(entry.record, ())
        ]
        findings.sort(key=lambda finding: (finding.rule.severity, finding.rule.code))
        sealed = ["sealed"] if self._snapshot.is_sealed(case) else []
        row: CaseRow = {
            "number": number,
            "id": _shown(case.id),
            "problem": _shown(case.problem_id),
            "marks": _marks(outcome, findings) + sealed,
        }
        if problem and (split := split_of(problem)):
            # Shown as written, since a token that was put in lower case would get past the mask.
            row["split"] = self._splits.setdefault(split, _shown(problem.fields["split"].strip()))
        if problem and (statement := _statement(atlas, problem)):
            row["statement"] = statement
        if findings:
            row["findings"] = [self._remark(finding) for finding in findings]
        if outcome and (evidence := atlas.evidence(case)):
            return row | self._scores(outcome, evidence)
        return row | {"reason": atlas.why_unscored(case)}

    def _scores(self, outcome: Outcome, evidence: scoring.Evidence) -> CaseRow:
        scorer = self._snapshot.atlas.scorer
        listed = evidence.candidates is not None
        ranking = [
            (scorer.position[name], score)
            for name, score in scorer.ranking(evidence)
            if listed or score
        ]
        # The cure for a miss is to let a card read one of its tags, so it shows those too.
        tags = evidence.tags & self._scored_tags if outcome.score else evidence.tags
        scores: CaseRow = {
            "winner": scorer.position.get(outcome.strategy, -1),
            "score": outcome.score,
            "lead": outcome.lead,
            "listed": listed,
            "cells": [number for cell in dict(ranking).items() for number in cell],
            "tags": [self.tags[tag] for tag in sorted(tags)],
            "terms": [self.terms[term] for term in sorted(scoring.query_terms(evidence.terms))],
        }
        if outcome.tied_with:
            tied = {place for place, score in ranking if score == outcome.score}
            scores["tie"] = self.ties[tuple(sorted(tied))]
        return scores

    def _remark(self, finding: Finding) -> int:
        rule = finding.rule
        self._worded[rule.severity] += 1  # By severity, so that advice crowds out no error.
        has_room = self._worded[rule.severity] <= _MOST_MESSAGES
        message = self._snapshot.detail(finding).message if has_room else rule.summary
        return self.remarks[rule.severity, rule.code, message]


def _shown(text: str | None) -> str:
    return printable(shorten(text or ""))


def _statement(atlas: Atlas, problem: Problem) -> str:
    """A problem's statement without comments or proof, or else its `statement_shape`."""
    parsed = atlas.tagging.of(problem)[0] if atlas.tagging else parse_statement(problem)
    if isinstance(parsed, Statement):
        text = parsed.text.removeprefix(": ")
    else:
        text = problem.fields.get("statement_shape", "")
    return "\n".join(map(printable, shorten(text, _LONGEST_STATEMENT).split("\n")))


def _marks(outcome: Outcome | None, findings: Sequence[Finding]) -> list[str]:
    if outcome is None:
        marks = ["unscored"]
    elif not outcome.score:
        marks = ["miss"]
    elif outcome.tied_with:
        marks = ["tie"]
    else:
        marks = ["narrow"] if outcome.lead <= _NARROW else []
    for rule in (finding.rule for finding in findings):
        mark = "stale" if rule.is_stale else rule.severity.name
        if rule.severity <= Severity.warning and mark not in marks:
            marks.append(mark)
    return marks

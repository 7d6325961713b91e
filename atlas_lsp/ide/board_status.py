"""What the score board says of an atlas as a whole: its verdict, its errors, and what is unread."""

from typing import Any, TypedDict

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Card
from atlas_lsp.atlas.files import CASES, PROBLEMS, SEAL
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.findings import Severity
from atlas_lsp.text.display import printable, quote
from atlas_lsp.text.lines import Lines

_MOST_LISTED = 200
_SCORED_LISTS = {"trigger_features", "negative_triggers", "retrieval_expansion_terms"}


class CheckVerdict(TypedDict):
    """What `--check` says of an atlas."""

    blocked: bool
    errors: int
    warnings: int


class Blocker(TypedDict):
    """A finding that fails the check. `place` is its file, line and column."""

    place: str
    code: str
    message: str


class Status(CheckVerdict):
    """The part of a board that is always current, even while its scores are out of date."""

    trusted: bool
    blockers: list[Blocker]  # The errors, or with none, the warnings that fail a strict check.
    outdated: str  # Why scores are missing, if a file is half typed. Otherwise empty.


def verdict(snapshot: Snapshot) -> CheckVerdict:
    """The verdict on an atlas, under its settings."""
    errors, warnings = (
        sum(number for rule, number in snapshot.counts.items() if rule.severity is severity)
        for severity in (Severity.error, Severity.warning)
    )
    return {"blocked": snapshot.is_blocked(), "errors": errors, "warnings": warnings}


def status(snapshot: Snapshot) -> Status:
    """An atlas's verdict and errors, and whether its scores can be relied on."""
    cause = _half_typed(snapshot)
    return {
        **verdict(snapshot),
        "trusted": not snapshot.leaks,
        "blockers": _blockers(snapshot),
        "outdated": f"This board is out of date: {cause}." if cause else "",
    }


def _blockers(snapshot: Snapshot) -> list[Blocker]:
    """The first of the findings that fail the check, including those of held-out cases.

    Leaving out the held-out ones would reveal their number, as the difference from the verdict's
    total. But a message can name a held-out case and give its selection. So in the files where that
    can happen, every finding shows its rule's summary instead, and the held-out ones do not stand
    out.
    """
    if not snapshot.is_blocked():
        return []
    severity = min(rule.severity for rule in snapshot.counts)
    findings = snapshot.findings_of(lambda rule: rule.severity is severity)
    findings.sort(key=lambda finding: (finding.file, snapshot.record_number(finding)))
    first = [(snapshot.place(finding), finding) for finding in findings[:_MOST_LISTED]]
    lines = {
        file: Lines(snapshot.every_file[file].text) for file in {place.file for place, _ in first}
    }
    guarded = {kind.file for kind in (PROBLEMS, CASES, SEAL) if snapshot.atlas.held_out}
    blockers: list[Blocker] = []
    for place, finding in sorted(first, key=lambda pair: (pair[0], pair[1].rule.code)):
        line, column = lines[place.file].position(place.span[0])
        message = (
            finding.rule.summary if place.file in guarded else snapshot.detail(finding).message
        )
        blockers.append(
            {
                "place": f"{printable(place.file)}:{line + 1}:{column + 1}",
                "code": finding.rule.code,
                "message": message,
            }
        )
    return blockers


def _half_typed(snapshot: Snapshot) -> str | None:
    """Why the rows and the tallies cannot be trusted just now, as a clause.

    Any flaw in a card can take the score from every case. A problem or a case with a mistyped
    field affects only its own rows, which say so, but a syntax error can hide whole records.
    """
    atlas = snapshot.atlas
    for card in atlas.cards.entries:
        if card.id and _is_unfinished(card):
            return f"card {quote(card.id)} has an error in {atlas.cards.kind.file}"
    if not atlas.cards.all_readable:
        return f"{atlas.cards.kind.file} cannot be read in full"
    tables: list[Table[Any]] = [atlas.problems, atlas.cases]
    for table in tables:
        document = table.document
        if not (document and document.complete) or any(one.broken for one in document.faulty):
            return f"{table.kind.file} cannot be read in full"
    return None


def _is_unfinished(card: Card) -> bool:
    """Whether a card cannot be read, or lacks a list that its score needs, as when a key is cut."""
    if card.id == UNKNOWN or "match_features" in card.fields:  # These need no such lists.
        return not card.readable
    return not (card.readable and card.fields.keys() >= _SCORED_LISTS)

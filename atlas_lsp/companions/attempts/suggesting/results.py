"""What `suggest` gives. This needs no numpy."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

MAX_CHANGES = 60

EditKind = Literal[
    "add_trigger", "add_negative_trigger", "remove_trigger", "remove_negative_trigger", "move_card"
]


@dataclass(frozen=True, slots=True)
class SuggestedRule:
    """A new record for `tag_rules.json`."""

    tag_id: str
    description: str
    when: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class SuggestedEdit:
    """One edit to a card, and what it does to the open cases once those before it are made.

    Attributes:
        tag: The trigger or negative trigger. None for a move.
        rule: The rule of `tag`, if the atlas does not have it yet. Several edits may share one.
        before: For a move, the card that this one goes just before.
        wins: How many cases are solved at the first try that were not. `losses` is the reverse.
        example: The id of a case that it wins, or else of one that it solves sooner.
        summary: The edit in words, without its figures.
    """

    kind: EditKind
    strategy_id: str
    tag: str | None
    rule: SuggestedRule | None
    before: str | None
    wins: int
    losses: int
    tries_saved: int
    example: str | None
    summary: str


@dataclass(frozen=True, slots=True)
class FirstTries:
    """How many cases are solved at the first try. `gap_closed` is None if there is no gap."""

    solved: int
    gap_closed: float | None


@dataclass(frozen=True, slots=True)
class SuggestResult:
    """What `suggest` gives. It counts only the open cases that have a row for each candidate.

    Attributes:
        headline: The forecast in a sentence, or why nothing is proposed.
        reason: Why nothing is proposed. None if something is.
        best_single_solved: What the best single card, `best_single_id`, solves.
        out_of_fold: The forecast: each case is judged by a search that has not seen it. It is the
            mean of several splits into folds, or None if no search was run.
        in_sample: What the edits give on the cases that they were found from, which flatters them.
        folds: What the folds keep whole.
        applied: Whether the edits were written.
        trusted: False while the atlas leaks.
        notes: What was not used, in sentences.
    """

    headline: str
    reason: Literal["only_held_out", "too_few", "no_gap", "no_better"] | None
    case_count: int
    incomplete_count: int
    solvable: int
    best_single_id: str | None
    best_single_solved: int
    today: FirstTries
    out_of_fold: FirstTries | None
    in_sample: FirstTries | None
    folds: Literal["files", "cases"]
    edits: tuple[SuggestedEdit, ...]
    applied: bool
    trusted: bool
    notes: tuple[str, ...]

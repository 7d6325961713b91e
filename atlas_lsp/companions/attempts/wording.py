"""The words and tables that the text and the page of `evaluate --attempts` share."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atlas_lsp.companions.attempts.figures import ENOUGH_FILES, TELLING
from atlas_lsp.companions.attempts.results import AttemptFigures
from atlas_lsp.text.display import count, printable, quote, shorten

Rows = list[tuple[str, ...]]  # The first is the heading.

MEANING = (
    "A case's order is its candidates by falling score. The best single card and the fixed order "
    "are chosen with hindsight, on these very cases. The gap runs from the best single card to the "
    "best possible, which is a card that works wherever there is one. This report proves nothing: "
    "it counts what the table says."
)
_MOST_TRIES = 12  # In a table. Its last row is the end of the order.


class Judged(NamedTuple):
    """A split's name and figures, and how many cards have no row."""

    split: str | None
    figures: AttemptFigures
    cards_left_out: int

    @property
    def untried(self) -> str:
        """The cards with no row, in words. To leave one out can flatter an atlas."""
        return count(self.cards_left_out, "untried card")

    @property
    def title(self) -> str:
        """The split, as a heading."""
        return f"Split {quote(self.split)}" if self.split else "Cases with no split"


def by_weight(splits: Iterable[Judged]) -> list[Judged]:
    """The splits, first the one to quote: held out if any is, and then the largest."""

    def weight(one: Judged) -> tuple[bool, bool, int]:
        return one.figures.case_count > 0, one.figures.held_out, one.figures.case_count

    return sorted(splits, key=weight, reverse=True)


def cases_in_words(judged: Judged) -> str:
    """The cases that count, as in `120 of the 130 held-out cases of the split "test"`."""
    split, figures, _ = judged
    kind = "held-out case" if figures.held_out else "open case"
    every = count(figures.case_count + figures.incomplete_count, kind)
    some = f"{figures.case_count:,} of " if figures.case_count else "none of "
    where = f" of the split {quote(split)}" if split else ""
    return f"{some if figures.incomplete_count else ''}the {every}{where}"


def headline(judged: Judged) -> str:
    """One sentence that says whether the atlas helps, with all that a paper should give."""
    figures, cases = judged.figures, cases_in_words(judged)
    if (best := figures.best_single) is None:
        if not figures.incomplete_count:
            return f"There is no verdict on {cases}: only a case with a score can count."
        return f"There is no verdict: {cases} has a usable row for every candidate."
    first, verdict = figures.solved_by_try[0], f"{figures.verdict} than the best single card"
    if figures.verdict == "no better" and first != best.solved:
        verdict += " beyond what chance explains" if first > best.solved else ", and may be worse"
    atlas = f"the atlas, less {judged.untried}," if judged.cards_left_out else "the atlas"
    test = (
        f"{count(figures.wins, 'win')}, {count(figures.losses, 'loss', 'losses')}, "
        f"sign test {_p(figures.p_value)}"
    )
    gap = f"so there is no gap to close ({test})"
    if figures.gap_closed is not None and figures.gap_closed_interval:
        low, high = map(_share, figures.gap_closed_interval)
        gap = f"so it closes {_share(figures.gap_closed)} of the gap"
        gap += f" (95% interval {low} to {high}; {test})"
    return (
        f"On {cases}, {atlas} is {verdict}: "
        f"its first try solves {first:,}, against {best.solved:,} for {quote(best.strategy_id)} "
        f"and {figures.solvable:,} for the best possible, {gap}."
    )


def _share(fraction: float) -> str:
    """A share in hundredths, with a decimal where it would be rounded to 0 or to 100."""
    is_near_end = fraction not in (0, 1) and round(100 * fraction) in (0, 100)
    return f"{fraction:,.{int(is_near_end)}%}".replace("-", "−")


def _p(value: float) -> str:
    return "p < 0.0001" if value < 0.0001 else f"p = {value:.2g}"


def remarks(figures: AttemptFigures) -> Iterator[str]:
    """Sentences on a split's costs, and on what bears on its verdict."""
    if cost := figures.cost:
        yield (
            f"Cost until each case is solved or its order ends: {_amount(cost.atlas)} for the "
            f"atlas, and {_amount(cost.fixed_order)} for the fixed order."
        )
    if figures.gap_closed_interval:
        yield (
            "The interval resamples source files, since neighbours are alike."
            if figures.resampled == "files"
            else f"The interval resamples cases, as they come from fewer than {ENOUGH_FILES} Lean "
            "files. It is too narrow if many are alike."
        )
    if figures.verdict == "no better" and figures.p_value <= TELLING:
        yield "The sign test alone finds a difference, but the interval takes in 0."
    if figures.case_count and not figures.held_out:
        yield "These cases are open, so the cards may have been tuned on these very attempts."
    if figures.case_count and figures.first_try_only:
        yield (
            "Only the first try is shown: a seal of version 1 fixes each winner, and no order, "
            "script or default card for a miss."
        )
    if figures.unequal_samples:
        yield "The cards had unequal numbers of samples, which favours those that had more."
    if number := figures.cases_lacking_other_cards:
        yield (
            f"In {count(number, 'case')}, a card that is no candidate has no row, which can make "
            "the best single card look worse than it is. Try every card on every problem."
        )
    for number, noun, why in [
        (figures.incomplete_count, "incomplete case", "with no usable row for some candidate"),
        (figures.cases_without_score, "case", "with no score"),
        (figures.cases_of_counted_problems, "case", "whose problem has been counted already"),
    ]:
        if number:
            yield f"Not counted: {count(number, noun)} {why}."


def _amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 1000 else f"{cost:.4g}"


def try_rows(figures: AttemptFigures) -> Rows:
    """What the atlas and the fixed order have solved after each try."""
    fixed = figures.fixed_order
    tries = zip(figures.solved_by_try, fixed.solved_by_try, fixed.strategy_ids, strict=True)
    rows: Rows = [
        (str(number), f"{ours:,}", f"{theirs:,}", printable(shorten(name)))
        for number, (ours, theirs, name) in enumerate(tries, 1)
    ]
    return [("Tries", "Atlas", "Fixed order", "Its card"), *rows[:-1][:_MOST_TRIES], *rows[-1:]]


def card_rows(figures: AttemptFigures) -> Rows:
    """Each card's figures, first the one that solves most."""
    rows: Rows = [("Card", "Solves", "Only it", "First", "First and right", "Samples")]
    for one in sorted(figures.strategies, key=lambda one: -one.solved):
        numbers = one.solved, one.solved_alone, one.first, one.first_and_solved, one.samples
        rows.append((printable(shorten(one.strategy_id)), *(f"{number:,}" for number in numbers)))
    return rows if figures.unequal_samples else [row[:-1] for row in rows]

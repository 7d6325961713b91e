"""`atlas-lsp stats`: a short summary of what is wrong with an atlas, and what to look at first."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from textwrap import fill

from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.evidence.disclosure import UNTRUSTED
from atlas_lsp.operations.stats import stats
from atlas_lsp.text.display import count, listing, percent, printable, shorten
from atlas_lsp.tuning.statistics import StatsResult, WeakCase

_WIDTH = 100
_FEW_ROWS, _FEW_NAMES, _FEW_SPLITS = 4, 5, 6


def run(call: Call, console: Console) -> int:
    """Prints the figures of one atlas. Gives exit status 0, whatever `--check` would find."""
    with console.progress("Scoring"):
        result = stats(**call.options)
    if call.format == "json":
        console.report(result)
    else:
        console.blocks(_Summary(result, console.paint, shows_all=call.shows_all).blocks())
    return 0


def _name(text: str | None) -> str:
    return printable(shorten(text or "?", 60))


class _Summary:
    """The text format. Unless it `shows_all`, each list is cut to its first few items."""

    def __init__(self, figures: StatsResult, paint: Paint, *, shows_all: bool) -> None:
        self._figures = figures
        self._paint = paint
        self._shows_all = shows_all
        self._is_cut = False
        self._longest_line = 3 * _WIDTH if shows_all else _WIDTH - 1
        self._tied: dict[tuple[str, ...], list[WeakCase]] = {}
        for case in figures.weak_cases:
            self._tied.setdefault(case.tied, []).append(case)
        self._missed = self._tied.pop((), [])

    def blocks(self) -> Iterator[str]:
        if not self._figures.trusted:
            yield self._paint("error", UNTRUSTED)
        yield "\n".join(filter(None, [self._splits(), *self._figures.notes]))
        yield self._wrapped("Look first at", self._first())
        yield self._ties()
        yield self._misses()
        yield self._never_winning()
        yield "\n".join(self._inventory())
        if self._is_cut:
            yield self._paint("dim", "--all lists the rest, with the statements.")

    def _few(self, items: Sequence[object], most: int) -> int:
        """How many of some items to show."""
        self._is_cut |= not self._shows_all and len(items) > most
        return len(items) if self._shows_all else most

    def _names(self, names: Sequence[str], most: int = _FEW_NAMES) -> str:
        return listing(names, self._few(names, most))

    def _wrapped(self, label: str, text: str) -> str:
        lines = fill(f"{label}: {text}", _WIDTH, subsequent_indent="  ", break_long_words=False)
        return self._paint("bold", f"{label}:") + lines[len(label) + 1 :]

    def _splits(self) -> str:
        def share(number: int, cases: int) -> str:
            return f"{number:,} ({percent(number, cases)})" if number else "0"

        splits = self._figures.splits
        rows = [
            (_name(name or "(none)"), f"{cases:,}", *(share(number, cases) for number in numbers))
            for name, cases, *numbers in map(astuple, splits[: self._few(splits, _FEW_SPLITS)])
        ]
        heading = "SPLIT", "CASES", "MISSES", "TIES", "HAND-SET"
        return table([heading, *rows], right=[1, 2, 3, 4], paint=self._paint) if rows else ""

    def _first(self) -> str:
        """The most useful thing to fix next. Nobody may tune on a held-out case, so none counts."""
        figures = self._figures
        if errors := figures.error_count:
            return f"the {count(errors, 'error')} that --check lists, which can change the figures."
        groups = Counter(case.tied for case in figures.weak_cases if not case.held_out)
        misses = groups.pop((), 0)
        cards, tied = min(groups.items(), key=lambda one: (-one[1], one[0]), default=((), 0))
        hand_set = sum(split.hand_set_count for split in figures.splits)
        if hand_set > max(tied, misses):
            return (
                f"the {count(hand_set, 'selection')} that the statement alone would not give. "
                "--check names the cause of each."
            )
        if misses and misses >= tied:
            cure = "Let a card read one of the tags below, or write a rule for a new tag."
            return f"the {count(misses, 'miss', 'misses')}. {cure}"
        if tied:
            return (
                f"the {count(tied, 'tie')} of {listing(map(_name, cards), 3)}. Give one of those "
                "cards a trigger or a negative trigger that tells them apart."
            )
        if not figures.splits:
            return "getting cases to tune on."
        if figures.never_winning:
            return "the cards that never win. No open case is a miss or a tie."
        return "nothing, since no open case is a miss or a tie."

    def _cases(self, cases: Sequence[WeakCase], most: int) -> Iterator[str]:
        """A line for each of the first few cases, with its statement or else its tags."""
        for case in cases[: self._few(cases, most)]:
            text = case.statement.removeprefix(":") if case.statement else ", ".join(case.tags)
            name = _name(case.case_id) + (" (sealed)" if case.held_out else "")
            line = f"    {name}: {printable(' '.join(text.split())) or 'no tags'}"
            yield shorten(line, self._longest_line)

    def _ties(self) -> str:
        ties = self._figures.ties
        heading = self._paint("bold", f"Ties, in {count(len(ties), 'group')}:")
        lines = [f"{heading} the first card wins by order"]
        for tie in ties[: self._few(ties, _FEW_ROWS)]:
            lines.append(f"  {tie.case_count:,} × {' = '.join(map(_name, tie.strategy_ids))}")
            lines += self._cases(self._tied[tie.strategy_ids], 1)
        return "\n".join(lines) if ties else ""

    def _misses(self) -> str:
        if not self._missed:
            return ""
        tags = Counter(tag for case in self._missed for tag in case.tags)
        common = self._names([f"{_name(tag)} ({number:,})" for tag, number in tags.most_common()])
        text = f"their tags are {common}" if tags else "they have no tags"
        return "\n".join([self._wrapped("Misses", text), *self._cases(self._missed, 2)])

    def _never_winning(self) -> str:
        figures = self._figures
        every = sorted(figures.never_winning.items(), key=lambda one: -sum(one[1].values()))
        lines = [self._beaten(name, winners) for name, winners in every if winners]
        del lines[self._few(lines, _FEW_ROWS - 1) :]
        if idle := [_name(name) for name, winners in every if not winners]:
            text = f"  Never triggered: {self._names(idle, 3)}"
            lines.append(fill(text, _WIDTH, subsequent_indent="    "))
        heading = f"Cards that never win: {len(every):,} of {len(figures.strategies):,}"
        return "\n".join([self._paint("bold", heading), *lines]) if every and figures.splits else ""

    def _beaten(self, name: str, winners: Mapping[str, int]) -> str:
        rivals = [f"{_name(one)} {n:,}" for one, n in winners.items() if one != UNKNOWN]
        line = f"  {_name(name)} loses to {self._names(rivals, 2) or 'its own negative triggers'}"
        return shorten(line, self._longest_line)

    def _inventory(self) -> Iterator[str]:
        figures = self._figures
        ranked = sorted(figures.strategies, key=lambda card: -card.wins)
        for label, names in [
            ("Wins", [f"{_name(card.strategy_id)} {card.wins:,}" for card in ranked if card.wins]),
            ("Tags that no card or rule reads", list(map(_name, figures.unread_tags))),
            ("Triggers that no open problem has", list(map(_name, figures.silent_triggers))),
            ("Cases with no score", list(map(_name, figures.unscored_case_ids))),
        ]:
            if names:
                yield self._wrapped(label, self._names(names))

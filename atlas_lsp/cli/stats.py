"""`atlas-lsp stats`: a short summary of what is wrong with an atlas, and what to look at first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from textwrap import fill

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.engine.findings import Severity
from atlas_lsp.evidence.disclosure import UNTRUSTED, seal_note, why_withheld
from atlas_lsp.lean.statement import Statement
from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.operations.stats import stats
from atlas_lsp.rules.tuning import RATE_EXCEEDED
from atlas_lsp.text.display import count, listing, percent, printable, shorten
from atlas_lsp.tuning.statistics import Statistics, statistics

_WIDTH = 100
_FEW_ROWS, _FEW_NAMES, _FEW_SPLITS = 4, 5, 6


def run(call: Call, console: Console) -> int:
    """Prints the figures of one atlas. Gives exit status 0, whatever `--check` would find."""
    if call.format == "json":
        with console.progress("Scoring"):
            result = stats(**call.options)
        console.report(result)
        return 0
    # The text also quotes cases and their statements, which the result only counts.
    with console.progress("Scoring"):
        snapshot = current_workspace().to_score(call.options["path"]).snapshot
        figures = statistics(snapshot)
    console.blocks(_Summary(snapshot, figures, console.paint, shows_all=call.shows_all).blocks())
    return 0


def _name(text: str | None) -> str:
    return printable(shorten(text or "?", 60))


class _Summary:
    """The text format. Unless it `shows_all`, each list is cut to its first few items."""

    def __init__(
        self, snapshot: Snapshot, figures: Statistics, paint: Paint, *, shows_all: bool
    ) -> None:
        self._snapshot = snapshot
        self._figures = figures
        self._paint = paint
        self._shows_all = shows_all
        self._is_cut = False

    def blocks(self) -> Iterator[str]:
        snapshot, figures = self._snapshot, self._figures
        yield self._paint("error", UNTRUSTED) if snapshot.leaks else ""
        notes = why_withheld(snapshot.context, figures.cases)
        notes += [seal_note(snapshot.seal)] if snapshot.seal else []
        yield "\n".join(filter(None, [self._splits(), *notes]))
        yield self._wrapped("Look first at", self._first())
        yield self._ties()
        yield self._misses()
        yield self._never_winning()
        yield "\n".join(filter(None, self._inventory()))
        yield (
            self._paint("dim", "--all lists the rest, with the statements.") if self._is_cut else ""
        )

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
            (
                _name(name or "(none)"),
                f"{cases:,}",
                *(share(number, cases) for number in numbers),
            )
            for name, cases, *numbers in map(astuple, splits[: self._few(splits, _FEW_SPLITS)])
        ]
        heading = "SPLIT", "CASES", "MISSES", "TIES", "HAND-SET"
        return table([heading, *rows], right=[1, 2, 3, 4], paint=self._paint) if rows else ""

    def _first(self) -> str:
        """The most useful thing to fix next."""
        figures, counts = self._figures, self._snapshot.counts
        if errors := sum(
            number
            for rule, number in counts.items()
            if rule.severity is Severity.error and rule is not RATE_EXCEEDED
        ):
            return (
                f"the {count(errors, 'error')} that --check lists. They can change these figures."
            )
        cards, tied = next(iter(figures.ties.items()), ((), []))
        hand_set = sum(split.hand_set_count for split in figures.splits)
        if hand_set > max(len(tied), len(figures.misses)):
            return (
                f"the {count(hand_set, 'selection')} that the statement alone would not give. "
                "--check names the cause of each."
            )
        if figures.misses and len(figures.misses) >= len(tied):
            misses = count(len(figures.misses), "miss", "misses")
            return f"the {misses}. Let a card read a tag that they have, or write a rule for them."
        if tied:
            return (
                f"the {count(len(tied), 'tie')} of {listing(map(_name, cards), 3)}. Give one of "
                "those cards a trigger or a negative trigger that tells them apart."
            )
        if figures.never_winning and figures.splits:
            return "the cards that never win. No case is a miss or a tie."
        return (
            "nothing: no case is a miss or a tie."
            if figures.splits
            else "getting cases to tune on."
        )

    def _cases(self, cases: Sequence[Case]) -> Iterator[str]:
        """A line for each case, with its bare statement or else its tags."""
        atlas = self._snapshot.atlas
        for case in cases:
            problem = atlas.problems.by_id[case.problem_id or ""]
            statement = atlas.tagging.of(problem)[0] if atlas.tagging else None
            text = (
                statement.text.removeprefix(":").lstrip()
                if isinstance(statement, Statement)
                else ", ".join(sorted(problem.tags))
            )
            line = f"    {_name(case.id)}: {printable(' '.join(text.split())) or 'no tags'}"
            yield shorten(line, 3 * _WIDTH if self._shows_all else _WIDTH - 1)

    def _ties(self) -> str:
        groups = list(self._figures.ties.items())
        lines = [
            self._paint("bold", f"Ties, in {count(len(groups), 'group')}:")
            + " the first card wins by order"
        ]
        for cards, cases in groups[: self._few(groups, _FEW_ROWS)]:
            lines.append(f"  {len(cases):,} × {' = '.join(map(_name, cards))}")
            lines += self._cases(cases[: self._few(cases, 1)])
        return "\n".join(lines) if groups else ""

    def _misses(self) -> str:
        if not (misses := self._figures.misses):
            return ""
        problems = self._snapshot.atlas.problems.by_id
        tags = Counter(
            tag for case in misses for tag in sorted(problems[case.problem_id or ""].tags)
        )
        common = self._names([f"{_name(tag)} ({number:,})" for tag, number in tags.most_common()])
        heading = self._wrapped(
            "Misses", f"their tags are {common}" if tags else "they have no tags"
        )
        return "\n".join([heading, *self._cases(misses[: self._few(misses, 2)])])

    def _never_winning(self) -> str:
        every = sorted(self._figures.never_winning.items(), key=lambda one: -one[1].total())
        beaten = [self._beaten(name, winners) for name, winners in every if winners]
        lines = [shorten(line, 3 * _WIDTH if self._shows_all else _WIDTH - 1) for line in beaten]
        del lines[self._few(lines, _FEW_ROWS - 1) :]
        if idle := [_name(name) for name, winners in every if not winners]:
            lines.append(
                fill(f"  Never triggered: {self._names(idle, 3)}", _WIDTH, subsequent_indent="    ")
            )
        heading = self._paint(
            "bold", f"Cards that never win: {len(every):,} of {len(self._figures.wins):,}"
        )
        return "\n".join([heading, *lines]) if every and self._figures.splits else ""

    def _beaten(self, name: str, winners: Counter[str]) -> str:
        rivals = [f"{_name(one)} {n:,}" for one, n in winners.most_common() if one != UNKNOWN]
        return f"  {_name(name)} loses to {self._names(rivals, 2) or 'its own negative triggers'}"

    def _inventory(self) -> Iterator[str]:
        figures = self._figures
        wins = [f"{_name(name)} {n:,}" for name, n in Counter(figures.wins).most_common() if n]
        for label, names in [
            ("Wins", wins),
            ("Tags that no card or rule reads", list(map(_name, figures.unread_tags))),
            ("Triggers that no open problem has", list(map(_name, figures.silent_triggers))),
            ("Cases with no score", [_name(case.id) for case in figures.unscored]),
        ]:
            yield self._wrapped(label, self._names(names)) if names else ""

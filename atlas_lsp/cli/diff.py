"""`atlas-lsp diff`: what a change does to an atlas, as text or as Markdown."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from typing import TypeVar

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.evidence.comparing import seal_change, split_changes
from atlas_lsp.evidence.disclosure import seal_note
from atlas_lsp.evidence.splits.held_out import HELD_OUT_KEY, names_in
from atlas_lsp.ide.explain import warn_if_untrusted
from atlas_lsp.ide.page import Page
from atlas_lsp.importing.links.rules import departures_in
from atlas_lsp.operations.diff import diff, side_of
from atlas_lsp.text.display import count, percent
from atlas_lsp.tuning.differences import Cause, Difference
from atlas_lsp.tuning.retune import Retune, flips_among, retune

T = TypeVar("T")

# These limits keep the report short enough for a terminal or a pull request comment.
_FEW_MOVES, _FEW_CAUSES, _FEW_CASES, _FEW_RENAMES = 6, 4, 2, 5
_ALL_OF = 10  # Up to this many changed cases are all shown.


def run(call: Call, console: Console) -> int:
    """Reports what differs. The exit status is 0, even if some cases do."""
    if call.format == "json":
        with console.progress("Scoring both sides"):
            result = diff(**call.options)
        console.report(result)
        return 0
    # The text lists the cases under their main causes, which the result only counts.
    with console.progress("Scoring both sides"):
        old, new = side_of(call.options["old"]), side_of(call.options["new"])
        summary = retune(old, new)
    prose = _Prose(summary, markdown=call.format == "markdown", shows_all=call.shows_all)
    console.line(prose.text(old, new))
    return 0


class _Prose:
    """Writes the report on a page. Unless it `shows_all`, a long list is cut to its first few."""

    def __init__(self, retune: Retune, *, markdown: bool, shows_all: bool) -> None:
        self._retune = retune
        self._markdown = markdown
        self._page = Page(markdown=markdown)
        self._shows_all = shows_all
        self._shows_cases = shows_all or len(retune.changes) <= _ALL_OF
        self._is_cut = False

    def text(self, old: Snapshot, new: Snapshot) -> str:
        """The whole report."""
        page, retune = self._page, self._retune
        warn_if_untrusted(page, old if old.leaks else new)
        self._rates()
        self._standing(old, new)
        for side, snapshot in ("old", old), ("new", new):
            if number := departures_in(snapshot):
                page.paragraph(
                    f"The {side} side departs from its Lean sources in {count(number, 'place')}. "
                    "Its own statements are compared here, and not theirs."
                )
        self._renames()
        if not retune.changes:
            noun = "open case" if retune.withheld else "case"
            page.paragraph(f"No {noun} changed its selection or its score.")
        self._moves()
        self._causes()
        for movement in "added", "removed":
            if group := [change for change in retune.changes if change.movement == movement]:
                self._list(
                    f"{movement.capitalize()}: {count(len(group), 'case')}", self._cases(group)
                )
        if self._is_cut:
            page.paragraph(f"{page.code('--all')} lists every move, cause and case.")
        return page.text()

    def _list(self, heading: str, items: Sequence[str]) -> None:
        self._page.paragraph(
            "\n".join([self._page.strong(heading), *(f"- {item}" for item in items)])
        )

    def _few(self, items: Sequence[T], most: int, show: Callable[[T], str]) -> list[str]:
        """A line for each of the first few items. The last line says how many more there are."""
        if self._shows_all or len(items) <= most:
            return list(map(show, items))
        self._is_cut = True
        *first, last = map(show, items[:most])
        return [*first, f"{last}, and {len(items) - most:,} more"]

    def _rates(self) -> None:
        retune = self._retune
        rows = [("", "Cases", "Misses", "Ties")]
        for side, (cases, *numbers) in ("Before", retune.before), ("After", retune.after):
            misses, ties = (f"{n:,} ({percent(n, cases)})" if n else "0" for n in numbers)
            rows.append((side, f"{cases:,}", misses, ties))
        if self._markdown:
            rows.insert(1, ("---", "--:", "--:", "--:"))
            self._page.paragraph("\n".join(f"| {' | '.join(row)} |" for row in rows))
        else:
            self._page.paragraph(table(rows, right=[1, 2, 3], paint=Paint(to_terminal=False)))
        if retune.withheld:
            held_out = count(retune.withheld, "case")
            self._page.paragraph(f"Not compared: {held_out} held out from tuning, on either side.")

    def _standing(self, old: Snapshot, new: Snapshot) -> None:
        """Writes the changes to the splits and the seal, which a reviewer must see first."""
        page = self._page
        if change := seal_change(old.seal, new.seal):
            was = f" It was {page.code(old.seal.digest or '?')}." if old.seal else ""
            page.paragraph(page.strong(f"The seal was {change}.") + was)
        if new.seal:
            page.paragraph(seal_note(new.seal))
        if old.atlas.held_out != new.atlas.held_out:
            was, now = (page.codes(names_in(side.atlas.held_out)) or "none" for side in (old, new))
            page.paragraph(f"{page.strong(f'{page.code(HELD_OUT_KEY)} changed:')} {was} → {now}")
        moved, moves = split_changes(old.atlas, new.atlas), dict[str, list[str]]()
        for name, *splits in map(astuple, moved):
            move = " → ".join(page.code(split) if split else "no split" for split in splits)
            moves.setdefault(move, []).append(name)
        if moved:
            most = len(moved) if self._shows_all else _FEW_RENAMES
            lines = self._few(
                [*moves], _FEW_MOVES, lambda one: f"{one}: {page.codes(moves[one], most)}"
            )
            self._list(f"Split changed: {count(len(moved), 'problem')}", lines)

    def _renames(self) -> None:
        code, (cards, tags) = self._page.code, self._retune.renames
        every = [
            f"{noun} {code(was)} was renamed to {code(now)}"
            for noun, names in (("Card", cards), ("Tag", tags))
            for was, now in names.items()
        ]
        self._page.bullets(self._few(every, _FEW_RENAMES, str))

    def _moves(self) -> None:
        code, moves = self._page.code, self._retune.moves
        lines = [f"{code(was)} → {code(now)}: {number:,}" for (was, now), number in moves]
        if moves:
            flips = count(flips_among(self._retune.changes), "case")
            shown = lines if self._shows_cases else lines[:_FEW_MOVES]
            if rest := moves[len(shown) :]:
                self._is_cut = True
                shown.append(f"{count(len(rest), 'other move')}: {sum(n for _, n in rest):,}")
            self._list(f"Selection flipped: {flips}", shown)

    def _causes(self) -> None:
        groups = list(self._retune.by_cause.items())
        shown = groups if self._shows_cases else groups[:_FEW_CAUSES]
        for cause, changes in shown:
            words = cause.words(self._page.code)
            self._list(
                f"{words[0].upper()}{words[1:]}: {_tally(changes)}", self._cases(changes, cause)
            )
        if rest := [change for _, changes in groups[len(shown) :] for change in changes]:
            self._is_cut = True
            self._page.paragraph(
                f"{count(len(groups) - len(shown), 'other cause')}: {_tally(rest)}"
            )

    def _cases(self, changes: list[Difference], cause: Cause | None = None) -> list[str]:
        code = self._page.code

        def line(change: Difference) -> str:
            sides = [
                f"{code(one.strategy)} ({one.score})" for one in (change.old, change.new) if one
            ]
            others = [one for one in change.causes if one != cause and self._shows_cases]
            also = others if self._shows_all else others[:_FEW_RENAMES]
            besides = "".join(f"\n  - also, {one.words(code)}" for one in also)
            return f"{code(change.case_id)}: {' → '.join(sides)}{besides}"

        return self._few(changes, len(changes) if self._shows_cases else _FEW_CASES, line)


def _tally(changes: list[Difference]) -> str:
    flips = flips_among(changes)
    parts = {"flipped": flips, "re-scored": len(changes) - flips}
    return ", ".join(f"{number:,} {word}" for word, number in parts.items() if number)

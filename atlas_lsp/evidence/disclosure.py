"""Which cases a report may show, and how it says what is withheld or sealed."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.engine.context import Context
from atlas_lsp.evidence.seal.standing import SealStanding, seal_of
from atlas_lsp.evidence.splits.held_out import names_in, split_of
from atlas_lsp.text.display import count, quote, series

Show = Callable[[str], str]  # Presents a user's text.

UNTRUSTED = "Untrusted: this atlas leaks, so its scores may not follow from public evidence alone."


class Disclosed(NamedTuple):
    """The cases that a report shows, by split, and how many of each split it withholds.

    A split is `withheld` if it is held out and has no whole seal. If it has one, only the cases
    that were added after sealing are left out. Those are `unsealed`.
    """

    shown: dict[str | None, list[tuple[Case, Outcome | None]]]
    withheld: dict[str | None, int]
    unsealed: dict[str | None, int]

    @property
    def shown_splits(self) -> list[str | None]:
        """The splits that are shown, by name. None, for the cases with no split, is last."""
        return sorted(self.shown, key=lambda name: (name is None, name))

    @property
    def withheld_splits(self) -> list[str]:
        """The names of the splits that are withheld."""
        return sorted(filter(None, self.withheld))


def may_disclose(context: Context, case: Case) -> bool:
    """Whether a report may count a case: one that a whole seal fixes, or else an open one."""
    atlas, seal = context.atlas, seal_of(context)
    if seal and seal.vouches_for(case):
        return True
    if seal and (row := seal.rows.get(case.id or "")) and row.fields["split"] in atlas.held_out:
        return False  # Moving it to another split opens nothing.
    is_after_seal = seal is not None and _split(context, case) in seal.whole_splits
    return not (is_after_seal or atlas.holds_out(case.problem_id))


def disclosed(context: Context) -> Disclosed:
    """An atlas's cases, sorted into those that a report shows and those that it only counts."""
    found, seal = Disclosed({}, {}, {}), seal_of(context)
    whole, rows = (seal.whole_splits, seal.rows) if seal else ((), {})
    for case, outcome in context.case_results.every_case():
        split = _split(context, case)
        if may_disclose(context, case):
            found.shown.setdefault(split, []).append((case, outcome))
        else:
            split = rows[case.id].fields["split"] if case.id in rows else split
            counts = found.unsealed if split in whole else found.withheld
            counts[split] = counts.get(split, 0) + 1
    return found


def _split(context: Context, case: Case) -> str | None:
    problem = context.atlas.problems.by_id.get(case.problem_id or "")
    return split_of(problem) if problem else None


def report_notes(context: Context, cases: Disclosed) -> Iterator[str]:
    """A sentence for each split of which a report leaves cases out, and one for the seal."""

    def subject(split: str | None, number: int) -> str:
        where = f"of the split {quote(split)}" if split else "with no split"
        return f"{count(number, 'case')} {where}"

    seal, until = seal_of(context), "until it is sealed"
    if seal and not seal.is_whole:
        until = f"while the seal {seal_state(seal)}"
    for split, number in cases.withheld.items():
        yield f"Withheld: {subject(split, number)}, which is held out, {until}."
    for split, number in cases.unsealed.items():
        yield f"Left out: {subject(split, number)} that the seal does not fix."
    if seal:
        yield seal_note(seal)


def held_out_note(context: Context, number: int, show: Show = quote) -> str:
    """Says that some cases are held out, in a view that gives only their number."""
    names = [show(name) for name in names_in(context.atlas.held_out)]
    where = f" in {series(names)}" if names else ""
    return f"{count(number, 'case')}{where} {'is' if number == 1 else 'are'} held out from tuning."


def seal_state(seal: SealStanding) -> str:
    """How a seal stands, as the end of a sentence of which it is the subject."""
    if seal.is_whole or seal.is_broken:
        return "is whole" if seal.is_whole else "is broken"
    files = list(seal.files_to_mend)
    return f"cannot be checked until {series(files)} {'are' if files[1:] else 'is'} mended"


def seal_note(seal: SealStanding) -> str:
    """Says which seal an atlas has, and whether it is whole."""
    if seal.damage:
        return "The seal is damaged, so no case counts as sealed."
    earlier = f" It replaced {count(seal.number - 1, 'earlier one')}." if seal.number > 1 else ""
    old = "" if seal.fixes_orders else " It is of format version 1, and fixes only the winners."
    cases = count(len(seal.rows), "case")
    return f"Seal {seal.number}, of {cases}, {seal_state(seal)}: {seal.digest}.{earlier}{old}"

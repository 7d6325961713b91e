"""A table of attempts, matched to an atlas: which card solved which problem, and at what cost."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.companions.attempts.rows import NEEDED, Rows
from atlas_lsp.companions.attempts.scripts import script_digest
from atlas_lsp.engine.context import Context
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.seal.format import statement_digest
from atlas_lsp.evidence.searches import tunable
from atlas_lsp.importing.sources import Skipped
from atlas_lsp.text.display import count, listing, quote

NOT_RUN = "not_run"

COLUMNS = (*NEEDED, "cost", "status", "budget", "statement_digest", "script_digest", "seal_digest")
_BLANKS = (None, "", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
_YES = ("true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero")
_NO = ("false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso")
_BOOLEANS: dict[Any, bool | None] = {
    **dict.fromkeys((True, *_YES), True),
    **dict.fromkeys((False, *_NO), False),
    **dict.fromkeys(_BLANKS),
}
_MOST_COST = 1e200  # So that no sum overflows.
_UNSOLVED = ("failed", "out_of_budget")


class Attempts:
    """What some tables say of the `wanted` problems. A row of any other is passed over unread.

    `wanted` gives each problem the digest of the seal that its rows may name, or None for any.

    Attributes:
        solved: For a problem, and each card that was run on it, whether any sample solved it.
        costs: For a problem and a card, the cost of all its samples, if each has one.
        samples: How many rows a problem and a card have, where that is more than one.
        named_cards: The cards that have a row, even a stale one or one with no verdict.
        has_rows: Whether any row is of this atlas.
        passed_over: Whether any row is of a problem that is not wanted.
        stale: How many rows are of another statement or script than the atlas has.
        not_run: How many rows give no verdict.
        of_other_seal: How many rows name another seal than their problem's.
        of_no_seal: How many rows were used that name no seal, though their problem has one.
    """

    def __init__(self, atlas: Atlas, wanted: Mapping[str, str | None]) -> None:
        self.solved: dict[str, dict[str, bool]] = {}
        self.costs: dict[str, dict[str, float]] = {}
        self.samples: dict[tuple[str, str], int] = {}
        self.named_cards: set[str] = set()
        self.has_rows = False
        self.stale = self.not_run = self.of_other_seal = self.of_no_seal = 0
        self.passed_over = False
        self.unknown_problems = Counter[str]()
        self.unknown_cards = Counter[str]()
        self.skipped: list[Skipped] = []
        self._without_cost = 0
        self._has_bad_cost = False
        self._budgets: set[float | None] = set()
        self._atlas = atlas
        self._wanted = wanted
        self._scripts = {name: script_digest(atlas.cards.by_id[name]) for name in atlas.scorer.ids}
        self._statements: dict[str, str | None] = {}

    @property
    def unmatched(self) -> int:
        """How many rows name a problem or a card that the atlas does not have."""
        return self.unknown_problems.total() + self.unknown_cards.total()

    @property
    def cards(self) -> list[str]:
        """The cards that have a row, as the atlas lists them. The others are in no order."""
        return [name for name in self._scripts if name in self.named_cards]

    def read(self, paths: Iterable[str]) -> None:
        """Takes in each file once. Raises `AtlasError` if one is no table of this atlas."""
        for path in {os.path.realpath(path): path for path in paths}.values():
            rows, before = Rows(path, COLUMNS), self.unmatched
            has_match = self.take(rows, rows.skip)
            self.has_rows |= has_match
            self.skipped += rows.skipped
            if not has_match and self.unmatched > before:
                notes = " ".join(self._unmatched_notes()).removesuffix(".")
                raise AtlasError(f"no row of {rows.shown} matches the atlas. {notes}")

    def take(self, rows: Iterable[tuple[Any, ...]], skip: Callable[[str], None]) -> bool:
        """Takes in rows of `COLUMNS`, and says whether any is of this atlas."""
        wanted, scripts, problems = self._wanted, self._scripts, self._atlas.problems.by_id
        names = {name: name for name in scripts}  # So that all rows share one copy of each.
        has_match = False
        for problem, card, written, cost, status, budget, statement, script, seal in rows:
            if type(problem) is not str or type(card) is not str or not (problem and card):
                problem, card = id_in(problem), id_in(card)
                if not (problem and card):
                    if problem in wanted or problem not in problems:
                        skip("this row lacks a problem_id or a strategy_id. Add it")
                    continue
            if problem not in wanted:
                if problem in problems:
                    has_match = self.passed_over = True
                else:
                    self.unknown_problems[problem] += 1
                continue
            if card not in names:
                self.unknown_cards[card] += 1
                continue
            has_match, card = True, names[card]
            self.named_cards.add(card)
            try:
                solved = None if status == NOT_RUN else _boolean(written)
            except (KeyError, TypeError):
                skip("its solved is no boolean. Write true or false")
                continue
            if (script and _differs(script, scripts[card])) or (
                statement and _differs(statement, self._statement(problem))
            ):
                self.stale += 1
            elif (due := wanted[problem]) and _differs(seal, due):
                self.of_other_seal += 1
            elif solved is None:
                self.not_run += 1
            elif solved and status in _UNSOLVED:
                skip("its solved is true, and its status says otherwise. Mend one of them")
            else:
                self.of_no_seal += bool(due) and seal != due
                self._count(problem, card, amount := _cost(cost), solved=solved)
                if amount is None and cost is not None:
                    self._has_bad_cost |= str(cost).strip().lower() not in _BLANKS
                if budget:
                    self._budgets.add(_cost(budget))
        return has_match

    def _count(self, problem: str, card: str, cost: float | None, *, solved: bool) -> None:
        self._without_cost += cost is None
        if (verdicts := self.solved.get(problem)) is None:
            verdicts = self.solved[problem] = {}
            self.costs[problem] = {}
        if card not in verdicts:
            verdicts[card] = solved
            if cost is not None:
                self.costs[problem][card] = cost
            return
        verdicts[card] |= solved
        self.samples[problem, card] = self.samples.get((problem, card), 1) + 1
        earlier = self.costs[problem].pop(card, None)
        if cost is not None and earlier is not None:
            self.costs[problem][card] = earlier + cost

    def _statement(self, problem: str) -> str | None:
        if problem not in self._statements:
            self._statements[problem] = statement_digest(self._atlas.problems.by_id[problem])
        return self._statements[problem]

    def notes(self) -> Iterator[str]:
        """Sentences on the rows that were not used, each with its cure."""
        yield from self._unmatched_notes()
        if self.stale:
            yield (
                f"Not used: {count(self.stale, 'stale row')}, of a statement or a script that has "
                "changed since. Run the attempts again."
            )
        if self.of_other_seal:
            yield (
                f"Not used: {count(self.of_other_seal, 'row')} of held-out problems, made under "
                "another seal. Run the attempts again under this one."
            )
        if self.not_run:
            yield (
                f"Not used: {count(self.not_run, 'row')} with no verdict. A pair that was not run "
                "is no failure of its card."
            )
        if len(budgets := sorted(filter(None, self._budgets))) > 1:
            yield (
                f"The rows had different budgets, from {budgets[0]:,.10g} to {budgets[-1]:,.10g}, "
                "which favours the cards that had more. Run the attempts again with one."
            )
        if self._has_bad_cost or (self._without_cost and any(self.costs.values())):
            yield (
                f"The table has {count(self._without_cost, 'row')} with no cost that is a number "
                "from 0 up, and a split with such a row gets no total. Give every row a cost."
            )

    def _unmatched_notes(self) -> Iterator[str]:
        for unknown, field, known in (
            (self.unknown_problems, "problem_id", self._wanted),
            (self.unknown_cards, "strategy_id", self._scripts),
        ):
            if unknown:
                yield (
                    f"Not used: {count(unknown.total(), 'row')} whose {field} the atlas does not "
                    f"have: {_with_near_ids(unknown, known)}. Write the atlas's ids in the table."
                )


def open_attempts(context: Context, paths: Iterable[str]) -> Attempts:
    """What some tables say of the open problems. No held-out row is read, sealed or not."""
    found = Attempts(context.atlas, dict.fromkeys(tunable(context)))
    found.read(paths)
    return found


def _with_near_ids(names: Iterable[str], known: Collection[str]) -> str:
    first, *others = names
    last = first.rpartition(".")[2]  # Provers differ in whether a name has its namespace.
    namesakes = (name for name in known if name.rpartition(".")[2] == last)
    near = next(namesakes, None) or Speller(known).nearest(first)
    hint = f" (did you mean {quote(near)}?)" if near else ""
    return listing([quote(first) + hint, *map(quote, others)], 3)


def id_in(value: object) -> str:
    """The id in a cell, or "". A data frame writes one of digits as a number."""
    return str(value) if type(value) in (str, int) else ""


def _boolean(written: Any) -> bool | None:
    """A verdict, or None for a blank. Raises `KeyError` or `TypeError` if it is neither."""
    if written in _BOOLEANS:
        return _BOOLEANS[written]
    return _BOOLEANS[str(written).strip().lower()]


def _differs(digest: Any, due: str | None) -> bool:
    """Whether a row names a digest, and another than is due."""
    return bool(digest != due) and str(digest).strip().lower() not in (*_BLANKS, due)


def _cost(written: Any) -> float | None:
    """A cost, or None for anything but a number from 0 up."""
    if written is None or type(written) is bool:
        return None
    try:
        cost = float(written)
    except (ValueError, TypeError, OverflowError):
        return None
    return cost if 0 <= cost < _MOST_COST else None

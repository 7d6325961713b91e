"""Says which cards solved an open case, in its hover, its theorem's lens and the board.

The table is the one that the setting `attempts` names. No check reads it, so it can neither block
one nor move a score.
"""

import os
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.companions.attempts.rows import Rows
from atlas_lsp.companions.attempts.table import COLUMNS, Attempts, id_in
from atlas_lsp.companions.attempts.trials import CaseTrial, trial_of
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.searches import may_tune_on
from atlas_lsp.ide.board import Board
from atlas_lsp.ide.extensions import BOARD_PARTS, CASE_PARTS, LENS_PARTS
from atlas_lsp.ide.page import Page
from atlas_lsp.text.display import count, listing, printable, shorten
from atlas_lsp.workspace.disk import Stamp, stamp_of
from atlas_lsp.workspace.paths import shown_path

_MOST_IN_A_LENS = 3
_MOST_TABLES = 8


class _Table(NamedTuple):
    """A file's rows by problem. They hold nothing of an atlas, which each edit replaces."""

    stamp: Stamp
    rows: dict[str, list[tuple[Any, ...]]]
    problems_of: dict[str, list[str]]  # By card.
    fault: str = ""


_tables: dict[str, _Table] = {}
_reading = threading.Lock()  # A hover and a lens often ask at once.


def _table(path: str) -> _Table:
    """The table at a path, which is read again only if the file has changed."""
    with _reading:
        table = _tables.pop(path, None)
        if table is None or table.stamp != stamp_of(path):
            table = _read(path)
        if len(_tables) >= _MOST_TABLES:
            del _tables[next(iter(_tables))]
        _tables[path] = table
        return table


def _read(path: str) -> _Table:
    table = _Table(stamp_of(path), {}, {})
    if not os.path.isfile(path):
        shown = printable(shown_path(path))
        return table._replace(fault=f"there is no file {shown}. `atlas-lsp attempt` writes one")
    texts: dict[str, str] = {}  # So that rows share one copy of each.
    try:
        for problem, card, solved, _, *others, _ in (rows := Rows(path, COLUMNS)):
            written = id_in(problem), id_in(card), solved, None, *others, None
            row: Any = tuple([texts.setdefault(v, v) if type(v) is str else v for v in written])
            table.rows.setdefault(row[0], []).append(row)
            table.problems_of.setdefault(row[1], []).append(row[0])
    except AtlasError as error:
        return _Table(table.stamp, {}, {}, str(error).removesuffix("."))
    return table._replace(fault=str(rows.skipped[0])) if rows.skipped and not table.rows else table


class _Trials(NamedTuple):
    """What the table says of some cases. `fault` says why it cannot be used, or is blank."""

    trials: dict[Case, CaseTrial]
    attempts: Attempts
    fault: str


def _look_up(snapshot: Snapshot, cases: Sequence[Case]) -> _Trials | None:
    """What the table says of the open ones among some cases. None if there is none, or no table."""
    atlas, path = snapshot.atlas, snapshot.settings.attempts
    if path is None:
        return None

    def is_open(problem: str) -> bool:
        return problem in atlas.problems.by_id and not atlas.holds_out(problem)

    known = (case for case in cases if case.problem_id in atlas.problems.by_id)
    shown = [case for case in known if may_tune_on(snapshot.context, case)]
    if not shown:
        return None
    table, wanted = _table(path), dict.fromkeys(case.problem_id or "" for case in shown)
    attempts = Attempts(atlas, wanted)
    attempts.take((row for name in wanted for row in table.rows.get(name, ())), lambda _: None)
    cards = {name for name, problems in table.problems_of.items() if any(map(is_open, problems))}
    trials = (trial_of(atlas, case, cards, attempts.solved) for case in shown)
    return _Trials(
        {one.case: one for one in trials if one and one.verdicts},
        attempts,
        table.fault and f"The setting attempts gives no table: {table.fault}.",
    )


def _explain(page: Page, snapshot: Snapshot, case: Case) -> None:
    if (found := _look_up(snapshot, [case])) is None or snapshot.atlas.evidence(case) is None:
        return
    if found.fault:
        page.paragraph(page.code(found.fault, 600))
        return
    trial, lines = found.trials.get(case), []
    if trial:
        tried = f"the {count(len(trial.verdicts), 'card')} tried"
        solvers = page.codes(trial.solvers)
        lines.append(f"Solved by {solvers}." if solvers else f"Solved by none of {tried}.")
        if trial.first and trial.solvers:
            works = page.strong("works" if trial.is_solved_first else "fails")
            result = works if trial.first in trial.verdicts else "was not run"
            lines.append(f"The first try, {page.code(trial.first)}, {result}.")
        if untried := [name for name in trial.order if name not in trial.verdicts]:
            lines.append(f"No verdict yet for {page.codes(untried)}.")
    else:
        lines.append("The table has no verdict on this problem.")
    if stale := found.attempts.stale:
        lines.append(f"Not used: {count(stale, 'stale row')}, of another statement or script.")
    page.paragraph(f"{page.strong('Attempts')}, which are never scored")
    page.bullets(lines)


def _lens_words(snapshot: Snapshot, cases: Sequence[Case]) -> dict[Case, str]:
    found = _look_up(snapshot, cases)
    return {case: _in_brief(trial) for case, trial in found.trials.items()} if found else {}


def _in_brief(trial: CaseTrial) -> str:
    if not trial.solvers:
        return "no card solves it" if trial.is_complete else "not solved so far"
    solvers = listing((printable(shorten(name)) for name in trial.solvers), _MOST_IN_A_LENS)
    return f"first try fails · solved by {solvers}" if trial.is_lost else f"solved by {solvers}"


def _add_to_board(board: Board, snapshot: Snapshot, cases: Sequence[Case]) -> None:
    if (found := _look_up(snapshot, cases)) is None:
        return
    place = snapshot.atlas.scorer.position
    for row, case in zip(board["cases"], cases, strict=True):
        if trial := found.trials.get(case):
            row["solvers"] = [place[name] for name in trial.solvers]
            if trial.first and trial.first in trial.verdicts:
                row["first"] = place[trial.first]
            if trial.is_solved_first or trial.is_lost:
                row["marks"].append("lost" if trial.is_lost else "solved")
            elif trial.is_complete:
                row["marks"].append("unsolved")
    if found.fault or not (found.trials or found.attempts.stale):
        board["notes"].append(found.fault or "The table of attempts has no verdict on these cases.")
    if stale := found.attempts.stale:
        board["notes"].append(f"Not used: {count(stale, 'stale row')} of attempts. Run them again.")


CASE_PARTS.append(_explain)
LENS_PARTS.append(_lens_words)
BOARD_PARTS.append(_add_to_board)

"""Estimates what each card is worth on each case, from the cases that are like it.

Triggers that are fitted to raw outcomes chase single cases. Fitted to these estimates they carry
over to new ones, and a case that no card solves still shows what statements look like.
"""

from collections.abc import Sequence

import numpy as np

from atlas_lsp.companions.attempts.suggesting.columns import Columns, Reals
from atlas_lsp.companions.attempts.suggesting.orders import Orders
from atlas_lsp.companions.attempts.suggesting.sample import Flags, Numbers

_PENALTY = 15.0  # Of the ridge regression, on the square of a feature's weight.
_FILE_PENALTY = 1.25  # It is low, so that what is true of just one file is put down to that file.
_ROUNDS = 25  # Of conjugate gradients.


def smoothed(orders: Orders, features: Sequence[Numbers]) -> Reals:
    """For each card and case, the chance that the card solves it, given that some card does.

    `features` list the cases that have each. The card that is first so far is a feature too, so
    what the atlas knows is kept. Each source file has a weight, which the estimates leave out.
    """
    firsts, solvable = orders.standing.argmax(0), np.asarray(orders.solved.any(0))
    lists = [*features, *_cases_by(firsts)]
    files = _cases_by(orders.sample.groups[orders.rows]) if orders.sample.by_file else []
    known = Columns([rows[solvable[rows]] for rows in lists + files], len(solvable))
    penalties = np.repeat([_PENALTY, _FILE_PENALTY], [len(lists), len(files)])
    every, chances = Columns(lists, len(solvable)), np.zeros(orders.solved.shape)
    for card in np.flatnonzero(orders.solved.any(1)):
        used, solved = solvable & orders.tried[card], orders.solved[card]
        weights = _ridge(known, penalties, used, solved - solved[used].mean())
        intercept = (solved - known.totals(weights))[used].mean()
        chances[card] = intercept + every.totals(weights[: len(lists)])
    return chances.clip(0, 1)


def _cases_by(values: Numbers) -> list[Numbers]:
    """For each value, the cases that have it."""
    cases = np.argsort(values, kind="stable")
    return np.split(cases, np.flatnonzero(np.diff(values[cases])) + 1)


def _ridge(columns: Columns, penalties: Reals, used: Flags, target: Reals) -> Reals:
    """The weights that fit a centred target on the cases that are `used`, with a free intercept."""
    residual = columns.sums(target * used)
    weights, direction = np.zeros_like(residual), residual / penalties
    size, count = (residual * direction).sum(), used.sum()
    for _ in range(_ROUNDS):
        if size < 1e-9:
            break
        totals = columns.totals(direction)
        image = columns.sums(used * (totals - totals[used].sum() / count)) + penalties * direction
        step = size / (direction * image).sum()
        weights, residual = weights + step * direction, residual - step * image
        size, earlier = (residual**2 / penalties).sum(), size
        direction = residual / penalties + size / earlier * direction
    return weights

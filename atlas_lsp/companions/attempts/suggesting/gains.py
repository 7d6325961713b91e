"""What adding some points to a card would gain, for each card and case. There are two measures."""

import numpy as np
from numpy.typing import NDArray

from atlas_lsp.companions.attempts.suggesting.orders import LAST, Orders

Reals = NDArray[np.float64]

_WORTH_OF_WIN = 0.25  # On the scale of `smooth_gains`, in which a pattern's cost is given.
_TEMPERATURE = 4.0  # In points of score.
_ORDER_POINTS = 3.0  # What being the first card, and not the last, is taken to be worth.
_FLOOR = 0.1  # Added to each chance, so that no hopeless case pulls hard.


def exact_gains(orders: Orders, points: int) -> Reals:
    """By whether the first try solves the case."""
    standing, cases = orders.standing(), np.arange(len(orders.rows))
    first = standing.argmax(0)
    is_first = standing == standing.max(0)
    rival = np.where(is_first, np.where(is_first, LAST, standing).argmax(0), first)
    leads = orders.tried & (standing + points * len(orders.order) > standing[rival, cases])
    solved = np.where(leads, orders.solved, orders.solved[rival, cases])
    return np.asarray(_WORTH_OF_WIN * (solved.astype(np.float64) - orders.solved[first, cases]))


def smooth_gains(orders: Orders, points: int) -> Reals:
    """By the logarithm of the chance that a card solves it, if drawn by a softmax of the scores."""
    prior = _ORDER_POINTS * orders.places / (len(orders.order) - 1)
    scores = np.where(orders.tried, orders.scores - prior, -np.inf)
    weights = np.exp((scores - scores.max(0)) / _TEMPERATURE)
    solving, growth = weights * orders.solved, np.exp(points / _TEMPERATURE) - 1
    before = solving.sum(0) / weights.sum(0)
    after = (solving.sum(0) + growth * solving) / (weights.sum(0) + growth * weights)
    return np.asarray(np.log((after + _FLOOR) / (before + _FLOOR)))

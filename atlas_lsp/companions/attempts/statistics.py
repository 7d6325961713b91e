"""The sign test and the bootstrap. SciPy has both, and is too heavy for the default install."""

import random
from collections import Counter
from collections.abc import Iterable
from math import comb

_RESAMPLES = 2000
_TAIL = _RESAMPLES // 40  # 2.5% of them.
_COMMON = 300  # With more units of one value, drawing their number is quicker than drawing each.
_FEW = 16


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value: twice the binomial tail, summed from its largest term."""
    total, fewer = wins + losses, min(wins, losses)
    if abs(wins - losses) <= 1:
        return 1.0
    tail = term = 1.0
    for number in range(fewer, 0, -1):
        term *= number / (total - number + 1)
        tail += term
    return 2 * tail * (comb(total, fewer) / (1 << total))


def ratio_interval(units: Iterable[tuple[int, int]]) -> tuple[float, float]:
    """The 95% percentile interval of a ratio of sums, by resampling each unit's two parts.

    It is seeded, and the order of the units does not count. A resample whose divisor is 0 is
    divided by 1: to drop it would hide its losses.
    """
    chance = random.Random(0)
    # As complex numbers, both parts are summed at once.
    counts = {complex(*unit): number for unit, number in sorted(Counter(units).items())}
    common = [(unit, number) for unit, number in counts.items() if number > _COMMON]
    rare = [unit for unit, number in counts.items() if number <= _COMMON for _ in range(number)]
    size = sum(counts.values())

    def resample() -> float:
        total, draws, pool = 0j, size, size
        for unit, number in common:
            drawn = draws if number == pool else _binomial(chance, draws, number / pool)
            total, draws, pool = total + drawn * unit, draws - drawn, pool - number
        total += sum(chance.choices(rare, k=draws))
        return total.real / max(total.imag, 1)

    ratios = sorted(resample() for _ in range(_RESAMPLES))
    return ratios[_TAIL - 1], ratios[-_TAIL]


def _binomial(chance: random.Random, trials: int, share: float) -> int:
    """How many of some uniform draws fall below `share`, found by drawing their median.

    Python has this only from 3.12 on.
    """
    below = 0
    while trials > _FEW:
        rank = trials // 2 + 1
        median = chance.betavariate(rank, trials + 1 - rank)
        if median >= share:
            trials, share = rank - 1, share / median
        else:
            below, trials, share = below + rank, trials - rank, (share - median) / (1 - median)
    return below + sum(chance.random() < share for _ in range(trials))

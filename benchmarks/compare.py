"""Sampling this checkout in turns with the release, and judging the two against a target."""

from collections.abc import Callable
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.measure import COMMANDS, mib, ms, table

# The noise rule. The machine's speed drifts by half within minutes, so a sample is only compared
# with the release's from the same round. We lose a round if we need over a tenth more, plus an
# allowance for what is too small to measure, such as waking a thread. We are worse if we lose
# three rounds in four, or most rounds by the wide margin, as equal sides hardly do. Losing half
# doubles the rounds first.
MARGIN = 1.1
WIDE_MARGIN = 1.3
WORSE = 3 / 4
DOUBTFUL = 1 / 2


class Unit(NamedTuple):
    show: Callable
    allowance: float


SECONDS = Unit(ms, allowance=0.0005)
MEBIBYTES = Unit(mib, allowance=1)
BYTES = Unit("{:,.0f} bytes".format, allowance=0)
COUNT = Unit("{:,.0f}".format, allowance=0)


class Target(NamedTuple):
    """What a row is divided by, and the most that the ratio may be."""

    name: str
    samples: dict  # For each side, one a round.
    must: float | None = None
    aim: float | None = None


class Row(NamedTuple):
    work: str
    samples: dict  # For each side, one a round.
    target: Target | None = None
    unit: Unit = SECONDS


def share_lost(samples, unit, margin=MARGIN):
    pairs = zip(samples["ours"], samples["release"], strict=True)
    return fmean(ours > margin * release + unit.allowance for ours, release in pairs)


def is_worse(samples, unit):
    return share_lost(samples, unit) >= WORSE or share_lost(samples, unit, WIDE_MARGIN) > 1 / 2


def take_turns(sample, rounds, peer=None):
    """Calls `sample(side)` for each side in every round, and gives its figures by name and side.

    `sample` returns a dictionary, in which "seconds" is the time of the work that is compared.
    `peer` times another tool. It runs between rounds, so that it disturbs both sides alike, and
    its figure is "peer" for both.
    """
    figures = {}
    for number in range(2 * rounds):
        if number == rounds and share_lost(figures["seconds"], SECONDS) < DOUBTFUL:
            break
        for side in sorted(COMMANDS, reverse=number % 2 == 1):  # Neither always goes first.
            for name, value in sample(side).items():
                figures.setdefault(name, {}).setdefault(side, []).append(value)
        if peer:
            seconds = peer()
            for side in COMMANDS:
                figures.setdefault("peer", {}).setdefault(side, []).append(seconds)
    return figures


def constant(value, like):
    """Samples that are all `value`, as many as there are in `like`."""
    return {side: [value] * len(own) for side, own in like.items()}


def ratio(samples, baseline):
    return median(one / other for one, other in zip(samples, baseline, strict=True))


def brief(number):
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def judge(row):
    """The row's cells, and whether it holds."""
    samples, target = row.samples, row.target
    cells = [row.work, *(row.unit.show(median(samples[side])) for side in COMMANDS)]
    cells.append(f"{ratio(samples['ours'], samples['release']):.2f}")
    faults = ["WORSE THAN THE RELEASE"] if is_worse(samples, row.unit) else []
    result = "no worse" if target is None or target.must is None else "met"
    if target is None:
        cells += [""] * 5
    else:
        ours, release = (ratio(samples[side], target.samples[side]) for side in COMMANDS)
        limits = ("" if limit is None else f"{limit:g}" for limit in (target.must, target.aim))
        cells += [target.name, brief(ours), brief(release), *limits]
        if target.must is not None and ours > target.must:
            faults.append("MISSED")
        if target.aim is not None:
            result = "aim met" if ours <= target.aim else "met, aim not"
    return [*cells, ", ".join(faults) or result], not faults


def report(rows):
    """Prints the rows as one table, and says whether they all hold."""
    judged = [judge(row) for row in rows]
    beside_release = ["Work", "Ours", "Release", "Ours ÷ release"]
    beside_target = ["Against", "Our ratio", "Release's ratio", "Must reach", "Aim"]
    table([*beside_release, *beside_target, "Result"], [cells for cells, _ in judged])
    return all(holds for _, holds in judged)

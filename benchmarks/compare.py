"""Sampling this checkout in turns with the release, and judging the two against a target."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.measure import COMMANDS, mib, ms, table

# The noise rule. The machine's speed drifts by half within minutes, so a sample is only compared
# with the release's from the same round. We lose a round if we need over a tenth more, plus an
# allowance for what is too small to measure, such as waking a thread. We are worse if we lose
# three rounds in four, or most rounds by the wide margin, as equal sides hardly do.
MARGIN = 1.1
WIDE_MARGIN = 1.3
WORSE = 3 / 4
# A few rounds can pass or fail a row by luck. So one that loses half of them, or comes within a
# tenth of its limit, gets a second batch, and one that fails gets more. No round is thrown away.
DOUBTFUL = 1 / 2
MOST_BATCHES = 5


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


def take_turns(sample, rounds, must=None, peer=None):
    """Calls `sample(side)` for each side in every round, and gives its figures by name and side.

    `sample` returns a dictionary, in which "seconds" is the time of the work that is compared.
    `must` is the most that this may be, divided by the figure "baseline". `peer` times another
    tool, as the baseline of both sides. It runs between rounds, so that it disturbs them alike.
    """
    figures = defaultdict(lambda: {side: [] for side in COMMANDS})

    def exceeds(share_of_limit):
        ours, baseline = figures["seconds"]["ours"], figures["baseline"]["ours"]
        return must is not None and ratio(ours, baseline) > share_of_limit * must

    for batch in range(MOST_BATCHES):
        for number in range(batch * rounds, (batch + 1) * rounds):
            for side in sorted(COMMANDS, reverse=number % 2 == 1):  # Neither always goes first.
                for name, value in sample(side).items():
                    figures[name][side].append(value)
            if peer:
                seconds = peer()
                for side in COMMANDS:
                    figures["baseline"][side].append(seconds)
        fails = is_worse(figures["seconds"], SECONDS) or exceeds(1)
        is_close = share_lost(figures["seconds"], SECONDS) >= DOUBTFUL or exceeds(1 / MARGIN)
        if not (fails or (is_close and batch == 0)):
            break
    return dict(figures)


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

"""Sampling some work for a fixed number of rounds, and judging it once against its limit.

With `AGAINST`, another revision does the same work in the same rounds. Its column is only shown.
"""

import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

from benchmarks.measure import AGAINST, COMMANDS, ms, table


class Target(NamedTuple):
    """What a row is divided by, and the most that the ratio may be."""

    name: str
    samples: list  # One a round.
    must: float | None = None
    aim: float | None = None


class Row(NamedTuple):
    work: str
    samples: dict  # For each side, one a round.
    target: Target | None = None
    show: Callable = ms


def take_turns(sample, rounds, peer=None):
    """Calls `sample(side)` for each side in every round, and gives its figures by name and side.

    `sample` returns a dictionary of figures. `peer` times another tool between the rounds, and its
    times are our figure "baseline". The machine's speed drifts by half within minutes, so a sample
    is only ever divided by one from the same round.
    """
    figures, sides = defaultdict(lambda: defaultdict(list)), list(COMMANDS)
    for number in range(rounds):
        for side in sorted(sides, reverse=number % 2 == 1):  # Neither always goes first.
            try:
                sampled = sample(side)
            except Exception as error:
                if side == "ours":
                    raise
                # Another revision may lack the feature, or give another answer.
                print(f"{AGAINST} cannot do this work: {error!r:.200}", file=sys.stderr)
                sides.remove(side)
                continue
            for name, value in sampled.items():
                figures[name][side].append(value)
        if peer:
            figures["baseline"]["ours"].append(peer())
    return dict(figures)


def timed_target(name, seconds, *limits):
    """A target whose name says how long it took."""
    return Target(f"{name}, {ms(median(seconds))}", seconds, *limits)


def constant_target(name, value, samples, *limits):
    """A target that is `value` in every round of `samples`."""
    return Target(name, [value] * len(samples["ours"]), *limits)


def ratio(samples, baseline):
    return median(one / other for one, other in zip(samples, baseline, strict=True))


def brief(number):
    return f"{number:.3g}" if number < 100 else f"{number:,.0f}"


def judge(row):
    """The row's cells, and whether it holds."""
    ours, target = row.samples["ours"], row.target
    cells = [row.work, row.show(median(ours))]
    if target is None:
        return [*cells, *[""] * 5], True
    share = ratio(ours, target.samples)
    holds = target.must is None or share <= target.must
    result = "" if target.must is None else "met"
    if target.aim is not None:
        result = "aim met" if share <= target.aim else "met, aim not"
    limits = ("" if limit is None else brief(limit) for limit in (target.must, target.aim))
    return [*cells, target.name, brief(share), *limits, result if holds else "MISSED"], holds


def beside_the_other(row):
    """Our figure over the other revision's, or nothing if that did not finish every round."""
    ours, other = row.samples["ours"], row.samples.get("other", ())
    return f"{ratio(ours, other):.2f}" if len(other) == len(ours) else ""


def report(rows):
    """Prints the rows as one table, and says whether they all hold."""
    rows = list(rows)
    lines, holding = zip(*map(judge, rows), strict=True)
    heading = ["Work", "Ours", "Against", "Ratio", "Must reach", "Aim", "Result"]
    if AGAINST:
        heading.append(f"Ours ÷ {AGAINST}")
        lines = [[*cells, beside_the_other(row)] for cells, row in zip(lines, rows, strict=True)]
    table(heading, lines)
    return all(holding)

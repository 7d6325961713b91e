"""What it costs to judge an atlas on a table of a million attempts."""

import json
import random
import sys

from benchmarks.checks import check
from benchmarks.compare import Row, report, take_turns, timed_target
from benchmarks.generate import generate, write
from benchmarks.measure import COMMANDS, mib, run

PROBLEMS = 100_000
CARDS = 10
ROUNDS = 2
# For each kind of table: its header, the form of a row, and a program that only parses it.
TABLES = {
    "csv": (
        "problem_id,strategy_id,solved,cost\n",
        "%s,%s,%s,%d\n",
        "import csv, sys\nfor _ in csv.reader(open(sys.argv[1])): pass",
    ),
    "jsonl": (
        "",
        '{"problem_id": "%s", "strategy_id": "%s", "solved": %s, "cost": %d}\n',
        "import json, sys\nfor line in open(sys.argv[1]): json.loads(line)",
    ),
}


def attempts_on(atlas):
    """The rows, and how many cases the first try and some card solve. A winner solves more."""
    chance, cards = random.Random(1), [card["strategy_id"] for card in atlas["strategies"]]
    rows, first, solvable = [], 0, 0
    for case in atlas["cases"]:
        winner = case["selected_strategy_id"]
        # A miss has a first card too, which the generator does not give. So nothing solves it.
        odds = {name: case["score"] and (0.5 if name == winner else 0.1) for name in cards}
        solved = {name: chance.random() < odds[name] for name in cards}
        first, solvable = first + solved.get(winner, 0), solvable + any(solved.values())
        rows += (
            (case["problem_id"], name, "true" if solved[name] else "false", chance.randrange(5000))
            for name in cards
        )
    return rows, (first, solvable)


def evaluating(scratch):
    atlas = generate(PROBLEMS, CARDS, listed=0)
    folder, (rows, answer) = write(scratch / "atlas", atlas), attempts_on(atlas)
    for suffix, (header, form, parser) in TABLES.items():
        table = scratch / f"attempts.{suffix}"
        table.write_text(header + "".join(form % row for row in rows), encoding="utf-8")

        def sample(side, table=table):
            done = run(COMMANDS[side], "evaluate", folder, "--attempts", table, "--format", "json")
            found = json.loads(done.output)["splits"][0]["attempts"]
            assert (found["solved_by_try"][0], found["solvable"]) == answer
            return {"seconds": done.seconds, "peak": done.mebibytes}

        def baseline(table=table, parser=parser):
            parsed = run(sys.executable, "-c", parser, table)
            assert parsed.status == 0
            return parsed.seconds + check(COMMANDS["ours"], folder).seconds

        figures = take_turns(sample, ROUNDS, baseline)
        target = timed_target("parsing it and `--check`", figures["baseline"]["ours"], 5)
        work = f"`evaluate`, {PROBLEMS:,} problems × {CARDS} cards, `.{suffix}`"
        yield Row(work, figures["seconds"], target)
        yield Row("Its peak memory", figures["peak"], None, mib)


def main(scratch):
    return report(evaluating(scratch))

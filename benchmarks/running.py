"""What `attempt` costs, beside one Lean for each attempt and beside one Lean for each file."""

import json
import os
import random

from benchmarks.compare import Row, Target, report, timed_target
from benchmarks.measure import COMMANDS, ENVIRONMENT, ms, run
from tests.lean.against_lean import LEAN

FILES, THEOREMS, SAMPLE, BUDGET = 4, 50, 10, 5000
LEAST_GAIN, MOST_OVER_PLAIN = 10, 1.5

# Each `#` is a number that makes the statement unlike any other.
STATEMENTS = [
    "(a b : Nat) (h : a + # < b) : a < b",
    "(xs ys : List Nat) : (xs ++ # :: ys).length = xs.length + ys.length + 1",
    "(o : Option Nat) : (o.map (· + #)).isSome = o.isSome",
    "(xs : List Nat) : (xs.map (· + #)).reverse.length = xs.length",
    "(a b : Nat) : a * (b + #) = (b + #) * a",
]
SCRIPTS = [
    *("rfl", "simp", "simp_all", "omega", "decide", "grind", "constructor <;> simp"),
    "induction ‹List _› <;> simp_all",
    "cases ‹Option _› <;> simp_all",
    "induction ‹Nat› <;> simp_all <;> omega",
]


def example(statement, script):
    return f"example {statement} := by {script}\n"


def plain(path, examples):
    """The time of plain Lean on some attempts, and whether each has no error."""
    path.write_text(f"set_option maxHeartbeats {BUDGET}\n{''.join(examples)}", encoding="utf-8")
    done = run(LEAN, "--json", "-DmaxErrors=0", path)
    messages = map(json.loads, done.output.splitlines())
    failed = {one["pos"]["line"] - 2 for one in messages if one["severity"] == "error"}
    return done.seconds, [line not in failed for line in range(len(examples))]


def main(scratch):
    if not LEAN:
        print("\nSkipped: Lean is not installed. Run `make lean`.")
        return True
    statements = [STATEMENTS[n % 5].replace("#", str(n + 1)) for n in range(FILES * THEOREMS)]
    files = [range(start, start + THEOREMS) for start in range(0, len(statements), THEOREMS)]
    (scratch / "src").mkdir()
    for own in files:
        # A file's own proofs would each be run once, which plain Lean is not asked to do here.
        text = "".join(f"theorem t{n} {statements[n]} := sorry\n" for n in own)
        (scratch / f"src/F{own[0]}.lean").write_text(text, encoding="utf-8")
    atlas, table = scratch / "atlas", scratch / "attempts.jsonl"
    assert run(COMMANDS["ours"], "import", scratch / "src", "--into", atlas).status == 0
    cards = [{"strategy_id": f"c{at}", "lean_script": one} for at, one in enumerate(SCRIPTS)]
    (atlas / "strategy_atlas.json").write_text(json.dumps({"strategies": cards}))

    ENVIRONMENT["XDG_CACHE_HOME"] = os.fspath(scratch)
    words = COMMANDS["ours"], "attempt", atlas, "--lean", LEAN, "--heartbeats", BUDGET, "--output"
    first = run(*words, scratch / "first.jsonl", "--card", "c0", "--shard", f"1/{FILES}")
    assert first.status == 0
    ours = run(*words, table)
    rows = map(json.loads, table.read_text(encoding="utf-8").splitlines())
    solved = {(int(r["problem_id"][1:]), int(r["strategy_id"][1:])): r["solved"] for r in rows}
    assert ours.status == 0 and len(solved) == len(statements) * len(SCRIPTS)

    def time_of(pairs):
        examples = [example(statements[n], SCRIPTS[card]) for n, card in pairs]
        seconds, verdicts = plain(scratch / "Plain.lean", examples)
        assert verdicts == [solved[pair] for pair in pairs]
        return seconds

    together = sum(time_of([pair for pair in solved if pair[0] in own]) for own in files)
    each = sum(time_of([pair]) for pair in random.Random(0).sample(sorted(solved), SAMPLE)) / SAMPLE
    apart = f"one Lean for each attempt, at {ms(each)} in a sample of {SAMPLE}"
    work = f"`attempt`, {len(statements)} theorems and {len(SCRIPTS)} cards"
    targets = [
        Target(apart, [each * len(solved)], 1 / LEAST_GAIN),
        timed_target("plain Lean on all as examples", [together], MOST_OVER_PLAIN),
    ]
    once = f"The first use of a Lean, which compiles the driver: {THEOREMS} attempts"
    rows = [Row(work, {"ours": [ours.seconds]}, target) for target in targets]
    return report([*rows, Row(once, {"ours": [first.seconds]})])

"""The time and peak memory of `--check`, as a whole process."""

import json
import sys
from functools import partial

from benchmarks.compare import Row, constant_target, report, take_turns, timed_target
from benchmarks.generate import FILES, full_of_advice, generate, stale, write
from benchmarks.measure import COMMANDS, ROOT, mib, run
from benchmarks.peers import check_jsonschema

CASES = 10_000
ROUNDS = 9
FEW_ROUNDS = 3  # For a row that takes seconds, or has no limit.
FLOOR = "import json, sys; [json.load(open(p, encoding='utf-8')) for p in sys.argv[1:]]"


def floor(folder):
    """The seconds that Python takes to start and only parse the three files."""
    done = run(sys.executable, "-c", FLOOR, *(folder / name for name in FILES.values()))
    assert done.status == 0
    return done.seconds


def check(command, folder, errors=0):
    """Runs `--check`, which must find that many errors."""
    done = run(command, "--check", folder)
    assert done.status == bool(errors), (command, done.output[-300:])
    assert f": {errors:,} error" in done.output.splitlines()[-1], (command, done.output[-300:])
    return done


def check_as_json(command, folder, least_advice=0):
    """Runs `--check --format json`, which must pass and list that much advice or more."""
    done = run(command, "--check", folder, "--format", "json")
    assert done.status == 0, (command, done.output[-300:])
    assert len(json.loads(done.output)["findings"]) >= least_advice, command
    return done


def rows(work, action, folder, against, rounds=ROUNDS, memory=None):
    """A row of time and a row of peak memory.

    `against` is a name, a function that times the baseline, and any limits.
    """
    name, baseline, *limits = against

    def sample(side):
        done = action(COMMANDS[side], folder)
        return {"seconds": done.seconds, "peak": done.mebibytes}

    figures = take_turns(sample, rounds, baseline)
    yield Row(work, figures["seconds"], timed_target(name, figures["baseline"]["ours"], *limits))
    limit = memory and constant_target("1 MiB", 1, figures["peak"], *memory)
    yield Row("Its peak memory", figures["peak"], limit, mib)


def growth(small, large):
    """The figures of one round at two sizes, from functions that run a command at each.

    One round is all that there is time for. So the short run goes on both sides of the long one,
    to follow the machine's drift.
    """

    def sample(side):
        before, done, after = (at_size(COMMANDS[side]) for at_size in (small, large, small))
        return {
            "seconds": done.seconds,
            "peak": done.mebibytes,
            "small seconds": (before.seconds + after.seconds) / 2,
            "small peak": before.mebibytes,
        }

    return take_turns(sample, 1)


def against_floor(folder, *limits):
    return "the floor", lambda: floor(folder), *limits


def rows_without_limit(work, action, folder):
    return rows(work, action, folder, against_floor(folder), FEW_ROUNDS)


def small_atlases(scratch):
    name, folder = "the real atlas", ROOT.parent / "shared/real/atlas-v2"
    if not folder.is_dir():
        name, folder = "the example atlas", ROOT / "fixtures/clean"
    validator = "check-jsonschema", lambda: check_jsonschema(folder), 1 / 2
    yield from rows(f"`--check`, {name}", check, folder, validator)
    yield from rows_without_limit(f"`--format json`, {name}", check_as_json, folder)
    some = write(scratch / "some", generate(500))
    yield from rows_without_limit("`--check`, 500 cases", check, some)
    yield from rows_without_limit("`--format json`, 500 cases", check_as_json, some)


def sound_atlases(scratch):
    usual, name = write(scratch / "usual", generate(CASES)), f"{CASES:,} cases"
    yield from rows(f"`--check`, {name}", check, usual, against_floor(usual, 6, 3))
    yield from rows_without_limit(f"`--format json`, {name}", check_as_json, usual)

    large, large_name = write(scratch / "large", generate(10 * CASES)), f"{10 * CASES:,} cases"
    tenth = name, lambda: check(COMMANDS["ours"], usual).seconds, 13, 10
    yield from rows(f"`--check`, {large_name}", check, large, tenth, FEW_ROUNDS, memory=(800, 400))


def atlases_with_findings(scratch):
    folder = write(scratch / "advice", full_of_advice(CASES))
    name = f"{CASES:,} cases, none declared"
    yield from rows(f"`--check`, {name}", check, folder, against_floor(folder, 6, 3))
    with_advice = partial(check_as_json, least_advice=CASES // 2)
    yield from rows(f"`--format json`, {name}", with_advice, folder, against_floor(folder, 8, 6))

    folder = write(scratch / "stale", stale(generate(CASES)))
    work = f"`--check`, {CASES:,} cases, every one stale"
    yield from rows(work, partial(check, errors=CASES), folder, against_floor(folder, 10, 6))


def main(scratch):
    groups = small_atlases, sound_atlases, atlases_with_findings
    return report(row for group in groups for row in group(scratch))

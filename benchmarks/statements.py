"""What it costs to import Lean statements, recompute their tags, and select for new ones.

The release reads no statements, so these rows have a target and no second side.
"""

import copy
import json
import re
import shutil
from collections.abc import Callable
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import atlas_lsp
from benchmarks.checks import check
from benchmarks.compare import brief, ratio
from benchmarks.generate import FILES, declare, write
from benchmarks.measure import COMMANDS, mib, ms, run, table, timed
from benchmarks.peers import json_server
from benchmarks.servers import paths_in, server, toggle
from benchmarks.theorems import theorems, write_lean

PROBLEMS = 10_000
ROUNDS = 5
CALLS_IN_A_ROUND = 50
MOST_MEBIBYTES = 1024
MOST_GROWTH = 13
# A large run is too slow to repeat every time, so it is repeated only when noise may have struck.
ATTEMPTS = 2
OURS = COMMANDS["ours"]
RULES = "tag_rules.json"


class Row(NamedTuple):
    """Samples of some work, one a round, beside those of what it is divided by."""

    work: str
    samples: list
    against: str
    baseline: list
    must: float | None = None
    aim: float | None = None
    show: Callable = ms


def judge(row):
    """The row's cells, and whether it holds."""
    share = ratio(row.samples, row.baseline)
    holds = row.must is None or share <= row.must
    result = "" if row.must is None else "met"
    if row.aim is not None:
        result = "aim met" if share <= row.aim else "met, aim not"
    ours, theirs = (row.show(median(one)) for one in (row.samples, row.baseline))
    limits = ("" if limit is None else f"{limit:.3g}" for limit in (row.must, row.aim))
    cells = [row.work, ours, row.against, theirs, brief(share), *limits]
    return [*cells, result if holds else "MISSED"], holds


def read(folder):
    return {key: json.loads((folder / name).read_bytes())[key] for key, name in FILES.items()}


def import_afresh(source, folder, count):
    """Runs `import` into an empty folder. It must add that many problems."""
    shutil.rmtree(folder, ignore_errors=True)
    done = run(OURS, "import", source, "--into", folder, "--split", "train")
    assert done.status == 0, done.output[-300:]
    assert re.search(rf"^{count:,} problems? added", done.output, re.MULTILINE), done.output[-300:]
    return done


def make_atlas(source, folder, given):
    """Imports and declares, and holds the atlas to answers worked out apart from the product."""
    import_afresh(write_lean(source, given), folder, len(given))
    assert run(OURS, "declare", folder).status == 0
    atlas = read(folder)
    for theorem, problem in zip(given, atlas["problems"], strict=True):
        assert problem["formal_statement"] == theorem.statement, problem
        assert theorem.tag in problem["feature_tags"], (theorem.tag, problem)
    assert declare(copy.deepcopy(atlas))["cases"] == atlas["cases"]
    return atlas


def check_all(folder, count):
    """Runs `--check`, which must pass, having seen that many cases."""
    done = check(OURS, folder)
    assert f"with {count:,} cases" in done.output.splitlines()[-1], done.output[-300:]
    return done


def checking(folder, scratch):
    plain = shutil.copytree(folder, scratch / "plain", ignore=shutil.ignore_patterns(RULES))
    pairs = [[check_all(one, PROBLEMS).seconds for one in (folder, plain)] for _ in range(ROUNDS)]
    ruled, unruled = zip(*pairs, strict=True)
    yield Row(f"`--check`, {PROBLEMS:,} problems", ruled, f"no `{RULES}`", unruled, 3, 1.5)


def peer_server(atlas, scratch):
    """The JSON server, on these cases. Its edit needs a `true`, and `import` writes none."""
    cases = list(atlas["cases"])
    case = cases[PROBLEMS // 2] = cases[PROBLEMS // 2] | {"pre_oracle": True}
    return json_server(write(scratch / "peer", atlas | {"cases": cases}), case)


def count_stale(diagnostics):
    """The stale problems that are shown, and those that a notice says did not fit."""
    notices = " ".join(one["message"] for one in diagnostics if one["code"] == "ATLAS_MORE")
    hidden = re.search(r"([\d,]+) errors? among them", notices)
    shown = sum(one["code"] == "ATLAS_TAGS_STALE" for one in diagnostics)
    return shown + (int(hidden[1].replace(",", "")) if hidden else 0)


def edit(client, path, anchor, old, new, stale):
    """The seconds of an edit that leaves that many problems stale, and of undoing it."""
    problems = path.with_name(FILES["problems"])

    def wait(planted):
        client.settle(path)
        client.diagnostics(problems, lambda errors: bool(errors) == planted)
        found = count_stale(client.diagnostics(problems, severity=None))
        assert found == stale * planted, (found, stale)

    return toggle(client, path, anchor, old, new, wait)


def editing(folder, atlas, given, scratch):
    problems, rules = paths_in(folder)[1], folder / RULES
    with peer_server(atlas, scratch) as peer_edit, server("ours", folder) as client:
        client.open(rules)

        def in_turns(work, edits, limits):
            """The row of these edits, which are made one at a time, as they are asked for."""
            ours, peer = zip(*((seconds, peer_edit()) for seconds in edits), strict=True)
            return Row(work, ours, "the JSON server", peer, *limits)

        # Every round types something new, so that no remembered answer serves.
        field = '"formal_statement": "'
        chosen = [one for one in given[PROBLEMS // 2 :] if one.tag != "irrationality"][:ROUNDS]
        edits = (
            edit(client, problems, f'"{one.name}"', field, f"{field}(q : Irrational π) ", 1)
            for one in chosen
        )
        yield in_turns("Edit a statement", edits, (1 / 5, 1 / 20))

        for tag, pattern, stale, limits in (
            ("integral", "∫", sum("∫" in one.statement for one in given), (1, 1 / 5)),
            ("number_field", "ℝ", sum(map(is_real_by_sign_alone, given)), ()),
        ):
            edits = (
                edit(client, rules, f'"tag_id": "{tag}"', f'"{pattern}"', f'"typed{n}"', stale)
                for n in range(ROUNDS)
            )
            yield in_turns(f"Edit a rule, {stale:,} problems go stale", edits, limits)


def is_real_by_sign_alone(theorem):
    """Whether ℝ is all that gives it the tag `number_field`."""
    return "ℝ" in theorem.statement and "Real." not in theorem.statement


def selecting(folder, atlas, given, scratch):
    single = scratch / "single"
    [only] = make_atlas(scratch / "single-source", single, given[:1])["cases"]
    loaded, pairs = atlas_lsp.load(folder), iter(zip(given, atlas["cases"], strict=True))

    def confirm(answer, case):
        assert answer.selected_strategy_id == case["selected_strategy_id"], case
        assert answer.score == case["score"], case

    def select(theorem, case):
        confirm(loaded.select(f"theorem t {theorem.statement} := by sorry"), case)

    def score():
        confirm(atlas_lsp.score(single).scored_cases[0], only)

    selects, scores = [], []
    for _ in range(ROUNDS):
        selects.append(fmean(timed(select, *next(pairs)) for _ in range(CALLS_IN_A_ROUND)))
        scores.append(fmean(timed(score) for _ in range(CALLS_IN_A_ROUND)))
    against = "`score` of one case on disk"
    yield Row("`select` from a statement", selects, against, scores, 1 / 8, 1 / 30, microseconds)


def microseconds(seconds):
    return f"{seconds * 1e6:,.0f} µs"


def growth(command, small, large):
    """A row of time and a row of peak memory, from functions that run it at each size."""
    for _ in range(ATTEMPTS):
        # The short run goes on both sides of the long one, to follow the machine's drift.
        before, done, after = small(), large(), small()
        baseline = (before.seconds + after.seconds) / 2
        if done.seconds <= MOST_GROWTH * baseline:
            break
    work = f"`{command}`, {10 * PROBLEMS:,} problems"
    yield Row(work, [done.seconds], f"{PROBLEMS:,} problems", [baseline], MOST_GROWTH, 10)
    yield Row("Its peak memory", [done.mebibytes], "1 GiB", [MOST_MEBIBYTES], 1, show=mib)


def growing(source, scratch):
    """Both sizes are checked as `import` leaves them, since `declare` would add a long run."""
    large_source = write_lean(scratch / "large-source", theorems(10 * PROBLEMS))
    small, large = scratch / "small", scratch / "large"
    yield from growth(
        "import",
        partial(import_afresh, source, small, PROBLEMS),
        partial(import_afresh, large_source, large, 10 * PROBLEMS),
    )
    yield from growth(
        "--check", partial(check_all, small, PROBLEMS), partial(check_all, large, 10 * PROBLEMS)
    )


def main(scratch):
    given, source, folder = theorems(PROBLEMS), scratch / "source", scratch / "usual"
    atlas = make_atlas(source, folder, given)
    rows = [
        *checking(folder, scratch),
        *editing(folder, atlas, given, scratch),
        *selecting(folder, atlas, given, scratch),
        *growing(source, scratch),
    ]
    judged = [judge(row) for row in rows]
    heading = ["Work", "Ours", "Against", "Its figure", "Ratio", "Must reach", "Aim", "Result"]
    table(heading, [cells for cells, _ in judged])
    return all(holds for _, holds in judged)

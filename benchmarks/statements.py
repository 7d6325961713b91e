"""What it costs to import Lean statements, follow their files, tag them, and select."""

import copy
import json
import re
import shutil
from functools import partial
from statistics import fmean

import atlas_lsp
from benchmarks.checks import check, growth
from benchmarks.compare import Row, Target, constant_target, report, take_turns, timed_target
from benchmarks.generate import FILES, declare, write
from benchmarks.measure import COMMANDS, ROOT, mib, run, timed
from benchmarks.peers import json_server
from benchmarks.servers import paths_in, servers, toggle
from benchmarks.theorems import THEOREMS_IN_A_FILE, theorems, write_lean

PROBLEMS = 10_000
ROUNDS = 5
CALLS_IN_A_ROUND = 50
MOST_MEBIBYTES = 1024
MOST_GROWTH = 12
OURS = COMMANDS["ours"]
BEFORE_LINKS = ROOT / ".tools/0.2.0/bin/atlas-lsp"
RULES = "tag_rules.json"


def read(folder):
    return {key: json.loads((folder / name).read_bytes())[key] for key, name in FILES.items()}


def import_afresh(command, source, folder, count):
    """Runs `import` into an empty folder. It must add that many problems."""
    shutil.rmtree(folder, ignore_errors=True)
    done = run(command, "import", source, "--into", folder, "--split", "train")
    assert done.status == 0, done.output[-300:]
    assert re.search(rf"^{count:,} problems? added", done.output, re.MULTILINE), done.output[-300:]
    return done


def make_atlas(source, folder, given):
    """Imports and declares, and holds the atlas to answers worked out apart from the product."""
    import_afresh(OURS, write_lean(source, given), folder, len(given))
    assert run(OURS, "declare", folder).status == 0
    atlas = read(folder)
    for theorem, problem in zip(given, atlas["problems"], strict=True):
        assert problem["formal_statement"] == theorem.statement, problem
        assert theorem.tag in problem["feature_tags"], (theorem.tag, problem)
    assert declare(copy.deepcopy(atlas))["cases"] == atlas["cases"]
    return atlas


def check_all(command, folder, count):
    """Runs `--check`, which must pass, having seen that many cases."""
    done = check(command, folder)
    assert f"with {count:,} cases" in done.output.splitlines()[-1], done.output[-300:]
    return done


def checking(folder, scratch):
    detached = shutil.copytree(folder, scratch / "detached")
    assert run(OURS, "import", "--into", detached, "--detach").status == 0
    plain = shutil.copytree(detached, scratch / "plain", ignore=shutil.ignore_patterns(RULES))
    compared = f"{PROBLEMS:,} problems compared"

    def sample(side):
        done = {one: check_all(COMMANDS[side], one, PROBLEMS) for one in (folder, detached, plain)}
        assert side != "ours" or compared in done[folder].output
        return {one: done[one].seconds for one in done}

    figures = take_turns(sample, ROUNDS)
    target = timed_target(f"no `{RULES}`", figures[plain]["ours"], 3, 1.5)
    yield Row(f"`--check`, {PROBLEMS:,} problems, detached", figures[detached], target)
    target = timed_target("detached", figures[detached]["ours"], 2)
    yield Row(
        f"The same, linked to {PROBLEMS // THEOREMS_IN_A_FILE} files", figures[folder], target
    )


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
    lean = scratch / "source" / f"Part{PROBLEMS // 2:06}.lean"
    field = '"formal_statement": "'
    chosen = [one for one in given[PROBLEMS // 2 :] if one.tag != "irrationality"]

    # Every round types something new, so that no remembered answer serves.
    def edit_a_statement(client, number):
        name = f'"{chosen[number].name}"'
        return edit(client, problems, name, field, f"{field}(q : Irrational π) ", 1)

    def edit_a_theorem(client, number):
        def wait(planted):
            client.settle(lean)
            assert len(client.diagnostics(lean)) == planted
            client.diagnostics(problems, lambda errors: len(errors) == planted)

        name = f"theorem {given[PROBLEMS // 2 + number].name} "
        return toggle(client, lean, name, "(a", f"(q{number} a", wait)

    def edit_a_rule(tag, pattern, stale, client, number):
        return edit(client, rules, f'"tag_id": "{tag}"', f'"{pattern}"', f'"typed{number}"', stale)

    def row(work, action, limits):
        rounds = {side: iter(range(ROUNDS)) for side in clients}
        figures = take_turns(
            lambda side: {"seconds": action(clients[side], next(rounds[side]))}, ROUNDS, peer_edit
        )
        target = timed_target("the JSON server", figures["baseline"]["ours"], *limits)
        return Row(work, figures["seconds"], target)

    with peer_server(atlas, scratch) as peer_edit, servers(folder) as clients:
        for side, client in clients.items():
            for path in rules, lean:
                client.open(path, wait=side == "ours")  # Another revision may not know the file.
        yield row("Edit a theorem in its Lean file", edit_a_theorem, (1 / 5, 1 / 20))
        yield row("Edit a statement", edit_a_statement, (1 / 5, 1 / 20))
        for tag, pattern, stale, limits in (
            ("integral", "∫", sum("∫" in one.statement for one in given), (1, 1 / 5)),
            ("number_field", "ℝ", sum(map(is_real_by_sign_alone, given)), ()),
        ):
            work = f"Edit a rule, {stale:,} problems go stale"
            yield row(work, partial(edit_a_rule, tag, pattern, stale), limits)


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
    target = timed_target("`score` of one case on disk", scores, 1 / 8, 1 / 30)
    yield Row("`select` from a statement", {"ours": selects}, target, microseconds)


def microseconds(seconds):
    return f"{seconds * 1e6:,.0f} µs"


def growth_rows(command, figures):
    """A row of time and a row of peak memory."""
    tenth = timed_target(
        f"{PROBLEMS:,} problems", figures["small seconds"]["ours"], MOST_GROWTH, 10
    )
    yield Row(f"`{command}`, {10 * PROBLEMS:,} problems", figures["seconds"], tenth)
    limit = constant_target("1 GiB", MOST_MEBIBYTES, figures["peak"], 1)
    yield Row("Its peak memory", figures["peak"], limit, mib)


def growing(source, scratch):
    """Both sizes are checked as `import` leaves them, since `declare` would add a long run."""
    large_source = write_lean(scratch / "large-source", theorems(10 * PROBLEMS))

    def folder_of(command, count):
        """Each side checks what it has imported itself."""
        return scratch / f"{'ours' if command == OURS else 'other'}-{count}"

    def importing(lean, count):
        return lambda command: import_afresh(command, lean, folder_of(command, count), count)

    def checking_all(count):
        return lambda command: check_all(command, folder_of(command, count), count)

    many = 10 * PROBLEMS
    figures = growth(importing(source, PROBLEMS), importing(large_source, many))
    before = import_afresh(BEFORE_LINKS, large_source, scratch / "before", many)
    yield from growth_rows("import", figures)
    yield Row("That import", figures["seconds"], timed_target("0.2.0's", [before.seconds], 1 / 2))
    target = Target(f"0.2.0's, {mib(before.mebibytes)}", [before.mebibytes], 1 / 2)
    yield Row("Its peak memory", figures["peak"], target, mib)
    yield from growth_rows("--check", growth(checking_all(PROBLEMS), checking_all(many)))


def main(scratch):
    given, source, folder = theorems(PROBLEMS), scratch / "source", scratch / "usual"
    atlas = make_atlas(source, folder, given)
    rows = [
        *checking(folder, scratch),
        *editing(folder, atlas, given, scratch),
        *selecting(folder, atlas, given, scratch),
        *growing(source, scratch),
    ]
    return report(rows)

"""The speeds that atlas-lsp must reach, and those that it aims for."""

import sys

from benchmarks import editing
from benchmarks.generate import FILES, generate, write
from benchmarks.measure import BIN, ROOT, ms, side_by_side, table

FLOOR = "import json, sys; [json.load(open(p, encoding='utf-8')) for p in sys.argv[1:]]"
# The most that each kind of work may take, as a share of the JSON server's time for one edit.
SHARES = {"case": (1 / 5, 1 / 20), "problem": (1 / 5, 1 / 20), "card": (1, 1 / 5)}


def whole_processes(folder, times):
    """The floor, `--check`, check-jsonschema on the cases alone, and `--check` as JSON."""
    cases = folder / FILES["cases"]
    commands = [
        [sys.executable, "-c", FLOOR, *(folder / name for name in FILES.values())],
        [BIN / "atlas-lsp", "--check", folder],
        [BIN / "check-jsonschema", "--schemafile", editing.schema_of(cases.name), cases],
        [BIN / "atlas-lsp", "--check", folder, "--format", "json"],
    ]
    runs = side_by_side(commands[:2], times) + side_by_side(commands[2:], times // 3)
    assert [one.status for one in runs] == [0] * len(commands), [one.output[-300:] for one in runs]
    return runs


def with_an_expectation(atlas, answers):
    """The middle case that a trigger decides, made to expect its outcome."""
    half = len(atlas["cases"]) // 2
    pairs = zip(atlas["cases"][half:], answers["cases"][half:], strict=True)
    case, answer = next(pair for pair in pairs if pair[1]["score"] > 10)
    case.update(expected_strategy_id=answer["selected_strategy_id"], expected_score=answer["score"])
    return case


def verdict(value, must, aim):
    if value > must:
        return "MISSED"
    return "met" if aim is None else "aim met" if value <= aim else "met, aim not"


def main(scratch):
    atlases = {f"{size:,} cases": generate(size) for size in (500, 10_000, 100_000)}
    declared, bare = "10,000 cases", "10,000 cases, none declared"
    atlases[bare] = generate(10_000, declared=False, listed=1)
    for case in atlases[bare]["cases"][::2]:  # With one chance candidate, it draws advice twice.
        del case["candidate_strategy_ids"][1:]
    answers = {declared: atlases[declared], bare: generate(10_000, listed=1)}
    watched = {name: with_an_expectation(atlases[name], answers[name]) for name in answers}
    watched[bare]["candidate_strategy_ids"] = [watched[bare]["expected_strategy_id"]]
    folders = {name: write(scratch / str(i), atlases[name]) for i, name in enumerate(atlases)}
    real = ROOT.parent / "shared/real/atlas-v2"
    small = "the real atlas" if real.is_dir() else "the example atlas"
    folders = {small: real if real.is_dir() else ROOT / "fixtures/clean"} | folders

    runs = {
        name: whole_processes(path, 3 if "100,000" in name else 9) for name, path in folders.items()
    }
    table(
        [
            "Atlas",
            "Floor",
            "`--check`",
            "check-jsonschema",
            "`--format json`",
            "What `--check` said",
        ],
        [
            (
                name,
                *(f"{ms(r.seconds)}, {r.mebibytes:.0f} MiB" for r in sides),
                sides[1].output.splitlines()[-1].split(" in ")[0],
            )
            for name, sides in runs.items()
        ],
    )
    sizes = [[BIN / "atlas-lsp", "--check", folders[name]] for name in (declared, "100,000 cases")]
    usual, large = side_by_side(sizes, 5)
    rows = [
        *(
            (f"`--check`, {n}", "the floor", runs[n][1].seconds / runs[n][0].seconds, 6, 3)
            for n in answers
        ),
        ("`--check`, 100,000 cases", declared, large.seconds / usual.seconds, 13, 10),
        ("Its peak memory", "1 MiB", large.mebibytes, 800, 400),
        (
            f"`--check`, {small}",
            "check-jsonschema",
            runs[small][1].seconds / runs[small][2].seconds,
            1 / 2,
            None,
        ),
    ]
    for name, case in watched.items():
        peer = editing.peer_edit(folders[name], case)
        times, memory = editing.our_times(folders[name], atlases[name], case)
        print(f"\n{name}: the JSON server takes {ms(peer)} an edit; ours holds {memory:.0f} MiB.")
        for work, seconds in times.items():
            limits = SHARES.get(work.split()[-1], SHARES["case"])
            limits = (1 / 20, None) if work.startswith("Hover") else limits
            label = f"{work}{', none declared' * (name == bare)}: {ms(seconds)}"
            rows.append((label, "the JSON server", seconds / peer, *limits))
    table(
        ["Work", "Against", "Ratio", "Must reach", "Aim", "Result"],
        [
            (
                work,
                base,
                f"{ratio:.3g}",
                f"{must:g}",
                f"{aim:g}" if aim else "",
                verdict(ratio, must, aim),
            )
            for work, base, ratio, must, aim in rows
        ],
    )
    return all(ratio <= must for _, _, ratio, must, _ in rows)

"""Awkward atlases, each at its usual size and at ten times that."""

import json

from benchmarks.generate import FILES, declare, generate, write
from benchmarks.measure import BIN, ms, run, table

CASES = 10_000


def minified(folder, scale):
    write(folder, generate(CASES * scale), indent=None, separators=(",", ":"))


def every_case_stale(folder, scale):
    atlas = generate(CASES * scale)
    for case in atlas["cases"]:
        case["score"] += 1
    write(folder, atlas, indent=None)
    return CASES * scale


def no_candidate_lists(folder, scale):
    write(folder, generate(CASES * scale, listed=0))


def five_thousand_cards(folder, scale):
    write(folder, generate(CASES, 5000 * scale))


def one_tag_on_every_card(folder, scale):
    atlas = generate(CASES * scale, declared=False, listed=1)
    for card in atlas["strategies"]:
        card["trigger_features"].append("common")
    for problem in atlas["problems"]:
        problem["feature_tags"].append("common")
    write(folder, declare(atlas))


def a_hundred_thousand_tags(folder, scale):
    atlas = generate(500)
    letters = str.maketrans("0123456789", "qwrtypsjkz")
    tags = [f"tag_{n:07}".translate(letters) for n in range(100_000 * scale)]
    atlas["problems"][0]["feature_tags"] += tags
    write(folder, atlas)


def a_ten_megabyte_string(folder, scale):
    atlas = generate(500)
    atlas["cases"][0].update(note="x: " * (10**7 * scale // 3), score=-1)
    write(folder, atlas)
    return 1


def non_ascii_on_every_line(folder, scale):
    for key, records in generate(CASES * scale).items():
        lines = [json.dumps({"note": "∀ 😀"} | record, ensure_ascii=False) for record in records]
        text = f'{{"{key}": [' + ",\n".join(lines) + "]}"
        (folder / FILES[key]).write_text(text, encoding="utf-8")


def a_syntax_error_in_the_first_line(folder, scale):
    path = write(folder, generate(CASES * scale)) / FILES["cases"]
    path.write_text('{"oops' + path.read_text()[1:])
    return 1


def a_syntax_error_in_every_case(folder, scale):
    path = write(folder, generate(CASES * scale)) / FILES["cases"]
    path.write_text(path.read_text().replace("true", "True"))
    return CASES * scale


def every_tag_misspelt(folder, scale):
    atlas = generate(CASES * scale)
    for number, problem in enumerate(atlas["problems"]):
        tag, letter = problem["feature_tags"][0], "qwzjk"[number % 5]
        at = 1 + number % (len(tag) - 1)
        problem["feature_tags"].append(tag[:at] + letter + tag[at:])
    write(folder, atlas)


SHAPES = [
    minified,
    every_case_stale,
    no_candidate_lists,
    five_thousand_cards,
    one_tag_on_every_card,
    a_hundred_thousand_tags,
    a_ten_megabyte_string,
    non_ascii_on_every_line,
    a_syntax_error_in_the_first_line,
    a_syntax_error_in_every_case,
    every_tag_misspelt,
]


def measure(shape, folder):
    runs = []
    folder.mkdir(exist_ok=True)
    for scale in 1, 10:
        errors = shape(folder, scale) or 0
        runs.append(run(BIN / "atlas-lsp", "--check", folder))
        assert f": {errors:,} error" in runs[-1].output.splitlines()[-1], runs[-1].output[-300:]
    small, large = runs
    return (
        shape.__name__.replace("_", " ").capitalize(),
        *(f"{ms(one.seconds)}, {one.mebibytes:.0f} MiB" for one in runs),
        f"{large.seconds / small.seconds:.1f}×, {large.mebibytes / small.mebibytes:.1f}×",
    )


def main(scratch):
    heading = ["Shape", "Usual size", "Ten times that", "Growth in time, memory"]
    table(heading, (measure(shape, scratch / "shape") for shape in SHAPES))
    return True

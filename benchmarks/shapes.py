"""Awkward atlases, on which ten times the input must cost about ten times as much."""

import json
from functools import partial

from benchmarks.checks import check, growth
from benchmarks.compare import Row, Target, report, timed_target
from benchmarks.generate import FILES, declare, generate, stale, write
from benchmarks.measure import mib

CASES = 10_000
# Linear work grows 10 times, and up to 15 once it outgrows the caches. Quadratic work grows 100.
MOST_GROWTH = 20


def minified(folder, scale):
    write(folder, generate(CASES * scale), indent=None, separators=(",", ":"))


def every_case_stale(folder, scale):
    write(folder, stale(generate(CASES * scale)), indent=None)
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


def rows(shape, scratch):
    """The growth of the time, and of the peak memory."""
    sizes = []
    for scale in 1, 10:
        folder = scratch / str(scale)
        folder.mkdir(exist_ok=True)
        sizes.append(partial(check, folder=folder, errors=shape(folder, scale) or 0))
    figures = growth(*sizes)
    name = shape.__name__.replace("_", " ").capitalize()
    usual = timed_target("the usual size", figures["small seconds"]["ours"], MOST_GROWTH)
    yield Row(f"{name}, at ten times the size", figures["seconds"], usual)
    [peak] = figures["small peak"]["ours"]
    usual = Target(f"the usual size, {mib(peak)}", [peak], MOST_GROWTH)
    yield Row("Its peak memory", figures["peak"], usual, mib)


def main(scratch):
    return report(row for shape in SHAPES for row in rows(shape, scratch))

"""What `evaluate --attempts` counts, says and withholds."""

import json
import random
import shutil
import xml.etree.ElementTree as ElementTree
from fractions import Fraction
from math import comb, erfc, sqrt

import pytest

import atlas_lsp
from atlas_lsp.companions.attempts.statistics import ratio_interval, sign_test
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    ROOT,
    card,
    case,
    cli,
    edit_json,
    problem,
    write_atlas,
)
from tests.support.attempted import HELD_OUT, OPEN, row, small_atlas, table_of, write_table


@pytest.fixture
def folder(tmp_path):
    return small_atlas(tmp_path / "atlas")


def report(folder, table, *words):
    done = cli("evaluate", folder, "--attempts", write_table(folder.parent / "t", table), *words)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def as_json(folder, table, *words):
    return json.loads(report(folder, table, "--format", "json", *words))


def splits(folder, table):
    return {one["split"]: one["attempts"] for one in as_json(folder, table)["splits"]}


def test_the_figures_are_as_counted_by_hand(folder):
    found = splits(folder, OPEN)["dev"]
    expected = {
        "case_count": 5,
        "incomplete_count": 0,
        "solvable": 4,
        "solved_by_try": [2, 4, 4],
        "best_single": {"strategy_id": "auto", "solved": 3},
        "fixed_order": {"strategy_ids": ["auto", "induct", "tidy"], "solved_by_try": [3, 4, 4]},
        "gap_closed": -1.0,
        "wins": 1,
        "losses": 2,
        "p_value": 1.0,
        "cost": {"atlas": 1 + 11 + 10 + 111 + 110, "fixed_order": 101 + 100 + 100 + 111 + 100},
        "lost_cases": [
            {"case_id": "b", "first_strategy_id": "induct", "solved_by": ["tidy", "auto"]},
            {"case_id": "m", "first_strategy_id": "tidy", "solved_by": ["auto"]},
        ],
    }
    assert {key: found[key] for key in expected} == expected
    assert [list(one.values()) for one in found["strategies"]] == [
        ["induct", 1, 1, 2, 1, 5],
        ["tidy", 2, 0, 2, 1, 5],
        ["auto", 3, 1, 1, 0, 5],
    ]
    assert "is no better than the best single card, and may be worse:" in report(folder, OPEN)


def test_with_no_gap_there_is_no_share_and_the_earlier_card_wins_a_tie(folder):
    table = table_of(a="tidy auto", b="", c="tidy auto", hard="", m="")
    found = splits(folder, table)["dev"]
    assert found["best_single"] == {"strategy_id": "tidy", "solved": 2}
    assert (found["gap_closed"], found["gap_closed_interval"]) == (None, None)
    assert "no gap to close" in report(folder, table).splitlines()[0]


def test_a_problem_counts_once_however_many_cases_it_has(folder):
    once = splits(folder, OPEN)["dev"]
    more = [case(f"z{number}", "a") for number in range(30)]
    edit_json(folder / CASES, lambda data: data["cases"].extend(more))
    assert splits(folder, OPEN)["dev"] == once | {"cases_of_counted_problems": 30}


def test_a_list_of_candidates_cannot_hide_the_best_card(tmp_path):
    listed = [case(n, n, candidate_strategy_ids=["tidy", "induct", "tidy"]) for n in "abcm"]
    folder = small_atlas(tmp_path / "atlas", listed)
    found = splits(folder, OPEN)["dev"]
    assert (found["solved_by_try"], found["solvable"]) == ([2, 3, 3], 4)
    assert found["best_single"] == {"strategy_id": "auto", "solved": 3}
    table = [one for one in OPEN if (one["problem_id"], one["strategy_id"]) != ("m", "auto")]
    assert splits(folder, table)["dev"]["case_count"] == 4
    assert "In 1 case, a card that is no candidate has no row" in report(folder, table)


@pytest.mark.parametrize("form", ["text", "json", "html", "svg"])
@pytest.mark.parametrize("is_broken", [False, True])
def test_nothing_of_a_withheld_split_shows(folder, form, is_broken):
    if is_broken:
        atlas_lsp.seal(folder)
        edit_json(folder / CARDS, lambda data: data["strategies"][2].update(lean_script="omega"))
    table = [one for one in OPEN if one["strategy_id"] != "auto"]
    odd = [
        row("t", "tidy", True, script_digest="old"),
        row("t", "tidy", True, seal_digest="old"),
        row("t", "tidy", False, status="not_run"),
        row("t", "tidy", "maybe"),
        row("t", "tidy", True, cost=None),
        row("u", "nobody", True),
        row("u", None, True),
    ]
    without = report(folder, table, "--format", form)
    assert report(folder, [*HELD_OUT, *table, *odd], "--format", form) == without
    assert form == "svg" or "Withheld: 2 cases" in without


def test_a_sealed_split_leads_and_takes_no_row_of_another_seal(folder):
    digest = atlas_lsp.seal(folder).digest

    def under(name, table):
        return [one | {"seal_digest": name} for one in table]

    table = [*under("old", OPEN), *under(digest, HELD_OUT), *under("old", table_of(u="tidy"))]
    found = splits(folder, table)
    assert (found["dev"]["case_count"], found["test"]["solved_by_try"]) == (5, [1, 1, 2])
    assert as_json(folder, table)["other_seal_attempts"] == 3
    text = report(folder, table)
    assert text.startswith('On the 2 held-out cases of the split "test"') and "no seal" not in text
    assert "name no seal: 6 rows" in report(folder, HELD_OUT)
    assert report(folder, under("old", HELD_OUT)).startswith("There is no verdict")


def test_a_seal_of_version_1_shows_only_the_first_try(tmp_path):
    folder = shutil.copytree(ROOT / "tests/evidence/sealed-v1", tmp_path / "atlas")
    cards = [one["strategy_id"] for one in json.loads((folder / CARDS).read_bytes())["strategies"]]
    scored = atlas_lsp.score(folder).scored_cases
    table = [
        row(one.problem_id, name, name == one.candidate_scores[-1].strategy_id)
        for one in scored
        for name in cards
    ]
    found = splits(folder, table)["test"]
    assert found["solvable"] == sum(one.held_out for one in scored) > 0
    assert (found["solved_by_try"], found["cost"]) == ([0], None)
    assert len(found["fixed_order"]["solved_by_try"]) == 1
    assert "Only the first try is shown" in report(folder, table, "--format", "html")


def test_proofs_give_no_verdict_and_go_together_with_attempts(folder):
    atlas_lsp.seal(folder)
    (proofs := folder.parent / "p.lean").write_text("theorem c : 2 < 9 := by simp")
    alone = cli("evaluate", folder, "--proofs", proofs).stdout.splitlines()[0]
    assert "whatever its worth" in alone and "--attempts" in alone
    dev, test = as_json(folder, OPEN + HELD_OUT, "--proofs", proofs)["splits"]
    assert (dev["hits"], dev["attempts"]["solvable"], test["attempts"]["solvable"]) == (1, 4, 2)
    assert "hits" not in test
    text = report(folder, OPEN, "--proofs", proofs)
    assert text.startswith("On the 5 open cases") and "1 of 1 case hit" in text


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no attempts and no proofs"),
        ("--proofs t --format html", "give --attempts"),
        ("--attempts t --tactics", "are for --proofs"),
        ("--attempts t --output t", "is an input"),
        ("--attempts held --output plot.svg", "there is no plot"),
    ],
)
def test_a_wrong_call_says_why(folder, words, cause):
    before = write_table(folder / "t", OPEN).read_bytes()
    write_table(folder / "held", HELD_OUT)
    done = cli("evaluate", *words.split(), cwd=folder)
    assert done.returncode == 2 and cause in done.stderr and (folder / "t").read_bytes() == before


def test_the_plot_stands_alone_and_ids_are_never_markup(tmp_path):
    name = "<b>&x"
    folder = write_atlas(
        tmp_path / "atlas",
        [card("one", ["nat"]), card(name, ["real"])],
        [problem(split=name)],
        [case(name)],
    )
    table = [row("p", "one", False), row("p", name, True)]
    page = report(folder, table, "--format", "html")
    assert "<b>" not in page and page.count("&lt;b&gt;&amp;x") > 4
    report(folder, table, "--output", tmp_path / "plot.svg")
    tips = ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}g[@class='atlas']//{*}title")
    assert [one.text for one in tips] == ["Atlas: 0 by try 1", "Atlas: 1 by try 2"]


@pytest.mark.parametrize(
    ("files", "suffix", "resampled", "verdict"),
    [
        (20, "lean", "files", "no better"),
        (19, "lean", "cases", "better"),
        (20, "csv", "cases", "better"),
    ],
)
def test_wins_that_are_all_in_one_file_show_little(tmp_path, files, suffix, resampled, verdict):
    """The first file's 20 problems are wins. The best single card solves 2 in each other one."""
    homes = [0] * 20 + [number for number in range(1, files) for _ in range(2)]
    problems = [
        problem(f"p{at}", ["real" if home else "nat"])
        | {"lean_source": {"path": f"{home}.{suffix}", "name": f"p{at}"}}
        for at, home in enumerate(homes)
    ]
    cases = [case(one["problem_id"], one["problem_id"]) for one in problems]
    folder = small_atlas(tmp_path / "atlas", cases)
    (folder / PROBLEMS).write_text(json.dumps({"problems": problems}))
    table = table_of(**{f"p{at}": "tidy" if home else "induct" for at, home in enumerate(homes)})
    found = splits(folder, table)[None]
    assert (found["wins"], found["losses"], found["gap_closed"]) == (20, 0, 1)
    assert (found["resampled"], found["verdict"]) == (resampled, verdict)
    assert ("The sign test alone" in report(folder, table)) == (verdict == "no better")


def test_the_sign_test_is_exact():
    for wins in range(40):
        for losses in range(40):
            tail = sum(comb(wins + losses, k) for k in range(min(wins, losses) + 1))
            exact = min(1, Fraction(2 * tail, 2 ** (wins + losses)))
            assert sign_test(wins, losses) == pytest.approx(float(exact), rel=1e-12)
    assert sign_test(50_300, 49_700) == pytest.approx(erfc(599 / sqrt(200_000)), rel=1e-4)
    assert sign_test(100_000, 0) == 0


@pytest.mark.parametrize("scale", [1, 5, 1000])
def test_the_interval_is_that_of_the_normal_approximation(scale):
    units = ([(1, 1)] * 70 + [(-1, 0)] * 20 + [(0, 1)] * 60 + [(0, 0)] * 50) * scale
    ratio, divisor = 50 / 130, 130 * scale
    spread = 1.96 * sqrt(sum((lead - ratio * room) ** 2 for lead, room in units)) / divisor
    found = ratio_interval(units)
    assert found == pytest.approx((ratio - spread, ratio + spread), abs=0.15 * spread)
    random.Random(1).shuffle(units)
    assert ratio_interval(units) == found


def test_an_order_has_all_that_a_prover_needs_and_a_miss_has_one(folder):
    loaded = atlas_lsp.load(folder)
    miss = loaded.select(tags=["odd"])
    assert miss.selected_strategy_id == "unknown"
    assert miss.order == (
        atlas_lsp.OrderedCard("tidy", 0, ("simp",), "Begin.", "simp_all"),
        atlas_lsp.OrderedCard("auto", 0, ("grind",), "Begin.", ""),
        atlas_lsp.OrderedCard("induct", -3, (), "Begin.", "induction n"),
    )
    asked = {"feature_tags": ["set"], "candidate_strategy_ids": ["tidy", "auto", "unknown", "tidy"]}
    order = json.loads(cli("select", folder, input=json.dumps(asked)).stdout)["order"]
    assert [(one["strategy_id"], one["score"]) for one in order] == [("auto", 4), ("tidy", 0)]

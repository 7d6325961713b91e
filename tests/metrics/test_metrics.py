"""`atlas-lsp metrics` and the hover, as a user meets them."""

import gzip
import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import CASES, FIXTURES, PROBLEMS, SHARED, TOKEN, cli, copy_atlas, needs_shared
from tests.support.logs import chain, write, write_variant
from tests.support.one_thread import quick_workers  # noqa: F401

RUN = FIXTURES / "search-run"
TREE = "wild_type_mcts_tree.json"


def metrics(*words, status=0):
    result = cli("metrics", *words, "--format", "json")
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


@needs_shared
def test_the_real_run():
    (theorem,) = metrics(SHARED / "real/search-run")["theorems"]
    blocked, wild = theorem["variants"].values()
    assert [one["structure_hash"] for one in (wild, blocked)] == [
        "69bccade76f808a1",
        "ebd4971fdf399d6a",
    ]
    assert list(blocked["trajectory_comparison"].values()) == [1, None, None, 1]
    assert list(theorem["distances"][0].values()) == [
        "block_exact",
        "wild_type",
        42,
        42,
        True,
        "computed",
    ]
    assert len(theorem["clusters"]) == 2
    saved = wild["k_search_efficiency"]
    assert (saved["K"], saved["tau_agent"], saved["reason"]) == (
        None,
        12,
        "the logs have no readable goal cache",
    )


def test_the_join_on_the_example_leaves_out_the_test_problem():
    report = metrics(RUN, "--atlas", FIXTURES / "clean")
    (join,) = report["joins"]
    assert [(row["problem_id"], row["hit"]) for row in join["cases"]] == [
        ("gauss_sum", True),
        ("cube_minus_n", False),
        ("sqrt_two", True),
    ]
    assert join["best_single_card"] == {
        "strategy_id": "induction",
        "hits": 2,
        "cases": 3,
        "hit_rate": 0.667,
    }
    assert (len(join["unmatched_cases"]), join["test_cases_left_out"]) == (8, 1)
    assert "two_squares" not in json.dumps(report) and report["withheld_theorems"] == 1


@pytest.mark.parametrize("form", ["text", "json", "html"])
def test_no_report_depends_on_how_a_held_out_search_ended(tmp_path, form):
    def report():
        words = "metrics", tmp_path, "--atlas", FIXTURES / "clean", "--format", form
        result = cli(*words)
        assert result.returncode == 0 and "two_squares" not in result.stdout
        return result

    for theorem in "two_squares", "sqrt_two":
        copy_atlas(RUN / theorem, tmp_path / theorem)
    (tmp_path / "run_status.json").write_text('{"status": "completed"}')
    solved = report()
    assert form == "json" or "solved 1 of 1 theorem" in solved.stdout
    assert ('"withheld_theorems": 1' if form == "json" else "Withheld: 1 theorem") in solved.stdout
    (tmp_path / "two_squares/wild_type_history.json").write_text("{")
    (tmp_path / "summary.json").write_text('{"crashed": [{"name": "two_squares"}]}')
    assert vars(report()) == vars(solved)
    shutil.rmtree(tmp_path / "sqrt_two")
    assert form == "json" or "Withheld: 1 theorem" in report().stdout


def test_a_syntax_error_in_a_held_out_problem_does_not_show_its_theorem(tmp_path):
    path = copy_atlas(FIXTURES / "clean", tmp_path) / PROBLEMS
    path.write_text(path.read_text("utf-8").replace('"two_squares"', "two_squares"), "utf-8")
    report = json.loads(cli("metrics", RUN, "--atlas", tmp_path, "--format", "json").stdout)
    assert [one["name"] for one in report["theorems"]] == ["cube_minus_n", "gauss_sum", "sqrt_two"]


def test_a_test_case_joins_only_while_its_seal_is_whole(tmp_path):
    def joined():
        report = metrics(RUN, "--atlas", tmp_path)
        (join,) = report["joins"]
        shown = "two_squares" in [row["problem_id"] for row in join["cases"]]
        assert shown == ("two_squares" in [one["name"] for one in report["theorems"]])
        return shown, join["seal"]["is_whole"]

    copy_atlas(FIXTURES / "clean", tmp_path)
    assert cli("seal", tmp_path).returncode == 0
    assert joined() == (True, True)
    cases = json.loads((tmp_path / CASES).read_text())
    next(one for one in cases["cases"] if one["problem_id"] == "two_squares")["problem_id"] = "gone"
    (tmp_path / CASES).write_text(json.dumps(cases))
    assert joined() == (False, False)


def test_the_headline_k_is_the_candidate_models_if_there_is_one():
    theorems = metrics(RUN)["theorems"]
    figures = [one["k_search_efficiency"] for t in theorems for one in t["variants"].values()]
    assert {"blind_uniform_candidate", "blind_uniform_family"} <= {
        one["null_model"] for one in figures
    }
    for one in figures:
        models = one["null_models"]
        if headline := models["blind_uniform_candidate"] or models["blind_uniform_family"]:
            assert headline == models[one["null_model"]]
            assert headline == {"tau_blind": one["tau_blind"], "K": one["K"]}


def test_a_run_shows_in_hovers_and_changes_nothing_else(tmp_path, serve):
    def answers():
        commands = ["score"], ["--check"]
        return [cli(*words, "--format", "json", cwd=tmp_path).stdout for words in commands]

    copy_atlas(FIXTURES / "clean", tmp_path)
    without = answers()
    (tmp_path / "atlas-lsp.toml").write_text(f"search_run = {json.dumps(str(RUN))}")
    assert answers() == without
    client = serve(tmp_path)
    observed = client.hover(tmp_path / CASES, "open_|gauss_sum").partition(
        "Observed after the search"
    )[2]
    assert "`induction n`, of the family cases: a first-move match" in observed
    assert "Observed" not in client.hover(tmp_path / CASES, "open_|two_squares")
    (tmp_path / "atlas-lsp.toml").write_text('search_run = "absent"')
    assert answers() == without
    assert "cannot be listed" in serve(tmp_path).hover(tmp_path / CASES, "open_|gauss_sum")


def test_providers_gzip_graph_files_and_a_recorded_matrix(tmp_path):
    first, second = tmp_path / "provider=a/t", tmp_path / "provider=b/t"
    write_variant(first, "wild_type", "AB")
    (first / f"{TREE}.gz").write_bytes(gzip.compress((first / TREE).read_bytes()))
    (first / TREE).write_text("outdated")
    nodes = [{"id": 1, "goal_sig": "A"}, {"id": 2, "goal_sig": "B"}]
    write(
        first / "same_graph.json",
        {"nodes": nodes, "edges": [{"source": 1, "target": 2, "tactic_norm": "simplify"}]},
    )
    write(second / "ged_matrix.json", {"ged_matrix": {"x": {"y": 1, "z": None}, "y": {"x": 2}}})
    write(tmp_path / "provider=b/.hidden" / TREE, [])
    report = metrics(tmp_path)
    assert [run["provider"] for run in report["configuration"]] == ["a", "b"]
    assert "not directly comparable" in report["caveats"][-1]
    recomputed, recorded = report["theorems"]
    assert len({variant["structure_hash"] for variant in recomputed["variants"].values()}) == 1
    bounds = [(pair["lower"], pair["upper"], pair["exact"]) for pair in recorded["distances"]]
    assert bounds == [(None, 1.5, False), (None, 100, False), (None, 100, False)]
    assert [pair["source"] for pair in recorded["distances"]] == ["recorded", "missing", "missing"]
    assert recorded["clusters_depend_on_inexact"]


def test_each_bad_log_is_named_and_the_rest_is_reported(tmp_path):
    dangling, cyclic = chain("AB"), chain("AB")
    del dangling["nodes"]["g1"]
    cyclic["nodes"]["g1"]["children"] = {"simp": ["g0"]}
    for cause, tree in {"dangling": dangling, "cyclic": cyclic, "goal_sig": chain([1])}.items():
        write(tmp_path / cause / TREE, tree)
    blank = gzip.compress(b" " * (1 << 24), 1)
    for cause, data in {"truncated": blank[:99], "limit": blank * 17, "gzip": b"plain"}.items():
        (tmp_path / cause).mkdir()
        (tmp_path / cause / f"{TREE}.gz").write_bytes(data)
    write_variant(tmp_path / "good", "wild_type", "AB")
    (tmp_path / "good/wild_type_mcts_trace.jsonl").write_text('{"event": "start"}\n{"event": "iter')
    report = metrics(tmp_path, status=1)
    assert len(report["errors"]) == 6
    assert all(error["path"].split("/")[-2] in error["cause"] for error in report["errors"])
    (good,) = report["theorems"]
    assert (
        "torn" in good["warnings"][0] and good["variants"]["wild_type"]["skipped_trace_lines"] == 1
    )


def test_the_nearest_policy_masks_a_report_and_one_provider_can_be_named(tmp_path):
    policy = {"classes": [{"terms": [{"token": "HERON"}]}]}
    write(tmp_path / "core/private_state_forbidden_classes.json", policy)
    write_variant(tmp_path / "provider=a/t", "wild_type", "AB", "exact HERON")
    html = cli("metrics", tmp_path / "provider=a", "--format", "html").stdout
    assert "t (a)" in html and "exact [withheld]" in html and "HERON" not in html


def test_deep_trees_and_hostile_text(tmp_path):
    deep = [str(depth) for depth in range(10_000)]
    write_variant(tmp_path / "t", "wild_type", deep, "<img src=x>")
    write_variant(tmp_path / "t", "other", [TOKEN, *deep[1:]], "<img src=x>")
    result = cli("metrics", tmp_path, "--format", "html")
    html = result.stdout
    assert result.returncode == 0
    assert re.findall("<title>((?:exactly|between) .*?)</title>", html) == ["exactly 1"] * 2
    assert "&lt;img" in html and "<img" not in html and TOKEN not in html


@pytest.mark.parametrize("words", [[FIXTURES / "clean"], ["absent"], [RUN, "--ged-seconds", "-1"]])
def test_a_wrong_call(words):
    assert cli("metrics", *words).returncode == 2


def test_without_the_extra_it_says_how_to_get_it():
    script = "import sys; sys.modules['scipy'] = None; from atlas_lsp.cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "metrics", RUN], capture_output=True, text=True
    )
    assert result.returncode == 2 and "atlas-lsp[metrics]" in result.stderr

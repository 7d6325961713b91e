"""A failed variant, or a run that crashed or is partial, never looks solved and complete."""

import gzip
import html
import json
import re

import pytest

from tests.support import CASES, SHARED, card, case, cli, edit_json, needs_shared, problem
from tests.support.logs import chain, write, write_variant
from tests.support.one_thread import quick_workers  # noqa: F401


def report(run, *words, status=0):
    """The JSON report, after a check of the exit status."""
    result = cli("metrics", run, *words, "--format", "json")
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def assert_both_say(run, *phrases, words=()):
    for form in "text", "html":
        said = html.unescape(cli("metrics", run, *words, "--format", form).stdout)
        assert [phrase for phrase in phrases if phrase not in said] == [], form


def write_summary(run, *crashed):
    summary = json.dumps({"crashed": [{"name": name} for name in crashed]})
    (run / "summary.json.gz").write_bytes(gzip.compress(summary.encode()))


def outcomes(theorem):
    return {
        name: (one["solved"], one["solved_source"], one["status"])
        for name, one in theorem["variants"].items()
    }


def test_each_variant_says_how_it_ended(tmp_path):
    logs = tmp_path / "t"
    for name in "wild_type", "overruled", "gave_up", "status_only":
        write_variant(logs, name, "A")
    write(logs / "overruled_comparison.json", {"solved": False, "status": "timeout"})
    write(logs / "status_only_comparison.json", {"status": "solved"})
    write(logs / "gave_up_history.json", {"solution_path": None})
    write(logs / "no_logs_comparison.json", {"solved": False, "status": "<error>"})
    write(logs / "bare_mcts_tree.json", chain("A") | {"aborted": True})
    write(logs / "wild_type_search_trace_graph.json", {"nodes": [{"id": 1}]})
    unsolved = {"event": "iteration", "tree": {"solved": False}}
    write(logs / "traced_mcts_trace.jsonl", [unsolved])
    (logs / "torn_mcts_trace.jsonl").write_text(json.dumps(unsolved) + '\n{"event": "it')
    write(tmp_path / "goal_cache.json", {})

    (theorem,) = report(tmp_path)["theorems"]
    assert outcomes(theorem) == {
        "wild_type": (True, "history", None),
        "overruled": (False, "comparison", "timeout"),
        "status_only": (True, "history", "solved"),
        "gave_up": (False, "history", None),
        "no_logs": (False, "comparison", "<error>"),
        "bare": (None, None, "aborted"),
        "traced": (False, "trace", None),
        "torn": (None, None, None),
    }
    saved = theorem["variants"]["overruled"]["k_search_efficiency"]
    assert (saved["K"], saved["reason"]) == (None, "the logs have no solution")
    (cluster,) = theorem["clusters"]
    assert cluster["unsolved"] == ["gave_up", "overruled"]
    assert_both_say(
        tmp_path,
        "not solved (timeout)",
        "not solved (<error>)",
        "not recorded (aborted)",
        "not solved: gave_up, overruled",
    )
    page = cli("metrics", tmp_path, "--format", "html").stdout
    assert page.count('class="goal solves"') == 2 and "<error>" not in page


@needs_shared
def test_the_real_intervention_has_no_history_and_its_trace_says_that_it_is_solved():
    real = report(SHARED / "real/search-run")
    assert outcomes(real["theorems"][0]) == {
        "block_exact": (True, "trace", None),
        "wild_type": (True, "history", None),
    }
    assert real["runs"][0]["complete"] is None


@pytest.mark.parametrize(
    ("status", "crashed", "complete", "phrase"),
    [
        ({"status": "completed", "partial_results": False}, [], True, "The run is complete"),
        ({"status": "failed"}, [], False, 'is incomplete: its status is "failed"'),
        ({"status": "running"}, [], False, 'is incomplete: its status is "running"'),
        ({"status": "completed", "partial_results": True}, [], False, "results are partial"),
        ({"status": "completed"}, ["b", "<a>"], False, "2 theorems crashed: <a>, b."),
        ({}, [], None, "may be incomplete: no status is recorded"),
    ],
)
def test_a_run_says_how_it_ended(tmp_path, status, crashed, complete, phrase):
    write_variant(tmp_path / "t", "wild_type", "A")
    write(tmp_path / "run_status.json", status)
    write_summary(tmp_path, *crashed)
    assert report(tmp_path)["runs"] == [
        {
            "provider": None,
            "complete": complete,
            "status": status.get("status"),
            "partial_results": status.get("partial_results"),
            "crashed": sorted(crashed),
            "has_logs": True,
            "unreadable": False,
        }
    ]
    assert_both_say(tmp_path, phrase)
    to_a_file = cli("metrics", tmp_path, "--output", tmp_path / "report.txt")
    assert (phrase in to_a_file.stderr) == (complete is False)


def test_a_run_in_which_everything_crashed_is_still_a_run(tmp_path):
    write_summary(tmp_path, "t")
    assert report(tmp_path)["theorems"] == []
    assert_both_say(tmp_path, "1 theorem crashed: t.", "No theorem has logs.")


def test_a_providers_success_does_not_hide_the_failure_of_the_whole(tmp_path):
    write(tmp_path / "run_status.json", {"status": "failed"})
    write_variant(tmp_path / "provider=a/t", "wild_type", "A")
    write(tmp_path / "provider=a/run_status.json", {"status": "completed"})
    (tmp_path / "provider=b").mkdir()

    def endings(run):
        return [(one["provider"], one["complete"]) for one in report(run)["runs"]]

    assert endings(tmp_path) == [(None, False), ("a", True), ("b", False)]
    assert endings(tmp_path / "provider=a") == [(None, False), ("a", True)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("run_status.json", {"status": 1}, "status must be a string"),
        ("summary.json", {"crashed": [{}]}, "the name of each crashed theorem must be a string"),
        ("run_config.json", {"interventions": {"blocked_tactics": "simp"}}, "must be a list"),
        ("t/wild_type_comparison.json", {"solved": "false"}, "solved must be true or false"),
        ("t/basin_analysis.json", {"blind_solve_rate": 10**400}, "blind_solve_rate must be"),
    ],
)
def test_an_ending_that_cannot_be_read_is_an_error(tmp_path, name, content, cause):
    write_variant(tmp_path / "t", "wild_type", "A")
    write(tmp_path / "run_status.json", {"status": "completed"})
    write(tmp_path / name, content)
    found = report(tmp_path, status=1)
    (error,) = found["errors"]
    assert error["path"].endswith(name) and cause in error["cause"]
    if name in ("run_status.json", "summary.json"):
        assert found["runs"][0]["complete"] is None


def test_a_count_too_long_for_a_float_is_counted_afresh(tmp_path):
    write_variant(tmp_path / "t", "wild_type", "AB")
    edit_json(
        tmp_path / "t/wild_type_history.json",
        lambda history: history.update(detour_metrics={"total_attempts": 10**400}),
    )
    (theorem,) = report(tmp_path)["theorems"]
    assert theorem["variants"]["wild_type"]["k_search_efficiency"]["tau_agent"] == 2
    assert_both_say(tmp_path, "Attempts")


@pytest.mark.parametrize("structures", [0, 1, 20])
def test_only_the_unsolved_seeds_are_drawn_as_unsolved(tmp_path, structures):
    seeds = [{"solved": True, "structure_hash": str(one)} for one in range(structures)]
    seeds += [{"solved": True}, {"solved": False}]
    write(tmp_path / "t/basin_analysis.json", {"seed_results": seeds})
    bars = re.findall(r'<rect class="(\w+)"', cli("metrics", tmp_path, "--format", "html").stdout)
    assert set(bars[:-1]) == {"share"} and bars[-1] == "unsolved"


def test_the_whole_configuration_is_shown(tmp_path):
    shared = {"search_seed": 7041, "mcts_mode": "distributed", "mcts_expansion_policy": "first"}
    write(tmp_path / "run_config.json", shared | {"interventions": {"blocked_tactics": ["omega"]}})
    (tmp_path / "provider=a").mkdir()
    (tmp_path / "provider=a/run_config.json").write_text('{"interventions": {}, "sampling": 1e999}')
    write_variant(tmp_path / "provider=a/t", "wild_type", "A")
    (configuration,) = report(tmp_path)["configuration"]
    expected = shared | {"blocked_tactics": ["omega"], "sampling": "not recorded"}
    assert configuration.items() >= expected.items()
    assert_both_say(tmp_path, "7041", "distributed", "Expansion policy", "omega")


BOTH_KS = {"lower_bound_censored_at_H": 0.52, "conditional_on_both_solved": 0}
FLAGGED_K = {"K": 0.52, "lower_bound_censored_at_H": True}


@pytest.mark.parametrize(
    ("paper_k", "figures", "phrase"),
    [
        ({"K": BOTH_KS}, BOTH_KS, "horizon) = 0.52; K only where both solved = 0."),
        (FLAGGED_K, FLAGGED_K, "K = 0.52; K as a lower bound (censored at the horizon) = yes"),
        ({"K": dict.fromkeys(BOTH_KS)}, None, "solve rate = 0."),
    ],
)
def test_a_blind_baseline_is_shown_as_recorded(tmp_path, paper_k, figures, phrase):
    recorded = {"seed_results": [{"solved": False}], "blind_solve_rate": 0, "paper_k": paper_k}
    write(tmp_path / "t/basin_analysis.json", recorded)
    basin = report(tmp_path)["theorems"][0]["basin"]
    assert (basin["blind_solve_rate"], basin["paper_k"]) == (0, figures)
    assert_both_say(tmp_path, phrase)


def test_no_card_matches_by_a_blocked_tactic_or_a_failed_search(tmp_path, atlas, serve):
    names = ["blocked", "allowed", "failed", "crashed"]
    folder = atlas(
        cards=[card("induct", ["nat"], lean_tactic_affordances=["simp only [h]", "ring"])],
        problems=[problem(name) for name in names],
        cases=[case(f"c_{name}", name) for name in names],
    )
    run = tmp_path / "run"
    write(run / "run_config.json", {"interventions": {"blocked_tactics": ["simp"]}})
    for name, tactic in {"blocked": "simp_all", "allowed": "omega", "failed": "ring"}.items():
        write_variant(run / name, "wild_type", "A", tactic)
    write(run / "failed/wild_type_comparison.json", {"solved": False})
    write_summary(run, "crashed")

    (join,) = report(run, "--atlas", folder)["joins"]
    assert {one["problem_id"]: one["hit"] for one in join["cases"]} == {
        "blocked": False,
        "allowed": True,
    }
    assert join["cases"][0]["blocked_affordances"] == ["simp only [h]"]
    assert join["best_single_card"]["hits"] == 1 and join["run_incomplete"]
    assert {one["problem_id"]: one["reason"] for one in join["unmatched_cases"]} == {
        "failed": "the run has no wild-type solution for it",
        "crashed": "its search crashed",
    }
    assert_both_say(
        run, "induct cannot match by simp only [h]", "only the proofs", words=("--atlas", folder)
    )

    (folder / "atlas-lsp.toml").write_text('search_run = "../run"')
    client = serve(folder)
    blocked = client.hover(folder / CASES, "c_|blocked")
    assert (
        "no first-move match for `induct`. The run blocked the card's `simp only [h]`." in blocked
    )
    assert "The search found no proof." in client.hover(folder / CASES, "c_|failed")

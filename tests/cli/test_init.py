"""The atlas that `init` starts takes Lean statements."""

import json

from tests.support import FIXTURES, cli, summary


def test_statements_imported_into_it_select_sensibly_and_pass_strictly(tmp_path):
    assert cli("init", tmp_path).returncode == 0
    assert cli("import", FIXTURES / "lean", "--into", tmp_path).returncode == 0
    assert summary(tmp_path, ("error", "warning", "info", "hint")) == []
    cases = json.loads(cli("score", tmp_path, "--format", "json").stdout)["scored_cases"]
    assert {one["problem_id"]: one["selected_strategy_id"] for one in cases} == {
        "gauss_sum": "induction",
        "cube_minus_n": "residues",
        "cube_minus_self": "residues",
        "fermat_five_composite": "residues",
        "square_of_sum": "normalize",
        "difference_of_squares": "normalize",
        "sine_of_double": "normalize",
        "two_mul_le_squares": "squares",
        "zero_product": "split",
        "primes_unbounded": "witness",
        "root_two_irrational": "contradiction",
        "compact_image": "unknown",
    }


def test_it_passes_without_its_rules_too_and_never_replaces_rules(tmp_path):
    cli("init", tmp_path / "a")
    (tmp_path / "a/tag_rules.json").rename(tmp_path / "tag_rules.json")
    assert summary(tmp_path / "a", ("error", "warning")) == []
    assert "tag_rules.json is already there" in cli("init", tmp_path).stderr

"""What is loaded for a ledger, and what is still found where the solver is not installed."""

import json
import re
import subprocess
import sys
import tomllib

import pytest

import atlas_lsp
from tests.support import FIXTURES, ROOT, copy_atlas, installed
from tests.support.ledger import (
    EXHAUSTIVE,
    LEDGER,
    citation_findings,
    citing,
    claim,
    searched,
    without_solver,
)


@pytest.fixture
def no_solver():
    with without_solver():
        yield


@pytest.mark.parametrize("error", ["ModuleNotFoundError", "Exception('libz3.so not found')"])
def test_the_command_refutes_with_no_solver_and_hands_nothing_false_on(tmp_path, error):
    (tmp_path / "z3.py").write_text(f"raise {error}")
    lacking = {"PYTHONPATH": str(tmp_path)}
    ledger = copy_atlas(FIXTURES / "ledger", tmp_path / "atlas") / LEDGER
    ledger.write_text(ledger.read_text("utf-8").replace("n < 40", "n < 41"), "utf-8")
    handed = installed("lemmas", ledger.parent, "--binding-only", env=lacking).stdout
    assert "square_nonnegative" in handed and "euler" not in handed
    assert "with no solver installed" in handed and "by the solver" not in handed
    report = json.loads(installed("--check", ledger.parent, "--format", "json", env=lacking).stdout)
    found = {one["code"]: one for one in report["findings"]}
    assert "at n = 40" in found["LEMMA_REFUTED"]["message"]
    assert found["LEMMA_UNCHECKED"]["severity"] == "info"
    assert "pip install '.[lemmas]'" in found["LEMMA_UNCHECKED"]["message"]


@pytest.mark.parametrize(
    ("statement", "domain", "said"),
    [
        ("n² + n + 41 is prime", "n ∈ ℕ", "refuted at n = 40"),
        ("x ≤ x²", "x > 0", "refuted at x = 1/2"),
        ("n ≠ 4321 + 1234", "n ∈ ℕ, 2 * n < 20000", "refuted at n = 5555"),
        ("a < 9", "a, b ∈ ℕ, a < b < 10", "held at all of its 45 points"),
        ("a * b < 5", "a, b ∈ ℤ, a² + b² ≤ 4", "held at all of its 13 points"),
        ("a ≤ 10", "a, b ∈ ℕ, a + b = 10", "held at all of its 11 points"),
        ("a < 7", "a ∈ ℕ, 2^a < 100", "held at all of its 7 points"),
        ("n * x < 20", "n ∈ ℕ, x ∈ ℚ, n < 40, x = 1/2", "held at all of its 40 points"),
        ("n < 0", "n, m ∈ ℕ, n + 3 < 2", "its domain is empty"),
        ("7 * x ≠ 12345", "x ∈ ℚ", "points, with no solver installed"),
    ],
)
def test_a_claim_is_searched_by_evaluation(tmp_path, no_solver, statement, domain, said):
    assert said in searched(tmp_path, statement, domain).search_summary
    may_use = atlas_lsp.read_ledger(tmp_path).may_use("sq", domain)
    assert may_use is not said.startswith("refuted")


@pytest.mark.parametrize(
    "domain", ["a ∈ ℕ", "a, b ∈ ℕ, a < b", "a ∈ ℤ, a² > 5", "a, b ∈ ℚ, a² + b² ≤ 1"]
)
def test_an_infinite_domain_is_seen_to_be_so(tmp_path, no_solver, domain):
    found = searched(tmp_path, "a = a", domain, proof_type=EXHAUSTIVE)
    assert found.objection == "LEMMA_NOT_EXHAUSTIBLE"


@pytest.mark.parametrize(
    ("own", "target", "said"),
    [
        ("x ∈ ℝ", "x∈ℝ", None),
        ("x ∈ ℝ, 0 ≤ x", "n : ℕ", None),
        ("n ∈ ℕ, n < 40", "k ∈ ℤ, 1 ≤ k ≤ 30", None),
        ("x ≠ 0, 0 < x, x < 2", "x ∈ (0, 1]", None),
        ("n ∈ ℕ, n % 2 = 0", "n ∈ ℕ, n % 4 = 2, n < 100", None),
        ("x ∈ (0, 1]", "x ∈ [0, 1]", "x = 0 is in your domain"),
        ("n ∈ ℕ, 7 * n ≠ 86415", "n ∈ ℕ, n < 20000", "n = 12345 is in your domain"),
        ("x ∈ ℝ", "x ∈ ℕ, 0 < x < 1", "is empty"),
        ("x^2 ≠ 2", "x > 0", "it takes the solver z3, which is not installed"),
    ],
)
def test_a_citation_is_judged_as_a_set(atlas, no_solver, own, target, said):
    messages = [found.message for found in citation_findings(atlas, own, target)]
    assert [said in message for message in messages] == ([True] if said else [])


def test_only_a_ledger_loads_the_mathematics_and_only_the_solver_is_an_extra(atlas):
    folder = atlas(citing(), lemma_claims=[claim()])
    script = "import atlas_lsp, sys; atlas_lsp.check(sys.argv[1]); print(*sys.modules)"

    def loaded():
        modules = subprocess.check_output([sys.executable, "-c", script, folder], text=True)
        ours = {f"atlas_lsp.companions.ledger.{name}" for name in ("solver", "syntax")}
        return {*modules.split()} & {"lark", "z3", *ours}

    assert len(loaded()) == 4
    (folder / LEDGER).unlink()
    assert loaded() == set()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    base, extra = project["dependencies"], project["optional-dependencies"]["lemmas"]
    assert "lark" in [re.split("[<>=]", one)[0] for one in base]
    assert [re.split("[<>=]", one)[0] for one in extra] == ["z3-solver"]

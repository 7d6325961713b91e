"""Citations, by whether one domain lies within another."""

import json

import pytest

import atlas_lsp
from tests.support import SHARED, needs_shared
from tests.support.ledger import citation_findings


@needs_shared
def test_every_conformance_citation_under_check_and_in_the_library(atlas, tmp_path):
    data = json.loads((SHARED / "conformance/domains.json").read_text(encoding="utf-8"))
    assert len(data["citations"]) == 24
    for one in data["citations"]:
        codes = [found.code for found in citation_findings(atlas, one["lemma"], one["target"])]
        assert codes == ([] if one["within"] else ["LEMMA_DOMAIN_VIOLATION"]), one
        assert atlas_lsp.read_ledger(tmp_path).may_use("sq", one["target"]) is one["within"], one


@pytest.mark.parametrize(
    ("own", "target"),
    [
        ("x ∈ ℝ", "x∈ℝ"),
        ("x ∈ ℝ, 0 ≤ x", "n : ℕ"),
        ("x >= 0 and x != 3", "x ∈ (3, ∞)"),
        ("a, b > 0", "u, v ∈ ℤ⁺"),
        ("u * v > 0", "u < 0 ∧ v < 0"),
        ("x ∈ ℝ, y ∈ ℝ, x < y", "y ∈ [2, 3], x ∈ [0, 1]"),
        ("x ∈ ℝ", "x, y ∈ ℚ, y < x"),
        ("n ∈ ℕ", "n ∈ ℤ, n > -1"),
        ("n ∈ ℤ", "n ∈ ℝ, n = 4/2"),
        ("n ∈ ℕ, n % 2 = 0", "n ∈ ℕ, n % 4 = 2"),
        ("n ∈ ℕ, 2^n < 1000", "n ∈ ℕ, n < 10"),
        ("x ∈ ZMod 7", "x ∈ ZMod  7"),
        ("p ∈ ℕ, p prime", "q ∈ ℕ, q prime, q > 2"),
        ("x ∈ [0, π]", "x ∈ [0, π], x ≠ 1"),
        ("x ≥ 0", "x ∈ [0, π]"),
        ("n > 0", "n ∈ ℕ, n > 2, odd"),
        ("x > 0", "x ∈ (1, inf)"),
        ("x > 0", "x > 1, x irrational, Squarefree(x)"),
        ("n ∈ ℕ", "n ∈ ℕ, n = 1, 2, 3"),
        ("e ≥ 0", "e ≥ 0, y, z ∈ ℕ"),
        ("d, e ≥ 0", "u, v > 0"),
        ("x > 0", r"x > 1 /\ x < 2"),
        ("z ∈ ℂ, z ≠ 0", "z ∈ ℝ, z > 0"),
    ],
)
def test_a_domain_within_the_lemmas_is_accepted(atlas, own, target):
    assert citation_findings(atlas, own, target) == []


@pytest.mark.parametrize(
    ("own", "target", "point"),
    [
        ("x ∈ ℝ, 0 ≤ x", "x ∈ ℤ", "x = −1"),
        ("n ∈ ℕ, n < 40", "n ∈ ℕ, n ≤ 40", "n = 40"),
        ("x ∈ (0, 1]", "x ∈ [0, 1]", "x = 0"),
        ("x ∈ ℤ", "x ∈ ℚ", "x = 1/2"),
        ("x ∈ ℚ", "x ∈ ℝ", "x = √2"),
        ("x ∈ ℝ", "x ∈ ℂ", "x = i"),
        ("x^2 ≠ 2", "x > 0", "x = √2"),
        ("x^3 ≠ x + 1", "x > 0", "x = the root of t^3 − t − 1 near 1.324717957"),
        ("x * 7 ≠ 86415", "x ∈ ℕ", "x = 12345"),
        ("n ∈ ℕ, 2^n ≠ 8 * 4^150", "n ∈ ℕ, n < 999", "n = 303"),
        ("a < b", "n > m, n = 1, m = 0", "n = 1, m = 0"),
    ],
)
def test_a_violation_gives_its_point(atlas, own, target, point):
    (found,) = citation_findings(atlas, own, target)
    assert found.code == "LEMMA_DOMAIN_VIOLATION"
    assert found.message.startswith(f"{point} is in your domain and not in the lemma's")


@pytest.mark.parametrize(
    ("own", "target", "why"),
    [
        ("x ∈ ℝ", "x ∈ ℝ, x < 0, x > 1", "is empty"),
        ("x ∈ ℝ", "x ∈ ℕ, 0 < x < 1", "is empty"),
        ("x ∈ ℝ", "x ∈ ZMod 7", '"x ∈ ZMod 7" is not understood'),
        ("x ∈ ZMod 7", "x ∈ ℕ", "must be repeated"),
        ("p ∈ ℕ, p prime", "p ∈ ℕ, p = 7", '"p prime" is not understood'),
        ("p, q ∈ ℕ, p prime", "q, p ∈ ℕ, q prime", "must be repeated"),
        ("p ∈ ℕ, p > 1", "p ∈ ℕ, p prime", "may not rule out p = 0"),
        ("a, b ∈ ℝ", "x ∈ ℝ", "2 variables"),
        ("x > 0", "x > 0 or x < 0", "could not be decided"),
        ("x > 0", "x > 1, or x < 0", "could not be decided"),
        ("x > 0", r"x > 1 ∧ x < 2 \/ x < 0", "could not be decided"),
        ("x > 0", "x > 1, if x > 0", "could not be decided"),
        ("x > 0", "x = 1, -1", "could not be decided"),
        ("x > 0", "x = 1 and -1", "could not be decided"),
        ("x > 0", "x = 1, -√2, x < 5", "could not be decided"),
        ("n < 40", "n ∈ ℕ, n = 1, 2, ..., 100", "could not be decided"),
        ("n < 40", "n, m ∈ ℕ, n = 1, m", "could not be decided"),
        ("x ∈ ℝ", "|z| = 1, z complex", "may not be in ℝ"),
        ("a, b ∈ ℝ", "a*b = b*a, a and b are matrices", "may not be in ℝ"),
        ("x ∈ ℝ", "", "could not be decided"),
        ("n ∈ ℕ, n < 2^n", "n ∈ ℕ", "the solver could not tell"),
        ("z ∈ ℂ, z^2 ≠ -1", "z ∈ ℂ", "over ℂ"),
    ],
)
def test_what_is_empty_or_undecided_is_an_error_that_says_why(atlas, own, target, why):
    (found,) = citation_findings(atlas, own, target)
    assert (found.code, found.severity) == ("LEMMA_DOMAIN_VIOLATION", "error")
    assert why in found.message


@pytest.mark.parametrize(
    ("statement", "own", "target", "warns"),
    [
        ("a - b + b = a", "a, b ∈ ℝ", "a, b ∈ ℕ", True),
        ("a − b + b = a", "a, b ∈ ℤ", "m, n ∈ ℕ", True),
        ("a - b + b = a", "a, b ∈ ℝ", "a, b ∈ ℤ", False),
        ("a / 2 * 2 = a", "a ∈ ℝ", "a ∈ ℤ", True),
        ("a / 2 * 2 = a", "a ∈ ℝ", "a ∈ ℚ", False),
        ("a - a = 0", "a ∈ ℕ", "a ∈ ℕ, a > 3", False),
        ("-1 < a^2", "a ∈ ℝ", "a ∈ ℕ", False),
        ("a > 1 -> a > 0", "a ∈ ℝ", "a ∈ ℕ", False),
        ("the square of a is non-negative", "a ∈ ℝ", "a ∈ ℕ", False),
        ("sqrt (a - 1) ≥ 0", "a ∈ ℝ", "a ∈ ℕ", True),
        ("lo-hi+hi = lo", "lo, hi ∈ ℝ", "lo, hi ∈ ℕ", True),
        ("a²-a+a = a²", "a ∈ ℝ", "a ∈ ℕ", True),
        ("a > 0 and -a < 0 or a ≤ 0", "a ∈ ℝ", "a ∈ ℕ", False),
    ],
)
def test_a_carrier_that_lean_truncates_draws_a_warning(atlas, statement, own, target, warns):
    found = citation_findings(atlas, own, target, statement)
    expected = [("LEMMA_CARRIER_NARROWED", "warning")] if warns else []
    assert [(one.code, one.severity) for one in found] == expected

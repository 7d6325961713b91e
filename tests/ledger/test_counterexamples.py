"""Claims that are searched, and what is said of each."""

import json
import re

import pytest

import atlas_lsp
from tests.support import CARDS, FIXTURES, SHARED, cli, copy_atlas, needs_shared, summary
from tests.support.ledger import CITED, EXHAUSTIVE, LEDGER, citing, claim, searched, stating

TEN = "a, b, c, d, f, g, h, i, j, k"


@needs_shared
def test_every_conformance_claim(tmp_path):
    rows = json.loads((SHARED / "conformance/domains.json").read_text(encoding="utf-8"))["claims"]
    codes = [row.pop("code") for row in rows]
    claims = [claim(claim_id=f"c{number}", **row) for number, row in enumerate(rows)]
    (tmp_path / LEDGER).write_text(json.dumps({"claims": claims}))
    assert len(claims) == 17
    assert summary(tmp_path) == [(code, f"/claims/{at}") for at, code in enumerate(codes) if code]
    listed = json.loads(cli("lemmas", tmp_path, "--format", "json").stdout)["claims"]
    assert [one["objection"] for one in listed] == codes


@pytest.mark.parametrize(
    ("statement", "domain", "point"),
    [
        ("n² + n + 41 is prime", "n ∈ ℕ", "n = 40"),
        ("n² + n + 41 is prime", "n ∈ ℕ, n < 82", "n = 40"),
        ("2^(2^n) + 1 is prime", "n ∈ ℕ, n ≤ 5", "n = 5"),
        ("2^(n % 211) + n % 199 ≠ 2^30", "n ∈ ℕ, n < 40000", "n = 20497"),
        ("x / x = 1", "x ∈ ℝ", "x = 0"),
        ("0.1 * 3 ≠ 0.3", "x ∈ ℝ", "x = 0"),
        ("x^2 ≠ 2", "x ∈ ℝ, x > 0", "x = √2"),
        ("7 * x ≠ 12345", "x ∈ ℚ", "x = 12345/7"),
        ("∀ x > 0, x ≥ 1", "x ∈ ℚ", "x = 1/2"),
        ("∀ (a b : ℕ), a - b + b = a + 1", "a, b ∈ ℕ", "a = 0, b = 0"),
        ("n is even ∨ 3 ∣ n", "n ∈ ℕ, n > 1", "n = 5"),
        ("i < 3", "i, j ∈ ℕ, 1 ≤ i, j ≤ 2", 'i = 4, j = 0 (the comma in "i, j" ends a clause)'),
        (r"n > 0 /\ 2 ∤ n => n = 1 \/ n = 3", "n ∈ ℕ, n < 9", "n = 5"),
        ("n ≤ n^2", "n ≥ 0", "n = 1/2 (with no carrier, n may be any real)"),
        ("n < 10^200", "n ∈ ℕ, n ≥ 10^200", f"n = 1{'0' * 19}…{'0' * 20} (201 digits)"),
    ],
)
def test_a_false_claim_is_refuted_at_its_point(tmp_path, statement, domain, point):
    found = searched(tmp_path, statement, domain)
    assert (found.search_summary, found.objection) == (f"refuted at {point}", "LEMMA_REFUTED")


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("a - b + b = a", "a, b ∈ ℕ"),
        ("0 ≤ n - 5", "n ∈ ℕ"),
        ("n / 2 * 2 ≤ n ∧ n / 2 * 2 + n % 2 = n", "n ∈ ℕ"),
        ("n / 2 * 2 = n", "n ∈ ℤ"),
        ("x / 0 = 0", "x ∈ ℝ"),
        ("x ≠ 0 → x / x = 1", "x ∈ ℝ"),
        ("x^2 ≠ 2", "x ∈ ℚ"),
        ("0.1 + 0.2 = 0.3", "x ∈ ℝ"),
        ("-x^2 ≤ 0 ∧ 2^3^2 = 512", "x ∈ ℝ"),
        ("∀ x > 1, x < x²", "x ∈ ℝ"),
        ("||a| - |b|| ≤ |a - b|", "a, b ∈ ℝ"),
        ("n is odd ↔ ¬ 2 ∣ n", "n ∈ ℤ"),
    ],
)
def test_a_claim_that_holds_in_either_arithmetic_is_not_refuted(tmp_path, statement, domain):
    found = searched(tmp_path, statement, domain)
    assert (found.search, found.objection) == ("no_counterexample", None)


@pytest.mark.parametrize(
    ("statement", "domain", "said"),
    [
        ("n² + n + 41 is prime", "n ∈ ℕ, n < 40", "held at all of its 40 points"),
        ("a < 9", "a, b ∈ ℕ, a < b < 10", "held at all of its 45 points"),
        ("a * b < 5", "a, b ∈ ℤ, a² + b² ≤ 4", "held at all of its 13 points"),
        ("x < 3", "x ∈ ℝ, x² = 4", "held at all of its 2 points"),
        ("0 ≤ n - 2", "n ∈ ℕ, n < 5", "5 points; at 2 points it holds only in Lean's"),
        ("n / 2 * 2 = n", "n ∈ ℕ, n < 10", "at 5 points it holds only in ordinary arithmetic"),
        ("∀ n < 3, n < 3", "n ∈ ℕ", "3 points; its ∀ leaves out the rest of its domain"),
        ("n < 2", "n = 1, 2, 3", "not understood"),
        ("n < 0", "n ∈ ℕ, n < 0", "its domain is empty"),
        ("sin x ≤ 1", "x ∈ ℝ", 'not understood, at "sin" in the statement'),
        ("x + y = y + x", "x ∈ ℝ", 'not understood, at "y" in the statement'),
        ("∃ x, x > 0", "x ∈ ℝ", 'not understood, at "∃" in the statement'),
        ("x +", "x ∈ ℝ", "not understood, at the end of the statement"),
        ("__import__('os').abort()", "x ∈ ℝ", "not understood"),
        ("p > 1", "p ∈ ℕ, p prime", 'not understood, at "prime" in the domain'),
        ("x < 4", "x ∈ [0, π]", 'not understood, at "π" in the domain'),
        ("0 ≤ z²", "z ∈ ℂ", "not searched, since it is over ℂ"),
        ("9^9^9^n > 0", "n ∈ ℕ", "not decided: a power has over 65,536 bits"),
        ("10^9999 + 33603 is prime", "n ∈ ℕ", "not decided: a number is too large"),
        ("a + k ≥ 0", f"{TEN} ∈ ℕ, {TEN} < 100", "not decided: its domain is too large"),
        ("(9 / a) / a^5 = a / (1 - a) → 0 ≤ |a| + a / a", "a ∈ ℝ", "no counterexample found"),
        ("x² ≥ 0", "x ∈ ℝ, y ∈ ℕ, z ∈ ℚ, |z| = x * x * (z % x), 1000 = y", "no counterexample"),
        ("y ≠ 2", "x ∈ ℤ, y ∈ ℚ, x = y, x * y + x > (y * y)^5", "held at its 1 point"),
        ("(" * 5000 + "x", "x ∈ ℝ", "not decided: it has over 300 symbols"),
    ],
    ids=lambda text: text[:30],
)
def test_what_was_done_is_said(tmp_path, statement, domain, said):
    found = searched(tmp_path, statement, domain)
    assert said in found.search_summary and found.objection is None


@pytest.mark.parametrize(
    ("domain", "is_infinite"),
    [
        ("a ∈ ℕ", True),
        ("a ∈ ℤ, a < 5", True),
        ("a ∈ [0, 1]", True),
        ("a ∈ ℚ, 0 < a < 1/1000", True),
        ("a ∈ ℕ, a % 2 = 0", True),
        ("a ∈ ℕ, a² > 5", True),
        ("a, b ∈ ℕ, a * b > 5", True),
        ("a, b ∈ ℕ, a < b", True),
        ("a, b ∈ ℝ, a + b = 1", True),
        ("a, b ∈ ℚ, a² + b² ≤ 1", True),
        ("a ∈ ℝ, b ∈ ℕ, c ∈ ℝ, (a - b) * (c / c) > 3, b ≥ 9, 5 < b²", True),
        ("a ∈ ℕ, b ∈ ℤ, c ∈ ℚ, a < b, c ≥ 5, c / 1000 * c * a > 1000³", True),
        ("a ∈ [1, 1]", False),
        ("a ∈ ℤ, |a| < 5", False),
        ("a, b ∈ ℕ, a + b = 10", False),
        ("a, b ∈ ℚ, a⁴ + b⁴ = 1", False),
        ("a, b ∈ ℕ, a < 0", False),
        ("a ∈ ℕ, a < 10^30", False),
        ("a ∈ ℕ, 2^a < 100", False),
    ],
)
def test_only_an_infinite_domain_cannot_be_exhausted(tmp_path, domain, is_infinite):
    found = searched(tmp_path, "a = a", domain, proof_type=EXHAUSTIVE)
    assert found.objection == ("LEMMA_NOT_EXHAUSTIBLE" if is_infinite else None)


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"symbolic_statement": "0 < x²"}, "LEMMA_REFUTED"),
        ({"symbolic_statement": ..., "lemma_statement": "0 < x²"}, "LEMMA_REFUTED"),
        ({"proof_type": EXHAUSTIVE}, "LEMMA_NOT_EXHAUSTIBLE"),
    ],
)
def test_such_a_claim_keeps_its_status_and_cannot_be_cited_or_handed_on(atlas, changes, code):
    folder = atlas(citing(), lemma_claims=[claim(**changes)])
    assert summary(folder) == [(code, "/claims/0"), ("LEMMA_NOT_BINDING", CITED)]
    ledger = atlas_lsp.read_ledger(folder)
    (found,) = ledger.claims
    assert (found.status, found.is_binding, found.objection) == ("BINDING_LEMMA", True, code)
    assert not ledger.may_use("sq", "x ∈ ℝ")
    assert atlas_lsp.read_ledger(folder, binding_only=True).claims == ()
    handed = cli("lemmas", folder, "--binding-only", "--format", "json")
    assert json.loads(handed.stdout) == {"version": 1, "claims": [], "error_count": 1}


def test_widening_a_domain_refutes_the_claim_and_marks_its_card_until_it_is_undone(tmp_path, serve):
    client = serve(copy_atlas(FIXTURES / "ledger", tmp_path))
    ledger, cards = tmp_path / LEDGER, tmp_path / CARDS
    client.open(ledger)
    client.open(cards)
    citation = '{"claim_id": "euler_prime_below_40", "target_domain": "n ∈ ℕ, n < 10"},'
    client.replace(cards, '"lemma_refs": [', f'"lemma_refs": [{citation}')
    client.replace(ledger, "n < 40", "n < 41")
    (refuted,) = client.diagnostics(ledger, bool)
    assert refuted["code"] == "LEMMA_REFUTED" and "at n = 40" in refuted["message"]
    assert client.covered(ledger, refuted["range"]) == '"n² + n + 41 is prime"'
    (marked,) = client.diagnostics(cards, bool)
    assert marked["code"] == "LEMMA_NOT_BINDING" and "at n = 40" in marked["message"]
    assert "may not be cited" in client.hover(cards, "euler_prime_|below")
    client.replace(ledger, "n < 41", "n < 40")
    assert client.diagnostics(ledger) == client.diagnostics(cards) == []


def test_a_hover_and_the_listing_tell_the_outcomes_apart_and_never_say_proved(atlas, serve):
    claims = {
        "held at all of its 3 points": ("n < 3", "n ∈ ℕ, n < 3"),
        "no counterexample found": ("0 ≤ x²", "x ∈ ℝ"),
        'not understood, at "det"': ("det A = 1", "A ∈ ℝ"),
        "refuted at x = 0": ("0 < x²", "x ∈ ℝ"),
    }
    ledger = [stating(*one, claim_id=f"c{at}") for at, one in enumerate(claims.values())]
    folder = atlas(lemma_claims=ledger)
    client = serve(folder)
    client.diagnostics(folder / LEDGER, bool)  # The last claim is searched last.
    blocks = cli("lemmas", folder).stdout.split("\n\n")
    for at, said in enumerate(claims):
        for text in blocks[at], client.hover(folder / LEDGER, f'"c|{at}"'):
            assert [one for one in claims if one in text] == [said]
            assert not re.search(r"\b(prove[dns]|verified|true)\b", text)


def test_no_piece_of_a_forbidden_token_is_quoted(atlas):
    folder = atlas(citing(), lemma_claims=[stating("x < quiet-hush-word", "x ∈ quiet-hush-word")])
    term = {"term_id": "t", "token": "quiet-hush-word"}
    (folder / "tokens.json").write_text(
        json.dumps({"classes": [{"class_id": "c", "terms": [term]}]})
    )
    (folder / "atlas-lsp.toml").write_text('policy = "tokens.json"\n')
    said = cli("lemmas", folder).stdout + cli("--check", folder, "--format", "json").stdout
    assert "PRIVATE_STATE_LEAK" in said and "quiet" not in said

"""Claims whose meaning differs between ordinary arithmetic and Lean's, or from their domain's."""

import json

import pytest

import atlas_lsp
from tests.support import findings, summary, underlined
from tests.support.ledger import CITED, LEDGER, citing, searched, stating


@pytest.mark.parametrize(
    ("statement", "domain", "ordinary", "lean"),
    [
        ("n/2*2 = n ∧ n - 1 ≥ 0", "n ∈ ℕ, n < 2", "n = 0", "n = 1"),
        ("n/2*2 = n ∧ n - 1 ≥ 0", "n ∈ ℕ, n < 50000", "n = 0", "n = 1"),
        ("n/2*2 = n ∧ n - 1 ≥ 0", "n ∈ ℕ", "n = 0", "n = 1"),
        ("n - 1 ≥ 0 ∧ (7 * n = 86415 → n/2*2 = n)", "n ∈ ℕ", "n = 0", "n = 12345"),
        ("n/2*2 = n ∧ (7 * n = 86408 → n/0 = 0)", "n ∈ ℕ", "n = 12344", "n = 1"),
        ("k % -2 ≤ 0 ∧ 0/k = 0", "k ∈ ℤ, 0 ≤ k ≤ 1", "k = 0", "k = 1"),
    ],
)
def test_a_claim_that_fails_in_each_at_its_own_point(tmp_path, statement, domain, ordinary, lean):
    found = searched(tmp_path, statement, domain)
    said = f"refuted at {ordinary} in ordinary arithmetic and at {lean} in Lean's"
    assert (found.search_summary, found.objection) == (said, "LEMMA_REFUTED")


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("2 - 3 = 0 ∧ x = x", "x ∈ ℚ"),
        ("1/2 = 0", "x ∈ ℝ"),
        ("-1/2 = -1", "x ∈ ℝ"),
        ("2^n - 3 ≥ 0 ∧ x = x", "n ∈ ℕ, x ∈ ℚ"),
        ("n - 1 ≥ 0 ∧ x = x", "n ∈ ℕ, x ∈ ℚ"),
        ("x^(1/2) = 1", "x ∈ ℚ"),
        ("|k / 2| = x", "k ∈ ℤ, x ∈ ℚ, k = 1, x = 0"),
        ("∀ n ≥ 1/2, n/2*2 = n ∧ n > 0", "n ∈ ℕ"),
    ],
)
def test_what_is_true_in_one_of_them_is_not_refuted(tmp_path, statement, domain):
    found = searched(tmp_path, statement, domain)
    assert found.objection is None and found.search != "not_understood"


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("x + 2 - 3 = x", "x ∈ ℚ"),
        ("2 - 3 = -2", "x ∈ ℚ"),
        ("n - 1 ≥ k", "n ∈ ℕ, k ∈ ℤ, k = 0"),
        ("-n ≥ 0", "n ∈ ℕ"),
        ("x % 2 = 0 ∧ x < 1", "x ∈ ℚ"),
        ("x is even", "x ∈ ℚ"),
        ("∀ n ≥ 1/2, n/2*2 ≠ n ∧ n > 0", "n ∈ ℕ, n < 2"),
    ],
)
def test_what_is_false_whatever_lean_means_is_refuted(tmp_path, statement, domain):
    assert searched(tmp_path, statement, domain).objection == "LEMMA_REFUTED"


@pytest.mark.parametrize(
    ("statement", "domain", "word"),
    [
        ("x % 2 = 0", "x ∈ ℚ, x = 1", "%"),
        ("¬ (x % 2 ≠ 0)", "x ∈ ℝ", "%"),
        ("x % 2 = 0 ↔ x = x", "x ∈ ℚ", "%"),
        ("n % 2 = x", "n ∈ ℕ, x ∈ ℚ, x = 0", "%"),
        ("2 ∣ x", "x ∈ ℚ", "∣"),
        ("2 | x", "x ∈ ℚ", "|"),
        ("|n - 5| = 0", "n ∈ ℕ, n < 5", "|"),
        ("k is prime", "k ∈ ℤ, -3 ≤ k ≤ -2", "prime"),
    ],
)
def test_no_guess_at_leans_meaning_refutes_a_claim_or_holds_it(tmp_path, statement, domain, word):
    found = searched(tmp_path, statement, domain)
    assert (found.search, found.objection) == ("not_decided", None)
    (hint,) = atlas_lsp.check(tmp_path).findings
    written = json.loads(f'"{underlined(hint)}"')
    assert (hint.code, hint.severity, written) == ("LEMMA_NOT_UNDERSTOOD", "hint", word)
    assert "in ordinary arithmetic" in hint.message


@pytest.mark.parametrize(
    ("statement", "domain", "stated", "own"),
    [
        ("∀ n : ℤ, n ≥ 0", "n ∈ ℕ, n < 5", "ℤ", "ℕ"),
        ("∀ n : ℕ, n ≥ 0", "n ∈ ℤ", "ℕ", "ℤ"),
        ("∀ (m : ℕ) {n : Int}, m ≤ m + n", "m, n ∈ ℕ", "ℤ", "ℕ"),
        ("∀ m > 0, ∀ n ∈ ℚ, n ≥ 0", "m, n : Nat", "ℚ", "ℕ"),
        ("for all m, n in ℝ, n ≥ 0", "m ∈ ℝ, n ∈ ℤ⁺", "ℝ", "ℤ"),
        ("∀ n : ℕ, n ≥ 0", "n < 5", "ℕ", "ℝ, since it names no carrier"),
        ("∀ n : ℝ, sqrt (n^2) = |n|", "n ∈ ℂ", "ℝ", "ℂ"),
        ("∀ n : ℤ, n ≥ 0", "n ∈ ℕ, n prime", "ℤ", "ℕ"),
        ("∀ n : ZMod 7, n^7 = n", "n ∈ ℕ", '"ZMod 7"', "ℕ"),
        ("∀ n : ZMod 7, n^7 = n", "n ∈ ZMod 8", '"ZMod 7"', '"ZMod 8"'),
    ],
)
def test_a_statement_of_another_carrier_is_not_handed_on(atlas, statement, domain, stated, own):
    folder = atlas(citing(target_domain=domain), lemma_claims=[stating(statement, domain)])
    assert summary(folder) == [
        ("LEMMA_CARRIER_MISMATCH", "/claims/0"),
        ("LEMMA_NOT_BINDING", CITED),
    ]
    said = f"its statement has n in {stated}, and its domain has n in {own}"
    assert all(said in found.message for found in findings(folder))
    assert not atlas_lsp.read_ledger(folder).may_use("sq", domain)
    assert atlas_lsp.read_ledger(folder, binding_only=True).claims == ()


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("∀ n : Nat, n ≥ 0", "n ∈ ℕ, n < 5"),
        ("∀ x : ℝ, x ≥ 0", "x ∈ [0, 1]"),
        ("∀ n ∈ [0, 3], n < 4", "n ∈ ℕ"),
        ("∀ n ∈ ℕ⁺, n > 0", "n ∈ ℕ"),
        ("∀ p : ℕ, p > 1", "p prime, p > 2"),
        ("∀ n : ℕ, n > 0", "n ∈ {1, 2}"),
        ("∀ n ∈ Finset.range 5, n < 5", "n ∈ ℕ"),
        ("∀ n : ZMod 7, n^7 = n", "n ∈ ZMod  7"),
    ],
)
def test_carriers_that_agree_or_are_not_given_draw_no_objection(tmp_path, statement, domain):
    assert searched(tmp_path, statement, domain).objection is None


@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("n is even", "n ∈ ℕ, n / 2 * 2 = n"),
        ("n > 10", "n ∈ ℕ, n - 3 < 0"),
        ("7 * n ≠ 86415", "n ∈ ℕ, n / 2 * 2 = n"),
    ],
)
def test_a_claim_that_needs_leans_reading_of_its_domain_is_not_handed_on(
    tmp_path, statement, domain
):
    assert searched(tmp_path, statement, domain).search == "not_decided"
    assert summary(tmp_path) == [("LEMMA_DOMAIN_UNCLEAR", "/claims/0")]
    assert not atlas_lsp.read_ledger(tmp_path).may_use("sq", domain)


@pytest.mark.parametrize("is_escaped", [False, True])
@pytest.mark.parametrize(
    ("statement", "domain"),
    [
        ("0 ≤ «sin» x", "x ∈ ℝ"),
        ("∀ x, x ≤ 2 «x»", "x ∈ ℝ"),
        ("∀ x, ∀ «y» > x, x < y", "x ∈ ℝ"),
        ("x² ≥ x«⁺⁺»", "x ∈ ℝ"),
        ("x\n≤ «𝑥»", "x ∈ ℝ"),
        ("x > 0", "x ∈ ℕ, x «prime»"),
        ("x > 0", "x ∈ ℕ, x > 0, x < 2 «x»"),
        ("x > 0", "x, y ∈ «Primes»"),
        ("x < 4", "x ∈ [0, «π»]"),
        ("«det» A = 1", "A «square»"),
    ],
)
def test_a_hint_marks_the_word_that_is_not_understood(tmp_path, statement, domain, is_escaped):
    marked = json.dumps({"claims": [stating(statement, domain)]}, ensure_ascii=False)
    if is_escaped:
        marked = "".join(c if c.isascii() or c in "«»" else json.dumps(c)[1:-1] for c in marked)
    (tmp_path / LEDGER).write_text(marked.replace("«", "").replace("»", ""), encoding="utf-8")
    result = atlas_lsp.check(tmp_path, strict=True)
    assert result.status == "pass"
    assert {(one.code, one.severity) for one in result.findings} == {
        ("LEMMA_NOT_UNDERSTOOD", "hint")
    }
    # Each mark that comes before a place has moved it by one column.
    marks = [at for at, character in enumerate(marked) if character in "«»"]
    columns = [edge.column for one in result.findings for edge in (one.range.start, one.range.end)]
    assert columns == [at - before + 1 for before, at in enumerate(marks)]


def test_the_editor_shows_the_hint_and_it_goes_once_the_claim_is_understood(atlas, serve):
    folder = atlas(
        lemma_claims=[stating("2ab ≤ a² + b²", "a, b ∈ ℝ"), stating("x +", "x ∈ ℝ", claim_id="cut")]
    )
    client, ledger = serve(folder), folder / LEDGER
    client.open(ledger)

    def hints(how_many):
        def of_code(found):
            return [one for one in found if one["code"] == "LEMMA_NOT_UNDERSTOOD"]

        found = client.diagnostics(ledger, lambda all: len(of_code(all)) == how_many, severity=None)
        return [(one["severity"], client.covered(ledger, one["range"])) for one in of_code(found)]

    assert hints(2) == [(4, "ab"), (4, '"')]
    client.replace(ledger, "2ab", "2*a*b")
    assert hints(1) == [(4, '"')]

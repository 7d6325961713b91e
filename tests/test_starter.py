"""The starter for mathematics: no statement draws a warning, and every card can be selected."""

import json
from pathlib import Path

import pytest

import atlas_lsp
from atlas_lsp.atlas.scoring import Evidence, Scorer, Strategy, match_kind, term_key
from atlas_lsp.lean.declarations import LeanFile
from atlas_lsp.lean.statement import read_statement
from atlas_lsp.lean.tagger import tags_named_in
from atlas_lsp.workspace.load import Workspace
from tests.support import SHARED, cli, needs_shared

STARTER = Path(atlas_lsp.__file__).parent / "importing" / "starter"
FIXTURE = Path(__file__).parent.parent / "fixtures" / "lean"
CARDS = json.loads((STARTER / "mathematics_strategy_atlas.json").read_bytes())["strategies"]
RULES = json.loads((STARTER / "mathematics_tag_rules.json").read_bytes())["tags"]
STRATEGIES = [
    Strategy(
        card["strategy_id"],
        frozenset(card["trigger_features"]),
        frozenset(card["negative_triggers"]),
        " ".join(card["retrieval_expansion_terms"]).lower(),
    )
    for card in CARDS
]

EXAMPLES = {
    "linearity_of_expectation": "(p : PMF Bool) : p true + p false = 1",
    "linear_algebra": "(A B : Matrix (Fin 2) (Fin 2) ℝ) : (A * B).det = (B * A).det",
    "group_theory": "{G : Type*} [Group G] (h : ∀ g : G, g * g = 1) (a b : G) : a * b = b * a",
    "ring_theory": "{R : Type*} [Ring R] (h : ∀ x : R, x * x = x) (a : R) : a + a = 0",
    "coordinate_geometry": "(A B : EuclideanSpace ℝ (Fin 2)) : Collinear ℝ {A, midpoint ℝ A B, B}",
    "integration": ": ∫ x in (0 : ℝ)..π, sin x = 2",
    "differentiation": "(f : ℝ → ℝ) (h : ∀ x, 0 < deriv f x) : f 0 < f 1",
    "series_comparison": ": ∑' n : ℕ, (1 / 2 : ℝ) ^ n = 2",
    "limit_estimate": ": Tendsto (fun n : ℕ => sin n / n) atTop (𝓝 0)",
    "continuity_and_compactness": "(f : ℝ → ℝ) (h : Continuous f) (k : f 0 < 0) : ∃ x, f x < 0",
    "polynomial_roots": "(p : ℝ[X]) (h : p.eval 1 = 0) : X - 1 ∣ p",
    "real_and_imaginary_parts": ": (1 + Complex.I) ^ 2 = 2 * Complex.I",
    "trigonometric_identities": "(x : ℝ) : cos (2 * x) = 1 - 2 * sin x ^ 2",
    "laws_of_logarithms": ": Real.log 8 = 3 * Real.log 2",
    "floor_bounds": "(x : ℝ) : ⌊x⌋ + ⌊x + 1 / 2⌋ = ⌊2 * x⌋",
    "special_values": "(f : ℝ → ℝ) (h : ∀ x y, f (x + y) = f x + f y) : f 0 = 0",
    "direct_computation": ": 2 ^ 10 % 7 = 2",
    "cauchy_schwarz": "(n : ℕ) (a : Fin n → ℝ) : (∑ i, a i) ^ 2 ≤ n * ∑ i, a i ^ 2",
    "induction": "(n : ℕ) : n < 2 ^ n",
    "unique_factorization": "(n : ℕ) : Nat.gcd n (n + 1) = 1",
    "double_counting": "(s : Finset ℕ) : s.powerset.card = 2 ^ s.card",
    "binomial_identities": "(n : ℕ) : (n + 1).choose n = n + 1",
    "bound_and_attain": ": IsLeast {y : ℝ | ∃ x, y = x ^ 2 + 1} 1",
    "modular_arithmetic": "(n : ℤ) (h : Odd n) : n ^ 2 % 8 = 1",
    "square_the_radical": "(x : ℝ) (h : √(x + 1) = 3) : x = 8",
    "contradiction": ": ¬∃ q : ℚ, q ^ 2 = 3",
    "extensionality": "(s t : Set ℕ) : s ∩ (s ∪ t) = s",
    "split_into_cases": "(x : ℝ) (h : |x - 1| = 2) : x = 3 ∨ x = -1",
    "sum_of_squares": "(x : ℝ) : 4 * x ≤ x ^ 2 + 4",
    "clear_denominators": "(x : ℝ) (h : 0 < x) : 1 / x - 1 / (x + 1) = 1 / (x * (x + 1))",
    "both_directions": "(p q : Prop) : p ∧ q ↔ q ∧ p",
    "construct_a_witness": "(a b : ℚ) (h : a < b) : ∃ c, a < c ∧ c < b",
    "bound_the_integers": "(a b : ℕ) (h : 3 * a + 5 * b = 8) : a = 1",
    "complex_analysis": "(f : ℂ → ℂ) (h : Differentiable ℂ f) (k : ∀ z, ‖f z‖ ≤ 1) : f 0 = f 1",
    "orthogonality": "[NormedAddCommGroup V] [InnerProductSpace ℝ V] (u : V) : ⟪u, 0⟫ = 0",
    "degrees_of_extensions": "(x : ℂ) (h : IsAlgebraic ℚ x) : IsAlgebraic ℚ (x ^ 2)",
    "open_covers": "(s t : Set ℝ) (h : IsCompact s) : IsCompact (s \\ interior t)",
    "exact_arithmetic": ": (1 : ℚ) / 2 + 1 / 3 = 5 / 6",
    "enumerate_or_diagonalize": ": Set.Infinite {n : ℕ | n % 4 = 3 ∧ n.Prime}",
    "factor_the_equation": "(x : ℝ) (h : x ^ 2 = 2 * x - 1) : x = 1",
    "expand_both_sides": "(x y : ℝ) : (x + y) * (x - y) = x ^ 2 - y ^ 2",
    "unfold_the_definition": "(f : ℝ → ℝ) (h : StrictMono f) : Monotone (f ∘ f)",
    "eliminate_and_normalize": "(x y : ℝ) (h : x + y = 5) (k : x - y = 1) : x = 3",
}


def write_atlas(folder, problems):
    for name in "strategy_atlas.json", "tag_rules.json":
        (folder / name).write_bytes((STARTER / f"mathematics_{name}").read_bytes())
    cases = [{"case_id": one["problem_id"], "problem_id": one["problem_id"]} for one in problems]
    (folder / "problem_features.json").write_text(json.dumps({"problems": problems}))
    (folder / "hypothesis_cases.json").write_text(json.dumps({"cases": cases}))


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    write_atlas(folder, [])
    return Workspace().check(str(folder)).snapshot.atlas.tagging.vocabulary


def select(vocabulary, statement):
    tags = vocabulary.tagger.tags(read_statement(statement))
    return Scorer(STRATEGIES).select(Evidence(tags, vocabulary.terms_of(tags), None))


def test_there_are_enough_cards_and_each_has_an_example():
    assert len(CARDS) >= 25
    assert sorted(card["strategy_id"] for card in CARDS) == sorted(EXAMPLES)


def test_each_card_is_filled_in_and_holds_no_proof():
    for card in CARDS:
        assert all(card.values()), card["strategy_id"]
        assert card["title"] and card["mathematical_lens"]
        assert ":=" not in card["proof_plan_template"]
        assert "have" not in card["lean_tactic_affordances"]


def test_each_rule_is_derived_described_and_read(vocabulary):
    assert vocabulary.is_whole
    assert [rule["tag_id"] for rule in RULES if not rule.get("description")] == []
    assert sorted(rule["tag_id"] for rule in RULES) == sorted(vocabulary.derived)
    by_cards = set().union(*(card.triggers | card.negatives for card in STRATEGIES))
    by_rules = set().union(*map(tags_named_in, vocabulary.rules.values()))
    assert by_cards | by_rules == vocabulary.derived


def test_a_term_hits_only_cards_that_its_tag_triggers_and_only_as_a_word():
    """So no card wins on terms alone, and no part of a word decides, whatever the statement."""
    for rule in RULES:
        for term in rule.get("terms", []):
            hits = {card: match_kind(term, card) for card in STRATEGIES}
            assert "word" in hits.values(), term
            for card, kind in hits.items():
                allowed = ("none", "word") if rule["tag_id"] in card.triggers else ("none",)
                assert kind in allowed, (term, card.id)


def test_no_list_repeats_an_item():
    lists = [value for card in CARDS for value in card.values() if isinstance(value, list)]
    for items in [*lists, [term for rule in RULES for term in rule.get("terms", [])]]:
        assert len(set(map(term_key, items))) == len(items), items


def test_no_tag_counts_both_for_and_against_a_card():
    assert [card.id for card in STRATEGIES if card.triggers & card.negatives] == []


@pytest.mark.parametrize("card", EXAMPLES)
def test_each_card_is_selected_for_its_example(vocabulary, card):
    outcome = select(vocabulary, EXAMPLES[card])
    assert (outcome.strategy, outcome.tied_with) == (card, None)


@needs_shared
def test_on_real_problems_the_starter_has_few_misses_and_ties_and_foresees_the_tactics(tmp_path):
    lean = SHARED / "real/lean"
    cli("import", lean / "minif2f-valid", lean / "putnam", "--into", tmp_path)
    (tmp_path / "atlas-lsp.toml").write_text("max_miss_rate = 0.01\nmax_tie_rate = 0.05")
    assert cli("--check", "--strict", tmp_path).returncode == 0
    words = "evaluate", tmp_path, "--proofs", lean / "minif2f-valid-proofs", "--format", "json"
    (split,) = json.loads(cli(*words).stdout)["splits"]
    assert split["hits"] > 0.65 * split["case_count"] and split["lift"] > 2


def test_an_atlas_of_the_examples_passes_a_strict_check(vocabulary, tmp_path):
    problems = []
    for name, statement in EXAMPLES.items():
        tags = vocabulary.tagger.tags(read_statement(statement))
        problems.append(
            {
                "problem_id": name,
                "formal_statement": statement,
                "feature_tags": vocabulary.in_order(tags),
                "retrieval_query_terms": vocabulary.terms_of(tags),
            }
        )
    write_atlas(tmp_path, problems)
    result = atlas_lsp.check(tmp_path, strict=True)
    assert result.status == "pass", result.findings


def test_the_lean_fixture_selects_varied_cards_with_no_miss(vocabulary):
    selected = {
        theorem.name: select(vocabulary, theorem.statement).strategy
        for path in FIXTURE.glob("*.lean")
        for theorem in LeanFile(path.read_text(encoding="utf-8")).theorems()
    }
    assert selected["gauss_sum"] == "induction"
    assert selected["cube_minus_self"] == "modular_arithmetic"
    assert "unknown" not in selected.values()
    assert len(set(selected.values())) >= 6

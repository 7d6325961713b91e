"""Lean text that is easy to misread: what is a theorem, its name, its range and its variables."""

import unicodedata

import pytest

import atlas_lsp
from atlas_lsp.lean.declarations import LeanFile, extract
from atlas_lsp.lean.statement import read_statement
from atlas_lsp.lean.tokens import LeanError
from tests.lean import against_lean
from tests.support import SHARED, card, needs_shared, problem, summary, write_atlas
from tests.support.lean import rule


def read(text):
    return {one.name: one.statement for one in LeanFile(text).theorems()}


@needs_shared
def test_the_conformance_file_has_twelve_whole_theorems():
    found = read((SHARED / "conformance/reader.lean").read_text(encoding="utf-8"))
    assert len(found) == 12 and all(isinstance(one, str) for one in found.values())
    assert {"after_interpolation", "peek?.of_nil", "peek?₁"} < found.keys()
    assert found["uses_hypothesis"] == "(m : Nat) (positive : 0 < m) : m ≠ 0"
    assert found["drops_instance"].startswith("{α : Type} (xs : List α) : ")
    assert found["uses_list"].startswith("{α : Type} [Inhabited α] (xs : List α) : ")
    assert found["or_self_bits"].endswith("= a.toNat") and found["delayed"].endswith("= 4")


@pytest.mark.skipif(not against_lean.LEAN, reason="Lean is not installed: `make lean` installs it")
def test_a_sample_of_leans_library_is_read_as_lean_parses_it():
    folder = against_lean.sources()
    modules = against_lean.as_lean_reads(folder, against_lean.modules_in(folder)[::16])
    counts = against_lean.compare(modules, folder)
    assert counts["same"] > 1000 and against_lean.passes(counts), counts


@pytest.mark.parametrize(
    "before",
    [
        'def a := s!"{f "/-"}"',
        'def a := m!"{g s!"{"--"}" \'"\'} \\{"',
        'def a := throwError "{x ++ "\\""}"',
        'def a := "{"',
        'def a := r##"a "# theorem no : p := h"##',
        'macro "m" : command => `(\nnamespace N\ntheorem no : (p) := h)',
        "def a := ``(f `(\ntheorem no : p := h))",
        "inductive Kind | def | theorem | namespace N",
        "def a (lemma : Nat) := f lemma lemma",
        "attribute [local instance] f\nderiving instance Repr for T",
    ],
)
def test_no_string_or_quotation_hides_or_invents_a_theorem(before):
    assert read(f'{before}\ntheorem yes : p := h\ndef z := "-/"') == {"yes": ": p"}


@pytest.mark.parametrize("name", ["get?.of_nil", "get!_eq", "a?₁'", "«a b».c!", "é"])
def test_a_name_is_whole(name):
    written = unicodedata.normalize("NFD", name)
    assert read(f"theorem {written} : p := h") == {name.replace("«", "").replace("»", ""): ": p"}


@pytest.mark.parametrize(
    ("statement", "proof"),
    [
        (": ∀ a, a ||| a = a || b", "\n  | 0 => rfl"),
        (": ∀ x, ||x| - 1|>0", "\n  | 0 => rfl"),
        (": ∀ x, (x |>.f) = g <| x", " | 0 => rfl"),
        (": let_delayed k := 3; k = 3", " := rfl"),
        (": let_tmp k := 3; k = 3", " := rfl"),
        (": let rec f := 1, g := 2; ∀ x, f < g", " := rfl"),
        (": f = do\n    let x <- g\n    let y := x\n    return y", " := by\n  have := 1"),
        (': s!"{f "("}" = t', " := rfl"),
    ],
)
def test_a_statement_is_not_cut(statement, proof):
    assert read(f"theorem t {statement}{proof}") == {"t": statement}


def test_a_statement_with_an_assignment_is_skipped_by_name():
    found = read("theorem t : f = do\n  let mut x := 0\n  x := 1\n  return x := rfl")
    assert isinstance(found["t"], LeanError)


SECTION = "variable {α β : Type} [Ord α] [Cast α β] (xs : List α) {n : Nat} (h : 0 < n)\n"


@pytest.mark.parametrize(
    ("between", "own", "variables"),
    [
        ("", ": xs.length = 0", "{α : Type} [Ord α] (xs : List α)"),
        ("", "(b : β) : xs = xs", "{α β : Type} [Ord α] [Cast α β] (xs : List α)"),
        ("", ": n = n", "{n : Nat}"),
        ("", "(n : Int) : n = n", ""),
        ("", ": ∀ n, ∃ xs, f n xs = fun h => h", ""),
        ("", ": (∑ n ∈ s, n) = n", "{n : Nat}"),
        ("", ": f (n := 1) p.n .n = {n | n = 1}", ""),
        ("", ": (∀ᶠ n in l, p n) ∧ (∀ᵐ n ∂μ, p n) ∧ s = {2 * n | n ∈ t}", ""),
        ("", ": let f (n : Nat) := n; f 1 = 1", ""),
        ("", ": let f (n : Nat) := n; f n = 1", "{n : Nat}"),
        ("", ": let n := n + 1; n = 1", "{n : Nat}"),
        ("", ": (if let some n := o then n else 0) = (do for n in l do f n)", ""),
        ("", ': s!"{n}" ≠ ""', "{n : Nat}"),
        ('local notation "NN" => n + 1', ": NN > 0", "{n : Nat}"),
        ("include h in", ": True", "{n : Nat} (h : 0 < n)"),
        ("include h in theorem other : p := q", ": True", ""),
        ("include h\nomit h", ": True", ""),
        ("omit [Ord α] in", "(a : α) : a = a", "{α : Type}"),
        ("omit [Ord _]", "(a : α) : a = a", "{α : Type}"),
        ("variable (n) in\nopen Nat in", ": n = n", "(n : Nat)"),
        ("variable (n : Int)", ": n = n", "(n : Int)"),
        ("section\nvariable (k : Nat)\nend", ": k = k", ""),
        ("variable [BEq γ]", ": n = n", "{n : Nat}"),
        ("variable [BEq γ]", "(c : γ) : c == c", "[BEq γ]"),
    ],
)
def test_section_variables_come_by_leans_rule(between, own, variables):
    found = read(f"{SECTION}{between}\ntheorem t {own} := by exact h")
    assert found["t"] == f"{variables} {own}".strip()


def test_a_declaration_has_its_ranges():
    whole = "/-- Doc. -/\n@[simp] private theorem A.t.{u} (n : ℕ) :\n  p n := by\n  simp"
    text = f"-- Note.\nopen A in\n{whole} -- Done.\n\n/-- Next. -/\n@[inline] def f := 1"
    (one,) = LeanFile(text).theorems()
    spans = one.span, one.name_span, one.statement_span
    assert [text[slice(*span)] for span in spans] == [whole, "A.t", "(n : ℕ) :\n  p n"]


@pytest.mark.parametrize(
    ("goal", "conclusion"),
    [
        ("x = if p ∧ q then a else b", "="),
        ("x ≤ match p with | 0 => a ∨ b | _ => c", "≤"),
        ("x = let y := p ↔ q; y", "="),
        ("p → x = do return a → b", "="),
        ("a <<< 0 = a >>> 0", "="),
        ("f <$> x <*> y >>= g <|> z ≠ w", "≠"),
        ("(a == b) = c", "="),
        *((f"l {relation} k", relation) for relation in ("<+", "<+:", "<:+", "<:+:")),
        *((f"f {relation}[l] g", relation) for relation in ("=o", "=O", "=Θ", "=ᶠ")),
        ("f =one", "="),
        ("|x|>1", ">"),
        ("1<|x|", "<"),
        ("||x| - |y||>=0", "≥"),
        ("f <| x |>.g = y", "="),
        (unicodedata.normalize("NFD", "a ≠ b"), "≠"),
    ],
)
def test_the_conclusion(tmp_path, goal, conclusion):
    rules = {"tags": [rule("t", {"goal_is": conclusion})]}
    write_atlas(tmp_path, [card("a", ["t"], ["t"])], [], [], tag_rules=rules)
    assert atlas_lsp.load(tmp_path).select(f": {goal}").feature_tags == ("t",)


@pytest.mark.parametrize(
    ("goal", "statement"),
    [
        ("⊢ 1 = 1", ": 1 = 1"),
        ("x y : ℝ\nh : 0 < x ∧\n  0 < y\n⊢ x =\n  y", "(x y : ℝ) (h : 0 < x ∧ 0 < y) : x = y"),
        ("case a\nα : Type\ninst✝ : Ord α\n⊢ p\n\ncase b\n⊢ q", "(α : Type) [Ord α] : p"),
        ("  x : ℕ\r\n  h : ∀ y, p y\r\n  ⊢ p x", "(x : ℕ) (h : ∀ y, p y) : p x"),
        ("x : ℕ, h : ∀ y, p y ⊢ p x", "(x : ℕ) (h : ∀ y, p y) : p x"),
        ("(Γ : Context) : Γ ⊢ φ", "(Γ : Context) : Γ ⊢ φ"),
        ("theorem t : Γ ⊢ φ := sorry", ": Γ ⊢ φ"),
    ],
)
def test_a_printed_goal_is_binders_and_a_goal(goal, statement):
    assert read_statement(goal).text == statement


@pytest.mark.parametrize(
    "before",
    [
        *("public", "omit h in", "include h in", "variable (n) in", "omit [Ord α] in private"),
        *("open A in\nset_option a true in", "@[simp, grind [a]] public meta", "scoped[N] nonrec"),
    ],
)
@pytest.mark.parametrize("field", ["note", "formal_statement"])
def test_no_modifier_hides_a_proof_from_the_leak_scan(tmp_path, before, field):
    text = f"{before} theorem t (n : ℕ) : n = n := rfl"
    assert extract(text).statement == "(n : ℕ) : n = n"
    write_atlas(tmp_path, problems=[problem(**{field: f"See:\n{text}\nlemma u : p := sorry"})])
    assert summary(tmp_path) == [("ANSWER_LEAK", f"/problems/0/{field}")]


@pytest.mark.parametrize(
    "text",
    [
        f"theorem t : {'a + ' * 300_000}a = a := h",
        f"theorem t : ({'a + ' * 300_000}a) = a",
        "namespace A\n" * 4000 + "theorem t : p := h",
        f"theorem {'a' * 100_000} : p := h",
        f"namespace {'a' * 600}\ntheorem {'a' * 600} : p := h",
        "variable" + " (a : T)" * 1001 + "\ntheorem t : p := h",
    ],
    ids=["statement", "no proof", "namespaces", "name", "full name", "variables"],
)
def test_input_past_a_limit_is_refused_with_the_limit(text):
    (one,) = LeanFile(text).theorems()
    assert "the limit of" in getattr(one, "statement", one).cause

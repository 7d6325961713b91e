"""Where a statement ends, what its tokens are, and which conditions hold of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import atlas_lsp
from atlas_lsp.lean.declarations import LeanFile
from atlas_lsp.lean.ending import end_of_plain_statement, end_of_statement
from atlas_lsp.lean.tokens import LeanError
from tests.support import FIXTURES, SHARED, card, cli, needs_shared, write_atlas
from tests.support.lean import RULES, bytes_in, problems_in, rule
from tests.test_starter import EXAMPLES

REAL = SHARED / "real/lean"
MATCH = ": ∀ n, f n = match n with\n    | 0 => |x|\n    | k + 1 => k"
BY_CASES = ": let f : ℕ → ℕ\n      | 0 => 1\n      | _ => 2\n    ∀ n, 0 < f n"


def squeezed(text):
    return "".join(text.split())


@needs_shared
def test_the_conformance_theorems_are_read_as_lean_reads_them(tmp_path):
    assert cli("import", SHARED / "conformance/statements.lean", "--into", tmp_path).returncode == 0
    expected = json.loads((SHARED / "conformance/statements.json").read_bytes())
    assert len(expected) == 22
    assert {
        name: squeezed(one["formal_statement"]) for name, one in problems_in(tmp_path).items()
    } == {one["name"]: squeezed(f"{one['binders']}:{one['goal']}") for one in expected}
    assert not any(b"MARKER" in data for data in bytes_in(tmp_path).values())


@needs_shared
def test_the_conformance_rules_give_the_conformance_tags(tmp_path):
    (tmp_path / RULES).write_bytes((SHARED / "conformance" / RULES).read_bytes())
    cli("import", REAL / "minif2f-valid", REAL / "putnam", "--into", tmp_path)
    expected = json.loads((SHARED / "conformance/tags.json").read_bytes())
    assert len(expected) == 435
    assert {name: one["feature_tags"] for name, one in problems_in(tmp_path).items()} == expected


@pytest.mark.parametrize(
    ("source", "statement"),
    [
        ("theorem t : let k := 2; k = 2 := by simp", ": let k := 2; k = 2"),
        ("theorem t (h : a = b := by rfl) : p := h", "(h : a = b := by rfl) : p"),
        ("theorem t : ∀ n, f n = 0\n  | 0 => rfl\n  | _ + 1 => rfl", ": ∀ n, f n = 0"),
        ("theorem t : ∀ n, f n = 0\n  |0|1 => rfl\n  |_ => rfl", ": ∀ n, f n = 0"),
        (f"theorem t {MATCH}\n  | 0 => rfl\n  | _ => calc a = b := rfl", MATCH),
        (f"theorem t {MATCH} := rfl", MATCH),
        (f"theorem t {BY_CASES}\n  | 0 => rfl\nalias u := t", BY_CASES),
        (
            "theorem t : ∑ i ∈ s with |i| > 0, i = n\n  | 0 => a := b",
            ": ∑ i ∈ s with |i| > 0, i = n",
        ),
        ('theorem t : s = r"a\\" := f "b"', ': s = r"a\\"'),
        ("theorem t : Injective f where\n  proof := x", ": Injective f"),
        ("theorem t (x : ℝ) : |x| ≥ 0 := abs_nonneg x", "(x : ℝ) : |x| ≥ 0"),
        ('theorem t : s = ":= --" := rfl', ': s = ":= --"'),
        ("@[simp] private lemma t /- := /- 42 -/ -/ : p -- 42\n := h", ": p"),
    ],
)
def test_a_statement_ends_where_its_proof_starts(source, statement):
    (theorem,) = LeanFile(source).theorems()
    assert squeezed(theorem.statement) == squeezed(statement)


@pytest.mark.parametrize(
    "rest",
    [
        ": p",
        ": p\n@[simp] alias c := d",
        ": p\nbegin\n  x := y",
        ": p\n  obtain x := h",
        "(x : ℕ) := h",
    ],
)
def test_a_theorem_with_no_end_or_no_goal_is_refused_and_the_next_is_read(rest):
    first, second = LeanFile(f"theorem a {rest}\n\ntheorem b : q := by secret").theorems()
    assert isinstance(first.statement, LeanError) and second.statement == ": q"


def test_a_name_has_its_namespaces_and_not_its_sections():
    source = """
        namespace A.B
        section S
        theorem t : p := h
        end S
        snip end
        macro "m" : command => `(theorem quoted : p := h)
        theorem _root_.u : p := h
        end A.B
        theorem v : p := h
        \n#exit
        theorem w : p := h
    """
    assert [theorem.name for theorem in LeanFile(source).theorems()] == ["A.B.t", "u", "v"]


@pytest.mark.parametrize(
    ("when", "holds", "fails"),
    [
        ({"contains": "sqrt"}, "Real.sqrt 2 > 1", "sqrt' 2 > 1"),
        ({"contains": "Set"}, "s = Set.univ", "s = Finset.univ"),
        ({"contains": "Finset.range"}, "(_root_.Finset.range n).card = n", "Finset.a.range = n"),
        ({"contains": "_ ^ 2"}, "(a + (b))^2 = c", "a ^ 22 = c"),
        ({"contains": "f _ = 0"}, "f ⌊x + 1⌋ = 0", "f x y = 0"),
        ({"contains": "≤"}, "a <= b", "a < b"),
        ({"contains": "λ _ ↦"}, "f = fun x => x", "f = g"),
        ({"contains": "∑"}, "∑ i, i = 0", "∑' i, i = 0"),
        ({"contains": "ℕ"}, "(n : ℕ) : p n", 's = "ℕ"'),
        ({"contains": "ℕ", "in": "binders"}, "(n : ℕ) : p", "∀ n : ℕ, p"),
        ({"contains": "ℕ", "in": "goal"}, "∃ n : ℕ, p", "(n : ℕ) : p"),
        ({"goal_is": "<"}, ": (∀ x, x ≠ 0 → 0 < x ^ 2)", ": 0 < x → x = y"),
        ({"goal_is": "↔"}, ": a → b ↔ c", ": ∃ x, a ↔ b"),
        ({"goal_is": "∨"}, ": a ∧ b ∨ c", ": a ∧ (b ∨ c)"),
        ({"goal_is": "¬"}, ": ¬ a = b", ": ¬ a ∧ b"),
        ({"goal_is": "="}, ": ∑ i ∈ s, i = 0", ": x ∈ fun y => y = 0"),
        ({"goal_is": ["IsLeast", "Tendsto"]}, ": Filter.Tendsto f a b", ": IsLeast s 0 = p"),
        ({"not": {"contains": "x"}}, ": y = 1", ": x = 1"),
        ({"all": [{"contains": "x"}, {"contains": "y"}]}, ": x = y", ": x = 1"),
        ({"any": [{"contains": "x"}, {"contains": "y"}]}, ": 1 = y", ": 1 = 1"),
    ],
)
def test_each_condition(tmp_path, when, holds, fails):
    rules = {"tags": [rule("outer", {"tag": "t"}), rule("t", when)]}
    write_atlas(tmp_path, [card("a", ["t"], ["outer"])], [], [], tag_rules=rules)
    atlas = atlas_lsp.load(tmp_path)
    assert atlas.select(holds).feature_tags == ("outer", "t")
    assert atlas.select(fails).feature_tags == ()


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starter")
    cli("import", FIXTURES / "lean", "--into", folder)
    return atlas_lsp.load(folder)


@pytest.mark.parametrize(
    "text",
    ["a." * 300_000 + "a", '"' + '\\"' * 300_000, 'r#"' * 300_000],
    ids=["name", "string", "raw"],
)
def test_a_token_without_end_is_refused(starter, text):
    with pytest.raises(atlas_lsp.AtlasError, match=r"limit|never closes"):
        starter.select(text)


@pytest.mark.parametrize(
    "text", ["None", "Prove that 6 divides n^3-n.", "no goals", "(n : ?) : n = n"]
)
def test_what_is_no_lean_gets_no_selection(starter, text):
    with pytest.raises(atlas_lsp.AtlasError):
        starter.select(text)


GAPS = [" ", "   ", "\n  ", "\r\n\t", " /- ∑ Prime := /- ( -/ -/ ", " -- Real.sin ) := by\n  "]
NAMES = ["t", "Nat.Prime.induction", "«∑ sqrt»", "Matrix"]


@given(st.sampled_from(sorted(EXAMPLES.values())), st.sampled_from(NAMES), st.data())
def test_no_name_comment_or_spacing_changes_a_selection(starter, statement, name, data):
    words = statement.replace("(", "( ").replace(",", " ,").split()
    spaced = "".join(word + data.draw(st.sampled_from(GAPS)) for word in words)
    typed = f"/-- IsLeast -/\ntheorem {name} {spaced}:= by\n  sorry"
    assert starter.select(typed) == starter.select(spaced) == starter.select(statement)


PIECES = [*"()[]{}⟨⟩:|,", " : ", " := ", ":=", " => ", "\n", "\n  ", " ", "x", " fun ", " match "]
PIECES += [" let ", " have ", " by ", " where ", " with ", "<+", "@[", "private ", "∀ ", "← "]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES + [" : x", " := x"] * 6), max_size=9).map("".join))
def test_the_glance_at_a_plain_statement_agrees_with_reading_its_tokens(code):
    if end := end_of_plain_statement(code, 0, len(code)):
        assert end == end_of_statement(code, 0, len(code), by_layout=True)

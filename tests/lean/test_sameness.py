"""When two statements are the same theorem."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atlas_lsp.lean.sameness import Twins
from atlas_lsp.lean.statement import read_statement


def are_same(one, other):
    return Twins([("one", read_statement(one))]).name_for(read_statement(other)) == "one"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a b : ℕ) : a ≤ b", "theorem t (x : Nat) /- y -/ {y : Nat} :\n x<=y := sorry"),
        ("(h : p) (k : q) : r", ": p → (q → r)"),
        ("(n : ℕ) : p n", ": ∀ (m : ℕ), p m"),
        (": ∃ a b : ℤ, a < b", ": ∃ (x : ℤ), ∃ y : ℤ, x < y"),
        (": (∑ k in s, k ^ 2) = 1", ": ∑ j ∈ s, (j ^ 2) = 1"),
        (": ((a * b) + (f (x))) = (-c)", ": a * b + f x = -c"),
        (": f = λ x ↦ x.1", ": f = (fun y => (y).1)"),
        (": s = {x : ℝ | |x| < 1}", ": s = { y : ℝ | (|y| < 1) }"),
        (": s = {2 * n | n : ℕ}", ": s = {2 * k | k : ℕ}"),
        (": ∀ᶠ n in l, n > 3", ": ∀ᶠ m in l, (m > 3)"),
        (": let a := 3; a > 1", ": let b := 3; b > 1"),
        (": ‖x‖ = (x * 2) + ⌊x⌋₊", ": ‖x‖ = x * 2 + ⌊(x)⌋₊"),
        (": a ≡ (b + c) [MOD n]", ": a ≡ b + c [MOD n]"),
        (": x = (if p then a else b)", ": x = if (p) then a else (b)"),
        ("[inst : Ring R] (a b : Fin 3) : a = b", "[Ring R] (x : Fin 3) (y : Fin 3) : x = y"),
    ],
)
def test_the_same(one, other):
    assert are_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a b : ℕ) : a ≤ b", "(a b : ℕ) : b ≤ a"),
        ("(a : ℕ) : p a", "(a : ℤ) : p a"),
        ("(h : p) : q", ": q"),
        (": (a + b) * c = 1", ": a + b * c = 1"),
        (": a - (b - c) = 1", ": a - b - c = 1"),
        (": (-a) ^ 2 = 1", ": -a ^ 2 = 1"),
        (": f (g x) = 1", ": f g x = 1"),
        (": (∀ x, p x) → q", ": ∀ x, p x → q"),
        (": ∑ i ∈ s, (i + 1) = 2", ": ∑ i ∈ s, i + 1 = 2"),
        (": ¬(p ∧ q)", ": ¬p ∧ q"),
        (": (a ⊞ b) + c = 1", ": a ⊞ b + c = 1"),
        (": a ⊞ (b + c) = 1", ": a ⊞ b + c = 1"),
        (": s = {a, (b, c)}", ": s = {a, b, c}"),
        (": f xs[i] = 1", ": (f xs)[i] = 1"),
        (": f (· + 1) x = 1", ": f · + 1 x = 1"),
        (": ∀ᶠ n in l, p n", ": ∃ᶠ n in l, p n"),
        (": ‖x‖ = 1", ": |x| = 1"),
        (": let a := 1; let b := 2; a < b", ": let a := 1; let b := 2; b < a"),
        (": sin x = 0", ": cos x = 0"),
        (": (2 : ℝ) / 3 = x", ": 2 / 3 = x"),
        (": f = fun | none => 1 | x => 2", ": f = fun | x => 1 | none => 2"),
    ],
)
def test_not_the_same(one, other):
    assert not are_same(one, other)


# Python gives these operators the precedences that Lean does, so its parser is the judge.
expressions = st.recursive(
    st.sampled_from("ab"),
    lambda inner: (
        st.builds("{} {} {}".format, inner, st.sampled_from("+-*/%^"), inner)
        | st.builds("({})".format, inner)
    ),
    max_leaves=8,
)


@given(expressions, st.data())
def test_brackets_count_just_when_they_change_the_grouping(text, data):
    words = text.replace("(", "").replace(")", "").split()
    first = data.draw(st.sampled_from(range(0, len(words), 2)))
    last = data.draw(st.sampled_from(range(first, len(words), 2)))
    other = " ".join([*words[:first], "(", *words[first : last + 1], ")", *words[last + 1 :]])
    trees = {ast.dump(ast.parse(one.replace("^", "**"))) for one in (text, other)}
    assert are_same(f": {text} = 0", f": {other} = 0") == (len(trees) == 1)

"""Seeded Lean statements over the starter's topics. They read like theorems, and few are true."""

import random
import re
from typing import NamedTuple

TOKENS = 80
THEOREMS_IN_A_FILE = 50
TOKEN = re.compile(r"[\w.']+|=>|\S")
HOLE = re.compile(r"[@$]")  # An expression and a number.
PROOF = "by\n  intros\n  -- The rest is routine.\n  simp_all <;> nlinarith [sq_nonneg (a - b)]"


class Setting(NamedTuple):
    """The variables that a statement opens with, and the hypotheses that can fill it out."""

    binders: str
    hypotheses: list


ORDERED = ["@ < @", "@ ≤ @", "@ = $", "0 < @", "@ ≠ @", "@ + @ ≥ $"]
REAL = Setting("(a b c : ℝ)", [*ORDERED, "@ / (@) = $"])
NATURAL = Setting("(a b c n : ℕ)", [*ORDERED, "@ ≤ n", "(@) % $ = 1"])
WHOLE = Setting("(a b c : ℤ)", [*ORDERED, "$ ∣ @", "Odd (@)"])
COMPLEX = Setting("(a b c : ℂ)", ["@ = @", "@ ≠ 0", "‖@‖ = $"])
RING = Setting("{R : Type*} [CommRing R] (a b c : R)", ["@ = @", "@ ≠ 0", "IsUnit (@)"])

# A tag that the starter must give, the setting, and the end of the statement.
TOPICS = [
    ("real_inequality", REAL, ": @ + @ ≤ @"),
    ("fraction_equation", REAL, "(h : @ ≠ 0) : (@) / (@) = $"),
    ("square_root", REAL, ": Real.sqrt (@) < @"),
    ("absolute_value", REAL, ": |@| ≤ $ ∨ @ < 0"),
    ("rounding", REAL, ": ⌊@⌋ + ⌈@⌉ = $"),
    ("logarithm", REAL, ": Real.logb $ (@) = Real.log (@)"),
    ("trigonometry", REAL, ": Real.sin (@) * Real.cos (@) = 1 / $"),
    ("irrationality", REAL, ": ¬ Irrational (@)"),
    ("extremum_goal", REAL, ": IsLeast {y | ∃ x > 0, y = x * (@)} $"),
    ("polynomial", REAL, "(p : Polynomial ℝ) (h : p.natDegree = $) : p.eval (@) = @"),
    ("functional_equation", REAL, "(f : ℝ → ℝ) (h : ∀ x y, f (x + y) = f x + @) : f $ = @"),
    ("number_sequence_bound", REAL, "(u : ℕ → ℝ) : ∑ i ∈ Finset.range $, u i ^ 2 ≥ @"),
    ("limit", REAL, ": Tendsto (fun x => (@) / x) atTop (𝓝 $)"),
    ("infinite_series", REAL, ": ∑' k : ℕ, (@) / $ ^ k = @"),
    ("derivative", REAL, "(f : ℝ → ℝ) (h : Differentiable ℝ f) : ∃ x, deriv f x = @"),
    ("integral", REAL, "(f : ℝ → ℝ) (h : Continuous f) : ∫ x in a..b, f x * (@) = $"),
    ("topology", REAL, "(S : Set ℝ) (h : IsCompact S) : IsClosed (S ∩ Set.Icc (@) $)"),
    ("linear_algebra", REAL, "(A : Matrix (Fin $) (Fin $) ℝ) : (A * A).det = @"),
    ("geometry", REAL, "(P Q O : EuclideanSpace ℝ (Fin 2)) (h : ∠ P O Q = a) : dist P Q = @"),
    ("probability", REAL, "(p : PMF (Fin $)) : (p 0).toReal ≤ @"),
    ("complex_structure", COMPLEX, ": (@ + Complex.I).re = $"),
    ("integer_constraints", WHOLE, ": a = $ ∧ @ = @"),
    ("congruence", WHOLE, ": @ ≡ @ [ZMOD $]"),
    ("iff_goal", WHOLE, ": Even (@) ↔ $ ∣ @"),
    ("set_goal", WHOLE, ": {x | x * x < @} ⊆ Set.Icc (-$) (@)"),
    ("mapping_goal", WHOLE, ": Function.Injective fun x => $ * x + @"),
    ("claim_for_every_n", NATURAL, ": $ ∣ $ ^ n + @"),
    ("sum_to_n", NATURAL, ": ∑ k ∈ Finset.range (n + 1), k * (@) = @"),
    ("recurrence", NATURAL, "(u : ℕ → ℕ) (h : ∀ k, u (k + 1) = u k + @) : u $ = @"),
    ("primes", NATURAL, ": ∃ p, Nat.Prime p ∧ p ∣ @"),
    ("common_divisor", NATURAL, ": Nat.gcd (@) (@) = $"),
    ("binomial", NATURAL, ": Nat.choose (@) $ ≤ (@)!"),
    ("counting_goal", NATURAL, ": ((Finset.Icc 1 $).filter fun k => k ∣ @).card = $"),
    ("discrete_structure", NATURAL, "(G : SimpleGraph (Fin n)) : ∃ v, G.degree v ≥ @"),
    ("group", NATURAL, "{G : Type*} [Group G] (g : G) : orderOf g ∣ @"),
    ("ring", RING, "(J : Ideal R) (h : @ ∈ J) : @ ∈ J"),
]
EXPRESSIONS = ["{0} * {x}", "{x} + {0}", "{x} ^ 2 + {y}", "{x} * {y} - {0}", "{0} * ({x} + {y})"]


class Theorem(NamedTuple):
    name: str
    statement: str
    tag: str


def statement(chance, setting, ending):
    """A statement with as many hypotheses as bring it to about `TOKENS` tokens."""

    def fill(hole):
        form = chance.choice(EXPRESSIONS) if hole[0] == "@" else "{0}"
        return form.format(chance.randint(2, 999), x=chance.choice("ab"), y=chance.choice("bc"))

    parts = [setting.binders, HOLE.sub(fill, ending)]
    size = len(TOKEN.findall(" ".join(parts)))
    while size < TOKENS - 6:  # The last hypothesis overshoots by about that much.
        claim = HOLE.sub(fill, chance.choice(setting.hypotheses))
        parts.insert(-1, f"(h{'₀₁₂₃₄₅₆₇₈₉'[len(parts) - 2]} : {claim})")
        size += len(TOKEN.findall(parts[-2]))
    return " ".join(parts)


def theorems(number, seed=1):
    """That many theorems, no two with the same statement."""
    chance, tags = random.Random(seed), {}
    while len(tags) < number:
        tag, setting, ending = chance.choice(TOPICS)
        tags[statement(chance, setting, ending)] = tag
    return [Theorem(f"problem_{n}", *pair) for n, pair in enumerate(tags.items())]


def write_lean(folder, theorems):
    """Writes them as a folder of Lean files, with the comments and proofs that must be dropped."""
    folder.mkdir(parents=True)
    for start in range(0, len(theorems), THEOREMS_IN_A_FILE):
        blocks = [
            f"/-- An exercise. -/\ntheorem {one.name} {one.statement} := {PROOF}\n"
            for one in theorems[start : start + THEOREMS_IN_A_FILE]
        ]
        text = "\n".join(["import Mathlib\n\nopen Filter Topology\n", *blocks])
        (folder / f"Part{start:06}.lean").write_text(text, encoding="utf-8")
    return folder

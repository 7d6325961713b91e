"""The ledger against brute force on small finite domains, with `-`, `/` and `%` on ℕ, ℤ and ℚ.

The oracle shares no code with the product. It is itself checked against Lean, if that is here.
"""

import json
import math
import operator
import random
import re
import subprocess
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from itertools import product

import pytest

import atlas_lsp
from tests.support import ROOT
from tests.support.ledger import LEDGER, stating, without_solver

LEAN = ROOT / ".tools/lean/bin/lean"
ORDER = "ℕℤℚ"
RELATIONS = {"=": operator.eq, "≠": operator.ne, "<": operator.lt, "≤": operator.le}
RELATIONS["≥"] = operator.ge


class NotLean(Exception):
    """Lean itself has no `%` on ℚ."""


def random_sum(rng, names, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([*names, *names, *range(4)])
    return (
        random_sum(rng, names, depth - 1),
        rng.choice("--//%+*"),
        random_sum(rng, names, depth - 1),
    )


def random_law(rng, a, b):
    """A law of just one arithmetic, since most random comparisons are false in both."""
    laws = [
        (((a, "-", b), "+", b), "=", a),
        (((a, "/", 2), "*", 2), "=", a),
        ((a, "-", b), "≥", 0),
        ((b, "/", a), "≤", b),
        ((((b, "/", a), "*", a), "+", (b, "%", a)), "=", b),
        ((a, "%", b), "≥", 0),
    ]
    return rng.choice(laws)


def random_fact(rng, names):
    if rng.random() < 0.5:
        return random_law(rng, random_sum(rng, names, 1), random_sum(rng, names, 0))
    return random_sum(rng, names, 2), rng.choice(list(RELATIONS)), random_sum(rng, names, 1)


def random_formula(rng, names, depth):
    if depth == 0 or rng.random() < 0.15:
        return random_fact(rng, names)
    left, right = (random_formula(rng, names, depth - 1) for _ in range(2))
    return ("¬", left) if rng.random() < 0.1 else (left, rng.choice("∧∧∧∨→↔"), right)


def random_claim(rng):
    """A formula, its domain's text, each variable's carrier, and the domain's points."""
    carriers = {name: rng.choice("ℕℕℤℚ") for name in "xy"[: rng.randint(1, 2)]}
    clauses, values = [], []
    for name, carrier in carriers.items():
        if carrier == "ℚ":
            top, bottom = rng.randint(-5, 5), rng.randint(1, 3)
            clauses.append(f"{name} ∈ ℚ, {name} = {top}/{bottom}")
            values.append([Fraction(top, bottom)])
        else:
            low = rng.randint(0, 2) if carrier == "ℕ" else rng.randint(-3, 1)
            high = low + rng.randint(0, 3)
            clauses.append(f"{name} ∈ {carrier}, {low} ≤ {name} ≤ {high}")
            values.append(list(map(Fraction, range(low, high + 1))))
    points = [dict(zip(carriers, one, strict=True)) for one in product(*values)]
    formula = random_formula(rng, list(carriers), rng.randint(0, 2))
    if rng.random() < 0.25:
        # At the least x this fails in ordinary arithmetic alone, and Lean's may fail elsewhere.
        least = abs(points[0]["x"].numerator)
        only_in_lean = (((1, "/", ("x", "-", least)), "*", 0), "=", 0)
        formula = (only_in_lean, "∧", ((("x", "/", 2), "*", 2), "=", "x"))
        formula = (formula, "∧", random_law(rng, "x", rng.randint(0, 2)))
    return formula, ", ".join(clauses), carriers, points


def written(tree):
    return f"({' '.join(map(written, tree))})" if isinstance(tree, tuple) else str(tree)


def leaves(tree):
    return [leaf for part in tree for leaf in leaves(part)] if isinstance(tree, tuple) else [tree]


def value(tree, point, carrier):
    """In Lean's arithmetic on a carrier, or with None in ordinary arithmetic."""
    if not isinstance(tree, tuple):
        return point[tree] if isinstance(tree, str) else Fraction(tree)
    a, sign, b = value(tree[0], point, carrier), tree[1], value(tree[2], point, carrier)
    if sign in "+*":
        return a + b if sign == "+" else a * b
    if sign == "-":
        return max(a - b, Fraction(0)) if carrier == "ℕ" else a - b
    if carrier is None:
        return a / b if sign == "/" else a - b * math.floor(a / b)
    if carrier == "ℚ":
        if sign == "%":
            raise NotLean
        return a / b if b else Fraction(0)
    quotient = Fraction(0 if not b else math.floor(a / b) if b > 0 else math.ceil(a / b))
    return quotient if sign == "/" else a - b * quotient


def truth(tree, point, carriers):
    """In Lean's arithmetic, or with no `carriers` in ordinary arithmetic."""
    if tree[0] == "¬":
        return not truth(tree[1], point, carriers)
    left, sign, right = tree
    if sign in RELATIONS:
        # Bare numerals are in ℕ.
        own = carriers and max((carriers.get(one, "ℕ") for one in leaves(tree)), key=ORDER.index)
        return RELATIONS[sign](value(left, point, own), value(right, point, own))
    first = truth(left, point, carriers)
    if sign == "↔":
        return first == truth(right, point, carriers)
    if first == (sign == "∨"):
        return sign != "∧"
    return truth(right, point, carriers)


def holds(formula, point, carriers=None):
    """None where Lean has no meaning for it."""
    try:
        return truth(formula, point, carriers)
    except ZeroDivisionError:
        return False
    except NotLean:
        return None


def points_named(summary):
    texts = re.findall(r"at (x = [-\d/]+(?:, y = [-\d/]+)?)", summary.replace("−", "-"))
    return [{one[0]: Fraction(one[4:]) for one in text.split(", ")} for text in texts]


@pytest.mark.parametrize("has_solver", [True, False])
def test_a_claim_is_refuted_exactly_if_it_fails_in_each_arithmetic(tmp_path, has_solver):
    rng = random.Random(has_solver)
    claims = [random_claim(rng) for _ in range(300)]
    rows = [stating(written(one[0]), one[1], claim_id=f"c{at}") for at, one in enumerate(claims)]
    (tmp_path / LEDGER).write_text(json.dumps({"claims": rows}))
    with nullcontext() if has_solver else without_solver():
        ledger = atlas_lsp.read_ledger(tmp_path)
    kinds = Counter()
    for (formula, domain, carriers, points), found in zip(claims, ledger.claims, strict=True):
        ordinary = [holds(formula, point) for point in points]
        lean = [holds(formula, point, carriers) for point in points]
        about = found.statement, domain, found.search_summary
        if all(ordinary):
            kind, allowed = "ordinary", ["held"]
        elif False in lean:
            is_at_once = (False, False) in zip(ordinary, lean, strict=True)
            kind, allowed = "false at one point" if is_at_once else "false apart", ["refuted"]
        elif all(lean):
            kind, allowed = "Lean", ["held"]
        else:
            # What is known of the other parts may settle it, whatever `%` is on ℚ.
            outcomes = [set(whatever_it_means(formula, point, carriers)) for point in points]
            kind = "unclear"
            allowed = ["not_decided"] + ["refuted"] * ({False} in outcomes)
            allowed += ["held"] * all(one == {True} for one in outcomes)
        kinds[kind] += 1
        assert found.search in allowed, about
        assert ledger.may_use(found.claim_id, domain) is (found.search != "refuted"), about
        if found.search == "held":
            assert re.search(rf"its {len(points)} point", found.search_summary), about
        if found.search == "refuted":
            named = points_named(found.search_summary)
            assert all(point in points for point in named), about
            assert not holds(formula, named[0]) and not holds(formula, named[-1], carriers), about
    assert len(kinds) == 5 and min(kinds.values()) >= 5, kinds


def whatever_it_means(tree, point, carriers):
    """Each truth value that a formula could have in Lean, were `%` on ℚ given some meaning."""
    if tree[0] == "¬":
        return [not one for one in whatever_it_means(tree[1], point, carriers)]
    if tree[1] in RELATIONS:
        known = holds(tree, point, carriers)
        return [True, False] if known is None else [known]
    join = {"∧": operator.and_, "∨": operator.or_, "→": operator.le, "↔": operator.eq}[tree[1]]
    sides = (whatever_it_means(side, point, carriers) for side in tree[::2])
    return [join(a, b) for a, b in product(*sides)]


@pytest.mark.skipif(not LEAN.exists(), reason="Lean is not installed")
def test_the_oracle_agrees_with_lean(tmp_path):
    rng, lines, expected = random.Random(2), [], []
    types = dict(zip(ORDER, ("Nat", "Int", "Rat"), strict=True))
    while len(lines) < 100:
        formula, _, carriers, points = random_claim(rng)
        if "ℚ" not in carriers.values() or "%" not in leaves(formula):
            point = rng.choice(points)
            lets = "".join(
                f"let {one} : {types[its]} := {point[one]}; " for one, its in carriers.items()
            )
            lines.append(f"#eval {lets}decide {written(formula)}")
            expected.append(str(holds(formula, point, carriers)).lower())
    source = tmp_path / "oracle.lean"
    source.write_text("\n".join(["set_option linter.unusedVariables false", *lines]), "utf-8")
    assert subprocess.check_output([LEAN, source], text=True).split() == expected

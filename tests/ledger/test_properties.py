"""Every point that is reported is checked here, by code that shares nothing with the product."""

import re
from fractions import Fraction
from itertools import product
from math import floor

from hypothesis import given, settings
from hypothesis import strategies as st

from atlas_lsp.companions.ledger import containment, counterexamples

CARRIERS = {
    "ℕ": lambda x: x.denominator == 1 and x >= 0,
    "ℤ": lambda x: x.denominator == 1,
    "ℚ": lambda _: True,
    "ℝ": lambda _: True,
}
RELATIONS = {
    "<": lambda a, b: a < b,
    "≤": lambda a, b: a <= b,
    "=": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    ">=": lambda a, b: a >= b,
}
GRID = [*map(Fraction, range(-6, 7)), Fraction(1, 2), Fraction(-7, 3)]


def sums(operators):
    def grown(parts):
        return (
            st.tuples(parts, st.sampled_from(operators), parts)
            | st.tuples(parts, st.just("^"), st.integers(0, 3))
            | st.tuples(st.just("|"), parts, st.just("|"))
        )

    return st.recursive(st.sampled_from("xy") | st.integers(0, 6), grown, max_leaves=4)


def comparisons(operators):
    return st.tuples(sums(operators), st.sampled_from(list(RELATIONS)), sums(operators))


BOUNDS = st.tuples(st.sampled_from("xy"), st.sampled_from(list(RELATIONS)), st.integers(0, 6))
CARRIER = st.sampled_from(list(CARRIERS))
DOMAINS = st.tuples(CARRIER, st.lists(BOUNDS | comparisons("+-*"), max_size=3))


def written(tree):
    if not isinstance(tree, tuple):
        return str(tree)
    text = " ".join(map(written, tree))
    return text if tree[1] in RELATIONS else f"({text})"


def domain_text(domain):
    carrier, clauses = domain
    return ", ".join([f"x, y ∈ {carrier}", *map(written, clauses)])


def value(tree, point, lean=None):
    """In ordinary arithmetic, or else in Lean's on the carrier `lean`."""
    if not isinstance(tree, tuple):
        return point[tree] if tree in point else Fraction(tree)
    if tree[0] == "|":
        return abs(value(tree[1], point, lean))
    a, sign, b = value(tree[0], point, lean), tree[1], value(tree[2], point, lean)
    if sign == "/" and lean and not b:
        return Fraction(0)
    if sign == "/" and lean in ("ℕ", "ℤ"):
        return Fraction(floor(a / b) if b > 0 else -floor(a / -b))
    if sign == "-" and lean == "ℕ":
        return max(a - b, Fraction(0))
    plain = {"+": a.__add__, "-": a.__sub__, "*": a.__mul__, "/": a.__truediv__, "^": a.__pow__}
    return plain[sign](b) if sign in plain else RELATIONS[sign](a, b)


def holds(comparison, point, lean=None):
    try:
        return value(comparison, point, lean)
    except ZeroDivisionError:
        return False


def is_in(domain, point):
    carrier, clauses = domain
    in_carrier = all(map(CARRIERS[carrier], point.values()))
    return in_carrier and all(holds(clause, point) for clause in clauses)


def point_in(message):
    """The rational point that a message gives, if it gives one."""
    number = r"(-?\d+(?:/\d+)?)"
    found = re.search(rf"x = {number}, y = {number}(?:$| is in)", message.replace("−", "-"))
    return found and dict(zip("xy", map(Fraction, found.groups()), strict=True))


def grid():
    return ({"x": x, "y": y} for x, y in product(GRID, GRID))


def search(statement, domain):
    return counterexamples.search(statement, domain_text(domain), is_exhaustive=False)


def test_every_counterexample_is_one():
    confirmed = []

    @given(comparisons("+-*/"), DOMAINS)
    def run(statement, domain):
        found = search(written(statement), domain)
        assert found.result != "not_understood"
        if found.result == "refuted" and (point := point_in(found.summary)):
            assert is_in(domain, point)
            assert not holds(statement, point) and not holds(statement, point, lean=domain[0])
            confirmed.append(point)

    run()
    assert len(confirmed) > 30


def test_every_violating_point_is_one_and_no_accepted_domain_has_one():
    confirmed, accepted = [], []

    @given(DOMAINS, DOMAINS)
    def run(own, target):
        fault = containment.in_full(domain_text(own), domain_text(target)).fault
        if fault is None:
            assert all(is_in(own, point) for point in grid() if is_in(target, point))
            accepted.append(target)
        elif "is empty" in fault:
            assert not any(is_in(target, point) for point in grid())
        elif "is in your domain" in fault and (point := point_in(fault)):
            assert is_in(target, point) and not is_in(own, point)
            confirmed.append(point)

    run()
    assert len(confirmed) > 30 and len(accepted) > 10


LAWS = [
    "{a} + {b} = {b} + {a}",
    "({a} + {b})^2 = {a}^2 + 2 * {a} * {b} + {b}^2",
    "{a} - {b} + {b} = {a}",
    "|{a} + {b}| ≤ |{a}| + |{b}|",
    "2 * {a} * {b} ≤ {a}^2 + {b}^2",
    "{b} ≠ 0 → {a} / {b} * {b} = {a}",
    "{a} < {b} ∨ {b} ≤ {a}",
    "{a} < {b} ↔ ¬ ({b} ≤ {a})",
]


@settings(max_examples=60)
@given(st.sampled_from(LAWS), sums("+-*"), sums("+-*"), DOMAINS)
def test_no_claim_that_is_true_by_construction_is_refuted(law, a, b, domain):
    found = search(law.format(a=written(a), b=written(b)), domain)
    assert found.result in ("held", "no_counterexample", "not_decided")

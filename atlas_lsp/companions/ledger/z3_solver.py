"""Asks z3 for points. Its limit is a count of steps, so every machine gives the same answer."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any

import z3

from atlas_lsp.companions.ledger.domains import Carrier
from atlas_lsp.companions.ledger.encoding import MOST_SOLVER_BITS, Encoder, Formula
from atlas_lsp.companions.ledger.evaluation import Point
from atlas_lsp.companions.ledger.numbers import Number, bits_in, exact, shown
from atlas_lsp.companions.ledger.points import Region
from atlas_lsp.companions.ledger.solver import Answer, SolverReply
from atlas_lsp.companions.ledger.syntax import ClaimTerm

# z3's default choice among its methods goes by the clock, so they are named, each with its limit
# for one question. A step with algebraic numbers can take a thousand times as long as another.
_MOST_STEPS = {"smt": 100_000, "qsat": 50_000, "qfnra-nlsat": 20_000, "nlqsat": 20_000}
# On a curve, the numbers that these two try grow longer at each step, and so does the step.
_MOST_CURVED_STEPS = _MOST_STEPS | {"smt": 30_000, "qsat": 3_000}
# `smt` would turn to algebraic numbers by itself, and then take minutes to reach its limit.
_RATIONALS_ONLY = {"arith.nl.nra": False, "arith.nl.nra_check_assignment": False}
_MOST_STEPS_IN_ALL = 1_000_000
_MOST_DEGREE = 8  # Of an irrational point. Confirming one has no limit of its own.


class Z3Solver:
    """Does a `Solver`'s work with z3, in a z3 context of its own."""

    def __init__(self, region: Region) -> None:
        self._carriers = region.carriers
        self._context = z3.Context()
        self._encoder = Encoder(region.carriers, self._context)
        self._variables = self._encoder.variables
        self._region = self._encoder.region(region.condition)
        self._is_region_exact = self._encoder.is_exact
        self._steps = 0

    def interrupt(self) -> None:
        """Cuts short the question that another thread is asking, whose answer is then worthless."""
        with suppress(z3.Z3Exception):  # That thread's error may be reported here too.
            self._context.interrupt()

    def find(self, conditions: Sequence[ClaimTerm], other_than: Sequence[Point]) -> SolverReply:
        """Looks for a point of the region at which some conditions hold. "no" is certain."""
        # Each point that z3 must avoid can make the next one three times as long.
        if any(bits_in(value) > MOST_SOLVER_BITS for point in other_than for value in point):
            return SolverReply("unknown")
        encode = self._encoder
        wanted = z3.And(self._region, *map(encode.formula, conditions))
        formulas = wanted, *(z3.Not(self._is_at(one)) for one in other_than)
        answer, model = self._check("smt" if encode.has_integers else "qfnra-nlsat", *formulas)
        if answer == "unknown" and encode.has_integers and encode.is_exact:
            answer, model = self._check("qfnra-nlsat", *formulas)
        if answer != "yes":
            return SolverReply(answer)
        values = [model.eval(one, model_completion=True) for one in self._variables.values()]
        pairs = zip(self._carriers.values(), values, strict=True)
        if irrational := [pair for pair in pairs if z3.is_algebraic_value(pair[1])]:
            is_confirmed = (
                encode.is_exact
                and all(carrier is Carrier.REAL for carrier, _ in irrational)
                and prod(len(value.poly()) - 1 for _, value in irrational) <= _MOST_DEGREE
                and z3.is_true(model.eval(wanted, model_completion=True))
            )
            if not is_confirmed:
                return SolverReply("unknown")
        return SolverReply("yes", tuple(map(_value_of, values)))

    def irrational_near(self, point: Point, variable: str) -> Point | None:
        """A point of the region that differs from `point` in one variable, made irrational."""
        place, root = list(self._variables).index(variable), z3.Sqrt(2, self._context)
        choices = [(0, 1), (0, -1)]
        choices += [(point[place], sign * 10**power) for power in (0, 1, 3, 6) for sign in (1, -1)]
        for start, divisor in choices if self._is_region_exact else ():
            values = [self._encoder.number(value, like) for value, like in self._paired(point)]
            values[place] = z3.simplify(self._encoder.number(start, root) + root / divisor)
            pairs = zip(self._variables.values(), values, strict=True)
            if z3.is_true(z3.simplify(z3.substitute(self._region, *pairs))):
                plus, minus = (f"{shown(start)} + ", f"{shown(start)} − ") if start else ("", "−")
                text = f"{plus if divisor > 0 else minus}√2/{abs(divisor)}".removesuffix("/1")
                return (*point[:place], text, *point[place + 1 :])
        return None

    def takes_endless_values(self, variable: str) -> bool:
        """Whether a variable is certain to take infinitely many values, with ℚ read as ℝ."""
        if not self._is_region_exact:
            return False
        own, every = self._variables[variable], list(self._variables.values())
        low, high = z3.FreshConst(own.sort()), z3.FreshConst(own.sort())
        if self._carriers[variable] <= Carrier.INTEGER:
            confined = z3.ForAll(every, z3.Implies(self._region, z3.And(low < own, own < high)))
            return self._check("qsat", confined)[0] == "no"
        others = [one for one in every if one is not own]
        is_taken = z3.Exists(others, self._region) if others else self._region
        filled = z3.ForAll([own], z3.Implies(z3.And(low < own, own < high), is_taken))
        tactic = "qsat" if self._encoder.has_integers else "nlqsat"
        return self._check(tactic, low < high, filled)[0] == "yes"

    def _paired(self, point: Point) -> list[tuple[Number, Formula]]:
        return list(zip(point, self._variables.values(), strict=True))

    def _is_at(self, point: Point) -> Formula:
        same = [one == self._encoder.number(value, one) for value, one in self._paired(point)]
        return z3.And(*same, self._context)

    def _check(self, tactic: str, *formulas: Formula) -> tuple[Answer, Any]:
        if self._steps >= _MOST_STEPS_IN_ALL:
            return "unknown", None
        solver = z3.Then("simplify", tactic, ctx=self._context).solver()
        limits = _MOST_CURVED_STEPS if self._encoder.is_curved else _MOST_STEPS
        solver.set(rlimit=limits[tactic], **(_RATIONALS_ONLY if tactic == "smt" else {}))
        # z3 would otherwise take the process's Ctrl-C for itself, and answer "unknown".
        solver.set(ctrl_c=False)
        solver.add(*formulas)
        try:
            result = solver.check()
        except z3.Z3Exception:  # The method does not take formulas of this kind.
            return "unknown", None
        self._steps = solver.statistics().get_key_value("rlimit count")
        if result == z3.sat:
            return "yes", solver.model()
        return "no" if result == z3.unsat else "unknown", None


def _value_of(value: Any) -> Number | str:
    if not z3.is_algebraic_value(value):
        return exact(value.as_string())
    coefficients = [int(one.as_string()) for one in value.poly()]
    about = value.as_decimal(9).rstrip("?")
    if len(coefficients) == 3 and not coefficients[1]:
        square = Fraction(-coefficients[0], coefficients[2])
        sign = "−" if about.startswith("-") else ""
        return f"{sign}√{square}" if square.denominator == 1 else f"{sign}√({square})"
    summands = [_summand(factor, power) for power, factor in enumerate(coefficients) if factor]
    polynomial = " + ".join(reversed(summands)).replace("+ -", "- ")
    return f"the root of {polynomial} near {about}".replace("-", "−")


def _summand(factor: int, power: int) -> str:
    if not power:
        return str(factor)
    return {1: "", -1: "-"}.get(factor, str(factor)) + (f"t^{power}" if power > 1 else "t")

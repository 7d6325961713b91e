"""The way in to the solver z3, which may not be installed, and which must not take a Ctrl-C.

Python raises `KeyboardInterrupt` in the main thread, in whatever code is running. z3's bindings
would lose it in a destructor, or turn it into an error of their own. So none of their code runs on
the main thread, which waits for it and can be interrupted as usual.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple, Self, TypeVar

if TYPE_CHECKING:
    from atlas_lsp.companions.ledger.evaluation import Point
    from atlas_lsp.companions.ledger.points import Region
    from atlas_lsp.companions.ledger.syntax import ClaimTerm
    from atlas_lsp.companions.ledger.z3_solver import Z3Solver

T = TypeVar("T")

HOW_TO_GET = "In a clone of atlas-lsp, run: pip install '.[lemmas]'"
_WAKE_SECONDS = 0.05  # On Windows, a signal does not end a wait.

Answer = Literal["yes", "no", "unknown"]


class SolverReply(NamedTuple):
    """Whether the solver found a point. The caller must still confirm a rational one.

    An irrational coordinate is given as text, and the solver has confirmed such a point exactly.
    """

    answer: Answer
    point: "Point" = ()


@cache
def is_installed() -> bool:
    """Whether z3 is there and can be loaded. Asking loads it, so ask only for a ledger."""
    try:
        _off_the_main_thread(lambda: import_module("z3").Context)
    except Exception:  # A build whose library will not load raises an error of z3's own.
        return False
    return True


class Solver:
    """Answers questions about one region, within a `with` block. Without z3 it knows no answer."""

    def __init__(self, region: "Region") -> None:
        self._region = region
        self._z3: Z3Solver | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._z3:
            _off_the_main_thread(lambda: setattr(self, "_z3", None))

    def find(self, *conditions: "ClaimTerm", other_than: Sequence["Point"] = ()) -> SolverReply:
        """Looks for a point of the region at which some conditions hold. "no" is certain."""
        return self._ask(lambda z3: z3.find(conditions, other_than)) or SolverReply("unknown")

    def irrational_near(self, point: "Point", variable: str) -> "Point | None":
        """A point of the region that differs from `point` in one variable, made irrational."""
        return self._ask(lambda z3: z3.irrational_near(point, variable))

    def takes_endless_values(self, variable: str) -> bool:
        """Whether a variable is certain to take infinitely many values, with ℚ read as ℝ."""
        return bool(self._ask(lambda z3: z3.takes_endless_values(variable)))

    def _ask(self, question: Callable[["Z3Solver"], T]) -> T | None:
        def work() -> T:
            from atlas_lsp.companions.ledger.z3_solver import Z3Solver

            self._z3 = self._z3 or Z3Solver(self._region)
            return question(self._z3)

        return _off_the_main_thread(work, self._interrupt) if is_installed() else None

    def _interrupt(self) -> None:
        if self._z3:
            self._z3.interrupt()


def _off_the_main_thread(work: Callable[[], T], hurry: Callable[[], None] = lambda: None) -> T:
    """The result of some work. If the wait is interrupted, `hurry` is called until it ends."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    results: list[T] = []
    errors: list[BaseException] = []
    has_ended = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as error:
            errors.append(error)
        has_ended.set()

    thread = threading.Thread(target=run, name="atlas-lsp solver")
    try:
        try:
            thread.start()
        except RuntimeError:  # No thread can be had, as when the interpreter is shutting down.
            run()
        while not has_ended.wait(_WAKE_SECONDS):
            pass
    finally:
        while thread.is_alive() and not has_ended.is_set():
            hurry()
            has_ended.wait(_WAKE_SECONDS)
    if errors:
        raise errors.pop()
    return results[0]

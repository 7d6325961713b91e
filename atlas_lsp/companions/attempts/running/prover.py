"""Tries scripts on the theorems of a sheet, and starts Lean again when one of them ends it."""

import os
import re
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from math import ceil
from typing import Literal, NamedTuple

from atlas_lsp.companions.attempts.running.places import Sheet, SheetTheorem
from atlas_lsp.companions.attempts.running.process import Ended, LeanProcess
from atlas_lsp.companions.attempts.running.toolchain import Setup, Toolchain
from atlas_lsp.errors import AtlasError

Status = Literal["solved", "failed", "out_of_budget", "not_run"]

NO_PARSE = "the script does not parse as one tactic block"
_NATIVE = "it trusts Lean's compiler, through native_decide or bv_decide"
# These index the library on first use. They are run twice, so that their cost leaves that out.
_SEARCHES = re.compile(r"\b(?:(?:exact|apply|rw|try)\?|hint\b)")
_ANSWERS: dict[str, tuple[Status, str | None]] = {
    "solved": ("solved", None),
    "native": ("solved", _NATIVE),
    "error": ("failed", None),
    "over_budget": ("out_of_budget", None),
    "no_parse": ("failed", NO_PARSE),
    "sorry": ("failed", "the proof rests on sorry"),
    "axiom": ("failed", "the proof rests on an axiom that is not allowed"),
    "kernel": ("failed", "the kernel rejects the proof"),
    "other_statement": ("failed", "the script changes what is stated"),
}
_OBSTACLES = {
    "bad_imports": "its imports cannot be loaded: run in a built Lake project that has them",
    "bad_statement": "its statement does not compile: see that it has its imports, or a --header",
    "name_taken": "its imports already declare its name: rename it, or do not import its proof",
    "unsound_statement": "its statement rests on sorry or on an axiom, so nothing can solve it",
}


class Limits(NamedTuple):
    """What one attempt may take. `heartbeats` are in thousands."""

    heartbeats: int
    seconds: float
    megabytes: int

    @property
    def causes(self) -> dict[str, str]:
        """What a row says of an attempt that the clock or the cap on memory ended."""
        return {
            "clock": f"it ran for more than {self.seconds:g} s",
            "memory": f"it took more than {self.megabytes} MB",
        }


class CardResult(NamedTuple):
    """What came of a card on a problem. `unparsed` are those of its scripts that do not parse."""

    status: Status
    cost: int | None = None
    cause: str | None = None
    unparsed: tuple[str, ...] = ()


class _NotRun(Exception):
    """No script can be tried on a theorem. The argument says why."""


class Prover:
    """One job's Lean. Within a sheet, it must be given the theorems in order.

    Attributes:
        errors: For each file, the first line before a theorem at which Lean reports an error.
    """

    def __init__(self, limits: Limits, stop: threading.Event, tidy: ExitStack) -> None:
        self.errors: dict[str, int] = {}
        self._limits = limits
        self._stop = stop
        self._tidy = tidy
        self._process: LeanProcess | None = None
        self._loaded: object = None
        self._is_open = False
        self._theorem: SheetTheorem | None = None
        self._obstacle: str | None = None  # Why that theorem cannot be tried.
        self._dead_end: str | None = None  # Why no further theorem of the sheet can.

    def begin(self, sheet: Sheet, toolchain: Toolchain) -> None:
        """Turns to a sheet. Lean never frees imports, so other imports get another process."""
        self._sheet, self._toolchain = sheet, toolchain
        imports = sheet.imports
        self._setup = toolchain.setup(sheet.path, imports) if sheet.header is None else Setup()
        if (loaded := (toolchain, imports, self._setup)) != self._loaded:
            self.close()
        self._loaded, self._is_open, self._theorem = loaded, False, None
        self._dead_end = self._setup.fault

    def attempt(self, theorem: SheetTheorem, scripts: Sequence[str]) -> CardResult:
        """Tries each script alone until one solves the theorem. The cost is that of all."""
        tried: list[CardResult] = []
        for script in scripts:
            try:
                tried.append(self._try(self._reach(theorem), script))
            except _NotRun as obstacle:
                return CardResult("not_run", cause=obstacle.args[0])
            if tried[-1].status == "solved":
                break
        order = "solved", "out_of_budget", "failed"
        telling = min(tried, key=lambda one: (order.index(one.status), one.cause == NO_PARSE))
        return telling._replace(
            cost=sum(one.cost or 0 for one in tried),
            unparsed=tuple(script for one in tried for script in one.unparsed),
        )

    def _try(self, process: LeanProcess, script: str) -> CardResult:
        budget = self._limits.heartbeats
        request = {"do": "try", "script": script, "budget": budget}
        try:
            if _SEARCHES.search(script):
                process.ask(request, self._limits.seconds)
            reply = process.ask(request, self._limits.seconds)
        except Ended as ended:
            self.close()
            if ended.why == "crash":
                return CardResult("failed", budget, "Lean crashed")
            return CardResult("out_of_budget", budget, self._limits.causes[ended.why])
        status, cause = _ANSWERS[reply["answer"]]
        cost = ceil(reply.get("heartbeats", 0) / 1000)
        return CardResult(status, cost, cause, (script,) if cause == NO_PARSE else ())

    def _reach(self, theorem: SheetTheorem) -> LeanProcess:
        """A Lean that has run the sheet up to a theorem. Raises `_NotRun` if that fails."""
        if not self._dead_end and theorem != self._theorem:
            try:
                self._seek(theorem)
            except Ended as ended:
                self.close()
                how = {"crash": "crashed", "clock": "took too long", "memory": "ran out of memory"}
                where = f"at line {ended.line}" if ended.line else "on the imports"
                self._dead_end = f"Lean {how[ended.why]} {where}, before any script was tried"
        if cause := self._dead_end or self._obstacle:
            raise _NotRun(cause)
        assert self._process
        return self._process

    def _seek(self, theorem: SheetTheorem) -> None:
        sheet, process = self._sheet, self._process or self._start()
        if not self._is_open:
            request = {"do": "open", "text": sheet.text, "path": sheet.path}
            reply = process.ask(
                request | {"module": self._module(), "options": self._setup.options}
            )
            self._dead_end, self._is_open = _OBSTACLES.get(reply["answer"]), True
        if not self._dead_end:
            span = {"name": theorem.name, "stop": theorem.stop}
            reply = process.ask({"do": "seek", "known_as": sheet.known_as} | span)
            self._theorem, self._obstacle = theorem, _OBSTACLES.get(reply["answer"])
            if reply["error_line"]:
                self.errors[sheet.path if sheet.header is None else ""] = reply["error_line"]

    def _module(self) -> list[str]:
        if self._sheet.header is not None or not self._toolchain.is_project:
            return ["_stdin"]  # As plain `lean` has it.
        path = os.path.relpath(self._sheet.path, self._toolchain.folder)
        return os.path.splitext(path)[0].split(os.sep)

    def _start(self) -> LeanProcess:
        toolchain, megabytes = self._toolchain, self._limits.megabytes
        words, environment = toolchain.driver(self._tidy)
        self._process = LeanProcess(words, environment, toolchain.folder, megabytes, self._stop)
        try:
            self._process.ask({"do": "greet"})
        except Ended as ended:
            raise AtlasError(
                f"Lean needs more than {megabytes} MB to start. Raise --memory"
                if ended.why == "memory"
                else f"Lean {toolchain.version} does not start the program that tries the "
                f"scripts. Delete {os.path.dirname(words[-1])}, and try again"
            ) from None
        return self._process

    def close(self) -> None:
        """Ends Lean. The next attempt starts another."""
        if self._process:
            self._process.close()
        self._process, self._is_open, self._theorem = None, False, None

"""Works out which attempts a table lacks, and shares them among jobs."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress

from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.attempts.running.output import Output, Pair
from atlas_lsp.companions.attempts.running.places import Sheet, Unplaced
from atlas_lsp.companions.attempts.running.process import Stopped
from atlas_lsp.companions.attempts.running.prover import CardResult, Limits, Prover
from atlas_lsp.companions.attempts.running.toolchain import (
    Toolchain,
    project_above,
    toolchain_above,
)
from atlas_lsp.companions.attempts.scripts import script_digest, scripts_of
from atlas_lsp.evidence.seal.format import statement_digest
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.load import Workspace


class Batch:
    """Tries some cards on some problems. `seals` has the seal digest for each problem's rows.

    Attributes:
        kept: How many rows of the table were up to date.
        added: How many were written.
        unwritten: The rows that were not run, where the table keeps an earlier verdict.
        unparsed: For each card, its scripts that did not parse somewhere.
        errors: For each file, the first line at which Lean reports an error.
    """

    def __init__(
        self, atlas: Atlas, cards: Sequence[str], seals: Mapping[str, str | None], limits: Limits
    ) -> None:
        self.kept = self.added = 0
        self.unwritten: dict[Pair, Json] = {}
        self.unparsed: dict[str, set[str]] = {}
        self.errors: dict[str, int] = {}
        self._atlas = atlas
        self._seals = seals
        self._limits = limits
        self._scripts = {name: scripts_of(atlas.cards.by_id[name]) for name in cards}
        self._digests = {name: script_digest(atlas.cards.by_id[name]) for name in cards}
        self._toolchains: dict[str, Toolchain] = {}
        self._stamps: dict[str, Json] = {}
        self._due: dict[str, list[str]] = {}
        self._lock = threading.Lock()

    @property
    def lean_versions(self) -> list[str]:
        """The version of each Lean that the problems need."""
        return sorted({toolchain.version for toolchain in self._toolchains.values()})

    def find_lean(self, places: Sequence[Sheet | Unplaced], folder: str, lean: str | None) -> None:
        """Gives each problem its Lean. Raises `AtlasError` if one cannot be used."""
        by_folder: dict[str, Toolchain] = {}
        for place in places:
            path = place.path if isinstance(place, Sheet) else folder
            if path not in self._toolchains:
                beside = path if os.path.isdir(path) else os.path.dirname(path)
                home = project_above(beside, folder, ".") or toolchain_above(beside) or folder
                by_folder[home] = by_folder.get(home) or Toolchain(home, lean)
                self._toolchains[path] = by_folder[home]
            header = place.header if isinstance(place, Sheet) else None
            for problem in problems_of(place):
                self._stamps[problem] = {
                    "statement_digest": statement_digest(self._atlas.problems.by_id[problem]),
                    "budget": self._limits.heartbeats,
                    "lean_version": self._toolchains[path].version,
                    "seal_digest": self._seals[problem],
                }
                if header is not None:
                    digest = hashlib.sha256(header.encode(errors="replace")).hexdigest()
                    self._stamps[problem]["header_digest"] = digest

    def _stamp(self, problem: str, card: str) -> Json:
        """All that a row must say to be up to date."""
        return {"script_digest": self._digests[card]} | self._stamps[problem]

    def _is_done(self, row: Json | None, stamp: Json) -> bool:
        if not row or row["status"] == "not_run":
            return False
        if any(row.get(key) != stamp.get(key) for key in (*stamp, "header_digest")):
            return False
        if row["status"] == "out_of_budget" and row.get("cause"):
            return row["cause"] in self._limits.causes.values()  # Other limits may let it finish.
        return True

    def fill(
        self, table: Output, places: Sequence[Sheet | Unplaced], jobs: int, workspace: Workspace
    ) -> None:
        """Adds the rows that are absent or stale."""
        for problem in self._stamps:
            self._due[problem] = [
                card
                for card in self._scripts
                if not self._is_done(table.rows.get((problem, card)), self._stamp(problem, card))
            ]
        total = sum(map(len, self._due.values()))
        self.kept = len(self._stamps) * len(self._scripts) - total
        sheets = []
        for place in places:
            if isinstance(place, Unplaced):
                for card in self._due[place.problem_id]:
                    self._add(
                        table, place.problem_id, card, CardResult("not_run", cause=place.cause)
                    )
            elif theorems := [one for one in place.theorems if self._due[one.problem_id]]:
                sheets.append(place._replace(theorems=theorems))
        waiting, stop = deque(_shared_out(sheets, jobs)), threading.Event()
        with ExitStack() as tidy, ThreadPoolExecutor(jobs) as pool:
            try:
                provers = [Prover(self._limits, stop, tidy) for _ in range(min(jobs, len(waiting)))]
                running = {pool.submit(self._work, one, waiting, table) for one in provers}
                while running:
                    tried = self.added + len(self.unwritten)
                    workspace.show(f"Tried {tried:,} of {total:,}", tried / total)
                    done, running = wait(running, 0.2, FIRST_EXCEPTION)
                    for job in done:
                        job.result()
            finally:
                stop.set()

    def _work(self, prover: Prover, waiting: deque[Sheet], table: Output) -> None:
        with closing(prover), suppress(Stopped):
            while sheet := self._next(waiting):
                prover.begin(sheet, self._toolchains[sheet.path])
                for theorem in sheet.theorems:
                    for card in self._due[theorem.problem_id]:
                        result = prover.attempt(theorem, self._scripts[card])
                        self._add(table, theorem.problem_id, card, result)
        self.errors |= prover.errors

    def _next(self, waiting: deque[Sheet]) -> Sheet | None:
        with self._lock:
            return waiting.popleft() if waiting else None

    def _add(self, table: Output, problem: str, card: str, result: CardResult) -> None:
        status, cost, cause, unparsed = result
        row = {"problem_id": problem, "strategy_id": card, "solved": status == "solved"}
        row |= {"cost": cost, "status": status} | ({"cause": cause} if cause else {})
        row |= self._stamp(problem, card)
        # A forgotten --header or `lake build` would otherwise wipe out hours of work at once.
        earlier = table.rows.get((problem, card), row)
        is_same = all(earlier.get(key) == row[key] for key in ("statement_digest", "script_digest"))
        is_spared = is_same and status == "not_run" and earlier["status"] != "not_run"
        if not is_spared:
            table.add(row)
        with self._lock:
            if is_spared:
                self.unwritten[problem, card] = row
            else:
                self.added += 1
            if unparsed:
                self.unparsed.setdefault(card, set()).update(unparsed)


def problems_of(place: Sheet | Unplaced) -> list[str]:
    """The ids of the problems that are tried in a place."""
    if isinstance(place, Unplaced):
        return [place.problem_id]
    return [theorem.problem_id for theorem in place.theorems]


def _shared_out(sheets: list[Sheet], jobs: int) -> list[Sheet]:
    """Halves the longest sheets until each job has one, and sorts them by their imports."""
    while 0 < len(sheets) < jobs:
        sheets.sort(key=lambda sheet: len(sheet.theorems))
        theorems = sheets[-1].theorems
        if not (half := len(theorems) // 2):
            break
        sheets[-1:] = [
            sheets[-1]._replace(theorems=one) for one in (theorems[:half], theorems[half:])
        ]
    return sorted(sheets, key=lambda sheet: sheet.imports)

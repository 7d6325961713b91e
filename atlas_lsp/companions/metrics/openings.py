"""Reads the tactic that each provider's proof of a theorem opened with, for a hover."""

import os
from functools import lru_cache
from typing import NamedTuple

from atlas_lsp.companions.metrics.configuration import read_configuration
from atlas_lsp.companions.metrics.files import find, read_log, runs_in
from atlas_lsp.companions.metrics.logs import WILD_TYPE, solution_in

_HISTORY = f"{WILD_TYPE}_history.json"


class Opening(NamedTuple):
    """The first tactic of one provider's wild-type solution."""

    provider: str | None
    tactic: str | None  # None if the search found no proof.
    blocked: tuple[str, ...]  # The tactics that the run did not allow.


def openings(folder: str, theorem: str) -> list[Opening]:
    """How each provider's proof of a theorem opened. It reads no tree or trace, to be quick."""
    found: list[Opening] = []
    # The name is a problem's id, which must not lead out of the run.
    if os.path.basename(theorem) != theorem or theorem.startswith("."):
        return found
    try:
        for run in runs_in(folder):
            logs = os.path.join(run.folder, theorem)
            comparison = read_log(logs, f"{WILD_TYPE}_comparison.json")
            solved = comparison.optional("solved", bool) if comparison else None
            path = find(logs, _HISTORY)
            tactic = _first_tactic(logs, os.stat(path).st_mtime_ns) if path else None
            if solved is False or (path and not tactic and not solved):
                found.append(Opening(run.provider, tactic=None, blocked=()))
            elif tactic:
                found.append(Opening(run.provider, tactic, read_configuration(run).blocked))
    except (OSError, ValueError):
        pass  # The id is no name that a folder could have.
    return found


@lru_cache(maxsize=1024)
def _first_tactic(folder: str, _modified: int) -> str | None:
    """The first tactic of the wild type's solution. `_modified` is there for the cache's key."""
    history = read_log(folder, _HISTORY)
    return steps[0].tactic if history and (steps := solution_in(history)) else None

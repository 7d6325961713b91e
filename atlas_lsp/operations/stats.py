"""`stats`: an atlas's misses, ties and cards that never win."""

import os

from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.tuning.statistics import StatsResult, statistics


@operation
def stats(path: AnyPath = ".") -> StatsResult:
    """The figures of one atlas, whatever `check` would find in it."""
    return statistics(current_workspace().to_score(os.fspath(path)).snapshot)

"""`metrics`: measures the logs of a proof search, and compares its proofs with an atlas."""

import math
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec

from atlas_lsp.companions.metrics.picture import Pictures
from atlas_lsp.companions.metrics.results import MetricsResult
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, path_of

_GED_SECONDS = 5.0


@operation
def metrics(
    run: AnyPath, *, atlas: AnyPath | None = None, ged_seconds: float = _GED_SECONDS
) -> MetricsResult:
    """Measures the attractors and the efficiency of the searches logged in the folder `run`.

    With `atlas`, it also tells whether each proof opened with a tactic of the selected card.
    `ged_seconds` is the time allowed for each graph edit distance. A log that cannot be read is
    listed in the result's `errors`. Raises `AtlasError` if the folder has no logs at all.
    """
    return measure(run, atlas, ged_seconds, with_pictures=False)[0]


def measure(
    run: AnyPath,
    atlas: AnyPath | None = None,
    ged_seconds: float = _GED_SECONDS,
    *,
    with_pictures: bool,
) -> tuple[MetricsResult, list[Pictures]]:
    """The result before it is masked, and each theorem's search trees, which only a page draws."""
    if not (isinstance(ged_seconds, int | float) and 0 <= ged_seconds < math.inf):
        raise AtlasError(f"--ged-seconds must be a number, 0 or more, not {ged_seconds!r}")
    if not (find_spec("networkx") and find_spec("scipy")):
        raise AtlasError(
            "metrics needs networkx and SciPy, which are in the extra atlas-lsp[metrics]. "
            "In a clone of atlas-lsp, run: pip install '.[metrics]'"
        )
    from atlas_lsp.companions.metrics.measure import measure_run  # It needs that extra.

    workspace, folder = current_workspace(), path_of("RUN", run)
    snapshot = None if atlas is None else workspace.to_score(path_of("--atlas", atlas)).snapshot
    workspace.settings(folder)  # The policy where the logs are masks the result too.
    workspace.met_token = True  # Any name or tactic in the logs may hold one.
    try:
        return measure_run(folder, snapshot, workspace, ged_seconds, with_pictures=with_pictures)
    except BrokenExecutor:
        raise AtlasError(
            "a worker process was killed or could not start, perhaps for lack of memory. "
            "Free some memory, and try again"
        ) from None

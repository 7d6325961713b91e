"""Reads how runs ended, so that the logs of an interrupted run are not taken for a whole one."""

from dataclasses import replace

from atlas_lsp.companions.metrics.files import LogError, Run, find, read_log
from atlas_lsp.companions.metrics.results import Ending

_STATUS, _SUMMARY = "run_status.json", "summary.json"
# Any other status, such as that of a run still going, may mean that logs are missing.
_FINISHED = ("completed", "complete", "finished", "succeeded", "success", "done", "ok")


def records_its_ending(folder: str) -> bool:
    """Whether a folder says how a run ended. One that crashed at once may hold nothing else."""
    return bool(find(folder, _STATUS) or find(folder, _SUMMARY))


def read_endings(
    runs: list[Run], theorems: list[tuple[Run, str]]
) -> tuple[list[Ending], list[LogError]]:
    """How each run ended, and the errors in the files that tell it.

    Where the folder above the providers tells how the whole ended, that comes first.
    """
    with_logs = {run for run, _ in theorems}
    parts = [(run, run in with_logs) for run in runs]
    above = runs[0].folders[0]
    if runs[0].provider and records_its_ending(above):
        parts.insert(0, (Run(above, None), bool(theorems)))

    errors: list[LogError] = []
    return [_ending(run, errors, has_logs=has_logs) for run, has_logs in parts], errors


def _ending(run: Run, errors: list[LogError], *, has_logs: bool) -> Ending:
    """How one run ended. A file that cannot be read is added to `errors`."""
    status, partial, crashed, earlier_errors = None, None, set(), len(errors)
    try:
        if recorded := read_log(run.folder, _STATUS):
            status = recorded.optional("status", str)
            partial = None if (flag := recorded.get("partial_results")) is None else bool(flag)
    except LogError as error:
        errors.append(error)
    try:
        if summary := read_log(run.folder, _SUMMARY):
            what = "the name of each crashed theorem"
            crashed = {one.string("name", what) for one in summary.parts("crashed")}
    except LogError as error:
        errors.append(error)
    names, unreadable = tuple(sorted(crashed)), len(errors) > earlier_errors
    return _judged(Ending(run.provider, None, status, partial, names, has_logs, unreadable))


def without_crashes_of(withheld: set[str], ending: Ending) -> Ending:
    """The ending as if these theorems had not crashed, so that even `complete` tells nothing."""
    crashed = tuple(name for name in ending.crashed if name not in withheld)
    return _judged(replace(ending, crashed=crashed))


def _judged(ending: Ending) -> Ending:
    """The ending with `complete` worked out from its other fields."""
    unfinished = ending.status is not None and ending.status.lower() not in _FINISHED
    if unfinished or ending.partial_results or ending.crashed or not ending.has_logs:
        return replace(ending, complete=False)
    return replace(ending, complete=None if ending.status is None or ending.unreadable else True)

"""Reads how runs ended, so that the remains of one are not taken for the whole."""

from collections import Counter

from atlas_lsp.companions.metrics.files import FieldReader, Run, find, read_object
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.results import Ending

_STATUS, _SUMMARY = "run_status.json", "summary.json"


def records_its_ending(folder: str) -> bool:
    """Whether a folder says how a run ended. One that crashed at once may hold nothing else."""
    return bool(find(folder, _STATUS) or find(folder, _SUMMARY))


def read_endings(
    runs: list[Run], theorems: list[tuple[Run, str]]
) -> tuple[list[Ending], list[LogError]]:
    """How each run ended, and the errors in the files that tell it.

    Where the folder above the providers tells how the whole ended, that comes first.
    """
    counts = Counter(run for run, _ in theorems)
    parts = [(run, counts[run]) for run in runs]
    above = runs[0].folders[0]
    if runs[0].provider and records_its_ending(above):
        parts.insert(0, (Run(above, None), len(theorems)))

    endings, errors = [], []
    for run, its_theorems in parts:
        ending = Ending(run.provider, its_theorems)
        for name, add_to in (_STATUS, _with_status), (_SUMMARY, _with_crashes):
            try:
                if path := find(run.folder, name):
                    ending = add_to(ending, path)
            except LogError as error:
                errors.append(error)
                ending = ending._replace(unreadable=True)
        endings.append(ending)
    return endings, errors


def _with_status(ending: Ending, path: str) -> Ending:
    recorded, fields = read_object(path), FieldReader(path)
    partial = recorded.get("partial_results")
    return ending._replace(
        status=fields.optional(recorded, "status", str),
        partial=None if partial is None else bool(partial),
    )


def _with_crashes(ending: Ending, path: str) -> Ending:
    fields = FieldReader(path)
    crashed = fields.mappings(read_object(path), "crashed")
    names = {fields.require(one.get("name"), str, "the name of each of crashed") for one in crashed}
    return ending._replace(crashed=tuple(sorted(names)))

"""Analyses one folder under its settings, for the command line, the server and the library."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from atlas_lsp.analysis.analyse import NO_ANSWERS, analyse, read_contents, read_linked
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.context import Answers, Contents, Settings
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.inputs import Buffers, Inputs, Recorder
from atlas_lsp.workspace.settings import SettingsError, is_excluded, settings_for


class Examined(NamedTuple):
    """The analysis of a folder, and what it read. Broken settings give a `failure` instead."""

    folder: str  # With no link in it.
    inputs: Inputs
    snapshot: Snapshot | None
    failure: SettingsError | None = None
    excluded: bool = False


def examine(
    folder: str,
    disk: Disk,
    buffers: Buffers,
    earlier: Snapshot | None = None,
    answers: Answers = NO_ANSWERS,
    top: str | None = None,
) -> Examined:
    """Reads and analyses a folder, whose path has no link in it. For `top`, see `is_excluded`."""
    return _examined(folder, disk, buffers, top, partial(analyse, earlier=earlier, answers=answers))


def examine_alone(
    folder: str, disk: Disk, buffers: Buffers, earlier: Snapshot | None = None
) -> Examined:
    """Analyses an atlas's own files, and reads none of those that they point to."""

    def work(contents: Contents, settings: Settings) -> Snapshot:
        return analyse(Contents(contents.files), settings, earlier)

    return _examined(folder, disk, buffers, None, work)


def examine_inputs(folder: str, disk: Disk, top: str | None) -> Examined:
    """Finds out what an analysis of a folder would read. It runs no check, and has no snapshot."""
    return _examined(folder, disk, {}, top, read_linked)


def _examined(
    folder: str,
    disk: Disk,
    buffers: Buffers,
    top: str | None,
    work: Callable[[Contents, Settings], Snapshot | None],
) -> Examined:
    recorder = Recorder(disk, buffers)
    source = AtlasFolder(folder, recorder)
    contents = read_contents(source)
    excluded = is_excluded(folder, recorder, top)
    try:
        settings = settings_for(folder, recorder)
    except SettingsError as error:
        return Examined(folder, source.inputs(), None, error.with_traceback(None), excluded)
    snapshot = work(contents, settings)
    return Examined(folder, source.inputs(), snapshot, None, excluded)

"""Analyses one folder under its settings, for the command line, the server and the library."""

from typing import NamedTuple

from atlas_lsp.analysis.analyse import NO_ANSWERS, analyse, read_contents
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.context import Answers, Contents, Settings
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.inputs import Buffers, Inputs, Recorder
from atlas_lsp.workspace.settings import SettingsError, is_excluded, settings_for


class FolderReading(NamedTuple):
    """All that an analysis of a folder needs from disk, or the error in its settings."""

    inputs: Inputs
    found: tuple[Contents, Settings] | SettingsError
    excluded: bool = False


class Examined(NamedTuple):
    """The analysis of a folder, and what it read. Broken settings give a `failure` instead."""

    folder: str  # With no link in it.
    inputs: Inputs
    snapshot: Snapshot | None
    failure: SettingsError | None = None
    excluded: bool = False


def read_folder(folder: str, disk: Disk, buffers: Buffers, top: str | None = None) -> FolderReading:
    """Reads a folder's settings and files, and parses no record. For `top`, see `is_excluded`."""
    recorder = Recorder(disk, buffers)
    source = AtlasFolder(folder, recorder)
    contents = read_contents(source)
    excluded = is_excluded(folder, recorder, top)
    try:
        settings = settings_for(folder, recorder)
    except SettingsError as error:
        return FolderReading(source.inputs(), error.with_traceback(None), excluded)
    return FolderReading(source.inputs(), (contents, settings), excluded)


def examine(
    folder: str,
    disk: Disk,
    buffers: Buffers,
    earlier: Snapshot | None = None,
    answers: Answers = NO_ANSWERS,
    top: str | None = None,
) -> Examined:
    """Reads and analyses a folder, whose path has no link in it."""
    inputs, found, excluded = read_folder(folder, disk, buffers, top)
    if isinstance(found, SettingsError):
        return Examined(folder, inputs, None, found, excluded)
    return Examined(folder, inputs, analyse(*found, earlier, answers), None, excluded)

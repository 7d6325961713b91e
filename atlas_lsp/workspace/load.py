"""From paths on disk to snapshots, for one-off callers."""

import os
from collections.abc import Iterable

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import INPUTS
from atlas_lsp.workspace.discovery import find_atlases
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.report import CheckedAtlas
from atlas_lsp.workspace.settings import is_excluded, settings_for


def load(folder: str, *, to_score: bool = False) -> Snapshot:
    disk = Disk()
    real = os.path.realpath(folder)
    snapshot = analyse(AtlasFolder(real, disk), settings_for(real, disk))
    if not snapshot.files:
        raise AtlasError(f"the atlas in {folder} vanished while it was being read")
    if to_score:
        require_lists(folder, snapshot)
    return snapshot


def require_lists(folder: str, snapshot: Snapshot) -> None:
    """Without its three lists an atlas would look empty, and it is not."""
    for layout in INPUTS:
        document = snapshot.documents.get(layout.file)
        if document is None or not document.has_list:
            causes = [f for f in snapshot.findings if f.file == layout.file]
            first = CheckedAtlas(folder, snapshot).locate((causes or snapshot.findings)[0])
            raise AtlasError(f"the atlas cannot be scored: {first.position}: {first.message}")


def atlases_to_check(paths: Iterable[str], *, force_exclude: bool = False) -> list[str]:
    """`exclude` spares an atlas that is named outright, unless it is forced."""
    disk = Disk()
    paths = list(paths)
    named = {os.path.abspath(p if os.path.isdir(p) else os.path.dirname(p)) for p in paths}
    folders = [
        folder
        for folder in find_atlases(paths)
        if (folder in named and not force_exclude)
        or not is_excluded(os.path.realpath(folder), disk)
    ]
    if not folders and not force_exclude:
        raise AtlasError(f"every atlas at or below {', '.join(paths)} is excluded by the settings")
    return folders

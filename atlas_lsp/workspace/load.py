"""From paths on disk to snapshots, for one-off callers."""

import os
from collections.abc import Sequence

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import INPUTS
from atlas_lsp.workspace.discovery import ancestors, find_atlases, is_atlas, walk
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.report import CheckedAtlas
from atlas_lsp.workspace.settings import POLICY_FILE, SETTINGS_FILES, is_excluded, settings_for


def load(folder: str, *, to_score: bool = False) -> Snapshot:
    disk = Disk()
    real = os.path.realpath(folder)
    snapshot = analyse(AtlasFolder(real, disk), settings_for(real, disk))
    if not snapshot.files:
        raise AtlasError(f"the atlas in {folder} vanished while it was being read")
    if to_score:
        require_lists(folder, snapshot)
    return snapshot


def require_lists(folder: str, snapshot: Snapshot, name: str = "the atlas") -> None:
    """Without its three lists an atlas would look empty, and it is not."""
    for layout in INPUTS:
        document = snapshot.documents.get(layout.file)
        if document is None or not document.has_list:
            causes = [f for f in snapshot.findings if f.file == layout.file]
            first = CheckedAtlas(folder, snapshot).locate((causes or snapshot.findings)[0])
            raise AtlasError(f"{name} cannot be scored: {first.position}: {first.message}")


def atlases_to_check(paths: Sequence[str]) -> list[str]:
    """`exclude` spares an atlas that is named outright."""
    named = {
        os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path)) for path in paths
    }
    disk = Disk()
    folders = [
        f for f in find_atlases(paths) if f in named or not is_excluded(os.path.realpath(f), disk)
    ]
    if not folders:
        raise AtlasError(f"every atlas at or below {', '.join(paths)} is excluded by the settings")
    return folders


def atlases_touched(changed: Sequence[str]) -> list[str]:
    """The atlases that changed files belong to or configure, less the excluded ones."""
    found: dict[str, str] = {}
    for path in map(os.path.abspath, changed):
        folder = os.path.dirname(path)
        nearest = next(filter(is_atlas, ancestors(path)), None)
        touched = [nearest] if nearest else []
        if os.path.basename(path) in SETTINGS_FILES:
            touched += walk(folder)
        elif path.endswith(os.sep + POLICY_FILE):
            touched += walk(os.path.dirname(folder))
        found |= {os.path.realpath(atlas): atlas for atlas in touched}
    disk = Disk()
    return sorted(folder for real, folder in found.items() if not is_excluded(real, disk))

"""From paths on disk to snapshots, for one-off callers."""

import os
from collections.abc import Sequence

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.scores import Json, masked
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import INPUTS, LEDGER
from atlas_lsp.lemmas import judge
from atlas_lsp.rules.base import Severity
from atlas_lsp.rules.files import FILE_MISSING
from atlas_lsp.source.record import Layout
from atlas_lsp.workspace.discovery import ancestors, atlas_of, find_atlases, is_atlas, walk
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.report import CheckedAtlas
from atlas_lsp.workspace.settings import (
    POLICY_FILE,
    SETTINGS_FILES,
    is_excluded,
    settings_for,
    shown_path,
)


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
    for layout in INPUTS:
        _require_list(folder, snapshot, layout, f"{name} cannot be scored")


def _require_list(folder: str, snapshot: Snapshot, layout: Layout, failure: str) -> None:
    """Without its list a file would look empty, and it is not."""
    document = snapshot.documents.get(layout.file)
    if document and document.has_list:
        return
    for finding in snapshot.findings:
        if finding.file == layout.file and finding.rule is not FILE_MISSING:
            first = CheckedAtlas(folder, snapshot).locate(finding)
            raise AtlasError(f"{failure}: {first.position}: {first.message}")
    raise AtlasError(f"{failure}: there is no {layout.file} in {shown_path(folder)}")


def ledger_report(path: str, binding_only: bool) -> Json:
    """In file order. Of an id defined twice, the last definition at the first position."""
    snapshot = load(folder := atlas_of(path, holding=LEDGER.file))
    _require_list(folder, snapshot, LEDGER, "the ledger cannot be read")
    ledger = snapshot.atlas.ledger
    verdicts = filter(None, map(judge, ledger.by_id.values()))
    report = {
        "claims": [verdict.to_json() for verdict in verdicts if verdict.binds or not binding_only],
        "error_count": snapshot.most_urgent(LEDGER.file, 0)[1][Severity.error],
    }
    return masked(report, snapshot)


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

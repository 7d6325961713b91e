"""Plans the fixes of a check in memory, and writes them."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Safety
from atlas_lsp.text.display import count, printable
from atlas_lsp.text.edits import Edit
from atlas_lsp.workspace.fixing import Fixer
from atlas_lsp.workspace.load import Workspace, require_unchanged
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import CheckedAtlas
from atlas_lsp.workspace.writing import write_together


class FileChange(NamedTuple):
    """The edits to one file, with its atlas before and after them. `name` is its name there."""

    path: str
    name: str
    old: Snapshot
    new: Snapshot
    edits: list[Edit]


class FixPlan:
    """The fixes to some atlases, made in memory."""

    def __init__(self, atlases: list[CheckedAtlas], workspace: Workspace, *, unsafe: bool) -> None:
        self._atlases = {atlas.examined.folder: atlas for atlas in atlases}
        self._workspace = workspace
        self._fixer = Fixer([atlas.examined for atlas in atlases], workspace.disk, {})
        most = Safety.unsafe if unsafe else Safety.safe
        self._fixer.fix(list(self._atlases), most, lambda _: True)

    def notes(self, *, applied: bool) -> Iterator[str]:
        """How many fixes there are, and where some were left out."""
        yield f"{count(self._fixer.fixes, 'fix', 'fixes')} {'applied' if applied else 'to apply'}."
        for folder, name in self._fixer.contested.values():
            yield (
                f"A fix to {printable(self._atlases[folder].path_of(name))} was left out, since it "
                "would not suit another atlas that reads that file."
            )

    def write(self) -> list[CheckedAtlas]:
        """Writes the fixed files, and gives the atlases as they are on disk afterwards."""
        edits = self._fixer.edits
        touched = [a for a in self._atlases.values() if a.examined.inputs.include(edits.keys())]
        for atlas in touched:
            require_unchanged(atlas.examined, "fixed")
        write_together(
            {
                os.path.join(self._atlases[folder].folder, name): self._fixer.snapshot(folder)
                .files[name]
                .data
                for folder, name, _ in edits.values()
            }
        )
        for key in edits:
            self._workspace.disk.forget(key)
        return [
            self._workspace.check(atlas.folder, self._fixer.snapshot(folder))
            if atlas in touched
            else atlas
            for folder, atlas in self._atlases.items()
        ]

    def changes(self) -> Iterator[FileChange]:
        """Each file that the fixes change."""
        for folder, name, edits in sorted(self._fixer.edits.values()):
            atlas = self._atlases[folder]
            path = os.path.join(atlas.folder, name)
            # No tool patches through a link.
            shown = shown_path(os.path.realpath(path) if os.path.islink(path) else path)
            yield FileChange(shown, name, atlas.snapshot, self._fixer.snapshot(folder), edits)

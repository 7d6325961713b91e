"""`--check --fix`: plans the fixes of a run, and previews or writes them."""

import difflib
import os
import re
from collections.abc import Iterator

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.policy import WITHHELD
from atlas_lsp.cli.frames import secrets
from atlas_lsp.engine.findings import Safety
from atlas_lsp.source.display import count, printable
from atlas_lsp.source.lines import LINE_BREAK, Lines
from atlas_lsp.workspace.disk import write_together
from atlas_lsp.workspace.fixing import Fixer
from atlas_lsp.workspace.load import Workspace, require_unchanged
from atlas_lsp.workspace.report import CheckedAtlas

_RECORDS_AT_ONCE = 100  # difflib is quadratic, so a long file is compared in pieces.


class Plan:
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
                f"A fix to {printable(self._atlases[folder].paths[name])} was left out, since it "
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

    def preview(self) -> str:
        """The fixes as a unified diff."""
        return "".join(
            line
            for folder, name, _ in sorted(self._fixer.edits.values())
            for line in _diff(self._atlases[folder], self._fixer.snapshot(folder), name)
        )


def _diff(atlas: CheckedAtlas, fixed: Snapshot, name: str) -> Iterator[str]:
    path = printable(atlas.paths[name])
    yield f"--- {path}\n+++ {path}\n"
    (old, old_cuts), (new, new_cuts) = _shown(atlas.snapshot, name), _shown(fixed, name)
    if len(old_cuts) != len(new_cuts):
        old_cuts, new_cuts = [0, len(old)], [0, len(new)]
    for piece in range(len(old_cuts) - 1):
        old_start, old_end = old_cuts[piece : piece + 2]
        new_start, new_end = new_cuts[piece : piece + 2]
        before, after = old[old_start:old_end], new[new_start:new_end]
        for line in list(difflib.unified_diff(before, after, lineterm=""))[2:]:
            if hunk := re.fullmatch(r"@@ -(\d+)(,\d+|) \+(\d+)(,\d+|) @@", line):
                old_line, new_line = int(hunk[1]) + old_start, int(hunk[3]) + new_start
                line = f"@@ -{old_line}{hunk[2]} +{new_line}{hunk[4]} @@"
            yield "\t".join(map(printable, line.split("\t"))) + "\n"


def _shown(snapshot: Snapshot, name: str) -> tuple[list[str], list[int]]:
    """A file's lines with its leaks blanked out, and the lines at which to cut it into pieces."""
    document = snapshot.documents[name]
    text, pieces, at = document.text, [], 0
    for start, end in sorted(secrets(document, snapshot.settings.policy, 0, len(text))):
        if end > at:
            start = max(start, at)
            pieces += [text[at:start], re.sub(r"[^\r\n]+", WITHHELD, text[start:end])]
            at = end
    lines = LINE_BREAK.split("".join([*pieces, text[at:]]).rstrip("\r\n"))
    position = Lines(text).position
    starts = document.starts[_RECORDS_AT_ONCE:-1:_RECORDS_AT_ONCE]
    return lines, [0, *(position(start)[0] for start in starts), len(lines)]

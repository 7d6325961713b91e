"""`--check --fix`, and its preview."""

import difflib
import os
import re
from collections.abc import Iterator

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.policy import WITHHELD
from atlas_lsp.cli.frames import secrets
from atlas_lsp.ide.fixes import Fixed, fix_all
from atlas_lsp.rules.base import Safety
from atlas_lsp.source.display import printable
from atlas_lsp.source.lines import Lines
from atlas_lsp.workspace.disk import Disk, write_atomically
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.report import CheckedAtlas

_BREAK = re.compile(r"\r\n?|\n")
_RECORDS_AT_ONCE = 100  # difflib is quadratic, so a long file is compared in pieces.


def plan(atlas: CheckedAtlas, unsafe: bool) -> Fixed:
    folder = AtlasFolder(os.path.realpath(atlas.folder), Disk())
    return fix_all(folder, atlas.snapshot, Safety.unsafe if unsafe else Safety.safe, lambda _: True)


def write(atlas: CheckedAtlas, fixed: Fixed) -> None:
    """A fix rests on all of the atlas, so nothing is written if any of it has changed."""
    if not fixed.edits:
        return
    copies = {copy.name for copy in atlas.snapshot.companions.sources.leaks}
    for name in atlas.snapshot.files.keys() - (copies - fixed.edits.keys()):
        now = Disk().read(os.path.join(atlas.folder, name))
        if now is None or now.data != atlas.snapshot.files[name].data:
            raise AtlasError(f"{atlas.path(name)} changed since it was read, so nothing was fixed")
    for name in fixed.edits:
        data = atlas.snapshot.files[name].encode(fixed.snapshot.files[name].text)
        write_atomically(os.path.join(atlas.folder, name), data)


def preview(atlas: CheckedAtlas, fixed: Fixed) -> Iterator[str]:
    for name in sorted(fixed.edits):
        path = printable(atlas.path(name))
        yield f"--- {path}\n+++ {path}\n"
        (old, old_cuts), (new, new_cuts) = (
            _shown(atlas.snapshot, name),
            _shown(fixed.snapshot, name),
        )
        if len(old_cuts) != len(new_cuts):
            old_cuts, new_cuts = [0, len(old)], [0, len(new)]
        for piece in range(len(old_cuts) - 1):
            (a, b), (c, d) = old_cuts[piece : piece + 2], new_cuts[piece : piece + 2]
            for line in list(difflib.unified_diff(old[a:b], new[c:d], lineterm=""))[2:]:
                if hunk := re.fullmatch(r"@@ -(\d+)(,\d+|) \+(\d+)(,\d+|) @@", line):
                    line = f"@@ -{int(hunk[1]) + a}{hunk[2]} +{int(hunk[3]) + c}{hunk[4]} @@"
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
    lines = _BREAK.split("".join([*pieces, text[at:]]).rstrip("\r\n"))
    position = Lines(text).position
    starts = document.starts[_RECORDS_AT_ONCE:-1:_RECORDS_AT_ONCE]
    return lines, [0, *(position(start)[0] for start in starts), len(lines)]

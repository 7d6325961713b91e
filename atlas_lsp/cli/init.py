"""`atlas-lsp init`: starts a small atlas."""

import os
import shlex
from argparse import Namespace
from importlib.resources import files

from atlas_lsp.atlas.files import REQUIRED, TAG_RULES
from atlas_lsp.cli.console import Console
from atlas_lsp.text.display import printable
from atlas_lsp.text.file import decode
from atlas_lsp.workspace.disk import still_holds
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.writing import locked, write_together


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Writes the starter files, unless one of them is already there. Gives exit status 0."""
    folder = arguments.folder
    paths = {kind.file: os.path.join(folder, kind.file) for kind in (*REQUIRED, TAG_RULES)}
    starter = files("atlas_lsp.cli") / "starter"
    wanted = {path: (starter / name).read_bytes() for name, path in paths.items()}
    with locked(folder, tell=console.note) as completed:
        # If the write that has just been completed was an `init`, nothing is left to do.
        if not (completed and all(still_holds(p, decode(data)) for p, data in wanted.items())):
            for path in filter(os.path.lexists, wanted):
                raise AtlasError(f"{path} is already there, so nothing was written")
            write_together(wanted)
    shown = printable(shlex.quote(folder))
    console.line(f"Wrote {', '.join(paths)}. Next:\n")
    console.line(f"  atlas-lsp score {shown} --case open_gauss_sum\n  atlas-lsp --check {shown}")
    console.line(f"\nTo set every tag by hand, with no Lean statements, delete {TAG_RULES.file}.")
    return 0

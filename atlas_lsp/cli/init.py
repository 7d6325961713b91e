"""`atlas-lsp init`: starts a small atlas."""

import os
import shlex
from argparse import Namespace
from importlib.resources import files

from atlas_lsp.atlas.files import REQUIRED
from atlas_lsp.cli.console import Console
from atlas_lsp.source.display import printable
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.writing import write_together


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Writes the starter files, unless one of them is already there. Gives exit status 0."""
    folder = arguments.folder
    paths = {kind.file: os.path.join(folder, kind.file) for kind in REQUIRED}
    for path in filter(os.path.lexists, paths.values()):
        raise AtlasError(f"{path} is already there, so nothing was written")
    starter = files("atlas_lsp.cli") / "starter"
    write_together({path: (starter / name).read_bytes() for name, path in paths.items()})
    shown = printable(shlex.quote(folder))
    console.line(f"Wrote {', '.join(paths)}. Next:\n")
    console.line(f"  atlas-lsp score {shown} --case open_gauss_sum\n  atlas-lsp --check {shown}")
    return 0

"""`atlas-lsp init`."""

import os
import shlex
from argparse import Namespace
from importlib.resources import files

from atlas_lsp.atlas.files import INPUTS
from atlas_lsp.source.display import printable
from atlas_lsp.workspace.errors import AtlasError


def run(arguments: Namespace) -> int:
    folder = arguments.folder
    paths = {layout.file: os.path.join(folder, layout.file) for layout in INPUTS}
    for path in filter(os.path.lexists, paths.values()):
        raise AtlasError(f"{path} is already there, so nothing was written")
    os.makedirs(folder, exist_ok=True)
    for name, path in paths.items():
        with open(path, "xb") as file:
            file.write((files("atlas_lsp.cli") / "starter" / name).read_bytes())
    shown = printable(shlex.quote(folder))
    print(f"Wrote {', '.join(paths)}. Next:\n")
    print(f"  atlas-lsp score {shown} --case open_gauss_sum\n  atlas-lsp --check {shown}")
    return 0

"""`init`: starts a small atlas."""

import os
from dataclasses import dataclass
from importlib.resources import files

from atlas_lsp.atlas.files import REQUIRED, TAG_RULES
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation, path_of
from atlas_lsp.text.file import decode
from atlas_lsp.workspace.disk import still_holds
from atlas_lsp.workspace.writing import locked, write_together


@dataclass(frozen=True, slots=True)
class InitResult:
    """What `init` gives: the names of the files that it wrote."""

    written: tuple[str, ...]


@operation
def init(path: AnyPath) -> InitResult:
    """Writes a small atlas into a folder. Raises `AtlasError` if one of its files is there."""
    folder, names = path_of("DIR", path), tuple(kind.file for kind in (*REQUIRED, TAG_RULES))
    starter = files(__package__) / "init_files"
    wanted = {os.path.join(folder, name): (starter / name).read_bytes() for name in names}
    with locked(folder, tell=current_workspace().tell) as completed:
        # If the write that has just been completed was an `init`, nothing is left to do.
        if not (completed and all(still_holds(p, decode(data)) for p, data in wanted.items())):
            for present in filter(os.path.lexists, wanted):
                raise AtlasError(
                    f"{present} is already there, so nothing was written. Name a new folder"
                )
            write_together(wanted)
    return InitResult(names)

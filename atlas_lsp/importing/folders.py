"""Which files of a folder of sources are read."""

from collections.abc import Sequence

from atlas_lsp.workspace.trees import is_outside_source


def is_lean(path: str) -> bool:
    """Whether a file is a Lean file, by its name."""
    return path.lower().endswith(".lean")


def taken_from_folder(paths: Sequence[str], *, with_rows: bool | None = None) -> list[str]:
    """The Lean files, and then any files of rows. By default those count only with no Lean file."""
    lean = list(filter(is_lean, paths))
    if with_rows is None:
        with_rows = not lean
    if not with_rows:
        return lean
    return lean + [path for path in paths if is_outside_source(path) and not is_lean(path)]

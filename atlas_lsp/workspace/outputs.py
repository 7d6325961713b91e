"""Keeps a report from being written over a file that is an input."""

import os
from collections.abc import Iterable

from atlas_lsp.atlas.files import KIND_OF_FILE, MARKERS
from atlas_lsp.errors import AtlasError
from atlas_lsp.workspace.paths import shown_path


def require_no_input(output: str, inputs: Iterable[str]) -> None:
    """Raises `AtlasError` if `output` is one of `inputs`, or is a file of any atlas.

    Files are compared, and not their names, since links and letter case give one file many names.
    """
    if any(map(_has_an_atlas_name, (output, os.path.realpath(output)))):
        raise AtlasError(
            f"{output} is the name of an atlas's file, so nothing was written there. "
            "Name another file for the output"
        )
    if not os.path.isfile(output):
        return
    for path in inputs:
        if _is_same_file(output, path):
            shown = shown_path(path)
            what = "is" if shown == shown_path(output) else f"is the same file as {shown}, which is"
            raise AtlasError(
                f"{output} {what} an input of this command, so nothing was written. "
                "Name another file for the output"
            )


def _has_an_atlas_name(path: str) -> bool:
    folder, name = os.path.split(path)
    return name in KIND_OF_FILE or (name.casefold() in KIND_OF_FILE and _ignores_case(folder))


def _ignores_case(folder: str) -> bool:
    """Whether a folder is an atlas in which names that differ by letter case are one file."""
    return any(
        _is_same_file(os.path.join(folder, name), os.path.join(folder, name.upper()))
        for name in MARKERS
    )


def _is_same_file(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except (OSError, ValueError):
        return False

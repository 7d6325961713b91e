"""How a feature lets findings point into files that are not the atlas's own."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from atlas_lsp.engine.context import Context
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File


class LinkedFile(NamedTuple):
    """A file that findings may be in, by its path from the atlas. It has a `document` if JSON.

    A file that `is_source` is where statements come from, and is no part of the atlas.
    """

    name: str
    file: File
    document: Document | None = None
    is_source: bool = False


# Each lists one feature's files. It must read every file that the feature's checks read, since
# `--changed` runs only the linkers to learn what an atlas depends on.
LINKERS: list[Callable[[Context], Iterable[LinkedFile]]] = []

"""How a feature makes other files into inputs of an analysis, and lets findings point into them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from atlas_lsp.atlas.linked import Reference
from atlas_lsp.engine.context import Context
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind


class LinkedFile(NamedTuple):
    """A file that findings may be in, by its path from the atlas. It has a `document` if JSON."""

    name: str
    file: File
    document: Document | None = None


class Linker(NamedTuple):
    """One kind of link.

    Attributes:
        references: The paths that the atlas's own files give. Each is read before the analysis.
        files: The referenced files that the snapshot should hold, so that findings can be in them.
    """

    references: Callable[[Mapping[FileKind[Any], File]], Iterable[Reference]]
    files: Callable[[Context], Iterable[LinkedFile]]


LINKERS: list[Linker] = []

"""Hooks by which a companion's module `editor` adds to hovers, symbols and completion."""

from collections.abc import Callable, Iterable
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.context import Context
from atlas_lsp.ide.cursor import Cursor
from atlas_lsp.ide.page import Page
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json

# Each adds to the end of a hover what it has to say of the place.
HOVER_PARTS: list[Callable[[Page, Snapshot, Cursor], None]] = []
# For a kind of file, the words beside one of its entries in a list of symbols.
CAPTIONS: dict[FileKind[Any], Callable[[Any], str]] = {}
# For a category of name, each name that completion offers, with the words beside it.
NAMES: dict[str, Callable[[Context], Iterable[tuple[str, str]]]] = {}
# For a kind of file: given a record so far and a path, the right values of the object there.
RIGHT_VALUES: dict[FileKind[Any], Callable[[Context, Any, Path], Json]] = {}

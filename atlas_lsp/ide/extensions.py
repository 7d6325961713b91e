"""Hooks by which a companion's module `editor` adds to hovers, lenses, the board and the like."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.engine.context import Context
from atlas_lsp.ide.cursor import Cursor
from atlas_lsp.ide.page import Page
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json

if TYPE_CHECKING:
    from atlas_lsp.ide.board import Board

# Each may add paragraphs to the end of any hover.
HOVER_PARTS: list[Callable[[Page, Snapshot, Cursor], None]] = []
# Each adds to a hover on a case, or on its theorem.
CASE_PARTS: list[Callable[[Page, Snapshot, Case], None]] = []
# Each gives, for some cases, more words for the lenses of their theorems.
LENS_PARTS: list[Callable[[Snapshot, Sequence[Case]], Mapping[Case, str]]] = []
# Each adds to a board, given the cases of its rows.
BOARD_PARTS: list[Callable[["Board", Snapshot, Sequence[Case]], None]] = []
# For a kind of file, the words beside one of its entries in a list of symbols.
CAPTIONS: dict[FileKind[Any], Callable[[Any], str]] = {}
# For a category of name, each name that completion offers, with the words beside it.
NAMES: dict[str, Callable[[Context], Iterable[tuple[str, str]]]] = {}
# For a kind of file: given a record so far and a path, the recomputed values of the object there.
RIGHT_VALUES: dict[FileKind[Any], Callable[[Context, Any, Path], Json]] = {}

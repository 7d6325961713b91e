"""`board`: the score board of an atlas, as one page."""

import os
from dataclasses import dataclass

import atlas_lsp.companions.attempts.editor  # noqa: F401  (It adds to the board.)
from atlas_lsp.ide import board as drawing
from atlas_lsp.operations.calling import AnyPath, current_workspace, operation
from atlas_lsp.pages import board_page


@dataclass(frozen=True, slots=True)
class BoardResult:
    """What `board` gives: a whole HTML page, which loads nothing from elsewhere."""

    html: str


@operation
def board(path: AnyPath = ".") -> BoardResult:
    """Draws the score board of one atlas."""
    workspace = current_workspace()
    atlas = workspace.to_score(os.fspath(path))
    workspace.require_output_is_no_input(filter(None, [atlas.snapshot.settings.attempts]))
    html = board_page(
        drawing.board(atlas.snapshot, os.path.basename(os.path.abspath(atlas.folder)))
    )
    return BoardResult(workspace.mask().markup(html))

"""`atlas-lsp board`: writes the score board as one HTML file."""

import os
from argparse import Namespace

from atlas_lsp.cli.console import Console
from atlas_lsp.ide.board import board
from atlas_lsp.pages import board_page
from atlas_lsp.workspace.load import Workspace


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Scores one atlas and writes its board. Gives exit status 0."""
    with console.progress("Drawing the board"):
        atlas = workspace.to_score(arguments.path)
        html = board_page(board(atlas.snapshot, os.path.basename(atlas.folder)))
    console.markup(html, arguments.output)
    return 0

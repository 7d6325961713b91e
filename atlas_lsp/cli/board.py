"""`atlas-lsp board`."""

import os
from argparse import Namespace

from atlas_lsp.cli.terminal import emit, progress
from atlas_lsp.ide.board import board
from atlas_lsp.pages import board_page
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import load


def run(arguments: Namespace) -> int:
    with progress("Drawing the board"):
        folder = atlas_of(arguments.path)
        html = board_page(board(load(folder, to_score=True), os.path.basename(folder)))
    emit(html, arguments.output)
    return 0

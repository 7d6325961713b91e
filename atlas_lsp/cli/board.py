"""`atlas-lsp board`: writes the score board as one HTML file."""

from argparse import Namespace

from atlas_lsp.cli.console import Console
from atlas_lsp.operations.board import board


def run(arguments: Namespace, console: Console) -> int:
    """Scores one atlas and writes its board. Gives exit status 0."""
    with console.progress("Drawing the board"):
        result = board(arguments.path)
    console.markup(result.html, arguments.output)
    return 0

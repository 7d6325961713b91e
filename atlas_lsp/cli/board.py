"""`atlas-lsp board`: writes the score board as one HTML file."""

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.operations.board import board


def run(call: Call, console: Console) -> int:
    """Scores one atlas and writes its board. Gives exit status 0."""
    with console.progress("Drawing the board"):
        result = board(**call.options)
    console.markup(result.html)
    return 0

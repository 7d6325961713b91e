"""`atlas-lsp init`: starts a small atlas."""

import shlex

from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.operations.init import init
from atlas_lsp.text.display import printable


def run(call: Call, console: Console) -> int:
    """Writes the starter files, unless one of them is already there. Gives exit status 0."""
    written = init(**call.options).written
    shown = printable(shlex.quote(call.options["path"]))
    console.line(f"Wrote {', '.join(written)}. Next:\n")
    console.line(f"  atlas-lsp score {shown} --case open_gauss_sum\n  atlas-lsp --check {shown}")
    console.line(f"\nTo set every tag by hand, with no Lean statements, delete {TAG_RULES.file}.")
    return 0

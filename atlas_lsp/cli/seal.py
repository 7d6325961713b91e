"""`atlas-lsp seal`: prints the digest of a new seal, or why there is none."""

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.operations.seal import seal


def run(call: Call, console: Console) -> int:
    """Runs the command. The exit status is 1 if findings barred the seal."""
    with console.progress("Checking"):
        result = seal(**call.options)
    if call.format == "json":
        console.report(result)
    elif result.digest is None:
        console.error(result.message)
    else:
        # The digest is alone on standard output, for a script to take.
        next_step = "Commit that file before the search, and publish its digest:"
        console.note("\n".join([result.message, *result.cautions, next_step]))
        console.line(result.digest)
    return int(result.digest is None)

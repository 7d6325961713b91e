"""`atlas-lsp declare`: says which cases had their outcome written into them."""

from collections.abc import Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.evidence.disclosure import UNTRUSTED
from atlas_lsp.operations.declare import DeclareResult, declare
from atlas_lsp.text.display import count, quote


def run(call: Call, console: Console) -> int:
    """Runs the command. The exit status is 1 if a case could not be declared."""
    with console.progress("Declaring"):
        result = declare(**call.options)
    console.report(result, _lines(result))
    return int(bool(result.skipped))


def _lines(result: DeclareResult) -> Iterator[str]:
    for case in result.skipped:
        yield f"Case {quote(case.case_id or '?')} was not declared: {case.reason}."
    if not result.trusted:
        yield UNTRUSTED
    if result.stale_problems:
        cure = "--check --fix --unsafe-fixes refreshes the tags, and then the declarations"
        yield f"The tags of {count(result.stale_problems, 'problem')} are stale: {cure}."
    declared, rest = count(len(result.declared), "case"), len(result.skipped)
    left_out = f", {rest:,} left out" if rest else ""
    yield f"{declared} declared, {len(result.unchanged):,} already correct{left_out}."

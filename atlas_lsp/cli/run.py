"""`atlas-lsp run` and `run-strategy-bundle`: write the reference scorer's records."""

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.operations.run import record_text, run_strategy_bundle
from atlas_lsp.operations.run import run as write_records
from atlas_lsp.text.display import count, printable


def run(call: Call, console: Console) -> int:
    """Writes the records, even of a blocked atlas. Gives exit status 1 if it is blocked."""
    write = run_strategy_bundle if call.options.pop("bundle", False) else write_records
    with console.progress("Scoring and writing records"):
        result = write(**call.options)
    tell = console.note if result.card else console.line
    for one in result.errors:
        start = one.range.start
        tell(f"{printable(one.path)}:{start.line}:{start.column}: {one.code} {one.message}")
    if result.card:
        console.json(record_text(result.card))
    else:
        written = f"{count(len(result.written), 'record')} to {printable(call.options['out'])}"
        console.line(f"{result.status}: wrote {written}")
    return int(bool(result.errors))

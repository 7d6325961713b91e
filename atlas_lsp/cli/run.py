"""`atlas-lsp run` and `run-strategy-bundle`: write the reference scorer's records."""

from argparse import Namespace

from atlas_lsp.cli.console import Console
from atlas_lsp.operations.run import record_text, run_strategy_bundle
from atlas_lsp.operations.run import run as write_records
from atlas_lsp.text.display import count, printable


def run(arguments: Namespace, console: Console) -> int:
    """Writes the records, even of a blocked atlas. Gives exit status 1 if it is blocked."""
    write = run_strategy_bundle if arguments.bundle else write_records
    with console.progress("Scoring and writing records"):
        result = write(arguments.input, arguments.out, card=arguments.card)
    tell = console.note if arguments.card else console.line
    for one in result.errors:
        start = one.range.start
        tell(f"{printable(one.path)}:{start.line}:{start.column}: {one.code} {one.message}")
    if result.card:
        console.json(record_text(result.card))
    else:
        written = f"{count(len(result.written), 'record')} to {printable(arguments.out)}"
        console.line(f"{result.status}: wrote {written}")
    return int(bool(result.errors))

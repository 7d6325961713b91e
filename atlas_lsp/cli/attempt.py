"""`atlas-lsp attempt`: says what Lean made of the cards, and what to do next."""

import shlex
from collections.abc import Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import table
from atlas_lsp.operations.attempt import AttemptResult, attempt
from atlas_lsp.text.display import count, listing, printable, quote


def run(call: Call, console: Console) -> int:
    """Runs the command. The exit status is 1 if a problem could not be tried."""
    with console.progress("Reading the atlas"):
        result = attempt(**call.options)
    console.report(result, _account(result, call.options["path"]))
    return int(bool(result.not_run))


def _account(result: AttemptResult, atlas: str) -> Iterator[str]:
    solving = sorted(result.solved_by_card.items(), key=lambda one: -one[1])
    if cards := [(printable(name), f"{number:,}") for name, number in solving if number]:
        yield table([("CARD", "SOLVES"), *cards], right=[1])
        yield ""
    for one in result.not_run:
        yield f"Not run: {listing(map(quote, one.problem_ids), 3)}: {one.cause}."
    yield from map(printable, result.notes)
    statuses = (f"{number:,} {name.replace('_', ' ')}" for name, number in result.statuses.items())
    yield (
        f"Solved by some card: {result.solved_problems:,} of "
        f"{count(result.problem_count, 'problem')}. "
        f"Attempts: {', '.join(statuses)}."
    )
    output = printable(shlex.quote(result.output))
    yield f"{count(result.written, 'row')} written to {output}, and {result.kept:,} kept."
    if sum(result.statuses.values()) > result.statuses["not_run"]:
        yield f"Next: atlas-lsp evaluate {printable(shlex.quote(atlas))} --attempts {output}"

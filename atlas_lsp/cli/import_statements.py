"""`atlas-lsp import`: says what came into an atlas, what did not, and what to do next."""

import shlex
from collections.abc import Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.operations.import_statements import ImportResult, import_statements
from atlas_lsp.text.display import count, listing, printable, quote


def run(call: Call, console: Console) -> int:
    """Runs the command. The exit status is 1 if a theorem was skipped."""
    with console.progress("Reading the atlas"):
        result = import_statements(**call.options)
    is_dry = "dry_run" in call.options
    if "detach" in call.options:
        ending = "to remove. Nothing was written." if is_dry else "removed. The atlas stands alone."
        lines = [f"{count(len(result.detached), 'link')} {ending}"]
    elif result.written:
        lines = [*_account(result), *_next_steps(call.options["into"])]
    else:
        nothing = "This was a dry run, so nothing" if is_dry else "Nothing"
        lines = [*_account(result), f"{nothing} was written."]
    console.report(result, lines)
    return int(bool(result.skipped))


def _account(result: ImportResult) -> Iterator[str]:
    yield from map(str, result.skipped)
    yield from result.notes
    if result.updated:
        yield f"Updated {listing(map(quote, result.updated))}."
    if result.pruned:
        yield f"Deleted {listing(map(quote, result.pruned))}."
    splits = result.added_by_split
    shares = [f"{printable(split or 'no split')} {number:,}" for split, number in splits.items()]
    among = f" ({listing(shares)})" if any(splits) else ""
    merged = f"{len(result.merged):,} merged, " if result.merged else ""
    merged += f"{len(result.pruned):,} deleted, " if result.pruned else ""
    not_read = f", {count(len(result.not_read), 'file')} not read" if result.not_read else ""
    yield (
        f"{count(len(result.added), 'problem')} added{among}, {len(result.updated):,} updated, "
        f"{len(result.unchanged):,} unchanged, {merged}{len(result.skipped):,} skipped{not_read}."
    )


def _next_steps(atlas: str) -> Iterator[str]:
    folder = printable(shlex.quote(atlas))
    steps = {
        f"score {folder}": "see what each problem selects",
        f"declare {folder}": "record those selections, so that a change shows",
        f"--check {folder}": "recompute it all from the statements",
        f"attempt {folder} --output tried.csv": "let Lean try each card",
    }
    yield "\nNext:"
    width = max(map(len, steps))
    yield from (f"  atlas-lsp {step:<{width}}  # {why}" for step, why in steps.items())

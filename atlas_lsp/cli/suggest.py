"""`atlas-lsp suggest`: shows the forecast, and a line for each edit."""

from collections.abc import Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.companions.attempts.suggesting.results import SuggestedEdit, SuggestResult
from atlas_lsp.evidence.disclosure import UNTRUSTED
from atlas_lsp.operations.suggest import suggest
from atlas_lsp.text.display import count, printable, quote


def run(call: Call, console: Console) -> int:
    """Runs the command. To have nothing to propose is no failure."""
    with console.progress("Reading"):
        result = suggest(**call.options)
    console.report(result, _lines(result))
    return 0


def _lines(result: SuggestResult) -> Iterator[str]:
    yield result.headline
    if not result.trusted:
        yield UNTRUSTED
    if result.out_of_fold:
        kept = "whole source files" if result.folds == "files" else "cases"
        rows = {
            f"Best single card, {quote(result.best_single_id or '')}": result.best_single_solved,
            "Today's atlas": result.today.solved,
            f"Suggested, out of fold (folds of {kept})": result.out_of_fold.solved,
        }
        if result.in_sample:
            rows["Suggested, on the cases that it learnt from"] = result.in_sample.solved
        rows["Best possible"] = result.solvable
        yield f"\nSolved at the first try, of {count(result.case_count, 'open case')}:"
        yield from (f"  {label:{max(map(len, rows))}}  {n:7,}" for label, n in rows.items())
    if result.edits:
        yield "The forecast is for more problems like these. On another subject, expect far less."
        yield "\nEach edit, with the first tries that it wins and loses after those above it:"
        yield from map(_line, result.edits)
    if result.notes:
        yield "\n" + "\n".join(result.notes)
    if result.edits:
        rules = len({edit.tag for edit in result.edits if edit.rule})
        edits = count(len(result.edits), "edit")
        edits += f", with {count(rules, 'new rule')}" if rules else ""
        yield (
            f"\nApplied {edits}. Tags and declarations are refreshed."
            if result.applied
            else f"\n{edits}. Nothing was written: --apply does that."
        )


def _line(edit: SuggestedEdit) -> str:
    figures = f"+{edit.wins:,} −{edit.losses:,}"
    if edit.wins <= edit.losses and edit.tries_saved > 0:
        figures += f", saves {count(edit.tries_saved, 'try', 'tries')}"
    example = f", as in {printable(edit.example)}" if edit.example else ""
    return f"  {edit.summary}: {figures}{example}"

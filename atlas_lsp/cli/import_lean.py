"""`atlas-lsp import`: brings Lean statements into an atlas, with their derived tags."""

import os
import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from functools import partial

from atlas_lsp.cli.console import Console
from atlas_lsp.importing.plan import Plan, Target
from atlas_lsp.importing.reading import Reading, read_sources, under_split
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.text.display import count, listing, printable, quote
from atlas_lsp.workspace.load import Workspace, require_unchanged
from atlas_lsp.workspace.writing import locked, write_together


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Runs the command. The exit status is 1 if a theorem was skipped."""
    to_lock = [] if arguments.dry_run else [arguments.into]
    with (
        console.progress("Reading the atlas") as activity,
        locked(*to_lock, tell=console.note, starts_over=True),
    ):
        target = Target(arguments.into, workspace)
        keywords, columns = arguments.keywords or THEOREMS, dict(arguments.columns or ())
        show = partial(setattr, activity, "text")
        reading = read_sources(arguments.sources, keywords, columns, target.policy, show)
        if arguments.split:
            reading = under_split(reading, arguments.split, target.held_out)
        activity.text = f"Tagging {count(len(reading.theorems), 'statement')}"
        plan = target.plan(reading.theorems)
        if plan.files and not arguments.dry_run:
            activity.text = "Writing the atlas"
            require_unchanged(target.as_found, "imported")
            files = plan.files.items()
            write_together({os.path.join(arguments.into, name): file.data for name, file in files})
    skipped = [*reading.skipped, *plan.refused]
    lines = [f"{place}: skipped: {reason}" for place, reason in skipped]
    console.line("\n".join([*lines, *_account(reading, plan, len(skipped), arguments)]))
    return int(bool(skipped))


def _account(reading: Reading, plan: Plan, skipped: int, arguments: Namespace) -> Iterator[str]:
    """What was done, and what to do next."""
    added = [one for one in plan.problems if not one.existing]
    updated = [one.id for one in plan.problems if one.existing and not one.is_unchanged]
    for one in added:
        if one.id != one.theorem.name:
            yield f"{one.theorem.place}: the name is taken, so this theorem is {quote(one.id)}"
    yield from (*reading.notes, *plan.notes)
    if plan.merged:
        twins = listing(f"{quote(one.id)} at {one.place}" for one in plan.merged)
        yield f"Merged with a theorem of the same name, statement and meaning: {twins}."
    if updated:
        yield f"Updated {listing(map(quote, updated))}."
    splits = Counter(one.theorem.split for one in added)
    shares = [f"{printable(split or 'no split')} {number:,}" for split, number in splits.items()]
    among = f" ({listing(shares)})" if any(splits) else ""
    unchanged = len(plan.problems) - len(added) - len(updated)
    merged = f"{len(plan.merged):,} merged, " if plan.merged else ""
    not_read = f", {count(len(reading.not_read), 'file')} not read" if reading.not_read else ""
    yield (
        f"{count(len(added), 'problem')} added{among}, {len(updated):,} updated, "
        f"{unchanged:,} unchanged, {merged}{skipped:,} skipped{not_read}."
    )
    if arguments.dry_run:
        yield "This was a dry run, so nothing was written."
    elif not plan.files:
        yield "Nothing was written."
    else:
        folder = printable(shlex.quote(arguments.into))
        steps = {
            f"score {folder}": "see what each problem selects",
            f"declare {folder}": "record those selections, so that a change to them shows",
            f"--check {folder}": "recompute it all from the statements",
        }
        yield "\nNext:"
        width = max(map(len, steps))
        yield from (f"  atlas-lsp {step:<{width}}  # {why}" for step, why in steps.items())

"""`atlas-lsp import`: brings Lean statements into an atlas, with their derived tags."""

import os
import shlex
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator

from atlas_lsp.atlas.policy import Policy
from atlas_lsp.cli.console import Activity, Console
from atlas_lsp.importing.plan import Plan, Target
from atlas_lsp.importing.sources import Found, Skipped, files_in, read_source
from atlas_lsp.lean.declarations import THEOREMS
from atlas_lsp.source.display import count, listing, printable, quote, series
from atlas_lsp.workspace.errors import AtlasError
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
        read = list(_read(arguments, target.policy, activity))
        theorems = [one for one in read if isinstance(one, Found)]
        activity.text = f"Tagging {count(len(theorems), 'statement')}"
        plan = target.plan(theorems) if theorems else Plan({}, [], [])
        if plan.files and not arguments.dry_run:
            activity.text = "Writing the atlas"
            require_unchanged(target.as_found, "imported")
            files = plan.files.items()
            write_together({os.path.join(arguments.into, name): file.data for name, file in files})
    skipped = [one for one in read if isinstance(one, Skipped)]
    lines = [f"{place}: skipped: {reason}" for place, reason in skipped]
    console.line("\n".join([*lines, *_account(plan, len(skipped), arguments)]))
    return int(bool(skipped))


def _read(arguments: Namespace, policy: Policy, activity: Activity) -> Iterator[Found | Skipped]:
    """All that the sources hold. Raises `AtlasError` if one of them holds nothing."""
    files, keywords = files_in(arguments.sources), arguments.keywords or THEOREMS
    yields: Counter[str] = Counter()
    for number, file in enumerate(files, 1):
        for one in read_source(file, keywords):
            yields[file.source] += 1
            activity.text = (
                f"Reading file {number:,} of {len(files):,}: {yields.total():,} theorems"
            )
            if isinstance(one, Skipped):
                yield one
            elif policy.find(f"{one.name} {one.statement.text} {one.split}"):
                yield Skipped(one.place, "the theorem holds a forbidden token")
            else:
                yield one._replace(split=arguments.split or one.split)
    for file in files:
        if not yields[file.source]:
            wanted = series([quote(word) for word in keywords], "or")
            raise AtlasError(
                f"{file.source} has no theorem: no row, and nothing that starts with {wanted}"
            )


def _account(plan: Plan, skipped: int, arguments: Namespace) -> Iterator[str]:
    """What was done, and what to do next."""
    added = [one for one in plan.problems if not one.existing]
    updated = [one.id for one in plan.problems if one.existing and not one.is_unchanged]
    for one in added:
        if one.id != one.theorem.name:
            yield f"{one.theorem.place}: the name is taken, so this theorem is {quote(one.id)}"
    yield from plan.notes
    if updated:
        yield f"Updated the statement of {listing(map(quote, updated))}."
    splits = Counter(one.theorem.split for one in added)
    shares = [f"{printable(split or 'no split')} {number:,}" for split, number in splits.items()]
    among = f" ({listing(shares)})" if any(splits) else ""
    unchanged = len(plan.problems) - len(added) - len(updated)
    yield (
        f"{count(len(added), 'problem')} added{among}, {len(updated):,} updated, "
        f"{unchanged:,} unchanged, {skipped:,} skipped."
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

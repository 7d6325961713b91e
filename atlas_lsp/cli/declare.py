"""`atlas-lsp declare`: writes each case's recomputed outcome into it."""

import os
from argparse import Namespace

from atlas_lsp.atlas.declarations import agrees, recomputed
from atlas_lsp.atlas.files import CASES
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.score import find_case
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.ide.fixes import edits_of
from atlas_lsp.rules.tags import TAGS_STALE
from atlas_lsp.text.display import count, quote
from atlas_lsp.text.edits import Assign, Edit, apply
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.load import Workspace, require_unchanged
from atlas_lsp.workspace.writing import locked, write_together


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Runs the command. The exit status is 1 if a case could not be declared."""
    folder = atlas_of(arguments.path)
    with console.progress("Declaring"), locked(folder, tell=console.note):
        checked = workspace.to_score(folder)
        snapshot, atlas = checked.snapshot, checked.snapshot.atlas
        only = None if arguments.case is None else find_case(snapshot, arguments.case)
        edits: list[Edit] = []
        written, right, lines = 0, 0, []
        for case, outcome in zip(atlas.cases.entries, snapshot.outcomes, strict=True):
            if only not in (None, case):
                continue
            values = recomputed(outcome).items() if outcome else ()
            wrong = {
                field: value for field, value in values if not agrees(case.fields.get(field), value)
            }
            if outcome and not wrong:
                right += 1
            elif outcome and (own := edits_of(snapshot, case.record, Assign((), wrong))):
                edits += own
                written += 1
            else:
                reason = "that would repeat a leak" if outcome else atlas.why_unscored(case)
                lines.append(f"Case {quote(case.id or '?')} was not declared: {reason}.")
        if edits:
            require_unchanged(checked.examined, "declared")
            file = snapshot.files[CASES.file]
            data = file.with_text(apply(file.text, edits)).data
            write_together({os.path.join(checked.folder, CASES.file): data})

    left_out = len(lines)
    if snapshot.leaks:
        lines.append(f"Untrusted: {UNTRUSTED}")
    if stale := snapshot.counts[TAGS_STALE]:
        cure = "--check --fix --unsafe-fixes brings the tags in step, and then the declarations"
        lines.append(f"The tags of {count(stale, 'problem')} are stale: {cure}.")
    rest = f", {left_out:,} left out" if left_out else ""
    lines.append(f"{count(written, 'case')} declared, {right:,} right already{rest}.")
    console.line("\n".join(lines))
    return int(bool(left_out))

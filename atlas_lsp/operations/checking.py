"""Checks some atlases, and on request fixes them.

`check` builds its result from this. The command line calls this directly, since it shows only some
of a large atlas's findings, and need not work out a message and a position for the others.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.text.display import printable
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import CheckedAtlas, Report

if TYPE_CHECKING:  # A plain check loads no code that writes.
    from atlas_lsp.operations.fixing import FixPlan


class Checked(NamedTuple):
    """The report on some atlases, after any fixes that were written, and the plan of the fixes."""

    report: Report
    plan: "FixPlan | None"


def check_atlases(
    paths: Sequence[str],
    *,
    changed: bool,
    strict: bool,
    fix: bool,
    unsafe_fixes: bool,
    diff: bool = False,
) -> Checked:
    """Checks the atlases. With `diff`, fixes are planned and not written."""
    workspace = current_workspace()
    folders = (workspace.atlases_touched if changed else workspace.atlases_below)(paths)
    if not (fix or diff):
        return Checked(Report(_each(folders), strict=strict), None)
    from atlas_lsp.operations.fixing import FixPlan
    from atlas_lsp.workspace.writing import locked

    with locked(*([] if diff else folders), tell=workspace.tell):
        atlases = _each(folders)
        workspace.activity = "Fixing"
        plan = FixPlan(atlases, workspace, unsafe=unsafe_fixes)
        if not diff:
            workspace.require_output_is_no_input()
            atlases = plan.write()
    return Checked(Report(atlases, strict=strict), plan)


def _each(folders: list[str]) -> list[CheckedAtlas]:
    workspace, atlases = current_workspace(), []
    for number, folder in enumerate(folders, 1):
        workspace.activity = f"Checking {number}/{len(folders)}: {printable(shown_path(folder))}"
        atlases.append(workspace.check(folder))
    return atlases

"""`atlas-lsp --check`: checks, and on request fixes, some atlases."""

import sys
from argparse import Namespace
from contextlib import ExitStack

from atlas_lsp.cli import text
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.text.display import printable
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import Report

# The process ends without freeing what is here, which takes a fortieth of a large check.
_KEPT: list[Report] = []


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Checks the atlases, fixes them if asked to, and reports. Gives 1 if they are blocked."""
    form = "diff" if arguments.diff else arguments.format
    fixing = arguments.fix or arguments.diff
    notes: list[str] = []
    output, paint = "", Paint(to_terminal=arguments.output is None)
    with console.progress("Looking for atlases") as status, ExitStack() as locks:
        find = workspace.atlases_touched if arguments.changed else workspace.atlases_below
        folders, atlases = find(arguments.paths or ["."]), []
        if fixing and not arguments.diff:
            from atlas_lsp.workspace.writing import locked  # A plain check loads no writer.

            locks.enter_context(locked(*folders, tell=console.note))
        for number, folder in enumerate(folders, 1):
            status.text = f"Checking {number}/{len(folders)}: {printable(shown_path(folder))}"
            atlases.append(workspace.check(folder))
        if fixing:
            from atlas_lsp.cli import fix

            status.text = "Fixing"
            plan = fix.Plan(atlases, workspace, unsafe=arguments.unsafe_fixes)
            notes += plan.notes(applied=not arguments.diff)
            if arguments.diff:
                output = plan.preview(to_terminal=sys.stdout.isatty() and not arguments.output)
            else:
                console.refuse_to_overwrite(arguments.output)
                atlases = plan.write()
        status.text = "Writing the report"
        report = Report(atlases, strict=arguments.strict)
        _KEPT.append(report)
        output = output if arguments.diff else _render(report, form, paint)

    if not arguments.unsafe_fixes and (fixing or form == "text"):
        notes += text.fix_advice(report, safe=not fixing)
    notes += [*text.seals(report), *text.policies(report)]
    if form == "text":
        output += "".join(f"{line}\n" for line in [*notes, text.summary(report, paint)])
    write = {"json": console.fixed_json, "sarif": console.fixed_json, "junit": console.markup}
    write.get(form, console.text)(output, arguments.output)
    if arguments.output or (form != "text" and (fixing or form in ("concise", "github"))):
        summary = text.summary(report, Paint(to_terminal=sys.stderr.isatty()))
        console.note("\n".join([*notes, summary]))
    if form == "sarif":
        from atlas_lsp.cli.ci.sarif import cut_note

        if note := cut_note(report):
            console.note(note)
    return int(report.blocked)


def _render(report: Report, form: str, paint: Paint) -> str:
    if form == "json":
        from atlas_lsp.cli.findings_json import findings_json

        return findings_json(report)
    if form in ("text", "concise"):
        return (text.full if form == "text" else text.concise)(report, paint)
    from atlas_lsp.cli.ci import github, junit, sarif

    return {"github": github.render, "sarif": sarif.render, "junit": junit.render}[form](report)

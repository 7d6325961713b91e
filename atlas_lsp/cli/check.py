"""`atlas-lsp --check`: checks, and on request fixes, some atlases."""

import sys

from atlas_lsp.cli import text
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.operations.checking import check_atlases
from atlas_lsp.workspace.report import Report


def run(call: Call, console: Console) -> int:
    """Checks the atlases, fixes them if asked to, and reports. Gives 1 if they are blocked."""
    form, fixing = call.format, call.options["fix"] or call.options["diff"]
    with console.progress("Looking for atlases"):
        report, plan = check_atlases(**call.options)
        current_workspace().activity = "Writing the report"
        if plan and form == "diff":
            from atlas_lsp.cli.patch import patch

            to_terminal = sys.stdout.isatty() and not call.output
            output = "".join(patch(*change, to_terminal=to_terminal) for change in plan.changes())
        else:
            output = _render(report, form, console.paint)

    notes = list(plan.notes(applied=form != "diff")) if plan else []
    if not call.options["unsafe_fixes"] and (fixing or form == "text"):
        notes += text.fix_advice(report, safe=not fixing)
    notes += [*text.sources(report), *text.seals(report), *text.policies(report)]
    if form == "text":
        output += "".join(f"{line}\n" for line in [*notes, text.summary(report, console.paint)])
    write = {"json": console.fixed_json, "sarif": console.fixed_json, "junit": console.markup}
    write.get(form, console.text)(output)
    if call.output or (form != "text" and (fixing or form in ("concise", "github"))):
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

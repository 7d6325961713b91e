"""`atlas-lsp --check`: checks, and on request fixes, some atlases."""

import sys
from argparse import Namespace
from functools import cache, lru_cache
from json.encoder import encode_basestring_ascii as json_string

from atlas_lsp.cli import text
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.engine.findings import Rule
from atlas_lsp.source.display import printable
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.report import Located, Remark, Report


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Checks the atlases, fixes them if asked to, and reports. Gives 1 if they are blocked."""
    form = "diff" if arguments.diff else arguments.format
    fixing = arguments.fix or arguments.diff
    notes: list[str] = []
    output, paint = "", Paint(to_terminal=arguments.output is None)
    with console.progress("Looking for atlases") as status:
        find = workspace.atlases_touched if arguments.changed else workspace.atlases_below
        folders, atlases = find(arguments.paths or ["."]), []
        for number, folder in enumerate(folders, 1):
            status.text = f"Checking {number}/{len(folders)}: {printable(shown_path(folder))}"
            atlases.append(workspace.check(folder))
        if fixing:
            from atlas_lsp.cli import fix

            status.text = "Fixing"
            plan = fix.Plan(atlases, workspace, unsafe=arguments.unsafe_fixes)
            notes += plan.notes(applied=not arguments.diff)
            if arguments.diff:
                output = plan.preview()
            else:
                atlases = plan.write()
        status.text = "Writing the report"
        report = Report(atlases, strict=arguments.strict)
        output = output if arguments.diff else _render(report, form, paint)

    if not arguments.unsafe_fixes and (fixing or form == "text"):
        notes += text.fix_advice(report, safe=not fixing)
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
        status = "blocked" if report.blocked else "pass"
        opening = f'{{"version": 1, "status": "{status}", "findings": ['
        findings = ",\n  ".join(map(_finding_json, report.located()))
        return f"{opening}\n  {findings}\n]}}\n" if findings else f"{opening}]}}\n"
    if form in ("text", "concise"):
        return (text.full if form == "text" else text.concise)(report, paint)
    from atlas_lsp.cli.ci import github, junit, sarif

    return {"github": github.render, "sarif": sarif.render, "junit": junit.render}[form](report)


def _finding_json(located: Located) -> str:
    """A finding as JSON text, written directly: encoding dictionaries would double the time."""
    own, *related = located.remarks()
    others = ", ".join(map(_related_json, related))
    return (
        f'{{{_rule_members(located.finding.rule)}, {_remark_members(own)}, "related": [{others}]}}'
    )


@cache
def _rule_members(rule: Rule) -> str:
    return f'"code": "{rule.code}", "severity": "{rule.severity.name}"'


@lru_cache(maxsize=1024)  # Many findings lead to one card.
def _related_json(remark: Remark) -> str:
    return f"{{{_remark_members(remark)}}}"


def _remark_members(remark: Remark) -> str:
    message, path, pointer, (line, column, end_line, end_column) = remark
    return (
        f'"message": {json_string(message)}, "path": {json_string(path)}, '
        f'"pointer": {json_string(pointer)}, '
        f'"range": {{"start": {{"line": {line}, "column": {column}}}, '
        f'"end": {{"line": {end_line}, "column": {end_column}}}}}'
    )

"""`atlas-lsp --check`."""

import sys
from argparse import Namespace

from atlas_lsp.cli import text
from atlas_lsp.cli.terminal import Paint, as_json, emit, progress
from atlas_lsp.source.display import count, printable
from atlas_lsp.workspace.load import atlases_to_check, atlases_touched, load
from atlas_lsp.workspace.report import CheckedAtlas, Report
from atlas_lsp.workspace.settings import shown_path


def run(arguments: Namespace) -> int:
    fixing = arguments.fix or arguments.diff
    atlases: list[CheckedAtlas] = []
    diff: list[str] = []
    fixes = 0
    with progress("Looking for atlases") as status:
        find = atlases_touched if arguments.changed else atlases_to_check
        folders = find(arguments.paths or ["."])
        for number, folder in enumerate(folders, 1):
            status.text = f"Checking {number}/{len(folders)}: {printable(shown_path(folder))}"
            atlas = CheckedAtlas(folder, load(folder))
            if fixing:
                from atlas_lsp.cli import fix

                fixed = fix.plan(atlas, arguments.unsafe_fixes)
                fixes += fixed.fixes
                if arguments.diff:
                    diff += fix.preview(atlas, fixed)
                else:
                    fix.write(atlas, fixed)
                    atlas = CheckedAtlas(folder, fixed.snapshot)
            atlases.append(atlas)
        status.text = "Writing the report"
        report, paint = Report(atlases, arguments.strict), Paint(arguments.output is None)
        output = "".join(diff) if arguments.diff else _render(report, arguments.format, paint)

    notes = []
    if fixing:
        notes.append(
            f"{count(fixes, 'fix', 'fixes')} {'to apply' if arguments.diff else 'applied'}."
        )
    if not arguments.unsafe_fixes and (fixing or arguments.format == "text"):
        notes += text.fix_advice(report, safe=not fixing)
    ends_in_summary = arguments.format == "text" and not arguments.diff
    if ends_in_summary:
        output += "".join(f"{line}\n" for line in [*notes, text.summary(report, paint)])
    emit(output, arguments.output)
    if arguments.output or (
        not ends_in_summary and (fixing or arguments.format in ("concise", "github"))
    ):
        print(*notes, text.summary(report, Paint(sys.stderr.isatty())), sep="\n", file=sys.stderr)
    return int(report.blocked)


def _render(report: Report, form: str, paint: Paint) -> str:
    if form == "json":
        findings = [located.to_json() for located in report.located()]
        return (
            as_json({"status": "blocked" if report.blocked else "pass", "findings": findings})
            + "\n"
        )
    if form in ("text", "concise"):
        return (text.full if form == "text" else text.concise)(report, paint)
    from atlas_lsp.cli import ci

    return {"github": ci.github, "sarif": ci.sarif, "junit": ci.junit}[form](report)

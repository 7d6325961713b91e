"""`atlas-lsp --check`."""

import sys
from argparse import Namespace

from atlas_lsp.cli import text
from atlas_lsp.cli.terminal import Paint, as_json, emit, progress
from atlas_lsp.source.display import printable
from atlas_lsp.workspace.load import atlases_to_check, atlases_touched, load
from atlas_lsp.workspace.report import CheckedAtlas, Report
from atlas_lsp.workspace.settings import shown_path


def run(arguments: Namespace) -> int:
    with progress("Looking for atlases") as status:
        folders = (atlases_touched if arguments.changed else atlases_to_check)(
            arguments.paths or ["."]
        )
        atlases = []
        for number, folder in enumerate(folders, 1):
            status.text = f"Checking {number}/{len(folders)}: {printable(shown_path(folder))}"
            atlases.append(CheckedAtlas(folder, load(folder)))
        status.text = "Writing the report"
        report = Report(atlases, arguments.strict)
        output = _render(report, arguments.format, Paint(arguments.output is None))
    emit(output, arguments.output)
    if arguments.format in ("concise", "github") or arguments.output:
        print(text.summary(report, Paint(sys.stderr.isatty())), file=sys.stderr)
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

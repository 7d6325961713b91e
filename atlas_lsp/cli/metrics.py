"""`atlas-lsp metrics`: measures a run's search logs, and writes the report."""

import os
from collections.abc import Iterable, Iterator

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.companions.metrics import wording
from atlas_lsp.companions.metrics.answer import answer
from atlas_lsp.companions.metrics.page import report_page
from atlas_lsp.companions.metrics.results import MetricsResult
from atlas_lsp.operations.metrics import measure
from atlas_lsp.text.display import count, printable, shorten


def run(call: Call, console: Console) -> int:
    """Measures the logs and writes the report. Gives exit status 1 if some could not be read."""
    with console.progress("Reading the logs"):
        report, pictures = measure(**call.options, with_pictures=call.format == "html")
    if call.format == "json":
        console.report(report)
    elif call.format == "html":
        name = os.path.basename(os.path.abspath(call.options["run"]))
        console.markup(report_page(name, report, pictures))
    else:
        console.blocks(_text_blocks(report, console.paint))
    # Nobody may read the report, so warn on standard error too.
    if call.output or call.format != "text":
        for ending in report.runs:
            if ending.complete is False:
                console.note(printable(" ".join(wording.ending_lines(ending))))
    for file in report.errors:
        console.error(f"{file.path}: {file.cause}")
    return 1 if report.errors else 0


def _text_blocks(report: MetricsResult, paint: Paint) -> Iterator[str]:
    """The headings, tables and paragraphs of the text format. Some may be empty."""

    def heading(subject: str, provider: str | None) -> str:
        return paint("info", printable(wording.title(subject, provider)))

    def columns(rows: wording.Rows) -> str:
        safe = [[printable(shorten(cell)) for cell in row] for row in rows]
        return table(safe, paint=paint) if len(rows) > 1 else ""

    def paragraph(lines: Iterable[str]) -> str:
        return "\n".join(map(printable, lines))

    for result, notes in answer(report):
        yield "\n  ".join([paint("bold", printable(result)), *map(printable, notes)])
    for ending in report.runs:
        words = paragraph(wording.ending_lines(ending))
        yield paint("warning", words) if ending.complete is False else words
    if report.errors:
        yield f"{count(len(report.errors), 'file')} could not be read: see standard error."
    for one in report.joins:
        section = wording.join_section(one)
        yield heading(wording.JOIN_TITLE, one.provider)
        yield columns(section.cases)
        yield columns(section.match_rates)
        yield paragraph(section.notes)
    first_row = ["Search configuration"] + [""] * len(report.configuration)
    yield columns([first_row, *wording.configuration_rows(report)])
    yield paragraph(report.caveats)
    for theorem in report.theorems:
        yield heading(f"Theorem {theorem.name}", theorem.provider)
        yield columns(wording.variant_rows(theorem))
        lines = wording.remarks(theorem)
        for pair in theorem.distances:
            lines.append(f"Distance from {pair.a} to {pair.b}: {wording.distance_phrase(pair)}")
        lines += wording.cluster_lines(theorem)
        yield paragraph(lines + wording.basin_lines(theorem))

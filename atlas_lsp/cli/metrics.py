"""`atlas-lsp metrics`: measures a run's search logs, and writes the report."""

import os
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.metrics_json import report_json
from atlas_lsp.cli.serialising import as_json
from atlas_lsp.cli.terminal import Paint, table
from atlas_lsp.companions.metrics import wording
from atlas_lsp.companions.metrics.answer import answer
from atlas_lsp.companions.metrics.endings import read_endings, records_its_ending
from atlas_lsp.companions.metrics.files import Run, log_files, runs_in, theorems_in
from atlas_lsp.companions.metrics.join import join, withheld_among
from atlas_lsp.companions.metrics.openings import LogError
from atlas_lsp.companions.metrics.results import Metrics, Theorem, Unread
from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.text.display import count, printable, shorten
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.paths import shown_path

_NO_EXTRA = (
    "metrics needs networkx and SciPy, which are in the extra atlas-lsp[metrics]. "
    "In a clone of atlas-lsp, run: pip install '.[metrics]'"
)


def run(arguments: Namespace, console: Console) -> int:
    """Measures the logs and writes the report. Gives exit status 1 if some could not be read."""
    workspace = current_workspace()
    if not (find_spec("networkx") and find_spec("scipy")):
        raise AtlasError(_NO_EXTRA)
    snapshot = workspace.to_score(arguments.atlas).snapshot if arguments.atlas else None
    workspace.settings(arguments.run)  # The policy where the logs are masks the output too.
    try:
        report = _measure(arguments, snapshot, console)
    except BrokenExecutor:
        raise AtlasError("a worker process was killed, perhaps for want of memory") from None
    write = {"text": console.text, "json": console.json, "html": console.markup}[arguments.format]
    write(_render(report, arguments), arguments.output)
    if arguments.output or arguments.format != "text":  # Then nobody may be reading the report.
        for ending in report.endings:
            if ending.complete is False:
                console.note(printable(" ".join(wording.ending_lines(ending))))
    for file in report.unread:
        console.error(f"{file.path}: {file.cause}")
    return 1 if report.unread else 0


def _find_logs(folder: str) -> tuple[list[Run], list[tuple[Run, str]]]:
    """The runs in the folder, and each theorem's name with its run."""
    try:
        runs = runs_in(folder)
        theorems = [(one, name) for one in runs for name in theorems_in(one)]
    except LogError as error:
        raise AtlasError(f"{error.path}: {error.cause}") from None
    if not (theorems or any(records_its_ending(path) for one in runs for path in one.folders)):
        raise AtlasError(f"{folder} is no run: a run has a folder of logs for each theorem")
    return runs, theorems


def _measure(arguments: Namespace, snapshot: Snapshot | None, console: Console) -> Metrics:
    # Imported late, since it needs the extra.
    from atlas_lsp.companions.metrics.measure import measure_theorems, read_run
    from atlas_lsp.companions.metrics.workers import worker_pool

    runs, to_measure = _find_logs(arguments.run)
    current_workspace().require_output_is_no_input(log_files(runs, to_measure))
    endings, errors = read_endings(runs, to_measure)
    withheld: set[str] = set()
    if snapshot:
        # The logs of a withheld theorem are not even read, so no figure or total can rest on them.
        crashed = [name for ending in endings for name in ending.crashed]
        withheld = withheld_among(snapshot, [*(name for _, name in to_measure), *crashed])
        to_measure = [(one, name) for one, name in to_measure if name not in withheld]
        endings = [
            ending._replace(crashed=tuple(name for name in ending.crashed if name not in withheld))
            for ending in endings
        ]
    configurations = []
    for configuration, its_errors in map(read_run, runs):
        configurations.append(configuration)
        errors += its_errors

    theorems: list[Theorem] = []
    total = len(to_measure)
    with worker_pool() as pool, console.progress(f"Measuring theorem 1 of {total}"):
        results = measure_theorems(
            pool,
            to_measure,
            seconds_a_pair=arguments.ged_seconds,
            with_pictures=arguments.format == "html",
        )
        for done, result in enumerate(results, 1):
            current_workspace().activity = f"Measuring theorem {min(done + 1, total)} of {total}"
            if isinstance(result, LogError):
                errors.append(result)
            else:
                theorems.append(result)
    unread = [Unread(shown_path(error.path), error.cause) for error in errors]
    joins = [
        join(snapshot, one.provider, theorems, endings, configuration.blocked_tactics or [])
        for one, configuration in zip(runs, configurations, strict=True)
        if snapshot
    ]
    return Metrics(configurations, endings, theorems, unread, joins, len(withheld))


def _render(report: Metrics, arguments: Namespace) -> str:
    if arguments.format == "html":
        from atlas_lsp.companions.metrics.page import report_page

        return report_page(os.path.basename(os.path.abspath(arguments.run)), report)
    if arguments.format == "json":
        return as_json(report_json(report))
    blocks = _text_blocks(report, Paint(to_terminal=arguments.output is None))
    return "\n\n".join(block for block in blocks if block) + "\n"


def _text_blocks(report: Metrics, paint: Paint) -> Iterator[str]:
    """The headings, tables and paragraphs of the text format. Some may be empty."""

    def heading(subject: str, provider: str | None) -> str:
        return paint("info", printable(wording.title(subject, provider)))

    def columns(rows: wording.Rows) -> str:
        safe = [[printable(shorten(cell)) for cell in row] for row in rows]
        return table(safe, paint=paint) if len(rows) > 1 else ""

    def paragraph(lines: list[str]) -> str:
        return "\n".join(map(printable, lines))

    for result, notes in answer(report):
        yield "\n  ".join([paint("bold", printable(result)), *map(printable, notes)])
    for ending in report.endings:
        words = paragraph(wording.ending_lines(ending))
        yield paint("warning", words) if ending.complete is False else words
    if report.unread:
        yield f"{count(len(report.unread), 'file')} could not be read: see standard error."
    for one in report.joins:
        section = wording.join_section(one)
        yield heading(wording.JOIN_TITLE, one.provider)
        yield columns(section.cases)
        yield columns(section.hit_rates)
        yield paragraph(section.notes)
    first_row = ["Search configuration"] + [""] * len(report.configurations)
    yield columns([first_row, *wording.configuration_rows(report)])
    yield paragraph(wording.caveats(report))
    for theorem in report.theorems:
        yield heading(f"Theorem {theorem.name}", theorem.provider)
        yield columns(wording.variant_rows(theorem))
        lines = wording.remarks(theorem)
        for pair in theorem.distances:
            lines.append(f"Distance from {pair.a} to {pair.b}: {wording.distance_phrase(pair)}")
        lines += wording.cluster_lines(theorem)
        yield paragraph(lines + wording.basin_lines(theorem.basin))

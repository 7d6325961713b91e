"""`atlas-lsp metrics`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from importlib.util import find_spec

from atlas_lsp.analysis.scores import map_strings
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.cli.terminal import Paint, as_json, emit, progress, table
from atlas_lsp.moves.openings import LogError
from atlas_lsp.search import files, wording
from atlas_lsp.search.join import join
from atlas_lsp.source.display import count, printable, shorten
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import load
from atlas_lsp.workspace.settings import settings_for, shown_path

_NO_EXTRA = (
    "metrics needs networkx and SciPy, which are in the extra atlas-lsp[metrics]. "
    "In a clone of atlas-lsp, run: pip install '.[metrics]'"
)


def run(arguments: Namespace) -> int:
    if not (find_spec("networkx") and find_spec("scipy")):
        raise AtlasError(_NO_EXTRA)
    from atlas_lsp.search.run import context, measure, workers

    snapshot = load(atlas_of(arguments.atlas), to_score=True) if arguments.atlas else None
    own_mask = settings_for(os.path.realpath(arguments.run), Disk()).policy.mask

    def mask(text: str) -> str:
        return own_mask(snapshot.mask(text) if snapshot else text)

    try:
        runs = files.runs_in(arguments.run)
        theorems = [(one, name) for one in runs for name in files.theorems_in(one)]
    except LogError as error:
        raise AtlasError(f"{error.path}: {error.cause}") from None
    if not theorems:
        raise AtlasError(f"{arguments.run} is no run: a run has a folder of logs for each theorem")

    errors: list[LogError] = []
    report: Json = context(runs, errors) | {"theorems": []}
    pictures = []
    with workers() as pool, progress(f"Measuring theorem 1 of {len(theorems)}") as status:
        results = measure(pool, theorems, arguments.ged_seconds, arguments.format == "html")
        for number, result in enumerate(results, 2):
            status.text = f"Measuring theorem {min(number, len(theorems))} of {len(theorems)}"
            if isinstance(result, LogError):
                errors.append(result)
            else:
                report["theorems"].append(result[0])
                pictures.append(result[1])
    report["errors"] = [{"path": shown_path(one.path), "cause": one.cause} for one in errors]
    report["joins"] = [_join(snapshot, one.provider, report) for one in runs] if snapshot else []
    for theorem in report["theorems"]:
        del theorem["first_tactic"]
    report = map_strings(report, mask)

    if arguments.format == "html":
        from atlas_lsp.pages.report import report_page

        output = report_page(
            mask(os.path.basename(os.path.abspath(arguments.run))), report, pictures, mask
        )
    elif arguments.format == "json":
        output = as_json(report) + "\n"
    else:
        output = "\n\n".join(filter(None, _blocks(report, Paint(arguments.output is None)))) + "\n"
    emit(output, arguments.output)
    for unread in report["errors"]:
        print(printable(f"atlas-lsp: error: {unread['path']}: {unread['cause']}"), file=sys.stderr)
    return int(bool(errors))


def _join(snapshot: Snapshot, provider: str | None, report: Json) -> Json:
    own = [theorem for theorem in report["theorems"] if theorem["provider"] == provider]
    openings = {theorem["name"]: theorem["first_tactic"] for theorem in own}
    about = {"provider": provider, "trusted": not snapshot.leaks}
    return about | join(snapshot.atlas, snapshot.cases(), openings)


def _blocks(report: Json, paint: Paint) -> Iterator[str]:
    def rows(cells: wording.Rows) -> str:
        safe = [[printable(shorten(cell)) for cell in row] for row in cells]
        return table(safe, paint=paint) if cells[1:] else ""

    def lines(texts: list[str]) -> str:
        return "\n".join(map(printable, texts))

    heading = ["Search configuration", *[""] * len(report["configuration"])]
    yield rows([heading, *wording.configuration(report)])
    yield lines(report["caveats"])
    for theorem in report["theorems"]:
        yield paint("info", f"Theorem {printable(wording.title(theorem, theorem['name']))}")
        yield rows(wording.variants(theorem))
        pairs = [
            f"Distance from {p['a']} to {p['b']}: {wording.distance(p)}"
            for p in theorem["distances"]
        ]
        yield lines(
            [*wording.remarks(theorem), *pairs, *wording.clusters(theorem), wording.basin(theorem)]
        )
    for joined in report["joins"]:
        cases, rates, rest = wording.joined(joined)
        yield paint("info", printable(wording.title(joined, wording.JOIN_TITLE)))
        yield from (rows(cases), rows(rates), lines(rest))
    if report["errors"]:
        yield f"{count(len(report['errors']), 'file')} could not be read: see standard error."

"""`atlas-lsp score`."""

from argparse import Namespace

from atlas_lsp.analysis.scores import score_report, scored_by_id, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.model import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.terminal import as_json, progress, table
from atlas_lsp.ide.explain import explain_case, warn_if_untrusted
from atlas_lsp.ide.page import Page
from atlas_lsp.source.display import count, quote
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import load


def run(arguments: Namespace) -> int:
    with progress("Scoring"):
        snapshot = load(atlas_of(arguments.path), to_score=True)
    case = None if arguments.case is None else _find(snapshot, arguments.case)
    if arguments.format == "json":
        print(as_json(score_report(snapshot, arguments.case)))
        return 0
    page = Page(snapshot.mask, markdown=False)
    warn_if_untrusted(page, snapshot)
    if case:
        explain_case(page, snapshot, case)
    else:
        _overview(page, snapshot)
    print(page.text())
    return 0


def _find(snapshot: Snapshot, name: str) -> Case:
    cases = snapshot.atlas.cases
    if name not in cases.by_id:
        near = cases.speller.nearest(name)
        hint = f"; did you mean {quote(near)}?" if near else ""
        raise AtlasError(snapshot.mask(f"there is no case {quote(name)}{hint}"))
    return cases.by_id[name]


def _overview(page: Page, snapshot: Snapshot) -> None:
    scored = scored_by_id(snapshot)
    rows = [
        (
            page.code(case.id or ""),
            page.code(outcome.strategy),
            str(outcome.score),
            _note(page, outcome),
        )
        for case, outcome in scored
    ]
    if rows:
        page.paragraph(table([("CASE", "SELECTED", "SCORE", ""), *rows], right=[2]))
    left_out = unscored(snapshot)
    why = snapshot.atlas.why_unscored
    page.bullets([f"{page.code(c.id or '?')} has no score: {why(c, page.code)}." for c in left_out])
    misses = sum(not outcome.score for _, outcome in scored)
    tally = f"{len(scored) - misses:,} matched, {count(misses, 'miss', 'misses')}"
    rest = f", {len(left_out):,} with no score" if left_out else ""
    page.paragraph(f"{count(len(scored) + len(left_out), 'case')}: {tally}{rest}")


def _note(page: Page, outcome: Outcome) -> str:
    if outcome.tied_with:
        return f"tie with {page.code(outcome.tied_with)}, won by order"
    return "" if outcome.score else "miss"

"""`atlas-lsp score`: shows each case's selection, or how one case's score adds up."""

from atlas_lsp.analysis.scores import scored_by_id, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import table
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.evidence.disclosure import held_out_note, seal_note
from atlas_lsp.ide.explain import explain_case, warn_if_untrusted
from atlas_lsp.ide.page import Page
from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.operations.score import find_case, score
from atlas_lsp.text.display import count


def run(call: Call, console: Console) -> int:
    """Prints the scores of one atlas. Gives exit status 0, whatever `--check` would find."""
    if call.format == "json":
        with console.progress("Scoring"):
            result = score(**call.options)
        console.report(result)
        return 0
    # The text is what a hover shows, which is drawn from the snapshot.
    with console.progress("Scoring"):
        snapshot = current_workspace().to_score(call.options["path"]).snapshot
    case = find_case(snapshot, call.options["case"]) if "case" in call.options else None
    page = Page(markdown=False)
    warn_if_untrusted(page, snapshot)
    if case:
        explain_case(page, snapshot, case)
    else:
        _overview(page, snapshot)
    console.line(page.text())
    return 0


def _overview(page: Page, snapshot: Snapshot) -> None:
    scored = scored_by_id(snapshot)
    rows = [
        (
            page.code(case.id or ""),
            page.code(outcome.strategy),
            str(outcome.score),
            _note(page, snapshot, case, outcome),
        )
        for case, outcome in scored
    ]
    if rows:
        page.paragraph(table([("CASE", "SELECTED", "SCORE", ""), *rows], right=[2]))
    left_out = unscored(snapshot)
    why = snapshot.atlas.why_unscored
    page.bullets([f"{page.code(c.id or '?')} has no score: {why(c, page.code)}." for c in left_out])
    shown = [outcome for case, outcome in scored if not snapshot.atlas.holds_out(case.problem_id)]
    misses, held_out = sum(not outcome.score for outcome in shown), len(scored) - len(shown)
    tally = f"{len(shown) - misses:,} matched, {count(misses, 'miss', 'misses')}"
    notes = []
    if held_out:
        tally += f", {held_out:,} held out"
        note = held_out_note(snapshot.context, held_out)
        notes.append(f"{note} They count as neither matches nor misses.")
    if left_out:
        tally += f", {len(left_out):,} with no score"
    if snapshot.seal:
        notes.append(seal_note(snapshot.seal))
    page.paragraph("\n".join([*notes, f"{count(len(scored) + len(left_out), 'case')}: {tally}"]))


def _note(page: Page, snapshot: Snapshot, case: Case, outcome: Outcome) -> str:
    if snapshot.atlas.holds_out(case.problem_id):
        note = "held out"
    elif outcome.tied_with:
        _, *rivals = ScoredView(snapshot.atlas, case, outcome).tied()
        note = f"tie with {page.codes(rivals)}, won by order"
    else:
        note = "" if outcome.score else "miss"
    return ", ".join(filter(None, [note, "sealed" if snapshot.is_sealed(case) else ""]))

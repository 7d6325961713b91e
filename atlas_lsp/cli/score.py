"""`atlas-lsp score`: shows each case's selection, or how one case's score adds up."""

from argparse import Namespace

from atlas_lsp.analysis.scores import scored_by_id, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.terminal import table
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.evidence.disclosure import held_out_note, seal_note
from atlas_lsp.ide.explain import explain_case, warn_if_untrusted
from atlas_lsp.ide.page import Page
from atlas_lsp.operations.calling import current_workspace
from atlas_lsp.operations.score import find_case, score
from atlas_lsp.text.display import count


def run(arguments: Namespace, console: Console) -> int:
    """Prints the scores of one atlas. Gives exit status 0, whatever `--check` would find."""
    if arguments.format == "json":
        with console.progress("Scoring"):
            result = score(arguments.path, case=arguments.case)
        console.result(result)
        return 0
    # The text is what a hover shows, which is drawn from the snapshot.
    with console.progress("Scoring"):
        snapshot = current_workspace().to_score(arguments.path).snapshot
    case = None if arguments.case is None else find_case(snapshot, arguments.case)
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
    tally += f", {held_out:,} held out" if held_out else ""
    rest = f", {len(left_out):,} with no score" if left_out else ""
    notes = [
        f"{held_out_note(snapshot.context, held_out)} They count as neither matches nor misses."
    ] * bool(held_out)
    notes += [seal_note(snapshot.seal)] if snapshot.seal else []
    page.paragraph(
        "\n".join([*notes, f"{count(len(scored) + len(left_out), 'case')}: {tally}{rest}"])
    )


def _note(page: Page, snapshot: Snapshot, case: Case, outcome: Outcome) -> str:
    if snapshot.atlas.holds_out(case.problem_id):
        note = "held out"
    elif outcome.tied_with:
        _, *rivals = ScoredView(snapshot.atlas, case, outcome).tied()
        note = f"tie with {page.codes(rivals)}, won by order"
    else:
        note = "" if outcome.score else "miss"
    return ", ".join(filter(None, [note, "sealed" * snapshot.is_sealed(case)]))

"""`atlas-lsp score`: shows each case's selection, or one case's sum."""

from argparse import Namespace

from atlas_lsp.analysis.scores import CaseScore, case_json, case_score, scored_by_id, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.cli.terminal import table
from atlas_lsp.engine.case_view import ScoredView
from atlas_lsp.evidence.disclosure import held_out_note, seal_json, seal_note
from atlas_lsp.ide.explain import explain_case, warn_if_untrusted
from atlas_lsp.ide.page import Page
from atlas_lsp.text.display import count, quote
from atlas_lsp.text.lookalikes import unseen_difference
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Prints the scores of one atlas. Gives exit status 0, whatever `--check` would find."""
    with console.progress("Scoring"):
        snapshot = workspace.to_score(arguments.path).snapshot
    case = None if arguments.case is None else find_case(snapshot, arguments.case)
    if arguments.format == "json":
        console.json(as_json(_report(snapshot, arguments.case)))
        return 0
    page = Page(markdown=False)
    warn_if_untrusted(page, snapshot)
    if case:
        explain_case(page, snapshot, case)
    else:
        _overview(page, snapshot)
    console.line(page.text())
    return 0


def _report(snapshot: Snapshot, only: str | None) -> Json:
    atlas = snapshot.atlas
    return {
        "trusted": not snapshot.leaks,
        "seal": seal_json(snapshot.seal),
        "scored_cases": [
            _with_standing(case_score(snapshot, case, outcome))
            for case, outcome in scored_by_id(snapshot)
            if only in (None, case.id)
        ],
        "unscored_cases": [
            {"case_id": case.id, "reason": atlas.why_unscored(case)}
            for case in unscored(snapshot)
            if only is None or only == case.id
        ],
    }


def _with_standing(score: CaseScore) -> Json:
    return case_json(score) | {"held_out": score.is_held_out, "sealed": score.is_sealed}


def find_case(snapshot: Snapshot, name: str) -> Case:
    """The case with this id. Raises `AtlasError`, with a suggestion, if there is none."""
    cases = snapshot.atlas.cases
    if name not in cases.by_id:
        near = cases.speller.nearest(name)
        hint = f"; did you mean {quote(near)}?{unseen_difference(name, near)}" if near else ""
        raise AtlasError(f"there is no case {quote(name)}{hint}")
    return cases.by_id[name]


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
    notes = [f"{held_out_note(snapshot.context, held_out)} They are not counted further."] * bool(
        held_out
    )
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

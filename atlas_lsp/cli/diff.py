"""`atlas-lsp diff`: lists the cases whose outcome differs between two atlases."""

import os
from argparse import Namespace

from atlas_lsp.analysis.scores import unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.cli.diff_prose import Prose
from atlas_lsp.evidence.disclosure import seal_json
from atlas_lsp.evidence.splits.held_out import names_in
from atlas_lsp.evidence.splits.open_cases import Rates
from atlas_lsp.text.display import quote
from atlas_lsp.text.values import Json
from atlas_lsp.tuning.differences import (
    Cause,
    Difference,
    differences,
    seal_change,
    split_changes,
)
from atlas_lsp.tuning.retune import Retune, flips_among, retune
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace, require_lists
from atlas_lsp.workspace.report import Locator
from atlas_lsp.workspace.revision import split_revision


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Scores both sides and reports what differs. Gives exit status 0, even if some cases do."""
    with console.progress("Scoring both sides"):
        old, new = _side(workspace, arguments.old), _side(workspace, arguments.new)
        summary = retune(old, new)
    if arguments.format == "json":
        report = {"trusted": not (old.leaks or new.leaks), **_standing_json(old, new)}
        report |= {"withheld_cases": summary.withheld, "summary": _summary_json(summary)}
        report["changes"] = list(map(_to_json, differences(old, new)))
        console.json(as_json(report), arguments.output)
    else:
        prose = Prose(summary, markdown=arguments.format == "markdown", shows_all=arguments.all)
        console.text(prose.text(old, new) + "\n", arguments.output)
    return 0


def _side(workspace: Workspace, written: str) -> Snapshot:
    """The atlas that a folder or `REV:FOLDER` names, if every one of its cases has a score."""
    atlas: Locator
    if os.path.lexists(written) or not (in_git := split_revision(written)):
        atlas = workspace.check(atlas_of(written))
    else:
        atlas = workspace.at_revision(*in_git)
    require_lists(atlas, written)
    snapshot = atlas.snapshot
    if left_out := unscored(snapshot):
        case = left_out[0]
        name = f"case {quote(case.id)}" if case.id else "a case"
        reason = f"{name} has no score, since {snapshot.atlas.why_unscored(case)}"
        raise AtlasError(f"{written} cannot be scored: {reason}")
    document = snapshot.atlas.cases.document
    if document and not document.complete:
        raise AtlasError(f"{written} cannot be scored: its list of cases cannot be read in full")
    return snapshot


def _cause_json(cause: Cause) -> Json:
    kind, strategy, item, _ = cause
    return {"kind": kind, "strategy_id": strategy, "item": item, "message": cause.words(quote)}


def _summary_json(summary: Retune) -> Json:
    def rates(of: Rates) -> Json:
        return {"case_count": of.cases, "miss_count": of.misses, "tie_count": of.ties}

    cards, tags = (
        [{"old": was, "new": now} for was, now in names.items()] for names in summary.renames
    )
    return {
        "old": rates(summary.before),
        "new": rates(summary.after),
        "moves": [{"old": was, "new": now, "case_count": n} for (was, now), n in summary.moves],
        "causes": [
            _cause_json(cause) | {"case_count": len(changes), "flip_count": flips_among(changes)}
            for cause, changes in summary.by_cause.items()
        ],
        "renamed_cards": cards,
        "renamed_tags": tags,
    }


def _to_json(change: Difference) -> Json:
    def outcome(of: Outcome | None) -> Json | None:
        return of and {"selected_strategy_id": of.strategy, "score": of.score}

    return {
        "case_id": change.case_id,
        "change": change.movement,
        "old": outcome(change.old),
        "new": outcome(change.new),
        "causes": list(map(_cause_json, change.causes)),
    }


def _standing_json(old: Snapshot, new: Snapshot) -> Json:
    """What changed of the splits and the seal."""
    return {
        "withheld_splits": names_in(old.atlas.held_out | new.atlas.held_out),
        "held_out_splits": {
            "old": names_in(old.atlas.held_out),
            "new": names_in(new.atlas.held_out),
        },
        "split_changes": [change._asdict() for change in split_changes(old, new)],
        "seal": {
            "change": seal_change(old, new),
            "old": seal_json(old.seal),
            "new": seal_json(new.seal),
        },
    }

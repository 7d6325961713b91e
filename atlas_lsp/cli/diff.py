"""`atlas-lsp diff`: lists the cases whose outcome differs between two atlases."""

import os
from argparse import Namespace
from collections.abc import Callable

from atlas_lsp.analysis.differences import (
    CAUSES,
    MOVEMENTS,
    Cause,
    Difference,
    differences,
    held_out_on_either_side,
    seal_change,
    split_changes,
)
from atlas_lsp.analysis.disclosure import seal_json, seal_note
from atlas_lsp.analysis.scores import unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.splits import HELD_OUT_KEY, names_in
from atlas_lsp.cli.console import Console, as_json
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.ide.page import Page
from atlas_lsp.source.display import count, quote
from atlas_lsp.source.values import Json
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace, require_lists
from atlas_lsp.workspace.report import Locator
from atlas_lsp.workspace.revision import split_revision

_HEADINGS = {
    "flipped": "Selection flipped",
    "rescored": "Score changed",
    "added": "Added",
    "removed": "Removed",
}


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Scores both sides and reports what differs. Gives exit status 0, even if some cases do."""
    with console.progress("Scoring both sides"):
        old, new = _side(workspace, arguments.old), _side(workspace, arguments.new)
        found = differences(old, new)
    trusted = not (old.leaks or new.leaks)
    if arguments.format == "json":
        report = {
            "trusted": trusted,
            **_standing_json(old, new),
            "changes": list(map(_to_json, found)),
        }
        console.json(as_json(report), arguments.output)
    else:
        page = Page(markdown=arguments.format == "markdown")
        console.text(_prose(page, old, new, found) + "\n", arguments.output)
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


def _words(cause: Cause, show: Callable[[str], str]) -> str:
    return CAUSES[cause.kind].format(
        strategy=show(cause.strategy or ""), item=show(cause.item or "")
    )


def _to_json(change: Difference) -> Json:
    def outcome(of: Outcome | None) -> Json | None:
        return of and {"selected_strategy_id": of.strategy, "score": of.score}

    return {
        "case_id": change.case_id,
        "change": change.movement,
        "old": outcome(change.old),
        "new": outcome(change.new),
        "causes": [
            {"kind": c.kind, "strategy_id": c.strategy, "item": c.item, "message": _words(c, quote)}
            for c in change.causes
        ],
    }


def _standing_json(old: Snapshot, new: Snapshot) -> Json:
    """What changed of the splits and the seal."""
    return {
        "withheld_splits": names_in(old.atlas.held_out | new.atlas.held_out),
        "withheld_cases": len(held_out_on_either_side(old, new)),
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


def _standing(page: Page, old: Snapshot, new: Snapshot) -> None:
    """Adds what changed of the splits and the seal. A reviewer must see that before any case."""

    def split(name: str | None) -> str:
        return page.code(name) if name else "no split"

    change = seal_change(old, new)
    if change:
        was = f" It was {page.code(old.seal.digest or '?')}." if old.seal else ""
        page.paragraph(page.strong(f"The seal was {change}.") + was)
    if new.seal:
        page.paragraph(seal_note(new.seal))
    if old.atlas.held_out != new.atlas.held_out:
        was, now = (page.codes(names_in(side.atlas.held_out)) or "none" for side in (old, new))
        page.paragraph(f"{page.strong(f'{HELD_OUT_KEY} changed:')} {was} → {now}")
    moves: dict[str, list[str]] = {}
    for name, before, after in split_changes(old, new):
        moves.setdefault(f"{split(before)} → {split(after)}", []).append(name)
    if moves:
        page.paragraph(
            page.strong(f"Split changed: {count(sum(map(len, moves.values())), 'problem')}")
        )
        page.bullets([f"{move}: {page.codes(names)}" for move, names in moves.items()])


def _prose(page: Page, old: Snapshot, new: Snapshot, found: list[Difference]) -> str:
    def line(change: Difference) -> str:
        sides = [f"{page.code(o.strategy)} ({o.score})" for o in (change.old, change.new) if o]
        causes = "".join(f"\n  - {_words(cause, page.code)}" for cause in change.causes)
        return f"{page.code(change.case_id)}: {' → '.join(sides)}{causes}"

    if old.leaks or new.leaks:
        page.paragraph(f"⚠ {page.strong('Untrusted:')} {UNTRUSTED}")
    _standing(page, old, new)
    for movement in MOVEMENTS:
        if group := [change for change in found if change.movement == movement]:
            page.paragraph(page.strong(f"{_HEADINGS[movement]}: {count(len(group), 'case')}"))
            page.bullets([line(change) for change in group])
    withheld = len(held_out_on_either_side(old, new))
    if not found:
        page.paragraph(f"No {'open ' * bool(withheld)}case changed its selection or its score.")
    if withheld:
        page.paragraph(
            f"Not compared: {count(withheld, 'case')} held out from tuning, on either side."
        )
    return page.text()

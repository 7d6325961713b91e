"""`atlas-lsp diff`."""

import os
from argparse import Namespace
from collections.abc import Callable

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.changes import CAUSES, KINDS, Cause, Change, changes
from atlas_lsp.analysis.scores import Json, map_strings, unscored
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.cli.terminal import as_json, emit, progress
from atlas_lsp.ide.explain import UNTRUSTED
from atlas_lsp.ide.page import Page
from atlas_lsp.source.display import count, quote
from atlas_lsp.workspace.discovery import atlas_of
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.git import GitFolder
from atlas_lsp.workspace.load import load, require_lists
from atlas_lsp.workspace.settings import settings_for

_HEADINGS = {
    "flipped": "Selection flipped",
    "rescored": "Score changed",
    "added": "Added",
    "removed": "Removed",
}


def run(arguments: Namespace) -> int:
    with progress("Scoring both sides"):
        old, new = _side(arguments.old), _side(arguments.new)
        found = changes(old, new)

    def mask(text: str) -> str:
        return old.mask(new.mask(text))

    trusted = not (old.leaks or new.leaks)
    if arguments.format == "json":
        report = {"trusted": trusted, "changes": [_to_json(change) for change in found]}
        output = as_json(map_strings(report, mask))
    else:
        output = _prose(Page(mask, markdown=arguments.format == "markdown"), found, trusted)
    emit(output + "\n", arguments.output)
    return 0


def _side(written: str) -> Snapshot:
    revision, colon, path = written.partition(":")
    if os.path.lexists(written) or not (colon and revision):
        snapshot = load(folder := atlas_of(written))
    else:
        source = GitFolder(revision, path)
        snapshot = analyse(source, settings_for(folder := source.path, Disk()))
    require_lists(folder, snapshot, written)
    if left_out := unscored(snapshot):
        case = left_out[0]
        name = f"case {quote(case.id)}" if case.id else "a case"
        reason = f"{name} has no score, since {snapshot.atlas.why_unscored(case)}"
        raise AtlasError(snapshot.mask(f"{written} cannot be scored: {reason}"))
    document = snapshot.atlas.cases.document
    if document and not document.complete:
        raise AtlasError(f"{written} cannot be scored: its list of cases cannot be read in full")
    return snapshot


def _words(cause: Cause, show: Callable[[str], str]) -> str:
    return CAUSES[cause.kind].format(
        strategy=show(cause.strategy or ""), item=show(cause.item or "")
    )


def _to_json(change: Change) -> Json:
    def outcome(of: Outcome | None) -> Json | None:
        return of and {"selected_strategy_id": of.strategy, "score": of.score}

    return {
        "case_id": change.case_id,
        "change": change.kind,
        "old": outcome(change.old),
        "new": outcome(change.new),
        "causes": [
            {"kind": c.kind, "strategy_id": c.strategy, "item": c.item, "message": _words(c, quote)}
            for c in change.causes
        ],
    }


def _prose(page: Page, found: list[Change], trusted: bool) -> str:
    def line(change: Change) -> str:
        sides = [f"{page.code(o.strategy)} ({o.score})" for o in (change.old, change.new) if o]
        causes = "".join(f"\n  - {_words(cause, page.code)}" for cause in change.causes)
        return f"{page.code(change.case_id)}: {' → '.join(sides)}{causes}"

    if not trusted:
        page.paragraph(f"⚠ {page.strong('Untrusted:')} {UNTRUSTED}")
    for kind in KINDS:
        if group := [change for change in found if change.kind == kind]:
            page.paragraph(page.strong(f"{_HEADINGS[kind]}: {count(len(group), 'case')}"))
            page.bullets([line(change) for change in group])
    if not found:
        page.paragraph("No case changed its selection or its score.")
    return page.text()

"""Tells, in a case's hover, what a search did with its problem."""

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.companions.metrics.tactics import blocked_affordances, family, matches_first_move
from atlas_lsp.evidence.searches import shows_search
from atlas_lsp.ide.cursor import Cursor
from atlas_lsp.ide.extensions import HOVER_PARTS
from atlas_lsp.ide.page import Page
from atlas_lsp.text.display import listing


def _explain_observed(page: Page, snapshot: Snapshot, cursor: Cursor) -> None:
    """Adds to `page` how each proof of a case's problem opened, and whether its card matches."""
    atlas, run = snapshot.atlas, snapshot.settings.search_run
    if run is None or (case := atlas.cases.entry_of(cursor.record)) is None:
        return
    evidence = atlas.evidence(case)
    if evidence is None or not case.problem_id or not shows_search(snapshot.context, case):
        return
    selected = atlas.scorer.select(evidence).strategy
    # Not at start-up, since few atlases name a run.
    from atlas_lsp.companions.metrics.files import LogError
    from atlas_lsp.companions.metrics.openings import openings

    try:
        found = openings(run, case.problem_id)
    except LogError as error:
        setting, path = page.code("search_run"), page.code(error.path, 300)
        page.paragraph(f"The setting {setting} leads to {path}, but {error.cause}.")
        return
    if found:
        page.paragraph(f"{page.strong('Observed after the search')}, and never scored")
        page.bullets([_describe(page, atlas, selected, *opening) for opening in found])


def _describe(
    page: Page,
    atlas: Atlas,
    selected: str,
    provider: str | None,
    tactic: str | None,
    blocked: tuple[str, ...],
) -> str:
    the = f"With {page.code(provider)}, the" if provider else "The"
    if tactic is None:
        return f"{the} search found no proof."
    verdict = "a" if matches_first_move(atlas, selected, tactic, blocked) else "no"
    line = (
        f"{the} proof opened with {page.code(tactic)}, of the family {family(tactic)}: "
        f"{verdict} first-move match for {page.code(selected)}."
    )
    if barred := blocked_affordances(atlas, selected, blocked):
        line += f" The run blocked the card's {listing(map(page.code, barred))}."
    return line


HOVER_PARTS.append(_explain_observed)

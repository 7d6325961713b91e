"""Tells, in a case's hover, what a search did with its problem."""

from collections.abc import Callable, Sequence

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.ide.page import Page
from atlas_lsp.moves.openings import LogError, Opening, blocked_affordances, is_hit, is_left_out
from atlas_lsp.moves.tactics import family
from atlas_lsp.text.display import listing

# Gives the openings for a problem's id, or raises `LogError`. The caller does the reading, so that
# this layer touches no disk.
Observe = Callable[[str], Sequence[Opening]]


def explain_observed(page: Page, snapshot: Snapshot, case: Case, observe: Observe) -> None:
    """Adds to `page` how each proof of the case's problem opened, and whether that is a hit."""
    atlas = snapshot.atlas
    evidence = atlas.evidence(case)
    if evidence is None or not case.problem_id or is_left_out(snapshot, case):
        return
    selected = atlas.scorer.select(evidence).strategy
    try:
        openings = observe(case.problem_id)
    except LogError as error:
        setting, path = page.code("search_run"), page.code(error.path, 300)
        page.paragraph(f"The {setting} setting leads to {path}, and {error.cause}.")
        return
    if openings:
        page.paragraph(f"{page.strong('Observed after the search')}, and never scored")
        page.bullets([_describe(page, atlas, selected, opening) for opening in openings])


def _describe(page: Page, atlas: Atlas, selected: str, opening: Opening) -> str:
    provider, tactic, blocked = opening
    the = f"With {page.code(provider)}, the" if provider else "The"
    if tactic is None:
        return f"{the} search found no proof."
    hit = "a hit" if is_hit(atlas, selected, tactic, blocked) else "no hit"
    line = (
        f"{the} proof opened with {page.code(tactic)}, of the family {family(tactic)}: "
        f"{hit} for {page.code(selected)}."
    )
    if barred := blocked_affordances(atlas, selected, blocked):
        line += f" The run blocked the card's {listing(map(page.code, barred))}."
    return line

"""What a search did with a case's problem, for its hover."""

from collections.abc import Callable, Sequence

from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.ide.page import Page
from atlas_lsp.moves.openings import LogError, Opening, is_held_out, is_hit
from atlas_lsp.moves.tactics import family

Observe = Callable[[str], Sequence[Opening]]


def explain_observed(page: Page, atlas: Atlas, case: Case, observe: Observe) -> None:
    evidence = atlas.evidence(case)
    if evidence is None or not case.problem_id or is_held_out(atlas, case.problem_id):
        return
    selected = atlas.scorer.select(evidence).strategy
    try:
        openings = observe(case.problem_id)
    except LogError as error:
        setting, path = page.code("search_run"), page.code(error.path, 300)
        page.paragraph(f"The {setting} setting leads to {path}, and {error.cause}.")
        return
    lines = [
        f"{f'With {page.code(provider)}, the' if provider else 'The'} proof opened with "
        f"{page.code(tactic)}, of the family {family(tactic)}: "
        f"{'a hit' if is_hit(atlas, selected, tactic) else 'no hit'} for {page.code(selected)}."
        for provider, tactic in openings
    ]
    if lines:
        page.paragraph(f"{page.strong('Observed after the search')}, and never scored")
        page.bullets(lines)

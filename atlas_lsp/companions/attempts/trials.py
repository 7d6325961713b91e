"""A case's order beside what its problem's attempts gave."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.importing.links.format import link_of, plain_path


class CaseTrial(NamedTuple):
    """A case, its order, whether each card that was run solved it, and those that did.

    `solvers` are in the case's order, and any that are no candidates come last.
    """

    case: Case
    problem_id: str
    order: list[str]
    verdicts: Mapping[str, bool]
    solvers: tuple[str, ...]

    @property
    def is_complete(self) -> bool:
        """Whether every card of its order was run."""
        return bool(self.verdicts) and all(map(self.verdicts.__contains__, self.order))

    @property
    def first(self) -> str | None:
        """The card that is tried first, if it has any."""
        return self.order[0] if self.order else None

    @property
    def is_solved_first(self) -> bool:
        """Whether the first try solves it."""
        return self.first in self.solvers

    @property
    def is_lost(self) -> bool:
        """Whether the first try is known to fail, and another card works."""
        has_verdict = self.first is None or self.first in self.verdicts
        return bool(self.solvers) and has_verdict and not self.is_solved_first


def trial_of(
    atlas: Atlas, case: Case, cards: Container[str], solved: Mapping[str, Mapping[str, bool]]
) -> CaseTrial | None:
    """The trial of a case, whose order has only these `cards`. None if the case has no score."""
    if (evidence := atlas.evidence(case)) is None:
        return None
    problem = case.problem_id or ""
    order = [name for name in dict(atlas.scorer.ranking(evidence)) if name in cards]
    verdicts = solved.get(problem, {})
    solvers = [name for name in order if verdicts.get(name)]
    if evidence.candidates is not None:
        others = (name for name, is_solved in verdicts.items() if is_solved and name not in order)
        solvers += sorted(others, key=atlas.scorer.position.__getitem__)
    return CaseTrial(case, problem, order, verdicts, tuple(solvers))


def lean_file_of(problem: Problem) -> str | None:
    """The Lean file that a problem links to. Its theorems are alike, so are not independent."""
    link = link_of(problem)
    return plain_path(link.path) if link and link.path.lower().endswith(".lean") else None

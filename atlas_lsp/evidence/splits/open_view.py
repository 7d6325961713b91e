"""What a check of the whole atlas is given, so that it cannot name a held-out case by accident."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from atlas_lsp.atlas.entries import Card, Case, Problem
from atlas_lsp.atlas.files import CASES
from atlas_lsp.atlas.scoring import Outcome, Scorer
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.columns import unlisted_cards
from atlas_lsp.engine.context import Context, Settings
from atlas_lsp.engine.findings import Finding
from atlas_lsp.evidence.splits import open_cases
from atlas_lsp.text.record import Record


class OpenView:
    """An atlas less its held-out problems and their cases. Reads go through the context."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def settings(self) -> Settings:
        """The atlas's settings."""
        return self._context.settings

    @property
    def cards(self) -> Table[Card]:
        """The strategy cards."""
        return self._context.cards

    @property
    def scorer(self) -> Scorer:
        """The scorer for the cards."""
        return self._context.scorer

    @property
    def problems(self) -> Sequence[Problem]:
        """The open problems."""
        return self._context.atlas.open_problems

    @property
    def cases(self) -> list[tuple[Case, Outcome | None]]:
        """The open cases, each with its outcome if it has a score."""
        results = self._context.case_results
        return [
            one for one in results.every_case() if not results.atlas.holds_out(one[0].problem_id)
        ]

    # Most edits leave the values below as they were. A check that reads only them is not rerun.

    @property
    def outcomes(self) -> Sequence[Outcome | None]:
        """The outcome of each open case."""
        return open_cases.open_outcomes(self._context)

    @property
    def selections(self) -> Sequence[str | None]:
        """The card that each open case selects. None is a case with no score."""
        return open_cases.open_selections(self._context)

    @property
    def contests(self) -> Counter[open_cases.Contest]:
        """How many open cases have each combination of tags, candidates and selection."""
        return open_cases.open_contests(self._context)

    @property
    def tags(self) -> frozenset[str]:
        """Every tag that an open problem has."""
        return open_cases.tags_of_open_problems(self._context)

    @property
    def unlisted_cards(self) -> frozenset[str]:
        """The cards that are certain to compete in no case."""
        return unlisted_cards(self._context)

    @property
    def holds_some_out(self) -> bool:
        """Whether any split is held out."""
        return bool(self._context.held_out)

    @property
    def all_cases_readable(self) -> bool:
        """Whether every case that the author wrote could be read."""
        return self._context.all_readable(CASES)

    @property
    def cases_envelope(self) -> Record | None:
        """The file of cases less its records, for a finding about them all."""
        return self._context.cases.envelope


OpenCheck = Callable[[OpenView], Iterable[Finding]]


def atlas_check(check: OpenCheck) -> OpenCheck:
    """Declares a check of the whole atlas. It runs again when something that it read changes."""
    unrestricted_check(lambda context: check(OpenView(context)))
    return check

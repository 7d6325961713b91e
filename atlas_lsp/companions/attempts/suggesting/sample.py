"""An atlas's open cases and their attempts, as arrays. Nothing held out gets past this module."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.tagging import drift_of, lists_in_step, parse_statement
from atlas_lsp.companions.attempts.suggesting.patterns import Pattern, patterns_in
from atlas_lsp.companions.attempts.suggesting.plan import NewRule
from atlas_lsp.companions.attempts.table import Attempts
from atlas_lsp.companions.attempts.trials import lean_file_of
from atlas_lsp.evidence.leaks.pasted import telling_words
from atlas_lsp.evidence.searches import may_tune_on
from atlas_lsp.lean.statement import Statement
from atlas_lsp.rules.cards import RICH_CARD
from atlas_lsp.rules.hand_set import HAND_SET_DECIDES

Flags = NDArray[np.bool_]
Numbers = NDArray[np.int64]

_ENOUGH_FILES = 10


class Sample:
    """A row for each open case that has a score, and a column for each card.

    Attributes:
        evidence: What each case is scored on, once its tags are refreshed.
        listed: The case's candidates.
        tried: Those of them that have attempts, and so are in its order.
        counted: The cases with a row for each such card. Of a problem's cases only one counts.
        groups: A number for each case. Cases with the same one stay in one fold.
        by_file: Whether those groups are Lean files, and not statements.
        rows_with: The cases that have each tag, and each pattern that a new rule may use.
        rows_with_variable: For each pattern, the cases in which its token is a variable.
    """

    def __init__(self, snapshot: Snapshot, attempts: Attempts) -> None:
        atlas = self.atlas = snapshot.atlas
        self.settings, self.cards = snapshot.settings, atlas.scorer.ids
        cases = (case for case, _ in snapshot.every_case() if may_tune_on(snapshot.context, case))
        by_id = sorted(cases, key=lambda one: one.id or "")
        scored = [(case, found) for case in by_id if (found := _refreshed(atlas, case))]
        self.cases = [case for case, _ in scored]
        self.evidence = [found for _, found in scored]
        self.problems = [atlas.problems.by_id[case.problem_id or ""] for case in self.cases]
        parsed = (
            atlas.tagging.of(p)[0] if atlas.tagging else parse_statement(p) for p in self.problems
        )
        self.statements = [one if isinstance(one, Statement) else None for one in parsed]
        self.scores = self.table(map(atlas.scorer.scores, self.evidence))
        self.listed = self._flags(one.candidates for one in self.evidence)
        self.tried = self.listed & self._flags([attempts.cards])[0]
        verdicts = [attempts.solved.get(problem.id or "", {}) for problem in self.problems]
        self.solved = self._flags([name for name in one if one[name]] for one in verdicts)
        was_run = self._flags(map(list, verdicts))
        first: dict[str | None, Case] = {}
        is_first = np.array([first.setdefault(x.problem_id, x) is x for x in self.cases], np.bool_)
        self.counted: Flags = is_first & was_run.any(1) & (was_run | ~self.tried).all(1)
        self.incomplete = int(is_first.sum() - self.counted.sum())
        self.groups, self.by_file = self._groups()

        # With rules, a selection that rests on hand-set tags draws a warning. An atlas that is
        # clean without them, and selects on its own tags, is therefore not given any.
        self.lacks_rules = (
            atlas.tagging is None
            and RICH_CARD not in snapshot.counts
            and HAND_SET_DECIDES.code not in self.settings.ignore
            and bool((self.listed & (self.scores > 0)).any())
        )
        self.rows_with: dict[str | Pattern, Numbers] = {}
        self.rows_with_variable: dict[Pattern, Numbers] = {}
        self._index()

    def table(self, rows: Iterable[Sequence[int]]) -> Numbers:
        """Some rows of a number for each card, as an array."""
        listed = list(rows)
        return np.array(listed, np.int64).reshape(len(listed), len(self.cards))

    def holds(self, tag: str | Pattern | NewRule) -> Flags:
        """The cases of which a tag, a pattern or a new rule holds."""
        if isinstance(tag, NewRule):
            each = [*map(self.holds, tag.present), *(~self.holds(one) for one in tag.absent)]
            return np.asarray(np.all(each, 0))
        flags = np.zeros(len(self.cases), np.bool_)
        flags[self.rows_with.get(tag, [])] = True
        return flags

    def _flags(self, rows: Iterable[Sequence[str] | None]) -> Flags:
        cards = set(self.cards)
        each = (cards if names is None else set(names) for names in rows)
        return self.table([name in names for name in self.cards] for names in each) > 0

    def _groups(self) -> tuple[Numbers, bool]:
        files = [*map(lean_file_of, self.problems)]
        by_file = (
            len({files[row] for row in np.flatnonzero(self.counted)} - {None}) >= _ENOUGH_FILES
        )
        keys = [
            file if by_file and file else statement.coded if statement else problem.id
            for file, statement, problem in zip(files, self.statements, self.problems, strict=True)
        ]
        numbers: dict[str | None, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64), by_file

    def _index(self) -> None:
        tagged: dict[str, list[int]] = {}
        for row, evidence in enumerate(self.evidence):
            for tag in evidence.tags:
                tagged.setdefault(tag, []).append(row)
        self.rows_with |= {tag: np.array(tagged[tag]) for tag in sorted(tagged)}
        if self.lacks_rules:
            return
        for pattern, found in patterns_in(self.statements).items():
            if self.may_write(pattern.token):
                self.rows_with[pattern] = np.array(found.rows)
                self.rows_with_variable[pattern] = np.array(found.as_variable, np.int64)

    def may_write(self, word: str) -> bool:
        """Whether a tag or a token can go into a card or a rule without being taken for a leak."""
        return not (telling_words(word) or self.settings.policy.find(word))


def _refreshed(atlas: Atlas, case: Case) -> Evidence | None:
    """What a case would be scored on, once `--fix` has brought its tags up to date."""
    evidence, tagging = atlas.evidence(case), atlas.tagging
    if evidence is None or tagging is None:
        return evidence
    problem = atlas.problems.by_id[case.problem_id or ""]
    _, derived = tagging.of(problem)
    if derived is None or derived.in_step:
        return evidence
    lists = lists_in_step(problem, drift_of(problem, derived.tags, tagging.vocabulary))
    terms = [*lists.get("retrieval_query_terms", problem.terms), *case.terms]
    return Evidence(frozenset(lists.get("feature_tags", problem.tags)), terms, case.candidates)

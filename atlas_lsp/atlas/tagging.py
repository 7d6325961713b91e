"""Each problem's tags and terms as the rules derive them, set against those that it lists."""

from collections.abc import Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.scoring import term_key
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.lean.statement import Statement, read_statement
from atlas_lsp.lean.tokens import LeanError
from atlas_lsp.text.values import Json

Parsed = Statement | str | None  # A statement, or why it cannot be read, or no statement.


class Derived(NamedTuple):
    """The tags that hold of a problem's statement.

    The problem is `in_step` if it lists exactly the derived tags and terms that it should. It
    `is_pure` if it also lists no hand-set ones.
    """

    tags: frozenset[str]
    in_step: bool
    is_pure: bool


class Drift(NamedTuple):
    """The derived tags and terms that a problem lists wrongly, and those that it lacks."""

    surplus_tags: list[str]
    missing_tags: list[str]
    surplus_terms: list[str]
    missing_terms: list[str]


class Tagging(NamedTuple):
    """What the rules say of each problem. Both tuples are in step with `problems.entries`."""

    vocabulary: Vocabulary
    problems: Table[Problem]
    statements: tuple[Parsed, ...]
    derived: tuple[Derived | None, ...]  # None without a statement that can be read.

    def of(self, problem: Problem) -> tuple[Parsed, Derived | None]:
        """One problem's statement, and what is derived from it."""
        assert self.problems.document
        index = self.problems.document.index[problem.record]
        return self.statements[index], self.derived[index]


def parse_statement(problem: Problem) -> Parsed:
    """A problem's `formal_statement`, as far as it can be read."""
    written = problem.fields.get("formal_statement")
    if not isinstance(written, str):
        return None if written is None else "it is not a string"
    try:
        return read_statement(written)
    except LeanError as error:
        return error.cause


def tag_problems(
    vocabulary: Vocabulary,
    problems: Table[Problem],
    statements: tuple[Parsed, ...],
    earlier: Tagging | None,
) -> Tagging:
    """Tags the problems. After an edit, only the edited problem or rule is looked at again."""
    if earlier and earlier.problems is problems:
        return Tagging(vocabulary, problems, statements, _retagged(earlier, vocabulary))
    start, old_end, new_end = 0, 0, len(statements)
    old: tuple[Derived | None, ...] = ()
    if earlier and earlier.vocabulary is vocabulary:
        (start, old_end, new_end), old = problems.splice, earlier.derived
    fresh = tuple(
        _derived(problem, vocabulary.tagger.tags(statement), vocabulary)
        if isinstance(statement, Statement) and problem.readable
        else None
        for problem, statement in zip(
            problems.entries[start:new_end], statements[start:new_end], strict=True
        )
    )
    return Tagging(vocabulary, problems, statements, old[:start] + fresh + old[old_end:])


def _retagged(earlier: Tagging, vocabulary: Vocabulary) -> tuple[Derived | None, ...]:
    changed = vocabulary.changed_since(earlier.vocabulary)
    tagger, steady = vocabulary.tagger_for(changed), vocabulary.derived - changed
    judged_alike = vocabulary.judges_as(earlier.vocabulary)
    sieve = vocabulary.sieve_since(earlier.vocabulary)
    derived = []
    for problem, statement, was in zip(earlier.problems.entries, *earlier[2:], strict=True):
        if was and isinstance(statement, Statement):
            if sieve is None or sieve.tags(statement):
                tags = (was.tags & steady) | tagger.tags(statement)
            else:
                tags = was.tags if judged_alike else was.tags & vocabulary.derived
            if not (judged_alike and tags == was.tags):
                was = _derived(problem, tags, vocabulary)
        derived.append(was)
    return tuple(derived)


def _derived(problem: Problem, tags: frozenset[str], vocabulary: Vocabulary) -> Derived:
    if problem.tags == tags and set(problem.terms) == {
        term for tag in tags for term in vocabulary.terms[tag]
    }:
        return Derived(problem.tags, in_step=True, is_pure=True)
    tags_agree = problem.tags & vocabulary.derived == tags
    in_step = tags_agree and not any(drift_of(problem, tags, vocabulary))
    return Derived(tags, in_step=in_step, is_pure=False)


def drift_of(problem: Problem, tags: frozenset[str], vocabulary: Vocabulary) -> Drift:
    """How a problem's lists depart from the derived tags that hold of it."""
    terms = vocabulary.terms_of(tags)
    wanted, listed = {term.lower() for term in terms}, {term.lower() for term in problem.terms}
    return Drift(
        vocabulary.in_order((problem.tags & vocabulary.derived) - tags),
        vocabulary.in_order(tags - problem.tags),
        [
            t
            for t in problem.terms
            if t.lower() not in wanted and term_key(t) in vocabulary.own_terms
        ],
        [term for term in terms if term.lower() not in listed],
    )


def rules_behind(drift: Drift, tags: frozenset[str], vocabulary: Vocabulary) -> list[str]:
    """The rules that a problem is out of step with, given the tags that hold of it."""

    def giving(term: str, among: Sequence[str]) -> list[str]:
        key = term_key(term)
        return [tag for tag in among if key in map(term_key, vocabulary.terms[tag])]

    rules = {*drift.surplus_tags, *drift.missing_tags}
    for term in drift.surplus_terms:
        rules.update(giving(term, drift.surplus_tags) or giving(term, list(vocabulary.terms)))
    for term in drift.missing_terms:
        rules.update(giving(term, drift.missing_tags) or giving(term, list(tags)))
    return vocabulary.in_order(rules)


def lists_in_step(problem: Problem, drift: Drift) -> Json:
    """The new value of each list that a problem must change. What is hand-set stays in place."""
    lists = {}
    for field, surplus, missing in [
        ("feature_tags", drift.surplus_tags, drift.missing_tags),
        ("retrieval_query_terms", drift.surplus_terms, drift.missing_terms),
    ]:
        if surplus or missing:
            gone = set(surplus)
            lists[field] = [item for item in problem.items(field) if item not in gone] + missing
    return lists

"""What an import or a fix writes for a theorem: its problem, its case, and a held-out split."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.tagging import drift_of, lists_in_step
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.evidence.splits.held_out import HELD_OUT_KEY
from atlas_lsp.importing.ids import Assigned, unused_ids
from atlas_lsp.importing.links.format import LINK_KEY
from atlas_lsp.text.edits import Assign, Change, Rewrite, member_before
from atlas_lsp.text.values import Json


def new_problem(assigned: Assigned, vocabulary: Vocabulary | None) -> Json:
    """The record of a problem that is new."""
    theorem, split = assigned.theorem, assigned.split
    tags, terms = _lists(theorem.tags(vocabulary.tagger), vocabulary) if vocabulary else ([], [])
    return {
        "problem_id": assigned.id,
        **({"split": split} if split else {}),
        "formal_statement": theorem.text,
        "feature_tags": tags,
        "retrieval_query_terms": terms,
        **new_link(assigned),
    }


@lru_cache(maxsize=1 << 12)  # Many problems have the same tags.
def _lists(tags: frozenset[str], vocabulary: Vocabulary) -> tuple[list[str], list[str]]:
    return vocabulary.in_order(tags), vocabulary.terms_of(tags)


def new_link(assigned: Assigned) -> Json:
    """The member that gives a problem its link, or nothing if it needs no new link."""
    return {LINK_KEY: {"path": link.path, "name": link.name}} if (link := assigned.new_link) else {}


def new_members(assigned: Assigned, vocabulary: Vocabulary | None) -> Json:
    """The members that bring an existing problem up to its theorem."""
    problem, theorem = assigned.existing, assigned.theorem
    members: Json = {"split": assigned.new_split} if assigned.new_split else {}
    if not assigned.has_same_statement:
        members["formal_statement"] = theorem.text
    if members and problem and problem.readable and vocabulary:
        tags = theorem.tags(vocabulary.tagger)
        members |= lists_in_step(problem, drift_of(problem, tags, vocabulary))
    return members | new_link(assigned)


def new_cases(cases: Sequence[Case], problem_ids: Iterable[str]) -> dict[str, Json]:
    """A case for each of these problems that has none, by the problem's id."""
    used, taken = {case.problem_id for case in cases}, {case.id or "" for case in cases}
    wanted = list(dict.fromkeys(name for name in problem_ids if name not in used))
    ids = zip(wanted, unused_ids(wanted, taken), strict=True)
    return {name: {"case_id": case_id, "problem_id": name} for name, case_id in ids}


def holding_out(problems: Table[Problem], splits: list[str]) -> Change:
    """The change to the top of the problems' file that holds out some more splits."""
    assert problems.envelope
    if HELD_OUT_KEY in problems.top_level:
        return Assign((), {HELD_OUT_KEY: [*(problems.top_level[HELD_OUT_KEY] or ()), *splits]})
    edit = member_before(problems.envelope, PROBLEMS.list_key, HELD_OUT_KEY, splits)
    return Rewrite(edit[:2], edit.text)

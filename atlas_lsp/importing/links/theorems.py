"""A Lean file's theorems as an editor sees them: each with its problem, and what it selects."""

from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Case, Problem
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.tagging import drift_of, lists_in_step
from atlas_lsp.engine.removal import cases_of
from atlas_lsp.evidence.seal.standing import sealed_problems
from atlas_lsp.evidence.splits.held_out import is_held_out, is_in_doubt
from atlas_lsp.importing.folders import is_lean
from atlas_lsp.importing.links.files import followed_imports
from atlas_lsp.importing.links.fixes import intake_of
from atlas_lsp.importing.links.survey import survey
from atlas_lsp.importing.statements import SourceTheorem


class ShownTheorem(NamedTuple):
    """A theorem in an editor. It `is_current` if its problem has exactly its statement."""

    found: SourceTheorem
    problem: Problem | None
    is_current: bool
    is_held_out: bool
    is_sealed: bool

    def case(self, snapshot: Snapshot) -> Case | None:
        """The first case of its problem."""
        return next(iter(cases_of(snapshot.context, self.problem)), None) if self.problem else None

    def evidence(self, snapshot: Snapshot) -> Evidence | None:
        """What its score rests on, or would once it is imported. None if that is not known."""
        atlas, problem, case = snapshot.atlas, self.problem, self.case(snapshot)
        if self.is_current and case:
            return atlas.evidence(case)
        if not (atlas.tagging and atlas.cards.all_readable):
            return None
        vocabulary = atlas.tagging.vocabulary
        derived = vocabulary.tagger.tags(self.found.statement)
        if not (problem and problem.readable):
            return Evidence(derived, vocabulary.terms_of(derived), None)
        lists = lists_in_step(problem, drift_of(problem, derived, vocabulary))
        terms = [*lists.get("retrieval_query_terms", problem.terms), *(case.terms if case else ())]
        tags = frozenset(lists.get("feature_tags", problem.tags))
        return Evidence(tags, terms, case.candidates if case else None)


def theorems_in(snapshot: Snapshot, file: str) -> list[ShownTheorem]:
    """The theorems of a Lean file, in order, less those that are excluded or cannot be read."""
    context, is_source = snapshot.context, is_lean(file) and file in snapshot.sources
    if not is_source or (imports := followed_imports(context)) is None:
        return []
    found = survey(context, imports)
    paired, held_out = found.files[file], context.held_out
    problems: dict[SourceTheorem, Problem | None] = dict.fromkeys(found.new)
    current = [*paired.same, *found.moved, *found.rehomed]
    withheld: set[SourceTheorem] = set()
    if paired.spare and found.new:
        intake = intake_of(context, imports)
        by_id, held_out = context.problems.by_id, held_out.union(intake.newly_held)
        current += [(by_id[name], one) for one, name in intake.merged.items() if name in by_id]
        withheld = {one.assigned.theorem for one in intake.refused}
        withheld.update(
            one for one in paired.spare if is_in_doubt(held_out) or one.split in held_out
        )
    problems |= {one: problem for problem, one in reversed([*current, *paired.changed])}
    as_stored = {one for _, one in current}
    theorems = [
        ShownTheorem(
            one,
            problem,
            one in as_stored,
            is_held_out(problem, held_out) if problem else one in withheld,
            problem is not None and problem.id in sealed_problems(context),
        )
        for one, problem in problems.items()
        if one.origin.link == file
    ]
    return sorted(theorems, key=lambda one: one.found.span)


def theorem_of(snapshot: Snapshot, problem: Problem) -> SourceTheorem | None:
    """The theorem that a problem links to, or has moved to."""
    if (imports := followed_imports(snapshot.context)) is None:
        return None
    found = survey(snapshot.context, imports)
    pairs = [pair for one in found.files.values() for pair in (*one.same, *one.changed)]
    return next((one for its, one in [*pairs, *found.moved] if its is problem), None)

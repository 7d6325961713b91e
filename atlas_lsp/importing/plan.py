"""Works out, in memory, the files of an atlas with some theorems brought in."""

import os
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, REQUIRED, TAG_RULES
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.tagging import Tagging, drift_of, lists_in_step
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.evidence.splits.held_out import HELD_OUT_KEY, is_test, known_splits
from atlas_lsp.importing.guards import Guards
from atlas_lsp.importing.ids import Assigned, existing_problems, with_new_ids
from atlas_lsp.importing.sources import Skipped
from atlas_lsp.importing.starter_files import empty, rules_around, starter
from atlas_lsp.importing.statements import Found
from atlas_lsp.importing.twins import distinct_among
from atlas_lsp.rules import files, references, shape, tags
from atlas_lsp.text.appending import append_records
from atlas_lsp.text.display import count as counted
from atlas_lsp.text.display import listing, quote
from atlas_lsp.text.edits import Assign, Edit, apply, edits_for, member_before
from atlas_lsp.text.file import MAX_BYTES, File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.examine import Examined, examine
from atlas_lsp.workspace.load import Workspace
from atlas_lsp.workspace.paths import key_of, shown_path
from atlas_lsp.workspace.report import Locator

# With one of these in a file, an edit there could land in the wrong place or on the wrong record.
_BROKEN = (
    *(files.SYNTAX, files.FILE_UNREADABLE, files.LIMIT_EXCEEDED, files.DUPLICATE_KEY),
    *(shape.SCHEMA, references.DUPLICATE_ID, tags.RULE_INVALID),
)
_OWN_FILES = [kind.file for kind in (*REQUIRED, TAG_RULES)]
_MISS_SAMPLE = 2000


class Merge(NamedTuple):
    """A theorem at `place` that came twice, and the id of the one problem that stands for it."""

    id: str
    place: str


class Plan(NamedTuple):
    """What an import comes to: the files to write, by name, and each theorem's fate."""

    files: dict[str, File]
    problems: list[Assigned]
    merged: list[Merge]
    refused: list[Skipped]
    notes: list[str]


class Destination:
    """The atlas that is imported into, with the files that it must be given first.

    Making one raises `AtlasError` if a file of the atlas is broken.
    """

    def __init__(self, folder: str, workspace: Workspace) -> None:
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise AtlasError(f"{folder} is not a folder")
        self._folder = folder
        self._workspace = workspace
        self.policy = workspace.settings(folder).policy
        self.as_found, found = self._examine({}, None)
        self._notes: list[str] = []
        self._new = self._missing_files(found)
        self._snapshot = self._examine(self._new, found)[1] if self._new else found
        self.held_out = found.atlas.held_out
        self._adopts_rules = TAG_RULES in self._new and CARDS not in self._new

    def _examine(
        self, new: dict[FileKind[Any], File], earlier: Snapshot | None
    ) -> tuple[Examined, Snapshot]:
        real = os.path.realpath(self._folder)
        buffers = {key_of(os.path.join(real, kind.file)): file for kind, file in new.items()}
        examined = examine(real, self._workspace.disk, buffers, earlier)
        if (snapshot := examined.snapshot) is None:
            raise examined.failure or AssertionError
        for finding in snapshot.findings_of(lambda rule: rule in _BROKEN):
            if finding.file in _OWN_FILES:
                first = Locator(self._folder, snapshot).locate(finding)
                raise AtlasError(f"nothing was imported: {first.position}: {first.message}")
        return examined, snapshot

    def _missing_files(self, found: Snapshot) -> dict[FileKind[Any], File]:
        absent = [kind for kind in (*REQUIRED, TAG_RULES) if kind.file not in found.files]
        new = {kind: empty(kind) for kind in absent}
        if {CARDS, TAG_RULES} <= new.keys() and not found.atlas.problems.entries:
            self._notes.append("The atlas starts with the Lean starter's cards and tag rules.")
            return new | {kind: starter(kind) for kind in (CARDS, TAG_RULES)}
        if CARDS in new:
            self._notes.append(f"{CARDS.file} has no cards yet, so every case will be a miss.")
        if TAG_RULES in new:
            used = tags_of_cards(found.context) | tags_of_problems(found.context)
            # A rule would take over a term that the author set, or add one, and so move a score.
            with_terms = not found.atlas.problems.entries
            new[TAG_RULES], left_out = rules_around(used, with_terms=with_terms)
            self._notes.append(
                f"{TAG_RULES.file} has the starter's rules, and lists the atlas's own "
                f"{counted(len(used), 'tag')} as hand-set. "
                "Give those rules, or let cards read the new tags."
            )
            if left_out:
                names = listing(map(quote, left_out), 20)
                self._notes.append(
                    f"Starter rules that depend on a hand-set tag were left out: {names}."
                )
        return new

    def plan(self, theorems: Sequence[Found]) -> Plan:
        """The files with these theorems in them. Only the bytes that must change do."""
        atlas = self._snapshot.atlas
        assert atlas.tagging
        distinct, merged = distinct_among(theorems, atlas.held_out)
        candidates = existing_problems(distinct, atlas.problems)
        newly_held = self._newly_held_out(candidates)
        held_out = atlas.held_out.union(newly_held)
        guards = Guards(self._snapshot, candidates, held_out)
        refusals = list(map(guards.refusal, candidates))
        admitted = [place for place, refusal in enumerate(refusals) if not refusal]
        assigned = with_new_ids([candidates[place] for place in admitted], atlas.problems)
        ids = {place: one.id for place, one in zip(admitted, assigned, strict=True)}
        merges = [Merge(ids[one.kept], one.theorem.place) for one in merged if one.kept in ids]
        refused = list(filter(None, refusals))
        if not assigned:
            return Plan({}, [], merges, refused, [])
        written = self._written(assigned, atlas.tagging, self._holding_out(newly_held))
        if twins := guards.stored_twins():
            self._notes.append(
                f"A held-out problem now has the statement of the open {listing(map(quote, twins))}"
                ". --check reports that, and with --fix --unsafe-fixes removes the open one."
            )
        self._note_misses([one for one in assigned if one.split not in held_out], atlas.tagging)
        return Plan(written, assigned, merges, refused, self._notes)

    def _written(
        self, assigned: list[Assigned], tagging: Tagging, around: list[Edit]
    ) -> dict[str, File]:
        changed = [one for one in assigned if not one.is_unchanged]
        updates = self._adopted(tagging) if self._adopts_rules else {}
        updates |= {
            one.existing: _update(one.existing, one, tagging.vocabulary)
            for one in changed
            if one.existing
        }
        problems = [_new_problem(one, tagging.vocabulary) for one in changed if not one.existing]
        written = self._new | self._edited(PROBLEMS, updates, problems, around)
        written |= self._edited(CASES, {}, self._new_cases(assigned))
        return {kind.file: file for kind, file in written.items()}

    def _newly_held_out(self, assigned: list[Assigned]) -> list[str]:
        """The test splits of these theorems that the atlas does not hold out yet, and should."""
        atlas = self._snapshot.atlas
        splits = {one.split for one in assigned if one.split and is_test(one.split)}
        if atlas.problems.top_level.get(HELD_OUT_KEY) is not None:
            # One that the list leaves out, though it has problems, is open on purpose.
            splits.difference_update(known_splits(atlas.problems))
        return sorted(splits - atlas.held_out)

    def _holding_out(self, splits: list[str]) -> list[Edit]:
        """The edit that holds out some splits."""
        if not splits:
            return []
        problems = self._snapshot.atlas.problems
        assert problems.document
        document, envelope = problems.document, problems.document.envelope
        self._notes += (
            f"The split {quote(split)} is held out: nothing will invite you to tune on it."
            for split in splits
        )
        if HELD_OUT_KEY in problems.top_level:
            listed = [*(problems.top_level[HELD_OUT_KEY] or ()), *splits]
            edits = edits_for(envelope, Assign((), {HELD_OUT_KEY: listed}))
        else:
            edits = [member_before(envelope, PROBLEMS.list_key, HELD_OUT_KEY, splits)]
        return [Edit(*document.absolute(envelope, edit[:2]), edit.text) for edit in edits]

    def _note_misses(self, open_problems: list[Assigned], tagging: Tagging) -> None:
        """Says so if no card is selected for most of the new problems that may be looked at."""
        vocabulary, scorer = tagging.vocabulary, self._snapshot.atlas.scorer
        new = [one.theorem.statement for one in open_problems if not one.existing]
        # Enough to tell "most" by, without tagging a large import twice.
        sample = new[:: len(new) // _MISS_SAMPLE + 1]
        tags = map(vocabulary.tagger.tags, sample)
        evidence = (Evidence(one, vocabulary.terms_of(one), None) for one in tags)
        if scorer.ids and 2 * sum(not scorer.select(one).score for one in evidence) > len(sample):
            self._notes.append(
                "Most of the new problems miss: no card's triggers fit their tags. `atlas-lsp "
                f"stats` shows those tags, for you to add to trigger_features in {CARDS.file}. Or "
                "import into an empty folder, which gets the starter's cards."
            )

    def _adopted(self, tagging: Tagging) -> dict[Problem, Json]:
        """The new rules' tags for the problems that had a statement before there were rules."""
        for finding in self._snapshot.findings_of(lambda rule: rule is tags.UNREADABLE):
            first = Locator(self._folder, self._snapshot).locate(finding)
            raise AtlasError(f"nothing was imported: {first.position}: {first.message}")
        return {
            problem: lists_in_step(problem, drift_of(problem, derived.tags, tagging.vocabulary))
            for problem, derived in zip(tagging.problems.entries, tagging.derived, strict=True)
            if derived and not derived.in_step
        }

    def _new_cases(self, assigned: list[Assigned]) -> list[Json]:
        cases = self._snapshot.atlas.cases
        used, taken = {case.problem_id for case in cases.entries}, set(cases.by_id)
        wanted = list(dict.fromkeys(one.id for one in assigned if one.id not in used))
        if mended := {one.id for one in assigned if one.is_unchanged} - used:
            self._notes.append(f"Gave a case to {counted(len(mended), 'problem')} that had none.")
        free, records = set(wanted) - taken, []
        taken |= free
        for name in wanted:
            numbered = (f"{name}#{number}" for number in count(2))
            case_id = name if name in free else next(one for one in numbered if one not in taken)
            taken.add(case_id)
            records.append({"case_id": case_id, "problem_id": name})
        return records

    def _edited(
        self,
        kind: FileKind[Any],
        updates: dict[Problem, Json],
        records: list[Json],
        around: Sequence[Edit] = (),
    ) -> dict[FileKind[Any], File]:
        document = self._snapshot.documents[kind.file]
        edits = [
            Edit(*document.absolute(entry.record, edit[:2]), edit.text)
            for entry, members in updates.items()
            for edit in edits_for(entry.record, Assign((), members))
        ]
        if not (edits := [*around, *edits, *append_records(document, records)]):
            return {}
        file = self._snapshot.files[kind.file].with_text(apply(document.text, edits))
        if len(file.data) > MAX_BYTES:
            where = shown_path(os.path.join(self._folder, kind.file))
            raise AtlasError(f"nothing was imported: {where} would pass {MAX_BYTES >> 20} MiB")
        return {kind: file}


def _new_problem(assigned: Assigned, vocabulary: Vocabulary) -> Json:
    statement, split = assigned.theorem.statement, assigned.split
    holding = vocabulary.tagger.tags(statement)
    return {
        "problem_id": assigned.id,
        **({"split": split} if split else {}),
        "formal_statement": statement.text,
        "feature_tags": vocabulary.in_order(holding),
        "retrieval_query_terms": vocabulary.terms_of(holding),
    }


def _update(problem: Problem, assigned: Assigned, vocabulary: Vocabulary) -> Json:
    statement = assigned.theorem.statement
    drift = drift_of(problem, vocabulary.tagger.tags(statement), vocabulary)
    members: Json = {"split": assigned.split} if assigned.gains_split else {}
    if not assigned.has_same_statement:
        members["formal_statement"] = statement.text
    return members | lists_in_step(problem, drift)

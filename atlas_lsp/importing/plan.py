"""Works out, in memory, the files of an atlas with some theorems brought in."""

import os
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, REQUIRED, TAG_RULES
from atlas_lsp.atlas.splits import HELD_OUT_KEY, known_splits
from atlas_lsp.atlas.tagging import Tagging, drift_of, lists_in_step
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.importing.ids import Assigned, assign_ids
from atlas_lsp.importing.sources import Found
from atlas_lsp.importing.starter_files import empty, rules_around, starter
from atlas_lsp.rules import files, references, shape, tags
from atlas_lsp.source.appending import append_records
from atlas_lsp.source.display import count as counted
from atlas_lsp.source.display import listing, quote
from atlas_lsp.source.edits import Assign, Edit, apply, edits_for, member_before
from atlas_lsp.source.file import MAX_BYTES, File
from atlas_lsp.source.file_kind import FileKind
from atlas_lsp.source.values import Json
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


class Plan(NamedTuple):
    """What an import comes to: the files to write, by name, and each theorem's fate."""

    files: dict[str, File]
    problems: list[Assigned]
    notes: list[str]


class Target:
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

    def plan(self, theorems: Iterable[Found]) -> Plan:
        """The files with these theorems in them. Only the bytes that must change do."""
        atlas = self._snapshot.atlas
        assert atlas.tagging
        assigned = assign_ids(theorems, atlas.problems)
        vocabulary = atlas.tagging.vocabulary
        changed = [one for one in assigned if not one.is_unchanged]
        updates = self._adopted(atlas.tagging) if self._adopts_rules else {}
        updates |= {
            one.existing: _update(one.existing, one, vocabulary) for one in changed if one.existing
        }
        problems = [_new_problem(one, vocabulary) for one in changed if not one.existing]
        written = self._new | self._edited(PROBLEMS, updates, problems, self._holding_out(problems))
        seal = self._snapshot.seal
        if sealed := [one.id for one in changed if seal and one.id in seal.problem_ids]:
            self._notes.append(f"This breaks the seal, which fixes {listing(map(quote, sealed))}.")
        written |= self._edited(CASES, {}, self._new_cases(assigned))
        return Plan({kind.file: file for kind, file in written.items()}, assigned, self._notes)

    def _holding_out(self, added: list[Json]) -> list[Edit]:
        """The edit that holds out the test split, if its first problems are among these."""
        problems = self._snapshot.atlas.problems
        stated = problems.top_level.get(HELD_OUT_KEY)
        if "test" in self._snapshot.atlas.held_out or all(p.get("split") != "test" for p in added):
            return []
        if stated is not None and "test" in known_splits(problems):
            return []  # The author has opened it on purpose.
        assert problems.document
        document, envelope = problems.document, problems.document.envelope
        self._notes.append('The split "test" is held out: nothing will invite you to tune on it.')
        if HELD_OUT_KEY in problems.top_level:
            edits = edits_for(envelope, Assign((), {HELD_OUT_KEY: [*(stated or ()), "test"]}))
        else:
            edits = [member_before(envelope, PROBLEMS.list_key, HELD_OUT_KEY, ["test"])]
        return [Edit(*document.absolute(envelope, edit[:2]), edit.text) for edit in edits]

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
    _, statement, split, _ = assigned.theorem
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
    return {"formal_statement": statement.text} | lists_in_step(problem, drift)

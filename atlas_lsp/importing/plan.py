"""Works out, in memory, the files of an atlas with some theorems brought in."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from atlas_lsp.analysis.analyse import context_of
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, CASES, KIND_OF_FILE, PROBLEMS, REQUIRED, TAG_RULES
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.table import Table
from atlas_lsp.atlas.tagging import Tagging, drift_of, lists_in_step
from atlas_lsp.atlas.vocabulary import Vocabulary
from atlas_lsp.engine.context import Contents, Context
from atlas_lsp.engine.removal import cases_of
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.evidence.splits.held_out import is_test
from atlas_lsp.importing.ids import Assigned
from atlas_lsp.importing.intake import Intake, take_in
from atlas_lsp.importing.links.files import Imports
from atlas_lsp.importing.links.format import IMPORTS_KEY, LINK_KEY, imports_in, link_of
from atlas_lsp.importing.links.recording import writing
from atlas_lsp.importing.links.survey import kept_though_gone
from atlas_lsp.importing.reading import Reading
from atlas_lsp.importing.records import holding_out, new_cases, new_link, new_members, new_problem
from atlas_lsp.importing.starter_choice import fitting_starter
from atlas_lsp.importing.starter_files import empty, rules_around, starter
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.lean.tagger import Tagger
from atlas_lsp.rules import files, references, shape, tags
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.text.edits import Assign, Change, Remove
from atlas_lsp.text.file import MAX_BYTES, File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.rewriting import rewritten
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.examine import Examined, examine_alone
from atlas_lsp.workspace.folder import AtlasFolder
from atlas_lsp.workspace.inputs import Buffers, Recorder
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


class Plan(NamedTuple):
    """What an import comes to: the files to write, by name, and the fate of each theorem.

    `pruned` are the problems that it deletes.
    """

    files: dict[str, bytes]
    intake: Intake
    pruned: list[Problem]
    notes: list[str]


class Destination:
    """The atlas that is imported into, with the files that it must be given first.

    Making one raises `AtlasError` if a file of the atlas is broken, or if a starter is named for an
    atlas that is not new.
    """

    def __init__(self, folder: str, workspace: Workspace, named_starter: str | None) -> None:
        if os.path.lexists(folder) and not os.path.isdir(folder):
            raise AtlasError(f"{folder} is not a folder")
        self._folder = folder
        self._real = os.path.realpath(folder)
        self._workspace = workspace
        workspace.settings(folder)  # So that its policy masks the errors below.
        self.as_found, found = self._examine({}, None)
        self._notes: list[str] = []
        absent = [kind for kind in (*REQUIRED, TAG_RULES) if kind.file not in found.files]
        self._new = {kind: empty(kind) for kind in absent}
        self._is_new = {CARDS, TAG_RULES} <= {*absent} and not found.atlas.problems.entries
        self._named_starter = named_starter
        if named_starter and not self._is_new:
            own = "problems" if TAG_RULES in absent else "tag rules"
            raise AtlasError(
                f"nothing was imported: --starter is for a new atlas, and {folder} has "
                f"{own if CARDS in absent else 'cards'} of its own. Leave the flag out, or import "
                "into an empty folder"
            )
        self._snapshot = self._examine(self._new, found)[1] if self._new else found
        self.context = self._with_sources()
        self._adopts_rules = TAG_RULES in absent and CARDS not in absent

    def _examine(
        self, new: dict[FileKind[Any], File], earlier: Snapshot | None
    ) -> tuple[Examined, Snapshot]:
        examined = examine_alone(self._real, self._workspace.disk, self._buffers(new), earlier)
        if (snapshot := examined.snapshot) is None:
            raise examined.failure or AssertionError
        for finding in snapshot.findings_of(lambda rule: rule in _BROKEN):
            if finding.file in _OWN_FILES:
                first = Locator(self._folder, snapshot).locate(finding)
                raise AtlasError(f"nothing was imported: {first.position}: {first.message}")
        return examined, snapshot

    def _buffers(self, new: dict[FileKind[Any], File]) -> Buffers:
        return {key_of(os.path.join(self._real, kind.file)): file for kind, file in new.items()}

    def _with_sources(self) -> Context:
        """The atlas with its new files, from which sources can be read one at a time."""
        snapshot = self._snapshot
        _require_own_keys(snapshot.atlas.problems)
        files = {KIND_OF_FILE[name]: file for name, file in snapshot.files.items()}
        folder = AtlasFolder(self._real, Recorder(self._workspace.disk, {}))
        return context_of(Contents(files, folder), snapshot.settings, snapshot)

    def settle_rules(self, files: Iterable[Sequence[SourceTheorem]]) -> Tagger:
        """The atlas's tagger. One with no rules gets a starter's, chosen from these theorems."""
        if CARDS in self._new and not self._is_new:
            self._notes.append(f"{CARDS.file} has no cards yet, so every case will be a miss.")
        if TAG_RULES in self._new:
            name, why = self._starter_for(files)
            self._new |= self._start(name, why) if self._is_new else self._rules_of(name, why)
            self._snapshot = self._examine(self._new, self._snapshot)[1]
        assert self._snapshot.atlas.tagging
        return self._snapshot.atlas.tagging.vocabulary.tagger

    def _starter_for(self, files: Iterable[Sequence[SourceTheorem]]) -> tuple[str, str]:
        if self._named_starter:
            return self._named_starter, ""
        held_out = self.context.held_out
        name, reason = fitting_starter(
            files, lambda one: not (one.split in held_out or is_test(one.split))
        )
        return name, f": {reason}"

    def _start(self, name: str, why: str) -> dict[FileKind[Any], File]:
        other = " Name the other with --starter." if why else ""
        self._notes.append(f"The atlas starts with the cards and tag rules for {name}{why}.{other}")
        return {kind: starter(name, kind) for kind in (CARDS, TAG_RULES)}

    def _rules_of(self, name: str, why: str) -> dict[FileKind[Any], File]:
        found = self._snapshot
        used = tags_of_cards(found.context) | tags_of_problems(found.context)
        # A rule would take over a term that the author set, or add one, and so move a score.
        rules, left_out = rules_around(name, used, with_terms=not found.atlas.problems.entries)
        self._notes.append(
            f"{TAG_RULES.file} has the starter's rules for {name}{why}. It lists the atlas's own "
            f"{count(len(used), 'tag')} as hand-set. "
            "Give those rules, or let cards read the new tags."
        )
        if left_out:
            names = listing(map(quote, left_out), 20)
            self._notes.append(
                f"Starter rules that depend on a hand-set tag were left out: {names}."
            )
        return {TAG_RULES: rules}

    def plan(self, reading: Reading, *, sets_split: bool, prune: bool) -> Plan:
        """The files with these theorems in them. Only the bytes that must change do."""
        context, tagging = self.context, self._snapshot.atlas.tagging
        assert tagging
        pruned = self._pruned(reading, prune=prune)
        intake = take_in(
            context, reading.survey, reading.new, reading.linked, pruned, sets_split=sets_split
        )
        concerns_a_problem = any(one.assigned.existing for one in intake.refused) or reading.gone
        if not (intake.assigned or intake.merged or concerns_a_problem):
            return Plan({}, intake, [], [])
        self._notes += (
            f"The split {quote(split)} is held out: nothing will invite you to tune on it."
            for split in intake.newly_held
        )
        written = {kind.file: file.data for kind, file in self._new.items()}
        written |= self._problems(reading, intake, pruned, tagging)
        written |= self._cases(intake.assigned, pruned)
        if twins := intake.admission.stored_twins():
            self._notes.append(
                f"A held-out problem now has the statement of the open {listing(map(quote, twins))}"
                ". --check reports that, and with --fix --unsafe-fixes removes the open one."
            )
        self._note_unlinked(intake)
        held_out = context.held_out.union(intake.newly_held)
        self._note_misses([one for one in intake.assigned if one.split not in held_out], tagging)
        return Plan(written, intake, pruned, self._notes)

    def _recorded(self) -> Imports:
        return imports_in(self.context.problems) or ()

    def _pruned(self, reading: Reading, *, prune: bool) -> list[Problem]:
        """The problems to delete. The notes say which are gone and stay."""
        kept = kept_though_gone(self.context, reading.imports) if reading.gone else {}
        by_reason: dict[str | None, list[Problem]] = {}
        for problem in reading.gone:
            by_reason.setdefault(kept.get(problem), []).append(problem)
        pruned = by_reason.pop(None, []) if prune else []
        for reason, problems in by_reason.items():
            ids = listing(quote(problem.id or "") for problem in problems)
            why = f"Each stays, as {reason}" if reason else "--prune deletes what is gone"
            self._notes.append(f"Gone from the source: {ids}. {why}.")
        return pruned

    def _problems(
        self, reading: Reading, intake: Intake, pruned: list[Problem], tagging: Tagging
    ) -> dict[str, bytes]:
        problems, vocabulary = self.context.problems, tagging.vocabulary
        updates = self._adopted(tagging) if self._adopts_rules else {}
        for one in intake.assigned:
            if one.existing and (members := new_members(one, vocabulary)):
                has_own_tags = members.keys() - {LINK_KEY}
                updates[one.existing] = (
                    members if has_own_tags else updates.get(one.existing, {}) | members
                )
        # A refused change still leaves a link, so that a check reports the difference.
        for one, _, _ in intake.refused:
            if one.existing and one.new_link:
                updates[one.existing] = updates.get(one.existing, {}) | new_link(one)
        changes = [(one.record, Assign((), updates[one])) for one in updates.keys() - set(pruned)]
        assert problems.envelope
        top: list[Change] = [holding_out(problems, intake.newly_held)] if intake.newly_held else []
        if (imports := _still_needed(reading)) != self._recorded():
            top.append(writing(problems, imports))
        new = [one for one in intake.assigned if not one.existing]
        return self._edited(
            PROBLEMS,
            [*((problems.envelope, change) for change in top), *changes],
            self._with_progress(new, vocabulary),
            [problem.record for problem in pruned],
        )

    def _with_progress(self, new: list[Assigned], vocabulary: Vocabulary) -> Iterator[Json]:
        activity = f"Writing {count(len(new), 'problem')}"
        for number, one in enumerate(new):
            self._workspace.show(activity, number / len(new))
            yield new_problem(one, vocabulary)

    def _cases(self, assigned: list[Assigned], pruned: list[Problem]) -> dict[str, bytes]:
        gone = {case for problem in pruned for case in cases_of(self.context, problem)}
        staying = [case for case in self.context.cases.entries if case not in gone]
        new = new_cases(staying, (one.id for one in assigned))
        if mended := sum(one.is_unchanged and one.id in new for one in assigned):
            self._notes.append(f"Gave a case to {count(mended, 'problem')} that had none.")
        return self._edited(CASES, [], new.values(), [case.record for case in gone])

    def detached(self) -> tuple[dict[str, bytes], list[Problem]]:
        """The files with no import and no link in them, and the problems that had a link."""
        problems = self.context.problems
        linked = list(filter(link_of, problems.entries))
        changes = [(one.record, Remove((), frozenset([LINK_KEY]))) for one in linked]
        if problems.envelope and IMPORTS_KEY in problems.top_level:
            changes.append((problems.envelope, Remove((), frozenset([IMPORTS_KEY]))))
        return self._edited(PROBLEMS, changes, (), ()), linked

    def _note_unlinked(self, intake: Intake) -> None:
        """Names the problems with a statement that no check will compare with a source."""
        met = {one.existing for one in (*intake.assigned, *(one[0] for one in intake.refused))}
        if left := [
            quote(name)
            for name, one in self.context.problems.by_id.items()
            if "formal_statement" in one.fields and not (link_of(one) or one in met)
        ]:
            self._notes.append(
                f"Still with no link, and so compared with no source: {listing(left)}. Import "
                "the files that they came from, or remove those that are gone."
            )

    def _note_misses(self, open_problems: list[Assigned], tagging: Tagging) -> None:
        """Says so if no card is selected for most of the new problems that may be looked at."""
        vocabulary, scorer = tagging.vocabulary, self._snapshot.atlas.scorer
        new = [one.theorem for one in open_problems if not one.existing]
        # Enough to tell "most" by, without scoring all of a large import.
        sample = new[:: len(new) // _MISS_SAMPLE + 1]
        tags = (one.tags(vocabulary.tagger) for one in sample)
        evidence = (Evidence(one, vocabulary.terms_of(one), None) for one in tags)
        if scorer.ids and 2 * sum(not scorer.select(one).score for one in evidence) > len(sample):
            self._notes.append(
                "Most of the new problems miss: no card's triggers fit their tags. `atlas-lsp "
                f"stats` shows those tags, for you to add to trigger_features in {CARDS.file}. Or "
                "import into an empty folder, which gets a starter's cards."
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

    def _edited(
        self,
        kind: FileKind[Any],
        changes: Sequence[tuple[Record, Change]],
        added: Iterable[Json],
        removed: Collection[Record],
    ) -> dict[str, bytes]:
        """A file's new bytes under its name, unless they are the old ones."""
        old, document = self._snapshot.files[kind.file], self._snapshot.documents[kind.file]
        data = rewritten(old, document, changes, added, removed)
        if len(data) > MAX_BYTES:
            where = shown_path(os.path.join(self._folder, kind.file))
            raise AtlasError(f"nothing was imported: {where} would pass {MAX_BYTES >> 20} MiB")
        return {} if data == old.data else {kind.file: data}


def _still_needed(reading: Reading) -> Imports:
    """The imports, less each absent one whose problems have all been found in these sources."""
    moved = {one.existing for one in reading.linked} if reading.survey.rehomed else set()
    emptied = {
        one.within
        for one in reading.survey.hidden
        if one.path == one.within.path and one.problems and moved >= set(one.problems)
    }
    return tuple(one for one in reading.imports if one not in emptied)


def _require_own_keys(problems: Table[Problem]) -> None:
    """Raises `AtlasError` if the author keeps something else under a key that an import writes."""
    stored = problems.top_level.get(IMPORTS_KEY) or []
    if not (isinstance(stored, list) and all(isinstance(one, dict) for one in stored)):
        taken = f"{IMPORTS_KEY} is no list of imports"
    elif odd := next(
        (p for p in problems.entries if p.fields.get(LINK_KEY) and not link_of(p)), None
    ):
        taken = f"the {LINK_KEY} of {quote(odd.id or '')} has no path and name"
    else:
        return
    raise AtlasError(
        f"nothing was imported: in {PROBLEMS.file}, {taken}. An import writes that key, so rename "
        "or remove yours"
    )

"""Works out, in memory, the files of an atlas with some theorems brought in."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.tagging import drift_of, lists_in_step
from atlas_lsp.engine.removal import cases_of
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.destination import Destination
from atlas_lsp.importing.ids import Assigned
from atlas_lsp.importing.intake import Intake, take_in
from atlas_lsp.importing.links.files import Imports
from atlas_lsp.importing.links.format import IMPORTS_KEY, LINK_KEY, imports_in, link_of
from atlas_lsp.importing.links.recording import recording_imports
from atlas_lsp.importing.links.survey import kept_though_gone
from atlas_lsp.importing.reading import Reading
from atlas_lsp.importing.records import holding_out, new_cases, new_link, new_members, new_problem
from atlas_lsp.rules.tags import UNREADABLE
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.text.edits import Assign, Change, Remove
from atlas_lsp.text.file import MAX_BYTES
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.rewriting import rewritten
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.paths import shown_path

_MISS_SAMPLE = 2000  # Enough to tell "most" by, without scoring all of a large import.


class Plan(NamedTuple):
    """What an import comes to: the files to write, by name, and the fate of each theorem.

    `pruned` are the problems that it deletes.
    """

    files: dict[str, bytes]
    intake: Intake
    pruned: list[Problem]
    notes: list[str]


def plan_import(target: Destination, reading: Reading, *, sets_split: bool, prune: bool) -> Plan:
    """The atlas's files with these theorems in them. Only the bytes that must change do."""
    context, notes = target.context, [*target.notes]
    pruned = _pruned(target, reading, notes, prune=prune)
    intake = take_in(
        context, reading.survey, reading.new, reading.linked, pruned, sets_split=sets_split
    )
    concerns_a_problem = any(one.assigned.existing for one in intake.refused) or reading.gone
    if not (intake.assigned or intake.merged or concerns_a_problem):
        return Plan({}, intake, [], [])
    notes += (
        f"The split {quote(split)} is held out: nothing will invite you to tune on it."
        for split in intake.newly_held
    )
    written = {kind.file: file.data for kind, file in target.new_files.items()}
    written |= _problems(target, reading, intake, pruned)
    written |= _cases(target, intake.assigned, pruned, notes)
    notes += _warnings(target, intake)
    return Plan(written, intake, pruned, notes)


def plan_detaching(target: Destination) -> tuple[dict[str, bytes], list[Problem]]:
    """The atlas's files with no import and no link in them, and the problems that had a link."""
    problems = target.context.problems
    linked = list(filter(link_of, problems.entries))
    changes = [(one.record, Remove((), frozenset([LINK_KEY]))) for one in linked]
    if problems.envelope and IMPORTS_KEY in problems.top_level:
        changes.append((problems.envelope, Remove((), frozenset([IMPORTS_KEY]))))
    return _edited(target, PROBLEMS, changes, (), ()), linked


def _pruned(
    target: Destination, reading: Reading, notes: list[str], *, prune: bool
) -> list[Problem]:
    """The problems to delete. Those that are gone and stay are added to `notes`."""
    kept = kept_though_gone(target.context, reading.imports) if reading.gone else {}
    by_reason: dict[str | None, list[Problem]] = {}
    for problem in reading.gone:
        by_reason.setdefault(kept.get(problem), []).append(problem)
    pruned = by_reason.pop(None, []) if prune else []
    for reason, problems in by_reason.items():
        ids = listing(quote(problem.id or "") for problem in problems)
        why = f"Each stays, as {reason}" if reason else "--prune deletes what is gone"
        notes.append(f"Gone from the source: {ids}. {why}.")
    return pruned


def _problems(
    target: Destination, reading: Reading, intake: Intake, pruned: list[Problem]
) -> dict[str, bytes]:
    problems, vocabulary = target.context.problems, target.tagging.vocabulary
    updates = _first_tags(target) if target.adopts_rules else {}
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
    changes: list[tuple[Record, Change]] = []
    assert problems.envelope
    if intake.newly_held:
        changes.append((problems.envelope, holding_out(problems, intake.newly_held)))
    if (imports := _still_needed(reading)) != (imports_in(problems) or ()):
        changes.append((problems.envelope, recording_imports(problems, imports)))
    changes += ((one.record, Assign((), updates[one])) for one in updates.keys() - set(pruned))
    added = _new_problems(target, [one for one in intake.assigned if not one.existing])
    return _edited(target, PROBLEMS, changes, added, [problem.record for problem in pruned])


def _first_tags(target: Destination) -> dict[Problem, Json]:
    """The new rules' tags for the problems that had a statement before there were rules."""
    target.require_none_of([UNREADABLE])
    tagging = target.tagging
    return {
        problem: lists_in_step(problem, drift_of(problem, derived.tags, tagging.vocabulary))
        for problem, derived in zip(tagging.problems.entries, tagging.derived, strict=True)
        if derived and not derived.in_step
    }


def _still_needed(reading: Reading) -> Imports:
    """The imports, less each absent one whose problems have all been found in these sources."""
    moved = {one.existing for one in reading.linked} if reading.survey.rehomed else set()
    emptied = {
        one.within
        for one in reading.survey.hidden
        if one.path == one.within.path and one.problems and moved >= set(one.problems)
    }
    return tuple(one for one in reading.imports if one not in emptied)


def _new_problems(target: Destination, new: list[Assigned]) -> Iterator[Json]:
    activity, vocabulary = f"Writing {count(len(new), 'problem')}", target.tagging.vocabulary
    for number, one in enumerate(new):
        target.workspace.show(activity, number / len(new))
        yield new_problem(one, vocabulary)


def _cases(
    target: Destination, assigned: list[Assigned], pruned: list[Problem], notes: list[str]
) -> dict[str, bytes]:
    gone = {case for problem in pruned for case in cases_of(target.context, problem)}
    staying = [case for case in target.context.cases.entries if case not in gone]
    new = new_cases(staying, (one.id for one in assigned))
    if mended := sum(one.is_unchanged and one.id in new for one in assigned):
        notes.append(f"Gave a case to {count(mended, 'problem')} that had none.")
    return _edited(target, CASES, [], new.values(), [case.record for case in gone])


def _edited(
    target: Destination,
    kind: FileKind[Any],
    changes: Sequence[tuple[Record, Change]],
    added: Iterable[Json],
    removed: Collection[Record],
) -> dict[str, bytes]:
    """A file's new bytes under its name, unless they are the old ones."""
    old, document = target.snapshot.files[kind.file], target.snapshot.documents[kind.file]
    data = rewritten(old, document, changes, added, removed)
    if len(data) > MAX_BYTES:
        raise AtlasError(
            f"nothing was imported: {shown_path(os.path.join(target.folder, kind.file))} would "
            f"pass the limit of {MAX_BYTES >> 20} MiB. Divide the sources among several atlases"
        )
    return {} if data == old.data else {kind.file: data}


def _warnings(target: Destination, intake: Intake) -> Iterator[str]:
    """Sentences on what the user must still put right after the import."""
    if twins := intake.admission.stored_twins():
        yield (
            f"A held-out problem now has the statement of the open {listing(map(quote, twins))}. "
            "--check reports that, and with --fix --unsafe-fixes removes the open one."
        )
    met = {one.existing for one in intake.assigned}
    met.update(one.assigned.existing for one in intake.refused)
    if unlinked := [
        quote(name)
        for name, one in target.context.problems.by_id.items()
        if "formal_statement" in one.fields and not (link_of(one) or one in met)
    ]:
        yield (
            f"Still with no link, and so compared with no source: {listing(unlinked)}. Import "
            "the files that they came from, or remove those that are gone."
        )
    if _most_miss(target, intake):
        yield (
            "Most of the new problems miss: no card's triggers fit their tags. `atlas-lsp "
            f"stats` shows those tags, for you to add to trigger_features in {CARDS.file}. Or "
            "import into an empty folder, which gets a starter's cards."
        )


def _most_miss(target: Destination, intake: Intake) -> bool:
    """Whether there are cards, and none is selected for most of the new open problems."""
    vocabulary, scorer = target.tagging.vocabulary, target.snapshot.atlas.scorer
    held_out = target.context.held_out.union(intake.newly_held)
    new = [one.theorem for one in intake.assigned if not (one.existing or one.split in held_out)]
    sample = new[:: len(new) // _MISS_SAMPLE + 1] if scorer.ids else []
    tags = (one.tags(vocabulary.tagger) for one in sample)
    evidence = (Evidence(one, vocabulary.terms_of(one), None) for one in tags)
    return 2 * sum(not scorer.select(one).score for one in evidence) > len(sample)

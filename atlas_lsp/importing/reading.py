"""Reads the sources of one import, and sets them beside the atlas."""

import os
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.engine.context import Context
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.splits.held_out import HeldOut, will_be_held_out
from atlas_lsp.importing.destination import Destination
from atlas_lsp.importing.hints import hints_on
from atlas_lsp.importing.ids import Assigned
from atlas_lsp.importing.links.files import Imports, files_of, followed_imports, reach
from atlas_lsp.importing.links.format import Import, excluded_by, imports_in, paths_from
from atlas_lsp.importing.links.pairing import Paired, pair
from atlas_lsp.importing.links.recording import path_from_atlas, with_sources
from atlas_lsp.importing.links.survey import Survey, paired_in, survey
from atlas_lsp.importing.sources import Skipped, SourceFile, files_in, not_read_note
from atlas_lsp.importing.statements import Origin, ReadingOptions, SourceTheorem, read_theorems
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.text.display import count, listing, printable, quote, series
from atlas_lsp.workspace.paths import shown_path
from atlas_lsp.workspace.trees import may_be_source

_FEW_FILES = 3


class Reading(NamedTuple):
    """What the sources of an import hold, and what the user should know of the rest.

    Attributes:
        imports: All of the atlas's imports, with this one.
        survey: The atlas compared with all of those. The fields below cover only this import.
        linked: The theorems that are known by their link, or that have moved.
        new: The others, less those that are excluded.
        gone: The problems whose link leads nowhere.
    """

    imports: Imports
    survey: Survey
    linked: list[Assigned]
    new: list[SourceTheorem]
    gone: list[Problem]
    skipped: list[Skipped]
    not_read: list[str]
    notes: list[str]


def read_sources(sources: Sequence[str], flags: Import, target: Destination) -> Reading:
    """Reads some sources, or with none, all that the atlas has recorded.

    It settles the atlas's tag rules on the way. Raises `AtlasError` if a source holds no theorem.
    """
    atlas, context = target.folder, target.context
    recorded = imports_in(context.problems) or ()
    if not sources and followed_imports(context) is None:
        raise AtlasError(f"{atlas} has recorded no import: name a Lean file, a folder or some rows")
    files, not_read = files_in(sources, target.recorder.below)
    paths = {source: path for source in sources if (path := _linkable(source, atlas, context))}
    tops = list(paths.values()) if sources else [one.path for one in recorded]
    imports = with_sources(context, recorded, tops, flags)
    loose = {one: _read_loose(one, flags, target) for one in files if one.source not in paths}
    target.settle_rules(_shuffled(context, imports, loose.values()))
    own = _read_linked(target, imports, set(tops) if sources else None)
    every = [*own.values(), *loose.values()]
    if not_read:  # Rows that problems link to are read even once a Lean file lies beside them.
        shown = {origin.text.shown for origin in _origins(every)}
        not_read = [path for path in not_read if path not in shown]
    notes = [not_read_note(not_read)] if not_read else []
    yielding = {file.source for file, one in loose.items() if not one.is_empty}
    for source in sources:
        names = files_of(context, paths[source]) if source in paths else {}
        read = [own[name] for name in names if name in own]
        if source not in yielding and all(one.is_empty for one in read):
            raise _no_theorem(source, flags, [*hints_on(_origins(every), found_none=True), *notes])
    notes[:0] = hints_on(_origins(every), found_none=False)
    if sum(one.place is None and one.path in own for one in imports) > _FEW_FILES:
        notes.append(
            "Each file is recorded as an import of its own. Import their folder instead, and a "
            "check will also report the files that are added, moved or deleted."
        )
    if loose:
        notes.append(
            f"Not linked: {listing(map(printable, dict.fromkeys(one.source for one in loose)))}. "
            "Only .lean, .json, .jsonl, .csv and .tsv files are followed after an import."
        )
    found = survey(context, imports)
    linked = list(_linked(found, own))
    new = [one for one in found.new if one.origin.link in own]
    new += (theorem for one in loose.values() for theorem in one.spare)
    skipped = _skipped(every, has_theorems=bool(linked or new))
    if not sources:
        skipped += _absent(found, context)
    lost = {problem for one in own.values() for problem in one.lost}
    gone = [problem for problem in found.gone if problem in lost]
    return Reading(imports, found, linked, new, gone, skipped, not_read, notes)


def _linkable(source: str, atlas: str, context: Context) -> str | None:
    """A source's path from the atlas, if the atlas may record it and follow it."""
    path = path_from_atlas(source, atlas)
    is_followed = os.path.isdir(source) or (may_be_source(path) and path not in KIND_OF_FILE)
    return path if is_followed and not context.settings.policy.find(path) else None


def _shuffled(
    context: Context, imports: Imports, loose: Iterable[Paired]
) -> Iterator[list[SourceTheorem]]:
    """Each file's theorems, in a fixed order in which the first few files are a fair sample.

    The context keeps what is read here, so no file is read twice.
    """
    yield from (one.spare for one in loose)
    files = reach(context, imports).files
    for name in sorted(files, key=lambda name: zlib.crc32(os.fsencode(os.path.basename(name)))):
        paired = paired_in(context, name, files[name])
        excluded = excluded_by(files[name].imports)
        new = (theorem for theorem in paired.spare if theorem.name not in excluded)
        yield [*new, *(theorem for _, theorem in (*paired.same, *paired.changed))]


def _read_linked(target: Destination, imports: Imports, tops: set[str] | None) -> dict[str, Paired]:
    """Reads every source of the atlas, and gives the files that are at or below `tops`."""
    context, tagger = target.context, target.tagging.vocabulary.tagger
    files, own = reach(context, imports).files, {}
    size = sum(len(one.file.text) for one in files.values() if one.file) or 1
    done = 0
    for number, (name, listed) in enumerate(files.items(), 1):
        target.workspace.show(f"Reading file {number:,} of {len(files):,}", done / size)
        paired = paired_in(context, name, listed)
        for theorem in paired.spare:
            theorem.keep_only_tags(tagger)
        done += len(listed.file.text) if listed.file else 0
        if tops is None or not tops.isdisjoint(paths_from(name)):
            own[name] = paired
    return own


def _read_loose(file: SourceFile, flags: Import, target: Destination) -> Paired:
    """Reads a file that gets no links."""
    options = ReadingOptions(flags.keywords, flags.columns, flags.split, file.split)
    read = read_theorems(file.path, file.read(target.workspace.disk), None, options)
    return pair((), read, frozenset(), target.context.settings.policy)


def _origins(files: list[Paired]) -> Iterator[Origin]:
    return (one.origin for one in files if one.origin)


def _no_theorem(source: str, flags: Import, notes: list[str]) -> AtlasError:
    wanted = series([quote(word) for word in flags.keywords or THEOREMS], "or")
    message = f"{source} has no theorem: no row, and nothing that starts with {wanted}"
    return AtlasError(". ".join([message, *notes]))


def _linked(found: Survey, own: Collection[str]) -> Iterator[Assigned]:
    for pairs, is_same in [
        *((found.files[name].same, True) for name in own),
        *((found.files[name].changed, False) for name in own),
        (found.moved + found.rehomed, True),
    ]:
        for problem, theorem in pairs:
            if theorem.origin.link in own:
                yield Assigned(problem.id or "", theorem, problem, is_same)


def _skipped(files: list[Paired], *, has_theorems: bool) -> list[Skipped]:
    unread = [one for file in files for one, _ in file.unread]
    for one in unread:
        if one.is_foreign and not has_theorems:
            raise AtlasError(f"{one.origin.text.shown}: {one.cause}")
    return [one.skipped() for one in unread]


def _absent(found: Survey, context: Context) -> Iterator[Skipped]:
    for _, path, cause, _ in found.hidden:
        why = (
            f"it cannot be listed: {cause}"
            if cause
            else "it is absent or empty: see `atlas-lsp --check`"
        )
        yield Skipped(printable(shown_path(os.path.join(context.folder or "", path))), why)


def check_named_split(reading: Reading, split: str, held_out: HeldOut) -> Iterator[str]:
    """Says which splits `--split` overrides. Raises `AtlasError` if it looks meant as a filter."""
    theorems = [*(one.theorem for one in reading.linked), *reading.new]
    own = Counter(theorem.own_split for theorem in theorems)
    others = {name: number for name, number in own.items() if name and name != split}
    tests = {n: number for n, number in others.items() if will_be_held_out(n, held_out)}
    if tests and split in own:
        raise AtlasError(
            f"nothing was imported: --split is no filter, and would put "
            f"{_in_words(tests)} into {quote(split)}. Leave it out, so that each keeps its split"
        )
    if others:
        yield f"--split puts {_in_words(others)} into {quote(split)}."


def _in_words(splits: dict[str, int]) -> str:
    return series(
        [f"{count(number, 'theorem')} of {quote(name)}" for name, number in splits.items()]
    )

"""Reads what a folder holds, and runs every check on it."""

from functools import lru_cache
from types import MappingProxyType
from typing import Protocol

import atlas_lsp.rules  # noqa: F401  (Importing them declares their checks.)
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.copies import Reference, Target, reference_of
from atlas_lsp.atlas.files import FILE_KINDS, MANIFEST
from atlas_lsp.engine.context import Answers, Contents, Settings, new_database
from atlas_lsp.engine.tables import read_table
from atlas_lsp.text.file import File
from atlas_lsp.text.values import objects_in

NO_ANSWERS: Answers = MappingProxyType({})


class Folder(Protocol):
    """How the analysis gets its files, so that it touches no disk itself."""

    def read(self, name: str) -> File | None:
        """A file, as the same object for as long as it is unchanged. None if it is absent."""

    def follow(self, reference: Reference) -> Target:
        """Where a row of the manifest leads."""


def read_contents(folder: Folder) -> Contents:
    """Does all the reading for an analysis. No check can read anything that is not in here."""
    files = {kind: file for kind in FILE_KINDS if (file := folder.read(kind.file))}
    references = _references_in(files[MANIFEST]) if MANIFEST in files else ()
    return Contents(files, {reference: folder.follow(reference) for reference in references})


@lru_cache(maxsize=16)
def _references_in(manifest: File) -> list[Reference]:
    rows = objects_in(read_table(MANIFEST, manifest, None).top_level, "modules")
    return [reference for _, row in rows if (reference := reference_of(row))]


def analyse(
    contents: Contents,
    settings: Settings,
    earlier: Snapshot | None = None,
    answers: Answers = NO_ANSWERS,
) -> Snapshot:
    """The snapshot of an atlas. It is the same with `earlier` as without, only sooner there."""
    database = new_database(contents, settings, answers, earlier.database if earlier else None)
    snapshot = Snapshot(contents, database)
    database.forget_earlier()
    return snapshot

"""Reads what a folder holds, and runs every check on it."""

from types import MappingProxyType
from typing import Protocol

import atlas_lsp.rules  # noqa: F401  (Importing them declares their checks.)
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import FILE_KINDS
from atlas_lsp.atlas.linked import Reference, Target
from atlas_lsp.engine.context import Answers, Contents, Settings, new_database
from atlas_lsp.engine.linking import LINKERS
from atlas_lsp.evidence.checks import GUARD
from atlas_lsp.text.file import File

NO_ANSWERS: Answers = MappingProxyType({})


class Folder(Protocol):
    """How the analysis gets its files, so that it touches no disk itself."""

    def read(self, name: str) -> File | None:
        """A file, as the same object for as long as it is unchanged. None if it is absent."""

    def follow(self, reference: Reference) -> Target:
        """Where a path in one of the files leads."""


def read_contents(folder: Folder) -> Contents:
    """Does all the reading for an analysis. No check can read anything that is not in here."""
    files = {kind: file for kind in FILE_KINDS if (file := folder.read(kind.file))}
    references = [reference for linker in LINKERS for reference in linker.references(files)]
    return Contents(files, {reference: folder.follow(reference) for reference in references})


def analyse(
    contents: Contents,
    settings: Settings,
    earlier: Snapshot | None = None,
    answers: Answers = NO_ANSWERS,
) -> Snapshot:
    """Runs every check on an atlas. Giving `earlier` saves time and never changes the result."""
    database = new_database(
        contents, settings, GUARD, answers, earlier.database if earlier else None
    )
    snapshot = Snapshot(contents, database)
    database.forget_earlier()
    return snapshot

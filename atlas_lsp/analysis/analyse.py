"""Reads what a folder holds, and runs every check on it."""

from types import MappingProxyType

import atlas_lsp.rules  # noqa: F401  (Importing them declares their checks.)
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import FILE_KINDS
from atlas_lsp.atlas.linked import Folder
from atlas_lsp.engine.context import Answers, Contents, Context, Settings, new_database
from atlas_lsp.engine.linking import LINKERS
from atlas_lsp.evidence.checks import GUARD

NO_ANSWERS: Answers = MappingProxyType({})


def read_contents(folder: Folder) -> Contents:
    """Reads an atlas's own files. Those that they point to are read when a check asks for them."""
    files = {kind: file for kind in FILE_KINDS if (file := folder.read(kind.file))}
    return Contents(files, folder)


def context_of(contents: Contents, settings: Settings, earlier: Snapshot | None = None) -> Context:
    """A context from which to read an atlas without running its checks."""
    database = earlier.database if earlier else None
    return Context(new_database(contents, settings, GUARD, NO_ANSWERS, database))


def read_linked(contents: Contents, settings: Settings) -> None:
    """Asks the folder for all that an analysis would, and runs no check."""
    context = context_of(contents, settings)
    for linker in LINKERS:
        list(linker(context))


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
    database.finish()
    return snapshot

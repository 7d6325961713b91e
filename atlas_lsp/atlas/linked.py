"""How an analysis gets its files: an atlas's own, and those that they point to."""

from typing import NamedTuple, Protocol

from atlas_lsp.text.file import File


class Reference(NamedTuple):
    """A path that one of the atlas's files gives: from the atlas, or from a folder above it."""

    path: str
    from_ancestor: bool


class Target(NamedTuple):
    """Where a `Reference` leads: to a name within the atlas, or nowhere that may be opened.

    A file that `is_converted` got its line endings from git, and so differs in other clones.
    """

    name: str
    file: File | None = None
    escapes: bool = False
    is_converted: bool = False


class SourceTree(NamedTuple):
    """The files at or below a path that may hold statements, each by its path from the atlas.

    `faults` are the folders that could not be listed, each with the cause. `absent` are the links
    to nothing, and the submodules that are not checked out.
    """

    files: tuple[str, ...] = ()
    faults: tuple[tuple[str, str], ...] = ()
    absent: tuple[str, ...] = ()


class Folder(Protocol):
    """Gives an analysis its files, so that the analysis touches no disk itself.

    A name is a path from the atlas, with forward slashes. A file is the same object for as long as
    it is unchanged, and None if it is absent.
    """

    path: str

    def read(self, name: str) -> File | None:
        """One of the atlas's own files."""

    def follow(self, reference: Reference) -> Target:
        """Where a reference leads."""

    def source(self, name: str) -> File | None:
        """A file of statements, which may be outside the atlas."""

    def tree(self, name: str) -> SourceTree:
        """The files of statements at or below a path."""

    def is_expected(self, name: str) -> bool:
        """Whether every checkout should have a path: it is in git's work tree and not ignored."""

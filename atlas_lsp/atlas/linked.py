"""Files that an atlas's own files point to, such as those that a manifest lists."""

from typing import NamedTuple

from atlas_lsp.text.file import File


class Reference(NamedTuple):
    """A path that a row gives: from the atlas, or else from one of the folders above it."""

    path: str
    from_ancestor: bool


class Target(NamedTuple):
    """Where a row leads: a name within the atlas, or nowhere that may be opened.

    A file that `is_converted` got its line endings from git, and so differs in other clones.
    """

    name: str
    file: File | None = None
    escapes: bool = False
    is_converted: bool = False

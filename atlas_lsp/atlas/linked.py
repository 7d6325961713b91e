"""Files that an atlas's own files point to, such as those that a manifest lists."""

from typing import NamedTuple

from atlas_lsp.text.file import File


class Reference(NamedTuple):
    """A path in a manifest's row, relative to the atlas or, `from_ancestor`, a folder above."""

    path: str
    from_ancestor: bool


class Target(NamedTuple):
    """The file that a `Reference` leads to. If it `escapes` the atlas, it is never opened.

    A file that `is_converted` got its line endings from git, and so differs in other clones.
    """

    name: str
    file: File | None = None
    escapes: bool = False
    is_converted: bool = False

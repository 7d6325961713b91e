"""What an analysis is given."""

from typing import NamedTuple, Protocol

from atlas_lsp.atlas.copies import Target
from atlas_lsp.atlas.policy import Policy
from atlas_lsp.source.file import File


class Folder(Protocol):
    """How the analysis gets its files, so that it touches no disk itself."""

    def read(self, name: str) -> File | None:
        """The same object for as long as the file is unchanged. None if it is absent."""

    def follow(self, path: str, *, from_ancestor: bool) -> Target:
        """Where a manifest row leads."""


class Settings(NamedTuple):
    policy: Policy
    ignore: frozenset[str] = frozenset()
    strict: bool = False
    search_run: str | None = None  # For hovers only.

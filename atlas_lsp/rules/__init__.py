"""The rules, with one module for each family. Importing a module declares its rules."""

from atlas_lsp.rules import (
    cards,
    declared,
    files,
    hand_set,
    lists,
    lost_hits,
    references,
    shape,
    tags,
    tuning,
    typos,
    unused,
    weak_selections,
)

__all__ = [
    "cards",
    "declared",
    "files",
    "hand_set",
    "lists",
    "lost_hits",
    "references",
    "shape",
    "tags",
    "tuning",
    "typos",
    "unused",
    "weak_selections",
]

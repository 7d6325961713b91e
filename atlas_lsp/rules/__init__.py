"""One module a family of rules. Importing a module declares its rules and their checks."""

from atlas_lsp.rules import (
    artifacts,
    cards,
    declared,
    files,
    hand_set,
    leakage,
    lemmas,
    lists,
    negative,
    references,
    shape,
    sources,
    tags,
    typos,
    unused,
    weak_selections,
)

__all__ = [
    "artifacts",
    "cards",
    "declared",
    "files",
    "hand_set",
    "leakage",
    "lemmas",
    "lists",
    "negative",
    "references",
    "shape",
    "sources",
    "tags",
    "typos",
    "unused",
    "weak_selections",
]

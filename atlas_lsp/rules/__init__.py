"""One module a family of rules. Importing a module declares its rules and their checks."""

from atlas_lsp.rules import (
    artifacts,
    cards,
    declared,
    files,
    firmness,
    leakage,
    lemmas,
    lists,
    negative,
    references,
    shape,
    slips,
    sources,
)

__all__ = [
    "artifacts",
    "cards",
    "declared",
    "files",
    "firmness",
    "leakage",
    "lemmas",
    "lists",
    "negative",
    "references",
    "shape",
    "slips",
    "sources",
]

"""The rules, with one module for each family. Importing a module declares its rules."""

from atlas_lsp.rules import (  # noqa: F401
    cards,
    declared,
    files,
    hand_set,
    lists,
    lost_matches,
    references,
    shape,
    tags,
    tuning,
    typos,
    unused,
    weak_selections,
)

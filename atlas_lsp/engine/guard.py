"""The hooks by which the package `evidence` tells the engine what to keep out of view."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import Entry, Problem
from atlas_lsp.atlas.table import Table


class Guard(NamedTuple):
    """The decisions that apply before any check runs.

    Attributes:
        withheld_keys: The keys whose values no message may show, in their plain spelling.
        redact: Takes out of new entries what no feature may see, given `forbidden_keys`.
        misplaced_splits: The splits that are listed as held out in the wrong file.
        held_out_splits: The splits that are held out, given the problems and the misplaced splits.
        is_held_out: Whether a problem is in one of some splits.
    """

    withheld_keys: frozenset[str]
    redact: Callable[[Sequence[Entry], frozenset[str]], None]
    misplaced_splits: Callable[[Sequence[Table[Any]]], frozenset[str]]
    held_out_splits: Callable[[Table[Problem], frozenset[str]], frozenset[str]]
    is_held_out: Callable[[Problem | None, frozenset[str]], bool]

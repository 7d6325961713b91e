"""A held-out split that holds nothing out."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.splits import HELD_OUT_KEY, USUAL_SPLITS, known_splits, split_name
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule
from atlas_lsp.source.display import listing, quote

UNKNOWN_SPLIT = Rule(
    "ATLAS_UNKNOWN_SPLIT",
    f"{HELD_OUT_KEY} names a split that no problem is in.",
    why="The problems that were meant would be open to tuning. A usual name, such as test, may be "
    "listed before its problems are imported.",
    example=f'{{"{HELD_OUT_KEY}": ["tset"]}}',
    cure="Spell the split as its problems do.",
)


def splits_in_words(known: list[str]) -> str:
    """A clause that lists the splits that there are."""
    return f"the splits are {listing(map(quote, known), 12)}" if known else "no problem has a split"


@file_check(PROBLEMS)
def unknown_splits(_: Context, problems: Table[Any]) -> Iterator[Finding]:
    """Reports each held-out split that no problem is in."""
    stated = problems.top_level.get(HELD_OUT_KEY)
    for index, name in enumerate(stated if isinstance(stated, list) else ()):
        if not isinstance(name, str) or split_name(name) in USUAL_SPLITS:
            continue
        known = known_splits(problems)
        if problems.envelope and problems.all_readable and split_name(name) not in known:
            message = f"No problem is in the split {quote(name)}: {splits_in_words(known)}."
            yield Finding(UNKNOWN_SPLIT, problems.envelope, (HELD_OUT_KEY, index), message)

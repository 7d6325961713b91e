"""Which problems are held out, so that nobody may tune on them. This is decided only here."""

from functools import lru_cache

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.table import Table
from atlas_lsp.source.lookalikes import skeleton
from atlas_lsp.source.values import strings_in

HELD_OUT_KEY = "held_out_splits"
USUAL_SPLITS = ("train", "valid", "validation", "dev", "test")

HeldOut = frozenset[str]  # Names as `split_name` gives them.
_IN_DOUBT = "\0"  # Among them, it stands for every split. No name has this character.


def held_out_splits(problems: Table[Problem]) -> HeldOut:
    """The splits that the problems' file holds out. While that cannot be read, it is all."""
    envelope = problems.envelope
    if envelope is None or not (envelope.broken or HELD_OUT_KEY in problems.top_level):
        return frozenset()
    if envelope.broken:
        return frozenset([_IN_DOUBT] if HELD_OUT_KEY in envelope.text else ())
    stated = problems.top_level[HELD_OUT_KEY]
    if stated is not None and stated != strings_in(stated):
        return frozenset([_IN_DOUBT])
    return frozenset(filter(None, map(split_name, stated or ())))


def is_held_out(problem: Problem | None, splits: HeldOut) -> bool:
    """Whether a problem is in one of these splits, or may be, since its own cannot be read."""
    if not splits or problem is None:
        return False
    if _IN_DOUBT in splits or problem.record.broken or problem.is_mistyped("split"):
        return True
    return split_of(problem) in splits


def names_in(splits: HeldOut) -> list[str]:
    """The splits, to be shown."""
    return sorted(splits - {_IN_DOUBT})


def split_of(problem: Problem) -> str | None:
    """A problem's split, as `split_name` gives it."""
    return split_name(problem.fields.get("split"))


@lru_cache(maxsize=256)
def split_name(written: str | None) -> str | None:
    """A split's name in the form in which it is compared, so that `Test ` cannot slip through."""
    return skeleton(written or "").strip().lower() or None


def known_splits(problems: Table[Problem]) -> list[str]:
    """Every split that a problem is in."""
    return sorted(filter(None, set(map(split_of, problems.entries))))

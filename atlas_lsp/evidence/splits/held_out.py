"""Which problems are held out, so that nobody may tune on them. This is decided only here.

A typing slip must not open a split. So while one is there, all that may have been meant is held
out, and `rules/splits.py` reports it as an error.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.atlas.table import Table
from atlas_lsp.text.keys import plain_spelling
from atlas_lsp.text.lookalikes import skeleton
from atlas_lsp.text.values import strings_in

HELD_OUT_KEY = "held_out_splits"
USUAL_SPLITS = ("train", "valid", "validation", "dev", "test")

HeldOut = frozenset[str]  # Names as `split_name` gives them.
_IN_DOUBT = "\0"  # Among them, it stands for every split. No name has this character.

_MOST_SLIPS_IN_KEY = 2
_SAYS_HELD_OUT = re.compile(r"h[eo]ldout")
_WORDS = re.compile(r"[\w-]++")
_SPLIT_KEY = Speller(["split"])


def held_out_splits(problems: Table[Problem]) -> HeldOut:
    """The splits that the problems' file holds out. While that cannot be read, it is all."""
    if (envelope := problems.envelope) is None:
        return frozenset()
    if envelope.broken:
        has_key = any(map(_is_near_key, _WORDS.findall(envelope.text)))
        return frozenset([_IN_DOUBT] if has_key else ())
    stated = problems.top_level.get(HELD_OUT_KEY)
    if stated is not None and stated != strings_in(stated):
        return frozenset([_IN_DOUBT])
    names, misspelt_keys = _names_in_value(stated), misspelt_held_out_keys(problems)
    for key in misspelt_keys:
        names |= {"test", *_names_in_value(problems.top_level[key])}
    if not all(map(split_name, stated or ())):
        names.add("test")  # A blank is an unknown name that is near to none.
    if not names:
        return frozenset()
    known = known_splits(problems)
    for name in [name for name in names if is_unknown(name, known)]:
        names |= {"test", *splits_near(name, known)}
    return frozenset([*names, *misspelt_splits(names, known)])


def _names_in_value(value: Any) -> set[str]:
    written = [value] if isinstance(value, str) else strings_in(value)
    return set(filter(None, map(split_name, written)))


def is_unknown(name: str | None, known: Collection[str]) -> bool:
    """Whether a held-out name is a mistake. A usual one may be listed before its problems come."""
    return name not in known and name not in USUAL_SPLITS


def splits_near(name: str, known: Collection[str]) -> list[str]:
    """The splits that an unknown name may stand for, the likeliest first."""
    from difflib import get_close_matches  # Only ever needed on the way to an error.

    return get_close_matches(name, known, n=len(known)) if known else []


def misspelt_splits(held_out: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each split that is not held out but is a slip away from one that is, that one."""
    speller = Speller([one for one in held_out if not is_unknown(one, known)], cautious=True)
    return {one: near for one in known if one not in held_out and (near := speller.nearest(one))}


def misspelt_held_out_keys(problems: Table[Problem]) -> list[str]:
    """The keys at the top of the problems' file that were probably meant as `HELD_OUT_KEY`.

    One that is further off, such as `holdout`, counts only if its value names a split.
    """

    def is_meant(key: str, value: Any) -> bool:
        if _is_near_key(key):
            return True
        names = _names_in_value(value) if _SAYS_HELD_OUT.search(plain_spelling(key)) else ()
        return bool(names) and not {*USUAL_SPLITS, *known_splits(problems)}.isdisjoint(names)

    members = problems.top_level.items()
    return [key for key, value in members if key != HELD_OUT_KEY and is_meant(key, value)]


@lru_cache(maxsize=256)
def _is_near_key(key: str) -> bool:
    return _is_within(plain_spelling(key), plain_spelling(HELD_OUT_KEY), _MOST_SLIPS_IN_KEY)


def _is_within(one: str, other: str, slips: int) -> bool:
    """Whether so many added, dropped, changed or swapped letters can make two words the same."""
    while one and other and one[0] == other[0]:
        one, other = one[1:], other[1:]
    if one == other or not slips or abs(len(one) - len(other)) > slips:
        return one == other
    rests = [(one[1:], other), (one, other[1:]), (one[1:], other[1:])]
    rests += [(one[2:], other[2:])] if one[:2] == other[:2][::-1] else []
    return any(_is_within(*rest, slips - 1) for rest in rests)


def is_held_out(problem: Problem | None, splits: HeldOut) -> bool:
    """Whether a problem is in one of these splits, or may be, since its own cannot be read."""
    if not splits or problem is None:
        return False
    if _IN_DOUBT in splits or problem.record.broken or problem.is_mistyped("split"):
        return True
    split = split_of(problem)
    return split in splits if split else misspelt_split_key(problem, splits) is not None


def misspelt_split_key(problem: Problem, splits: HeldOut) -> str | None:
    """A key such as `Split` under which a problem with no split names a held-out one."""
    if split_of(problem):
        return None
    near = filter(_SPLIT_KEY.nearest, problem.fields)
    return next((key for key in near if splits & _names_in_value(problem.fields[key])), None)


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
    written = {problem.fields.get("split") for problem in problems.entries}
    return sorted(filter(None, set(map(split_name, written))))

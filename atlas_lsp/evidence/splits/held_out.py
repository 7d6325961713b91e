"""Which problems are held out, so that nobody may tune on them. This is decided only here.

A typing slip must not open a split. So while one is there, all that may have been meant is held
out, and `rules.py` reports it as an error.
"""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.atlas.table import Table
from atlas_lsp.text.keys import plain_spelling
from atlas_lsp.text.lookalikes import skeleton
from atlas_lsp.text.record import Record
from atlas_lsp.text.values import strings_in

HELD_OUT_KEY = "held_out_splits"
USUAL_SPLITS = ("train", "valid", "validation", "dev", "test")

HeldOut = frozenset[str]  # Names as `split_name` gives them.
_IN_DOUBT = "\0"  # Among them, it stands for every split. No name has this character.

_TEST_WORDS = frozenset(("test", "tests", "testing", "testset"))
_NO_SLIPS = frozenset(("rest", "text", "best"))  # Each is a letter from `test`, and a name itself.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_MOST_SLIPS_IN_KEY = 2
_SAYS_HELD_OUT = re.compile(r"h[eo]ldout")
_WORDS = re.compile(r"[\w-]++")
_SPLIT_KEY = Speller(["split"])


def held_out_splits(problems: Table[Problem], misplaced: HeldOut) -> HeldOut:
    """The splits that are held out. While the list of them cannot be read, it is all.

    `misplaced` is what `misplaced_splits` gives.
    """
    if _IN_DOUBT in misplaced:
        return misplaced
    if (envelope := problems.envelope) is None:
        return frozenset()
    if envelope.broken:
        return frozenset([_IN_DOUBT] if misplaced or _may_have_the_key(envelope) else ())
    stated = problems.top_level.get(HELD_OUT_KEY)
    if stated is not None and stated != strings_in(stated):
        return frozenset([_IN_DOUBT])
    names, misspelt_keys = _names_in_value(stated), misspelt_held_out_keys(problems)
    for key in misspelt_keys:
        names |= {"test", *_names_in_value(problems.top_level[key])}
    if misplaced - names:
        names |= {"test", *misplaced}
    if not all(map(split_name, stated or ())):
        names.add("test")  # A blank name is unknown, and looks like no split.
    if not names:
        return frozenset()
    known = known_splits(problems)
    for name in [name for name in names if is_unknown(name, known)]:
        names |= {"test", *splits_near(name, known)}
    return frozenset([*names, *misspelt_splits(names, known)])


def misplaced_splits(others: Iterable[Table[Any]]) -> HeldOut:
    """The splits that are listed as held out in other files than that of the problems."""
    names: set[str] = set()
    for table in others:
        if table.envelope and table.envelope.broken and _may_have_the_key(table.envelope):
            return frozenset([_IN_DOUBT])
        names.update(*misplaced_lists(table).values())
    return frozenset(names)


def misplaced_lists(table: Table[Any]) -> dict[str, set[str]]:
    """The splits under each key of a file that is, or was meant as, `HELD_OUT_KEY`."""
    keys = [key for key in table.top_level if _is_near_key(key) or _SAYS_HELD_OUT.search(key)]
    named = {key: _names_in_value(table.top_level[key]) for key in keys}
    return {
        key: names or {"test"}
        for key, names in named.items()
        if table.top_level[key] and (_is_near_key(key) or not names.isdisjoint(USUAL_SPLITS))
    }


def listed_splits(problems: Table[Problem]) -> set[str]:
    """The splits that `HELD_OUT_KEY` names in the problems' file."""
    return set(filter(None, map(split_name, strings_in(problems.top_level.get(HELD_OUT_KEY)))))


def _may_have_the_key(broken: Record) -> bool:
    return any(map(_is_near_key, set(_WORDS.findall(broken.text))))


def _names_in_value(value: Any) -> set[str]:
    written = [value] if isinstance(value, str) else strings_in(value)
    return set(filter(None, map(split_name, written)))


def is_unknown(name: str | None, known: Collection[str]) -> bool:
    """Whether a listed name is not a split. A usual one, such as `test`, may still be empty."""
    return name not in known and name not in USUAL_SPLITS


def splits_near(name: str, known: Collection[str]) -> list[str]:
    """The splits that an unknown name may stand for, the likeliest first."""
    from difflib import get_close_matches  # Only ever needed on the way to an error.

    return get_close_matches(name, known, n=len(known)) if known else []


def misspelt_splits(held_out: Collection[str], known: Collection[str]) -> dict[str, str]:
    """For each split that is not held out but may have been meant as one that is, that one.

    That is a misspelling, or, while `test` is held out, any other name for a test split.
    """
    names = [one for one in held_out if not is_unknown(one, known)]
    cautious = Speller(names, cautious=True)
    # These are common enough that a name one letter away is hardly ever meant.
    eager = Speller(one for one in names if is_test(one) or one in ("valid", "validation"))

    def meant(split: str) -> str | None:
        if near := cautious.nearest(split) or (split not in _NO_SLIPS and eager.nearest(split)):
            return near
        return "test" if "test" in names and is_test(split) else None

    return {one: near for one in known if one not in held_out and (near := meant(one))}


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


def is_in_doubt(splits: HeldOut) -> bool:
    """Whether the list of held-out splits cannot be read, so that any split may be on it."""
    return _IN_DOUBT in splits


def will_be_held_out(split: str | None, splits: HeldOut) -> bool:
    """Whether a split is held out, or is a test split, which an import holds out."""
    return split in splits or is_test(split)


def newly_held_out(problems: Table[Problem], held: HeldOut, new: Iterable[str | None]) -> list[str]:
    """The test splits among the `new` ones that an atlas does not hold out yet, and should."""
    tests = {split for split in new if split and is_test(split)} - held
    if tests and problems.top_level.get(HELD_OUT_KEY) is not None:
        # One that the list leaves out, though it has problems, is open on purpose.
        tests.difference_update(known_splits(problems))
    return sorted(tests)


def misspelt_split_key(problem: Problem, splits: HeldOut) -> str | None:
    """A key such as `Split` under which a problem with no split names a held-out one."""
    if split_of(problem):
        return None
    near = filter(_SPLIT_KEY.nearest, problem.fields)
    return next((key for key in near if splits & _names_in_value(problem.fields[key])), None)


@lru_cache(maxsize=256)
def is_test(split: str | None) -> bool:
    """Whether a split's name says that it is for testing, as `test` and `minif2f_test` do."""
    return not _TEST_WORDS.isdisjoint(words_in_name(split or ""))


def words_in_name(name: str) -> list[str]:
    """The words of the name of a split or a file, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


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

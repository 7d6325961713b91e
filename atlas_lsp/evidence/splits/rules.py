"""Typing slips that would leave open what was meant to be held out."""

from collections.abc import Iterator, Sequence
from typing import Any

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, TAG_RULES
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import check_entries, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Stage
from atlas_lsp.engine.suggestions import change_to
from atlas_lsp.evidence.splits.held_out import (
    HELD_OUT_KEY,
    HeldOut,
    is_unknown,
    known_splits,
    listed_splits,
    misplaced_lists,
    misspelt_held_out_keys,
    misspelt_split_key,
    misspelt_splits,
    split_name,
    split_of,
    splits_near,
)
from atlas_lsp.text.display import listing, quote, series
from atlas_lsp.text.edits import RenameKey
from atlas_lsp.text.lookalikes import unseen_difference
from atlas_lsp.text.record import Record
from atlas_lsp.text.values import strings_in

UNKNOWN_SPLIT = Rule(
    "ATLAS_UNKNOWN_SPLIT",
    f"{HELD_OUT_KEY} names a split that no problem is in, or a problem's split looks like a "
    "held-out one and is not listed, as tst and minif2f_test look like test.",
    why="The problems that were meant would be open to tuning, so until it is mended, test and the "
    "splits with a near name are held out. A usual name, such as test, may be listed before its "
    "problems are imported.",
    example=f'{{"{HELD_OUT_KEY}": ["tset"]}}',
    cure="Spell the split the same way in the list and in its problems.",
    fix=Safety.unsafe,
    stage=Stage.reading,
)
SPLIT_KEY_MISSPELT = Rule(
    "ATLAS_SPLIT_KEY_MISSPELT",
    f"The key {HELD_OUT_KEY} is misspelt or is in the wrong file, or a held-out problem's key "
    "split is misspelt.",
    why="An unknown key does nothing, so the problems would be open to tuning. Until it is mended, "
    "test and the splits that it names are held out.",
    example='{"heldout_splits": ["test"]}',
    cure=f"Correct the key. {HELD_OUT_KEY} belongs at the top of {PROBLEMS.file}.",
    fix=Safety.unsafe,
    stage=Stage.reading,
)


def splits_in_words(known: list[str]) -> str:
    """A clause that lists the splits that there are."""
    return f"the splits are {listing(map(quote, known), 12)}" if known else "no problem has a split"


@file_check(PROBLEMS)
def unknown_splits(_: Context, problems: Table[Any]) -> Iterator[Finding]:
    """Reports each held-out split that no problem is in, and each split that looks like one."""
    stated = problems.top_level.get(HELD_OUT_KEY)
    if not (strings_in(stated) and problems.envelope and problems.all_readable):
        return
    known = known_splits(problems)
    for index, written in enumerate(stated or ()):
        if isinstance(written, str) and is_unknown(name := split_name(written), known):
            near, path = splits_near(name or "", known), (HELD_OUT_KEY, index)
            message = f"No problem is in the split {quote(written)}: {splits_in_words(known)}."
            if withheld := sorted({"test", *near}.intersection(known)):
                message += f" Until this is mended, {series([*map(quote, withheld)])} "
                message += "are held out." if withheld[1:] else "is held out."
            fix = change_to(near[0] if near else None, path)
            yield Finding(UNKNOWN_SPLIT, problems.envelope, path, message, fix)
    meant = misspelt_splits(listed_splits(problems), known)
    for problem in problems.entries if meant else ():
        if held := meant.get(split_of(problem) or ""):
            message = (
                f"The split {quote(problem.fields['split'])} looks like {quote(held)}, which is "
                f"held out. Correct it, or list it in {HELD_OUT_KEY} too. "
                "Until then it is held out."
            )
            fix = change_to(held, ("split",))
            yield Finding(UNKNOWN_SPLIT, problem.record, ("split",), message, fix)


@file_check(PROBLEMS)
def misspelt_split_keys(context: Context, problems: Table[Any]) -> Iterator[Finding]:
    """Reports each key that was meant to hold something out, and is not spelt so that it does."""
    for key in misspelt_held_out_keys(problems):
        assert problems.envelope
        yield _misspelt(problems.envelope, key, HELD_OUT_KEY, '"test" and what it names are')
    if splits := context.held_out:
        yield from check_entries(context, PROBLEMS, _of_problem, splits, prefilter=_with_no_split)


@file_check(CARDS, CASES, TAG_RULES)
def misplaced_held_out_keys(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports a list of held-out splits in a file where it does nothing, unless it is a copy."""
    for key, names in misplaced_lists(table).items():
        if table.envelope and not names <= listed_splits(context.problems):
            message = (
                f"The key {quote(key)} does nothing in this file. Move its list to {HELD_OUT_KEY} "
                f'at the top of {PROBLEMS.file}. Until then, "test" and what it names are held out.'
            )
            yield Finding(SPLIT_KEY_MISSPELT, table.envelope, (key,), message, on_key=True)


def _with_no_split(problems: Sequence[Problem], _: HeldOut) -> list[Problem]:
    return [problem for problem in problems if not problem.fields.get("split")]


def _of_problem(problem: Problem, splits: HeldOut) -> Iterator[Finding]:
    if key := misspelt_split_key(problem, splits):
        yield _misspelt(problem.record, key, "split", "this problem is")


def _misspelt(record: Record, key: str, meant: str, what: str) -> Finding:
    message = f"The key {quote(key)} is unknown."
    until = f" Until then, {what} held out."
    if meant in record.value:
        message += f" Move its value into {meant}.{until}"
        return Finding(SPLIT_KEY_MISSPELT, record, (key,), message, on_key=True)
    message += f" Change it to {meant}.{unseen_difference(key, meant)}{until}"
    # A value of the wrong type needs a second edit, which only its author can make.
    fits = isinstance(record.value[key], list if meant == HELD_OUT_KEY else str)
    safety = Safety.unsafe if fits else Safety.manual
    fix = Fix(f"Change to {quote(meant)}", safety, RenameKey((key,), meant))
    return Finding(SPLIT_KEY_MISSPELT, record, (key,), message, fix, on_key=True)

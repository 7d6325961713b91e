"""Reads all the sources of one import, and gives their theorems their splits."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from atlas_lsp.evidence.leaks.policy import Policy
from atlas_lsp.evidence.splits.held_out import is_test
from atlas_lsp.importing.rows import Columns, UnknownColumns
from atlas_lsp.importing.sources import Skipped, files_in, not_read_note
from atlas_lsp.importing.statements import Found, StatementReader
from atlas_lsp.text.display import count, quote, series
from atlas_lsp.workspace.errors import AtlasError
from atlas_lsp.workspace.load import Workspace


class Reading(NamedTuple):
    """What the sources hold, and what the user should know of the rest."""

    theorems: list[Found]
    skipped: list[Skipped]
    not_read: list[str]
    notes: list[str]


def read_sources(
    sources: Collection[str],
    keywords: Collection[str],
    columns: Columns,
    policy: Policy,
    workspace: Workspace,
) -> Reading:
    """All that the sources hold. Raises `AtlasError` if one of them holds nothing."""
    files, not_read = files_in(sources)
    reader, reading = StatementReader(keywords, columns), Reading([], [], not_read, [])
    yields: Counter[str] = Counter()
    for number, file in enumerate(files, 1):
        for one in reader.read(file):
            yields[file.source] += 1
            workspace.activity = (
                f"Reading file {number:,} of {len(files):,}: {yields.total():,} theorems"
            )
            if isinstance(one, Skipped):
                reading.skipped.append(one)
            elif policy.find(f"{one.name} {one.statement.text} {one.split}"):
                reading.skipped.append(Skipped(one.place, "the theorem holds a forbidden token"))
            else:
                reading.theorems.append(one)
    for one in reading.skipped:
        if isinstance(one, UnknownColumns) and not reading.theorems:
            raise AtlasError(f"{one.place}: {one.cause}")
    reading.notes.extend(_left_out(+reader.left_out, keywords))
    if not_read:
        reading.notes.append(not_read_note(not_read))
    for file in files:
        if not yields[file.source]:
            wanted = series([quote(word) for word in keywords], "or")
            message = f"{file.source} has no theorem: no row, and nothing that starts with {wanted}"
            raise AtlasError(". ".join([message, *reading.notes]))
    return reading


def _left_out(left: Counter[str], keywords: Collection[str]) -> Iterator[str]:
    if left:
        what = series([count(number, word) for word, number in sorted(left.items())])
        flags = " ".join(f"--keyword {word}" for word in [*keywords, *sorted(left)])
        yield f"Left out: {what} with `sorry`. If those are problems too, add {flags}"


def under_split(reading: Reading, split: str, held_out: Collection[str]) -> Reading:
    """A reading after `--split`. Raises `AtlasError` if that looks meant as a filter."""
    own = Counter(theorem.split for theorem in reading.theorems)
    others = {name: number for name, number in own.items() if name and name != split}
    tests = {n: number for n, number in others.items() if is_test(n) or n in held_out}
    if tests and split in own:
        raise AtlasError(
            f"nothing was imported: --split is no filter, and would put "
            f"{_in_words(tests)} into {quote(split)}. Leave it out, so that each keeps its split"
        )
    if others:
        reading.notes.append(f"--split puts {_in_words(others)} into {quote(split)}.")
    theorems = [theorem._replace(split=split) for theorem in reading.theorems]
    return reading._replace(theorems=theorems)


def _in_words(splits: dict[str, int]) -> str:
    return series(
        [f"{count(number, 'theorem')} of {quote(name)}" for name, number in splits.items()]
    )

"""Takes records out of a file's list, and leaves the others as they are written."""

from collections.abc import Collection
from typing import NamedTuple

from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import Edit
from atlas_lsp.text.record import Record


class Removal(NamedTuple):
    """Removes whole records, which may be in several files."""

    records: tuple[Record, ...]


def remove_records(document: Document, records: Collection[Record]) -> list[Edit]:
    """The edits that remove some records from a sound file."""
    gone, starts = {document.index[record] for record in records}, document.starts

    def end_of_value(index: int) -> int:
        return starts[index] + len(document.records[index].text.rstrip().removesuffix(",").rstrip())

    # A record's text ends with its comma, so the last one that stays must give up its own.
    last = len(document.records) - 1
    kept = next((index for index in range(last, -1, -1) if index not in gone), -1)
    edits: list[Edit] = []
    for index in sorted(index for index in gone if index < kept):
        start = edits.pop().start if index - 1 in gone else starts[index]
        edits.append(Edit(start, starts[index + 1], ""))
    if kept == last:
        return edits
    if kept < 0:
        return [Edit(len(document.text[: starts[0]].rstrip()), starts[-1], "")]
    return [*edits, Edit(end_of_value(kept), end_of_value(last), "")]

"""Adds records to the end of a file's list, laid out as the ones that are there."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import Edit, escaping_surrogates, on_one_line, to_json
from atlas_lsp.text.lines import LINE_BREAK
from atlas_lsp.text.values import Json

_LINE_START = re.compile(rf"(?:{LINE_BREAK.pattern})[ \t]*")


class NewRecord(NamedTuple):
    """Adds a record to the end of the list of one of the atlas's files."""

    file: str
    value: Json


def append_records(document: Document, records: Iterable[Json]) -> list[Edit]:
    """The edit that appends records to a sound file. It changes no byte that is there."""
    at, added = end_of_list(document), "".join(appended_text(document, records))
    return [Edit(at, at, added)] if added else []


def end_of_list(document: Document) -> int:
    """The offset at which new records go."""
    at = document.starts[-1]
    while document.text[at - 1].isspace():
        at -= 1
    return at


def appended_text(document: Document, records: Iterable[Json]) -> Iterator[str]:
    """The text to put at `end_of_list`, piece by piece."""
    text = document.text
    if document.records:
        last, start = document.records[-1].text.rstrip(), document.starts[-2]
        outer = _line_start_before(text, start) or (" " if text[start - 1].isspace() else "")
        inner = found[0] if (found := _LINE_START.match(last, 1)) else ""
        yield from (f",{outer}{_written(one, outer, inner)}" for one in records)
        return
    # An empty list says nothing of its records, so they follow the line that it is on.
    at = end_of_list(document)
    own = (_LINE_START.findall(text, 0, at) or ["\n"])[-1]
    step = own.lstrip("\r\n") or "  "
    outer, comma = own + step, ""
    for one in records:
        yield f"{comma}{outer}{_written(one, outer, outer + step)}"
        comma = ","
    if comma and at == document.starts[-1]:
        yield own


def _line_start_before(text: str, at: int) -> str:
    """The line break and the indentation before an offset that starts its line, or nothing."""
    window = text[max(0, at - 200) : at]
    starts = _LINE_START.findall(window[len(window.rstrip()) :])
    return starts[-1] if starts else ""


def _written(record: Json, outer: str, inner: str) -> str:
    """A record as text: each member on a line that starts with `inner`, or all on one line."""
    if not inner:
        return to_json(record)
    members = ",".join([f'{inner}"{key}": {on_one_line(value)}' for key, value in record.items()])
    return escaping_surrogates(f"{{{members}{outer}}}")

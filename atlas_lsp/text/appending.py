"""Adds records to the end of a file's list, laid out as the ones that are there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import Edit, to_json
from atlas_lsp.text.lines import LINE_BREAK
from atlas_lsp.text.values import Json

_LINE_START = re.compile(rf"(?:{LINE_BREAK.pattern})[ \t]*")


class NewRecord(NamedTuple):
    """Adds a record to the end of the list of one of the atlas's files."""

    file: str
    value: Json


def append_records(document: Document, records: Sequence[Json]) -> list[Edit]:
    """The edit that appends records to a sound file. It changes no byte that is there."""
    if not records:
        return []
    text, at = document.text, document.starts[-1]
    while text[at - 1].isspace():
        at -= 1
    if document.records:
        last, start = document.records[-1].text.rstrip(), document.starts[-2]
        outer = _line_start_before(text, start) or " " * text[start - 1].isspace()
        inner = found[0] if (found := _LINE_START.match(last, 1)) else ""
        return [Edit(at, at, "".join(f",{outer}{_written(one, outer, inner)}" for one in records))]
    # An empty list says nothing of its records, so they follow the line that it is on.
    own = _LINE_START.findall(text, 0, at)[-1:] or ["\n"]
    step = own[0].lstrip("\r\n") or "  "
    outer = own[0] + step
    listed = ",".join(outer + _written(one, outer, outer + step) for one in records)
    return [Edit(at, at, listed + own[0] * (at == document.starts[-1]))]


def _line_start_before(text: str, at: int) -> str:
    """The line break and the indentation before an offset that starts its line, or nothing."""
    window = text[max(0, at - 200) : at]
    starts = _LINE_START.findall(window[len(window.rstrip()) :])
    return starts[-1] if starts else ""


def _written(record: Json, outer: str, inner: str) -> str:
    """A record with a line for each member, or with no `inner` on one line."""
    if not inner:
        return to_json(record)
    members = ",".join(f'{inner}"{key}": {to_json(value)}' for key, value in record.items())
    return f"{{{members}{outer}}}"

"""Diagnostics as JSON text. A keystroke moves a thousand of them, so each is kept and shifted."""

import json
from collections.abc import Callable, Container
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.atlas.files import TABLES
from atlas_lsp.rules.base import Finding, Severity
from atlas_lsp.source.document import changed_range
from atlas_lsp.source.lines import Lines, Position
from atlas_lsp.source.record import Record

SOURCE = "atlas-lsp"

_RANGE = '"range":{"start":{"line":%d,"character":%d},"end":{"line":%d,"character":%d}}'


class Source(NamedTuple):
    uri: str
    lines: Lines


class Rendered(NamedTuple):
    """`text` is `template` filled with `numbers`, which are four for each of its ranges."""

    text: str
    template: str
    numbers: tuple[int, ...]
    files: tuple[str, ...]
    records: tuple[Record | None, ...]


class Shift(NamedTuple):
    """How an edit moved a file's positions, and the records that it left as they were."""

    start: Position
    end: Position
    down: int
    right: int
    intact: Container[Record | None]


def _literal(text: str) -> str:
    return json.dumps(text).replace("%", "%%")


def _template(severity: Severity, code: str, message: str, more: str = "") -> str:
    fields = f'"severity":{severity:d},"code":"{code}","source":"{SOURCE}"'
    return f'{{{_RANGE},{fields},"message":{_literal(message)}{more}}}'


def on_line(line: int, severity: Severity, code: str, message: str) -> str:
    return _template(severity, code, message) % (line, 0, line + 1, 0)


def render(snapshot: Snapshot, finding: Finding, source: Callable[[str], Source]) -> Rendered:
    places: list[Place] = [snapshot.place(finding)]
    records, links = [finding.record], []
    for place, label, record, _ in snapshot.related(finding):
        location = f'{{"uri":{_literal(source(place.file).uri)},{_RANGE}}}'
        links.append(f'{{"location":{location},"message":{_literal(label)}}}')
        places.append(place)
        records.append(record)
    related = f',"relatedInformation":[{",".join(links)}]' if links else ""
    template = _template(
        finding.rule.severity, finding.rule.code, snapshot.message(finding), related
    )
    numbers: tuple[int, ...] = ()
    for file, (start, end) in places:
        position = source(file).lines.position
        numbers += position(start) + position(end)
    files = tuple([place.file for place in places])
    return Rendered(template % numbers, template, numbers, files, tuple(records))


def shifts_between(
    snapshot: Snapshot, before: dict[str, Source], now: dict[str, Source]
) -> dict[str, Shift] | None:
    """None if what was rendered before is of no use."""
    shifts = {}
    for file, (uri, old) in before.items():
        if file not in now or now[file].uri != uri:
            return None
        if (new := now[file].lines) is old:
            continue
        table = next((snapshot.atlas.table(one) for one in TABLES if one.file == file), None)
        # With an id defined twice, an edit to one record can lead a link to another.
        if table is None or table.document is None or table.repeats_id:
            return None
        start, new_end = changed_range(old.text, new.text)
        was, is_now = old.position(new_end + len(old.text) - len(new.text)), new.position(new_end)
        down, right = is_now[0] - was[0], is_now[1] - was[1]
        shifts[file] = Shift(old.position(start), was, down, right, table.document.index)
    return shifts


def moved(rendered: Rendered, shifts: dict[str, Shift]) -> Rendered | None:
    """None if the edit touched one of its ranges."""
    _, template, numbers, files, records = rendered
    shifted = numbers
    for index, file in enumerate(files):
        if file not in shifts:
            continue
        start, end, down, right, intact = shifts[file]
        if records[index] not in intact:
            return None
        at = 4 * index
        line, column, end_line, end_column = numbers[at : at + 4]
        if end_line < start[0] or (line > end[0] and not down) or (end_line, end_column) < start:
            continue
        if (line, column) <= end:
            return None
        column += right * (line == end[0])
        end_column += right * (end_line == end[0])
        shifted = (
            *shifted[:at],
            line + down,
            column,
            end_line + down,
            end_column,
            *shifted[at + 4 :],
        )
    return (
        rendered
        if shifted is numbers
        else Rendered(template % shifted, template, shifted, files, records)
    )

"""Renders diagnostics as JSON text.

One keystroke can move a thousand diagnostics. Keeping each one's text and shifting its range is
several times quicker than making it again, or than going through lsprotocol's types.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.engine.findings import Detail, Finding, Severity
from atlas_lsp.text.display import count
from atlas_lsp.text.document import Document
from atlas_lsp.text.lines import Lines, Position
from atlas_lsp.text.record import Record
from atlas_lsp.workspace.settings import SettingsError

SOURCE = "atlas-lsp"
MOST_PER_FILE = 1000

_RANGE = '"range":{"start":{"line":%d,"character":%d},"end":{"line":%d,"character":%d}}'


class Source(NamedTuple):
    """A file that ranges are measured in."""

    uri: str
    lines: Lines
    document: Document | None


@dataclass(slots=True)
class _Rendered:
    """One diagnostic: `text` is `template` filled with `numbers`, four for each of its ranges."""

    text: str
    template: str
    numbers: tuple[int, ...]
    files: tuple[str, ...]
    records: tuple[Record | None, ...]


class _Shift(NamedTuple):
    """How an edit moved a file's positions."""

    start: Position
    end: Position
    down: int
    right: int


class _Edits(NamedTuple):
    """What edits did to the files that some diagnostics have ranges in."""

    shifts: dict[str, _Shift]  # Most keystrokes move nothing outside their record, and need none.
    replaced: set[Record | None]  # A diagnostic with a range in one of these is rendered again.


class Diagnostics(NamedTuple):
    """A file's diagnostics, as the items of a JSON list, and what is needed to shift them."""

    text: str
    sources: Mapping[str, Source]
    shown: list[Finding]
    totals: Counter[Severity]
    rendered: Mapping[int, _Rendered]  # By the identity of each finding that is shown.


def render_file(
    snapshot: Snapshot,
    file: str,
    sources: Mapping[str, Source],
    earlier: Diagnostics | None,
    *,
    related: bool,
) -> Diagnostics:
    """The most urgent of a file's diagnostics, and a notice if there are more.

    `related` says whether the client takes a diagnostic's related places.
    """
    totals = snapshot.totals(file)
    room = MOST_PER_FILE if totals.total() <= MOST_PER_FILE else MOST_PER_FILE - 1
    shown = snapshot.most_urgent(file, room)
    edits = _edits_between(snapshot, earlier.sources, sources) if earlier else None
    shifts, replaced = edits or _Edits({}, set())
    kept = earlier.rendered if earlier and edits else {}
    if earlier and edits and not shifts and (shown, totals) == (earlier.shown, earlier.totals):
        in_use = chain.from_iterable(map(attrgetter("records"), kept.values()))
        if not replaced or replaced.isdisjoint(in_use):
            return earlier._replace(sources={name: sources[name] for name in earlier.sources})
    used = {name: sources[name] for name in earlier.sources} if earlier and kept else {}
    rendered, texts, dangling = {}, [], False
    for finding in shown:
        one = kept.get(identity := id(finding))
        if one is None or not replaced.isdisjoint(one.records):
            one = None
        elif shifts:
            one = _moved(one, shifts)
        if one is None:
            detail = snapshot.detail(finding)
            detail = detail if related else Detail(detail.message)
            one = _render(snapshot, finding, detail, sources)
            dangling |= len(one.files) <= len(detail.links)
            used |= {name: sources[name] for name in one.files}
        rendered[identity] = one
        texts.append(one.text)
    text = ",".join(texts + _notice(totals, len(texts)))
    if dangling:  # Any edit might supply the link's target, so nothing can be kept.
        return Diagnostics(text, {}, [], totals, {})
    return Diagnostics(text, used, shown, totals, rendered)


def failure_message(failure: SettingsError) -> str:
    """The message that tells the user of broken settings."""
    sentence = f"{failure.cause[0].upper()}{failure.cause[1:].rstrip('.')}"
    stop = "" if sentence.endswith("?") else "."
    return f"{sentence}{stop} No atlas is checked until this is mended."


def render_failure(failure: SettingsError) -> str:
    """The one diagnostic of broken settings."""
    return _on_line(failure.line - 1, Severity.error, "ATLAS_SETTINGS", failure_message(failure))


def _notice(totals: Counter[Severity], shown: int) -> list[str]:
    if totals.total() == shown:
        return []
    errors = totals[Severity.error] - shown
    among = f", {count(errors, 'error')} among them" if errors > 0 else ""
    message = (
        f"{totals.total() - shown} more findings in this file are not shown{among}. "
        "`atlas-lsp --check --format concise` lists them all."
    )
    return [_on_line(0, Severity.info, "ATLAS_MORE", message)]


def _literal(text: str) -> str:
    return json.dumps(text).replace("%", "%%")


def _template(severity: Severity, code: str, message: str, more: str = "") -> str:
    fields = f'"severity":{severity:d},"code":"{code}","source":"{SOURCE}"'
    return f'{{{_RANGE},{fields},"message":{_literal(message)}{more}}}'


def _on_line(line: int, severity: Severity, code: str, message: str) -> str:
    return _template(severity, code, message) % (line, 0, line + 1, 0)


def _render(
    snapshot: Snapshot, finding: Finding, detail: Detail, sources: Mapping[str, Source]
) -> _Rendered:
    places, records, links = [snapshot.place(finding)], [finding.record], []
    for label, place, record, _ in snapshot.related(detail):
        location = f'{{"uri":{_literal(sources[place.file].uri)},{_RANGE}}}'
        links.append(f'{{"location":{location},"message":{_literal(label)}}}')
        places.append(place)
        records.append(record)
    related = f',"relatedInformation":[{",".join(links)}]' if links else ""
    template = _template(finding.rule.severity, finding.rule.code, detail.message, related)
    numbers: tuple[int, ...] = ()
    for file, (start, end) in places:
        numbers += sources[file].lines.positions(start, end)
    files = tuple([place.file for place in places])
    return _Rendered(template % numbers, template, numbers, files, tuple(records))


def _edits_between(
    snapshot: Snapshot, before: Mapping[str, Source], now: Mapping[str, Source]
) -> _Edits | None:
    """How the files have changed. None if what was rendered before is of no use."""
    edits = _Edits({}, set())
    for file, (uri, old, was_read) in before.items():
        if file not in now or now[file].uri != uri:
            return None
        _, new, document = now[file]
        if new.text == old.text:
            continue
        if not (was_read and document and file in KIND_OF_FILE):
            return None
        # With an id defined twice, an edit to one record can lead a link to another.
        if snapshot.context.table(KIND_OF_FILE[file]).repeats_id:
            return None
        first, old_end, new_end = document.splice
        edits.replaced.update([None, was_read.envelope], was_read.records[first:old_end])
        start, end = document.changed
        was, is_now = old.position(end + len(old.text) - len(new.text)), new.position(end)
        down, right = is_now[0] - was[0], is_now[1] - was[1]
        line_ends = new.text.find("\n", end, document.starts[new_end]) >= 0
        if down or start < document.starts[0] or not line_ends:
            edits.shifts[file] = _Shift(old.position(start), was, down, right)
    return edits


def _moved(rendered: _Rendered, shifts: dict[str, _Shift]) -> _Rendered | None:
    """A diagnostic after an edit. None if the edit touched one of its ranges."""
    numbers, at = [*rendered.numbers], -4
    has_moved = False
    for file in rendered.files:
        at += 4
        if file not in shifts:
            continue
        start, (last_line, last_column), down, right = shifts[file]
        line, end_line = numbers[at], numbers[at + 2]
        if line > last_line:
            if not down:
                continue
        elif (end_line, numbers[at + 3]) < start:
            continue
        elif (line, numbers[at + 1]) <= (last_line, last_column):
            return None
        else:  # It starts after the edit, on the edit's last line.
            numbers[at + 1] += right
            numbers[at + 3] += right if end_line == line else 0
        numbers[at], numbers[at + 2], has_moved = line + down, end_line + down, True
    if not has_moved:
        return rendered
    template, moved = rendered.template, tuple(numbers)
    return _Rendered(template % moved, template, moved, rendered.files, rendered.records)

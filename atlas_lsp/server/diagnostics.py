"""Publishes findings. They are written straight as JSON, since this runs on every keystroke."""

import json
import os
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.rules.base import Finding, Severity
from atlas_lsp.server import uris
from atlas_lsp.server.session import OpenAtlas, Session
from atlas_lsp.server.transport import Transport
from atlas_lsp.source.display import count
from atlas_lsp.source.lines import Lines
from atlas_lsp.workspace.settings import SettingsError

SOURCE = "atlas-lsp"
MOST_PER_FILE = 1000


class _Sent(NamedTuple):
    diagnostics: str
    findings: list[Finding]
    sources: dict[str, tuple[str, Lines]]  # The files that its ranges were measured in.
    fields: dict[Finding, str]  # All of each diagnostic but its places.


_NOTHING = _Sent("", [], {}, {})


class Publisher:
    def __init__(self, session: Session, transport: Transport) -> None:
        self._session = session
        self._transport = transport
        self._sent: dict[OpenAtlas, dict[str, _Sent]] = {}
        self._announced: set[str] = set()

    def publish(self, atlas: OpenAtlas, edited: Collection[str]) -> None:
        """Sends what changed. An edited file comes last, and always, with its version."""
        session, snapshot = self._session, atlas.snapshot
        before = self._sent.get(atlas, {})
        now: dict[str, _Sent] = {}
        if atlas.failure:
            uri = self._settings_uri(atlas, atlas.failure)
            now[uri] = self._settings_failure(atlas.failure)
            if uri not in before or before[uri].diagnostics != now[uri].diagnostics:
                self._send(uri, now[uri].diagnostics)
        elif snapshot and not atlas.excluded:
            by_file: dict[str, list[Finding]] = {name: [] for name in snapshot.files}
            for finding in snapshot.findings:
                by_file[finding.file].append(finding)
            was_edited = {
                name: os.path.normcase(os.path.join(atlas.folder, name)) in edited
                for name in by_file
            }
            self._clear(before.keys() - {session.uri(atlas, name) for name in by_file}, before)
            for name in sorted(by_file, key=was_edited.__getitem__):
                uri, buffer = session.uri(atlas, name), session.buffer(atlas, name)
                old = before.get(uri, _NOTHING)
                now[uri] = new = self._render(atlas, snapshot, name, by_file[name], old)
                is_news = new.diagnostics != old.diagnostics or was_edited[name]
                if is_news or (snapshot.is_input(name) and uri not in before):
                    self._send(uri, new.diagnostics, buffer.version if buffer else None)
        self._clear(before.keys() - now.keys(), before)
        self._sent[atlas] = now

    def withdraw(self, atlas: OpenAtlas) -> None:
        before = self._sent.pop(atlas, {})
        self._clear(set(before), before)

    def _clear(self, gone: set[str], before: dict[str, _Sent]) -> None:
        for uri in sorted(gone):
            del before[uri]
            self._send(uri, "")

    def _send(self, uri: str, diagnostics: str, version: int | None = None) -> None:
        stamp = "" if version is None else f'"version":{version},'
        self._transport.send(
            f'{{"jsonrpc":"2.0","method":"{types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS}",'
            f'"params":{{"uri":{json.dumps(uri)},{stamp}"diagnostics":[{diagnostics}]}}}}'
        )

    def _render(
        self, atlas: OpenAtlas, snapshot: Snapshot, name: str, findings: list[Finding], old: _Sent
    ) -> _Sent:
        def source(file: str) -> tuple[str, Lines]:
            return json.dumps(self._session.uri(atlas, file)), self._session.lines(atlas, file)

        if findings == old.findings and all(
            file in snapshot.files and source(file) == was for file, was in old.sources.items()
        ):
            return old
        shown, rest = _most_urgent(snapshot, name, findings)
        sources = {name: source(name)}
        fields = {f: old.fields.get(f) or _fields_of(snapshot, f) for f in shown}
        locations: dict[Place, str] = {}
        written = []
        for finding in shown:
            links = []
            for link in finding.explain(snapshot.atlas).links:
                if link.layout.file in snapshot.files and link.layout.file not in sources:
                    sources[link.layout.file] = source(link.layout.file)
            for place, label, *_ in snapshot.related(finding):
                if place not in locations:
                    uri, lines = sources[place.file]
                    locations[place] = f'{{"uri":{uri},"range":{_range(lines, place.span)}}}'
                links.append(f'{{"location":{locations[place]},"message":{json.dumps(label)}}}')
            related = f',"relatedInformation":[{",".join(links)}]' if links else ""
            where = _range(sources[name][1], snapshot.place(finding).span)
            written.append(f'{{"range":{where},{fields[finding]}{related}}}')
        if rest:
            written.append(_notice(rest))
        return _Sent(",".join(written), findings, sources, fields)

    def _settings_uri(self, atlas: OpenAtlas, failure: SettingsError) -> str:
        if buffer := self._session.buffers.get(os.path.normcase(failure.path)):
            return buffer.uri
        uri, relative = atlas.uri, os.path.relpath(failure.path, atlas.folder)
        while relative.startswith(os.pardir + os.sep):
            uri, relative = uris.parent(uri), relative[3:]
        return uris.join(uri, relative)

    def _settings_failure(self, failure: SettingsError) -> _Sent:
        message = f"{failure.cause[0].upper()}{failure.cause[1:].rstrip('.')}"
        message += (
            f"{'' if message.endswith('?') else '.'} No atlas is checked until this is mended."
        )
        if (news := f"{failure.path}: {message}") not in self._announced:
            self._announced.add(news)
            self._transport.notify(types.WINDOW_SHOW_MESSAGE, {"type": 1, "message": news})
        line = failure.line - 1
        where = (
            f'{{"start":{{"line":{line},"character":0}},"end":{{"line":{line + 1},"character":0}}}}'
        )
        fields = _fields(Severity.error, "ATLAS_SETTINGS", message)
        return _NOTHING._replace(diagnostics=f'{{"range":{where},{fields}}}')


def _most_urgent(
    snapshot: Snapshot, name: str, findings: list[Finding]
) -> tuple[list[Finding], Counter[Severity]]:
    """Errors first, then in file order; and how many do not fit."""
    room = len(findings) if len(findings) <= MOST_PER_FILE else MOST_PER_FILE - 1
    index = snapshot.documents[name].index if name in snapshot.documents and findings else {}
    shown: list[Finding] = []
    rest: Counter[Severity] = Counter()
    for severity in Severity:
        group = [finding for finding in findings if finding.rule.severity is severity]
        fitting = min(len(group), room - len(shown))
        if fitting:
            group.sort(key=lambda finding: index.get(finding.record, -1))  # type: ignore[arg-type]
        shown += group[:fitting]
        rest[severity] = len(group) - fitting
    return shown, +rest


def _range(lines: Lines, span: tuple[int, int]) -> str:
    (line, column), (end_line, end_column) = lines.position(span[0]), lines.position(span[1])
    return (
        f'{{"start":{{"line":{line},"character":{column}}},'
        f'"end":{{"line":{end_line},"character":{end_column}}}}}'
    )


def _fields(severity: Severity, code: str, message: str) -> str:
    text = json.dumps(message)
    return f'"severity":{severity:d},"code":"{code}","source":"{SOURCE}","message":{text}'


def _fields_of(snapshot: Snapshot, finding: Finding) -> str:
    return _fields(finding.rule.severity, finding.rule.code, snapshot.message(finding))


def _notice(rest: Counter[Severity]) -> str:
    errors = f", {count(rest[Severity.error], 'error')} among them" if rest[Severity.error] else ""
    message = (
        f"{rest.total()} more findings in this file are not shown{errors}. "
        "`atlas-lsp --check --format concise` lists them all."
    )
    return (
        f'{{"range":{_range(Lines(""), (0, 0))},{_fields(Severity.info, "ATLAS_MORE", message)}}}'
    )

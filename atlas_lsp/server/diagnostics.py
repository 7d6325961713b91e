"""Publishes findings. Each file's are sent when they have changed, and cleared when it is gone."""

import json
import os
from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from lsprotocol import types

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.rules.base import Finding, Severity
from atlas_lsp.server import uris
from atlas_lsp.server.rendering import Rendered, Source, moved, on_line, render, shifts_between
from atlas_lsp.server.session import OpenAtlas, Session
from atlas_lsp.server.transport import Transport
from atlas_lsp.source.display import count
from atlas_lsp.workspace.discovery import MARKERS
from atlas_lsp.workspace.settings import SettingsError

MOST_PER_FILE = 1000


class _Sent(NamedTuple):
    diagnostics: str
    shown: tuple[list[Finding], Counter[Severity]]
    sources: dict[str, Source]  # The files that its ranges were measured in.
    rendered: dict[Finding, Rendered]


_NOTHING = _Sent("", ([], Counter()), {}, {})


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
            was_edited = {
                name: os.path.normcase(os.path.join(atlas.folder, name)) in edited
                for name in snapshot.files
            }
            self._clear(
                before.keys() - {session.uri(atlas, name) for name in snapshot.files}, before
            )
            for name in sorted(snapshot.files, key=was_edited.__getitem__):
                uri, buffer = session.uri(atlas, name), session.buffer(atlas, name)
                old = before.get(uri, _NOTHING)
                now[uri] = new = self._render(atlas, snapshot, name, old)
                is_news = new.diagnostics != old.diagnostics or was_edited[name]
                if is_news or (name in MARKERS and uri not in before):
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

    def _render(self, atlas: OpenAtlas, snapshot: Snapshot, name: str, old: _Sent) -> _Sent:
        @cache
        def source(file: str) -> Source:
            return Source(self._session.uri(atlas, file), self._session.lines(atlas, file))

        sources = {file: source(file) for file in old.sources if file in snapshot.files}
        shown, totals = snapshot.most_urgent(name, MOST_PER_FILE)
        if totals.total() > MOST_PER_FILE:
            del shown[-1]  # The notice takes its place.
        if (shown, totals) == old.shown and sources == old.sources:
            return old
        shifts = shifts_between(snapshot, old.sources, sources)
        kept = old.rendered if shifts is not None else {}
        rendered = {}
        for finding in shown:
            one = kept.get(finding)
            if one is None or (shifts and (one := moved(one, shifts)) is None):
                one = render(snapshot, finding, source)
                sources |= {file: source(file) for file in one.files}
            rendered[finding] = one
        written = [one.text for one in rendered.values()] + _notice(totals, len(shown))
        return _Sent(",".join(written), (shown, totals), sources, rendered)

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
        return _NOTHING._replace(
            diagnostics=on_line(failure.line - 1, Severity.error, "ATLAS_SETTINGS", message)
        )


def _notice(totals: Counter[Severity], shown: int) -> list[str]:
    if totals.total() == shown:
        return []
    errors = totals[Severity.error] - shown
    among = f", {count(errors, 'error')} among them" if errors > 0 else ""
    message = (
        f"{totals.total() - shown} more findings in this file are not shown{among}. "
        "`atlas-lsp --check --format concise` lists them all."
    )
    return [on_line(0, Severity.info, "ATLAS_MORE", message)]

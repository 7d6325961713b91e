"""Sends each file's diagnostics when they have changed, and clears them when they are gone."""

import json
import os
from collections.abc import Mapping

from lsprotocol import types

from atlas_lsp.atlas.files import MARKERS
from atlas_lsp.server.checking import JobResult, Posting
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.transport import Transport
from atlas_lsp.workspace.settings import BUILT_IN_POLICY


class Publisher:
    """Merges the atlases' diagnostics by URI, since atlases can share a file such as settings."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._postings: dict[OpenAtlas, Mapping[str, Posting]] = {}
        self._shares: dict[str, dict[OpenAtlas, str]] = {}
        self._tokens: dict[OpenAtlas, frozenset[str]] = {}

    def publish(self, atlas: OpenAtlas, checked: JobResult | None) -> None:
        """Replaces an atlas's diagnostics. An edited file's are always sent, and sent last."""
        before, now = self._postings.pop(atlas, {}), checked.postings if checked else {}
        old_tokens = self._tokens.pop(atlas, None)
        if checked and now:
            self._postings[atlas], self._tokens[atlas] = now, checked.tokens
        # If the forbidden tokens changed, unchanged diagnostics must be masked and sent again.
        if has_new_tokens := self._tokens.get(atlas) != old_tokens:
            self._transport.tokens = BUILT_IN_POLICY.token_texts.union(*set(self._tokens.values()))
        for uri in sorted(before.keys() - now.keys()):
            del self._shares[uri][atlas]
            self._send(uri, None)
            if not self._shares[uri]:
                del self._shares[uri]

        def was_edited(uri: str) -> bool:
            return now[uri].buffer is not (before[uri].buffer if uri in before else None)

        for uri in sorted(now, key=was_edited):
            diagnostics, buffer = now[uri]
            shares = self._shares.setdefault(uri, {})
            if atlas in shares:
                is_news = has_new_tokens or diagnostics != shares[atlas]
            else:  # An atlas's main files are sent even when clean, to show that it was checked.
                is_news = (
                    diagnostics not in ("", *shares.values()) or os.path.basename(uri) in MARKERS
                )
            shares[atlas] = diagnostics
            if is_news or was_edited(uri):
                self._send(uri, buffer.version if buffer else None)

    def _send(self, uri: str, version: int | None) -> None:
        shares = list(filter(None, self._shares[uri].values()))
        # A single share can be long, and is not hashed just to find that it has no twin.
        diagnostics = ",".join(dict.fromkeys(shares) if shares[1:] else shares)
        tokens = frozenset[str]().union(*[self._tokens[atlas] for atlas in self._shares[uri]])
        stamp = "" if version is None else f'"version":{version},'
        head = f'"jsonrpc":"2.0","method":"{types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS}"'
        about = f'"uri":{json.dumps(uri)},{stamp}'
        self._transport.emit(
            f'{{{head},"params":{{{about}"diagnostics":[{diagnostics}]}}}}', tokens
        )

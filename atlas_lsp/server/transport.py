"""The stream to and from the client. All contact with pygls's insides is here.

pygls dispatches, cancels and serialises. Its reading loop is not used, since in 3.0 that never
answers a request that is not JSON, has invalid parameters or holds a nested `jsonrpc` key.
"""

import asyncio
import itertools
import json
import logging
import os
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from atlas_lsp.errors import log_bug
from atlas_lsp.evidence.leaks.masking import mask_for
from atlas_lsp.server.events import Event, InputEnded, Received
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.settings import BUILT_IN_POLICY

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
# Fields that a client acts on and does not show. An edit is refused where it would need masking.
_UNMASKED = frozenset(
    (
        *("jsonrpc", "id", "method", "token", "kind", "code", "source", "command"),
        *("uri", "baseUri", "folder", "file", "pattern", "globPattern", "newText"),
    )
)


class Encoded(NamedTuple):
    """A value that is JSON text already, so that the loop need not serialise it.

    If it is about a single atlas, `tokens` are the forbidden tokens to mask in it. With `is_page`
    the text is HTML.
    """

    text: str
    tokens: frozenset[str] | None = None
    is_page: bool = False


class Protocol(LanguageServerProtocol):
    """pygls's protocol, without its store of documents, and with commands that can be cancelled."""

    def __init__(self, server: LanguageServer, converter: Any) -> None:
        super().__init__(server, converter)
        # Without its own handlers for these, pygls calls ours and keeps no copy of a document.
        del self.fm.builtin_features[types.TEXT_DOCUMENT_DID_OPEN]
        del self.fm.builtin_features[types.TEXT_DOCUMENT_DID_CHANGE]
        del self.fm.builtin_features[types.TEXT_DOCUMENT_DID_CLOSE]

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: Any) -> Any:  # type: ignore[override]
        """Runs a command in the request's own task, which is the one that a client cancels."""
        if (command := self.fm.commands.get(params.command)) is None:
            raise JsonRpcInvalidParams("There is no such command. `initialize` lists them all.")
        return await command(*params.arguments or ())

    def set_options(self, method: str, options: object) -> None:
        """Sets what `initialize` says of a feature, once the client's capabilities are known."""
        self.fm.feature_options[method] = options

    def encode(self, value: object) -> Encoded:
        """Serialises lsprotocol's types and plain data. It is safe off the loop."""
        if isinstance(value, Encoded):
            return value
        return Encoded(json.dumps(value, default=self._serialize_message))

    def _send_response(self, msg_id: Any, result: Any = None, error: Any = None) -> None:
        field, value = ("result", result) if error is None else ("error", error)
        text, tokens, is_page = self.encode(value)
        assert isinstance(self.writer, Transport)
        opening = f'{{"jsonrpc":"2.0","id":{json.dumps(msg_id)},"{field}":'
        if is_page:
            self.writer.emit_page(opening, text, tokens)
        else:
            self.writer.emit(f"{opening}{text}}}", tokens)


class Transport:
    """Masks and sends each outgoing message, and hands each incoming one to pygls.

    `tokens` are the forbidden tokens of all atlases. They mask a message that brings none.
    """

    def __init__(self, server: LanguageServer) -> None:
        self.tokens = BUILT_IN_POLICY.token_texts
        self.shut_down = False
        self._protocol = server.protocol
        self._initialized = False
        self._numbers = itertools.count()
        self._unanswered: dict[str, asyncio.Future[Json]] = {}
        # The stream gets a descriptor of its own, so that a stray print cannot corrupt it.
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)  # It logs whole messages.
        server.protocol.set_writer(self, include_headers=False)

    def write(self, data: bytes) -> None:
        """Sends a message that pygls has serialised."""
        self.emit(data.decode())

    def emit(self, message: str, tokens: frozenset[str] | None = None) -> None:
        """Masks and sends a message, which is ASCII."""
        self._frame(mask_for(tokens or self.tokens).json(message, protocol_fields=_UNMASKED))

    def emit_page(self, opening: str, html: str, tokens: frozenset[str] | None) -> None:
        """Sends a response whose result is an HTML page. The page's own script is not masked."""
        self._frame(f"{opening}{json.dumps(mask_for(tokens or self.tokens).markup(html))}}}")

    def _frame(self, masked: str) -> None:
        body = masked.encode()
        try:
            self._output.write(b"Content-Length: %d\r\n\r\n" % len(body))
            self._output.write(body)
            self._output.flush()
        except OSError:
            os._exit(1)

    def close(self) -> None:
        """Does nothing, though pygls asks for it. The stream ends with the process."""

    def ask(self, method: str, params: str) -> asyncio.Future[Json]:
        """Sends a request whose parameters are JSON text. The future gives the whole response."""
        name = f"atlas-lsp/{next(self._numbers)}"
        response = self._unanswered[name] = asyncio.get_running_loop().create_future()
        self.emit(f'{{"jsonrpc":"2.0","id":"{name}","method":"{method}","params":{params}}}')
        return response

    def dispatch(self, message: object) -> None:
        """Hands a message to its handler. A request that cannot be taken is refused."""
        codes = types.ErrorCodes
        if not isinstance(message, dict):
            code = codes.ParseError if message is None else codes.InvalidRequest
            self._refuse({"id": None, "method": ""}, code, "The message is not a JSON object.")
            return
        method = message.get("method")
        if method is None and (response := self._unanswered.pop(str(message.get("id")), None)):
            response.set_result(message)
        elif method is None or method == types.CANCEL_REQUEST:
            self._handle(message)
        elif self.shut_down:
            self._refuse(message, codes.InvalidRequest, "The server has been shut down.")
        elif self._initialized and method == types.INITIALIZE:
            self._refuse(message, codes.InvalidRequest, "The server is already initialized.")
        elif not self._initialized and method != types.INITIALIZE:
            self._refuse(message, codes.ServerNotInitialized, "The server is not initialized.")
        elif self._handle({"params": None} | message):
            self._initialized, self.shut_down = True, method == types.SHUTDOWN

    def _handle(self, message: Json) -> bool:
        """Passes a message to pygls, and returns whether its parameters were valid."""
        try:
            structured = self._protocol.structure_message(message | {"jsonrpc": "2.0"})
        except JsonRpcException:
            self._refuse(message, types.ErrorCodes.InvalidParams, "The parameters are not valid.")
            return False
        try:
            self._protocol.handle_message(structured)
        except Exception as error:
            self._refuse(message, types.ErrorCodes.InternalError, log_bug(error))
        return True

    def _refuse(self, message: Json, code: types.ErrorCodes, reason: str) -> None:
        if "id" in message and "method" in message:
            error = {"code": code.value, "message": reason}
            self.emit(json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": error}))


def read_input(post: Callable[..., None]) -> None:
    """Reads the client's messages and posts them to the loop, until the stream ends.

    Messages that arrive in one read are posted together, so that a burst of edits starts one check.
    """
    pending = bytearray()
    while chunk := _read_some():
        pending += chunk
        events: list[Event] = []
        while (split := pending.find(b"\r\n\r\n")) >= 0:
            length = _LENGTH.search(pending[:split])
            end = split + 4 + (int(length[1]) if length else 0)
            if len(pending) < end:
                break
            events.append(Received(_decode(pending[split + 4 : end])))
            del pending[:end]
        if events:
            post(*events)
    post(InputEnded())


def _read_some() -> bytes:
    try:
        return os.read(0, 1 << 20)
    except OSError:
        return b""


def _decode(body: bytearray) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None

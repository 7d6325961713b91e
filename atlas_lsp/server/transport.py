"""The stream to the client and the life of the process. All contact with pygls's insides is here.

One thread reads, and the main thread handles every message in order, so a request
always sees the text that it was sent for.
"""

import itertools
import json
import logging
import os
import queue
import re
import sys
import threading
import time
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from atlas_lsp.workspace.errors import describe_bug

Message = dict[str, Any]

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
_GRACE_SECONDS = 1.2  # For what was sent before the end of input, or before `exit`.
_BURST_GAP_SECONDS = 0.01
_LONGEST_BURST_SECONDS = 0.25


class Protocol(LanguageServerProtocol):
    """Skips pygls's own documents, which split lines at U+2028 and re-split them on each edit."""

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: Any) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_OPEN](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: Any) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: Any) -> None:
        self.fm.features[types.TEXT_DOCUMENT_DID_CLOSE](params)

    def _send_response(self, msg_id: Any, result: Any = None, error: Any = None) -> None:
        """pygls would first walk a plain answer item by item, looking for its own types."""
        answer = {"result": result} if error is None else {"error": error}
        self._send_data({"jsonrpc": "2.0", "id": msg_id} | answer)


class Transport:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._inbox: queue.SimpleQueue[list[Any] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._awaited: WeakValueDictionary[str, threading.Event] = WeakValueDictionary()
        self._initialized = self._shut_down = False
        # The stream gets a descriptor of its own, so that a stray print cannot corrupt it.
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        logging.getLogger("pygls").setLevel(logging.CRITICAL + 1)  # It logs whole messages.
        server.protocol.set_writer(self)

    def write(self, data: bytes) -> None:
        with self._lock:
            try:
                self._output.write(data)
                self._output.flush()
            except OSError:
                os._exit(1)

    def close(self) -> None:
        """pygls asks for this. The stream ends with the process."""

    def send(self, body: str) -> None:
        """`body` is a whole message, in ASCII."""
        self.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode("ascii"))

    def notify(self, method: str, params: Any) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))

    def ask(self, method: str, params: Any) -> threading.Event:
        """Safe off the main thread. The event is set when the client agrees."""
        name = f"atlas-lsp/{next(self._numbers)}"
        self._awaited[name] = agreed = threading.Event()
        request = {"jsonrpc": "2.0", "id": name, "method": method}
        self.send(json.dumps(request if params is None else request | {"params": params}))
        return agreed

    def run(self, when_idle: Callable[[], None]) -> int:
        """Handles all that has arrived before `when_idle`, so a burst collapses to its end."""
        threading.Thread(target=self._read, daemon=True).start()
        while True:
            batch = self._inbox.get()
            edits, deadline = 0, time.monotonic() + _LONGEST_BURST_SECONDS
            while True:
                if batch is None:
                    when_idle()
                    return int(not self._shut_down)
                for message in batch:
                    method = message.get("method") if isinstance(message, dict) else None
                    if method == types.EXIT:
                        return int(not self._shut_down)
                    edits += method == types.TEXT_DOCUMENT_DID_CHANGE
                    if method and "id" in message and not self._shut_down:
                        when_idle()  # An answer never runs ahead of its text's diagnostics.
                    self._dispatch(message)
                if time.monotonic() > deadline:
                    break
                try:  # One edit is answered at once. Two together are the start of a burst.
                    batch = self._inbox.get(edits > 1, _BURST_GAP_SECONDS)
                except queue.Empty:
                    break
            if not self._shut_down:
                when_idle()

    def _dispatch(self, message: Any) -> None:
        codes = types.ErrorCodes
        if not isinstance(message, dict):
            code = codes.ParseError if message is None else codes.InvalidRequest
            self._refuse({"id": None, "method": ""}, code, "The message is not a JSON object.")
            return
        method = message.get("method")
        if self._shut_down or (self._initialized and method == types.INITIALIZE):
            self._refuse(message, codes.InvalidRequest, "The server takes no such request now.")
            return
        if not self._initialized and method != types.INITIALIZE:
            self._refuse(message, codes.ServerNotInitialized, "The server is not initialized.")
            return
        protocol = self._server.protocol
        defaults = {"jsonrpc": "2.0", "params": message.get("params")}
        try:
            structured = protocol.structure_message(message | defaults)
        except JsonRpcException:
            self._refuse(message, codes.InvalidParams, "The parameters are not valid.")
            return
        self._initialized = True
        self._shut_down = method == types.SHUTDOWN
        try:
            protocol.handle_message(structured)
        except Exception as error:
            self._refuse(message, codes.InternalError, describe_bug(error))

    def _refuse(self, message: Message, code: types.ErrorCodes, reason: str) -> None:
        if "id" in message and "method" in message:
            error = {"code": code.value, "message": reason}
            self.send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "error": error}))

    def _read(self) -> None:
        pending = bytearray()
        while chunk := _read_some():
            pending += chunk
            batch = []
            while (split := pending.find(b"\r\n\r\n")) >= 0:
                length = _LENGTH.search(pending[:split])
                end = split + 4 + (int(length[1]) if length else 0)
                if len(pending) < end:
                    break
                batch.append(_decode(pending[split + 4 : end]))
                del pending[:end]
            batch = [message for message in batch if not self._intercept(message)]
            if batch:
                self._inbox.put(batch)
        self._inbox.put(None)
        self._end_soon()

    def _intercept(self, message: Any) -> bool:
        """Does what cannot wait for a busy main thread."""
        if not isinstance(message, dict):
            return False
        if message.get("method") == types.EXIT:
            self._end_soon()
        if "method" in message:
            return False
        if (agreed := self._awaited.get(str(message.get("id")))) and "error" not in message:
            agreed.set()
        return True

    def _end_soon(self) -> None:
        timer = threading.Timer(_GRACE_SECONDS, lambda: os._exit(int(not self._shut_down)))
        timer.daemon = True
        timer.start()


def _read_some() -> bytes:
    try:
        return os.read(0, 1 << 20)
    except OSError:
        return b""


def _decode(body: bytearray) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None

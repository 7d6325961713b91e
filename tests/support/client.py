"""A plain LSP client that shares no code with the server, and can send what is not valid."""

import json
import queue
import re
import subprocess
import tempfile
import threading
from pathlib import Path

from tests.support.forking import ForkedServer

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
BREAK = re.compile(r"\r\n?|\n")

# What `Client.settle` and related places need, and then what fixes need.
DIAGNOSTICS = {"publishDiagnostics": {"versionSupport": True, "relatedInformation": True}}
LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}}}
RESOLVING = LITERALS | {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}
USUAL = {
    "textDocument": DIAGNOSTICS
    | {"codeAction": LITERALS, "hover": {"contentFormat": ["markdown"]}},
    "workspace": {"applyEdit": True},
}


def merged(first, second):
    if not (isinstance(first, dict) and isinstance(second, dict)):
        return second
    return first | {key: merged(first.get(key), value) for key, value in second.items()}


def position(text, offset, encoding="utf-16"):
    before = BREAK.split(text[:offset])
    codec, size = CODECS[encoding]
    return {"line": len(before) - 1, "character": len(before[-1].encode(codec)) // size}


def offset(text, at, encoding="utf-16"):
    start = [0, *(found.end() for found in BREAK.finditer(text))][at["line"]]
    codec, size = CODECS[encoding]
    return start + len(text[start:].encode(codec)[: at["character"] * size].decode(codec))


def uri_of(target):
    return target.as_uri() if isinstance(target, Path) else target


class Client:
    def __init__(self, command=None, env=None):
        """Starts the server that `command` runs. With none, it forks ours, which is quicker.

        A string is Python code that such a fork runs before it serves.
        """
        self.log = tempfile.TemporaryFile()  # noqa: SIM115
        if command is None or isinstance(command, str):
            self.process = ForkedServer(self.log, env, command or "")
        else:
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log, env=env
            )
        self.inbox = queue.SimpleQueue()
        self.seen = []
        self.published = {}
        self.texts = {}
        self.versions = {}
        self.answers = {}
        self.encoding = "utf-16"
        self.last_id = 0
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        stream, length = self.process.stdout, 0
        while line := stream.readline():
            if line.startswith(b"Content-Length: "):
                length = int(line[16:])
            elif line == b"\r\n":
                self.inbox.put(json.loads(stream.read(length)))
            elif not line.startswith(b"Content-Type: "):
                self.inbox.put(AssertionError(f"stray output: {line!r}"))
        self.inbox.put(EOFError("the server ended"))

    def write(self, *bodies):
        frames = [b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies]
        self.process.stdin.write(b"".join(frames))
        self.process.stdin.flush()

    def send(self, *messages):
        self.write(*(json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages))

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def receive(self, wanted):
        while True:
            message = self.inbox.get(timeout=60)
            if isinstance(message, Exception):
                raise message
            self.seen.append(message)
            if message.get("method") == "textDocument/publishDiagnostics":
                self.published[message["params"]["uri"]] = message["params"]
            elif "method" in message and "id" in message:
                self.send({"id": message["id"], "result": self.answers.get(message["method"])})
            if wanted(message):
                return message

    def exchange(self, method, params=None):
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.receive(lambda m: m.get("id") == self.last_id and "method" not in m)

    def request(self, method, params=None):
        response = self.exchange(method, params)
        assert "error" not in response, response["error"]
        return response["result"]

    def initialize(self, root=None, capabilities=None, **more):
        """With no `capabilities` given, it declares just what it takes to follow diagnostics."""
        capabilities = {"textDocument": DIAGNOSTICS} if capabilities is None else capabilities
        params = {"processId": None, "rootUri": root and uri_of(root)} | more
        result = self.request("initialize", params | {"capabilities": capabilities})
        self.capabilities = result["capabilities"]
        self.encoding = self.capabilities.get("positionEncoding", "utf-16")
        self.notify("initialized", {})
        return self

    def until(self, condition):
        if not condition():
            self.receive(lambda _: condition())

    def received(self, method):
        return [message.get("params") for message in self.seen if message.get("method") == method]

    def diagnostics(self, target, condition=lambda _: True, severity=1):
        """Waits until the file's diagnostics of that severity meet the condition."""
        uri = uri_of(target)

        def current():
            every = self.published[uri]["diagnostics"]
            return [one for one in every if severity in (None, one["severity"])]

        self.until(lambda: uri in self.published and condition(current()))
        return current()

    def settle(self, target):
        """Waits for the diagnostics of an open file's newest version."""
        uri = uri_of(target)
        self.until(lambda: self.published.get(uri, {}).get("version") == self.versions[uri])

    def open(self, target, text=None, *, wait=True):
        uri = uri_of(target)
        self.texts[uri] = target.read_bytes().decode("utf-8-sig") if text is None else text
        self.versions[uri] = self.versions.get(uri, 0) + 1
        document = {"uri": uri, "languageId": "json", "version": self.versions[uri]}
        self.notify("textDocument/didOpen", {"textDocument": document | {"text": self.texts[uri]}})
        if wait:
            self.settle(uri)

    def change_message(self, target, start, end, new):
        uri = uri_of(target)
        text = self.texts[uri]
        ends = {"start": start, "end": end}
        where = {side: position(text, at, self.encoding) for side, at in ends.items()}
        self.texts[uri] = text[:start] + new + text[end:]
        self.versions[uri] += 1
        params = {
            "textDocument": {"uri": uri, "version": self.versions[uri]},
            "contentChanges": [{"range": where, "text": new}],
        }
        return {"method": "textDocument/didChange", "params": params}

    def replace(self, target, old, new):
        start = self.texts[uri_of(target)].index(old)
        self.send(self.change_message(target, start, start + len(old), new))
        self.settle(target)

    def close(self, target):
        del self.texts[uri_of(target)]
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri_of(target)}})

    def changed_on_disk(self, *targets, kind=2):
        changes = [{"uri": uri_of(target), "type": kind} for target in targets]
        self.notify("workspace/didChangeWatchedFiles", {"changes": changes})

    def text(self, target):
        if uri_of(target) in self.texts:
            return self.texts[uri_of(target)]
        return target.read_bytes().decode("utf-8-sig")

    def at(self, target, marked):
        """The parameters for the place that `|` marks in a piece of the file."""
        text = self.text(target)
        index = text.index(marked.replace("|", "", 1)) + marked.index("|")
        where = position(text, index, self.encoding)
        return {"textDocument": {"uri": uri_of(target)}, "position": where}

    def hover(self, target, marked):
        found = self.request("textDocument/hover", self.at(target, marked))
        return found and found["contents"]["value"]

    def span(self, text, where):
        return [offset(text, where[side], self.encoding) for side in ("start", "end")]

    def covered(self, target, where):
        start, end = self.span(self.text(target), where)
        return self.text(target)[start:end]

    def edited(self, text, edits):
        spans = sorted((*self.span(text, edit["range"]), edit["newText"]) for edit in edits)
        for start, end, new in reversed(spans):
            text = text[:start] + new + text[end:]
        return text

    def stderr(self):
        self.log.seek(0)
        return self.log.read().decode()

    def stop(self):
        self.process.kill()
        self.process.wait()

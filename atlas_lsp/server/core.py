"""The server object that handlers are registered on, and what they see of an atlas."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from atlas_lsp._version import __version__
from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.ide.cursor import Name, cursor_at
from atlas_lsp.server.diagnostics import Publisher
from atlas_lsp.server.rendering import SOURCE
from atlas_lsp.server.session import OpenAtlas, Session
from atlas_lsp.server.transport import Protocol, Transport
from atlas_lsp.server.watch import Progress
from atlas_lsp.source.tree import Span
from atlas_lsp.workspace.errors import describe_bug

Handler = Callable[..., Any]


class View(NamedTuple):
    """One file of an up-to-date atlas, as a request sees it."""

    session: Session
    atlas: OpenAtlas
    snapshot: Snapshot
    file: str

    def offset(self, position: types.Position) -> int:
        return self.session.lines(self.atlas, self.file).offset(position.line, position.character)

    def span(self, where: types.Range) -> Span:
        return self.offset(where.start), self.offset(where.end)

    def name(self, position: types.Position) -> Name | None:
        cursor = cursor_at(self.snapshot, self.file, self.offset(position))
        return cursor.name if cursor else None

    def range(self, span: Span) -> dict[str, Any]:
        position = self.session.lines(self.atlas, self.file).position
        (line, column), (end_line, end_column) = position(span[0]), position(span[1])
        return {
            "start": {"line": line, "character": column},
            "end": {"line": end_line, "character": end_column},
        }

    def location(self, place: Place) -> dict[str, Any]:
        uri = self.session.uri(self.atlas, place.file)
        return {"uri": uri, "range": self._replace(file=place.file).range(place.span)}


class AtlasServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__(SOURCE, __version__, protocol_cls=Protocol)
        self.transport = Transport(self)
        self.busy = Progress(self.transport)
        self.session = Session(self.busy.during)
        self.publisher = Publisher(self.session, self.transport)
        self.options = {"inlayHints": True, "codeLens": True, "status": False}
        self.asked: set[str] = set()  # The kinds of request that the client has made.
        self.edited: set[str] = set()
        self.after_publishing: list[Callable[[list[OpenAtlas]], None]] = []

    def on(self, method: str, options: Any = None) -> Callable[[Handler], None]:
        def register(handler: Handler) -> None:
            self.feature(method, options)(lambda params: self._guarded(handler, params))

        return register

    def on_view(self, method: str, options: Any = None) -> Callable[[Handler], None]:
        """For a request about one file. Where that is no file of an atlas, the answer is null."""

        def register(handler: Handler) -> None:
            @self.on(method, options)
            def viewing(params: Any) -> Any:
                self.asked.add(method)
                view = self.view(params.text_document.uri)
                return handler(view, params) if view else None

        return register

    def on_command(self, name: str) -> Callable[[Handler], None]:
        """For a command whose first argument is the URI of any file of an atlas."""

        def register(handler: Handler) -> None:
            def viewing(uri: object = None, *rest: object) -> Any:
                if not (isinstance(uri, str) and (view := self.view(uri))):
                    raise JsonRpcInvalidParams("That is no file of an atlas that can be checked.")
                return handler(view, *rest)

            self.command(name)(lambda *arguments: self._guarded(viewing, *arguments))

        return register

    def _guarded(self, handler: Handler, *arguments: Any) -> Any:
        """A handler's failure takes nothing else down, and repeats no text."""
        try:
            return handler(*arguments)
        except JsonRpcException:
            raise
        except Exception as error:
            raise JsonRpcInternalError(self.log_bug(error)) from None

    def configure(self, settings: object) -> None:
        """Takes the options bare, or in a section named atlasLsp."""
        section = settings.get("atlasLsp", settings) if isinstance(settings, dict) else None
        for name, value in section.items() if isinstance(section, dict) else ():
            if name in self.options and isinstance(value, bool):
                self.options[name] = value

    def log_bug(self, error: Exception) -> str:
        message = describe_bug(error)
        print(message, file=sys.stderr, flush=True)
        return message

    def report_server_error(self, error: Exception, source: Any) -> None:
        """`on` has logged it already."""

    def supports(self, path: str) -> Any:
        """A client capability by its dotted name, or None."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def watch(self, name: str, watchers: list[dict[str, Any]]) -> None:
        registration = {
            "id": name,
            "method": types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            "registerOptions": {"watchers": watchers},
        }
        self.transport.ask(types.CLIENT_REGISTER_CAPABILITY, {"registrations": [registration]})

    def view(self, uri: str) -> View | None:
        found = self.session.find(uri)
        if found and (snapshot := found[0].snapshot) and found[1] in snapshot.files:
            return View(self.session, found[0], snapshot, found[1])
        return None

    def publish(self) -> None:
        waiting = [atlas for atlas in self.session.atlases.values() if atlas.unpublished]
        for atlas in waiting:
            atlas.unpublished = False
            try:
                self.session.refresh(atlas)
                self.publisher.publish(atlas, self.edited)
            except Exception as error:
                message = f"{atlas.folder} was not checked: {self.log_bug(error)}"
                self.transport.notify(types.WINDOW_SHOW_MESSAGE, {"type": 1, "message": message})
        self.edited.clear()
        for follow_up in self.after_publishing if waiting else ():
            try:
                follow_up(waiting)
            except Exception as error:
                self.log_bug(error)

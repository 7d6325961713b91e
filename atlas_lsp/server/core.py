"""The server object that handlers are registered on, and what they see of an atlas."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from atlas_lsp._version import __version__
from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.server.diagnostics import SOURCE, Publisher
from atlas_lsp.server.session import OpenAtlas, Session
from atlas_lsp.server.transport import Protocol, Transport
from atlas_lsp.server.watch import Progress
from atlas_lsp.source.tree import Span
from atlas_lsp.workspace.errors import describe_bug

Handler = TypeVar("Handler", bound=Callable[..., Any])


class View(NamedTuple):
    """One file of an up-to-date atlas, as a request sees it."""

    session: Session
    atlas: OpenAtlas
    snapshot: Snapshot
    file: str

    def offset(self, position: types.Position) -> int:
        return self.session.lines(self.atlas, self.file).offset(position.line, position.character)

    def range(self, span: Span) -> types.Range:
        return self.session.range(self.atlas, Place(self.file, span))

    def location(self, place: Place) -> types.Location:
        uri = self.session.uri(self.atlas, place.file)
        return types.Location(uri, self.session.range(self.atlas, place))


class AtlasServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__(SOURCE, __version__, protocol_cls=Protocol)
        self.transport = Transport(self)
        self.busy = Progress(self.transport)
        self.session = Session(self.busy.during)
        self.publisher = Publisher(self.session, self.transport)
        self.edited: set[str] = set()
        self.after_publishing: list[Callable[[list[OpenAtlas]], None]] = []

    def on(self, method: str, options: Any = None) -> Callable[[Handler], Handler]:
        """Registers a handler whose failure takes nothing else down, and repeats no text."""

        def register(handler: Handler) -> Handler:
            def guarded(params: Any) -> Any:
                try:
                    return handler(params)
                except JsonRpcException:
                    raise
                except Exception as error:
                    raise JsonRpcInternalError(self.log_bug(error)) from None

            self.feature(method, options)(guarded)
            return handler

        return register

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
        self.transport.ask(
            name, types.CLIENT_REGISTER_CAPABILITY, {"registrations": [registration]}
        )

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

"""The server object, on which handlers are registered. It gives each request a `View`."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from atlas_lsp._version import __version__
from atlas_lsp.errors import AtlasError, log_bug
from atlas_lsp.ide.navigation import Refusal
from atlas_lsp.server.enumerations import tolerant_converter
from atlas_lsp.server.events import Event
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.rendering import SOURCE
from atlas_lsp.server.scheduler import THREADS
from atlas_lsp.server.session import ContentModified, Moment, Session, require_unedited
from atlas_lsp.server.transport import Encoded, Protocol, Transport
from atlas_lsp.server.view import ChangedOnDisk, View
from atlas_lsp.workspace.discovery import linked_to

Handler = Callable[..., Any]
T = TypeVar("T")

_MOST_ATTEMPTS = 3  # How often an edit is worked out again while its files change on disk.


class Purpose(Enum):
    """What a request wants a view for, which decides how far the disk is compared first."""

    read = auto()  # The last check will do.
    edit = auto()  # The answer must fit the files as they are on disk now, even with no watcher.
    edit_widely = auto()  # The same, for every atlas that shares a file with this one too.


def refused(reason: str) -> JsonRpcException:
    """The error for a request that is valid and cannot be done."""
    return JsonRpcException(reason, types.LSPErrorCodes.RequestFailed.value)


class AtlasServer(LanguageServer):
    """The language server. It must be made on the loop that it will run on.

    Attributes:
        events: The events that wait for the main loop.
        options: The client's settings for this server.
        asked: The kinds of request that the client has made.
        requests: The tasks of the requests that have no answer yet.
        listeners: Each is called with the atlases that were checked or dropped since its last call.
        option_listeners: Each is called when `options` have changed.
    """

    protocol: Protocol

    def __init__(self) -> None:
        super().__init__(
            SOURCE,
            __version__,
            protocol_cls=Protocol,
            converter_factory=tolerant_converter,
            max_workers=THREADS,
        )
        self.events: asyncio.Queue[Event] = asyncio.Queue()
        self.transport = Transport(self)
        self.session = Session(self.events.put_nowait)
        self.options = {"inlayHints": True, "codeLens": True, "status": False}
        self.asked: set[str] = set()
        self.requests: set[asyncio.Task[Any]] = set()
        self.listeners: list[Callable[[list[OpenAtlas]], None]] = []
        self.option_listeners: list[Callable[[], None]] = []
        self._loop = asyncio.get_running_loop()

    def post(self, *events: Event) -> None:
        """Hands events to the main loop, from any thread."""

        def put() -> None:
            for event in events:
                self.events.put_nowait(event)

        self._loop.call_soon_threadsafe(put)

    def on(self, method: str) -> Callable[[Handler], None]:
        """Registers a quick handler that runs on the loop, before the next message is taken."""

        def register(handler: Handler) -> None:
            def guarded(params: Any) -> Any:
                try:
                    return handler(params)
                except Exception as error:
                    raise _as_response(error) from None

            self.feature(method)(guarded)

        return register

    def on_request(self, method: str, options: Any = None) -> Callable[[Handler], None]:
        """Registers a coroutine, which the client can cancel."""

        def register(handler: Handler) -> None:
            self.feature(method, options)(self._as_task(handler))

        return register

    def on_view(
        self,
        method: str,
        options: Any = None,
        *,
        purpose: Callable[[Any], Purpose] = lambda _: Purpose.read,
        is_quick: Callable[[View, Any], bool] = lambda *_: False,
    ) -> Callable[[Handler], None]:
        """Registers a handler of a view and its parameters. Outside an atlas the answer is null.

        `purpose` tells from the parameters what the view is for. A request that `is_quick` is
        answered on the loop, since handing it to a thread would cost as much as answering it.
        """

        def register(handler: Handler) -> None:
            @self.on_request(method, options)
            async def answer(params: Any) -> Encoded | None:
                self.asked.add(method)
                return await self.with_view(
                    params.text_document.uri,
                    lambda view: self.protocol.encode(handler(view, params)),
                    purpose(params),
                    lambda view: is_quick(view, params),
                )

        return register

    def on_command(
        self, name: str, purpose: Purpose, then: Callable[[Any], Awaitable[object]] | None = None
    ) -> Callable[[Handler], None]:
        """Registers a command whose first argument is the URI of a file.

        The handler runs off the loop, on that file's view and the other arguments. Its result is
        the answer, unless there is a `then`, which takes that result on the loop and answers.
        """

        def register(handler: Handler) -> None:
            async def answer(uri: object = None, *arguments: object) -> object:
                def work(view: View) -> object:
                    result = handler(view, *arguments)
                    return result if then else self.protocol.encode(result)

                _require_arguments(name, handler, arguments)
                result = await self.with_view(uri, work, purpose) if isinstance(uri, str) else None
                if result is None:
                    raise JsonRpcInvalidParams(
                        f"The first argument of {name} must be the URI of a file in an atlas "
                        "whose settings can be read."
                    )
                return await then(result) if then else result

            self.command(name)(self._as_task(answer))

        return register

    async def with_view(
        self,
        uri: str,
        work: Callable[[View], T],
        purpose: Purpose = Purpose.read,
        is_quick: Callable[[View], bool] = lambda _: False,
    ) -> T | None:
        """Runs `work` off the loop, on a file's view as of this call. None if it has no view.

        Raises `ContentModified` if the text of that moment was edited before a check saw it.
        """
        session, asked = self.session, self.session.now()
        if (found := await session.find(uri)) is None:
            return None
        with session.keeping(found[0]):
            return await self._work_on(*found, asked, work, purpose, is_quick)

    async def _work_on(
        self,
        atlas: OpenAtlas,
        file: str,
        asked: Moment,
        work: Callable[[View], T],
        purpose: Purpose,
        is_quick: Callable[[View], bool],
    ) -> T | None:
        session, edits = self.session, purpose is not Purpose.read
        for _ in range(_MOST_ATTEMPTS):
            group = [atlas, *await self._sharers(atlas, purpose)]
            if edits:
                session.look_again(group)
            tick = session.now().tick if edits else asked.tick
            checked, *sharers = [await session.checked(one, tick) for one in group]
            own = checked.own_name(file) if checked else None
            if not (checked and checked.examined.snapshot and own):
                return None
            require_unedited(checked, asked.buffers)
            others = tuple(one for one in sharers if one and one.examined.snapshot)
            if len(others) < len(sharers) and purpose is Purpose.edit_widely:
                raise refused(
                    "Another atlas shares a file with this one and cannot be checked, "
                    "so the edit could harm it. Mend that atlas's settings first."
                )
            view = View(checked, checked.examined.snapshot, own, threading.Event(), others)
            try:
                job = partial(work, view)
                result = job() if is_quick(view) else await self.off_loop(job, view.cancelled)
            except ChangedOnDisk as changed:
                session.changed_on_disk([changed.path])
                continue
            if isinstance(result, Encoded):
                result = cast(T, result._replace(tokens=checked.tokens))
            if not edits:
                return result
            for one in checked, *others:  # A client may not know which version an edit is for.
                require_unedited(one, session.buffers.now)
            if not session.look_again(group):
                return result
        raise ContentModified

    async def _sharers(self, atlas: OpenAtlas, purpose: Purpose) -> list[OpenAtlas]:
        """The other atlases that an edit to this one could affect."""
        session = self.session
        if purpose is Purpose.read:
            return []
        linked: set[str] = set()
        if purpose is Purpose.edit_widely:  # One may be unchecked so far, or newly linked.
            await session.searched.wait()
            folders = [one.folder for one in session.atlases.values()]
            linked = await self.off_loop(
                lambda: linked_to(atlas.folder, folders), threading.Event()
            )
        known = session.sharing_files_with(atlas)
        return [one for one in session.atlases.values() if one.folder in linked or one in known]

    async def off_loop(self, work: Callable[[], T], cancelled: threading.Event) -> T:
        """The result of `work`, on a thread. `cancelled` is set if the request is given up."""
        try:
            return await self._loop.run_in_executor(self.thread_pool, work)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    def _as_task(self, handler: Callable[..., Awaitable[T]]) -> Callable[..., Awaitable[T]]:
        async def run(*arguments: Any) -> T:
            task = asyncio.current_task()
            assert task
            self.requests.add(task)
            task.add_done_callback(self.requests.discard)
            try:
                return await handler(*arguments)
            except Exception as error:
                raise _as_response(error) from None

        return run

    def set_options(self, options: dict[str, bool]) -> None:
        """Changes some of the options."""
        before, self.options = self.options, self.options | options
        for listener in self.option_listeners if self.options != before else ():
            listener()

    def supports(self, path: str) -> Any:
        """A client capability by its dotted name, or None."""
        found: Any = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def show(self, kind: types.MessageType, message: str) -> None:
        """Shows the user a message that belongs to no place in a file. It is safe off the loop."""
        params = types.ShowMessageParams(kind, message)
        self._loop.call_soon_threadsafe(self.window_show_message, params)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Stays silent where pygls would show an exception's text, which might hold a leak."""


def _require_arguments(command: str, handler: Handler, given: tuple[object, ...]) -> None:
    """Refuses arguments that do not fit a handler's parameters after its view."""
    _, *wanted = inspect.signature(handler).parameters.values()
    least = sum(one.default is one.empty for one in wanted)
    pairs = zip(given, wanted, strict=False)
    has_types = all(isinstance(value, one.annotation) for value, one in pairs)
    if not (has_types and least <= len(given) <= len(wanted)):
        names = ", ".join(["uri: str", *map(str, wanted)])
        raise JsonRpcInvalidParams(f"The arguments of {command} must be ({names}).")


def _as_response(error: Exception) -> JsonRpcException:
    """The error response for a failed handler. It omits the exception's text, which may leak."""
    if isinstance(error, JsonRpcException):
        return error
    if isinstance(error, Refusal):
        return refused(str(error))
    if isinstance(error, ContentModified | AtlasError):
        reason = "The atlas changed while the request was being answered. Try again."
        return JsonRpcException(reason, types.LSPErrorCodes.ContentModified.value)
    return JsonRpcInternalError(log_bug(error))

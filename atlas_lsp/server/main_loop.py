"""The main loop. It starts work only when no event is left, so a burst of edits is one check."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from atlas_lsp.errors import describe_bug, log_bug
from atlas_lsp.server import events
from atlas_lsp.server.checking import JobResult
from atlas_lsp.server.language_server import AtlasServer
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.publisher import Publisher
from atlas_lsp.server.rendering import failure_message
from atlas_lsp.server.scheduler import Scheduler
from atlas_lsp.server.transport import read_input

_GRACE_SECONDS = 1.2  # For what was sent before the end of input, or before `exit`.
PATIENCE_SECONDS = 1.0  # A check that takes longer shows its progress.


class MainLoop:
    """Runs a server until its client is done with it."""

    def __init__(self, server: AtlasServer) -> None:
        self._server = server
        self._session = server.session
        self._scheduler = Scheduler(server.session, server.thread_pool, server.post)
        self._publisher = Publisher(server.transport)
        self._news: dict[OpenAtlas, None] = {}  # The atlases that listeners have not heard of.
        self._announced: set[str] = set()
        self._progress_timers: dict[OpenAtlas, asyncio.TimerHandle] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._idle = asyncio.Event()
        server.feature(types.SHUTDOWN)(self._shutdown_handler())

    async def run(self) -> None:
        """Handles events until the process ends."""
        threading.Thread(target=read_input, args=[self._server.post], daemon=True).start()
        while True:
            event = await self._server.events.get()
            self._idle.clear()
            try:
                await self._handle(event)
                if self._server.events.empty():
                    self._catch_up()
            except Exception as error:
                log_bug(error)

    async def _handle(self, event: events.Event) -> None:
        match event:
            case events.InputEnded() | events.Received({"method": types.EXIT}):
                self._end()
            case events.Received(message):
                self._server.transport.dispatch(message)
                if isinstance(message, dict) and "id" in message:
                    await asyncio.sleep(0)  # Lets the request note the text, before any edit.
            case events.CheckEnded():
                # Freeing the earlier result takes time, so keep it until the client is served.
                earlier = event.atlas.checked
                self._check_ended(event)
                await asyncio.sleep(0)  # Waiting requests take this check before a later one.
                del earlier
            case events.SearchEnded():
                self._scheduler.search_ended(event)
            case events.ChangesFound():
                self._scheduler.sweep_ended(event)
            case events.QuestionSolved():
                self._scheduler.solving.solved(event)

    def _catch_up(self) -> None:
        session, scheduler = self._session, self._scheduler
        while session.dropped:
            self._publish(session.dropped.pop(), None)
        for atlas in scheduler.start_work():
            if self._server.supports("window.work_done_progress"):
                later = asyncio.get_running_loop().call_later
                self._progress_timers[atlas] = later(PATIENCE_SECONDS, self._begin_progress, atlas)
        # While a whole workspace is being checked, listeners are told once, at the end.
        if self._news and len(session.outdated) <= len(scheduler.running):
            news, self._news = list(self._news), {}
            for listener in self._server.listeners:
                listener(news)
        if scheduler.is_idle:
            self._idle.set()

    def _check_ended(self, event: events.CheckEnded) -> None:
        atlas = event.atlas
        self._scheduler.check_ended(event)
        if timer := self._progress_timers.pop(atlas, None):
            timer.cancel()
        if not (self._session.knows(atlas) and self._session.is_shown(atlas)):
            return
        if isinstance(event.result, Exception):
            self._announce(f"{atlas.folder} was not checked: {describe_bug(event.result)}")
            self._news[atlas] = None
            return
        self._publish(atlas, event.result)
        if (failure := event.result.examined.failure) and event.result.postings:
            self._announce(f"{failure.path}: {failure_message(failure)}")

    def _publish(self, atlas: OpenAtlas, checked: JobResult | None) -> None:
        self._publisher.publish(atlas, checked)
        self._news[atlas] = None

    def _announce(self, message: str) -> None:
        if message not in self._announced:
            self._announced.add(message)
            self._server.show(types.MessageType.Error, message)

    def _begin_progress(self, atlas: OpenAtlas) -> None:
        self._spawn(_show_progress(self._server, atlas))

    def _shutdown_handler(self) -> Any:
        async def before_shutdown(_: None) -> None:
            """Answers the open requests, which pygls would cancel once this handler returns."""
            await self._answered()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._idle.wait(), _GRACE_SECONDS)

        return before_shutdown

    async def _answered(self) -> None:
        if self._server.requests:
            await asyncio.wait(self._server.requests)

    def _end(self) -> None:
        status = int(not self._server.transport.shut_down)

        async def finish() -> None:
            await self._idle.wait()
            await self._answered()
            await asyncio.sleep(0.01)  # The answer to `shutdown` is a few callbacks behind.
            os._exit(status)

        # The time limit runs on its own thread, since a busy check could hold up the loop.
        threading.Timer(_GRACE_SECONDS, os._exit, [status]).start()
        self._spawn(finish())

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _show_progress(server: AtlasServer, atlas: OpenAtlas) -> None:
    name = os.path.basename(atlas.folder)
    progress, token = server.work_done_progress, f"atlas-lsp/{os.urandom(6).hex()}"
    with suppress(JsonRpcException):  # The client may decline.
        await progress.create_async(token)
        progress.begin(token, types.WorkDoneProgressBegin("Checking atlas", message=name))
        if atlas.is_running:
            await atlas.news.wait()
        progress.end(token, types.WorkDoneProgressEnd())

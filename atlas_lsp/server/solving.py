"""Hands the atlases' slow questions to a worker, one at a time, and brings back the answers."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from typing import Any

from atlas_lsp.engine.context import Question
from atlas_lsp.errors import log_bug
from atlas_lsp.server.events import Event, QuestionSolved, WorkWanted
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.session import Session
from atlas_lsp.workspace.worker import Worker, solve

# Answers that come in this time share one check, so that a long ledger does not crowd out edits.
# A check costs more the more questions there are, so the time grows with them.
_BATCH_SECONDS = 0.5
_BATCH_SECONDS_PER_QUESTION = 0.001
# A question that is no longer asked may run this much longer before its worker is killed, since
# starting a new worker takes about as long.
_GRACE_SECONDS = 0.5
_LOWEST_PRIORITY = 19  # So that solving costs an edit nothing.


class Solving:
    """The questions that are open, and the one that is being solved. Only the loop touches it."""

    def __init__(self, session: Session, threads: Executor, post: Callable[[Event], None]) -> None:
        self._session = session
        self._threads = threads
        self._post = post
        self._worker: Worker | None = None
        self._current: tuple[OpenAtlas, Question[Any]] | None = None
        self._is_dropped = False
        self._dropping: asyncio.TimerHandle | None = None
        # Each atlas's questions that have not been looked at yet. Some have an answer already.
        self._asking: dict[OpenAtlas, Iterator[Question[Any]]] = {}
        self._undelivered: dict[OpenAtlas, dict[Question[Any], object]] = {}

    def checked(self, atlas: OpenAtlas) -> None:
        """Takes note of what an atlas's newest check asks."""
        if atlas.questions or atlas in self._asking:
            self._asking[atlas] = iter(atlas.questions)

    def start(self) -> None:
        """Begins the next question, and stops the current one if its atlas no longer asks it."""
        if self._current and not self._dropping and not self._is_wanted():
            self._dropping = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._drop)
        while self._asking and not self._current:
            atlas = next(iter(self._asking))
            if question := self._next_open(atlas):
                self._solve(atlas, question)
            else:
                del self._asking[atlas]
                self._deliver(atlas)

    def solved(self, event: QuestionSolved) -> None:
        """Keeps an answer for the atlas that asked."""
        atlas, question, answer = event.atlas, event.question, event.answer
        if answer is not None or not self._is_dropped:
            if atlas not in self._undelivered:
                wait = max(_BATCH_SECONDS, _BATCH_SECONDS_PER_QUESTION * len(atlas.questions))
                asyncio.get_running_loop().call_later(wait, self._deliver, atlas)
            batch = self._undelivered.setdefault(atlas, {})
            batch[question] = question.if_failed if answer is None else answer
        if self._dropping:
            self._dropping.cancel()
        if self._is_dropped:
            self._worker = None
        self._current, self._dropping, self._is_dropped = None, None, False

    def _next_open(self, atlas: OpenAtlas) -> Question[Any] | None:
        if self._asked_by(atlas):
            undelivered = self._undelivered.get(atlas, {})
            for question in self._asking[atlas]:
                if question not in atlas.answers and question not in undelivered:
                    return question
        return None

    def _asked_by(self, atlas: OpenAtlas) -> tuple[Question[Any], ...]:
        return atlas.questions if self._session.knows(atlas) else ()

    def _is_wanted(self) -> bool:
        return self._current is not None and self._current[1] in self._asked_by(self._current[0])

    def _drop(self) -> None:
        self._dropping = None
        if not (self._worker and self._worker.is_alive):
            self.start()  # The worker may be about to start, so look again later.
        elif not self._is_wanted():
            self._is_dropped = True
            self._worker.stop()

    def _deliver(self, atlas: OpenAtlas) -> None:
        if answers := self._undelivered.pop(atlas, None):
            atlas.answers |= answers
            self._session.outdate({atlas.key})
            self._post(WorkWanted())

    def _solve(self, atlas: OpenAtlas, question: Question[Any]) -> None:
        def run() -> None:
            answer = None
            try:
                if not (self._worker and self._worker.is_alive):
                    self._worker = Worker(is_silent=False)  # Starting one would hold up the loop.
                    if sys.platform != "win32":
                        os.setpriority(os.PRIO_PROCESS, self._worker.pid, _LOWEST_PRIORITY)
                answer = self._worker.call(solve, question)
            except BrokenExecutor:
                pass  # It was stopped, or it died.
            except Exception as error:
                log_bug(error)
            self._post(QuestionSolved(atlas, question, answer))

        self._current = atlas, question
        self._threads.submit(run)

"""Starts the work that is due on threads. Each result comes back to the loop as an event."""

import asyncio
import os
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor

from atlas_lsp.errors import log_bug
from atlas_lsp.server import checking, uris
from atlas_lsp.server.checking import Job
from atlas_lsp.server.events import ChangesFound, CheckEnded, Event, SearchEnded
from atlas_lsp.server.open_atlas import OpenAtlas
from atlas_lsp.server.session import Session
from atlas_lsp.server.solving import Solving
from atlas_lsp.workspace import discovery
from atlas_lsp.workspace.inputs import Inputs
from atlas_lsp.workspace.paths import is_within

# Checks that nobody waits for run two at a time, so that a huge atlas holds up no other.
_MOST_IN_BACKGROUND = 2
_MOST_CHECKS = 6
THREADS = _MOST_CHECKS + 3 + 8  # A search, a sweep and a solver, and some requests.
# A sweep compares every input of every atlas with the disk. The delay lets one sweep serve many
# saves.
_SWEEP_DELAY_SECONDS = 0.3


class Scheduler:
    """Runs checks, searches for atlases, sweeps of the disk, and slow questions."""

    def __init__(self, session: Session, threads: Executor, post: Callable[[Event], None]) -> None:
        self.running: set[OpenAtlas] = set()
        self.solving = Solving(session, threads, post)
        self._session = session
        self._threads = threads
        self._post = post
        self._searching = self._sweeping = False

    @property
    def is_idle(self) -> bool:
        """Whether every atlas is known and checked."""
        session = self._session
        return not (self.running or session.outdated) and session.searched.is_set()

    def start_work(self) -> list[OpenAtlas]:
        """Starts what is due, as far as threads are free. Gives the atlases whose check began."""
        self._start_search()
        self._start_sweep()
        self.solving.start()
        started = []
        for atlas in [one for one in self._session.outdated if not one.is_running]:
            if len(self.running) < (_MOST_CHECKS if atlas.urgent else _MOST_IN_BACKGROUND):
                self._start_check(atlas)
                started.append(atlas)
        return started

    def check_ended(self, event: CheckEnded) -> None:
        """Stores the result of a check."""
        atlas, session = event.atlas, self._session
        self.running.remove(atlas)
        atlas.finish(None if isinstance(event.result, Exception) else event.result)
        if atlas.outdated_at is None:
            session.outdated.pop(atlas, None)
        self.solving.checked(atlas)

    def search_ended(self, event: SearchEnded) -> None:
        """Stores the result of a search."""
        self._searching = False
        self._session.found(event.found, complete=event.complete)

    def sweep_ended(self, event: ChangesFound) -> None:
        """Passes on what a sweep found."""
        self._sweeping = False
        if event.paths:
            self._session.changed_on_disk(event.paths)

    def _run(self, work: Callable[[], Event], failed: Callable[[Exception], Event]) -> None:
        def run() -> None:
            try:
                event = work()
            except Exception as error:
                log_bug(error)
                event = failed(error)
            self._post(event)

        self._threads.submit(run)

    def _start_check(self, atlas: OpenAtlas) -> None:
        session, earlier = self._session, atlas.checked
        buffers = session.buffers
        job = Job(
            atlas.folder,
            atlas.uri,
            buffers.now,
            buffers.encoding,
            dict(atlas.answers),
            session.shows_related,
            session.root_of(atlas),
        )
        atlas.changes_meanwhile, atlas.urgent = [], False
        self.running.add(atlas)
        self._run(
            lambda: CheckEnded(atlas, checking.check(job, session.disk, earlier)),
            lambda error: CheckEnded(atlas, error),
        )

    def _start_search(self) -> None:
        session = self._session
        if self._searching or not session.to_search:
            return
        roots, complete = dict(session.roots), None in session.to_search
        folders = list(roots) if complete else [folder for folder in session.to_search if folder]
        self._searching, session.to_search = True, set()
        self._run(
            lambda: SearchEnded(_search(folders, roots), complete),
            lambda _: SearchEnded({}, complete=False),
        )

    def _start_sweep(self) -> None:
        def sweep() -> None:
            self._session.sweep_due = False
            atlases = self._session.atlases.values()
            inputs = [atlas.checked.examined.inputs for atlas in atlases if atlas.checked]
            self._run(lambda: ChangesFound(_changed(inputs)), lambda _: ChangesFound([]))

        if self._session.sweep_due and not self._sweeping:
            self._sweeping = True
            asyncio.get_running_loop().call_later(_SWEEP_DELAY_SECONDS, sweep)


def _search(folders: Collection[str], roots: Mapping[str, str]) -> dict[str, str]:
    """The atlases of the workspace at or below some folders, each with its URI."""
    found: dict[str, str] = {}
    for root, uri in roots.items():
        for top in folders:
            if is_within(top, root):
                for folder in discovery.walk(root, top):
                    spelt = uris.join(uri, os.path.relpath(folder, root))
                    found.setdefault(os.path.realpath(folder), spelt)
    return found


def _changed(inputs: list[Inputs]) -> list[str]:
    return sorted({path for one in inputs for path in one.changed()})

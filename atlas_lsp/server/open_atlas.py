"""An atlas that the server knows, and whether its last check is still good."""

import asyncio
import os
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.context import Question
from atlas_lsp.server.checking import JobResult
from atlas_lsp.workspace.paths import comparable

# This many answers are kept after their questions have gone, since an undo asks those again.
_SPARE_ANSWERS = 100


@dataclass(eq=False)
class OpenAtlas:
    """One atlas's state, used only on the loop. A moment is a tick of the session's clock.

    Attributes:
        folder: Its path, with no link in it.
        uri: Its folder as the client spells it.
        discovered: Whether a search of the workspace finds it, and not only an open file.
        requests: How many requests are using it.
        checked: Its last check.
        outdated_at: The first moment at which an input changed that `checked` has not seen.
        urgent: Whether the user is working in it, or a request waits for it.
        changes_meanwhile: The changes during the running check, whose inputs are not yet known.
        news: Wakes the requests that wait for a check, when one ends or the atlas is dropped.
        answers: The answers so far to its slow questions.
    """

    folder: str
    uri: str
    discovered: bool = False
    requests: int = 0
    checked: JobResult | None = None
    outdated_at: int | None = 0
    urgent: bool = False
    changes_meanwhile: list[tuple[int, Set[str]]] | None = None
    news: asyncio.Event = field(default_factory=asyncio.Event)
    answers: dict[Question[Any], object] = field(default_factory=dict)

    @property
    def key(self) -> str:
        """The key of its folder. A change at this key makes the atlas due for a check."""
        return comparable(self.folder)

    @property
    def snapshot(self) -> Snapshot | None:
        """The snapshot of its last check, if that gave one."""
        return self.checked.examined.snapshot if self.checked else None

    @property
    def questions(self) -> tuple[Question[Any], ...]:
        """The slow questions of its last check, answered or not."""
        return self.snapshot.questions if self.snapshot else ()

    @property
    def has_failed(self) -> bool:
        """Whether its last check met a bug, and nothing has changed since."""
        return self.checked is None and self.outdated_at is None

    @property
    def is_running(self) -> bool:
        """Whether a check is under way."""
        return self.changes_meanwhile is not None

    def reads(self, keys: Set[str]) -> bool:
        """Whether the last check read one of these paths.

        Before the first check, every path in the atlas's folder counts.
        """
        if self.checked:
            return self.checked.examined.inputs.include(keys)
        return any(self.key in (key, os.path.dirname(key)) for key in keys)

    def note_change(self, moment: int, keys: Set[str]) -> bool:
        """Takes note that some paths changed, and tells whether that outdates its last check."""
        if self.changes_meanwhile is not None:
            self.changes_meanwhile.append((moment, keys))
        if not self.reads(keys):
            return False
        if self.outdated_at is None:
            self.outdated_at = moment
        return True

    def finish(self, checked: JobResult | None) -> None:
        """Takes the result of the running check, which is None if it failed."""
        self.checked = checked
        missed = [moment for moment, keys in self.changes_meanwhile or () if self.reads(keys)]
        self.outdated_at, self.changes_meanwhile = min(missed, default=None), None
        if len(self.answers) > len(self.questions) + 2 * _SPARE_ANSWERS:
            kept = [*self.questions, *list(self.answers)[-_SPARE_ANSWERS:]]
            self.answers = {one: self.answers[one] for one in kept if one in self.answers}
        self.wake_waiters()

    def wake_waiters(self) -> None:
        """Lets each waiting request look again."""
        self.news.set()
        self.news.clear()

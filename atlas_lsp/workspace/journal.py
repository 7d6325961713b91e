"""The journal, which lets the next writer complete a write of several files that was killed.

A writer first puts each new file beside its place, as a draft. It then writes the journal, renames
the drafts, and removes the journal. So an atlas can be half written only while it has a journal.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from atlas_lsp.atlas.files import JOURNAL, KIND_OF_FILE


class Change(NamedTuple):
    """The digests of a file before and after a write. None stands for no file."""

    before: str | None
    after: str | None


class Leftover(NamedTuple):
    """What a stopped write left to do, as names of the atlas's files."""

    pending: list[str]  # Their drafts can still be put in place.
    overtaken: list[str]  # They were changed by other means, so the write cannot be completed.


def draft_of(path: str) -> str:
    """Where the next contents of an atlas's file wait."""
    return _beside(path, "new")


def backup_of(path: str) -> str:
    """Where the last contents of an atlas's file are kept, in case a later rename fails."""
    return _beside(path, "old")


def _beside(path: str, ending: str) -> str:
    folder, name = os.path.split(os.path.realpath(path))
    return os.path.join(folder, f".atlas-lsp-{name}.{ending}")


def journal_of(folder: str) -> str:
    """The path of an atlas's journal."""
    return os.path.join(folder, JOURNAL.file)


def journal_for(files: Mapping[str, bytes]) -> bytes:
    """The journal of a write to these paths, which are in one atlas."""
    changes = {
        os.path.basename(path): Change(_digest(path), hashlib.sha256(data).hexdigest())._asdict()
        for path, data in files.items()
    }
    return f"{json.dumps(changes, indent=2)}\n".encode()


def leftover_in(folder: str) -> Leftover:
    """What remains of the write that an atlas's journal describes, if it has one."""
    pending, overtaken, untouched = [], [], 0
    changes = _read(folder)
    for name, (before, after) in changes.items():
        path = os.path.join(folder, name)
        now = _digest(path)
        untouched += now == before
        if now == after:
            continue
        if now == before and _digest(draft_of(path)) == after:
            pending.append(name)
        elif now == before or os.path.lexists(draft_of(path)):
            overtaken.append(name)
        # Otherwise it was written, and has been edited since.
    if overtaken and untouched == len(changes):
        return Leftover([], [])  # All was put back, as by git, so nothing is half written.
    return Leftover(pending, overtaken)


def clear(folder: str) -> None:
    """Removes an atlas's journal, and then its drafts and backups."""
    if os.path.lexists(journal_of(folder)):
        os.remove(journal_of(folder))
    for name in KIND_OF_FILE.keys() - {JOURNAL.file}:
        for path in (place(os.path.join(folder, name)) for place in (draft_of, backup_of)):
            with suppress(OSError):
                os.remove(path)


def _read(folder: str) -> dict[str, Change]:
    """The changes in a journal. A truncated one has none, as renaming starts after it is whole."""
    if not os.path.isfile(journal_of(folder)):
        return {}
    with open(journal_of(folder), "rb") as file:
        try:
            rows = json.load(file).items()
            # A journal may come from a cloned repository, so accept only an atlas's own files.
            return {name: Change(**row) for name, row in rows if name in KIND_OF_FILE}
        except (ValueError, TypeError, AttributeError, RecursionError):
            return {}


def _digest(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""The events that the server reacts to. The main loop takes them one at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from atlas_lsp.engine.context import Question
from atlas_lsp.server.checking import JobResult
from atlas_lsp.server.open_atlas import OpenAtlas


@dataclass(frozen=True)
class Received:
    """The client sent a message. It is None if it was not JSON."""

    message: object


@dataclass(frozen=True)
class InputEnded:
    """The client closed the stream."""


@dataclass(frozen=True)
class WorkWanted:
    """There is new work to start, though nothing else has happened."""


@dataclass(frozen=True)
class CheckEnded:
    """An atlas was checked, or the check met a bug."""

    atlas: OpenAtlas
    result: JobResult | Exception


@dataclass(frozen=True)
class SearchEnded:
    """A search found these atlases, each with its URI. `complete` means it covered all roots."""

    found: Mapping[str, str]
    complete: bool


@dataclass(frozen=True)
class ChangesFound:
    """These paths changed on disk, and the client did not say so."""

    paths: list[str]


@dataclass(frozen=True)
class QuestionSolved:
    """A slow question of an atlas has its answer, which is None if the worker ended first."""

    atlas: OpenAtlas
    question: Question[Any]
    answer: object


Event = (
    Received | InputEnded | WorkWanted | CheckEnded | SearchEnded | ChangesFound | QuestionSolved
)

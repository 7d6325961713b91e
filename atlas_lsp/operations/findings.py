"""Findings as results give them, with their paths, lines and columns."""

from dataclasses import dataclass
from typing import Any, Literal, cast

from atlas_lsp.workspace.report import Located, Region


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a file. Lines and columns count from 1, and columns are in code points."""

    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Range:
    """A stretch of a file. The end is exclusive."""

    start: Position
    end: Position


@dataclass(frozen=True, slots=True)
class RelatedLocation:
    """Another place that helps to explain a finding, such as the card behind a score."""

    message: str
    path: str
    pointer: str
    range: Range


@dataclass(frozen=True, slots=True)
class Finding:
    """A broken rule or a piece of advice, and its place. `pointer` is a JSON Pointer."""

    code: str
    severity: Literal["error", "warning", "info", "hint"]
    message: str
    path: str
    pointer: str
    range: Range
    related: tuple[RelatedLocation, ...]


def _range(region: Region) -> Range:
    return Range(Position(*region[:2]), Position(*region[2:]))


def finding_of(located: Located) -> Finding:
    """A finding with its message and all its places worked out."""
    own, *others = located.remarks()
    return Finding(
        code=located.rule.code,
        severity=cast(Any, located.rule.severity.name),
        message=own.message,
        path=own.path,
        pointer=own.pointer,
        range=_range(own.region),
        related=tuple(
            RelatedLocation(one.message, one.path, one.pointer, _range(one.region))
            for one in others
        ),
    )

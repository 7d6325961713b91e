"""Findings with paths, lines and columns, as the command line and the library give them."""

import os
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.rules.base import Finding, Rule
from atlas_lsp.source.display import printable
from atlas_lsp.source.lines import Lines
from atlas_lsp.source.tree import Span
from atlas_lsp.workspace.settings import shown_path

Json = dict[str, Any]


class CheckedAtlas:
    def __init__(self, folder: str, snapshot: Snapshot) -> None:
        self.folder = folder
        self.snapshot = snapshot
        self._files: dict[str, tuple[str, Lines]] = {}

    def path(self, file: str) -> str:
        return self._file(file)[0]

    def lines(self, file: str) -> Lines:
        return self._file(file)[1]

    def _file(self, file: str) -> tuple[str, Lines]:
        if file not in self._files:
            path = self.snapshot.mask(shown_path(os.path.join(self.folder, file)))
            self._files[file] = path, Lines(self.snapshot.files[file].text)
        return self._files[file]

    def range(self, place: Place) -> Json:
        position = self.lines(place.file).position
        (line, column), (end_line, end_column) = position(place.span[0]), position(place.span[1])
        return {
            "start": {"line": line + 1, "column": column + 1},
            "end": {"line": end_line + 1, "column": end_column + 1},
        }

    def locate(self, finding: Finding) -> "Located":
        span = self.snapshot.place(finding).span
        return Located(self.path(finding.file), span, finding, self)


class Located(NamedTuple):
    path: str
    span: Span
    finding: Finding
    atlas: CheckedAtlas

    @property
    def rule(self) -> Rule:
        return self.finding.rule

    @property
    def message(self) -> str:
        return self.atlas.snapshot.message(self.finding)

    @property
    def position(self) -> str:
        line, column = self.atlas.lines(self.finding.file).position(self.span[0])
        return f"{printable(self.path)}:{line + 1}:{column + 1}"

    def to_json(self) -> Json:
        finding, atlas, snapshot = self.finding, self.atlas, self.atlas.snapshot
        return {
            "code": finding.rule.code,
            "severity": finding.rule.severity.name,
            "message": snapshot.message(finding),
            "path": self.path,
            "pointer": snapshot.pointer(finding.record, finding.path),
            "range": atlas.range(Place(finding.file, self.span)),
            "related": [
                {
                    "message": related.label,
                    "path": atlas.path(related.place.file),
                    "pointer": snapshot.pointer(related.record, related.path),
                    "range": atlas.range(related.place),
                }
                for related in snapshot.related(finding)
            ],
        }


class Report:
    def __init__(self, atlases: list[CheckedAtlas], strict: bool) -> None:
        self.atlases = atlases
        self.blocked = any(atlas.snapshot.is_blocked(strict) for atlas in atlases)
        self.strict = strict

    @cached_property
    def counts(self) -> Counter[Rule]:
        return sum((atlas.snapshot.counts for atlas in self.atlases), Counter())

    def located(self, wanted: Callable[[Rule], bool] = lambda _: True) -> list[Located]:
        """Sorted by path, position and code."""
        rules = set(filter(wanted, self.counts))
        found = [
            atlas.locate(finding)
            for atlas in self.atlases
            for finding in atlas.snapshot.findings
            if finding.rule in rules
        ]
        return sorted(found, key=lambda one: (one.path, one.span[0], one.finding.rule.code))

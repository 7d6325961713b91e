"""Findings with paths, lines and columns, as the command line and the library give them."""

import os
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.engine.findings import Finding, Link, Place, Rule
from atlas_lsp.text.display import printable
from atlas_lsp.text.lines import Lines
from atlas_lsp.workspace.examine import Examined
from atlas_lsp.workspace.paths import shown_path

# A line and column, and those of the exclusive end. They count from 1.
Region = tuple[int, int, int, int]


class Remark(NamedTuple):
    """A message about a place: a finding's own, or that of one of its related places."""

    message: str
    path: str
    pointer: str
    region: Region


def _shown(folder: str, name: str) -> str:
    # A `..` leads to the parent of the real folder, which is not that of a link to it.
    start = os.path.realpath(folder) if name.startswith("../") else folder
    return shown_path(os.path.join(start, name))


class Locator:
    """Turns places in an atlas into paths, lines and columns."""

    def __init__(self, folder: str, snapshot: Snapshot) -> None:
        self.folder = folder
        self.snapshot = snapshot
        self.path_of = cache(lambda name: _shown(folder, name))
        self._lines = cache(lambda name: Lines(snapshot.every_file[name].text))
        self.shared_related = cache(self.related)  # Many findings lead to one card.

    def region(self, place: Place) -> Region:
        """The lines and columns of a place."""
        line, column, end_line, end_column = self._lines(place.file).positions(*place.span)
        return line + 1, column + 1, end_line + 1, end_column + 1

    def locate(self, finding: Finding) -> "Located":
        """A finding with its path and span."""
        place = self.snapshot.place(finding)
        return Located(self.path_of(place.file), place, finding, self)

    def related(self, link: Link) -> Remark | None:
        """The place that a link leads to, in full. None if it leads nowhere."""
        if (found := self.snapshot.follow(link)) is None:
            return None
        label, place, record, path = found
        pointer = self.snapshot.pointer(record or place.file, path)
        return Remark(label, self.path_of(place.file), pointer, self.region(place))


class CheckedAtlas(Locator):
    """An atlas that was read from disk. `folder` is spelt as the user gave it."""

    def __init__(self, folder: str, snapshot: Snapshot, examined: Examined) -> None:
        super().__init__(folder, snapshot)
        self.examined = examined


class Located(NamedTuple):
    """A finding whose place is known. Its words are worked out when they are asked for."""

    path: str
    place: Place
    finding: Finding
    atlas: Locator

    @property
    def rule(self) -> Rule:
        """The finding's rule."""
        return self.finding.rule

    @property
    def message(self) -> str:
        """The finding's message."""
        return self.atlas.snapshot.detail(self.finding).message

    @property
    def region(self) -> Region:
        """The lines and columns that the finding underlines."""
        return self.atlas.region(self.place)

    @property
    def position(self) -> str:
        """`path:line:column`, as terminals and editors link it."""
        line, column, _, _ = self.region
        return f"{printable(self.path)}:{line}:{column}"

    def remarks(self) -> list[Remark]:
        """The finding itself, and then its related places."""
        path, place, finding, atlas = self
        snapshot = atlas.snapshot
        detail = snapshot.detail(finding)
        pointer = snapshot.pointer(finding.where, finding.path)
        own = Remark(detail.message, path, pointer, atlas.region(place))
        return [own, *filter(None, map(atlas.shared_related, detail.links))]


class Report:
    """The outcome of checking some atlases."""

    def __init__(self, atlases: list[CheckedAtlas], *, strict: bool) -> None:
        self.atlases = atlases
        self.strict = strict
        self.blocked = any(atlas.snapshot.is_blocked(strict=strict) for atlas in atlases)
        self.counts: Counter[Rule] = Counter()
        for atlas in atlases:
            self.counts.update(atlas.snapshot.counts)

    def policies(self) -> list[str | None]:
        """The policy files that were used. None stands for the built-in tokens alone."""
        paths = dict.fromkeys(atlas.snapshot.settings.policy.path for atlas in self.atlases)
        return [path and shown_path(path) for path in paths]

    def located(self) -> list[Located]:
        """Every finding, sorted by path, position and code."""
        return in_order(
            atlas.locate(one) for atlas in self.atlases for one in atlas.snapshot.findings
        )

    def first_of(self, rule: Rule, most: int) -> list[Located]:
        """The first findings of a rule. The others are not even located."""
        found = [
            (atlas.path_of(finding.file), atlas.snapshot.record_number(finding), atlas, finding)
            for atlas in self.atlases
            for finding in atlas.snapshot.findings_of(lambda other: other is rule)
        ]
        found.sort(key=lambda one: one[:2])
        return [atlas.locate(finding) for _, _, atlas, finding in found[:most]]


def in_order(findings: Iterable[Located]) -> list[Located]:
    """Sorted by path, position and code."""
    return sorted(findings, key=lambda one: (one.path, one.place.span[0], one.finding.rule.code))

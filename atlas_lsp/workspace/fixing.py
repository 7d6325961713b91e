"""Applies fixes in memory until none is left, without harming another atlas that shares a file."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.engine.findings import Rule, Safety, Severity, Stage
from atlas_lsp.errors import AtlasError
from atlas_lsp.ide.fixes import Planned, Wanted, planned_fixes
from atlas_lsp.text.edits import Edit, apply, compose
from atlas_lsp.text.file import File
from atlas_lsp.text.tree import Span
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import Examined, examine
from atlas_lsp.workspace.inputs import Buffers

_MOST_PASSES = 100
# Testing a fix against another atlas costs a whole analysis. After this many such trials, fixes
# that would need one are left out.
_MOST_TRIALS = 50


class FileEdits(NamedTuple):
    """Edits to one file as it was, which is `name` in the atlas at `folder`."""

    folder: str
    name: str
    edits: list[Edit]


class Fixer:
    """Fixes some atlases in memory. Two of them can share a file, through a link.

    Attributes:
        edits: What to change in each file, by the key of its link target.
        mended: How many findings those edits mend in each file, by the same key.
        contested: The files in which a fix was left out for another atlas's sake, by their keys.
    """

    def __init__(self, atlases: Iterable[Examined], disk: Disk, buffers: Buffers) -> None:
        self.edits: dict[str, FileEdits] = {}
        self.mended: Counter[str] = Counter()
        self.contested: dict[str, tuple[str, str]] = {}  # A folder, and the file's name there.
        self._atlases = {atlas.folder: atlas for atlas in atlases if atlas.snapshot}
        self._disk = disk
        self._buffers = dict(buffers)
        self._trials = 0
        self._readers: dict[str, dict[str, str]] = {}  # For a key, each folder's name for it.
        for atlas in self._atlases.values():
            self._note_files(atlas)

    @property
    def fixes(self) -> int:
        """How many findings the edits mend in all."""
        return self.mended.total()

    def _note_files(self, atlas: Examined) -> None:
        for name in atlas.inputs.trails:
            self._readers.setdefault(atlas.inputs.target(name), {}).setdefault(atlas.folder, name)

    def snapshot(self, folder: str) -> Snapshot:
        """An atlas as it would be with the edits so far."""
        snapshot = self._atlases[folder].snapshot
        assert snapshot
        return snapshot

    def fix(
        self,
        folders: Sequence[str],
        most: Safety,
        wanted: Wanted,
        between_passes: Callable[[], None] = lambda: None,
    ) -> None:
        """Fixes these atlases pass after pass, since one fix can reveal another."""
        due = list(folders)
        for _ in range(_MOST_PASSES):
            changed: set[str] = set()
            for folder in due:
                between_passes()
                changed |= self._one_pass(folder, most, wanted)
            if not (due := [folder for folder in folders if folder in changed]):
                return

    def _one_pass(self, folder: str, most: Safety, wanted: Wanted) -> set[str]:
        """Makes the fixes of the earliest stage that has any. Gives the atlases that changed."""
        for stage in Stage:
            by_file: dict[str, list[Planned]] = {}
            for planned in planned_fixes(self.snapshot(folder), most, wanted, stage):
                by_file.setdefault(planned.file, []).append(planned)
            changed: set[str] = set()
            for name, own in by_file.items():
                key = self._atlases[folder].inputs.target(name)
                if edits := self._take(key, self._accepted(folder, name, own, most)):
                    changed |= self._edit(folder, name, edits)
            for other in changed:
                self._atlases[other] = self._examine(other, self._buffers)
            if changed:
                return changed
        return set()

    def _take(self, key: str, fixes: list[Planned]) -> list[Edit]:
        """The edits of the fixes that do not overlap. Overlapping fixes wait for the next pass."""
        edits: list[Edit] = []
        for planned in sorted(fixes, key=lambda one: one.edits):
            if not edits or edits[-1].end < planned.edits[0].start:
                edits += planned.edits
                self.mended[key] += planned.findings
        return edits

    def _edit(self, folder: str, name: str, edits: list[Edit]) -> set[str]:
        key = self._atlases[folder].inputs.target(name)
        text = self.snapshot(folder).files[name].text
        so_far = self.edits.get(key, FileEdits(folder, name, []))
        self.edits[key] = so_far._replace(edits=compose(so_far.edits, text, edits))
        self._buffers |= self._edited(folder, name, edits)
        return set(self._readers[key])

    def _edited(self, folder: str, name: str, edits: list[Edit]) -> dict[str, File]:
        """A file after some edits, under every name that an atlas has for it."""
        file, key = self.snapshot(folder).files[name], self._atlases[folder].inputs.target(name)
        edited = file.with_text(apply(file.text, edits))
        readers = self._readers[key].items()
        return {self._atlases[other].inputs.trails[its][0]: edited for other, its in readers}

    def _examine(self, folder: str, buffers: Buffers) -> Examined:
        examined = examine(folder, self._disk, buffers, self.snapshot(folder))
        vanished = self._atlases[folder].inputs.trails.keys() - examined.inputs.trails.keys()
        if examined.failure or not vanished.isdisjoint(KIND_OF_FILE):
            raise AtlasError(
                "the atlas changed while it was being read, so nothing was fixed. Try again"
            )
        self._note_files(examined)
        return examined

    def _accepted(
        self, folder: str, name: str, fixes: list[Planned], most: Safety
    ) -> list[Planned]:
        """The fixes to one file that harm no other atlas that reads the file."""
        key = self._atlases[folder].inputs.target(name)
        for other, its_name in self._readers[key].items():
            if other == folder:
                continue
            its_own = _by_span(self.snapshot(other), its_name)
            before = len(fixes)
            fixes = [
                planned
                for planned in fixes
                if _agrees(its_own, planned, most)
                or (
                    its_own.keys().isdisjoint(edit[:2] for edit in planned.edits)
                    and self._is_harmless(other, folder, planned)
                )
            ]
            if len(fixes) < before:
                self.contested[key] = folder, name
        return fixes

    def _is_harmless(self, other: str, folder: str, planned: Planned) -> bool:
        """Whether a fix leaves the scores of the atlas `other` alone, and adds no fault there."""
        self._trials += 1
        if self._trials > _MOST_TRIALS:
            return False
        buffers = self._buffers | self._edited(folder, planned.file, planned.edits)
        before, after = self.snapshot(other), self._examine(other, buffers).snapshot
        assert after
        return _rankings(after) == _rankings(before) and _faults(after) <= _faults(before)


def _by_span(snapshot: Snapshot, name: str) -> dict[Span, Planned]:
    """Every fix that an atlas has for a file, under each stretch that it would change."""
    fixes = planned_fixes(snapshot, Safety.manual, lambda finding: finding.file == name)
    return {edit[:2]: planned for planned in fixes for edit in planned.edits}


def _agrees(its_own: dict[Span, Planned], planned: Planned, most: Safety) -> bool:
    same = its_own.get(planned.edits[0][:2])
    return same is not None and same.edits == planned.edits and same.safety <= most


def _rankings(snapshot: Snapshot) -> list[Ranking | None]:
    atlas = snapshot.atlas
    evidence = map(atlas.evidence, atlas.cases.entries)
    return [one and atlas.scorer.ranking(one) for one in evidence]


def _faults(snapshot: Snapshot) -> Counter[Rule]:
    counts = snapshot.counts.items()
    return Counter({rule: number for rule, number in counts if rule.severity <= Severity.warning})

"""Loads atlases from disk for an operation that runs once, unlike the server."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from atlas_lsp.analysis.analyse import analyse, read_contents
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import KIND_OF_FILE, REQUIRED
from atlas_lsp.engine.context import Question, Settings
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.leaks.masking import Mask, mask_for
from atlas_lsp.rules.files import FILE_MISSING
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.workspace.discovery import atlas_of, find_atlases, is_atlas, walk
from atlas_lsp.workspace.disk import Disk, still_holds
from atlas_lsp.workspace.examine import Examined, examine, examine_inputs
from atlas_lsp.workspace.inputs import Recorder
from atlas_lsp.workspace.outputs import require_no_input
from atlas_lsp.workspace.paths import ancestors, key_of, repository_of, shown_path
from atlas_lsp.workspace.report import CheckedAtlas, Locator
from atlas_lsp.workspace.settings import (
    BUILT_IN_POLICY,
    POLICY_FILE,
    SETTINGS_FILES,
    is_excluded,
    settings_for,
)


class Workspace:
    """Loads atlases for one operation, and remembers their policies, so that its output is masked.

    Attributes:
        met_token: Whether a forbidden token may have been read. Until then no result can hold one.
        activity: What the operation is doing now, for a progress line.
        share_done: How far that has got, from 0 to 1, if that is known.
        tell: Takes a remark for a user who is waiting. In the library it is silent.
        output: The file that the caller will write the result to, which must not be an input.
    """

    def __init__(self, output: str | None = None) -> None:
        self.disk = Disk()
        self.activity = ""
        self.share_done: float | None = None
        self.tell: Callable[[str], None] = lambda _: None
        self.output = output
        self.met_token = False
        self._tokens = BUILT_IN_POLICY.token_texts
        self._answers: dict[Question[Any], object] = {}

    def show(self, activity: str, share_done: float | None = None) -> None:
        """Says what the operation is doing, for a progress bar."""
        self.activity, self.share_done = activity, share_done

    def mask(self) -> Mask:
        """The mask for every policy that has been in force so far."""
        return mask_for(self._tokens)

    def files_read(self) -> Iterator[str]:
        """The files that this run has read so far, and the ignore files that git may have read."""
        paths = self.disk.paths()
        yield from paths
        folders = {above for path in paths for above in ancestors(os.path.dirname(path))}
        yield from (os.path.join(folder, ".gitignore") for folder in folders)

    def require_output_is_no_input(self, other_inputs: Iterable[str] = ()) -> None:
        """Raises `AtlasError` if `output` is a file that was read, or is one of `other_inputs`."""
        if self.output is not None and self.output != "-":
            require_no_input(self.output, chain(self.files_read(), other_inputs))

    def settings(self, folder: str) -> Settings:
        """The settings that apply in a folder, which need not be an atlas."""
        settings = settings_for(os.path.realpath(folder), Recorder(self.disk, {}))
        self._tokens |= settings.policy.token_texts
        return settings

    def check(self, folder: str, earlier: Snapshot | None = None) -> CheckedAtlas:
        """Analyses an atlas, with each slow question solved."""
        # Each answer adds to the cost of an analysis, so pass only this atlas's answers.
        answers = self._answers_for(earlier) if earlier else {}
        while True:
            examined = examine(os.path.realpath(folder), self.disk, {}, earlier, answers)
            if (snapshot := examined.snapshot) is None:
                raise examined.failure or AssertionError
            self._tokens |= snapshot.settings.policy.token_texts
            paths = "\n".join([os.path.abspath(folder), *snapshot.every_file])
            self.met_token |= snapshot.leaks or bool(snapshot.settings.policy.find(paths))
            if not snapshot.files:
                raise AtlasError(f"the atlas in {folder} vanished while it was being read")
            if all(question in answers for question in snapshot.questions):
                return CheckedAtlas(folder, snapshot, examined)
            answers |= self._answers_for(snapshot)
            earlier = snapshot

    def _answers_for(self, snapshot: Snapshot) -> dict[Question[Any], object]:
        """Solves what an analysis asked. No question is solved twice in a run."""
        for question in snapshot.questions:
            if question not in self._answers:
                self._answers[question] = question.solve()
        return {question: self._answers[question] for question in snapshot.questions}

    def to_score(self, path: str) -> CheckedAtlas:
        """The one atlas that a path stands for, if each of its three lists can be read."""
        atlas = self.check(atlas_of(path))
        require_lists(atlas, "the atlas")
        return atlas

    def at_revision(self, revision: str, folder: str) -> Locator:
        """An atlas as git has it, under today's settings."""
        from atlas_lsp.workspace.revision import GitFolder  # Only `diff` needs it.

        source = GitFolder(revision, folder)
        return Locator(source.path, analyse(read_contents(source), self.settings(source.path)))

    def atlases_below(self, paths: Sequence[str]) -> list[str]:
        """The atlases at or below these paths. `exclude` does not apply to one named directly."""
        recorder = Recorder(self.disk, {})
        found: dict[str, str] = {}
        for path in paths:
            top = os.path.realpath(path)
            for folder in find_atlases(path):
                real = os.path.realpath(folder)
                if not os.path.isdir(top) or not is_excluded(real, recorder, top):
                    found.setdefault(real, folder)
        folders = sorted(found.values())
        if not folders:
            listed = ", ".join(paths)
            raise AtlasError(
                f"every atlas at or below {listed} is excluded by the settings. "
                "Name an atlas's own folder, or change the setting `exclude`"
            )
        return folders

    def atlases_touched(self, changed: Sequence[str]) -> list[str]:
        """The atlases that hold or read one of these paths, less the excluded ones."""
        paths = [os.path.abspath(path) for path in changed]
        keys = set(map(key_of, paths))
        holding = {next(filter(is_atlas, ancestors(path)), "") for path in paths} - {""}
        nearby = {folder for top in _search_roots(paths) for folder in walk(top)}
        touched: dict[str, str] = {}
        repository = repository_of(os.getcwd())
        for folder in sorted(holding) + sorted(nearby - holding):
            real = os.path.realpath(folder)
            _, inputs, _, failure, excluded = examine_inputs(real, self.disk, repository)
            if not excluded and (folder in holding or inputs.include(keys)):
                if failure:
                    raise failure
                touched.setdefault(real, folder)
        return sorted(touched.values())


def _search_roots(paths: Sequence[str]) -> set[str]:
    """The folders to search for atlases that might read one of these paths."""
    tops = {repository_of(os.getcwd()) or os.getcwd()}
    for path in paths:
        if top := repository_of(path):
            tops.add(top)
            continue
        # Outside a repository, settings and a policy reach as far as the folder that they are in.
        for folder in ancestors(os.path.dirname(path)):
            places = [os.path.join(folder, name) for name in (*SETTINGS_FILES, POLICY_FILE)]
            if path in places or any(map(os.path.lexists, places)):
                tops.add(folder)
                break
    return tops


def require_unchanged(examined: Examined, undone: str) -> None:
    """Raises `AtlasError` if an input changed after an analysis, which makes its edits unsafe."""
    files = examined.snapshot.files.items() if examined.snapshot else ()
    own = {
        os.path.join(examined.folder, name): file for name, file in files if name in KIND_OF_FILE
    }
    differing = [path for path, file in own.items() if not still_holds(path, file)]
    if changed := differing + examined.inputs.changed():
        path = shown_path(changed[0])
        raise AtlasError(f"{path} changed since it was read, so nothing was {undone}. Try again")


def require_lists(atlas: Locator, name: str) -> None:
    """Raises `AtlasError` unless the lists of cards, problems and cases can all be read."""
    for kind in REQUIRED:
        require_list(atlas, kind, f"{name} cannot be scored")


def require_list(atlas: Locator, kind: FileKind[Any], failure: str) -> None:
    """Raises `AtlasError` if a file's list cannot be read, so that it is not taken as empty."""
    document = atlas.snapshot.documents.get(kind.file)
    if document and document.has_list:
        return
    for finding in atlas.snapshot.most_urgent(kind.file, len(REQUIRED)):
        if finding.rule is not FILE_MISSING:
            first = atlas.locate(finding)
            raise AtlasError(f"{failure}: {first.position}: {first.message}")
    raise AtlasError(f"{failure}: there is no {kind.file} in {shown_path(atlas.folder)}")

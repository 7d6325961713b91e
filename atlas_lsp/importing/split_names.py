"""Which split a path or a row gives a theorem."""

import os

from atlas_lsp.evidence.splits.held_out import USUAL_SPLITS, is_test, split_name, words_in_name
from atlas_lsp.importing.folders import is_lean
from atlas_lsp.workspace.paths import ancestors, is_within

_MARKS_A_ROOT = ("lakefile.lean", "lakefile.toml", ".git")


def split_in(value: object) -> str | None:
    """The split that a row's value names. Of a list, a test split counts before any other."""
    written = value if isinstance(value, list) else [value]
    # A list in a CSV file is text such as `['test']`.
    names = [split_name(one.strip("[]'\" ")) for one in written if isinstance(one, str)]
    return next(filter(is_test, names), next(filter(None, names), None))


class SplitsOfPaths:
    """The splits that their paths give to the files of one source. All paths are absolute."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._of_folder: dict[str, tuple[str | None, str | None]] = {}

    def of(self, path: str) -> str | None:
        """A file's split: by a folder within the source, else its name, else a folder above."""
        named, folder = _of_file_name(path), os.path.dirname(path)
        if named == "test" and not is_lean(path):
            return named  # As in `dev/test.jsonl`, where the folder is a place to work, no split.
        if folder not in self._of_folder:
            top = folder if path == self._source else self._source
            inside = [one for one in ancestors(folder) if is_within(one, top)]
            self._of_folder[folder] = _nearest(inside), _nearest(_folders_above(top))
        within, above = self._of_folder[folder]
        return within or named or above


def _nearest(folders: list[str]) -> str | None:
    names = (os.path.basename(folder).lower() for folder in folders)
    return next((name for name in names if name in USUAL_SPLITS), None)


def _of_file_name(path: str) -> str | None:
    """A Lean file's name counts only as a whole, since `ratio_test.lean` is about mathematics."""
    stem = os.path.splitext(os.path.basename(path))[0]
    if is_lean(path):
        return stem.lower() if stem.lower() in USUAL_SPLITS else None
    if is_test(stem):
        return "test"
    return next((word for word in words_in_name(stem) if word in USUAL_SPLITS), None)


def _folders_above(top: str) -> list[str]:
    """From a folder up to the root of its project or repository, or else the working folder."""
    chain = list(ancestors(top))
    for height, folder in enumerate(chain):
        if any(os.path.exists(os.path.join(folder, mark)) for mark in _MARKS_A_ROOT):
            return chain[:height]
    # A home folder such as /home/dev names a user.
    ends = os.getcwd(), os.path.expanduser("~")
    return [folder for folder in chain if not any(is_within(end, folder) for end in ends)]

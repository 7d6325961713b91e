"""An atlas as it was at a git revision."""

import io
import os
import posixpath
import re
import shutil

from atlas_lsp.atlas.files import KIND_OF_FILE, MANIFEST, REQUIRED
from atlas_lsp.atlas.linked import Reference, SourceTree, Target
from atlas_lsp.errors import AtlasError
from atlas_lsp.text.file import MAX_BYTES, File, decode, oversized
from atlas_lsp.workspace.git import git
from atlas_lsp.workspace.trees import PASSED_OVER, may_be_source

# A colon between braces, as in HEAD^{/fix: a}, is part of the revision.
_REVISION_AND_FOLDER = re.compile(r"(?s)((?:\{[^}]*+\}|[^:])++):(.*)")
_ANSWER = re.compile(rb"(?P<object>[0-9a-f]+) (?P<type>\w+) (?P<size>\d+)\n|(?P<link>\w+) \d+\n")
_BAD_LINKS = {
    b"symlink": "it is a link that leads out of the repository",
    b"dangling": "it is a link to nothing",
    b"loop": "it is a loop of links",
}


def split_revision(written: str) -> tuple[str, str] | None:
    """The two parts of `REV:FOLDER`. None if that is not its form."""
    found = _REVISION_AND_FOLDER.fullmatch(written)
    return found and (found[1], found[2])


class GitFolder:
    """An atlas's own files in git. `folder` is from the top of the repository, or from here."""

    def __init__(self, revision: str, folder: str) -> None:
        if (top := git(".", "rev-parse", "--show-toplevel")) is None:
            if shutil.which("git") is None:
                raise AtlasError("git is needed to read a revision, and is not on PATH")
            raise AtlasError(
                f"{revision}:{folder} is not a folder, and cannot be read as a revision "
                "because the working folder is not in a git repository"
            )
        tree = git(".", "rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        if tree is None:
            raise AtlasError(f"git knows no revision {revision}")
        self._tree = tree.decode().strip()
        root = self._root = os.path.realpath(os.fsdecode(top.rstrip(b"\r\n")))
        self._sources: dict[str, File | None] = {}
        given = folder.replace(os.sep, "/")
        if posixpath.basename(given) in KIND_OF_FILE:
            given = posixpath.dirname(given)
        # Links are followed as the revision has them, and not as they are on disk today.
        place = os.path.realpath(given) if os.path.isabs(given) else os.path.abspath(given)
        from_here = os.path.relpath(place, root).replace(os.sep, "/")
        is_relative = given.partition("/")[0] in (".", "..") or os.path.isabs(given)
        for self._folder in [from_here] if is_relative else [given, from_here]:
            self._files = {kind.file: self._blob(kind.file) for kind in REQUIRED}
            if any(self._files.values()):
                self.path = os.path.normpath(os.path.join(root, self._folder))
                return
        raise AtlasError(f"no atlas in {folder or '.'} at revision {revision}")

    def read(self, name: str) -> File | None:
        """One of the atlas's files, or None. Its manifest is not read."""
        if name not in self._files and name != MANIFEST.file:
            self._files[name] = self._blob(name)
        return self._files.get(name)

    def follow(self, reference: Reference) -> Target:
        """An empty target for any reference, since no manifest is read from git."""
        return Target(reference.path)

    def source(self, name: str) -> File | None:
        """A file of statements as the revision has it, or None."""
        if name not in self._sources and may_be_source(name):
            self._fetch([name])
        return self._sources.get(name)

    def tree(self, name: str) -> SourceTree:
        """The files of statements that the revision has at or below a path."""
        if self.source(name):
            return SourceTree((name,))
        below = self._in_repository(name)
        top = self._tree if below == "." else f"{self._tree}:{below}"
        listed = name.isprintable() and git(self._root, "ls-tree", "-r", "-z", "--name-only", top)
        names = [
            posixpath.normpath(f"{name}/{one}")
            for one in os.fsdecode(listed or b"").split("\0")
            if may_be_source(one) and PASSED_OVER.isdisjoint(one.split("/"))
        ]
        self._fetch(names)
        return SourceTree(tuple(sorted(names)))

    def is_expected(self, name: str) -> bool:
        """Always false: a revision does not say what its checkout ignored."""
        return False

    def _in_repository(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, name))

    def _fetch(self, names: list[str]) -> None:
        """Reads some sources with one call of git. What is no regular file there is absent."""
        self._sources |= dict.fromkeys(names)
        paths = {name: self._in_repository(name) for name in names if name.isprintable()}
        paths = {name: path for name, path in paths.items() if not path.startswith(("../", "/"))}
        asked = os.fsencode("".join(f"{self._tree}:{path}\n" for path in paths.values()))
        answers = io.BytesIO(
            git(self._root, "cat-file", "--batch", "--follow-symlinks", given=asked) or b""
        )
        for name in paths:
            if found := _ANSWER.fullmatch(answers.readline()):
                data = answers.read(int(found[0].split()[-1]) + 1)[:-1]
                if found["type"] == b"blob":
                    is_large = len(data) > MAX_BYTES
                    self._sources[name] = oversized(len(data)) if is_large else decode(data)

    def _blob(self, name: str) -> File | None:
        path = self._in_repository(name)
        asked = os.fsencode(f"{self._tree}:{path}\n")
        answer = git(".", "cat-file", "--batch-check", "--follow-symlinks", given=asked)
        if not (found := _ANSWER.match(answer or b"")):
            return None
        if found["link"]:
            # If the bad link is the folder and not the file, the file may not exist at all.
            is_own = git(".", "cat-file", "-e", f"{self._tree}:{path}") is not None
            failure = _BAD_LINKS.get(found["link"])
            return File("", failure=failure) if failure and is_own else None
        if int(found["size"]) > MAX_BYTES:
            return oversized(int(found["size"]))
        data = git(".", "cat-file", "blob", found["object"].decode())
        return File("", failure="it is not a regular file") if data is None else decode(data)

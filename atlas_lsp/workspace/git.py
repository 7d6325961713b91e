"""An atlas as it was at a git revision."""

import os
import posixpath
import subprocess

from atlas_lsp.atlas.copies import Reference, Target
from atlas_lsp.atlas.files import REQUIRED
from atlas_lsp.source.file import MAX_BYTES, File, decode, oversized
from atlas_lsp.workspace.errors import AtlasError


def _git(*words: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *words], capture_output=True, stdin=subprocess.DEVNULL)
    except FileNotFoundError:
        raise AtlasError("git is needed to read a revision, and is not on PATH") from None
    return None if done.returncode else done.stdout


class GitFolder:
    """An atlas's three files in git. `folder` is from the top of the repository, or from here."""

    def __init__(self, revision: str, folder: str) -> None:
        if (top := _git("rev-parse", "--show-toplevel")) is None:
            raise AtlasError(f"{revision}:{folder} is no folder, and this is no git repository")
        tree = _git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{tree}}")
        if tree is None:
            raise AtlasError(f"git knows no revision {revision}")
        root = os.fsdecode(top.rstrip(b"\r\n"))
        from_here = os.path.relpath(os.path.realpath(folder or "."), root).replace(os.sep, "/")
        for choice in [from_here] if folder.startswith(".") else [folder, from_here]:
            paths = {
                kind.file: posixpath.normpath(posixpath.join(choice, kind.file))
                for kind in REQUIRED
            }
            files = {name: _blob(f"{tree.decode().strip()}:{path}") for name, path in paths.items()}
            if any(files.values()):
                self._files = files
                self.path = os.path.normpath(os.path.join(root, choice))
                return
        raise AtlasError(f"no atlas in {folder or '.'} at revision {revision}")

    def read(self, name: str) -> File | None:
        """One of the three files, or None."""
        return self._files.get(name)

    def follow(self, reference: Reference) -> Target:
        """An empty target for any reference, since no manifest is read from git."""
        return Target(reference.path)


def _blob(name: str) -> File | None:
    if (size := _git("cat-file", "-s", name)) is None:
        return None
    if int(size) > MAX_BYTES:
        return oversized(int(size))
    data = _git("cat-file", "blob", name)
    return File("", failure="it is not a regular file") if data is None else decode(data)

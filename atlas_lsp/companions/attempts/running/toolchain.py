"""Finds the Lean that a file belongs to, without having elan or Lake build or fetch anything."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from atlas_lsp.errors import AtlasError
from atlas_lsp.text.display import quote
from atlas_lsp.workspace.git import git
from atlas_lsp.workspace.paths import ancestors, shown_path

TESTED_VERSION = "4.33"
_DRIVER = Path(__file__).with_name("AtlasDriver.lean")
_LAKEFILES = ("lakefile.toml", "lakefile.lean")
_OUT_OF_DATE = 3  # The exit status of `lake --no-build`.


class Setup(NamedTuple):
    """What Lake says of a file: its options, or why its imports cannot be used."""

    options: Sequence[tuple[str, Any]] = ()
    fault: str | None = None


class Toolchain:
    """One Lean, with the environment of the Lake project in `folder` if there is one."""

    def __init__(self, folder: str, program: str | None) -> None:
        self.folder = folder
        self.is_project = _is_project(folder)
        self.program = _find(program)
        self.environment = os.environ | _installed_by_elan(self.program, folder)
        self._setups: dict[object, Setup] = {}
        self._driver: Path | None = None
        self._lock = threading.Lock()
        self._about = self._run(self.program, "--version").stdout
        if not self._about.startswith("Lean (version 4"):
            raise AtlasError(
                f"{self.program} is not Lean 4, or does not start: run it with `--version` to see. "
                "Name a Lean 4 with --lean"
            )
        self.version = self._about.split()[2].rstrip(",)")
        if self.is_project:
            self._enter_project()

    def _run(
        self, *words: str, cwd: Path | None = None, env: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            words,
            cwd=cwd or self.folder,
            env=env or self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )

    def _enter_project(self) -> None:
        shown = shown_path(self.folder)
        lake = shutil.which("lake", path=os.path.dirname(self.program)) or shutil.which("lake")
        if not lake:
            raise AtlasError(
                f"{shown} is a Lake project, and there is no `lake` beside {self.program} or on "
                "the path. Install Lean with elan, which brings both"
            )
        self._lake = os.path.abspath(lake)
        if lack := _what_lake_would_fetch(self.folder):
            raise AtlasError(
                f"the Lake project in {shown} is not built: {lack}. Run `lake build` there first"
            )
        done = self._run(self._lake, "env")
        if done.returncode:
            raise AtlasError(
                f"Lake cannot load the project in {shown}. Run `lake build` there, and mend what "
                "it reports"
            )
        pairs = (line.partition("=") for line in done.stdout.splitlines())
        self.environment |= {name: value for name, _, value in pairs if value}

    def setup(self, path: str, imports: str) -> Setup:
        """Asks Lake about a file. Neighbours with the same imports share one answer."""
        if not self.is_project:
            return Setup()
        beside = os.path.dirname(path)
        key = path if beside == self.folder else beside, imports
        with self._lock:
            if key not in self._setups:
                self._setups[key] = self._ask_lake(path)
            return self._setups[key]

    def _ask_lake(self, path: str) -> Setup:
        done = self._run(self._lake, "setup-file", path, "--no-build", "--no-cache")
        if done.returncode:
            what = "are not built" if done.returncode == _OUT_OF_DATE else "cannot be found"
            return Setup(fault=f"its imports {what}: run `lake build` in its project")
        return Setup(list(json.loads(done.stdout.splitlines()[-1]).get("options", {}).items()))

    def driver(self, tidy: ExitStack) -> tuple[list[str], dict[str, str]]:
        """The command and environment of the driver. It is compiled once for each Lean."""
        with self._lock:
            self._driver = self._driver or self._compiled(tidy)
        return self._command(self._driver)

    def _command(self, folder: Path) -> tuple[list[str], dict[str, str]]:
        path = os.pathsep.join(filter(None, [self.environment.get("LEAN_PATH"), str(folder)]))
        words = [self.program, "--run", str(folder / "Main.lean")]
        return words, self.environment | {"LEAN_PATH": path}

    def _compiled(self, tidy: ExitStack) -> Path:
        forms = _forms_of_driver()
        digest = hashlib.sha256(repr((forms, self._about)).encode()).hexdigest()[:16]
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        kept = Path(home, "atlas-lsp", f"driver-{digest}").absolute()
        if all(os.path.isfile(kept / name) for name in ("Main.lean", "AtlasDriver.olean")):
            return kept
        for source, main in forms:
            try:
                kept.parent.mkdir(parents=True, exist_ok=True)
                draft = Path(tempfile.mkdtemp(dir=kept.parent))
            except OSError:
                draft = Path(tempfile.mkdtemp())
            tidy.callback(shutil.rmtree, draft, ignore_errors=True)
            (draft / _DRIVER.name).write_bytes(source.encode())
            (draft / "Main.lean").write_text(main)
            if self._builds(draft):
                try:
                    return draft.rename(kept)
                except OSError:  # There is no cache, or another run has just filled it.
                    return draft
        raise AtlasError(
            f"the program that tries the scripts does not compile under Lean {self.version}. "
            f"It was tested with Lean {TESTED_VERSION}: use that, or report what "
            f"`lean {_DRIVER}` says"
        )

    def _builds(self, folder: Path) -> bool:
        """Whether the driver in a folder compiles, and then runs to the end of an empty input."""
        if self._run(self.program, "-o", "AtlasDriver.olean", _DRIVER.name, cwd=folder).returncode:
            return False
        words, environment = self._command(folder)
        return not self._run(*words, env=environment).returncode


def _forms_of_driver() -> list[tuple[str, str]]:
    """The driver and the file that starts it: as a module, and for a Lean that has no modules."""
    source = _DRIVER.read_text(encoding="utf-8")
    plain = re.sub(r"(?m)^(?:module\n|prelude\n|public )", "", source)
    return [(source, "module\nprelude\nmeta import AtlasDriver\n"), (plain, "import AtlasDriver\n")]


def project_above(*folders: str) -> str | None:
    """The nearest folder with a lakefile, at or above the first of these that has one."""
    above = (one for folder in folders for one in ancestors(os.path.abspath(folder)))
    return next(filter(_is_project, above), None)


def toolchain_above(folder: str) -> str | None:
    """The nearest folder with a `lean-toolchain`."""
    return next((one for one in ancestors(folder) if Path(one, "lean-toolchain").is_file()), None)


def _is_project(folder: str) -> bool:
    return any(Path(folder, name).is_file() for name in _LAKEFILES)


def _find(program: str | None) -> str:
    if found := shutil.which(program or "lean"):
        return os.path.abspath(found)
    if program:
        raise AtlasError(f"--lean names {quote(program)}, which is no program. Give Lean's path")
    raise AtlasError(
        "there is no `lean` on the path, and this command needs Lean 4. Install it "
        "(https://lean-lang.org/install), or name it with --lean"
    )


def _installed_by_elan(program: str, folder: str) -> dict[str, str]:
    """The variable that pins elan to an installed toolchain. There is none if `lean` is real."""
    elan = shutil.which("elan", path=os.path.dirname(program))
    if not elan:
        return {}
    listed = subprocess.run(
        [elan, "toolchain", "list"], capture_output=True, text=True, check=False
    ).stdout.splitlines()
    installed = [line.split()[0] for line in listed if line.strip()]
    wanted = os.environ.get("ELAN_TOOLCHAIN")
    if not wanted and (above := toolchain_above(folder)):
        wanted = Path(above, "lean-toolchain").read_text("utf-8-sig", "replace").strip()
    wanted = wanted or next((line.split()[0] for line in listed if "default" in line), "stable")
    for name in installed:
        if _release(name) == _release(wanted):
            return {"ELAN_TOOLCHAIN": name}
    raise AtlasError(
        f"{shown_path(folder)} needs the toolchain {quote(wanted)}, which elan would have to "
        "fetch. Install it with `elan toolchain install`, or name a Lean with --lean"
    )


def _release(toolchain: str) -> str:
    """A toolchain's name, without the parts that elan fills in."""
    for prefix in "leanprover/lean4:", "leanprover/lean4-nightly:", "v":
        toolchain = toolchain.removeprefix(prefix)
    return toolchain


def _what_lake_would_fetch(folder: str) -> str | None:
    """What a project lacks, if anything. Even `lake env` would write or clone it."""
    try:
        manifest = json.loads(Path(folder, "lake-manifest.json").read_bytes())
        for package in manifest["packages"]:
            if package["type"] == "git":
                name = package["name"].replace("«", "").replace("»", "")
                place = os.path.join(folder, manifest.get("packagesDir") or ".lake/packages", name)
                head = git(place, "rev-parse", "HEAD") if os.path.isdir(place) else None
                if (head or b"").decode().strip() != package["rev"]:
                    return f"the package {quote(name)} is absent, or is not at its revision"
    except FileNotFoundError:
        return "it has no lake-manifest.json"
    except (ValueError, LookupError, TypeError, AttributeError):
        return "its lake-manifest.json cannot be read"
    return None

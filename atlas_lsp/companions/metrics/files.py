"""Finds a run's folders and reads its files, gzipped or not. Any failure is a `LogError`."""

import gzip
import json
import math
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from atlas_lsp.text.file import MAX_BYTES
from atlas_lsp.text.values import Json

_VARIANT_FILE = re.compile(
    r"(?P<variant>[^.].*)_(?:(?:mcts_tree|history|comparison)\.json|mcts_trace\.jsonl"
    r"|(?<!_search_trace_)graph\.json)"  # That is an external prover's second graph of a variant.
)
_THEOREM_FILES = ("ged_matrix.json", "basin_analysis.json")
_OTHER_LOGS = ("goal_cache.json", "run_config.json", "run_status.json", "summary.json")
_PROVIDER_PREFIX = "provider="
NUMBER_LIMIT = 1e15  # A longer whole number may not fit a float, and nor may a sum of them.
_TYPE_NAMES: dict[type, str] = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "true or false",
}

_T = TypeVar("_T")


class LogError(Exception):
    """Says which file or folder of a run cannot be used, and why."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)  # With both, it can be unpickled from a worker process.
        self.path = path
        self.cause = cause


class Run(NamedTuple):
    """The logs of one provider: a folder that has a folder for each theorem."""

    folder: str
    provider: str | None  # As its folder names it.

    @property
    def folders(self) -> list[str]:
        """Where its run-wide files are: beside a provider's folder, and then in its own."""
        return [os.path.dirname(self.folder), self.folder] if self.provider else [self.folder]


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise LogError(folder, f"it cannot be listed: {error.strerror}") from None


def _subfolders(folder: str) -> list[str]:
    return [name for name in _names_in(folder) if os.path.isdir(os.path.join(folder, name))]


def _provider_of(folder: str) -> str | None:
    name = os.path.basename(folder)
    return name.removeprefix(_PROVIDER_PREFIX) if name.startswith(_PROVIDER_PREFIX) else None


def runs_in(folder: str) -> list[Run]:
    """A run for each `provider=NAME` subfolder, or else the folder itself as the only run."""
    named = [name for name in _subfolders(folder) if name.startswith(_PROVIDER_PREFIX)]
    folders = [os.path.join(folder, name) for name in named] or [os.path.abspath(folder)]
    return [Run(path, _provider_of(path)) for path in folders]


def variants_in(folder: str) -> list[str]:
    """The sorted names of the variants that have a log in a theorem's folder."""
    matches = (_VARIANT_FILE.fullmatch(name.removesuffix(".gz")) for name in _names_in(folder))
    return sorted({match["variant"] for match in matches if match})


def theorems_in(run: Run) -> list[str]:
    """The sorted names of the run's subfolders that hold logs."""

    def holds_logs(folder: str) -> bool:
        try:
            return bool(variants_in(folder)) or any(find(folder, name) for name in _THEOREM_FILES)
        except LogError:
            return True  # Reading it will fail too, and then it is reported.

    return [name for name in _subfolders(run.folder) if holds_logs(os.path.join(run.folder, name))]


def log_files(runs: list[Run], theorems: list[tuple[Run, str]]) -> Iterator[str]:
    """The path of every log of these runs and of their theorems, gzipped or not."""
    folders = [folder for run in runs for folder in run.folders]
    for folder in folders + [os.path.join(run.folder, name) for run, name in theorems]:
        with suppress(LogError):  # Reading it will fail too, and then it is reported.
            for name in _names_in(folder):
                plain = name.removesuffix(".gz")
                if plain in (*_THEOREM_FILES, *_OTHER_LOGS) or _VARIANT_FILE.fullmatch(plain):
                    yield os.path.join(folder, name)


def find(folder: str, name: str) -> str | None:
    """The path of the log of this name, if there is one. A gzipped file wins over a plain one."""
    plain = os.path.join(folder, name)
    for path in f"{plain}.gz", plain:
        if os.path.lexists(path):
            return path
    return None


def read_bytes(path: str) -> bytes:
    """A log's content, unzipped if its name ends in `.gz`."""
    if not os.path.isfile(path):
        raise LogError(path, "it is not a regular file")
    try:
        with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            data = bytearray()
            # In chunks, since a small gzip file can expand past any memory.
            while len(data) <= MAX_BYTES and (chunk := file.read(1 << 20)):
                data += chunk
    except EOFError:
        raise LogError(path, "the gzip stream is truncated") from None
    except (gzip.BadGzipFile, zlib.error):
        raise LogError(path, "it is not valid gzip") from None
    except OSError as error:
        raise LogError(path, f"it cannot be read: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise LogError(path, f"it expands past the limit of {MAX_BYTES >> 20} MiB")
    return bytes(data)


def _finite(written: str) -> float | None:
    return number if math.isfinite(number := float(written)) else None


def read_log(folder: str, name: str) -> "LogObject | None":
    """The JSON object in the log of this name, if there is one. NaN and infinity read as null."""
    if (path := find(folder, name)) is None:
        return None
    try:
        value = json.loads(read_bytes(path), parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise LogError(path, f"it is not JSON at line {error.lineno}: {cause}") from None
    except UnicodeError:
        raise LogError(path, "it is not UTF-8") from None
    except (ValueError, RecursionError):
        raise LogError(path, "it nests too deeply, or has a huge number") from None
    if not isinstance(value, dict):
        raise LogError(path, "it is not a JSON object")
    return LogObject(path, value)


class LogObject(NamedTuple):
    """An object in a log. A field of the wrong type raises a `LogError` that names the field."""

    path: str
    fields: Json

    def get(self, key: str) -> Any:
        """The value under `key`, of whatever type, or None."""
        return self.fields.get(key)

    def require(self, value: object, expected: type[_T], what: str) -> _T:
        """`value`, which must be of the `expected` type. The error calls it `what`."""
        if not isinstance(value, expected):
            raise LogError(self.path, f"{what} must be {_TYPE_NAMES[expected]}")
        return value

    def string(self, key: str, what: str = "") -> str:
        """The string under `key`, which must be there."""
        return self.require(self.fields.get(key), str, what or key)

    def optional(self, key: str, expected: type[_T], what: str = "") -> _T | None:
        """The value of the `expected` type under `key`, or None if it is absent or null."""
        value = self.fields.get(key)
        return None if value is None else self.require(value, expected, what or key)

    def list_of(self, key: str, expected: type[_T], what: str = "") -> list[_T]:
        """The list under `key`, or an empty one if it is absent or null."""
        items = self.optional(key, list, what) or []
        return [self.require(item, expected, f"each item of {what or key}") for item in items]

    def part(self, key: str) -> "LogObject":
        """The object under `key`, or an empty one if it is absent or null."""
        return LogObject(self.path, self.optional(key, dict) or {})

    def parts(self, key: str) -> list["LogObject"]:
        """The objects in the list under `key`."""
        return [LogObject(self.path, one) for one in self.list_of(key, dict)]

    def named_parts(self, key: str) -> Iterator[tuple[str, "LogObject"]]:
        """The objects in the object under `key`, each with its own key."""
        for name, one in self.part(key).fields.items():
            yield name, LogObject(self.path, self.require(one, dict, f"each value of {key}"))

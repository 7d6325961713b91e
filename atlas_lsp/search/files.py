"""Finds a run's folders and reads its files, gzipped or not."""

import gzip
import json
import os
import re
import zlib
from typing import Any, NamedTuple

from atlas_lsp.moves.openings import LogError
from atlas_lsp.source.file import MAX_BYTES
from atlas_lsp.source.values import Json

_OF_VARIANT = re.compile(
    r"([^.].*)_(?:mcts_tree\.json|graph\.json|history\.json|mcts_trace\.jsonl)"
)
_OF_THEOREM = ("ged_matrix.json", "basin_analysis.json")
_PROVIDER = "provider="


class Run(NamedTuple):
    folder: str
    provider: str | None  # As its folder names it.


def _listing(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError as error:
        raise LogError(folder, f"it cannot be listed: {error.strerror}") from None


def _subfolders(folder: str) -> list[str]:
    return [name for name in _listing(folder) if os.path.isdir(os.path.join(folder, name))]


def runs_in(folder: str) -> list[Run]:
    named = [name for name in _subfolders(folder) if name.startswith(_PROVIDER)]
    runs = [Run(os.path.join(folder, name), name.removeprefix(_PROVIDER)) for name in named]
    whole = os.path.abspath(folder)
    own = os.path.basename(whole)
    return runs or [Run(whole, own.removeprefix(_PROVIDER) if own.startswith(_PROVIDER) else None)]


def variants_in(folder: str) -> list[str]:
    found = (_OF_VARIANT.fullmatch(name.removesuffix(".gz")) for name in _listing(folder))
    return sorted({match[1] for match in found if match})


def theorems_in(run: Run) -> list[str]:
    def holds_logs(folder: str) -> bool:
        try:
            return bool(variants_in(folder)) or any(find(folder, name) for name in _OF_THEOREM)
        except LogError:
            return True  # So that it is reported.

    return [name for name in _subfolders(run.folder) if holds_logs(os.path.join(run.folder, name))]


def find(folder: str, name: str) -> str | None:
    """The gzipped file if there is one, or else the plain one."""
    path = os.path.join(folder, name)
    return next(filter(os.path.lexists, (f"{path}.gz", path)), None)


def read_bytes(path: str) -> bytes:
    if not os.path.isfile(path):
        raise LogError(path, "it is not a regular file")
    try:
        with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as file:
            data = bytearray()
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


def read_object(path: str) -> Json:
    try:
        value = json.loads(read_bytes(path), parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise LogError(path, f"it is not JSON at line {error.lineno}: {cause}") from None
    except UnicodeError:
        raise LogError(path, "it is not UTF-8") from None
    except (ValueError, RecursionError):
        raise LogError(path, "it nests too deeply, or has a huge number") from None
    if not isinstance(value, dict):
        raise LogError(path, "it is not a JSON object")
    return value


class Shape:
    """Takes fields from one file's JSON, naming the field that has the wrong type."""

    _NAMES: tuple[tuple[type, str], ...] = (
        (dict, "an object"),
        (list, "a list"),
        (str, "a string"),
    )

    def __init__(self, path: str) -> None:
        self.path = path

    def check(self, value: Any, kind: type, what: str) -> Any:
        if not isinstance(value, kind):
            raise LogError(self.path, f"{what} must be {dict(self._NAMES)[kind]}")
        return value

    def text(self, holder: Json, key: str) -> str:
        return str(self.check(holder.get(key), str, key))

    def mapping(self, holder: Json, key: str) -> Json:
        """Empty if it is absent or null."""
        return {} if holder.get(key) is None else dict(self.check(holder[key], dict, key))

    def items(self, holder: Json, key: str, kind: type = dict) -> list[Any]:
        listed = [] if holder.get(key) is None else self.check(holder[key], list, key)
        return [self.check(item, kind, f"each of {key}") for item in listed]

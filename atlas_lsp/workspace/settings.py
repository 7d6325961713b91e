"""The settings and the leak policy that apply to an atlas."""

import json
import os
import re
from functools import lru_cache
from types import UnionType
from typing import NamedTuple, cast

from atlas_lsp.atlas.files import KIND_OF_FILE
from atlas_lsp.atlas.spelling import closest
from atlas_lsp.engine.context import Settings
from atlas_lsp.engine.findings import RULES, Severity
from atlas_lsp.errors import AtlasError
from atlas_lsp.evidence.leaks.policy import ForbiddenToken, Policy
from atlas_lsp.text import faults
from atlas_lsp.text.display import quote, series
from atlas_lsp.text.file import File
from atlas_lsp.text.keys import plain_spelling
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.disk import Stamp, stamp_of
from atlas_lsp.workspace.git import git, git_folder, left_out
from atlas_lsp.workspace.inputs import Recorder
from atlas_lsp.workspace.paths import ancestors, is_within, repository_of, shown_path
from atlas_lsp.workspace.patterns import Matcher, matcher

SETTINGS_FILES = ("atlas-lsp.toml", "pyproject.toml")
POLICY_FILE = os.path.join("core", "private_state_forbidden_classes.json")

_OUR_TABLE = r"""(?m)^[\[ \t]*(tool\.)?["']?atlas-lsp["']?\s*[\].=]"""

BUILT_IN_POLICY = Policy()
_PAST_A_LIMIT = "is nested too deeply, or has a huge number"
_FRACTION = "a fraction from 0 to 1, such as 0.05"
_FORMS: dict[str, tuple[type | UnionType, str]] = {
    "attempts": (str, "a path"),
    "exclude": (list, "a list of patterns"),
    "forbidden_keys": (list, "a list of keys"),
    "ignore": (list, "a list of advice codes"),
    "max_miss_rate": (int | float, _FRACTION),
    "max_tie_rate": (int | float, _FRACTION),
    "policy": (str, "a path"),
    "search_run": (str, "a path"),
    "strict": (bool, "true or false"),
}


class SettingsError(AtlasError):
    """The settings are broken. No check runs, since the leak scan could be weaker than intended."""

    def __init__(self, path: str, cause: str, line: int = 1) -> None:
        super().__init__(f"{shown_path(path)}:{line}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line


class _Config(NamedTuple):
    path: str
    text: str
    values: Json
    excluded: Matcher


def settings_for(folder: str, recorder: Recorder) -> Settings:
    """The settings of the atlas in a folder. Raises `SettingsError` if they are broken."""
    config = next(filter(None, (_config_in(above, recorder) for above in ancestors(folder))), None)
    values = config.values if config else {}
    policy = BUILT_IN_POLICY
    if config and "policy" in values:
        path = os.path.normpath(os.path.join(os.path.dirname(config.path), values["policy"]))
        if (file := recorder.saved(path)) is None or os.path.isdir(path):
            cause = f"the policy file {quote(values['policy'])} does not exist. Correct the path"
            raise SettingsError(config.path, cause, _line_of("policy", config.text))
        policy = _policy(path, file)
    else:
        for above in ancestors(folder):
            if file := recorder.saved(path := os.path.join(above, POLICY_FILE)):
                policy = _policy(path, file)
                break
    _require_checked_out(folder, recorder)
    run, attempts = (
        os.path.join(os.path.dirname(config.path), written) if config and written else None
        for written in map(values.get, ("search_run", "attempts"))
    )
    if attempts:
        recorder.watch(attempts := os.path.normpath(attempts))
    ignored, strict = frozenset(values.get("ignore", ())), values.get("strict", False)
    keys = frozenset(map(plain_spelling, values.get("forbidden_keys", ())))
    miss_rate, tie_rate = map(values.get, ("max_miss_rate", "max_tie_rate"))
    return Settings(policy, ignored, strict, run, keys, miss_rate, tie_rate, attempts)


def is_excluded(folder: str, recorder: Recorder, top: str | None = None) -> bool:
    """Whether `exclude` hides a folder from a search that starts at `top`, or at the repository.

    The settings that apply in `top` count, and so do all settings between `top` and the folder.
    Broken settings exclude nothing.
    """
    if top and is_within(top, folder):
        return False  # It was named outright.
    top = top or repository_of(folder)
    for above in ancestors(folder):
        try:
            config = _config_in(above, recorder)
        except SettingsError:
            config = _Config(above, "", {}, matcher([]))
        if config is None:
            continue
        relative = os.path.relpath(folder, above)
        if relative != "." and config.excluded(relative + "/"):
            return True
        if top and is_within(top, above):
            break
    return False


def _require_checked_out(folder: str, recorder: Recorder) -> None:
    """Raises `SettingsError` if a file was found absent only because the checkout is sparse."""
    names = {*KIND_OF_FILE, *SETTINGS_FILES, os.path.basename(POLICY_FILE)}
    for top in ancestors(folder):
        own = git_folder(top)
        if not os.path.exists(os.path.join(own, "info", "sparse-checkout")):
            continue
        absent = [path for path in recorder.absent() if os.path.basename(path) in names]
        recorder.exists(index := os.path.join(own, "index"))
        paths = tuple(path for path in absent if is_within(path, top))
        for path in _left_out(top, paths, stamp_of(index)) if paths else ():
            cause = "git tracks this file, but the sparse checkout leaves it out"
            raise SettingsError(path, f"{cause}; add it with `git sparse-checkout add`")


@lru_cache(maxsize=1024)
def _left_out(top: str, paths: tuple[str, ...], _index: Stamp) -> list[str]:
    def matters(path: str) -> bool:
        if os.path.basename(path) != "pyproject.toml":
            return True
        stored = git(top, "show", f":{os.path.relpath(path, top).replace(os.sep, '/')}")
        return stored is None or bool(re.search(_OUR_TABLE, os.fsdecode(stored)))

    return list(filter(matters, left_out(top, paths)))


def _config_in(folder: str, recorder: Recorder) -> _Config | None:
    for name in SETTINGS_FILES:
        path = os.path.join(folder, name)
        if (file := recorder.saved(path)) and (config := _config(path, file)):
            return config
    return None


@lru_cache(maxsize=64)
def _config(path: str, file: File) -> _Config | None:
    """The settings in a file, checked. None for a pyproject.toml with no table of ours."""
    is_pyproject = os.path.basename(path) == "pyproject.toml"
    if is_pyproject and not re.search(_OUR_TABLE, file.text):
        return None
    if file.failure:
        raise SettingsError(path, f"the settings cannot be read: {file.failure}")
    import tomllib

    try:
        values = tomllib.loads(file.text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise SettingsError(path, f"not valid TOML: {error}", int(line[1]) if line else 1) from None
    except (ValueError, RecursionError):
        raise SettingsError(path, f"the settings file {_PAST_A_LIMIT}") from None
    if is_pyproject:
        tools = values.get("tool")
        if not isinstance(tools, dict) or "atlas-lsp" not in tools:
            return None
        values = tools["atlas-lsp"]
    if not isinstance(values, dict):
        raise SettingsError(path, "tool.atlas-lsp must be a table")
    for key, value in values.items():
        if cause := _objection(key, value):
            raise SettingsError(path, cause, _line_of(key, file.text))
    return _Config(path, file.text, values, matcher(values.get("exclude", [])))


def _objection(key: str, value: object) -> str | None:
    """What is wrong with one setting, if anything is."""
    if key not in _FORMS:
        near = closest(key.lower(), _FORMS)
        hint = f'Did you mean "{near}"?' if near else f"The settings are {series([*_FORMS])}."
        return f"unknown setting {quote(key)}. {hint}"
    wanted_type, form = _FORMS[key]
    items = value if isinstance(value, list) else []
    if not isinstance(value, wanted_type) or not all(isinstance(item, str) for item in items):
        return f"{key} must be {form}"
    if form == "a path" and "\0" in cast(str, value):
        return f"{key} must be {form}"
    if form == _FRACTION and (isinstance(value, bool) or not 0 <= cast(float, value) <= 1):
        return f"{key} must be {form}"
    if key == "forbidden_keys" and not all(map(plain_spelling, items)):
        return "forbidden_keys lists a key that is blank"
    for code in items if key == "ignore" else ():
        if code not in RULES:
            near_code = closest(code.upper(), RULES)
            hint = f'Did you mean "{near_code}"?' if near_code else "See `atlas-lsp rule`."
            return f"ignore lists {quote(code)}, which is not a rule's code. {hint}"
        if RULES[code].severity is Severity.error:
            return f"ignore lists {code}, but an error cannot be switched off. Remove it"
    return None


def _line_of(key: str, text: str) -> int:
    start = max(0, text.find("tool.atlas-lsp"))
    found = re.compile(rf"""^[ \t\[]*["']?{re.escape(key)}\b""", re.M).search(text, start)
    return text.count("\n", 0, found.start() if found else start) + 1


@lru_cache(maxsize=64)
def _policy(path: str, file: File) -> Policy:
    if file.failure:
        raise SettingsError(path, f"the policy cannot be read: {file.failure}")
    try:
        policy = json.loads(file.text)
    except json.JSONDecodeError as error:
        cause = faults.file_cause(file.text) or error.msg
        raise SettingsError(path, f"the policy is not JSON: {cause}", error.lineno) from None
    except (ValueError, RecursionError):
        raise SettingsError(path, f"the policy {_PAST_A_LIMIT}") from None

    def objects(holder: object, key: str, where: str) -> list[Json]:
        found = holder.get(key) if isinstance(holder, dict) else None
        if not isinstance(found, list) or not all(isinstance(item, dict) for item in found):
            raise SettingsError(path, f"the policy's {where}/{key} must be a list of objects")
        return found

    tokens = []
    for i, group in enumerate(objects(policy, "classes", "")):
        for j, term in enumerate(objects(group, "terms", f"/classes/{i}")):
            text = term.get("token")
            if not isinstance(text, str) or not text.strip():
                where = f"/classes/{i}/terms/{j}/token"
                raise SettingsError(
                    path, f"the policy's {where} must be a string that is not blank"
                )
            names = group.get("class_id", f"class {i + 1}"), term.get("term_id", f"term {j + 1}")
            remediation = str(group.get("remediation") or "")
            tokens.append(ForbiddenToken(text, str(names[0]), str(names[1]), remediation))
    return Policy(tokens, path)

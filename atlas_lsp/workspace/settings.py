"""The settings and the leak policy that apply to an atlas."""

import json
import os
import re
from functools import lru_cache
from typing import Any, NamedTuple

from atlas_lsp.analysis.folder import Settings
from atlas_lsp.atlas.policy import Policy, Token
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.rules.base import RULES, Severity
from atlas_lsp.source.display import quote, series
from atlas_lsp.source.file import File
from atlas_lsp.workspace.discovery import Verdict, ancestors, matcher
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.errors import AtlasError

SETTINGS_FILES = ("atlas-lsp.toml", "pyproject.toml")
POLICY_FILE = os.path.join("core", "private_state_forbidden_classes.json")

_BUILT_IN = Policy()
_FORMS = {
    "exclude": (list, "a list of patterns"),
    "ignore": (list, "a list of advice codes"),
    "policy": (str, "a path"),
    "search_run": (str, "a path"),
    "strict": (bool, "true or false"),
}


class SettingsError(AtlasError):
    """Nothing is checked under broken settings: the scan might be weaker than was asked for."""

    def __init__(self, path: str, cause: str, line: int = 1) -> None:
        cause = _BUILT_IN.mask(cause)
        super().__init__(f"{shown_path(path)}:{line}: {cause}")
        self.path = path
        self.cause = cause
        self.line = line


class _Config(NamedTuple):
    path: str
    text: str
    values: dict[str, Any]
    excluded: Verdict | None


def shown_path(path: str) -> str:
    """Relative to the working folder, with forward slashes."""
    try:
        return os.path.relpath(path).replace(os.sep, "/")
    except (ValueError, OSError):  # On another drive, or the working folder is gone.
        return path.replace(os.sep, "/")


def settings_for(folder: str, disk: Disk) -> Settings:
    config = _nearest(folder, disk)
    values = config.values if config else {}
    policy = _BUILT_IN
    if config and "policy" in values:
        path = os.path.normpath(os.path.join(os.path.dirname(config.path), values["policy"]))
        if (file := disk.read(path)) is None or os.path.isdir(path):
            cause = f"the policy file {quote(values['policy'])} does not exist"
            raise SettingsError(config.path, cause, _line_of("policy", config.text))
        policy = _policy(path, file)
    else:
        for above in ancestors(folder):
            if file := disk.read(path := os.path.join(above, POLICY_FILE)):
                policy = _policy(path, file)
                break
    run = values.get("search_run")
    run = os.path.join(os.path.dirname(config.path), run) if config and run else None
    return Settings(policy, frozenset(values.get("ignore", ())), values.get("strict", False), run)


def is_excluded(folder: str, disk: Disk) -> bool:
    config = _nearest(folder, disk)
    if config is None or config.excluded is None:
        return False
    relative = os.path.relpath(folder, os.path.dirname(config.path))
    return relative != "." and bool(config.excluded(relative + "/"))


def _nearest(folder: str, disk: Disk) -> _Config | None:
    for above in ancestors(folder):
        for name in SETTINGS_FILES:
            path = os.path.join(above, name)
            if (file := disk.read(path)) and (config := _config(path, file)):
                return config
    return None


@lru_cache(maxsize=64)
def _config(path: str, file: File) -> _Config | None:
    shared = os.path.basename(path) == "pyproject.toml"
    if shared and not re.search(
        r"""^[\[ \t]*(tool\.)?["']?atlas-lsp["']?\s*[\].=]""", file.text, re.M
    ):
        return None
    if file.failure:
        raise SettingsError(path, f"the settings cannot be read: {file.failure}")
    import tomllib

    try:
        values = tomllib.loads(file.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise SettingsError(path, f"not valid TOML: {error}", int(line[1]) if line else 1) from None
    if shared:
        tools = values.get("tool")
        if not isinstance(tools, dict) or "atlas-lsp" not in tools:
            return None
        values = tools["atlas-lsp"]
    if not isinstance(values, dict):
        raise SettingsError(path, "tool.atlas-lsp must be a table")
    for key, value in values.items():
        if cause := _objection(key, value):
            raise SettingsError(path, cause, _line_of(key, file.text))
    return _Config(
        path, file.text, values, matcher(values["exclude"]) if "exclude" in values else None
    )


def _objection(key: str, value: object) -> str | None:
    if key not in _FORMS:
        import difflib

        near = difflib.get_close_matches(key.lower(), _FORMS, n=1)
        hint = f'Did you mean "{near[0]}"?' if near else f"The settings are {series([*_FORMS])}."
        return f"unknown setting {quote(key)}. {hint}"
    kind, form = _FORMS[key]
    items = value if isinstance(value, list) else []
    if not isinstance(value, kind) or not all(isinstance(item, str) for item in items):
        return f"{key} must be {form}"
    for code in items if key == "ignore" else ():
        if code not in RULES:
            near_code = Speller(RULES).nearest(code)
            hint = f'Did you mean "{near_code}"?' if near_code else "See `atlas-lsp rule`."
            return f"ignore lists {quote(code)}, which is no rule. {hint}"
        if RULES[code].severity is Severity.error:
            return f"ignore lists {code}, but an error cannot be switched off"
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
        raise SettingsError(path, f"the policy is not JSON: {error.msg}", error.lineno) from None
    except (ValueError, RecursionError):
        raise SettingsError(path, "the policy is nested too deeply, or has a huge number") from None

    def objects(holder: object, key: str, where: str) -> list[dict[str, Any]]:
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
            tokens.append(
                Token(text, str(names[0]), str(names[1]), str(group.get("remediation") or ""))
            )
    return Policy(tokens)

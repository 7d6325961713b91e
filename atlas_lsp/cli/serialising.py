"""The one serialiser: an operation's result as the JSON that its command prints."""

import json
from typing import Any

from atlas_lsp.text.values import Json


def fields_of(result: Any) -> Json:
    """A dataclass as an object. Unlike `dataclasses.asdict`, it copies nothing."""
    return {name: getattr(result, name) for name in result.__dataclass_fields__}


_encode = json.JSONEncoder(check_circular=False, default=fields_of).encode


def as_json(result: object, *, on_one_line: bool = False) -> str:
    """A result with its format's version, and with a line for each row of a top-level list."""
    members = {"version": 1} | (result if isinstance(result, dict) else fields_of(result))
    if on_one_line:
        return _encode(members) + "\n"

    def member(key: str, value: object) -> str:
        if isinstance(value, tuple | list) and value and not isinstance(value[0], str):
            return f'"{key}": [\n  ' + ",\n  ".join(map(_encode, value)) + "\n]"
        return f'"{key}": {_encode(value)}'

    return "{" + ", ".join(member(*pair) for pair in members.items()) + "}\n"

"""Decoded JSON values, and reading them where no schema has vouched for their shape."""

import re
from typing import Any

Json = dict[str, Any]

_WHOLE = re.compile(r"\s*([-+]?[0-9]{1,18})(?:\.0*)?\s*")


def whole_number(value: object) -> int | None:
    """The whole number that a value stands for: 14 for `14`, `14.0` and `"14"`.

    None for anything else, such as `14.9` and `true`.
    """
    if type(value) is int:
        return value
    if type(value) is float:
        return int(value) if value.is_integer() else None
    return int(found[1]) if type(value) is str and (found := _WHOLE.fullmatch(value)) else None


def is_blank(value: object) -> bool:
    """Whether a value says nothing: it is null, or a string of white space."""
    return value is None or (isinstance(value, str) and not value.strip())


def strings_in(value: object) -> list[str]:
    """The strings in a list. Anything that is not a list has none."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def objects_in(holder: object, key: str) -> list[tuple[int, Json]]:
    """The objects in the list at `holder[key]`, each with its index there."""
    items = holder.get(key) if isinstance(holder, dict) else None
    indexed = enumerate(items if isinstance(items, list) else ())
    return [(index, item) for index, item in indexed if isinstance(item, dict)]

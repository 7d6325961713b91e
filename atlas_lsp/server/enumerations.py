"""Accepts enumeration values that lsprotocol does not know, as the LSP specification asks.

Such a value stays the number or string that it was. It equals no member, so it is ignored, and it
goes back unchanged in whatever is echoed.
"""

from enum import Enum
from typing import Any

from lsprotocol import types
from pygls.protocol import default_converter


def tolerant_converter() -> Any:
    """pygls's converter between JSON and lsprotocol's types, with every enumeration open."""
    converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in types.ALL_TYPES_MAP.values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, _member_or_value)
            converter.register_unstructure_hook(kind, plain)
    return converter


def plain(value: object) -> object:
    """The number or string of an enumeration's value, whether it is known or not."""
    return value.value if isinstance(value, Enum) else value


def _member_or_value(value: object, kind: type[Enum]) -> object:
    try:
        return kind(value)
    except ValueError:
        if isinstance(value, int | str):
            return value
        raise

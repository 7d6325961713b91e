"""Users' text, made safe to show."""

import json
from collections.abc import Iterable
from functools import lru_cache

ELLIPSIS = "…"
_LONGEST = 120


def printable(text: str) -> str:
    """Controls, lone surrogates and invisible characters written as JSON escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    return "\\u007f" if char == "\x7f" else json.dumps(char)[1:-1]


def shorten(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[:longest] + ELLIPSIS


@lru_cache(maxsize=4096)  # Thousands of messages name the same few cards.
def quote(text: str) -> str:
    return f'"{printable(shorten(text))}"'


def describe(value: object) -> str:
    """A scalar as JSON spells it. A container is only named, since it might hold a leak."""
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "a list"
    return shorten(json.dumps(value), 30)


def listing(items: Iterable[str], most: int = 6) -> str:
    """`a, b and 3 more`, from items that are already safe to show."""
    every = list(items)
    if len(every) > most:
        return f"{', '.join(every[:most])} and {len(every) - most:,} more"
    return ", ".join(every)


def series(items: list[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else items[0]


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

"""Users' text, made safe to show."""

import json
from collections.abc import Iterable
from functools import lru_cache

ELLIPSIS = "…"
_LONGEST = 120


def printable(text: str) -> str:
    """The text, with controls, lone surrogates and invisible characters as JSON escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    return "\\u007f" if char == "\x7f" else json.dumps(char)[1:-1]


def shorten(text: str, longest: int = _LONGEST) -> str:
    """The text, cut after `longest` characters with an ellipsis to show it."""
    return text if len(text) <= longest else text[:longest] + ELLIPSIS


@lru_cache(maxsize=4096)  # Thousands of messages name the same few cards.
def quote(text: str) -> str:
    """A user's text for a message: shortened, printable and in double quotes."""
    return f'"{printable(shorten(text))}"'


def describe(value: object) -> str:
    """A value for a message. A container is only named, since it might hold a leak."""
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return "a list"
    return shorten(json.dumps(value), 30)


def listing(items: Iterable[str], most: int = 6) -> str:
    """Lists the first few items, as in `a, b and 3 more`. They must be safe to show already."""
    every = list(items)
    if len(every) > most:
        return f"{', '.join(every[:most])} and {len(every) - most:,} more"
    return ", ".join(every)


def series(items: list[str], conjunction: str = "and") -> str:
    """Joins one or more items as a sentence does: `a, b and c`."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if items[1:] else items[0]


def percent(part: int, whole: int) -> str:
    """A share in hundredths, with a decimal below a tenth: `42%`, `1.4%`."""
    share = 100 * part / whole
    return f"{share:.0f}%" if share >= 10 or not part else f"{max(share, 0.1):.1f}%"


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, in the singular or the plural: `1 case`, `1,200 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

"""Strings that are spread over several lines, as pasting between two quotes leaves them.

JSON has no such string, but to read each line by itself would turn one slip into many, and would
show pieces of a pasted proof. If another key comes before any closing quote, the string is taken to
lack its closing quote instead.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from atlas_lsp.text.lines import LINE_BREAK

_KEY = r"""[\w$-]++"(?::(?!=)|\s*+:\s*+["\[{])"""  # From after its opening quote.
_OPENING = re.compile(r'"[\w$-]++"\s*+:\s*+(?=")')
_SOUND = re.compile(r'"(?:[^"\\\r\n]++|\\[^\r\n])*+"\s*+[,}]')
_QUOTE = re.compile(
    rf"""(?x) \\[\\"] | "(?=(?P<key>{_KEY})
      | (?P<sure>\s*+,\s*+"{_KEY} | ,?[ \t]*+[\r\n]\s*+\}})
      | (?P<likely>\s*+,?\s*+\}})
      | )"""
)
# JSON has these escapes, but in pasted Lean they are far likelier to be a difference of sets.
_SET_DIFFERENCE = re.compile(r"(?<!\\)\\[bfrt]")


class SpreadSearch(NamedTuple):
    """Where a spread string ends, if there is one, and how far the text was looked at."""

    end: int | None
    looked_to: int


def spread_at(text: str, start: int, limit: int) -> SpreadSearch:
    """Looks for a spread string whose opening quote is at `start`, as the value of a member."""
    if sound := _SOUND.match(text, start, limit):
        return SpreadSearch(None, sound.end())
    inner_quotes = 0
    for quote in _QUOTE.finditer(text, start + 1, limit):
        if quote[0] != '"':
            continue
        if quote["key"]:
            return SpreadSearch(None, quote.end("key"))
        if quote["sure"] or (quote["likely"] and inner_quotes % 2 == 0):
            body = text[start : quote.end()]
            # Lean has strings of its own. Other text with quotes in it is some other slip.
            is_spread = LINE_BREAK.search(body) and (not inner_quotes or ":=" in body)
            looked_to = max(quote.end("sure"), quote.end("likely"))
            return SpreadSearch(quote.end() if is_spread else None, looked_to)
        inner_quotes += 1
    return SpreadSearch(None, limit)


def members_in(text: str, start: int, stop: int, limit: int) -> Iterator[tuple[int, SpreadSearch]]:
    """The opening quote and the `spread_at` result of each string member before `stop`."""
    while opening := _OPENING.search(text, start, min(limit, stop + 1)):
        found = spread_at(text, opening.end(), limit)
        yield opening.end(), found
        start = found.end or opening.end()


def is_plain_key(text: str, start: int, value: int) -> bool:
    """Whether the key at `start` is one word with a string at `value`, as a spread one's is."""
    return bool(_OPENING.match(text, start, value + 1))


def text_of(written: str) -> str:
    """What a spread string, given with its quotes, was meant to hold."""
    written = LINE_BREAK.sub("\n", written)
    if not (":=" in written and _SET_DIFFERENCE.search(written)):
        with suppress(ValueError):
            return str(json.loads(written, strict=False))
    return written[1:-1]  # It was pasted as it is, with no escapes.

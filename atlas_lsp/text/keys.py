"""Comparing keys whatever their spelling, and finding one in text that may be broken."""

import json
import re
from contextlib import suppress
from functools import lru_cache

from atlas_lsp.text.faults import MAX_DEPTH
from atlas_lsp.text.lookalikes import skeleton
from atlas_lsp.text.spread import members_in

_SEPARATORS = re.compile(r"[-_\s]+")
_PHRASE = re.compile(r"""[^/#*="'“”‘’:,{}\[\]\r\n]++""")
_KEY_END = re.compile(r"""["'”’]?[ \t]*+:?[ \t]*+""")
_LONGEST_KEY = 200
_HEAD = 1 << 16


@lru_cache(maxsize=4096)
def plain_spelling(key: str) -> str:
    """A key without letter case, `_`, `-`, spaces or oddities, so that its variants are equal."""
    return _SEPARATORS.sub("", skeleton(key)).casefold()


def find_value_of(keys: frozenset[str], text: str, start: int, end: int) -> int | None:
    """Where the value of the first of these keys starts. Keys go by their plain spelling.

    A long text that nests past the limit is refused anyway, so only its head is searched, and all
    the rest counts as such a value.
    """
    if end > (cut := start + _HEAD) and _still_open(text[start:cut]) > MAX_DEPTH:
        found = find_value_of(keys, text, start, cut)
        return cut if found is None else found
    if _first_value_of(keys, text, start, end) is None:
        return None
    # A word in a string that runs over several lines is no key, as in any other string.
    for opening, (closing, _) in members_in(text, start, end, end):
        if closing:
            if (found := _first_value_of(keys, text, start, opening)) is not None:
                return found
            start = closing
    return _first_value_of(keys, text, start, end)


def _still_open(text: str) -> int:
    """How many more brackets a text opens than it closes."""
    return sum(map(text.count, "[{")) - sum(map(text.count, "]}"))


def _first_value_of(keys: frozenset[str], text: str, start: int, end: int) -> int | None:
    for phrase in _PHRASE.finditer(text, start, end):
        if len(written := phrase[0]) < _LONGEST_KEY and not keys.isdisjoint(_readings(written)):
            closing = _KEY_END.match(text, phrase.end(), end)
            return closing.end() if closing else phrase.end()
    return None


def _readings(written: str) -> list[str]:
    """What some text may stand for. A backslash in it may be an escape or a slip."""
    if "\\" not in written:
        return [plain_spelling(written)]
    readings = [written.replace("\\", "")]
    with suppress(ValueError):
        readings.append(json.loads(f'"{written}"'))
    return list(map(plain_spelling, readings))

"""What is being typed at an offset, judged only from the text before it."""

import json
import re
from typing import NamedTuple

from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import TOKEN, Path

_REST_OF_STRING = re.compile(r'(?:[^"\\\r\n]++|\\[^\r\n])*+"')
_REST_OF_WORD = re.compile(r"[\w.+-]*+")


class Caret(NamedTuple):
    """The key or value that is being typed, and what the text around it still lacks.

    `path` leads to that value, or to the object that the key is in. For a record, it starts with
    the record's place in its list. Offsets are within the record.
    """

    path: Path
    is_key: bool
    start: int
    end: int
    typed: str
    quoted: bool
    comma_at: int | None  # Where a comma is missing before it.
    closers: str  # What would close all that is open there.


def caret_in(record: Record, offset: int) -> Caret:
    """What is being typed at an offset within a record, whose text may be broken."""
    text = record.text
    # For each open container: the index in a list, the key in an object, or None before a key.
    steps: list[str | int | None] = [] if record.is_envelope else [0]
    start, comma_at, awaits_value = offset, None, True
    for token in TOKEN.finditer(text, int(text.startswith("\ufeff")), offset):
        group = token.lastgroup or ""
        kind = token["mark"] or group
        if kind in ("unclosed", "word") and token.end() == offset:
            start = token.start(group)
            break
        if kind in ("{", "["):
            steps.append(None if kind == "{" else 0)
            comma_at, awaits_value = None, kind == "["
        elif kind == "," and steps:
            steps[-1] = steps[-1] + 1 if isinstance(steps[-1], int) else None
            comma_at, awaits_value = None, steps[-1] is not None
        elif kind == ":":
            comma_at, awaits_value = None, True
        elif kind in ("}", "]", "string", "word", "unclosed"):
            if kind in "}]":
                del steps[-1:]
            elif steps and not awaits_value and not isinstance(steps[-1], int):
                steps[-1] = _unquoted(token[group])
            comma_at, awaits_value = token.end(), False
    is_key = bool(steps) and not awaits_value and not isinstance(steps[-1], int)
    path = tuple("" if step is None else step for step in (steps[:-1] if is_key else steps))
    quoted = text.startswith('"', start, offset)
    typed = text[start + quoted : offset]
    closers = "".join("]" if isinstance(step, int) else "}" for step in reversed(steps))
    if not record.is_envelope:
        closers += "}"
    return Caret(
        path, is_key, start, _end(text, offset, quoted=quoted), typed, quoted, comma_at, closers
    )


def _unquoted(token: str) -> str:
    try:
        return str(json.loads(token))
    except ValueError:
        return token.strip('"')


def _end(text: str, offset: int, *, quoted: bool) -> int:
    """Where the token being typed ends. A string is closed if an odd number of quotes follows."""
    ends, at = [], offset
    while quoted and (found := _REST_OF_STRING.match(text, at)):
        ends.append(at := found.end())
    word = _REST_OF_WORD.match(text, offset)
    return ends[0] if len(ends) % 2 else word.end() if word else offset

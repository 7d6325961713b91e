"""Why a text is not JSON. No cause quotes the text, which might be a leak."""

import json
import re
from typing import NamedTuple

MAX_DEPTH = 100
MAX_DIGITS = 4300  # As many as Python reads.


class Fault(NamedTuple):
    """A syntax error: its message, and the span to underline."""

    cause: str
    start: int
    end: int


TOO_DEEP = f"Nesting goes deeper than the limit of {MAX_DEPTH} levels. Flatten the value."
TOO_MANY_DIGITS = f"This number is longer than the limit of {MAX_DIGITS:,} digits. Shorten it."
LIMITS = (TOO_DEEP, TOO_MANY_DIGITS)

EMPTY = "The file is empty. It must hold a JSON object."
TRAILING_COMMA = "Trailing comma: JSON allows none after the last item."
MISSING_COMMA = "Missing comma after this item."
EXTRA_COMMA = "Extra comma: there is no item before it."
COMMENT = "JSON has no comments. Remove this comment, or keep its text in a field."
CONFLICT = "Merge conflict marker. Keep one side of the conflict, and delete the markers."
SINGLE_QUOTES = "Single quotes: JSON strings need straight double quotes."
CURLY_QUOTES = "Curly quotes: JSON strings need straight double quotes."
UNCLOSED_STRING = "This string is not closed: its closing quote is missing."
SPREAD_STRING = "This string runs over several lines. JSON needs it on one, with \\n for a break."
STRAY_QUOTE = "A closing quote is missing here, or a quote inside the string is not escaped."
BAD_ESCAPE = "Invalid escape in a string. A backslash itself is written twice."
BAD_NUMBER = "This is not a JSON number: no leading zero or plus sign, and digits around a point."
BARE_WORD = "Unquoted text. A string needs double quotes."
BARE_KEY = "A key must be a string in double quotes."
MISSING_COLON = "Missing colon after this key."
MISSING_VALUE = "Missing value."
STRAY_COLON = "A key stands where a list item should: a { or a ] is missing before it."
UNCLOSED_OBJECT = "This object is not closed: its } is missing."
UNCLOSED_LIST = "This list is not closed: its ] is missing."
CUT_SHORT = "The file ends before all of its brackets are closed: a ] or a } is missing."
AFTER_THE_END = "Unexpected text after the closing bracket. Is there one bracket too many?"
UNEXPECTED = "Unexpected text: a comma or a closing bracket should come here."

LFS_START = "version https://git-lfs.github.com/spec/"
LFS_POINTER = "This is a Git LFS pointer, and not the file itself. Run `git lfs pull`."
JSON_LINES = (
    "This is JSON Lines, with an object on each line. The file must be one JSON object, with those "
    "objects in a list and commas between them."
)
LINK_AS_TEXT = "This is a symbolic link that git checked out as text. Turn on core.symlinks."

_PYTHON = {"True": "true", "False": "false", "None": "null"}


def file_cause(text: str) -> str | None:
    """The message for a file that is not JSON at all, such as JSON Lines. Otherwise None."""
    text = text.removeprefix("\ufeff").lstrip()
    if text.startswith(LFS_START):
        return LFS_POINTER
    if re.fullmatch(r"[\w./-][^\r\n]{0,1000}\.json", text):
        return LINK_AS_TEXT
    if not (first := re.match(r"(\{[^\r\n]*+)\s++\{", text)):
        return None
    try:
        json.loads(first[1])
    except (ValueError, RecursionError):
        return None
    return JSON_LINES


def word_cause(word: str) -> str:
    """The message for an unquoted word that is no JSON literal."""
    if word in _PYTHON:
        return f"{word} is a Python literal. JSON writes {_PYTHON[word]}."
    if word in ("NaN", "Infinity", "-Infinity"):
        return f"{word} is not a JSON number."
    if word.startswith("```"):
        return "A Markdown code fence is not JSON. Remove it."
    if not word[0].isprintable():
        return character_cause(word[0])
    return BAD_NUMBER if word[0] in "+-.0123456789" else BARE_WORD


def character_cause(char: str) -> str:
    """The message for a control or invisible character, which it names by code point."""
    name = {"\0": "NUL", "\t": "tab"}.get(char, "control" if char < " " else "invisible")
    return f"Raw {name} character (U+{ord(char):04X}). Remove it, or escape it inside a string."

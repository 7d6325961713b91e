"""Texts that look the same and are not: other Unicode forms, and characters that cannot be seen."""

import unicodedata
from collections.abc import Iterator

# Unicode counts these among the letters and marks, though they show nothing.
_BLANK_RANGES = [
    *((0x034F, 0x034F), (0x115F, 0x1160), (0x17B4, 0x17B5), (0x180B, 0x180F), (0x2800, 0x2800)),
    *((0x3164, 0x3164), (0xFE00, 0xFE0F), (0xFFA0, 0xFFA0), (0xE0000, 0xE0FFF)),
]
# A keyboard that is set to Cyrillic or Greek gives these for their Latin twins.
_TWINS = dict(
    zip("аеорсухіјѕАВЕКМНОРСТХοΑΒΕΚΜΝΟΡΤΧ−", "aeopcyxijsABEKMHOPCTXoABEKMNOPTX-", strict=True)
)
_MOST_NAMED = 3


def is_invisible(char: str) -> bool:
    """Whether a character takes no room. A space does."""
    if unicodedata.category(char) in ("Cf", "Cc"):
        return not char.isspace()
    return any(first <= ord(char) <= last for first, last in _BLANK_RANGES)


def as_seen(text: str) -> str:
    """A text in the usual Unicode form, with plain spaces and with nothing invisible."""
    if text.isascii() and text.isprintable():
        return text
    kept = [" " if char.isspace() else char for char in text if not is_invisible(char)]
    return unicodedata.normalize("NFC", "".join(kept))


def skeleton(text: str) -> str:
    """`as_seen`, and with each character that passes for a plainer one replaced by that one."""
    if (text := as_seen(text)).isascii():
        return text
    return "".join(
        "-" if unicodedata.category(char) == "Pd" else _TWINS.get(char, char)
        for char in unicodedata.normalize("NFKC", text)
    )


def unseen_difference(written: str, meant: str) -> str:
    """A sentence that names what tells two names apart, if the eye could miss it. Otherwise ""."""
    own, other = list(_odd(written, meant)), list(_odd(meant, written))
    if own and other:
        return f" This one has {_named(own)}, where that one has {_named(other)}."
    if own:
        return f" This one has {_named(own)}."
    return f" That one has {_named(other)}." if other else ""


def _odd(text: str, other: str) -> Iterator[str]:
    """The characters of a text that the other lacks, less the plain ones."""
    for char in dict.fromkeys(text):
        is_plain = char.isascii() and char.isprintable()
        if not is_plain and text.count(char) > other.count(char):
            yield char


def _named(chars: list[str]) -> str:
    names = [f"U+{ord(char):04X} {unicodedata.name(char, '')}".strip() for char in chars]
    return " and ".join(names[:_MOST_NAMED])

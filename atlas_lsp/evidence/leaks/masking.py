"""Takes forbidden tokens out of finished output, just before it is printed, sent or returned.

Only the command line, the server and the operations mask. So a token is looked for in every
spelling that an output format may have given it by then.
"""

import json
import re
from collections.abc import Container, Iterable
from functools import cached_property, lru_cache

from atlas_lsp.engine.findings import RULES
from atlas_lsp.evidence.leaks.policy import WITHHELD, plain_starts
from atlas_lsp.text.display import ELLIPSIS, printable

# A shortened text may end in the start of a token. Fewer characters than this give nothing away.
_TELLING_START = 4
_ELLIPSES = (ELLIPSIS, json.dumps(ELLIPSIS)[1:-1], f"&#{ord(ELLIPSIS)};")
_IN_HTML = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"}
_IN_POINTERS = {"/": "~1", "~": "~0"}
_IN_SARIF = {"{": "{{", "}": "}}", "[": "\\[", "]": "\\]"}
_OTHER_SPELLINGS = _IN_HTML | _IN_POINTERS | _IN_SARIF
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_JSON_TEXT = rf"(?P<key>{_STRING})(?P<colon>\s*:\s*)(?P<value>{_STRING})?|{_STRING}"
_MARKUP_TEXT = (
    r'(?s)(?P<opening><script type="application/json"[^>]*>)(?P<json>.*?)(?=</script>)'
    r'|<meta http-equiv="Content-Security-Policy"[^>]*>'  # Its hashes may hold a short token.
    r'|<(?P<code>style|script)\b.*?</(?P=code)|(?P<words>(?<=>)[^<]+|(?<==)"[^"]*")'
)
# GitHub's workflow commands are plain text, and would stop working with a word of these masked.
_ANNOTATION_WORDS = (
    *("::error title=", "::warning title=", "::notice title="),
    *(",file=", ",line=", ",endLine=", ",col=", ",endColumn="),
)


def _pattern(text: str) -> str:
    """Matches `text` as it is, or with any of its characters escaped, once or twice over."""

    def spellings(char: str) -> str:
        if char.isascii() and (char.isalnum() or char == "_"):
            return char
        percent = "".join(f"%{byte:02X}" for byte in char.encode("utf-8", "surrogatepass"))
        once = {char, printable(char), json.dumps(char)[1:-1], percent, f"&#{ord(char)};"}
        once.add(f"\\u{ord(char):04x}")
        once.add(_OTHER_SPELLINGS.get(char, char))
        every = once | {json.dumps(one)[1:-1] for one in once}
        return f"(?:{'|'.join(map(re.escape, sorted(every, key=len, reverse=True)))})"

    return "".join(map(spellings, text))


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, sorted(set(texts), key=len, reverse=True))))


class Mask:
    """Replaces each of `tokens` by `[withheld]`, and leaves our own `words` whole around them."""

    def __init__(self, tokens: frozenset[str], words: Iterable[str] = ()) -> None:
        self._tokens = tokens
        self._words = {w for w in words if any(token in w for token in tokens)} - tokens
        self._plain_starts = plain_starts(token[:_TELLING_START] for token in tokens)

    def text(self, text: str) -> str:
        """Masks plain text or Markdown."""
        if not self._might_leak(text):
            return text
        text = self._whole.sub(
            lambda match: match[0] if match[0] in self._words else WITHHELD, text
        )
        for ellipsis in _ELLIPSES:
            *cut, last = text.split(ellipsis)
            text = ellipsis.join([*map(self._without_cut_token, cut), last])
        return text

    def json(self, text: str, *, protocol_fields: Container[str] | None = None) -> str:
        """Masks each string of a JSON text, which stays valid.

        With `protocol_fields`, the keys are a protocol's own words and are left alone, and so are
        the values of those fields.
        """
        if not self._might_leak(text):
            return text

        def masked(literal: str | None) -> str:
            if not (literal and self._might_leak(literal)):
                return literal or ""
            return json.dumps(self.text(json.loads(literal)))

        def member(found: re.Match[str]) -> str:
            key, colon, value = found.groups()
            if key is None:
                return masked(found[0])
            if protocol_fields is None:
                return masked(key) + colon + masked(value)
            return found[0] if key[1:-1] in protocol_fields else key + colon + masked(value)

        return re.sub(_JSON_TEXT, member, text)

    def markup(self, text: str) -> str:
        """Masks the text, attribute values and JSON data of HTML or XML, and not its code."""

        def piece(found: re.Match[str]) -> str:
            if found["opening"]:
                data = self.json(found["json"], protocol_fields=())
                return found["opening"] + data.replace("<", "\\u003c")
            words = found["words"] or ""
            if words.startswith('"') and text[found.start() - 1] == "=":
                return f'"{self.text(words[1:-1])}"'
            return self.text(words) if words else found[0]

        return re.sub(_MARKUP_TEXT, piece, text) if self._might_leak(text) else text

    def _might_leak(self, text: str) -> bool:
        if not any(start in text for start in self._plain_starts):
            return False
        if self._whole.search(text):
            return True
        return any(mark in text for mark in _ELLIPSES) and bool(self._starts.search(text))

    @cached_property
    def _whole(self) -> re.Pattern[str]:
        return _any_of(self._tokens | self._words)

    @cached_property
    def _starts(self) -> re.Pattern[str]:
        return _any_of(token[:_TELLING_START] for token in self._tokens)

    def _without_cut_token(self, text: str) -> str:
        """`text`, which was shortened, less the start of a token at its end."""
        longest = 12 * max(map(len, self._tokens))  # No spelling of a character is longer.
        at = max(0, len(text) - longest)
        while start := self._starts.search(text, at):
            if any(_start_of(token).fullmatch(text, start.start()) for token in self._tokens):
                return text[: start.start()] + WITHHELD
            at = start.start() + 1
        return text


@lru_cache(maxsize=64)
def mask_for(tokens: frozenset[str]) -> Mask:
    """The mask for some tokens. It leaves rule codes and other words that programs parse intact."""
    return Mask(tokens, (*RULES, *_ANNOTATION_WORDS))


@lru_cache(maxsize=1024)
def _start_of(token: str) -> re.Pattern[str]:
    """Matches any start of `token` that is long enough to tell, at the end of a text."""
    rest = "".join(rf"(?:{_pattern(char)}|\Z)" for char in token[_TELLING_START:])
    return re.compile(_pattern(token[:_TELLING_START]) + rest)

"""What counts as a leak: forbidden keys and tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from atlas_lsp.source.display import ELLIPSIS, printable
from atlas_lsp.source.record import Record
from atlas_lsp.source.tree import Node, Path, Span

WITHHELD = "[withheld]"
PROOF_BODY_KEYS = ("proof_body", "ground_truth_proof", "lean_source_body", "provider_output_body")
ORACLE_KEYS = (
    "oracle_strategy_id",
    "oracle_label",
    "needed_strategy_id",
    "ground_truth_strategy_id",
)
# No fault, but the lemma ledger's receipts and notes are shown nowhere either.
PRIVATE_KEYS = ("proof_receipt", "proof_obligation_receipt", "scratchpad")

_SEPARATORS = re.compile(r"[-_\s]+")
_ESCAPE = re.compile(
    r"\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|\\u([0-9a-f]{4})|\\([\"\\/bfnrt])",
    re.IGNORECASE,
)
_SHORT_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))


@lru_cache(maxsize=4096)
def plain_spelling(key: str) -> str:
    """The same for keys that differ only by letter case, `_`, `-` or spaces."""
    return _SEPARATORS.sub("", key).casefold()


_WITHHELD_KEYS = frozenset(map(plain_spelling, PROOF_BODY_KEYS + ORACLE_KEYS + PRIVATE_KEYS))


@lru_cache(maxsize=4096)
def is_withheld(step: str | int) -> bool:
    return isinstance(step, str) and plain_spelling(step) in _WITHHELD_KEYS


def public_part(path: Path) -> Path:
    """`path`, cut where it enters a withheld value."""
    return next((path[: index + 1] for index, step in enumerate(path) if is_withheld(step)), path)


def public_nodes(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    """Every node but those inside a withheld value."""
    yield path, node
    if not (path and is_withheld(path[-1])):
        for step, child in node.steps():
            yield from public_nodes(child, (*path, step))


@cache
def _withheld_key_in_text() -> re.Pattern[str]:
    names = "|".join(r"[-_ ]*+".join(name) for name in sorted(_WITHHELD_KEYS, reverse=True))
    return re.compile(rf"""(?<![^\W_])(?:{names})(?![^\W_])["'”’]?[ \t]*:?[ \t]*""", re.IGNORECASE)


def withheld_spans(record: Record) -> list[Span]:
    """The values that may not be shown. In broken text, where one ends is anyone's guess."""
    text = record.text
    plain = not (record.fault or record.repeats_key)
    if plain and not any(map(is_withheld, set[str]().union(*record.objects))):
        return []
    spans = [
        node.span for path, node in public_nodes(record.tree) if path and is_withheld(path[-1])
    ]
    if record.fault:
        start = 0 if record.broken else record.tree.end
        starts = [span[0] for span in spans if record.broken]
        if found := _withheld_key_in_text().search(text, start):
            starts.append(found.end())
        if starts:
            spans.append((min(starts), len(text)))
    return spans


class Token(NamedTuple):
    text: str
    class_id: str
    term_id: str
    remediation: str = ""


_BUILT_IN = [
    Token(f"SYNTHETIC_{name}_SENTINEL", "private_state", name.lower())
    for name in (
        "RAW_SEED_BODY",
        "PROVIDER_PAYLOAD_BODY",
        "RELEASE_PACKET_BODY",
        "OPERATOR_THREAD_BODY",
        "HUD_BROWSER_COCKPIT_STATE",
        "NON_PUBLIC_SOURCE_BODY",
    )
]


class Policy:
    """The built-in tokens, and those that a policy file adds."""

    def __init__(self, extra: Iterable[Token] = ()) -> None:
        self._tokens = {token.text: token for token in (*_BUILT_IN, *extra)}
        self._raw = _any_of(self._tokens)
        self._shown = _any_of({*self._tokens, *map(printable, self._tokens)})
        letters = set("".join(self._tokens))
        units = {letter.encode("utf-16-be", "surrogatepass")[:2].hex() for letter in letters}
        short = [re.escape(name) for name, letter in _SHORT_ESCAPES.items() if letter in letters]
        escapes = "|".join([f"u(?i:{'|'.join(units)})", *short])
        self._escaped_letter = re.compile(rf"\\(?:{escapes})")

    def might_hold_token(self, text: str) -> bool:
        return bool(self._raw.search(text) or ("\\" in text and self._escaped_letter.search(text)))

    def find(self, text: str) -> list[tuple[Span, Token]]:
        """Each token in `text`, as written or with JSON escapes resolved."""
        found = {hit.span(): self._tokens[hit[0]] for hit in self._raw.finditer(text)}
        if "\\" in text and self._escaped_letter.search(text):
            resolved, ends, lost = _resolve_escapes(text)
            for hit in self._raw.finditer(resolved):
                start, end = (at + lost[bisect_right(ends, at)] for at in hit.span())
                found[start, end] = self._tokens[hit[0]]
        return sorted(found.items())

    def mask(self, text: str) -> str:
        """`text` without tokens, nor the start of one that shortening left behind."""
        text = self._shown.sub(WITHHELD, text)
        if ELLIPSIS not in text:
            return text
        *cut, last = text.split(ELLIPSIS)
        return ELLIPSIS.join([*map(self._mask_end, cut), last])

    def _mask_end(self, text: str) -> str:
        for token in self._tokens:
            at = text.find(token[:4], -len(token))
            while at >= 0 and not token.startswith(text[at:]):
                at = text.find(token[:4], at + 1)
            if at >= 0:
                return text[:at] + WITHHELD
        return text


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))


def _resolve_escapes(text: str) -> tuple[str, list[int], list[int]]:
    """The resolved text; where each escape ends in it; and the characters lost up to there."""
    ends: list[int] = []
    lost = [0]

    def resolve(escape: re.Match[str]) -> str:
        lost.append(lost[-1] + len(escape[0]) - 1)
        ends.append(escape.end() - lost[-1])
        if escape[4]:
            return _SHORT_ESCAPES.get(escape[4], escape[4])
        digits = escape[3] or escape[1] + escape[2]
        return bytes.fromhex(digits).decode("utf-16-be", "surrogatepass")

    return _ESCAPE.sub(resolve, text), ends, lost

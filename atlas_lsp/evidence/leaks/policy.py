"""What counts as a leak: forbidden keys and tokens."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from atlas_lsp.text.keys import find_value_of, plain_spelling
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Node, Path, Span

WITHHELD = "[withheld]"
PROOF_BODY_KEYS = ("proof_body", "ground_truth_proof", "lean_source_body", "provider_output_body")
ORACLE_KEYS = (
    "oracle_strategy_id",
    "oracle_label",
    "needed_strategy_id",
    "ground_truth_strategy_id",
)
ANSWER_KEYS = (
    *("formal_proof", "informal_proof", "lean_proof", "reference_proof"),
    *("informal_solution", "reference_solution", "traced_tactics"),
)
SUSPECT_KEYS = (
    *("proof", "proofs", "generated_proof", "generated_proofs", "full_proof", "full_code"),
    *("attempt_results", "solution", "solutions", "answer", "answers", "ground_truth", "oracle"),
)
_RECEIPTS = ("proof_receipt", "proof_obligation_receipt", "scratchpad")

_PLAIN_START = re.compile(r"(?s)^([A-Za-z0-9_]{0,10}).*")
_FEW_STARTS = 8
_ESCAPE = re.compile(
    r"(?i)\\u(d[89ab][0-9a-f]{2})\\u(d[c-f][0-9a-f]{2})|\\u([0-9a-f]{4})|\\([\"\\/bfnrt])"
)
_SHORT_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))


WITHHELD_KEYS = frozenset(
    map(plain_spelling, PROOF_BODY_KEYS + ORACLE_KEYS + ANSWER_KEYS + SUSPECT_KEYS + _RECEIPTS)
)


def is_withheld(record: Record, path: Path) -> bool:
    """Whether the value under the last key of a path may not be shown."""
    if not path or isinstance(step := path[-1], int):
        return False
    public = record.kind.public_keys.get(record.pattern(path[:-1]))
    return plain_spelling(step) in record.withheld_keys if public is None else step not in public


def is_secret(record: Record, path: Path) -> bool:
    """Whether a path leads to a value that may not be shown, or into one."""
    return any(is_withheld(record, path[:end]) for end in range(len(path) + 1))


def public_part(record: Record, path: Path) -> Path:
    """`path`, cut where it enters a withheld value."""
    return next((path[:end] for end in range(len(path)) if is_withheld(record, path[:end])), path)


def public_nodes(record: Record) -> Iterator[tuple[Path, Node, bool]]:
    """Every node but those inside a withheld value, and whether it is such a value."""
    pending: list[tuple[Path, Node]] = [((), record.tree)]
    while pending:
        path, node = pending.pop()
        withheld = is_withheld(record, path)
        yield path, node, withheld
        if node.children and not withheld:
            pending += reversed([((*path, step), child) for step, child in node.steps()])


def withheld_spans(record: Record) -> list[Span]:
    """Where a record's values that may not be shown are.

    In broken text nothing tells where one ends, so its span runs to the end of the record.
    """
    if not (record.fault or record.repeats_key or _may_withhold(record)):
        return []
    spans = [node.span for _, node, withheld in public_nodes(record) if withheld]
    if record.fault:
        starts = [span[0] for span in spans if record.broken]
        after = 0 if record.broken else record.tree.end
        if (
            found := find_value_of(record.withheld_keys, record.text, after, len(record.text))
        ) is not None:
            starts.append(found)
        if starts:
            spans.append((min(starts), len(record.text)))
    return spans


def _may_withhold(record: Record) -> bool:
    """Whether a sound record is worth a look at its tree."""
    keys = set[str]().union(*record.objects)
    guarded = any(len(place) == 2 or place[-2] in keys for place in record.kind.public_keys)
    return guarded or not record.withheld_keys.isdisjoint(map(plain_spelling, keys))


class ForbiddenToken(NamedTuple):
    """A forbidden piece of text, and how a message may refer to it."""

    text: str
    class_id: str
    term_id: str
    remediation: str = ""


_BUILT_IN = [
    ForbiddenToken(f"SYNTHETIC_{name}_SENTINEL", "private_state", name.lower())
    for name in (
        "RAW_SEED_BODY",
        "PROVIDER_PAYLOAD_BODY",
        "RELEASE_PACKET_BODY",
        "OPERATOR_THREAD_BODY",
        "HUD_BROWSER_COCKPIT_STATE",
        "NON_PUBLIC_SOURCE_BODY",
    )
]


def plain_starts(tokens: Iterable[str]) -> set[str]:
    """A few strings, one of which is in any text that holds a token, however it is escaped.

    Looking for these is several times quicker than for the tokens' pattern.
    """
    starts = {_PLAIN_START.sub(r"\1", token) for token in tokens}
    return starts if len(starts) <= _FEW_STARTS else {""}


class Policy:
    """The built-in tokens, and those that the policy file at `path` adds."""

    def __init__(self, extra: Iterable[ForbiddenToken] = (), path: str | None = None) -> None:
        self.path = path
        self._tokens = {token.text: token for token in (*_BUILT_IN, *extra)}
        self._raw = _any_of(self._tokens)
        self._starts = plain_starts(self._tokens)
        self.token_texts = frozenset(self._tokens)
        letters = set("".join(self._tokens))
        units = {letter.encode("utf-16-be", "surrogatepass")[:2].hex() for letter in letters}
        short = [re.escape(name) for name, letter in _SHORT_ESCAPES.items() if letter in letters]
        escapes = "|".join([f"u(?i:{'|'.join(units)})", *short])
        self._escaped_letter = re.compile(rf"\\(?:{escapes})")

    def might_hold_token(self, text: str) -> bool:
        """Whether `find` is worth calling. It is false only if that would find nothing."""
        as_written = any(start in text for start in self._starts) and self._raw.search(text)
        return bool(as_written or ("\\" in text and self._escaped_letter.search(text)))

    def find(self, text: str) -> list[tuple[Span, ForbiddenToken]]:
        """Each token in `text`, as written or with JSON escapes resolved."""
        found = {match.span(): self._tokens[match[0]] for match in self._raw.finditer(text)}
        if "\\" in text and self._escaped_letter.search(text):
            resolved, ends, lost = _resolve_escapes(text)
            for match in self._raw.finditer(resolved):
                start, end = (at + lost[bisect_right(ends, at)] for at in match.span())
                found[start, end] = self._tokens[match[0]]
        return sorted(found.items())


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

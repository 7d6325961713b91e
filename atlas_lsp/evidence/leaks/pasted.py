"""Proofs that were pasted into a record's strings, and tags that tell how a problem was solved."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from atlas_lsp.atlas.files import CASES, PROBLEMS
from atlas_lsp.evidence.leaks.policy import WITHHELD, is_secret
from atlas_lsp.text.lookalikes import skeleton
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path

# Every proof starts with one of these.
_SIGNS = (":=", "=>", "↦", "where")
_TELLING_WORDS = ("oracle", "ground_truth", "solved_by", "proved_by")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


class Pasted(NamedTuple):
    """A string that holds a proof, and what may be shown in its place.

    A "tactic" is only likely to be a proof.
    """

    path: Path
    form: Literal["statement", "theorem", "tactic"]
    stand_in: str = WITHHELD


def suspects_among(records: Sequence[Record]) -> list[int]:
    """The indexes of the few records that are worth a call of `pasted_in`."""
    texts = [record.text for record in records]
    if not _might_hold_proof("".join(texts)):
        return []
    return [index for index, text in enumerate(texts) if _might_hold_proof(text)]


def _might_hold_proof(text: str) -> bool:
    # One character is much quicker to look for than two. Some encoders escape `=` and `>`.
    return (
        ("=" in text and (":=" in text or "=>" in text))
        or "where" in text
        or "↦" in text
        or ("\\" in text and ("\\u00" in text or "\\u21" in text))
    )


@lru_cache(maxsize=64)
def pasted_in(record: Record) -> list[Pasted]:
    """Each string of a record that holds a proof. One under a withheld key is not looked at."""
    if not record.kind.is_evidence or not _might_hold_proof(record.text):
        return []
    found = (_judged(record, path, text) for path, text in _with_signs(record.value, ()))
    return [one for one in found if one and not is_secret(record, one.path)]


def _with_signs(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        if any(sign in value for sign in _SIGNS):
            yield path, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _with_signs(inner, (*path, step))


def _judged(record: Record, path: Path, text: str) -> Pasted | None:
    # An atlas in which nothing looks like Lean never loads its reader.
    from atlas_lsp.lean.declarations import extract
    from atlas_lsp.lean.proofs import goes_on_into_proof, has_proved_theorem, has_tactic_proof
    from atlas_lsp.lean.tokens import LeanError

    is_of_problem = not record.is_envelope and record.kind in (PROBLEMS, CASES)
    if path[-1:] == ("formal_statement",):
        if not (":=" in text or "where" in text or "|" in text):
            return None
        try:
            found = extract(text)
        except LeanError:
            pass
        else:
            has_proof = goes_on_into_proof(text, found)
            return Pasted(path, "statement", found.statement) if has_proof else None
    if has_proved_theorem(text):
        return Pasted(path, "theorem")
    return Pasted(path, "tactic") if is_of_problem and has_tactic_proof(text) else None


def bare_statement(path: Path, text: str) -> str | None:
    """The statement alone, if `text` is a problem's statement with a name, a proof or the like."""
    if path not in (("formal_statement",), ("statement_shape",)):
        return None
    from atlas_lsp.lean.declarations import extract
    from atlas_lsp.lean.tokens import LeanError

    try:
        found = extract(text)
    except LeanError:
        return None
    # A statement_shape is prose, unless a whole declaration was pasted there.
    has_more = path == ("formal_statement",) and (found.extras or found.proof.strip())
    return found.statement if has_more or (found.name and ":=" in found.proof) else None


def may_hold_more(path: Path, text: str) -> bool:
    """Whether a string may hold a proof or a comment on one, though `pasted_in` finds none."""
    if path[-1:] != ("formal_statement",):
        return ":=" in text
    from atlas_lsp.lean.declarations import extract
    from atlas_lsp.lean.tokens import LeanError

    try:
        return bool(extract(text).extras)
    except LeanError:
        return any(sign in text for sign in (*_SIGNS, "--", "/-"))


def redacted(value: Any, path: Path, stand_in: str) -> Any:
    """A copy of a value with another string at `path`, if it has that path."""
    if not path:
        return stand_in
    if isinstance(value, dict) and path[0] not in value:
        return value
    copy = value.copy()
    copy[path[0]] = redacted(value[path[0]], path[1:], stand_in)
    return copy


def might_be_telling(text: str) -> bool:
    """Whether a text is worth a closer look for `telling_words`."""
    lower = text.lower()
    return any(words.partition("_")[0] in lower for words in _TELLING_WORDS)


@lru_cache(maxsize=1 << 14)
def telling_words(tag: str) -> str | None:
    """The words of a tag that only someone who had seen the answer would use, if it has any."""
    if not might_be_telling(skeleton(tag)):
        return None
    words = f"_{'_'.join(_WORD.findall(skeleton(tag))).lower()}_".replace("_pre_oracle_", "_")
    return next((one for one in _TELLING_WORDS if f"_{one}_" in words), None)

"""Reads proofs from Lean files and from what provers write. Only their tactics are kept."""

import re
from collections.abc import Collection, Iterator, Set
from contextlib import suppress
from typing import Any, NamedTuple

from atlas_lsp.importing.rows import ID_KEYS, Columns, Row, rows_in
from atlas_lsp.importing.sources import Skipped, SourceFile, Text, open_source
from atlas_lsp.lean.comments import without_comments
from atlas_lsp.lean.declarations import OTHERS_WITH_A_GOAL, extract
from atlas_lsp.lean.finished import ProofReader, Proved
from atlas_lsp.lean.not_lean import is_blank, is_prose
from atlas_lsp.lean.tokens import LeanError, normalised
from atlas_lsp.text.values import Json

# The keys that provers use, the most telling first.
_PROOF_KEYS = ("formal_proof", "full_code", "code", "generated_proof", "proof", "attempt_results")
_NAME_KEYS = ("origin_problem_id", *ID_KEYS, "problem_name", "full_name")
_STATEMENT_KEYS = ("formal_statement", "theorem")
_VERDICT_KEYS = (
    *("status", "success", "complete", "pass", "passed", "compilation_result"),
    *("solved", "proved", "verified", "correct", "is_solved", "is_proved", "is_correct"),
)
# Any other verdict is a failure, since there are more words for those: timeout, error, sorry…
_SUCCESS = frozenset(
    (
        *("true", "1", "1.0", "yes", "ok", "success", "successful", "succeeded", "pass", "passed"),
        *("solved", "proved", "proven", "verified", "complete", "completed", "correct", "valid"),
    )
)
_FENCE = re.compile(r"```([\w+-]*+)")


class Attempt(NamedTuple):
    """What a source offers as the proof of one problem.

    Attributes:
        name: The id that its row gives, or the name of its theorem.
        theorems: Those of which one may be that problem, in order. None is, after a failure.
        is_helper: Whether another proof in its file uses it, so that it need not be a problem.
    """

    name: str
    theorems: list[Proved]
    is_helper: bool = False


def attempts_in(
    source: SourceFile, tactics: Set[str], keywords: Collection[str], columns: Columns
) -> Iterator[Attempt | Skipped]:
    """The attempts of one file, in order."""
    text = open_source(source)
    if isinstance(text, Skipped):
        yield text
    elif text.format == "lean":
        yield from _of_lean(text, ProofReader(tactics, keywords))
    else:
        for row in rows_in(text, _PROOF_KEYS, columns):
            if isinstance(row, Skipped):
                yield row
            else:
                yield from (_of_row(one, tactics, keywords) for one in _each_try(row))


def _of_lean(text: Text, reader: ProofReader) -> Iterator[Attempt | Skipped]:
    for one in list(reader.theorems(text.text)):
        if isinstance(one, LeanError):
            yield Skipped(text.place(one.offset), one.cause)
        else:
            yield Attempt(one.name, [one], one.name in reader.used_as_helpers)


def _each_try(row: Row) -> Iterator[Row]:
    """A row for each try at a problem, with its proof as one text under `formal_proof`."""
    fields = row.fields
    if isinstance(example := fields.get("example"), dict):
        fields = example | fields
    key = next((key for key in _PROOF_KEYS if fields.get(key) is not None), None)
    written = fields.get(key or "")
    if not isinstance(written, list):
        yield Row(fields | {"formal_proof": written}, row.place)
        return
    # A list beside the list of proofs has an item for each.
    parallel = [k for k in _VERDICT_KEYS if isinstance(fields.get(k), list)]
    for number, one in enumerate(written):
        own: Json = {k: next(iter(fields[k][number:]), False) for k in parallel}
        if isinstance(one, dict):
            own |= one
            one = next((one[key] for key in _PROOF_KEYS if one.get(key) is not None), None)
        if isinstance(one, list):  # Its tactics.
            one = "\n".join(step for step in one if isinstance(step, str))
        yield Row(fields | own | {"formal_proof": one}, row.place)


def _has_failed(fields: Json, depth: int = 0) -> bool:
    """Whether a row says of itself that it is no proof."""

    def is_success(verdict: Any) -> bool:
        if isinstance(verdict, dict):
            has_faults = verdict.get("errors") or verdict.get("sorries")
            return not (depth or has_faults or _has_failed(verdict, depth + 1))
        return str(verdict).strip().lower() in _SUCCESS

    return not all(is_success(fields[key]) for key in _VERDICT_KEYS if key in fields)


def _of_row(row: Row, tactics: Set[str], keywords: Collection[str]) -> Attempt | Skipped:
    name, proof = normalised(row.text(*_NAME_KEYS)), row.fields["formal_proof"]
    if not isinstance(proof, str) or is_blank(proof) or _has_failed(row.fields):
        return Attempt(name, [])
    reader, blocks = ProofReader(tactics, keywords), _code_blocks(proof)
    read = [one for block in blocks for one in reader.theorems(block)]
    # As in `import`, a row with no theorem may state its problem as a `def` or an `example`.
    read = read or [one for block in blocks for one in reader.theorems(block, *OTHERS_WITH_A_GOAL)]
    if not any(isinstance(one, Proved) for one in read):
        if read:
            return Skipped(row.place, next(one.cause for one in read if isinstance(one, LeanError)))
        stated = row.text(*_STATEMENT_KEYS)
        bodies = [block for block in blocks if not is_prose(without_comments(block).code)]
        read = [_with_statement(body, stated, reader, keywords) for body in bodies]
    theorems = [one for one in read if isinstance(one, Proved)]
    if theorems and not (name := name or theorems[-1].name):
        cure = "say which column has it with --column problem_id=COLUMN"
        return Skipped(row.place, f"this row has no problem_id, name or id: {cure}")
    return Attempt(name, theorems)


def _with_statement(
    body: str, stated: str, reader: ProofReader, keywords: Collection[str]
) -> Proved | LeanError:
    """A proof that has no `theorem` of its own, with its row's statement if that can be read."""
    *_, last = None, *reader.theorems(stated, last_proof=body)
    if isinstance(last, Proved):
        return last
    with suppress(LeanError):
        if stated:  # It is bare, or is a `def` or an `example`.
            found = extract(stated, keywords)
            return reader.alone(found.name, body)._replace(statement=found.statement)
    return reader.alone("", body)


def _code_blocks(reply: str) -> list[str]:
    """The Lean in a model's reply: its fenced blocks, or all of it if it has none."""
    first, *rest = _FENCE.split(reply)
    languages, texts = rest[::2], rest[1::2]
    # A reply that goes on from an open block starts with code, and its first fence is a bare one.
    is_inside = not languages or (len(languages) % 2 == 1 and not languages[0])
    blocks = [first] if is_inside else []
    for language, text in zip(languages, texts, strict=True):
        is_inside = bool(language) or not is_inside
        if is_inside and language.lower() in ("", "lean", "lean4"):
            blocks.append(text)
    return blocks

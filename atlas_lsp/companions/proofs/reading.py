"""Reads proofs from Lean files and from what provers write. Only their tactics are kept."""

import ast
import json
import re
import warnings
from collections.abc import Collection, Iterator, Set
from contextlib import suppress
from typing import Any, NamedTuple

from atlas_lsp.companions.proofs.verdicts import Objection, is_fault, is_verdict, objections
from atlas_lsp.importing.rows import ID_KEYS, Columns, Row, rows_in
from atlas_lsp.importing.sources import Skipped, SourceFile, Text, open_source
from atlas_lsp.lean.declarations import OTHERS_WITH_A_GOAL, LeanFile, extract
from atlas_lsp.lean.finished import ProofReader, Proved
from atlas_lsp.lean.local_names import words_in
from atlas_lsp.lean.not_lean import is_blank
from atlas_lsp.lean.steps import opens_as_a_proof, without_remarks
from atlas_lsp.lean.tokens import LeanError, normalised
from atlas_lsp.text.values import Json

# The keys that provers use, the most telling first.
_PROOF_KEYS = ("formal_proof", "full_code", "code", "generated_proof", "proof", "attempt_results")
_NAME_KEYS = ("origin_problem_id", *ID_KEYS, "problem_name", "full_name")
_STATEMENT_KEYS = ("formal_statement", "theorem")
_HEADER_KEYS = ("header", "src_header", "lean_header", "preamble")
_FENCE = re.compile(r"```([\w+-]*+)")
_WHOLE_PROOF = re.compile(
    r"\A\s*+(?::=|by\s)|```|^(?:theorem|lemma|example|import)\s", re.MULTILINE
)


class OfferedProof(NamedTuple):
    """What a source offers as the proof of one problem.

    Attributes:
        name: The id that its row gives, or the name of its theorem.
        theorems: Those of which one may be that problem, in order. It is empty after a failure.
        surroundings: The Lean text that they stand in.
        is_helper: Whether another proof in its file uses it, so that it need not be a problem.
        objection: The column by which its row is no proof, if there is one.
    """

    name: str
    theorems: list[Proved]
    surroundings: str = ""
    is_helper: bool = False
    objection: Objection | None = None


def proofs_in(
    source: SourceFile, tactics: Set[str], keywords: Collection[str], columns: Columns
) -> Iterator[OfferedProof | Skipped]:
    """The proofs that one file offers, in order."""
    text = open_source(source)
    if isinstance(text, Skipped):
        yield text
    elif text.format == "lean":
        yield from _of_lean(text, tactics, keywords)
    else:
        for _, row in rows_in(text, _PROOF_KEYS, columns):
            if isinstance(row, Skipped):
                yield row
            else:
                yield from (_of_row(one, tactics, keywords, columns) for one in _each_try(row))


def _of_lean(
    text: Text, tactics: Set[str], keywords: Collection[str]
) -> Iterator[OfferedProof | Skipped]:
    reader = ProofReader(tactics, keywords)
    reader.read(text.text, keywords)
    for one in reader.results():
        if isinstance(one, LeanError):
            yield Skipped(text.place(one.offset), one.cause)
        elif one.name:  # An `instance` or an `example` with no name can be no problem's proof.
            yield OfferedProof(one.name, [one], text.text, one.is_helper)


def _each_try(row: Row) -> Iterator[Row]:
    """A row for each try at a problem, with its proof as one text under `formal_proof`."""
    fields = row.fields
    if isinstance(example := fields.get("example"), dict):
        fields = example | fields
    fields = fields | {k: _decoded(v) for k, v in fields.items() if is_verdict(k) or is_fault(k)}
    written = _proof_in(fields)
    verdicts = [k for k, v in fields.items() if is_verdict(k) and isinstance(v, list)]
    if not (isinstance(written, list) and written and (verdicts or _are_tries(written))):
        yield Row(fields | {"formal_proof": _joined(written)}, row.place)
        return
    # A list beside the list of proofs has an item for each.
    lists = {key: value for key, value in fields.items() if isinstance(value, list)}
    faults = [key for key in lists if is_fault(key) and len(lists[key]) == len(written)]
    for number, one in enumerate(written):
        own: Json = {k: next(iter(lists[k][number : number + 1]), None) for k in verdicts + faults}
        if isinstance(one, dict):
            own |= one
            one = _proof_in(one)
        yield Row(fields | own | {"formal_proof": _joined(one)}, row.place)


def _proof_in(fields: Json) -> Any:
    return _decoded(next((fields[key] for key in _PROOF_KEYS if fields.get(key) is not None), None))


def _decoded(cell: Any) -> Any:
    """The list or the object that a text spells in JSON or in Python, as a cell of CSV does."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        for decode in json.loads, ast.literal_eval:
            faults = ValueError, SyntaxError, TypeError, RecursionError, MemoryError
            with suppress(*faults), warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(decode(cell.strip())))  # Only what JSON can hold.
    return cell


def _are_tries(items: list[Any]) -> bool:
    """Whether a list holds whole proofs, and not the tactics or the lines of one."""
    if any(isinstance(one, dict | list) for one in items):
        return True
    texts = [one for one in items if isinstance(one, str)]
    others = [one for one in texts if not _WHOLE_PROOF.search(one)]
    # Beside whole proofs, a failed try may have left a blank or a message.
    is_step = (one.strip() == "sorry" or opens_as_a_proof(one, ()) for one in others)
    return len(others) < len(texts) and not any(is_step)


def _joined(proof: Any) -> Any:
    """A list of tactics as one text. Any other value is left as it is."""
    is_steps = isinstance(proof, list) and all(isinstance(step, str) for step in proof)
    return "\n".join(proof) if is_steps else proof


def _verdicts_of(fields: Json, columns: Columns) -> Json:
    """The fields that may judge a row. A column that `--column` maps has only that job."""
    if "success" in columns:
        return {
            columns["success"] if is_verdict(columns["success"]) else "success": fields["success"]
        }
    mapped = {name.lower() for name in columns.values()}
    return {key: value for key, value in fields.items() if key.lower() not in mapped}


def _of_row(
    row: Row, tactics: Set[str], keywords: Collection[str], columns: Columns
) -> OfferedProof | Skipped:
    name, proof = normalised(row.text(*_NAME_KEYS)), row.fields["formal_proof"]
    verdicts = _verdicts_of(row.fields, columns)
    if objection := max(objections(verdicts), key=lambda one: one.is_clear, default=None):
        return OfferedProof(name, [], objection=objection)
    if not isinstance(proof, str) or is_blank(proof):
        return OfferedProof(name, [])
    is_vouched_for = any(map(is_verdict, verdicts))
    blocks = [without_remarks(one) for one in _code_blocks(proof, is_whole=is_vouched_for)]
    header, stated = row.text(*_HEADER_KEYS), row.text(*_STATEMENT_KEYS)
    read = _read(ProofReader(tactics, keywords), header, stated, blocks, keywords)
    theorems = [one for one in read if isinstance(one, Proved)]
    # As in `import`, a row with no theorem may state its problem as a `def` or an `instance`.
    stating = [one for one in theorems if one.keyword in (*keywords, "example") or one.name == name]
    if not stating and any(isinstance(one, LeanError) for one in read):
        return Skipped(row.place, next(one.cause for one in read if isinstance(one, LeanError)))
    theorems = stating or theorems
    name = name or next((one.name for one in reversed(theorems) if one.name), "")
    if theorems and not name:
        cure = "say which column has it with --column problem_id=COLUMN"
        return Skipped(row.place, f"this row has no problem_id, name or id: {cure}")
    return OfferedProof(name, theorems, "\n".join([header, stated, *blocks]))


def _read(
    reader: ProofReader, header: str, stated: str, blocks: list[str], keywords: Collection[str]
) -> list[Proved | LeanError]:
    """The theorems of a row. If its proof declares none, that is a proof of the row's statement."""
    wanted = {*keywords, *OTHERS_WITH_A_GOAL}
    declares = [_declares(block, wanted, keywords) for block in blocks]
    names = set(words_in(stated))
    reader.read(header)
    # The row's own statement ends in `sorry`, and is no helper.
    starts = [one.start for one in LeanFile(stated, keywords).commands if one.word in wanted]
    reader.read(stated[: max(starts, default=0)])
    bodies = []
    for block, has_theorem in zip(blocks, declares, strict=True):
        first = words_in(block)[:1]
        known = [word for word in first if word in names or reader.knows(word)]
        if has_theorem or not opens_as_a_proof(block, known):
            reader.read(block, wanted if has_theorem else ())
        elif not any(declares):
            bodies.append(block)
    for body in bodies:
        if _declares(stated, keywords, keywords):
            reader.read(stated, keywords, last_proof=body)
            continue
        name, statement = "", None
        with suppress(LeanError):
            if stated:  # It is bare, or is a `def` or an `example`.
                statement, name, *_ = extract(stated, keywords)
        reader.read_alone(body, name, statement)
    return reader.results()


def _declares(lean: str, words: Collection[str], keywords: Collection[str]) -> bool:
    return any(command.word in words for command in LeanFile(lean, keywords).commands)


def _code_blocks(reply: str, *, is_whole: bool) -> list[str]:
    """The Lean in a model's reply: its fenced blocks, or all of it if it has none.

    A block that never closes was cut off, unless the reply `is_whole` by its row's verdict.
    """
    if "<think>" in reply and "</think>" not in reply and not is_whole:
        return []
    first, *rest = _FENCE.split(reply)
    languages, texts = rest[::2], rest[1::2]
    # A reply that goes on from an open block starts with code, and its first fence is a bare one.
    is_inside = not languages or (len(languages) % 2 == 1 and not languages[0])
    blocks = [first] if is_inside else []
    for number, (language, text) in enumerate(zip(languages, texts, strict=True), 1):
        is_inside = bool(language) or not is_inside
        is_lean = language.lower() in ("", "lean", "lean4")
        if is_inside and is_lean and (is_whole or number < len(texts)):
            blocks.append(text)
    return blocks

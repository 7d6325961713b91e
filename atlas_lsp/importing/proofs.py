"""Reads finished proofs from the same kinds of source as statements. Only their words are kept."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from atlas_lsp.importing.sources import Row, Skipped, SourceFile, Text, id_in, open_source, rows_in
from atlas_lsp.lean.declarations import extract
from atlas_lsp.lean.proofs import Proof, is_proof, proof_in_row, proofs_in, words_of
from atlas_lsp.lean.tokens import LeanError


def read_proofs(source: SourceFile, keywords: Collection[str]) -> Iterator[Proof | Skipped]:
    """The proofs of one file, in order. A theorem or a row that has none is passed over."""
    text = open_source(source)
    if isinstance(text, Skipped):
        yield text
    elif text.is_json:
        for row in rows_in(text):
            yield from [row] if isinstance(row, Skipped) else _of_row(row, keywords)
    else:
        yield from _of_lean(text, keywords)


def _of_lean(text: Text, keywords: Collection[str]) -> Iterator[Proof | Skipped]:
    for one in proofs_in(text.text, keywords):
        yield Skipped(text.place(one.offset), one.cause) if isinstance(one, LeanError) else one


def _of_row(row: Row, keywords: Collection[str]) -> Iterator[Proof | Skipped]:
    proof, statement = row.fields.get("formal_proof"), row.fields.get("formal_statement")
    if not isinstance(proof, str) or not is_proof(proof):
        return
    name = id_in(row.fields)
    for lean in statement, proof:
        with suppress(LeanError):
            name = name or (extract(lean, keywords).name if isinstance(lean, str) else "")
    if not name:
        yield Skipped(row.place, "this row has no problem_id, name or id")
    elif is_proof(own := proof_in_row(proof, name, keywords)):
        yield Proof(name, words_of(own))

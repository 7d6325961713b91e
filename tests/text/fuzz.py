"""`make fuzz`: the parser and the record reader, against `json.loads` and against themselves."""

import json
import sys

import atheris

with atheris.instrument_imports(include=["atlas_lsp"]):
    from atlas_lsp.atlas.files import CASES
    from atlas_lsp.evidence.leaks.policy import WITHHELD_KEYS, withheld_spans
    from atlas_lsp.text import faults, reader
    from atlas_lsp.text.document import Document

reader.BATCH_AFTER, reader.BATCH_CHARS = 40, 400  # So that short inputs are read in runs too.


def reject(constant):
    raise ValueError(constant)


def reading(document):
    return [(r.text, r.fault, r.broken) for r in (document.envelope, *document.records)]


def one_input(data):
    """The first three bytes pick an edit, and the rest is the text."""
    text = data[3:].decode("utf-8", "replace")
    document = Document(text, CASES, WITHHELD_KEYS)
    found = document.faults()
    try:
        json.loads(text.removeprefix("\ufeff"), parse_constant=reject)
    except (ValueError, RecursionError):
        assert found
    else:
        assert all(fault.cause in faults.LIMITS for _, fault in found)
    for record, fault in found:
        start, end = document.absolute(record, (fault.start, fault.end))
        assert 0 <= start <= end <= len(text)
    for record in document.envelope, *document.records:
        withheld_spans(record)
        record.tree.descend(len(record.text) // 2)
    start = int.from_bytes(data[:2]) % (len(text) + 1)
    shorter = text[:start] + text[start + sum(data[2:3]) % 8 :]
    fresh = Document(shorter, CASES, WITHHELD_KEYS)
    assert reading(Document(shorter, CASES, WITHHELD_KEYS, document)) == reading(fresh)
    assert reading(Document(text, CASES, WITHHELD_KEYS, fresh)) == reading(document)


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()

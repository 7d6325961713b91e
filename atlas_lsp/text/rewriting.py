"""Changes, adds and removes many records of a file at once."""

import io
from collections.abc import Collection, Iterable
from itertools import chain

from atlas_lsp.text.appending import appended_text, end_of_list
from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import Change, Edit, apply, edits_for
from atlas_lsp.text.file import File
from atlas_lsp.text.record import Record
from atlas_lsp.text.removing import remove_records
from atlas_lsp.text.values import Json


def rewritten(
    file: File,
    document: Document,
    changes: Iterable[tuple[Record, Change]],
    added: Iterable[Json],
    removed: Collection[Record],
) -> bytes:
    """The bytes of a sound file with records changed, added and removed. The rest is untouched.

    New records are encoded one at a time. As one string they would take four times the memory,
    since a single letter such as 𝓝 widens every character of a Python string.
    """
    edits = [
        Edit(*document.absolute(record, edit[:2]), edit.text)
        for record, change in changes
        for edit in edits_for(record, change)
    ]
    if removed:  # Where the list ends depends on what is left of it.
        text = apply(document.text, [*edits, *remove_records(document, removed)])
        document, edits = Document(text, document.kind, document.withheld_keys), []
    at = end_of_list(document)
    later = [Edit(start - at, end - at, text) for start, end, text in edits if start >= at]
    head = apply(document.text[:at], [edit for edit in edits if edit.start < at])
    data = io.BytesIO()
    data.write(file.mark)
    for piece in chain([head], appended_text(document, added), [apply(document.text[at:], later)]):
        data.write(piece.encode(file.encoding, "surrogatepass"))
    return data.getvalue()

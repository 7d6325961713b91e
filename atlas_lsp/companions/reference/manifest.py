"""The manifest's rows, and the copied files that they lead to."""

from collections.abc import Iterator

from atlas_lsp.atlas.files import MANIFEST
from atlas_lsp.atlas.linked import Target
from atlas_lsp.companions.reference.copies import Copy, ManifestRow, reference_of
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.linking import LINKERS, LinkedFile
from atlas_lsp.engine.queries import query
from atlas_lsp.text.file import File
from atlas_lsp.text.values import objects_in


@query
def manifest_rows(context: Context) -> tuple[ManifestRow, ...]:
    """The rows under `modules`. There are none if there is no manifest that can be read."""
    rows = []
    for number, fields in objects_in(context.table(MANIFEST).top_level, "modules"):
        reference = reference_of(fields)
        target = context.target(reference) if reference else Target("")
        name, file = target.name, target.file
        has_bytes = file is not None and (not file.failure or file.undecoded is not None)
        copy = _copy(context, name, file) if file and has_bytes else None
        rows.append(ManifestRow(number, fields, target, copy))
    return tuple(rows)


def copies(context: Context) -> dict[Copy, bool]:
    """Each copied file, and whether it is one of the three that are read as JSON."""
    rows = manifest_rows(context)
    as_json = {row.copy for row in rows if row.artifact}
    return {row.copy: row.copy in as_json for row in rows if row.copy}


@query
def _copy(_: Context, name: str, file: File) -> Copy:
    return Copy(name, file)


def _linked_files(context: Context) -> Iterator[LinkedFile]:
    for copy, as_json in copies(context).items():
        file = File(copy.text) if copy.file.failure else copy.file
        yield LinkedFile(copy.name, file, copy.document if as_json else None)


LINKERS.append(_linked_files)

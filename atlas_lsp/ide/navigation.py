"""Where a name is defined and used, and renaming it."""

from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.files import CARDS, FILE_KINDS, KIND_DEFINING, KIND_OF_FILE, STRATEGY, TAG
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.findings import Place
from atlas_lsp.ide.cursor import Name
from atlas_lsp.text.display import quote
from atlas_lsp.text.edits import Edit, to_json


class Occurrence(NamedTuple):
    """A place that holds a name, and whether that is its definition."""

    place: Place
    defines: bool


class Refusal(Exception):
    """A rename cannot be done. The message says why."""


def definition(snapshot: Snapshot, name: Name) -> list[Place]:
    """Where a name is defined. A tag that has no rule leads to the cards that score it."""
    home = KIND_DEFINING.get(name.category)
    if home and (entry := snapshot.context.table(home).by_id.get(name.text)):
        return [snapshot.place_of(entry.record)]
    uses = occurrences(snapshot, name, CARDS.file) if name.category == TAG else []
    return [found.place for found in uses]


def _tables_with(snapshot: Snapshot, category: str) -> list[Table[Any]]:
    """The tables of the existing files that can hold a name of this category."""
    kinds = [kind for kind in FILE_KINDS if category in kind.names.values()]
    return [table for table in map(snapshot.context.table, kinds) if table.file]


def occurrences(snapshot: Snapshot, name: Name, only_file: str | None = None) -> list[Occurrence]:
    """Every place that holds a name, in the atlas's own files and its negative fixtures."""
    found = []
    for table in _tables_with(snapshot, name.category):
        kind, document = table.kind, table.document
        if document is None or only_file not in (None, kind.file):
            continue
        patterns = [pattern for pattern, held in kind.names.items() if held == name.category]
        in_records = [pattern[2:] for pattern in patterns if pattern[0] == kind.list_key]
        records = document.records if in_records else ()
        likely = [r for r in records if name.text in r.text or "\\" in r.text]
        for record, own in [(document.envelope, patterns), *((r, in_records) for r in likely)]:
            for path, text in (one for each in own for one in kind.strings_at(record.value, each)):
                if text == name.text:
                    defines = kind.defines == name.category and path == (kind.id_key,)
                    found.append(Occurrence(snapshot.place_of(record, path), defines))
    return sorted(found)


def require_renamable(snapshot: Snapshot, name: Name) -> None:
    """Raises `Refusal` if a name is reserved, or if a use of it could be missed."""
    if name == (STRATEGY, UNKNOWN):
        raise Refusal(f'"{UNKNOWN}" stands for a miss, and cannot be renamed.')
    for table in _tables_with(snapshot, name.category):
        file, document = table.kind.file, table.document
        if table.kind.is_frozen and occurrences(snapshot, name, file):
            raise Refusal(f"{quote(name.text)} is in {file}, so renaming it would break the seal.")
        for entry in table.entries:
            record = entry.record
            mistyped = entry.violations and record.value != entry.fields
            if mistyped and name.text in record.text:
                raise Refusal(
                    f"A record in {file} that mentions {quote(name.text)} has a value of "
                    "the wrong type, so a use there could be missed. Mend it first."
                )
        if document and table.kind.must_draw and name.text not in document.text:
            continue
        if document is None or document.faults() or (table.kind.list_key and not document.has_list):
            raise Refusal(f"{file} is broken, so a use there could be missed. Mend it first.")


def rename(snapshot: Snapshot, name: Name, new: str) -> dict[str, list[Edit]]:
    """The edits, by file, that rename a name everywhere. Raises `Refusal` if that is not safe.

    White space around the new name is dropped: it cannot be seen in an editor's input box.
    """
    require_renamable(snapshot, name)
    if not (new := new.strip()):
        raise Refusal("The new name is empty.")
    if new == UNKNOWN:
        raise Refusal(f'"{UNKNOWN}" is reserved: it stands for a miss.')
    if snapshot.settings.policy.find(new):
        raise Refusal("The new name holds a forbidden token. Choose another.")
    # Even an undefined use of the new name bars it: that use would start to mean the renamed
    # thing, and could change a score.
    for (where, _), _ in occurrences(snapshot, name._replace(text=new)):
        if new != name.text and not KIND_OF_FILE[where].is_frozen:
            raise Refusal(f"The {name.category} name {quote(new)} is already taken in {where}.")
    edits: dict[str, list[Edit]] = {}
    for (file, span), _ in occurrences(snapshot, name):
        edits.setdefault(file, []).append(Edit(*span, to_json(new)))
    return edits

"""Where a name is defined and used, and renaming it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from atlas_lsp.analysis.snapshot import Place, Snapshot
from atlas_lsp.atlas.files import CARDS, CASES, LEDGER, PROBLEMS
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.ide.cursor import DEFINED_IN, SITES, Kind, Name, holds_names
from atlas_lsp.source.display import quote
from atlas_lsp.source.edits import Edit, to_json
from atlas_lsp.source.record import Record
from atlas_lsp.source.tree import Path

_USED_IN = {
    Kind.strategy: (CARDS, CASES),
    Kind.problem: (PROBLEMS, CASES),
    Kind.case: (CASES,),
    Kind.tag: (CARDS, PROBLEMS),
    Kind.claim: (LEDGER, CARDS),
}


class Occurrence(NamedTuple):
    place: Place
    defines: bool


class Refusal(Exception):
    """Why a rename cannot be done."""


def definition(snapshot: Snapshot, name: Name) -> list[Place]:
    """A tag has no definition, so it leads to the cards that score it."""
    if name.kind not in DEFINED_IN:
        return [found.place for found in occurrences(snapshot, name, CARDS.file)]
    entry = snapshot.atlas.table(DEFINED_IN[name.kind]).by_id.get(name.text)
    return [snapshot.place_of(entry.record)] if entry else []


def occurrences(snapshot: Snapshot, name: Name, only_file: str | None = None) -> list[Occurrence]:
    """In the atlas's own files and its negative fixtures, never in a copied source."""
    sites = [site for site, kind in SITES.items() if kind is name.kind]
    home = DEFINED_IN.get(name.kind)
    found = []
    for file, document in snapshot.documents.items():
        if not holds_names(file) or only_file not in (None, file):
            continue
        inner = [site[2:] for site in sites if site[0] == document.layout.key]
        likely = [
            r for r in (document.records if inner else ()) if name.text in r.text or "\\" in r.text
        ]
        for record, patterns in [(document.shell, sites), *((record, inner) for record in likely)]:
            for path in _paths(record, patterns, name.text):
                defines = record.layout == home and path == (record.layout.id_key,)
                found.append(Occurrence(snapshot.place_of(record, path), defines))
    return sorted(found)


def _paths(record: Record, patterns: list[Path], text: str) -> Iterator[Path]:
    def walk(value: Any, pattern: Path, path: Path) -> Iterator[Path]:
        if not pattern:
            if value == text:
                yield path
        elif pattern[0] == 0:
            for index, item in enumerate(value if isinstance(value, list) else ()):
                yield from walk(item, pattern[1:], (*path, index))
        elif isinstance(value, dict) and pattern[0] in value:
            yield from walk(value[pattern[0]], pattern[1:], (*path, pattern[0]))

    for pattern in patterns:
        yield from walk(record.value, pattern, ())


def require_renamable(snapshot: Snapshot, name: Name) -> None:
    if name.kind is Kind.strategy and name.text == UNKNOWN:
        raise Refusal(f'"{UNKNOWN}" stands for a miss, and cannot be renamed.')
    for layout in _USED_IN[name.kind]:
        for entry in snapshot.atlas.table(layout).entries:
            value = entry.record.value
            mistyped = (
                not entry.record.broken and value is not entry.fields and value != entry.fields
            )
            if mistyped and name.text in entry.record.text:
                raise Refusal(
                    f"{layout.file} has a value of the wrong type beside a use. Mend it first."
                )
    own = [layout.file for layout in _USED_IN[name.kind]]
    for file in filter(holds_names, snapshot.files):
        text, document = snapshot.files[file].text, snapshot.documents.get(file)
        if file in own or (
            file in snapshot.companions.fixtures and (not document or name.text in text)
        ):
            listless = document is None or (file in own and not document.has_list)
            if listless or (document and document.faults()):
                raise Refusal(f"{file} is broken, so a use there could be missed. Mend it first.")


def rename(snapshot: Snapshot, name: Name, new: str) -> dict[str, list[Edit]]:
    require_renamable(snapshot, name)
    if not new.strip():
        raise Refusal("The new name is empty.")
    if new == UNKNOWN:
        raise Refusal(f'"{UNKNOWN}" is reserved: it stands for a miss.')
    if snapshot.mask(new) != new:
        raise Refusal("The new name holds a forbidden token.")
    # A mere use counts too: it would start to mean this name, and that could change a score.
    if new != name.text and (taken := occurrences(snapshot, Name(name.kind, new))):
        raise Refusal(
            f"The {name.kind.value} name {quote(new)} is already taken in {taken[0].place.file}."
        )
    edits: dict[str, list[Edit]] = {}
    for (file, span), _ in occurrences(snapshot, name):
        edits.setdefault(file, []).append(Edit(*span, to_json(new)))
    return edits

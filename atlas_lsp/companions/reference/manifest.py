"""The manifest's rows, and the copied files that they lead to."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from atlas_lsp.atlas.files import MANIFEST
from atlas_lsp.atlas.linked import Reference, Target
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.linking import LINKERS, LinkedFile
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.leaks.policy import WITHHELD_KEYS
from atlas_lsp.text.document import Document
from atlas_lsp.text.file import File
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.values import Json, objects_in

CARDS_ARTIFACT = "strategy_cards.json"
HYPOTHESES_ARTIFACT = "strategy_hypothesis_set.json"
SKILLS_ARTIFACT = "prover_skill_atlas.json"
ARTIFACTS = (CARDS_ARTIFACT, HYPOTHESES_ARTIFACT, SKILLS_ARTIFACT)


def _reference_of(row: Json) -> Reference | None:
    """The path that a row of the manifest gives, if it gives one."""
    path, target_ref = row.get("path"), row.get("target_ref")
    if path and isinstance(path, str):
        return Reference(path, from_ancestor=False)
    if target_ref and isinstance(target_ref, str):
        return Reference(target_ref.removeprefix("microcosm-substrate/"), from_ancestor=True)
    return None


class Copy:
    """A copied file. What is slow to work out is kept for as long as the file is unchanged."""

    def __init__(self, name: str, file: File) -> None:
        self.name = name
        self.file = file
        # A file in another encoding is still searched, as far as it is UTF-8.
        self.text = file.text if file.undecoded is None else file.data.decode("utf-8", "replace")

    @cached_property
    def unix_text(self) -> str:
        """The text with every line ending as LF."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def line_count(self) -> int:
        """The number of lines. A last one with no ending counts, so an empty file has one."""
        return self.unix_text.count("\n") + (not self.unix_text.endswith("\n"))

    @cached_property
    def byte_count(self) -> int:
        """The size of the file, with its byte-order mark."""
        return len(self.file.data)

    @cached_property
    def digests_with_other_endings(self) -> list[str]:
        """The digests with LF and with CRLF, to tell if only the line endings changed."""
        unix = self.file.data.replace(b"\r\n", b"\n")
        return [File("", undecoded=data).sha256 for data in (unix, unix.replace(b"\n", b"\r\n"))]

    @cached_property
    def document(self) -> Document:
        """The file read as JSON in one piece, with no schema."""
        return Document(self.text, FileKind(self.name, has_schema=False), WITHHELD_KEYS)

    @property
    def payload(self) -> Json | None:
        """The file as a JSON object, if it is one."""
        envelope = self.document.envelope
        sound = not (envelope.broken or self.file.failure) and isinstance(envelope.value, dict)
        return envelope.value if sound else None


class ManifestRow(NamedTuple):
    """A row of the manifest, where it leads, and the file there if that could be read."""

    number: int
    fields: Json
    target: Target
    copy: Copy | None

    @property
    def artifact(self) -> str | None:
        """Which of the three known files this is, by the last part of its `source_ref`."""
        source = self.fields.get("source_ref")
        name = source.rpartition("/")[2] if isinstance(source, str) else None
        return name if name in ARTIFACTS else None

    @property
    def digest_matches(self) -> bool:
        """Whether the copy is there, and has the digest that the row states."""
        return self.copy is not None and self.stated_digest == self.copy.file.sha256

    @property
    def stated_digest(self) -> str:
        """The row's `sha256` in lower case and without its prefix, or "" if it has none."""
        stated = self.fields.get("sha256")
        return stated.lower().removeprefix("sha256:") if isinstance(stated, str) else ""


def artifacts_among(rows: Iterable[ManifestRow]) -> dict[str, Copy]:
    """The known files that are there and are JSON objects."""
    return {
        row.artifact: row.copy
        for row in rows
        if row.artifact and row.copy and row.copy.payload is not None
    }


def ids_in(holder: object, key: str) -> list[str]:
    """The strategy ids in a list of a copied file, which follows no schema here."""
    found = (item.get("strategy_id") for _, item in objects_in(holder, key))
    return [name for name in found if name and isinstance(name, str)]


@query
def manifest_rows(context: Context) -> tuple[ManifestRow, ...]:
    """The rows under `modules`. There are none if there is no manifest that can be read."""
    rows = []
    for number, fields in objects_in(context.table(MANIFEST).top_level, "modules"):
        reference = _reference_of(fields)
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

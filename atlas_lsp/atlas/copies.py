"""The files that a manifest lists as copied in."""

from functools import cached_property
from typing import Any, NamedTuple

from atlas_lsp.source.document import Document
from atlas_lsp.source.file import File
from atlas_lsp.source.record import Layout

CARDS_ARTIFACT = "strategy_cards.json"
HYPOTHESES_ARTIFACT = "strategy_hypothesis_set.json"
SKILLS_ARTIFACT = "prover_skill_atlas.json"
ARTIFACTS = (CARDS_ARTIFACT, HYPOTHESES_ARTIFACT, SKILLS_ARTIFACT)


class Target(NamedTuple):
    """Where a row leads: a name within the atlas, or nowhere that may be opened."""

    name: str
    file: File | None = None
    escapes: bool = False


class Copy:
    """A copied file. What is slow to work out is kept for as long as the file is unchanged."""

    def __init__(self, name: str, file: File) -> None:
        self.name = name
        self.file = file
        # A file in another encoding is still searched, as far as it is UTF-8.
        self.text = file.text if file.undecoded is None else file.data.decode("utf-8", "replace")

    @cached_property
    def unix_text(self) -> str:
        return self.text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def line_count(self) -> int:
        return self.unix_text.count("\n") + (not self.unix_text.endswith("\n"))

    @cached_property
    def byte_count(self) -> int:
        return len(self.file.data)

    @cached_property
    def digests_with_other_endings(self) -> list[str]:
        unix = self.file.data.replace(b"\r\n", b"\n")
        return [File("", undecoded=data).sha256 for data in (unix, unix.replace(b"\n", b"\r\n"))]

    @cached_property
    def document(self) -> Document:
        return Document(self.text, Layout(self.name))

    @property
    def payload(self) -> dict[str, Any] | None:
        """The file as a JSON object, if it is one."""
        shell = self.document.shell
        sound = not (shell.broken or self.file.failure) and isinstance(shell.value, dict)
        return shell.value if sound else None


class Row(NamedTuple):
    number: int
    fields: dict[str, Any]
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
        return self.copy is not None and self.stated_digest == self.copy.file.sha256

    @property
    def stated_digest(self) -> str:
        stated = self.fields.get("sha256")
        return stated.lower().removeprefix("sha256:") if isinstance(stated, str) else ""


def artifacts_among(rows: list[Row]) -> dict[str, Copy]:
    """The known files that are there and are JSON objects."""
    return {
        row.artifact: row.copy
        for row in rows
        if row.artifact and row.copy and row.copy.payload is not None
    }


def objects_in(holder: object, key: str) -> list[tuple[int, dict[str, Any]]]:
    """The objects in the list at `key`, with their indexes. Copied files follow no schema here."""
    items = holder.get(key) if isinstance(holder, dict) else None
    indexed = enumerate(items if isinstance(items, list) else ())
    return [(index, item) for index, item in indexed if isinstance(item, dict)]


def ids_in(holder: object, key: str) -> list[str]:
    found = (item.get("strategy_id") for _, item in objects_in(holder, key))
    return [name for name in found if name and isinstance(name, str)]

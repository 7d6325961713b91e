"""The optional files beside the three: negative fixtures, the manifest, and what it lists."""

from collections.abc import Iterator
from typing import NamedTuple

from atlas_lsp.analysis.fixtures import Fixture, read_fixture
from atlas_lsp.analysis.folder import Folder
from atlas_lsp.atlas.copies import CARDS_ARTIFACT, Copy, Row, Target, artifacts_among, objects_in
from atlas_lsp.atlas.files import MANIFEST, TABLES
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.policy import Policy
from atlas_lsp.rules import artifacts, files, leakage, shape, sources
from atlas_lsp.rules.base import Finding
from atlas_lsp.rules.negative import FIXTURES
from atlas_lsp.source.document import Document
from atlas_lsp.source.file import File

_SCANNED_ANYWAY = {MANIFEST.file, *FIXTURES, *(layout.file for layout in TABLES)}


class Sources(NamedTuple):
    manifest: File | None
    document: Document | None
    rows: list[Row]
    leaks: dict[Copy, list[Finding]]
    findings: list[Finding]


NO_SOURCES = Sources(None, None, [], {}, [])


class Companions(NamedTuple):
    fixtures: dict[str, Fixture]
    sources: Sources
    against_cards: list[Finding]

    def findings(self) -> Iterator[Finding]:
        for fixture in self.fixtures.values():
            yield from fixture.findings
        yield from self.sources.findings
        yield from self.against_cards

    def files(self) -> Iterator[tuple[str, File, Document | None]]:
        for name, fixture in self.fixtures.items():
            yield name, fixture.file, fixture.document
        if self.sources.manifest:
            yield MANIFEST.file, self.sources.manifest, self.sources.document
        known = {row.copy for row in self.sources.rows if row.artifact}
        for copy in self.sources.leaks:
            file = File(copy.text) if copy.file.failure else copy.file
            yield copy.name, file, copy.document if copy in known else None


def read_companions(
    folder: Folder, atlas: Atlas, policy: Policy, earlier: Companions | None, same_cards: bool
) -> Companions:
    kept = earlier.fixtures if earlier and same_cards else {}
    fixtures = {
        name: kept[name]
        if name in kept and kept[name].file is file
        else read_fixture(name, file, atlas, policy)
        for name in FIXTURES
        if (file := folder.read(name))
    }
    copied = _read_sources(folder, policy, earlier.sources if earlier else NO_SOURCES)
    if earlier and same_cards and copied is earlier.sources:
        return Companions(fixtures, copied, earlier.against_cards)
    cards = artifacts_among(copied.rows).get(CARDS_ARTIFACT)
    against = list(artifacts.check_against_atlas(cards, atlas.cards)) if cards else []
    return Companions(fixtures, copied, against)


def _read_sources(folder: Folder, policy: Policy, old: Sources) -> Sources:
    file = folder.read(MANIFEST.file)
    if file is None:
        return NO_SOURCES
    if file.failure:
        return Sources(file, None, [], {}, [files.unreadable(MANIFEST.file, file)])
    document = (
        old.document if old.manifest is file and old.document else Document(file.text, MANIFEST)
    )
    shell = document.shell
    copies = {(copy.name, copy.file): copy for copy in old.leaks}
    rows = []
    for number, fields in objects_in(None if shell.broken else shell.value, "modules"):
        target = _follow(folder, fields.get("path"), fields.get("target_ref"))
        rows.append(Row(number, fields, target, _copy(target, copies)))
    if old.manifest is file and [row.target for row in rows] == [row.target for row in old.rows]:
        return old

    known = {row.copy for row in rows if row.artifact}
    leaks = {
        copy: old.leaks[copy]
        if copy in old.leaks and copy not in known
        else _scan(copy, copy in known, policy)
        for copy in dict.fromkeys(row.copy for row in rows if row.copy)
    }
    findings = [
        *files.syntax(document),
        *files.repeated_keys([shell]),
        *leakage.tokens([shell], policy),
        *artifacts.check_artifacts(rows),
        *(finding for found in leaks.values() for finding in found),
    ]
    if not shell.broken:
        findings += shape.check_shell(shell)
        if isinstance(shell.value, dict):
            findings += sources.check_manifest(shell, rows)
    return Sources(file, document, rows, leaks, findings)


def _follow(folder: Folder, path: object, target_ref: object) -> Target:
    if path and isinstance(path, str):
        return folder.follow(path, from_ancestor=False)
    if target_ref and isinstance(target_ref, str):
        return folder.follow(target_ref.removeprefix("microcosm-substrate/"), from_ancestor=True)
    return Target("")


def _copy(target: Target, copies: dict[tuple[str, File], Copy]) -> Copy | None:
    name, file, _ = target
    if file is None or (file.failure and file.undecoded is None):
        return None
    if (name, file) not in copies:
        copies[name, file] = Copy(name, file)
    return copies[name, file]


def _scan(copy: Copy, as_json: bool, policy: Policy) -> list[Finding]:
    if copy.name in _SCANNED_ANYWAY:
        return []
    if as_json:
        return list(leakage.tokens([copy.document.shell], policy))
    return list(leakage.tokens_in_text(copy.name, copy.text, policy))

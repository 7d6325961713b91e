"""Runs a negative fixture through the rules that real input goes through."""

from typing import NamedTuple

from atlas_lsp.analysis.tables import read_table
from atlas_lsp.atlas.files import CASES, INPUTS
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.policy import Policy
from atlas_lsp.rules import files, leakage, references
from atlas_lsp.rules.base import Cases, Finding
from atlas_lsp.rules.negative import FIXTURES, NOT_OBSERVED
from atlas_lsp.source.document import Document
from atlas_lsp.source.file import File
from atlas_lsp.source.record import Layout


class Fixture(NamedTuple):
    file: File
    document: Document | None
    observed: list[Finding]  # Of its own code. These are expected, and never shown.
    findings: list[Finding]


def read_fixture(name: str, file: File, atlas: Atlas, policy: Policy) -> Fixture:
    if file.failure:
        return Fixture(file, None, [], [files.unreadable(name, file)])
    rule, document = FIXTURES[name], Document(file.text, Layout(name))
    shell = document.shell
    findings = list(leakage.tokens([shell], policy))
    if shell.fault:
        message = (
            f"This negative fixture must draw {rule.code}, but cannot be read. {shell.fault.cause}"
        )
        findings.append(Finding(NOT_OBSERVED, shell, (), message, span=shell.fault[1:]))
        return Fixture(file, document, [], findings)

    top = shell.value if isinstance(shell.value, dict) else {}
    lists = [layout for layout in INPUTS if layout.key in top]
    drawn = [] if lists else list(leakage.forbidden_keys([shell]))
    for layout in lists:
        reading = read_table(file, layout, policy, None)
        drawn += reading.of_records + reading.of_file
        if layout == CASES:
            drawn += references.unknown_candidates(atlas, Cases(reading.table.entries, []))
    observed = [finding for finding in drawn if finding.rule is rule]
    held_back = rule is references.UNKNOWN_ID and not atlas.cards.knows_every_id
    if not (observed or held_back):
        message = f"This negative fixture must draw {rule.code}, but breaks that rule nowhere."
        findings.append(Finding(NOT_OBSERVED, shell, (), message))
    return Fixture(file, document, observed, findings)

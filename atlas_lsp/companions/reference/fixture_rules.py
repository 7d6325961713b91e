"""Negative fixtures: files that break a rule on purpose, to show that it is still enforced."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas.files import CARDS, CASES, FIXTURES, REQUIRED
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import file_check, run_checks
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.leaks.rules import forbidden_keys_in
from atlas_lsp.rules.references import UNKNOWN_ID
from atlas_lsp.text.file_kind import FileKind

NOT_OBSERVED = Rule(
    "ATLAS_NEGATIVE_CASE_NOT_OBSERVED",
    "A negative fixture does not break the rule that it is named for.",
    why="These files beside an atlas are deliberate offenders: "
    f"{', '.join(kind.file for kind in FIXTURES)}. One that passes no longer tests its rule.",
    example="A release_overclaim.json in which every flag is false.",
    cure="Put the offence back, or delete the file. Only `atlas-lsp run` needs all eight.",
)


@file_check(*FIXTURES)
def negative_fixture(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports a fixture that no longer breaks its rule."""
    if (envelope := table.envelope) is None:
        return
    demand = f"This negative fixture must break the rule {table.kind.must_draw}"
    if fault := envelope.fault:
        message = f"{demand}, but cannot be read. {fault.cause}"
        yield Finding(NOT_OBSERVED, envelope, (), message, span=(fault.start, fault.end))
    elif not offences(context, table.kind):
        held_back = _needs_cards(table.kind) and not context.cards.knows_every_id
        if not held_back:
            yield Finding(NOT_OBSERVED, envelope, (), f"{demand}, but nothing in it does.")


@query
def offences(context: Context, fixture: FileKind[Any]) -> tuple[Finding, ...]:
    """The findings of a fixture's own rule, when it is checked as if it were real input."""
    table = context.table(fixture)
    if table.file is None or table.envelope is None or table.envelope.fault:
        return ()
    roles = [kind for kind in REQUIRED if kind.list_key in table.top_level]
    drawn = [] if roles else forbidden_keys_in(table.envelope)
    for role in roles:
        files = {role: table.file}
        if role is CASES and _needs_cards(fixture) and (cards := context.file(CARDS)):
            files[CARDS] = cards
        for group in run_checks(context.supposing(files)):
            drawn += group.findings
    return tuple(finding for finding in drawn if finding.rule.code == fixture.must_draw)


def _needs_cards(fixture: FileKind[Any]) -> bool:
    """Whether the offence can be seen only against the cards of the atlas beside it."""
    return fixture.must_draw == UNKNOWN_ID.code

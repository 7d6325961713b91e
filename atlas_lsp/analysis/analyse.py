"""Builds a snapshot from a folder's files, reusing an earlier one where it can."""

from collections.abc import Sequence

from atlas_lsp.analysis import case_findings, reach
from atlas_lsp.analysis.case_findings import CaseFindings
from atlas_lsp.analysis.companions import read_companions
from atlas_lsp.analysis.folder import Folder, Settings
from atlas_lsp.analysis.snapshot import Readings, Snapshot
from atlas_lsp.analysis.tables import read_table
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, TABLES
from atlas_lsp.atlas.model import Atlas, Case
from atlas_lsp.atlas.scoring import Outcome, Scorer
from atlas_lsp.rules.base import ATLAS_CHECKS, CASE_CHECKS, Across, Cases, Finding, Scored


def analyse(folder: Folder, settings: Settings, earlier: Snapshot | None = None) -> Snapshot:
    if earlier and earlier.settings != settings:
        earlier = None
    policy, old = settings.policy, earlier.readings if earlier else {}
    readings = {one: read_table(folder.read(one.file), one, policy, old.get(one)) for one in TABLES}
    cards = readings[CARDS].table
    if earlier and earlier.atlas.cards is cards:
        scorer = earlier.atlas.scorer
    else:
        strategies = [card.strategy for card in cards.by_id.values()]
        scorer = earlier.atlas.scorer.revised(strategies) if earlier else Scorer(strategies)
    atlas = Atlas({layout: reading.table for layout, reading in readings.items()}, scorer)

    outcomes, of_cases = _score(atlas, readings, settings.ignore, earlier)
    of_atlas = [
        earlier.of_atlas[index]
        if earlier and _still_holds(across, earlier.of_atlas[index], earlier.atlas, atlas)
        else list(across.check(atlas))
        for index, across in enumerate(ATLAS_CHECKS)
    ]
    same_cards = earlier is not None and earlier.atlas.cards is cards
    beside = earlier.companions if earlier else None
    companions = read_companions(folder, atlas, policy, beside, same_cards)
    return Snapshot(settings, readings, atlas, outcomes, of_cases, of_atlas, companions)


def _still_holds(across: Across, findings: list[Finding], old: Atlas, new: Atlas) -> bool:
    for layout in across.layouts:
        before, after = old.table(layout), new.table(layout)
        if before is after:
            continue
        view = across.only.get(layout)
        if not (view and after.document) or before.all_readable != after.all_readable:
            return False
        start, old_end, new_end = after.document.splice
        was, now = before.entries[start:old_end], after.entries[start:new_end]
        gone = {entry.record for entry in was}
        if list(map(view, was)) != list(map(view, now)) or any(f.record in gone for f in findings):
            return False
    return True


def _score(
    atlas: Atlas, readings: Readings, ignore: frozenset[str], earlier: Snapshot | None
) -> tuple[list[Outcome | None], CaseFindings]:
    cases = atlas.cases.entries
    if earlier is None:
        outcomes, findings = _check_cases(atlas, cases, ignore)
        return outcomes, case_findings.arranged(findings, atlas.cases.document)
    old = earlier.atlas
    outcomes = earlier.outcomes.copy()
    reached: set[int] = set()
    replaced: Sequence[Case] = ()
    if old.cases is not atlas.cases:
        start, old_end, new_end = readings[CASES].splice
        outcomes[start:old_end] = [None] * (new_end - start)
        reached.update(range(start, new_end))
        replaced = old.cases.entries[start:old_end]
    if old.problems is not atlas.problems:
        reached.update(reach.through_problems(old, atlas, readings[PROBLEMS].splice))
    if old.cards is not atlas.cards:
        reached.update(reach.through_cards(old, atlas))
    if not (reached or replaced):
        return earlier.outcomes, earlier.of_cases

    indexes = sorted(reached)
    rescored = [cases[index] for index in indexes]
    fresh, findings = _check_cases(atlas, rescored, ignore)
    for index, outcome in zip(indexes, fresh, strict=True):
        outcomes[index] = outcome
    outdated = {case.record for case in (*rescored, *replaced)}
    return outcomes, case_findings.revised(
        earlier.of_cases, outdated, findings, old.cases.document, atlas.cases.document
    )


def _check_cases(
    atlas: Atlas, cases: Sequence[Case], ignore: frozenset[str]
) -> tuple[list[Outcome | None], list[Finding]]:
    outcomes: list[Outcome | None] = []
    scored: list[Scored] = []
    for case in cases:
        evidence = atlas.evidence(case)
        outcome = None
        if evidence is not None:
            outcome = atlas.scorer.select(evidence)
            scored.append((case, evidence, outcome))
        outcomes.append(outcome)
    batch = Cases(cases, scored)
    found = [finding for check in CASE_CHECKS for finding in check(atlas, batch)]
    return outcomes, [f for f in found if f.rule.code not in ignore] if ignore else found

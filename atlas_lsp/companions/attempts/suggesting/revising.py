"""Makes suggested edits in memory, with all that follows from them, or refuses."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Card
from atlas_lsp.atlas.files import CARDS, SEAL, TAG_RULES
from atlas_lsp.companions.attempts.suggesting.results import SuggestedEdit
from atlas_lsp.engine.findings import Finding, Safety, Severity, Stage
from atlas_lsp.engine.tables import read_table
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.starter_files import empty
from atlas_lsp.rules.declared import EXPECTATION
from atlas_lsp.rules.tuning import RATE_EXCEEDED
from atlas_lsp.text.appending import append_records
from atlas_lsp.text.display import quote
from atlas_lsp.text.edits import Assign, Edit, apply, edits_for
from atlas_lsp.text.file import File
from atlas_lsp.text.values import Json
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import Examined, examine
from atlas_lsp.workspace.fixing import Fixer
from atlas_lsp.workspace.inputs import Buffers
from atlas_lsp.workspace.paths import key_of

_REFUSED = "nothing was changed, as the edits would"


def revised(
    examined: Examined,
    disk: Disk,
    buffers: Buffers,
    edits: Sequence[SuggestedEdit],
    pause: Callable[[], None] = lambda: None,
) -> dict[str, File]:
    """The files that some edits change, by name, with tags and declarations refreshed.

    Raises `AtlasError` if that would break the seal or an expected field, or fail the check.
    """
    folder, old = examined.folder, examined.snapshot
    assert old
    files = {CARDS.file: _cards(old, edits), **_rules(old, edits)}
    buffers = {**buffers, **{key_of(os.path.join(folder, name)): files[name] for name in files}}
    fixer = Fixer([examine(folder, disk, buffers, old)], disk, buffers)
    fixer.fix([folder], Safety.unsafe, _follows_from_edits, pause)
    new = fixer.snapshot(folder)
    _require_no_harm(old, new)
    names = [*files, *(one.name for one in fixer.edits.values())]
    return {name: new.files[name] for name in names}


def _follows_from_edits(finding: Finding) -> bool:
    return finding.rule.is_stale and finding.rule.stage >= Stage.tags


def _cards(snapshot: Snapshot, edits: Sequence[SuggestedEdit]) -> File:
    """The cards' file. A card that moves takes its own text along, and the commas stay."""
    cards, places = snapshot.atlas.cards.by_id, snapshot.atlas.scorer.ids
    order, lists = list(places), dict[str, Json]()
    for edit in edits:
        if edit.before:
            order.remove(edit.strategy_id)
            order.insert(order.index(edit.before), edit.strategy_id)
            continue
        card, own = cards[edit.strategy_id], lists.setdefault(edit.strategy_id, {})
        field = "negative_triggers" if "negative" in edit.kind else _trigger_field(card)
        others = [tag for tag in own.get(field, card.items(field)) if tag != edit.tag]
        own[field] = [*others, edit.tag] if edit.kind.startswith("add") else others
    document, changes = snapshot.documents[CARDS.file], []
    for place, name in zip(places, order, strict=True):
        was, now = cards[place].record, cards[name].record
        text = apply(now.text[: now.tree.end], edits_for(now, Assign((), lists.get(name, {}))))
        changes.append(Edit(*document.absolute(was, was.tree.span), text.strip()))
    file = snapshot.files[CARDS.file]
    return file.with_text(apply(file.text, changes))


def _trigger_field(card: Card) -> str:
    return card.trigger_field if card.strategy.triggers else "trigger_features"


def _rules(snapshot: Snapshot, edits: Sequence[SuggestedEdit]) -> dict[str, File]:
    records = [*{edit.tag: asdict(edit.rule) for edit in edits if edit.rule}.values()]
    if not records:
        return {}
    if (file := snapshot.files.get(TAG_RULES.file)) is None:
        used = tags_of_cards(snapshot.context) | tags_of_problems(snapshot.context)
        own = sorted(used - {"", *(record["tag_id"] for record in records)})
        records[:0] = [{"tag_id": tag, "description": "Set by hand."} for tag in own]
        file = empty(TAG_RULES)
    document = read_table(TAG_RULES, file, None).document
    assert document
    return {TAG_RULES.file: file.with_text(apply(file.text, append_records(document, records)))}


def _require_no_harm(old: Snapshot, new: Snapshot) -> None:
    """Raises `AtlasError` if the edits do harm. No message names or counts a held-out case."""
    if old.seal and new.seal and _departing(new) - _departing(old):
        raise AtlasError(
            f"{_REFUSED} break the seal. Tune before you seal. To tune all the same, move "
            f"{SEAL.file} away, apply the edits, put it back, and run `atlas-lsp seal --reseal`"
        )
    if unmet := _unmet(new) - _unmet(old):
        cases = [case.id for case, _ in new.open_cases() if case.id in {name for name, _ in unmet}]
        case = f"case {quote(cases[0] or '')}" if cases else "a held-out case"
        raise AtlasError(
            f"{_REFUSED} break an expected field of {case}. Remove that field, or make only the "
            "edits that leave the case alone"
        )
    least = Severity.error if old.is_blocked(strict=True) else Severity.warning
    for rule in sorted(new.counts - old.counts, key=lambda rule: rule.code):
        if rule.severity <= least:
            cure = "Make fewer edits"
            if rule.severity is Severity.warning or rule is RATE_EXCEEDED:
                cure += ", or add that code to the setting `ignore`"
            raise AtlasError(f"{_REFUSED} fail the check with {rule.code}. {rule.summary} {cure}")


def _departing(snapshot: Snapshot) -> set[str | None]:
    return {one.row.id for one in snapshot.seal.departures} if snapshot.seal else set()


def _unmet(snapshot: Snapshot) -> set[tuple[str | None, object]]:
    findings = snapshot.findings_of(lambda rule: rule is EXPECTATION)
    return {(one.record.id, one.path) for one in findings if one.record}

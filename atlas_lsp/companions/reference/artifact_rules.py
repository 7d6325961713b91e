"""The three copied files that are read as JSON: cards, hypotheses and skills."""

from collections.abc import Iterator
from string import punctuation

from atlas_lsp.atlas.files import CARDS
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.companions.reference.manifest import (
    CARDS_ARTIFACT,
    HYPOTHESES_ARTIFACT,
    SKILLS_ARTIFACT,
    artifacts_among,
    ids_in,
    manifest_rows,
)
from atlas_lsp.companions.reference.manifest_rules import PREFIX, at_field, stated
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Link, Rule
from atlas_lsp.evidence.leaks.rules import forbidden_keys_in, is_forbidden_key
from atlas_lsp.text.display import quote
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json, objects_in, strings_in, whole_number


def _hindsight(name: str, summary: str, example: str, *, is_leak: bool = False) -> Rule:
    why = "A copied file must come from a run that could see no proofs and no answers."
    cure = "Copy the file from such a run."
    return Rule(PREFIX + name, summary, why=why, example=example, cure=cure, is_leak=is_leak)


def _consistency(name: str, summary: str, example: str) -> Rule:
    why = "The copied files must agree with themselves, with each other and with the atlas."
    cure = "Copy all three files from one run, the one that the atlas was drawn from."
    return Rule(PREFIX + name, summary, why=why, example=example, cure=cure)


def _flags(artifact: str, flags: dict[str, str]) -> dict[Rule, list[str]]:
    return {
        _hindsight(
            f"{name}_VISIBILITY_FORBIDDEN",
            f"In {artifact}, {path} is absent or is not false.",
            f'{{"{path.rpartition(".")[2]}": true}}',
        ): path.split(".")
        for name, path in flags.items()
    }


def _unclean(name: str, artifact: str, noun: str) -> Rule:
    summary = f"A {noun} in {artifact} has a proof-body key or an oracle key."
    return _hindsight(
        f"{name}_FORBIDDEN_PAYLOAD_KEY", summary, '{"proof_body": "..."}', is_leak=True
    )


def _no_card(name: str, what: str) -> Rule:
    summary = f"{what} has no card in {CARDS_ARTIFACT}."
    return _consistency(f"{name}_ID_NOT_IN_CARDS", summary, "A card was removed from the copy.")


MUST_BE_FALSE = {
    CARDS_ARTIFACT: _flags(
        CARDS_ARTIFACT,
        {
            "CARD_ORACLE": "leakage_policy.oracle_expected_strategy_visible_to_lab",
            "CARD_PROOF_BODY": "leakage_policy.truth_side_proof_bodies_in_cards",
        },
    ),
    HYPOTHESES_ARTIFACT: _flags(
        HYPOTHESES_ARTIFACT,
        {
            "HYPOTHESIS_PROOF_BODY": "proof_body_visible",
            "HYPOTHESIS_ORACLE": "oracle_expected_strategy_ids_visible",
        },
    ),
    SKILLS_ARTIFACT: _flags(
        SKILLS_ARTIFACT,
        {
            "SKILL_PROOF_BODY": "leakage_policy.truth_side_proof_bodies_in_skill_cells",
            "SKILL_ORACLE_PREMISE": "leakage_policy.oracle_needed_premise_ids_visible_before_check",
        },
    ),
}
MUST_BE_CLEAN = {
    CARDS_ARTIFACT: ("cards", _unclean("CARD", CARDS_ARTIFACT, "card")),
    HYPOTHESES_ARTIFACT: (
        "strategy_hypotheses",
        _unclean("HYPOTHESIS", HYPOTHESES_ARTIFACT, "hypothesis"),
    ),
    SKILLS_ARTIFACT: ("cells", _unclean("SKILL", SKILLS_ARTIFACT, "cell")),
}
UNSUPPORTED = _consistency(
    "ARTIFACT_PAYLOAD_UNSUPPORTED",
    "The copied cards, hypotheses or skills are not a JSON object.",
    "[]",
)
CARD_COUNT = _consistency(
    "CARD_COUNT_MISMATCH", "card_count does not count the cards with an id.", "A card was cut out."
)
CELL_COUNT = _consistency(
    "SKILL_CELL_COUNT_MISMATCH", "skill_cell_count does not count the cells.", "A cell was cut out."
)
NO_OVERLAP = _consistency(
    "CARD_ATLAS_OVERLAP_MISSING", "No copied card is in the atlas too.", "Cards of another project."
)
DISCONNECTED = _consistency(
    "CARD_ATLAS_DISCONNECTED",
    "A copied card shares with the atlas's card of its id no expansion term, no tactic, and "
    "fewer than three words of mathematical_lens.",
    "An id that was reused for another strategy.",
)
PHASE = _hindsight(
    "HYPOTHESIS_PHASE_NOT_PRE_ORACLE",
    "The hypothesis set's strategy_phase is not pre_oracle.",
    '{"strategy_phase": "post_oracle"}',
)
NOT_IN_SET = _consistency(
    "HYPOTHESIS_SELECTED_ID_NOT_IN_SET",
    "The hypothesis set's selected_strategy_id is not among its hypotheses.",
    "The selected hypothesis was cut out.",
)
HYPOTHESIS_NO_CARD = _no_card("HYPOTHESIS", "A hypothesis")
MAPPING_NO_CARD = _no_card("SKILL_MAPPING", "A row of strategy_card_mapping")
PROVENANCE_NO_CARD = _no_card("SKILL_SOURCE_CARD", "One of a cell's source_strategy_cards")


@unrestricted_check
def artifacts(context: Context) -> Iterator[Finding]:
    """Reports proofs or answers in the three known copies, and disagreements among them."""
    rows = manifest_rows(context)
    cards = artifacts_among(rows).get(CARDS_ARTIFACT)
    card_ids = set(ids_in(cards.payload, "cards")) if cards else None
    for artifact, copy in dict.fromkeys((row.artifact, row.copy) for row in rows):
        if not (artifact and copy):
            continue
        envelope = copy.document.envelope
        if copy.payload is None:
            fault = envelope.fault
            message = f"{artifact} must be a JSON object in UTF-8. {fault.cause if fault else ''}"
            yield Finding(UNSUPPORTED, envelope, (), message.strip(), span=fault and fault[1:])
            continue
        yield from _hindsight_findings(artifact, envelope)
        if artifact == CARDS_ARTIFACT:
            listed = ids_in(envelope.value, "cards")
            yield from _count(CARD_COUNT, envelope, "card_count", len(listed))
        elif artifact == HYPOTHESES_ARTIFACT:
            yield from _hypotheses(envelope, card_ids)
        else:
            yield from _skills(envelope, card_ids)


def _hindsight_findings(artifact: str, envelope: Record) -> Iterator[Finding]:
    for rule, (*above, flag) in MUST_BE_FALSE[artifact].items():
        holder = envelope.value.get(above[0]) if above else envelope.value
        if not isinstance(holder, dict):
            message = f"{above[0]} must hold {flag}, set to false."
            yield at_field(rule, envelope, (), above[0], message)
        elif holder.get(flag) is not False:
            message = f"{stated(holder, flag)}, and must be false."
            yield at_field(rule, envelope, tuple(above), flag, message)
    key, rule = MUST_BE_CLEAN[artifact]
    for found in forbidden_keys_in(envelope):
        if found.path[0] == key and is_forbidden_key(found.path[-1]):
            message = f"The key {quote(str(found.path[-1]))} is forbidden in a copied file too."
            yield Finding(rule, envelope, found.path, message, span=found.span)


def _count(rule: Rule, envelope: Record, field: str, right: int) -> Iterator[Finding]:
    if envelope.value.get(field) is not None and whole_number(envelope.value[field]) != right:
        message = f"{stated(envelope.value, field)}, but there are {right}."
        yield Finding(rule, envelope, (field,), message)


def _has_card(
    rule: Rule, envelope: Record, path: Path, name: object, ids: set[str] | None
) -> Iterator[Finding]:
    if ids is not None and name and isinstance(name, str) and name not in ids:
        yield Finding(rule, envelope, path, f"{quote(name)} has no card in {CARDS_ARTIFACT}.")


def _listed(rule: Rule, envelope: Record, key: str, ids: set[str] | None) -> Iterator[Finding]:
    for index, item in objects_in(envelope.value, key):
        path = key, index, "strategy_id"
        yield from _has_card(rule, envelope, path, item.get("strategy_id"), ids)


def _hypotheses(envelope: Record, card_ids: set[str] | None) -> Iterator[Finding]:
    payload = envelope.value
    if payload.get("strategy_phase") != "pre_oracle":
        message = f"{stated(payload, 'strategy_phase')}, and must be pre_oracle."
        yield at_field(PHASE, envelope, (), "strategy_phase", message)
    selected = payload.get("selected_strategy_id")
    if selected and selected not in ids_in(payload, "strategy_hypotheses"):
        message = f"{stated(payload, 'selected_strategy_id')}, which is none of the hypotheses."
        yield Finding(NOT_IN_SET, envelope, ("selected_strategy_id",), message)
    yield from _listed(HYPOTHESIS_NO_CARD, envelope, "strategy_hypotheses", card_ids)


def _skills(envelope: Record, card_ids: set[str] | None) -> Iterator[Finding]:
    cells = objects_in(envelope.value, "cells")
    yield from _count(CELL_COUNT, envelope, "skill_cell_count", len(cells))
    yield from _listed(MAPPING_NO_CARD, envelope, "strategy_card_mapping", card_ids)
    for index, cell in cells:
        provenance = cell.get("provenance")
        names = provenance.get("source_strategy_cards") if isinstance(provenance, dict) else None
        for position, name in enumerate(names if isinstance(names, list) else ()):
            path = ("cells", index, "provenance", "source_strategy_cards", position)
            yield from _has_card(PROVENANCE_NO_CARD, envelope, path, name, card_ids)


@unrestricted_check
def copied_cards(context: Context) -> Iterator[Finding]:
    """Reports copied cards that have too little in common with the atlas's to be their source."""
    copy = artifacts_among(manifest_rows(context)).get(CARDS_ARTIFACT)
    if copy is None:
        return
    envelope, cards = copy.document.envelope, context.cards
    shared = set(ids_in(envelope.value, "cards")).intersection(cards.by_id) - {UNKNOWN}
    if not shared and cards.knows_every_id:
        message = f"None of these cards is in {CARDS.file}, so the atlas is not drawn from them."
        yield at_field(NO_OVERLAP, envelope, (), "cards", message)._replace(on_key=True)
    for index, copied in objects_in(envelope.value, "cards"):
        name = copied.get("strategy_id")
        if not (isinstance(name, str) and name in shared and cards.by_id[name].readable):
            continue
        if not _connected(copied, cards.by_id[name].fields):
            message = (
                f"{quote(name)} shares no expansion term, no tactic and fewer than three words of "
                "mathematical_lens with the atlas's card of that id."
            )
            detail = Detail(message, [Link("The atlas's card", CARDS, name)])
            at = ("cards", index, "strategy_id")
            yield Finding(DISCONNECTED, envelope, at[:2], detail, at=at)


def _connected(one: Json, other: Json) -> bool:
    def items(card: Json, field: str) -> set[str]:
        return {item.lower() for item in strings_in(card.get(field))}

    def lens(card: Json) -> set[str]:
        text = card.get("mathematical_lens")
        pieces = text.lower().replace("_", " ").split() if isinstance(text, str) else []
        return {word for piece in pieces if len(word := piece.strip(punctuation)) >= 3}

    fields = ("retrieval_expansion_terms", "lean_tactic_affordances")
    return any(items(one, f) & items(other, f) for f in fields) or len(lens(one) & lens(other)) >= 3

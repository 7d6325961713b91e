"""What can be written at a place: keys, names, recomputed values and whole records."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

import atlas_lsp.schemas as schemas
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import declarations
from atlas_lsp.atlas.entries import CARD_TERM_FIELDS
from atlas_lsp.atlas.files import (
    CARDS,
    CASES,
    KIND_DEFINING,
    PROBLEMS,
    STRATEGY,
    TAG,
    TAG_RULES,
)
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.tag_usage import tags_of_cards
from atlas_lsp.evidence.splits.held_out import HELD_OUT_KEY, known_splits
from atlas_lsp.evidence.splits.open_cases import tags_of_open_problems
from atlas_lsp.ide.extensions import NAMES, RIGHT_VALUES
from atlas_lsp.text.display import listing, printable, shorten
from atlas_lsp.text.edits import to_json
from atlas_lsp.text.file_kind import EACH, FileKind, as_pattern
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json, strings_in

# Stands where the cursor should stop. JSON text never holds it raw.
STOP = "\0"


class Offer(NamedTuple):
    """One completion. `label` is what the list shows, and `text` is the JSON that it inserts.

    The kind "idea" is for a place where the author makes up a name, so any other is valid too.
    """

    kind: Literal["key", "name", "idea", "value", "record"]
    label: str
    text: str | None = None  # None: the label, as a JSON string.
    detail: str = ""
    documentation: str = ""
    preselect: bool = False  # It is what the scores call for, so Enter should take it.


_MISS = Offer("name", UNKNOWN, None, "a miss")


class Slot(NamedTuple):
    """The place that is being completed, with what is already written around it."""

    kind: FileKind[Any]
    path: Path  # From the top of the file.
    is_key: bool
    has_colon: bool
    record: Any  # The value of the record around it, as far as it can be read.
    siblings: set[str]


def offers(snapshot: Snapshot, slot: Slot) -> Iterator[Offer]:
    """All that could be written in a slot, the likeliest first."""
    schema = schemas.schema_at(slot.kind, as_pattern(slot.path))
    if not schema:
        return
    context, atlas = snapshot.context, snapshot.atlas
    evidence = _evidence_so_far(atlas, slot.record) if slot.kind is CASES else None
    right = _right_values(atlas, evidence, slot) if evidence else {}
    if slot.kind in RIGHT_VALUES:
        right = RIGHT_VALUES[slot.kind](context, slot.record, slot.path)
    if evidence and atlas.holds_out(slot.record["problem_id"]):
        # Its own outcome may be declared, but no rival's score is shown.
        is_in_ranking = "candidate_scores" in slot.path
        right = {} if is_in_ranking else {k: v for k, v in right.items() if k != "candidate_scores"}
        evidence = None
    if slot.is_key:
        yield from _keys(slot, schema, right)
        return
    seen = set(slot.siblings)
    for offer in _values(context, slot, schema, evidence, right):
        if offer.label not in seen:
            seen.add(offer.label)
            yield offer


def _evidence_so_far(atlas: Atlas, case: object) -> Evidence | None:
    """The evidence of a case that is still being typed, from the fields that can be read."""
    if not isinstance(case, dict) or not isinstance(name := case.get("problem_id"), str):
        return None
    listed = case.get("candidate_strategy_ids")
    candidates = None if listed is None else strings_in(listed)
    return atlas.evidence_for(name, strings_in(case.get("retrieval_query_terms")), candidates)


def _right_values(atlas: Atlas, evidence: Evidence, slot: Slot) -> Json:
    """The recomputed value of each field of the object that is being written."""
    if not atlas.cards.all_readable:
        return {}
    ranking = atlas.scorer.ranking(evidence)
    inside = slot.path[2:] if slot.is_key else slot.path[2:-1]
    if not inside:
        right: Json = declarations.recomputed(atlas.scorer.select(evidence))
        return right | {"candidate_scores": declarations.ranking_rows(ranking)}
    if inside[0] == "candidate_scores" and inside[1:] and isinstance(row := inside[1], int):
        return declarations.ranking_rows(ranking[row : row + 1])[0] if row < len(ranking) else {}
    return {}


def _blank(schema: Json) -> str:
    """The JSON text that a new value starts as: its default, or an empty one of its type."""
    if "default" in schema:
        return to_json(schema["default"])
    first_type = (schemas.types_of(schema) or ["string"])[0]
    return {"array": f"[{STOP}]", "object": f"{{{STOP}}}", "integer": "0"}.get(
        first_type, f'"{STOP}"'
    )


def _keys(slot: Slot, schema: Json, right: Json) -> Iterator[Offer]:
    for key, inner in schema.get("properties", {}).items():
        if key not in slot.siblings:
            inner = schemas.resolved(slot.kind, inner)
            value = to_json(right[key]) if key in right else _blank(inner)
            text = to_json(key) if slot.has_colon else f"{to_json(key)}: {value}"
            detail = f"recomputed: {printable(shorten(value, 60))}" if key in right else ""
            yield Offer("key", key, text, detail, inner.get("description", ""))


def _blank_object(kind: FileKind[Any], schema: Json, more_keys: tuple[str, ...]) -> str:
    """An object with its required keys, and `more_keys`, left blank."""
    properties = schema.get("properties", {})
    wanted = {*(schema.get("required") or properties), *more_keys}
    keys = [key for key in properties if key in wanted]
    blanks = {key: _blank(schemas.resolved(kind, properties[key])) for key in keys}
    return "{" + ", ".join(f"{to_json(key)}: {blank}" for key, blank in blanks.items()) + "}"


def _usual_keys(context: Context, kind: FileKind[Any]) -> tuple[str, ...]:
    """The keys of a new record, beside the required ones."""
    if kind is PROBLEMS and context.table(TAG_RULES).file:
        return (*kind.new_record_keys, "formal_statement")  # The rules derive its tags from that.
    return kind.new_record_keys


def spread(text: str, newline: str) -> str:
    """A whole record over several lines. The editor turns the tabs into its own indentation."""
    return re.sub(r'(?:(?<=^{)|(?<=,) )(?=")', f"{newline}\t", text[:-1]) + newline + "}"


def _values(
    context: Context, slot: Slot, schema: Json, evidence: Evidence | None, right: Json
) -> Iterator[Offer]:
    pattern = as_pattern(slot.path)
    field = str(next((step for step in reversed(pattern) if step != EACH), ""))
    if pattern and pattern[-1] in right:
        value = right[field]
        label = value if isinstance(value, str) else shorten(to_json(value), 60)
        yield Offer("value", label, to_json(value), "recomputed", preselect=evidence is not None)
    if slot.kind is TAG_RULES and "contains" in schema.get("properties", ()):
        yield from _conditions(slot, schema)
    elif schema.get("type") == "object":
        is_record = pattern == (slot.kind.list_key, EACH)
        label = f"new {slot.kind.noun}" if is_record else "{…}" if pattern else "new file"
        more_keys = _usual_keys(context, slot.kind) if is_record else ()
        blank = _blank_object(slot.kind, schema, more_keys)
        yield Offer("record", label, blank, "", schema.get("description", ""))
    elif schema.get("type") == "array":
        yield Offer("value", "[]", _blank(schema))
    elif schema.get("type") == "boolean":
        usual = schema.get("default", True)
        yield from (Offer("value", to_json(flag), to_json(flag)) for flag in (usual, not usual))
    elif "default" in schema:
        yield Offer("value", str(schema["default"]), _blank(schema))
    elif category := slot.kind.category_at(pattern):
        yield from _names(context, slot, category, evidence)
    elif field in ("split", HELD_OUT_KEY):
        yield from (Offer("value", name) for name in known_splits(context.problems))
    elif field in ("retrieval_query_terms", "terms", *CARD_TERM_FIELDS):
        yield from _terms(context.atlas, of_card=slot.kind == CARDS)
    yield from (Offer("value", example) for example in schema.get("examples", ()))


def _conditions(slot: Slot, schema: Json) -> Iterator[Offer]:
    """A whole condition of each form."""
    for key, inner in schema["properties"].items():
        if key != "in":
            inner = schemas.resolved(slot.kind, inner)
            yield Offer(
                "value", key, f"{{{to_json(key)}: {_blank(inner)}}}", "", inner["description"]
            )


def _names(
    context: Context, slot: Slot, category: str, evidence: Evidence | None
) -> Iterator[Offer]:
    atlas = context.atlas
    if category == TAG:
        yield from _tags(context, slot)
    elif slot.path[::2] == (slot.kind.list_key, slot.kind.id_key):
        return  # A new id is the author's to choose.
    elif category == STRATEGY:
        if evidence:
            yield from _ranked_cards(atlas, slot, evidence)
        yield from (Offer("name", name) for name in atlas.scorer.ids)
        if _names_the_selection(slot):
            yield _MISS
    elif category in NAMES:
        yield from (Offer("name", name, None, about) for name, about in NAMES[category](context))
    elif home := KIND_DEFINING.get(category):
        for name, entry in context.table(home).by_id.items():
            caption = entry.fields.get(home.caption_key)
            yield Offer("name", name, None, caption if isinstance(caption, str) else "")


def _names_the_selection(slot: Slot) -> bool:
    """Whether a strategy's slot is for a case's outcome, which may be a miss, and not in a list."""
    return isinstance(slot.path[-1], str) and "candidate_scores" not in slot.path


def _ranked_cards(atlas: Atlas, slot: Slot, evidence: Evidence) -> Iterator[Offer]:
    """The cards as offers for a case: the winner first, then the others by score."""
    among_all = evidence._replace(candidates=None)
    scores = dict(atlas.scorer.ranking(among_all))
    # A list of candidates that is still being written must not keep the best card out.
    winner = atlas.scorer.select(evidence if _names_the_selection(slot) else among_all).strategy
    # A row of the ranking has its own right value, and a card that cannot be read might win.
    if "candidate_scores" not in slot.path and atlas.cards.all_readable:
        if winner != UNKNOWN:
            yield Offer("name", winner, None, f"score {scores[winner]}", preselect=True)
        elif _names_the_selection(slot):
            yield _MISS._replace(preselect=True)
    yield from (Offer("name", name, None, f"score {score}") for name, score in scores.items())


def _cards(atlas: Atlas, verb: str, positions: Iterable[int]) -> str:
    names = [atlas.scorer.ids[position] for position in positions]
    return f"{verb} {listing(names, 3)}" if names else ""


def _tags(context: Context, slot: Slot) -> Iterator[Offer]:
    atlas, scorer, rules = context.atlas, context.scorer, context.table(TAG_RULES)
    of_cards, of_problems = tags_of_cards(context), tags_of_open_problems(context)
    tags = [*sorted(of_cards), *sorted(of_problems - of_cards)]
    is_new_id = slot.kind is TAG_RULES and slot.path[-1] == TAG_RULES.id_key
    if is_new_id:
        tags = [tag for tag in tags if tag not in rules.by_id]  # In use, and still to be defined.
    elif slot.kind is TAG_RULES:
        own = slot.record.get(TAG_RULES.id_key) if isinstance(slot.record, dict) else None
        tags = [tag for tag, rule in rules.by_id.items() if rule.is_derived and tag != own]
    elif rules.file:
        tags = list(rules.by_id)
    for tag in tags:
        effects = [
            _cards(atlas, "triggers", scorer.triggered.get(tag, ())),
            _cards(atlas, "penalises", scorer.penalised.get(tag, ())),
        ]
        detail = "; ".join(filter(None, effects)) or "no card scores it"
        rule = rules.by_id.get(tag)
        description = rule.fields.get("description", "") if rule else ""
        yield Offer("idea" if is_new_id else "name", tag, None, detail, description)


def _terms(atlas: Atlas, *, of_card: bool) -> Iterator[Offer]:
    holders: dict[str, list[str]] = {}
    for name, card in atlas.cards.by_id.items():
        for word in card.expansion:
            holders.setdefault(word, []).append(name)
    expansion = [
        Offer("name", word, None, f"matches {listing(holders[word], 3)}")
        for word in sorted(holders)
    ]
    asked = [Offer("name", term, None, "a query term") for term in sorted(atlas.open_query_terms)]
    every = asked + expansion if of_card else expansion + asked
    yield from (offer for offer in every if offer.label.strip())

"""What can be written at a place: keys, names, recomputed values and whole records."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from atlas_lsp import schemas
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas import claims
from atlas_lsp.atlas.copies import objects_in
from atlas_lsp.atlas.files import (
    CARD_TAG_FIELDS,
    CARD_TERM_FIELDS,
    CARDS,
    CASES,
    LEDGER,
    RICH_FIELDS,
)
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence
from atlas_lsp.ide.cursor import DEFINED_IN, SITES, Kind
from atlas_lsp.lemmas import judge
from atlas_lsp.rules.shape import without_indexes
from atlas_lsp.schemas import Schema
from atlas_lsp.source.display import listing, printable, shorten
from atlas_lsp.source.edits import to_json
from atlas_lsp.source.record import Layout
from atlas_lsp.source.tree import Path

# Stands where the cursor should stop. JSON text never holds it raw.
STOP = "\0"


class Offer(NamedTuple):
    kind: Literal["key", "name", "value", "record"]
    label: str
    text: str | None = None  # None: the label, as a JSON string.
    detail: str = ""
    documentation: str = ""


class Slot(NamedTuple):
    layout: Layout
    path: Path  # From the top of the file.
    is_key: bool
    has_colon: bool
    record: Any  # The value of the record around it, as far as it can be read.
    siblings: set[str]


def offers(snapshot: Snapshot, slot: Slot) -> Iterator[Offer]:
    schema = schemas.schema_at(slot.layout, True, without_indexes(slot.path))
    if schema is None:
        return
    atlas = snapshot.atlas
    evidence = _evidence(atlas, slot.record) if slot.layout == CASES else None
    right = _right_values(atlas, evidence, slot) if evidence else _of_cited_lemma(atlas, slot)
    if slot.is_key:
        yield from _keys(slot, schema, right)
        return
    seen = set(slot.siblings)
    for offer in _values(atlas, slot, schema, evidence, right):
        if offer.label not in seen:
            seen.add(offer.label)
            yield offer


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _evidence(atlas: Atlas, case: object) -> Evidence | None:
    """As `Atlas.evidence`, for a case that is still being typed."""
    if not isinstance(case, dict) or not isinstance(name := case.get("problem_id"), str):
        return None
    problem = atlas.problems.by_id.get(name)
    if problem is None or not problem.readable:
        return None
    terms = [*problem.terms, *_strings(case.get("retrieval_query_terms"))]
    listed = case.get("candidate_strategy_ids")
    return Evidence(problem.tags, terms, None if listed is None else _strings(listed))


def _right_values(atlas: Atlas, evidence: Evidence, slot: Slot) -> dict[str, Any]:
    """The recomputed value of each field of the object that is being written."""
    if not atlas.cards.all_readable:
        return {}
    ranking = atlas.scorer.ranking(evidence)
    inside = slot.path[2:] if slot.is_key else slot.path[2:-1]
    if not inside:
        right: dict[str, Any] = claims.recomputed(atlas.scorer.select(evidence))
        return right | {"candidate_scores": claims.ranking_rows(ranking, [])}
    if inside[0] == "candidate_scores" and inside[1:] and isinstance(row := inside[1], int):
        return claims.ranking_rows(ranking[row : row + 1], [])[0] if row < len(ranking) else {}
    return {}


def _of_cited_lemma(atlas: Atlas, slot: Slot) -> dict[str, Any]:
    for index, citation in objects_in(slot.record if slot.layout == CARDS else None, "lemma_refs"):
        name = citation.get("claim_id")
        if slot.path[2:4] == ("lemma_refs", index) and isinstance(name, str):
            verdict = judge(atlas.ledger.by_id.get(name))
            if verdict and verdict.binds:
                return {"target_domain": verdict.domain, "boundary_digest": verdict.digest}
    return {}


def _blank(schema: Schema) -> str:
    if "default" in schema:
        return to_json(schema["default"])
    named = schema.get("type", "string")
    kind = named if isinstance(named, str) else named[0]
    return {"array": f"[{STOP}]", "object": f"{{{STOP}}}", "integer": "0"}.get(kind, f'"{STOP}"')


def _keys(slot: Slot, schema: Schema, right: dict[str, Any]) -> Iterator[Offer]:
    for key, inner in schema.get("properties", {}).items():
        if key not in slot.siblings:
            value = to_json(right[key]) if key in right else _blank(inner)
            text = to_json(key) if slot.has_colon else f"{to_json(key)}: {value}"
            detail = f"recomputed: {printable(shorten(value, 60))}" if key in right else ""
            yield Offer("key", key, text, detail, inner["description"])


def _whole(schema: Schema, layout: Layout, is_record: bool) -> str:
    properties = schema["properties"]
    keys = schema.get("required") or list(properties)
    if is_record and layout == CARDS:
        keys = [*keys, *RICH_FIELDS]
    elif is_record and layout == LEDGER:
        keys = [
            "claim_id",
            "symbolic_statement",
            "domain_of_validity",
            "proof_type",
            "proof_receipt",
        ]
    return "{" + ", ".join(f"{to_json(key)}: {_blank(properties[key])}" for key in keys) + "}"


def spread(text: str, newline: str) -> str:
    """A whole record over several lines. The editor turns the tabs into its own indentation."""
    return re.sub(r'(?:(?<=^{)|(?<=,) )(?=")', f"{newline}\t", text[:-1]) + newline + "}"


def _values(
    atlas: Atlas, slot: Slot, schema: Schema, evidence: Evidence | None, right: dict[str, Any]
) -> Iterator[Offer]:
    site = without_indexes(slot.path)
    field = str(next((step for step in reversed(site) if step != 0), ""))
    if site and site[-1] in right:
        value = right[field]
        label = value if isinstance(value, str) else shorten(to_json(value), 60)
        yield Offer("value", label, to_json(value), "recomputed")
    if schema.get("type") == "object":
        is_record = site == (slot.layout.key, 0)
        label = f"new {slot.layout.noun}" if is_record else "{…}" if site else "new file"
        yield Offer(
            "record", label, _whole(schema, slot.layout, is_record), "", schema["description"]
        )
    elif schema.get("type") == "array":
        yield Offer("value", "[]", _blank(schema))
    elif schema.get("type") == "boolean":
        usual = schema.get("default", True)
        yield from (Offer("value", to_json(flag), to_json(flag)) for flag in (usual, not usual))
    elif "default" in schema:
        yield Offer("value", str(schema["default"]), _blank(schema))
    elif kind := SITES.get(site):
        yield from _names(atlas, slot, kind, evidence)
    elif field in ("retrieval_query_terms", *CARD_TERM_FIELDS):
        yield from _terms(atlas, of_card=slot.layout == CARDS)
    yield from (Offer("value", example) for example in schema.get("examples", ()))


def _names(atlas: Atlas, slot: Slot, kind: Kind, evidence: Evidence | None) -> Iterator[Offer]:
    if kind is Kind.tag:
        yield from _tags(atlas)
    elif DEFINED_IN[kind] == slot.layout and slot.path[0] == slot.layout.key:
        return  # A new id is the author's to choose.
    elif kind is Kind.strategy:
        if evidence:
            ranking = atlas.scorer.ranking(evidence._replace(candidates=None))
            yield from (Offer("name", name, None, f"score {score}") for name, score in ranking)
        yield from (Offer("name", name) for name in atlas.scorer.ids)
        if isinstance(slot.path[-1], str) and "candidate_scores" not in slot.path:
            yield Offer("name", UNKNOWN, None, "a miss")
    elif kind is Kind.claim:
        verdicts = filter(None, map(judge, atlas.ledger.by_id.values()))
        for verdict in sorted(verdicts, key=lambda verdict: not verdict.binds):
            yield Offer(
                "name", verdict.claim_id, None, f"{verdict.gate.status}: {verdict.statement}"
            )
    else:
        for name, problem in atlas.problems.by_id.items():
            yield Offer("name", name, None, problem.fields.get("statement_shape") or "")


def _cards(atlas: Atlas, verb: str, positions: Iterable[int]) -> str:
    names = [atlas.scorer.ids[position] for position in positions]
    return f"{verb} {listing(names, 3)}" if names else ""


def _tags(atlas: Atlas) -> Iterator[Offer]:
    scorer = atlas.scorer
    of_cards = {
        tag for card in atlas.cards.entries for f in CARD_TAG_FIELDS for tag in card.items(f)
    }
    of_problems = frozenset[str]().union(*[problem.tags for problem in atlas.problems.entries])
    for tag in [*sorted(of_cards), *sorted(of_problems - of_cards)]:
        effects = [
            _cards(atlas, "triggers", scorer.triggered.get(tag, ())),
            _cards(atlas, "penalises", scorer.penalised.get(tag, ())),
        ]
        yield Offer("name", tag, None, "; ".join(filter(None, effects)) or "no card scores it")


def _terms(atlas: Atlas, of_card: bool) -> Iterator[Offer]:
    holders: dict[str, list[str]] = {}
    for name, card in atlas.cards.by_id.items():
        for word in card.expansion:
            holders.setdefault(word, []).append(name)
    expansion = [
        Offer("name", word, None, f"hits {listing(holders[word], 3)}") for word in sorted(holders)
    ]
    asked = [Offer("name", term, None, "a query term") for term in sorted(atlas.query_terms)]
    yield from (
        offer
        for offer in (asked + expansion if of_card else expansion + asked)
        if offer.label.strip()
    )

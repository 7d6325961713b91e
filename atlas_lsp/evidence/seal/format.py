"""The seal as it is stored: what it fixes of each case and card, and its digest.

A published digest must stay right for ever, so what is digested here can never change within one
version of the format. Version 1 fixes each case's winner. Version 2 fixes all that a prover
is handed: the whole order, each card's advice, and the tags and query terms.
"""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Card, Case, Problem, TagRule
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Evidence, Outcome, Scorer, query_terms
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.text.file import File
from atlas_lsp.text.values import Json

VERSION = 2  # Of the seals that are written. Every earlier version is still read.
TERM_ADDITIONS = "retrieval_term_additions"  # A card with none hands on its expansion terms.
# For each part of a card that a prover acts on, its digest's key and its value where it is absent.
CARD_PARTS: dict[str, tuple[str, Any]] = {
    "lean_tactic_affordances": ("tactics_digest", []),
    "proof_plan_template": ("plan_digest", ""),
    "lean_script": ("script_digest", ""),  # Since version 2, as is the next.
    TERM_ADDITIONS: ("additions_digest", []),
}


def _digest(value: Any) -> str:
    return File(json.dumps(value, sort_keys=True, separators=(",", ":"))).sha256


def statement_digest(problem: Problem) -> str | None:
    """The digest of a problem's statement, whatever its spacing. None if it has no statement."""
    written = problem.fields.get("formal_statement")
    if written is None:
        return None
    return _digest(" ".join(written.split()) if isinstance(written, str) else written)


def features_digest(evidence: Evidence) -> str:
    """The digest of the tags and the query terms that a prover is handed, whatever their order."""
    return _features_digest(evidence.tags, tuple(evidence.terms))


@lru_cache(maxsize=1 << 14)
def _features_digest(tags: frozenset[str], terms: tuple[str, ...]) -> str:
    return _digest([sorted(tags), sorted(query_terms(terms))])


def sealed_features(row: Json, *, of_statement: bool = False) -> str:
    """The `features_digest` that a row of version 2 fixes: the case's own, or its statement's."""
    alone = row.get("statement_features_digest") if of_statement else None
    return str(alone or row["features_digest"])


def card_row(card: Card) -> Json:
    """What a seal holds of a card.

    `scoring_digest` cannot break the seal. It tells which card moved a sealed score.
    """
    parts, fields = CARD_PARTS.items(), card.fields | {TERM_ADDITIONS: card.term_additions}
    digests = {key: _digest(fields.get(field, absent)) for field, (key, absent) in parts}
    _, triggers, negatives, expansion, _ = card.strategy
    scoring = _digest([sorted(triggers), sorted(negatives), expansion])
    return {"strategy_id": card.id, **digests, "scoring_digest": scoring}


def rule_row(rule: TagRule) -> Json:
    """What a seal holds of a tag rule. It only serves to tell which rule was edited."""
    digest = _digest([rule.fields.get("when"), rule.items("terms")])
    return {"tag_id": rule.id, "rule_digest": digest}


def statement_evidence(atlas: Atlas, problem: Problem) -> Evidence | None:
    """What `select` scores when it is given a problem's statement and nothing else.

    None if the atlas has no rules, or the problem has no statement that can be read.
    """
    if atlas.tagging is None or (derived := atlas.tagging.of(problem)[1]) is None:
        return None
    terms = problem.terms if derived.is_pure else atlas.tagging.vocabulary.terms_of(derived.tags)
    return Evidence(derived.tags, terms, None)


def order_of(scorer: Scorer, evidence: Evidence) -> Ranking:
    """The candidates by falling score, each once. Of two that tie, the earlier card is first."""
    return list(dict.fromkeys(scorer.ranking(evidence)))


def sealed_order(row: Json, card_order: Sequence[str], *, of_statement: bool = False) -> Ranking:
    """The order that a row of version 2 fixes: the case's own, or that of its statement alone."""
    names, scores = row.get("candidate_strategy_ids", card_order), row["scores"]
    if of_statement and "statement_scores" in row:
        names, scores = card_order, row["statement_scores"]
    return sorted(zip(names, scores, strict=True), key=itemgetter(1), reverse=True)


def _case_row(atlas: Atlas, case: Case, outcome: Outcome) -> Json:
    problem, scorer = atlas.problems.by_id[case.problem_id or ""], atlas.scorer
    evidence = atlas.evidence(case)
    assert evidence
    row: Json = {
        "case_id": case.id,
        "problem_id": problem.id,
        "split": split_of(problem),
        "selected_strategy_id": outcome.strategy,
        "score": outcome.score,
        "statement_digest": statement_digest(problem),
        "features_digest": features_digest(evidence),
        "scores": scorer.scores(evidence),
    }
    if case.candidates is not None:
        places = sorted({scorer.position[one] for one in case.candidates if one in scorer.position})
        row["candidate_strategy_ids"] = [scorer.ids[place] for place in places]
        row["scores"] = [row["scores"][place] for place in places]
    # Hand-set evidence can leave the winner as it is, and still give the case another order than
    # the one that a prover gets from `select`. Then both are fixed.
    if (alone := statement_evidence(atlas, problem)) and scorer.scores(alone) != row["scores"]:
        row["statement_scores"] = scorer.scores(alone)
    if alone and features_digest(alone) != row["features_digest"]:
        row["statement_features_digest"] = features_digest(alone)
    return row


def _tags_in(atlas: Atlas, rows: Iterable[Json]) -> list[str]:
    """The tags of the problems of some rows. The seal names them so that none is renamed."""
    return sorted(set[str]().union(*(atlas.problems.by_id[row["problem_id"]].tags for row in rows)))


def _cards_in(rows: Iterable[Json], scorer: Scorer) -> list[str]:
    """The cards that are in the order of some row, as the atlas lists them."""
    listed: set[str] = set()
    for row in rows:
        if "statement_scores" in row or "candidate_strategy_ids" not in row:
            return scorer.ids
        listed.update(row["candidate_strategy_ids"])
    return [name for name in scorer.ids if name in listed]


def digest_of(seal: Json) -> str:
    """The digest that a seal should have. The order of its rows makes no difference."""
    rows = {
        "cards": sorted(seal["cards"], key=itemgetter("strategy_id")),
        "cases": sorted(seal["cases"], key=itemgetter("case_id")),
    }
    return _digest({key: value for key, value in seal.items() if key != "digest"} | rows)


def is_complete(seal: Json) -> bool:
    """Whether a seal has every field that its format version requires.

    The schema cannot tell, as it serves all versions. Only a seal that another program wrote can
    match its digest and fail this.
    """
    if seal["version"] == 1:
        return True
    card_order, cards = seal.get("card_order"), seal["cards"]
    if card_order is None or sorted(card_order) != sorted(row["strategy_id"] for row in cards):
        return False

    def has_every_score(row: Json) -> bool:
        lists = [
            row.get("scores"),
            row.get("candidate_strategy_ids", card_order),
            row.get("statement_scores", card_order),
        ]
        scores, names, alone = (None if one is None else len(one) for one in lists)
        return scores is not None and scores == names and alone == len(card_order)

    has_parts = all(row.get(key) for row in cards for key, _ in CARD_PARTS.values())
    has_features = all(row.get("features_digest") for row in seal["cases"])
    return has_parts and has_features and all(map(has_every_score, seal["cases"]))


def new_seal(
    atlas: Atlas,
    rules: Iterable[TagRule],
    cases: Iterable[tuple[Case, Outcome]],
    earlier: Sequence[str],
) -> Json:
    """The seal of some cases. `earlier` are the digests of the seals before it, oldest first."""
    rows = [_case_row(atlas, case, outcome) for case, outcome in cases]
    card_order = _cards_in(rows, atlas.scorer)
    rule_rows = sorted(map(rule_row, rules), key=itemgetter("tag_id"))
    seal = {
        "version": VERSION,
        "digest": "",
        "earlier_digests": list(earlier),
        "card_order": card_order,
        "cards": [card_row(atlas.cards.by_id[name]) for name in sorted(card_order)],
        "tags": _tags_in(atlas, rows),
        "rules": rule_rows if atlas.tagging else None,
        "cases": sorted(rows, key=itemgetter("case_id")),
    }
    return seal | {"digest": digest_of(seal)}


def laid_out(seal: Json) -> str:
    """The seal with a line for each row, so that a new one makes a diff that can be read."""
    encode = json.JSONEncoder(separators=(",", ":")).encode  # Most of a row is a list of scores.

    def member(key: str, value: object) -> str:
        if not (value and isinstance(value, list)):
            return f'  "{key}": {encode(value)}'
        rows = ",\n".join(f"    {encode(row)}" for row in value)
        return f'  "{key}": [\n{rows}\n  ]'

    return "{\n" + ",\n".join(member(*pair) for pair in seal.items()) + "\n}\n"

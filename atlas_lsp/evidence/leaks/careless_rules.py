"""The ways in which an honest author lets the answer in. No message repeats what leaked."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS, Entry
from atlas_lsp.atlas.files import CARDS, EVIDENCE, PROBLEMS, TAG_RULES
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.case_view import CaseView
from atlas_lsp.engine.checks import (
    case_check,
    check_text,
    entry_check,
    file_check,
    unrestricted_check,
)
from atlas_lsp.engine.columns import problem_tags
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Severity
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.tag_usage import tag_counts, tags_of_cards, tags_of_problems
from atlas_lsp.evidence.leaks.pasted import pasted_in, telling_words
from atlas_lsp.evidence.leaks.rules import ANSWER_LEAK, POSSIBLE_LEAK, forbidden_keys
from atlas_lsp.text.display import count, listing, quote
from atlas_lsp.text.edits import Replace
from atlas_lsp.text.tree import Path

_ENOUGH_PROBLEMS, _MOST_PRIVATE_TRIGGERS = 50, 4

SINGLE_CANDIDATE = Rule(
    "ATLAS_SINGLE_CANDIDATE",
    "A case lists one card, of several.",
    why="With no rival, the list picks the card and the evidence does not. That is the same as "
    "writing down the answer.",
    example='{"candidate_strategy_ids": ["induction"]}',
    cure="Drop the list, so that every card competes. To test a winner, use expected_strategy_id.",
    severity=Severity.warning,
    guards_evidence=True,
)
CARD_MEMORISES = Rule(
    "ATLAS_CARD_MEMORISES",
    f"Among {_ENOUGH_PROBLEMS} problems or more, over {_MOST_PRIVATE_TRIGGERS} of a card's "
    "triggers each belong to one problem only.",
    why="Such triggers name the problems that the card should win, and say nothing of a new one.",
    example='"trigger_features": ["is_p1", "is_p2", "is_p3", "is_p4", "is_p5"]',
    cure="Replace them with a tag for what those statements have in common.",
    severity=Severity.warning,
)

_PASTED = {
    "statement": "This statement goes on into a proof, or has a proved lemma beside it.",
    "theorem": "This text holds a theorem with its proof.",
}


@file_check(*EVIDENCE)
def pasted_proofs(context: Context, table: Table[Any]) -> Iterable[Finding]:
    """Reports each string that holds a proof."""
    return check_text(context, table.kind, _pasted_proofs, prefilter=_with_pasted)


def _with_pasted(entries: Sequence[Entry]) -> Sequence[Entry]:
    return entries if entries[0].record.is_envelope else [e for e in entries if e.is_redacted]


def _pasted_proofs(entry: Entry) -> Iterator[Finding]:
    record = entry.record
    for path, form, stand_in in () if record.broken else pasted_in(record):
        if form == "tactic":
            message = "This text has `:= by` and a tactic, so it may be part of a proof."
            yield Finding(POSSIBLE_LEAK, record, path, message)
            continue
        # Deleting a proof does not undo having had it in view, so that is never done in bulk.
        reduce = Fix("Reduce it to the statement", Safety.manual, Replace(path, stand_in))
        message = f"{_PASTED[form]} An atlas may hold no proof text."
        yield Finding(ANSWER_LEAK, record, path, message, reduce if form == "statement" else None)


@unrestricted_check
def telling_tags(context: Context) -> Iterator[Finding]:
    """Reports each use, by a card or a problem, of a tag that tells how a problem was solved."""
    for kind, fields, used in [
        (CARDS, CARD_TAG_FIELDS, tags_of_cards(context)),
        (PROBLEMS, ("feature_tags",), tags_of_problems(context)),
    ]:
        entry: Entry
        for entry in context.table(kind).entries if any(map(telling_words, used)) else ():
            for field in fields:
                for index, tag in enumerate(entry.items(field)):
                    yield from _telling(entry, (field, index), tag)


@entry_check(TAG_RULES)
def telling_rule(rule: Entry) -> Iterator[Finding]:
    """Reports the rule of a tag that tells how a problem was solved."""
    return _telling(rule, (TAG_RULES.id_key,), rule.fields.get(TAG_RULES.id_key, ""))


def _telling(entry: Entry, path: Path, tag: str) -> Iterator[Finding]:
    if words := telling_words(tag):
        message = f"This tag says {quote(words)}, which no statement shows. Rename or remove it."
        yield Finding(POSSIBLE_LEAK, entry.record, path, message)


def possible_leaks(context: Context) -> list[Finding]:
    """Every possible leak in a card, a problem or a case, whatever the settings ignore."""
    found = list(telling_tags(context))
    for table in context.problems, context.cases:
        found += [*forbidden_keys(context, table), *pasted_proofs(context, table)]
    return [finding for finding in found if finding.rule is POSSIBLE_LEAK]


@case_check
def single_candidate(view: CaseView) -> Sequence[Finding]:
    """Reports a case whose candidate list leaves its one card no rival."""
    if not view.case.candidates or (only := view.only_candidate()) is None:
        return ()
    message = f"It lists only {quote(only)}, so no other card can win. Drop the list."
    return [Finding(SINGLE_CANDIDATE, view.case.record, ("candidate_strategy_ids",), message)]


@unrestricted_check
def memorising_cards(context: Context) -> Iterator[Finding]:
    """Reports the cards that have many triggers which each pick out one problem."""
    for card in context.cards.entries:
        if len(triggers := card.strategy.triggers) > _MOST_PRIVATE_TRIGGERS:
            private = sorted(triggers & _tags_of_one_problem(context))
            if len(private) > _MOST_PRIVATE_TRIGGERS:
                message = (
                    f"Card {quote(card.id or '')} has {count(len(private), 'trigger')} that each "
                    f"belong to one problem only: {listing(map(quote, private), 5)}."
                )
                yield Finding(CARD_MEMORISES, card.record, (), message)


@query
def _tags_of_one_problem(context: Context) -> frozenset[str]:
    if len(problem_tags(context)) < _ENOUGH_PROBLEMS or not context.all_readable(PROBLEMS):
        return frozenset()
    return frozenset(tag for tag, number in tag_counts(context).items() if number == 1)

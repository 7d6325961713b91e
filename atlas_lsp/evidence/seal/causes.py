"""Says how a sealed case's cards have changed, and points at the card or rule that was edited."""

from functools import cached_property
from itertools import zip_longest

from atlas_lsp.atlas.declarations import Ranking
from atlas_lsp.atlas.entries import Case, Entry, Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, SEAL, TAG_RULES
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Link
from atlas_lsp.engine.suggestions import card_links
from atlas_lsp.evidence.seal.format import (
    TERM_ADDITIONS,
    card_row,
    order_of,
    rule_row,
    sealed_order,
    statement_evidence,
)
from atlas_lsp.evidence.seal.standing import (
    MOVED,
    OTHER_DERIVED,
    OTHER_FEATURES,
    REORDERED,
    RETAGGED,
    Departure,
    SealStanding,
    changed_parts,
)
from atlas_lsp.text.display import quote
from atlas_lsp.text.values import objects_in

_MOST_LINKS = 5  # To edited cards, and again to edited rules.


class Causes:
    """Explains the departures of cases whose problem, statement and split are as they were."""

    def __init__(self, context: Context, seal: SealStanding) -> None:
        self._seal = seal
        self._atlas = context.atlas
        self._stored = context.table(SEAL).top_level
        self._rules = context.table(TAG_RULES)
        self._changed_parts = changed_parts(context)

    def explain(self, departure: Departure) -> Detail:
        """The message and the related places of one departure."""
        row, cause = departure
        case = self._atlas.cases.by_id[row.id or ""]
        problem = self._atlas.problems.by_id[row.fields["problem_id"]]
        if cause in (MOVED, REORDERED):
            message, links = self._of_case(departure, case, problem)
        elif cause == RETAGGED:
            message, links = self._of_statement(row, problem)
        elif cause in (OTHER_FEATURES, OTHER_DERIVED):
            message, links = self._of_features(cause, case, problem)
        else:
            fixed = self._seal.cards_fixed_by(row)
            card = next(name for name in fixed if self._changed_parts.get(name) == cause)
            fields = self._atlas.cards.by_id[card].record.value
            if cause == TERM_ADDITIONS and not fields.get(cause):
                cause = "retrieval_expansion_terms"
            message = f"was sealed with card {quote(card)}, whose {cause} has changed."
            links = [Link(f"The card's {cause}", CARDS, card, (cause,) if cause in fields else ())]
        sealed = Link("What was sealed", SEAL, row.record)
        return Detail(f"Case {quote(row.id or '')} {message}", [sealed, *links])

    def _of_case(self, departure: Departure, case: Case, problem: Problem) -> Detail:
        sealed, evidence = departure.row.fields, self._atlas.evidence(case)
        assert evidence
        now = order_of(self._atlas.scorer, evidence)
        was = sealed_order(sealed, self._seal.card_order) if self._seal.fixes_orders else now
        if departure.cause == MOVED:
            winner = sealed["selected_strategy_id"], sealed["score"]
            best = now[0] if now and now[0][1] > 0 else (UNKNOWN, 0)
            message = f"was sealed as {_selection(*winner)}, and is now {_selection(*best)}."
            named = [best[0], winner[0]]
        else:
            difference, named = _first_difference(was, now)
            message = f"was sealed with another order of cards: {difference}."
        links = self._edits_behind(was, now, named)
        if case.candidates is not None and dict(was).keys() != dict(now).keys():
            links.append(Link("The candidates", CASES, case.record, ("candidate_strategy_ids",)))
        links.append(Link("The problem's tags", PROBLEMS, problem.record, ("feature_tags",)))
        return Detail(message, links)

    def _of_statement(self, row: Entry, problem: Problem) -> Detail:
        if (alone := statement_evidence(self._atlas, problem)) is None:
            return Detail(
                f"was sealed with the order that {TAG_RULES.file} gives its statement, and that "
                "file is gone."
            )
        was = sealed_order(row.fields, self._seal.card_order, of_statement=True)
        now = order_of(self._atlas.scorer, alone)
        difference, named = _first_difference(was, now)
        message = f"was sealed with one order, and its statement now gets another: {difference}."
        statement = Link("The statement", PROBLEMS, problem.record, ("formal_statement",))
        return Detail(message, [*self._edits_behind(was, now, named), statement])

    def _of_features(self, cause: str, case: Case, problem: Problem) -> Detail:
        tags = Link("The problem's tags", PROBLEMS, problem.record, ("feature_tags",))
        if cause == OTHER_FEATURES:
            own = Link("The case's terms", CASES, case.record, ("retrieval_query_terms",))
            message = "was sealed with other tags or query terms than it has now."
            return Detail(message, [tags, own] if case.terms else [tags])
        # The rules that hold of the statement now, or did, come first.
        alone = statement_evidence(self._atlas, problem)
        own_tags = problem.tags | (alone.tags if alone else frozenset())
        edited = [tag for tag in self._edited_rules if tag in own_tags] or self._edited_rules
        message = "was sealed with other tags or query terms than the rules now give its statement."
        return Detail(message, [*_rule_links(edited), tags])

    def _edits_behind(self, was: Ranking, now: Ranking, named: list[str]) -> list[Link]:
        """Links to the edits that can have changed an order, and then to the `named` cards."""
        rescored = {name for name, _ in set(was) ^ set(now)}
        cards = [name for name in self._edited_cards if name in rescored][:_MOST_LINKS]
        links = [Link(f"The card {quote(name)}, edited since", CARDS, name) for name in cards]
        # A card that is as it was can be rescored only by other tags or terms.
        if steady := rescored.intersection(self._atlas.scorer.ids).difference(self._edited_cards):
            links += _rule_links(self._edited_rules_behind(steady))
        return links + card_links(*(name for name in named if name not in cards))

    def _edited_rules_behind(self, cards: set[str]) -> list[str]:
        """The edited rules whose tags these cards read, even through other rules. Or else all."""
        if (tagging := self._atlas.tagging) is None or not self._edited_rules:
            return []
        from atlas_lsp.lean.tagger import tags_named_in  # Only an atlas with rules loads it.

        strategies = map(self._atlas.scorer.strategy, cards)
        read = {tag for one in strategies for tag in one.triggers | one.negatives}
        for tag, condition in reversed([*tagging.vocabulary.rules.items()]):
            if tag in read:
                read |= tags_named_in(condition)
        return [tag for tag in self._edited_rules if tag in read] or self._edited_rules

    @cached_property
    def _edited_cards(self) -> list[str]:
        """The cards that are new or score differently. A seal of version 1 cannot tell."""
        if not self._seal.fixes_orders:
            return []
        rows = objects_in(self._stored, "cards")
        sealed = {row["strategy_id"]: row.get("scoring_digest") for _, row in rows}
        cards = self._atlas.cards.by_id.items()
        return [name for name, one in cards if card_row(one)["scoring_digest"] != sealed.get(name)]

    @cached_property
    def _edited_rules(self) -> list[str]:
        """The rules that are new, or have another condition or other terms."""
        sealed = {row["tag_id"]: row for _, row in objects_in(self._stored, "rules")}
        return [tag for tag, rule in self._rules.by_id.items() if rule_row(rule) != sealed.get(tag)]


def _rule_links(tags: list[str]) -> list[Link]:
    first = tags[:_MOST_LINKS]
    return [Link(f"The rule for {quote(tag)}, edited since", TAG_RULES, tag) for tag in first]


def _first_difference(was: Ranking, now: Ranking) -> tuple[str, list[str]]:
    """The first place at which two orders differ, as a clause, and the cards that are there."""
    places = enumerate(zip_longest(was, now), 1)
    place, (old, new) = next((place, pair) for place, pair in places if pair[0] != pair[1])
    before, after = (_selection(*one) if one else "no card" for one in (old, new))
    named = [one[0] for one in (new, old) if one]
    return f"place {place} had {before}, and now has {after}", named


def _selection(strategy: str, score: int) -> str:
    return "a miss" if strategy == UNKNOWN else f"{quote(strategy)} with score {score}"

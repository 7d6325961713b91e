"""The tags that an atlas may use, from `tag_rules.json`: which are derived, and how."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from atlas_lsp.atlas.entries import OPERATORS, TagRule
from atlas_lsp.atlas.scoring import query_terms, term_key
from atlas_lsp.atlas.table import Table
from atlas_lsp.lean import MAX_RULES, MAX_TOKENS
from atlas_lsp.lean.patterns import read_pattern
from atlas_lsp.lean.tagger import (
    Combined,
    Condition,
    Contains,
    GoalIs,
    Tagger,
    alternatives_changed,
    tags_named_in,
)
from atlas_lsp.text.display import listing, quote, series
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json

_NOTES = ("description", "comment", "note")


class Flaw(NamedTuple):
    """What is wrong at a path in a rule. `tag` is the tag that it names there, if it is unknown."""

    rule: TagRule
    path: Path
    message: str
    tag: str | None = None


class Vocabulary:
    """The tag rules, ready to apply. It holds no record, so it can be sent to another process.

    Attributes:
        rules: The condition of each derived tag, after those of the tags that it refers to.
        terms: The query terms that each of those tags gives, in the file's order.
        hand_set: The tags that have no condition.
        own_terms: The keys of the terms that a problem may have only from a rule.
        is_whole: Whether every rule could be read and none is held back.
    """

    def __init__(
        self,
        rules: Mapping[str, Condition],
        terms: Mapping[str, tuple[str, ...]],
        hand_set: frozenset[str],
        own_terms: frozenset[str],
        *,
        is_whole: bool,
    ) -> None:
        self.rules = rules
        self.terms = terms
        self.hand_set = hand_set
        self.own_terms = own_terms
        self.is_whole = is_whole
        self.derived = frozenset(rules)
        self._place = {tag: number for number, tag in enumerate(terms)}

    @cached_property
    def tagger(self) -> Tagger:
        """The tagger for these rules."""
        return Tagger(self.rules)

    def in_order(self, tags: Iterable[str]) -> list[str]:
        """Some derived tags, in the file's order."""
        return sorted(tags, key=self._place.__getitem__)

    def terms_of(self, tags: Iterable[str]) -> list[str]:
        """The query terms that some derived tags give, each once."""
        return query_terms([term for tag in self.in_order(tags) for term in self.terms[tag]])

    def judges_as(self, other: "Vocabulary") -> bool:
        """Whether the two differ at most in their conditions."""

        def rest(of: Vocabulary) -> object:
            return [*of.terms.items()], of.hand_set, of.own_terms, of.is_whole

        return rest(self) == rest(other)

    def changed_since(self, earlier: "Vocabulary") -> set[str]:
        """The derived tags that may hold of other statements than they did."""
        changed: set[str] = set()
        for tag, condition in self.rules.items():
            if condition != earlier.rules.get(tag) or changed & tags_named_in(condition):
                changed.add(tag)
        return changed

    def sieve_since(self, earlier: "Vocabulary") -> Tagger | None:
        """A quick tagger that picks out the statements whose tags an edit may have changed.

        Most edits change a pattern or two. After an edit to a rule's logic, this returns None.
        """
        suspects: set[Condition] = set()
        for tag, condition in self.rules.items():
            was = earlier.rules.get(tag)
            changed = None if was is None else alternatives_changed(was, condition)
            if changed is None or any(map(tags_named_in, changed)):
                return None
            suspects |= changed
        return Tagger({"suspect": Combined("any", tuple(suspects))})

    def tagger_for(self, tags: set[str]) -> Tagger:
        """A tagger with no more rules than it takes to work out these tags."""
        needed = set(tags)
        for tag in reversed(list(self.rules)):
            if tag in needed:
                needed |= tags_named_in(self.rules[tag])
        return Tagger({tag: rule for tag, rule in self.rules.items() if tag in needed})


def read_vocabulary(table: Table[TagRule]) -> tuple[Vocabulary, list[Flaw]]:
    """The vocabulary of a rules file, and its flaws. What depends on a flaw is left out."""
    flaws: list[Flaw] = []
    conditions: dict[str, Condition] = {}
    for number, (tag, rule) in enumerate(table.by_id.items()):
        if number == MAX_RULES:
            message = f"There are more tags than the limit of {MAX_RULES:,}. Remove or merge some."
            flaws.append(Flaw(rule, (), message))
            break
        if rule.readable and rule.is_derived:
            before = len(flaws)
            condition = _ConditionReader(table, rule, flaws).condition(
                rule.fields["when"], ("when",)
            )
            if len(flaws) == before:
                conditions[tag] = condition
    rules: dict[str, Condition] = {}
    for tag in _in_dependency_order(conditions, table, flaws):
        if tag in conditions and tags_named_in(conditions[tag]) <= rules.keys():
            rules[tag] = conditions[tag]
    every = table.by_id.items()
    held_back = [rule for tag, rule in every if rule.is_derived and tag not in rules]
    terms = {tag: tuple(query_terms(rule.items("terms"))) for tag, rule in every if tag in rules}
    # A listed term may come from a rule that has an error, so it is not reported as surplus. If
    # some rule cannot be read at all, that goes for every term.
    own_terms = {term_key(term) for own in terms.values() for term in own if table.all_readable}
    own_terms -= {term_key(term) for rule in held_back for term in rule.items("terms")}
    hand_set = frozenset(tag for tag, rule in every if rule.readable and not rule.is_derived)
    is_whole = table.all_readable and not held_back
    vocabulary = Vocabulary(rules, terms, hand_set, frozenset(own_terms), is_whole=is_whole)
    return vocabulary, flaws


def _in_dependency_order(
    conditions: dict[str, Condition], table: Table[TagRule], flaws: list[Flaw]
) -> list[str]:
    """Each tag after those that it refers to. The tags of a cycle are left out, with a flaw."""
    graph = {tag: sorted(tags_named_in(condition)) for tag, condition in conditions.items()}
    while True:
        try:
            return list(TopologicalSorter(graph).static_order())
        except CycleError as error:
            cycle = error.args[1][:0:-1]
            for tag in cycle:
                others = [quote(other) for other in cycle[:7] if other != tag]
                through = f", through {listing(others)}" if others else ""
                message = f"The rule for {quote(tag)} refers to itself{through}."
                flaws.append(Flaw(table.by_id[tag], ("when",), message))
                del graph[tag], conditions[tag]


class _ConditionReader:
    """Turns one rule's `when`, which fits its schema, into a condition, and notes its flaws."""

    def __init__(self, table: Table[TagRule], rule: TagRule, flaws: list[Flaw]) -> None:
        self._table = table
        self._rule = rule
        self._flaws = flaws

    def _flaw(self, path: Path, message: str, tag: str | None = None) -> Condition:
        self._flaws.append(Flaw(self._rule, path, message, tag))
        return Combined("any", ())

    def condition(self, written: Json, path: Path) -> Condition:
        operators = [key for key in written if key in OPERATORS]
        allowed = (*OPERATORS, *_NOTES, "in") if "contains" in written else (*OPERATORS, *_NOTES)
        if len(operators) != 1:
            has = f"has {series(operators)}: join them with all" if operators else "has none"
            forms = series([*OPERATORS], "or")
            return self._flaw(path, f"A condition needs exactly one of {forms}. This one {has}.")
        # Ignoring a misspelt `in` would silently widen the rule.
        if stray := next((key for key in written if key not in allowed), None):
            return self._flaw(
                (*path, stray),
                f"{quote(stray)} means nothing beside {operators[0]}. Correct or remove it.",
            )
        operator = operators[0]
        value, at = written[operator], (*path, operator)
        if operator == "not":
            return Combined("none", (self.condition(value, at),))
        items: list[tuple[Any, Path]] = [(value, at)]
        if isinstance(value, list):
            items = [(item, (*at, index)) for index, item in enumerate(value)]
        if operator in ("all", "any"):
            parts = tuple(self.condition(*item) for item in items)
            return Combined("all" if operator == "all" else "any", parts)
        if not items:
            return self._flaw(
                at, f"{operator} has an empty list, which can never hold. Add an item."
            )
        if operator == "tag":
            return Combined("any", tuple(self._tag(*item) for item in items))
        return Combined("any", tuple(self._pattern(written, *item) for item in items))

    def _tag(self, tag: str, path: Path) -> Condition:
        rule = self._table.by_id.get(tag)
        if rule is None and self._table.knows_every_id:
            return self._flaw(path, f"There is no tag {quote(tag)}.", tag)
        if rule and rule.readable and not rule.is_derived:
            reason = "so it is not a fact about the statement, and no rule may read it"
            return self._flaw(path, f"The tag {quote(tag)} is hand-set, {reason}.")
        return tag

    def _pattern(self, written: Json, text: str, path: Path) -> Condition:
        pattern = read_pattern(text)
        if not pattern:
            return self._flaw(path, "This pattern is empty. Write the Lean tokens to look for.")
        if "goal_is" in written:
            if len(pattern) > 1:
                return self._flaw(path, "A conclusion is one token, such as ≤ or Tendsto.")
            return GoalIs(pattern[0])
        if len(pattern) > MAX_TOKENS:
            message = f"This pattern is longer than the limit of {MAX_TOKENS} tokens. Shorten it."
            return self._flaw(path, message)
        return Contains(pattern, written.get("in", "statement"))

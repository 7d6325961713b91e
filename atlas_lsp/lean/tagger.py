"""The tagger. It is given a statement and rules, and can see nothing else."""

from collections.abc import Iterable, Mapping
from functools import lru_cache, reduce
from itertools import zip_longest
from operator import or_
from typing import Any, Literal, NamedTuple

from atlas_lsp.lean import patterns
from atlas_lsp.lean.patterns import WILDCARD, Part, Pattern
from atlas_lsp.lean.statement import Statement

# With no more patterns than this, trying each is quicker than looking at each token.
_FEW_PATTERNS = 8
_MOST_CODES_KEPT = 200_000


class Contains(NamedTuple):
    """The condition that a pattern occurs in a part of the statement."""

    pattern: Pattern
    part: Part


class GoalIs(NamedTuple):
    """The condition that the goal's conclusion answers to this token's code."""

    code: str


class Combined(NamedTuple):
    """The condition that all, any or none of some others hold."""

    how: Literal["all", "any", "none"]
    parts: tuple[Any, ...]  # Conditions. A quoted annotation would be compiled at each start.


Condition = Contains | GoalIs | Combined | str  # A string is the condition that this tag holds.


class Tagger:
    """Works out which tags hold. In `rules`, a tag comes after every tag that it refers to.

    Each condition is one bit of an integer. A statement's tokens set the bits of the patterns, and
    one pass over the combinations sets the rest, so a rule that is used twice is worked out once.
    """

    def __init__(self, rules: Mapping[str, Condition]) -> None:
        self.rules = dict(rules)
        self._bits: dict[Condition, int] = {}
        self._steps: list[tuple[int, str, int]] = []  # A bit, how it is combined, and from which.
        self._sets: dict[Contains | GoalIs, int] = {}  # The bits that each of these sets.
        self._tag_of: dict[int, str] = {}
        self._next_bit = 1
        for tag, condition in self.rules.items():
            bit = self._bits[tag] = self._new_bit(Combined("any", (condition,)))
            self._tag_of[bit] = tag
        self._tag_bits = sum(self._tag_of)
        self._condition_bits = self._next_bit - 1
        self._token_shift = self._condition_bits.bit_length()
        self._index_patterns()
        self._runs_given = lru_cache(maxsize=1 << 12)(self._possible_runs)
        # Many statements match the same patterns, and they then share one set of tags too.
        self._tags_given = lru_cache(maxsize=1 << 14)(self._combine)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tagger, (self.rules,)

    def tags(self, statement: Statement) -> frozenset[str]:
        """The tags whose rules hold."""
        held = self._of_patterns(statement)
        if self._by_conclusion:
            for code in patterns.answers_to(statement.conclusion or "'"):
                held |= self._by_conclusion.get(code, 0)
        return self._tags_given(held & self._condition_bits)

    def _combine(self, held: int) -> frozenset[str]:
        """The tags that follow from the patterns and conclusions that hold."""
        for bit, how, parts in self._steps:
            some = held & parts
            if some == parts if how == "all" else bool(some) == (how == "any"):
                held |= bit
        held &= self._tag_bits
        found = []
        while held:
            found.append(self._tag_of[lowest := held & -held])
            held ^= lowest
        return frozenset(found)

    def _bit(self, condition: Condition) -> int:
        if condition not in self._bits:
            whole = condition if isinstance(condition, Combined) else Combined("any", (condition,))
            self._bits[condition] = self._new_bit(whole)
        return self._bits[condition]

    def _new_bit(self, condition: Combined) -> int:
        """A bit for a condition. A pattern within an `any` sets it directly, and needs no step."""
        bit, self._next_bit = self._next_bit, self._next_bit << 1
        parts, pending = 0, list(condition.parts)
        while pending:
            part = pending.pop()
            if condition.how == "any" and isinstance(part, Combined) and part.how == "any":
                pending += part.parts
            elif condition.how == "any" and isinstance(part, Contains | GoalIs):
                self._sets[part] = self._sets.get(part, 0) | bit
            else:
                parts |= self._bit(part)
        if parts or condition.how != "any":
            self._steps.append((bit, condition.how, parts))
        return bit

    def _index_patterns(self) -> None:
        sets = self._sets.items()
        self._by_conclusion = {one.code: bits for one, bits in sets if isinstance(one, GoalIs)}
        self._patterns = [(one, bits) for one, bits in sets if isinstance(one, Contains)]
        # A run of tokens is searched for only if all of them are there. Each such token is a
        # further bit, above those of the conditions.
        self._runs: list[tuple[int, Contains, int]] = []
        token_bits: dict[str, int] = {}
        tables: dict[Part, dict[str, int]] = {"binders": {}, "goal": {}}
        for one, bits in self._patterns:
            first, *rest = one.pattern
            if rest or first in (WILDCARD, ":"):
                needed = {code for code in one.pattern if code not in (WILDCARD, ":")}
                for code in needed - token_bits.keys():
                    token_bits[code] = self._next_bit << len(token_bits)
                self._runs.append((sum(token_bits[code] for code in needed), one, bits))
                continue
            for part, table in tables.items():
                if one.part in (part, "statement"):
                    table[first] = table.get(first, 0) | bits
        for table in tables.values():
            for code, bit in token_bits.items():
                table[code] = table.get(code, 0) | bit
        self._in_binders, self._in_goal = map(_BitsOfCode, tables.values())

    def _of_patterns(self, statement: Statement) -> int:
        if len(self._patterns) <= _FEW_PATTERNS:
            found = [bits for one, bits in self._patterns if patterns.find(*one, statement)]
            return reduce(or_, found, 0)
        held = self._in_binders.of(statement.in_binders) | self._in_goal.of(statement.in_goal)
        for (pattern, part), bits in self._runs_given(held >> self._token_shift):
            if held & bits != bits and patterns.find(pattern, part, statement):
                held |= bits
        return held

    def _possible_runs(self, token_bits: int) -> list[tuple[Contains, int]]:
        held = token_bits << self._token_shift
        return [(one, bits) for needed, one, bits in self._runs if held & needed == needed]


class _BitsOfCode(dict[str, int]):
    """The bits that each token of a statement sets, worked out when it is first met."""

    def __init__(self, by_pattern_token: dict[str, int]) -> None:
        self._by_pattern_token = by_pattern_token

    def __missing__(self, code: str) -> int:
        if len(self) > _MOST_CODES_KEPT:
            self.clear()
        found = [self._by_pattern_token.get(one, 0) for one in patterns.answers_to(code)]
        bits = self[code] = reduce(or_, found, 0)
        return bits

    def of(self, codes: Iterable[str]) -> int:
        return reduce(or_, filter(None, map(self.__getitem__, codes)), 0)


def tags_named_in(condition: Condition) -> set[str]:
    """The tags that a condition refers to."""
    tags, pending = set(), [condition]
    for one in pending:
        if isinstance(one, Combined):
            pending += one.parts
        elif isinstance(one, str):
            tags.add(one)
    return tags


def alternatives_changed(old: Condition, new: Condition) -> set[Condition] | None:
    """The patterns, conclusions and tags that only one of two conditions lists in some `any`.

    Where none of them holds, the two agree. None if they differ in any other way.
    """
    if not (isinstance(old, Combined) and isinstance(new, Combined) and old.how == new.how):
        return set() if old == new else None
    if old.how == "any" and not any(isinstance(one, Combined) for one in old.parts + new.parts):
        return set(old.parts) ^ set(new.parts)
    changed: set[Condition] = set()
    for was, now in zip_longest(old.parts, new.parts):
        if (inner := alternatives_changed(was, now)) is None:
            return None
        changed |= inner
    return changed


class Witness(NamedTuple):
    """One fact about a statement that decides a condition.

    `text` is the piece of the statement that a pattern found, its conclusion, or a tag's name.
    """

    test: Contains | GoalIs | str
    holds: bool
    text: str


def witnesses(
    condition: Condition, statement: Statement, tags: frozenset[str], *, holds: bool = True
) -> list[Witness] | None:
    """What makes a condition hold of a statement that has these tags. None if it does not.

    With `holds=False`, what makes it fail, and None if it holds.
    """
    if not isinstance(condition, Combined):
        witness = _witness(condition, statement, tags)
        return [witness] if witness.holds == holds else None
    wanted = holds != (condition.how == "none")
    each = [witnesses(part, statement, tags, holds=wanted) for part in condition.parts]
    agreeing = [found for found in each if found is not None]
    if wanted != (condition.how == "all"):  # One part is enough to decide it.
        return agreeing[0] if agreeing else None
    return [one for found in agreeing for one in found] if len(agreeing) == len(each) else None


def _witness(test: Contains | GoalIs | str, statement: Statement, tags: frozenset[str]) -> Witness:
    if isinstance(test, str):
        return Witness(test, test in tags, test)
    if isinstance(test, Contains):
        match = patterns.find(*test, statement)
        return Witness(test, bool(match), patterns.matched_text(match, statement) if match else "")
    holds = test.code in patterns.answers_to(statement.conclusion or "'")
    return Witness(test, holds, statement.conclusion.strip(".#"))

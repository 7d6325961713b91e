"""Cards, problems, cases, tag rules and claims, as read from their records."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, ClassVar

from atlas_lsp.atlas.scoring import Strategy, humps_in
from atlas_lsp.schemas import Violation
from atlas_lsp.text.record import Record
from atlas_lsp.text.values import Json

CARD_TAG_FIELDS = ("trigger_features", "negative_triggers", "match_features")
CARD_TERM_FIELDS = ("retrieval_expansion_terms", "retrieval_term_additions")
OPERATORS = ("contains", "goal_is", "tag", "all", "any", "not")  # Of a tag rule's condition.
DECLARED_FIELDS = (
    "selected_strategy_id",
    "score",
    "classifier",
    "retrieval_bonus",
    "candidate_scores",
)


class Entry:
    """The usable part of one record: its fields, without those that its schema rejects.

    A record with a syntax error has no `fields`. An entry is `readable` if none of the fields in
    `NEEDS` was rejected. `violations` is None if the record is known to fit its schema. Otherwise
    the fields come from `written`, which is the record's value without its optional nulls.
    """

    __slots__ = ("fields", "id", "is_redacted", "readable", "record", "violations")
    NEEDS: ClassVar[frozenset[str]] = frozenset()
    # Required fields whose absence a rule other than the schema's reports, with their empty values.
    BLANKS: ClassVar[Json] = {}

    def __init__(
        self, record: Record, violations: Sequence[Violation] | None = None, written: Any = None
    ) -> None:
        self.record = record
        self.violations = violations
        self.is_redacted = False
        self.fields: Json
        if violations is None:
            self.fields = record.value
            self.id: str | None = self.fields.get(record.kind.id_key)
            self.readable = True
        else:
            flawed = {key for one in violations for key in one.path[:1] or one.missing}
            sound = not record.broken and isinstance(written, dict)
            members = written.items() if sound else ()
            self.fields = {key: value for key, value in members if key not in flawed}
            self.id = record.id
            self.readable = sound and self.NEEDS.isdisjoint(flawed)
        self._read(self.fields)

    def _read(self, fields: Json) -> None:
        """Copies the fields that are read often into attributes."""

    def redact(self, fields: Json) -> None:
        """Replaces fields that hold a leak with cleaned ones, so that no feature can show it."""
        self.fields, self.is_redacted = fields, True
        self._read(fields)

    def is_mistyped(self, field: str) -> bool:
        """Whether the record has a value for a field that could not be taken."""
        return any(violation.path[:1] == (field,) for violation in self.violations or ())

    def items(self, field: str) -> list[Any]:
        """The list in a field, which is empty if the field holds none."""
        found = self.fields.get(field)
        return found if type(found) is list else []


class Card(Entry):
    """A strategy card. `trigger_field` names the field that its triggers come from."""

    __slots__ = ("strategy", "trigger_field")
    NEEDS = frozenset(("strategy_id", "trigger_features", "negative_triggers", *CARD_TERM_FIELDS))
    BLANKS: ClassVar[Json] = {
        "trigger_features": [],
        "negative_triggers": [],
        "retrieval_expansion_terms": [],
        "proof_plan_template": "",
    }

    def _read(self, fields: Json) -> None:
        self.trigger_field = "trigger_features"
        if not self.items("trigger_features") and self.readable:
            self.trigger_field = "match_features"
            self.readable = not self.is_mistyped("match_features")
        self.strategy = Strategy(self.id or "", frozenset(), frozenset(), "")
        if self.readable:
            self.strategy = self.strategy._replace(
                triggers=frozenset(self.items(self.trigger_field)),
                negatives=frozenset(self.items("negative_triggers")),
                expansion=(written := " ".join(self.expansion)).lower(),
                humps=humps_in(written),
            )

    def redact(self, fields: Json) -> None:
        """Replaces the fields, but keeps the card's scoring part, which is never shown."""
        self.fields, self.is_redacted = fields, True

    @property
    def expansion_field(self) -> str:
        """The field that `expansion` comes from. A card of the older format has only the second."""
        own, older = CARD_TERM_FIELDS
        return own if self.items(own) else older

    @property
    def expansion(self) -> list[str]:
        """The words that query terms are looked up in."""
        return self.items(self.expansion_field)

    @property
    def term_additions(self) -> list[str]:
        """The words that a search should add to its query when this card is selected."""
        return self.items("retrieval_term_additions") or self.expansion

    def word_around(self, term: str) -> str:
        """The words of the expansion that a term first matches, as they are written."""
        text = " ".join(self.expansion)
        found = re.search(re.escape(term), text, re.IGNORECASE)
        start, end = found.span() if found else (0, len(text))
        while start and text[start - 1].isalnum():
            start -= 1
        while end < len(text) and text[end].isalnum():
            end += 1
        return text[start:end]

    def overlap(self, tags: frozenset[str]) -> int:
        """How many of `tags` are in `match_features`. It is shown, and never scored."""
        return len(tags.intersection(self.items("match_features")))


@lru_cache(maxsize=1 << 12)
def _shared_tag(tag: str) -> str:
    return tag


@lru_cache(maxsize=1 << 12)
def _shared_set(*tags: str) -> frozenset[str]:
    return frozenset(tags)


class Problem(Entry):
    """What is publicly known of a problem."""

    __slots__ = ("tags", "terms")
    NEEDS = frozenset(("problem_id", "feature_tags", "retrieval_query_terms"))

    def _read(self, fields: Json) -> None:
        tags = fields.get("feature_tags", [])
        if "formal_statement" in fields:
            # Derived tags recur in many problems, so sharing one copy of each saves memory.
            tags[:] = map(_shared_tag, tags)
            self.tags = _shared_set(*tags)
        else:
            self.tags = frozenset(tags)
        self.terms: Sequence[str] = fields.get("retrieval_query_terms", ())


class Case(Entry):
    """A case: one problem and the cards that compete for it. With no `candidates`, all do."""

    __slots__ = ("candidates", "problem_id", "terms")
    NEEDS = frozenset(("case_id", "problem_id", "candidate_strategy_ids", "retrieval_query_terms"))

    def _read(self, fields: Json) -> None:
        if self.violations is not None and self.readable:
            # A declared null is not absent: the reference scorer finds it stale.
            written = self.record.value
            fields |= {field: None for field in DECLARED_FIELDS if written.get(field, 0) is None}
        self.problem_id: str | None = fields.get("problem_id")
        self.candidates: Sequence[str] | None = fields.get("candidate_strategy_ids")
        self.terms: Sequence[str] = fields.get("retrieval_query_terms", ())


def problem_of(case: Case) -> tuple[str | None]:
    """A case's key in the index of the cases by their problem. See `Table.index`."""
    return (case.problem_id,)


class TagRule(Entry):
    """A tag of the vocabulary."""

    __slots__ = ()
    NEEDS = frozenset(("tag_id", "when", "terms"))

    @property
    def is_derived(self) -> bool:
        """Whether the rule has a condition. A readable rule without one is hand-set."""
        return "when" in self.fields


class ClaimEntry(Entry):
    """A claim in the ledger."""

    __slots__ = ()
    NEEDS = frozenset(
        (
            *("claim_id", "proof_type", "domain_of_validity"),
            *("symbolic_statement", "lemma_statement", "proof_receipt", "proof_obligation_receipt"),
        )
    )

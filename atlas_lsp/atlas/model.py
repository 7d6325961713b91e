"""Cards, problems and cases, as read from their records."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Generic, TypeVar

from atlas_lsp.atlas.files import CARD_TERM_FIELDS, CARDS, CASES, LEDGER, PROBLEMS
from atlas_lsp.atlas.scoring import UNKNOWN, Evidence, Scorer, Strategy
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.source.display import quote
from atlas_lsp.source.document import Document
from atlas_lsp.source.record import Layout, Record

Fields = dict[str, Any]
_WHOLE = re.compile(r"\s*([-+]?[0-9]{1,18})(?:\.0*)?\s*")


def whole_number(value: object) -> int | None:
    """14 for `14`, `14.0` and `"14"`. None for `14.9` and `true`."""
    if type(value) is int:
        return value
    if type(value) is float:
        return int(value) if value.is_integer() else None
    return int(found[1]) if type(value) is str and (found := _WHOLE.fullmatch(value)) else None


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


class Entry:
    """`fields` are those of the record that have the right type; a broken record has none.

    An entry is `readable` if nothing that its score depends on was left out.
    """

    __slots__ = ("fields", "id", "readable", "record")
    NEEDS: frozenset[str] = frozenset()

    def __init__(self, record: Record, flawed: frozenset[str] | None = None) -> None:
        self.record = record
        self.fields: Fields
        if flawed is None:
            self.fields = record.value
            self.id: str | None = self.fields[record.layout.id_key]
            self.readable = True
        else:
            sound = not record.broken and isinstance(record.value, dict)
            self.fields = (
                {k: v for k, v in record.value.items() if k not in flawed} if sound else {}
            )
            self.id = record.id
            self.readable = sound and self.NEEDS.isdisjoint(flawed)
        self._read(self.fields)

    def _read(self, fields: Fields) -> None:
        """Keeps what is looked at often."""

    def items(self, field: str) -> list[Any]:
        found = self.fields.get(field)
        return found if type(found) is list else []


class Card(Entry):
    __slots__ = ("strategy", "trigger_field")
    NEEDS = frozenset(("strategy_id", "trigger_features", "negative_triggers", *CARD_TERM_FIELDS))

    def _read(self, fields: Fields) -> None:
        self.trigger_field = "trigger_features"
        if not self.items("trigger_features") and self.readable:
            self.trigger_field = "match_features"
            self.readable = ("match_features" in fields) == ("match_features" in self.record.value)
        self.strategy = Strategy(self.id or "", frozenset(), frozenset(), "")
        if self.readable:
            self.strategy = self.strategy._replace(
                triggers=frozenset(self.items(self.trigger_field)),
                negatives=frozenset(self.items("negative_triggers")),
                expansion=" ".join(self.expansion).lower(),
            )

    @property
    def expansion(self) -> list[str]:
        return self.items("retrieval_expansion_terms") or self.items("retrieval_term_additions")

    @property
    def term_additions(self) -> list[str]:
        return self.items("retrieval_term_additions") or self.expansion

    def overlap(self, tags: frozenset[str]) -> int:
        return len(tags.intersection(self.items("match_features")))


class Problem(Entry):
    __slots__ = ("tags", "terms")
    NEEDS = frozenset(("problem_id", "feature_tags", "retrieval_query_terms"))

    def _read(self, fields: Fields) -> None:
        self.tags: frozenset[str] = frozenset(fields.get("feature_tags", ()))
        self.terms: Sequence[str] = fields.get("retrieval_query_terms", ())


class Case(Entry):
    __slots__ = ("candidates", "problem_id", "terms")
    NEEDS = frozenset(("case_id", "problem_id", "candidate_strategy_ids", "retrieval_query_terms"))

    def _read(self, fields: Fields) -> None:
        self.problem_id: str | None = fields.get("problem_id")
        self.candidates: Sequence[str] | None = fields.get("candidate_strategy_ids")
        self.terms: Sequence[str] = fields.get("retrieval_query_terms", ())


class Claim(Entry):
    __slots__ = ()
    NEEDS = frozenset(
        (
            *("claim_id", "proof_type", "domain_of_validity"),
            *("symbolic_statement", "lemma_statement", "proof_receipt", "proof_obligation_receipt"),
        )
    )


KINDS: dict[Layout, type[Entry]] = {CARDS: Card, PROBLEMS: Problem, CASES: Case, LEDGER: Claim}

E = TypeVar("E", bound=Entry)


class Table(Generic[E]):
    """One file's entries, in step with its document's records. No document: no readable file."""

    def __init__(
        self, document: Document | None, entries: list[E], *, absent: bool = False
    ) -> None:
        self.document = document
        self.absent = absent
        self.entries = entries

    def spliced(self, document: Document, fresh: list[E]) -> "Table[E]":
        """The table after an edit. Mostly the ids stay, and then the look-up is only patched."""
        start, end, _ = document.splice
        table = Table(document, self.entries[:start] + fresh + self.entries[end:])
        ids = [entry.id for entry in fresh]
        if ids == [entry.id for entry in self.entries[start:end]] and not self.repeats_id:
            table.by_id = self.by_id | {entry.id: entry for entry in fresh if entry.id}
        if self.all_readable:
            table.all_readable = table.knows_every_id and all(entry.readable for entry in fresh)
        return table

    @cached_property
    def by_id(self) -> dict[str, E]:
        """An id defined twice has its last definition and its first position."""
        return {entry.id: entry for entry in self.entries if entry.id is not None}

    @property
    def repeats_id(self) -> bool:
        if len(self.by_id) == len(self.entries):
            return False
        return len(self.by_id) < sum([entry.id is not None for entry in self.entries])

    @cached_property
    def knows_every_id(self) -> bool:
        """If not, an id that is not in `by_id` may still be in the file."""
        document = self.document
        if document is None or not document.complete or any(r.broken for r in document.faulty):
            return False
        return len(self.by_id) == len(self.entries) or all(entry.id for entry in self.entries)

    @cached_property
    def all_readable(self) -> bool:
        return self.knows_every_id and all(map(attrgetter("readable"), self.entries))

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.by_id)

    @property
    def top_level(self) -> Fields:
        shell = self.document.shell if self.document else None
        return shell.value if shell and not shell.broken and isinstance(shell.value, dict) else {}

    def entry_of(self, record: Record) -> E | None:
        index = self.document.index.get(record) if self.document else None
        return None if index is None else self.entries[index]


class Atlas:
    def __init__(self, tables: dict[Layout, Table[Any]], scorer: Scorer) -> None:
        self.table = tables.__getitem__
        self.cards: Table[Card] = tables[CARDS]
        self.problems: Table[Problem] = tables[PROBLEMS]
        self.cases: Table[Case] = tables[CASES]
        self.ledger: Table[Claim] = tables[LEDGER]
        self.scorer = scorer

    @cached_property
    def query_terms(self) -> set[str]:
        terms = set(chain.from_iterable([problem.terms for problem in self.problems.entries]))
        return terms.union(*[case.terms for case in self.cases.entries if case.terms])

    def evidence(self, case: Case) -> Evidence | None:
        """All that the case's score rests on. None if some of it is unknown."""
        problem = self.problems.by_id.get(case.problem_id or "")
        if problem is None or not (problem.readable and case.readable):
            return None
        if not self.cards.all_readable and self._needs_unreadable_card(case):
            return None
        terms = [*problem.terms, *case.terms] if case.terms else problem.terms
        return Evidence(problem.tags, terms, case.candidates)

    def why_unscored(self, case: Case, show: Callable[[str], str] = quote) -> str:
        if case.record.broken:
            return "the case has a syntax error"
        if not case.readable:
            return "a field of the case is missing or has the wrong type"
        name = show(case.problem_id or "")
        if (problem := self.problems.by_id.get(case.problem_id or "")) is None:
            if self.problems.knows_every_id:
                return f"there is no problem {name}"
            return f"problem {name} was not found, and problem_features.json cannot be read in full"
        if not problem.readable:
            return f"problem {name} has an error in problem_features.json"
        for card in self.cards.entries:
            if card.id and not card.readable and card.id in (case.candidates or (card.id,)):
                return f"card {show(card.id)} has an error in strategy_atlas.json"
        return "strategy_atlas.json cannot be read in full"

    def _needs_unreadable_card(self, case: Case) -> bool:
        if case.candidates is None:
            return True
        cards = self.cards
        return not all(
            cards.by_id[name].readable if name in cards.by_id else cards.knows_every_id
            for name in case.candidates
            if name != UNKNOWN
        )

"""How an atlas stands against its seal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from atlas_lsp.atlas.entries import CARD_TERM_FIELDS, Case, Entry, Problem
from atlas_lsp.atlas.files import CARDS, CASES, PROBLEMS, SEAL, TAG_RULES
from atlas_lsp.atlas.model import Atlas
from atlas_lsp.atlas.scoring import Evidence, Outcome
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.tables import violations_in
from atlas_lsp.evidence.seal.format import (
    CARD_PARTS,
    TERM_ADDITIONS,
    VERSION,
    card_row,
    digest_of,
    features_digest,
    is_complete,
    order_of,
    sealed_features,
    sealed_order,
    statement_digest,
    statement_evidence,
)
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.values import Json, objects_in, strings_in

if TYPE_CHECKING:
    from atlas_lsp.atlas.vocabulary import Vocabulary

Damage = Literal["unreadable", "version", "digest", "incomplete"]

GONE = "gone"  # The case or its problem.
MOVED = "moved"  # It has another winner, or the winner another score.
REORDERED = "reordered"  # It has the same winner, and another order or other scores after that.
RETAGGED = "retagged"  # The case is as it was, but `select` gives its statement another order.
OTHER_FEATURES = "features"  # It has the same order, from other tags or query terms.
OTHER_DERIVED = "derived"  # Its statement has the same order, from other tags or query terms.
UNCHECKED = "unchecked"  # An error in some file hides whether it is as it was.

# Why a case departs from the seal, or else the file whose error hides that, or None if it does not.
_Verdict = str | FileKind[Any] | None


class Departure(NamedTuple):
    """A sealed case that is not as its `row` has it, or of which that cannot be told for now.

    `cause` is one of the words above, or else the field that differs.
    """

    row: Entry
    cause: str


class SealStanding(NamedTuple):
    """An atlas's seal. With `damage`, nothing that it says can be relied on."""

    digest: str | None
    earlier_digests: list[str]
    damage: Damage | None
    version: int | None  # Of its format. None if it is damaged.
    rows: dict[str, Entry]  # By case id.
    card_order: list[str]  # The cards that the rows' scores belong to. Empty in version 1.
    problem_ids: frozenset[str]
    splits: frozenset[str | None]  # Those with sealed cases.
    whole_splits: frozenset[str | None] = frozenset()  # Those of them in which no case departs.
    departures: Sequence[Departure] = ()
    files_to_mend: Sequence[str] = ()  # Those whose errors leave some case unchecked.

    @property
    def number(self) -> int:
        """Which seal of the atlas this is, from 1."""
        return len(self.earlier_digests) + 1

    @property
    def fixes_orders(self) -> bool:
        """Whether it fixes each case's whole order, and not only the winner."""
        return self.version is not None and self.version > 1

    @property
    def is_whole(self) -> bool:
        """Whether every sealed case is known to be as it was."""
        return not (self.damage or self.departures)

    @property
    def is_broken(self) -> bool:
        """Whether it is known not to be whole. While a file has an error, it may be neither."""
        return bool(self.damage) or any(one.cause != UNCHECKED for one in self.departures)

    def vouches_for(self, case: Case) -> bool:
        """Whether a case is sealed, and the seal of its split is whole."""
        row = self.rows.get(case.id or "")
        return row is not None and row.fields["split"] in self.whole_splits

    def cards_fixed_by(self, row: Entry) -> Sequence[str]:
        """The cards whose tactics, plan, script and term additions one sealed case fixes."""
        sealed = row.fields
        if not self.fixes_orders:
            return [sealed["selected_strategy_id"]]
        if "statement_scores" in sealed:
            return self.card_order
        listed: list[str] = sealed.get("candidate_strategy_ids", self.card_order)
        return listed


@query
def seal_of(context: Context) -> SealStanding | None:
    """An atlas's seal, and what departs from it. None if it has none."""
    if context.file(SEAL) is None:
        return None
    seal = stored_seal(context)
    if seal.damage:
        return seal
    comparison = _Comparison(context, seal)
    departures, files_to_mend = [], set()
    for row in seal.rows.values():
        if isinstance(verdict := comparison.verdict(row), str):
            departures.append(Departure(row, verdict))
        elif verdict:
            departures.append(Departure(row, UNCHECKED))
            files_to_mend.add(verdict.file)
    return seal._replace(
        whole_splits=seal.splits - {departure.row.fields["split"] for departure in departures},
        departures=departures,
        files_to_mend=sorted(files_to_mend),
    )


def sealed_problems(context: Context) -> frozenset[str]:
    """The ids of the problems whose statements the seal fixes."""
    return stored_seal(context).problem_ids if context.file(SEAL) else frozenset()


def sealed_without_variables(context: Context) -> frozenset[str]:
    """The problems of a seal of version 1, whose import left section variables out.

    Their statements cannot be corrected, so only the rest of each is held to its source.
    """
    is_old = context.file(SEAL) and not stored_seal(context).fixes_orders
    return sealed_problems(context) if is_old else frozenset()


@query
def stored_seal(context: Context) -> SealStanding:
    """What the seal's file says, before it is compared with the atlas. There must be one."""
    table = context.table(SEAL)
    top, damage = table.top_level, _damage(table)
    rows = {} if damage else table.by_id
    return SealStanding(
        digest=top["digest"] if isinstance(top.get("digest"), str) else None,
        earlier_digests=strings_in(top.get("earlier_digests")),
        damage=damage,
        version=None if damage else int(top["version"]),
        rows=rows,
        card_order=strings_in(top.get("card_order")),
        problem_ids=frozenset(row.fields["problem_id"] for row in rows.values()),
        splits=frozenset(row.fields["split"] for row in rows.values()),
    )


def _damage(table: Table[Entry]) -> Damage | None:
    document, top = table.document, table.top_level
    if type(version := top.get("version")) in (int, float) and version not in range(1, VERSION + 1):
        return "version"
    if document is None or document.faults() or violations_in(document.envelope)[0]:
        return "unreadable"
    records = [document.envelope, *document.records]
    if any(entry.violations for entry in table.entries) or any(r.repeats_key for r in records):
        return "unreadable"
    whole = top | {SEAL.list_key: [record.value for record in document.records]}
    if digest_of(whole) != top["digest"]:
        return "digest"
    return None if is_complete(whole) else "incomplete"


@query
def changed_parts(context: Context) -> dict[str, str]:
    """For each sealed card whose advice to a prover has changed, the field that changed.

    A card gets `UNCHECKED` if one of those fields has an error and no other is known to differ.
    """
    changed: dict[str, str] = {}
    for _, sealed in objects_in(context.table(SEAL).top_level, "cards"):
        if card := context.cards.by_id.get(name := sealed["strategy_id"]):
            now = card_row(card)
            for field, (key, _) in CARD_PARTS.items():
                if key not in sealed:  # Version 1 has only the tactics and the plan.
                    continue
                sources = CARD_TERM_FIELDS if field == TERM_ADDITIONS else (field,)
                if card.record.broken or any(map(card.is_mistyped, sources)):
                    changed.setdefault(name, UNCHECKED)
                elif now[key] != sealed[key]:
                    changed[name] = field
    return changed


class _Orders:
    """Compares the sealed orders with those that the cards and rules give now.

    It is kept while those stay the same, and remembers its last verdict on each case. So an edit
    to a case, a problem or a card's words scores only what it touched.
    """

    def __init__(self, context: Context) -> None:
        self._card_order = stored_seal(context).card_order
        self._had_rules = context.table(SEAL).top_level.get("rules") is not None
        self._scorer = context.scorer
        self._has_same_cards = self._card_order == self._scorer.ids
        self._vocabulary = _vocabulary(context)
        self._cards_are_readable = context.all_readable(CARDS)
        self._last: dict[Entry, tuple[Case, Problem, _Verdict]] = {}

    def verdict(self, atlas: Atlas, row: Entry, case: Case, problem: Problem) -> _Verdict:
        """What differs in a case that has a score: an order, or the tags and terms behind it."""
        last = self._last.get(row)
        if last is None or last[0] is not case or last[1] is not problem:
            last = self._last[row] = case, problem, self._compare(atlas, row.fields, case, problem)
        return last[2]

    def _compare(self, atlas: Atlas, sealed: Json, case: Case, problem: Problem) -> _Verdict:
        own = atlas.evidence(case)
        assert own
        if not self._agrees(sealed, own, of_statement=False):
            return REORDERED
        of_statement = self._of_statement(atlas, sealed, problem, own)
        if isinstance(of_statement, str) or features_digest(own) == sealed_features(sealed):
            return of_statement
        return OTHER_FEATURES

    def _of_statement(
        self, atlas: Atlas, sealed: Json, problem: Problem, own: Evidence
    ) -> _Verdict:
        if sealed["statement_digest"] is None:
            return None
        if self._vocabulary is None:
            return RETAGGED if self._had_rules else None
        if not self._vocabulary.is_whole:
            return TAG_RULES
        if not self._cards_are_readable:  # A statement is put to every card.
            return CARDS
        if (alone := statement_evidence(atlas, problem)) is None:
            return PROBLEMS
        is_compared = alone == own and "statement_scores" not in sealed
        if not (is_compared or self._agrees(sealed, alone, of_statement=True)):
            return RETAGGED
        is_same = features_digest(alone) == sealed_features(sealed, of_statement=True)
        return None if is_same else OTHER_DERIVED

    def _agrees(self, sealed: Json, evidence: Evidence, *, of_statement: bool) -> bool:
        has_list = evidence.candidates is not None or "candidate_strategy_ids" in sealed
        if self._has_same_cards and not (has_list or of_statement):
            # The same scores of the same cards are the same order, so nothing need be sorted.
            return bool(self._scorer.scores(evidence) == sealed["scores"])
        was = sealed_order(sealed, self._card_order, of_statement=of_statement)
        return order_of(self._scorer, evidence) == was


@query
def _vocabulary(context: Context) -> "Vocabulary | None":
    """The tag rules, for a reader that need not run again when a problem changes."""
    return context.tagging.vocabulary if context.tagging else None


@query
def _orders(context: Context) -> _Orders:
    return _Orders(context)


class _Comparison:
    """Sets the rows of a sound seal beside the atlas as it is now."""

    def __init__(self, context: Context, seal: SealStanding) -> None:
        self._seal = seal
        self._atlas = atlas = context.atlas
        self._outcomes = dict(zip(atlas.cases.entries, context.outcomes, strict=True))
        digests = context.each(PROBLEMS, statement_digest)
        self._statements = dict(zip(atlas.problems.entries, digests, strict=True))
        self._changed_parts = changed_parts(context)
        self._orders = _orders(context)

    def verdict(self, row: Entry) -> _Verdict:
        """The first way in which a case departs from its row."""
        sealed, cases, problems = row.fields, self._atlas.cases, self._atlas.problems
        case, problem = cases.by_id.get(row.id or ""), problems.by_id.get(sealed["problem_id"])
        if case is None or problem is None:
            table = cases if case is None else problems
            return GONE if table.knows_every_id else table.kind
        if case.problem_id not in (None, problem.id):
            return "problem_id"
        if not problem.readable or problem.is_mistyped("split"):
            return PROBLEMS
        if split_of(problem) != sealed["split"]:
            return "split"
        if self._statements[problem] != sealed["statement_digest"]:
            return "formal_statement"
        if (outcome := self._outcomes[case]) is None:
            return CARDS if case.readable else CASES
        return self._of_selection(row, case, problem, outcome)

    def _of_selection(self, row: Entry, case: Case, problem: Problem, outcome: Outcome) -> _Verdict:
        sealed = row.fields
        if (outcome.strategy, outcome.score) != (sealed["selected_strategy_id"], sealed["score"]):
            return MOVED
        of_order = None
        if self._seal.fixes_orders:
            of_order = self._orders.verdict(self._atlas, row, case, problem)
        if isinstance(of_order, str) or not self._changed_parts:
            return of_order
        fixed = self._seal.cards_fixed_by(row)
        fields = [field for card, field in self._changed_parts.items() if card in fixed]
        certain = [field for field in fields if field != UNCHECKED]
        return certain[0] if certain else CARDS if fields else of_order

"""How an atlas stands against its seal."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from atlas_lsp.atlas.entries import Case, Entry
from atlas_lsp.atlas.files import PROBLEMS, SEAL
from atlas_lsp.atlas.scoring import Outcome
from atlas_lsp.atlas.seal import CARD_PARTS, VERSION, card_row, digest_of, statement_digest
from atlas_lsp.atlas.splits import split_of
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.engine.tables import violations_in
from atlas_lsp.source.values import Json, objects_in, strings_in

Damage = Literal["unreadable", "version", "digest"]

GONE, MOVED, UNCHECKED = "gone", "moved", "unchecked"


class Departure(NamedTuple):
    """A sealed case that is not as its `row` has it, or of which that cannot be told for now.

    `cause` is one of the three words above, or else the field that differs.
    """

    row: Entry
    cause: str


class Seal(NamedTuple):
    """An atlas's seal. With `damage`, nothing that it says can be relied on."""

    digest: str | None
    earlier_digests: list[str]
    damage: Damage | None
    rows: dict[str, Entry]  # By case id.
    departures: list[Departure]
    problem_ids: frozenset[str]
    whole_splits: frozenset[str | None]  # Those with sealed cases, none of which departs.

    @property
    def number(self) -> int:
        """Which seal of the atlas this is, from 1."""
        return len(self.earlier_digests) + 1

    @property
    def is_whole(self) -> bool:
        """Whether every sealed case is known to be as it was."""
        return not (self.damage or self.departures)

    def vouches_for(self, case: Case) -> bool:
        """Whether a case is sealed, and the seal of its split is whole."""
        row = self.rows.get(case.id or "")
        return row is not None and row.fields["split"] in self.whole_splits


@query
def seal_of(context: Context) -> Seal | None:
    """An atlas's seal, and what departs from it. None if it has none."""
    if context.file(SEAL) is None:
        return None
    seal = _stored(context)
    departures = [] if seal.damage else list(_departures(context, seal))
    whole = seal.whole_splits - {departure.row.fields["split"] for departure in departures}
    return seal._replace(departures=departures, whole_splits=whole)


def sealed_problems(context: Context) -> frozenset[str]:
    """The ids of the problems whose statements the seal fixes."""
    return _stored(context).problem_ids if context.file(SEAL) else frozenset()


@query
def _stored(context: Context) -> Seal:
    table = context.table(SEAL)
    digest, damage = table.top_level.get("digest"), _damage(table)
    earlier = strings_in(table.top_level.get("earlier_digests"))
    rows = {} if damage else table.by_id
    problems, splits = (
        frozenset(row.fields[field] for row in rows.values()) for field in ("problem_id", "split")
    )
    stated = digest if isinstance(digest, str) else None
    return Seal(stated, earlier, damage, rows, [], problems, splits)


def _damage(table: Table[Entry]) -> Damage | None:
    document, top = table.document, table.top_level
    if type(version := top.get("version")) in (int, float) and version != VERSION:
        return "version"
    if document is None or document.faults() or violations_in(document.envelope)[0]:
        return "unreadable"
    records = [document.envelope, *document.records]
    if any(entry.violations for entry in table.entries) or any(r.repeats_key for r in records):
        return "unreadable"
    whole = top | {SEAL.list_key: [record.value for record in document.records]}
    return None if digest_of(whole) == top["digest"] else "digest"


def _departures(context: Context, seal: Seal) -> Iterator[Departure]:
    atlas = context.atlas
    cases, problems = atlas.cases, atlas.problems
    outcomes = dict(zip(cases.entries, context.outcomes, strict=True))
    digests = dict(zip(problems.entries, context.each(PROBLEMS, statement_digest), strict=True))
    changed_parts = _changed_parts(context)
    for name, row in seal.rows.items():
        sealed, case = row.fields, cases.by_id.get(name)
        problem = problems.by_id.get(sealed["problem_id"])
        if case is None or problem is None:
            is_certain = (cases if case is None else problems).knows_every_id
            yield Departure(row, GONE if is_certain else UNCHECKED)
        elif case.problem_id not in (None, problem.id):
            yield Departure(row, "problem_id")
        elif not problem.readable or problem.is_mistyped("split"):
            yield Departure(row, UNCHECKED)
        elif split_of(problem) != sealed["split"]:
            yield Departure(row, "split")
        elif digests[problem] != sealed["statement_digest"]:
            yield Departure(row, "formal_statement")
        elif cause := _of_selection(sealed, outcomes[case], changed_parts):
            yield Departure(row, cause)


def _of_selection(sealed: Json, outcome: Outcome | None, parts: dict[str, str]) -> str | None:
    if outcome is None:
        return UNCHECKED
    if (outcome.strategy, outcome.score) != (sealed["selected_strategy_id"], sealed["score"]):
        return MOVED
    return parts.get(outcome.strategy)


def _changed_parts(context: Context) -> dict[str, str]:
    """For each sealed card that tells a prover something else now, the field that does."""
    changed = {}
    for _, sealed in objects_in(context.table(SEAL).top_level, "cards"):
        if card := context.cards.by_id.get(name := sealed["strategy_id"]):
            now = card_row(card)
            for field, (key, _) in CARD_PARTS.items():
                if now[key] != sealed[key]:
                    changed[name] = UNCHECKED if card.is_mistyped(field) else field
    return changed

"""Sealed cases that are no longer as they were, and a seal that cannot be relied on."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas.files import CARDS, PROBLEMS, SEAL
from atlas_lsp.atlas.scoring import UNKNOWN
from atlas_lsp.atlas.seal import VERSION
from atlas_lsp.atlas.splits import split_of
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Link, Rule
from atlas_lsp.engine.sealing import GONE, MOVED, UNCHECKED, Departure, seal_of
from atlas_lsp.rules.declared import card_links
from atlas_lsp.source.display import quote
from atlas_lsp.source.record import Record

SEAL_BROKEN = Rule(
    "ATLAS_SEAL_BROKEN",
    "A sealed case is gone or has changed, or the seal does not match its digest or is too new.",
    why="The seal fixes selections before the search: each case's statement, split, selection and "
    "score, and its card's tactics and plan. A result says nothing of what was changed after it.",
    example="A card gained a trigger, and now wins a sealed test case.",
    cure="Undo the change. Or run `atlas-lsp seal --reseal`, which every report then shows.",
)


@file_check(SEAL)
def broken_seal(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports each departure from the seal. One that cannot be read has its other findings."""
    seal, envelope = seal_of(context), table.envelope
    if seal is None or envelope is None:
        return
    if seal.damage == "version":
        message = (
            f"This seal is not of format version {VERSION}, the one that this atlas-lsp reads. "
            "If it is newer, upgrade atlas-lsp."
        )
        yield Finding(SEAL_BROKEN, envelope, ("version",), message)
    elif seal.damage == "digest":
        message = "The seal does not match its digest, so it was edited or merged. Restore it."
        yield Finding(SEAL_BROKEN, envelope, ("digest",), message)
    found: dict[object, Finding] = {}
    for departure in seal.departures:
        if departure.cause != UNCHECKED:
            finding = _finding(context, departure)
            # The cases of one problem share what is said of a field of it.
            found.setdefault((finding.where, finding.path or departure.row), finding)
    yield from sorted(found.values(), key=lambda one: _place(context, one.record))


def _place(context: Context, record: Record | None) -> int:
    document = record and context.table(record.kind).document
    assert document and record
    return document.index[record]


def _finding(context: Context, departure: Departure) -> Finding:
    row, cause = departure
    sealed, name = row.fields, quote(row.id or "")
    case = context.cases.by_id.get(row.id or "")
    problem = context.problems.by_id.get(sealed["problem_id"])
    problem_name, strategy = quote(sealed["problem_id"]), sealed["selected_strategy_id"]
    links = [Link("What was sealed", SEAL, row.record)]
    if cause == GONE:
        what = f"problem {problem_name} of case {name}" if case else f"case {name}"
        where = (case or problem or row).record
        return Finding(SEAL_BROKEN, where, (), Detail(f"The sealed {what} is gone.", links))
    assert case and problem
    if cause in ("split", "formal_statement"):
        message = f"The statement of problem {problem_name} is not the one that was sealed."
        if cause == "split":
            was, now = _split(sealed["split"]), _split(split_of(problem))
            message = f"Problem {problem_name} was sealed in {was}, and is now in {now}."
        path = (cause,) if cause in problem.record.value else ()
        return Finding(SEAL_BROKEN, problem.record, path, Detail(message, links))
    if cause == "problem_id":
        message = f"Case {name} was sealed with problem {problem_name}, and now has another."
        return Finding(SEAL_BROKEN, case.record, (cause,), Detail(message, links))
    if cause == MOVED:
        outcome = context.outcomes[_place(context, case.record)]
        assert outcome
        was, now = _selection(strategy, sealed["score"]), _selection(*outcome[:2])
        message = f"Case {name} was sealed as {was}, and is now {now}."
        links += card_links(outcome.strategy, strategy)
        links.append(Link("The problem's tags", PROBLEMS, problem.record, ("feature_tags",)))
    else:
        message = f"Case {name} was sealed with card {quote(strategy)}, whose {cause} has changed."
        links.append(Link(f"The card's {cause}", CARDS, strategy, (cause,)))
    return Finding(SEAL_BROKEN, case.record, (), Detail(message, links))


def _split(name: str | None) -> str:
    return f"the split {quote(name)}" if name else "no split"


def _selection(strategy: str, score: int) -> str:
    return "a miss" if strategy == UNKNOWN else f"{quote(strategy)} with score {score}"

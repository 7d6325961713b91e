"""Sealed cases that are no longer as they were, a damaged seal, and what a seal leaves out."""

from collections.abc import Iterator
from typing import Any

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import SEAL
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import file_check
from atlas_lsp.engine.columns import problems_named
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Later, Link, Rule, Severity
from atlas_lsp.evidence.seal.causes import Causes
from atlas_lsp.evidence.seal.format import VERSION
from atlas_lsp.evidence.seal.standing import GONE, UNCHECKED, Departure, seal_of, stored_seal
from atlas_lsp.evidence.splits.held_out import HeldOut, is_held_out, split_of
from atlas_lsp.text.display import count, quote
from atlas_lsp.text.record import Record

SEAL_BROKEN = Rule(
    "ATLAS_SEAL_BROKEN",
    "A sealed case is gone or has changed, or the seal does not match its digest or is too new.",
    why="The seal fixes selections before the search: each case's statement and split, its tags "
    "and terms, its order of cards with their scores, and what those cards advise. A change after "
    "that could have been made with the results in view.",
    example="A card gained a trigger, and now comes second for a sealed test case, not third.",
    cure="Undo the change. Or run `atlas-lsp seal --reseal`, and every report will say so.",
)
NOT_SEALED = Rule(
    "ATLAS_NOT_SEALED",
    "In a sealed atlas, a problem of a sealed or held-out split has no sealed case.",
    why="A prover logs the seal's digest with this problem too, yet its cards can still change.",
    example="A test problem that was imported after `atlas-lsp seal`.",
    cure="Give it a case if it has none, and run `atlas-lsp seal --reseal` before the search.",
    severity=Severity.warning,
    guards_evidence=True,
)

# For each kind of damage that no other rule reports, the key that is at fault and the message.
_DAMAGE = {
    "version": (
        "version",
        f"This atlas-lsp reads seals of format versions 1 to {VERSION}, and this one has another. "
        "If it is newer, upgrade atlas-lsp.",
    ),
    "digest": (
        "digest",
        "The seal does not match its digest, so it was edited or merged. Restore it.",
    ),
    "incomplete": (
        "version",
        "This seal lacks cards or scores that its format version requires, so `atlas-lsp seal` "
        "did not write it. Restore it.",
    ),
}


@file_check(SEAL)
def broken_seal(context: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports each departure from the seal. One that cannot be read has its other findings."""
    seal, envelope = seal_of(context), table.envelope
    if seal is None or envelope is None or not seal.is_broken:
        return
    if seal.damage:
        if seal.damage in _DAMAGE:
            key, message = _DAMAGE[seal.damage]
            yield Finding(SEAL_BROKEN, envelope, (key,), message)
        return
    causes = Causes(context, seal)
    found: dict[object, Finding] = {}
    for departure in seal.departures:
        if departure.cause != UNCHECKED:
            finding = _finding(context, departure, causes)
            # The cases of one problem share what is said of a field of it.
            found.setdefault((finding.where, finding.path or departure.row), finding)
    yield from sorted(found.values(), key=lambda one: _place(context, one.record))


def _place(context: Context, record: Record | None) -> int:
    document = record and context.table(record.kind).document
    assert document and record
    return document.index[record]


def _finding(context: Context, departure: Departure, causes: Causes) -> Finding:
    row, cause = departure
    sealed = row.fields
    case = context.cases.by_id.get(row.id or "")
    problem = context.problems.by_id.get(sealed["problem_id"])
    if case and cause not in (GONE, "split", "formal_statement", "problem_id"):
        # One edit to a card can reach every sealed case, so these are put in words only if shown.
        return Finding(SEAL_BROKEN, case.record, (), Later(causes.explain, (departure,)))
    name, problem_name = quote(row.id or ""), quote(sealed["problem_id"])
    links = [Link("What was sealed", SEAL, row.record)]
    if cause == GONE:
        what = f"problem {problem_name} of case {name}" if case else f"case {name}"
        where = (case or problem or row).record
        return Finding(SEAL_BROKEN, where, (), Detail(f"The sealed {what} is gone.", links))
    assert case and problem
    if cause == "problem_id":
        message = f"Case {name} was sealed with problem {problem_name}, and now has another."
        return Finding(SEAL_BROKEN, case.record, (cause,), Detail(message, links))
    message = f"The statement of problem {problem_name} is not the one that was sealed."
    if cause == "split":
        was, now = split_in_words(sealed["split"]), split_in_words(split_of(problem))
        message = f"Problem {problem_name} was sealed in {was}, and is now in {now}."
    path = (cause,) if cause in problem.record.value else ()
    return Finding(SEAL_BROKEN, problem.record, path, Detail(message, links))


def split_in_words(name: str | None) -> str:
    """A split, or the lack of one, as it is named after "in"."""
    return f"the split {quote(name)}" if name else "no split"


@file_check(SEAL)
def unsealed_problems(context: Context, _: Table[Any]) -> Iterator[Finding]:
    """Reports each problem that a reader would take for sealed, and that is not.

    A held-out split of which nothing is sealed draws one finding, at its first problem.
    """
    seal, problems = stored_seal(context), context.problems
    if seal.damage or not problems.all_readable:
        return
    held_out: HeldOut = context.held_out
    left_out: dict[str | None, list[Problem]] = {}
    for name in problems.by_id.keys() - seal.problem_ids:
        split = split_of(problem := problems.by_id[name])
        if split in seal.splits or (split and is_held_out(problem, held_out)):
            left_out.setdefault(split, []).append(problem)
    with_a_case = set(problems_named(context)) if left_out else set()
    found = []
    for split, members in left_out.items():
        if split in seal.splits:
            found += [_not_sealed(one, has_case=one.id in with_a_case) for one in members]
            continue
        first = min(members, key=lambda one: _place(context, one.record))
        message = (
            f"The seal does not fix {split_in_words(split)}, which is held out, so the cards of "
            f"its {count(len(members), 'problem')} can still change. Before searching there, run "
            "`atlas-lsp seal --reseal` with a --split for each split to seal."
        )
        found.append(Finding(NOT_SEALED, first.record, (), message))
    yield from sorted(found, key=lambda one: _place(context, one.record))


def _not_sealed(problem: Problem, *, has_case: bool) -> Finding:
    why, cure = "is not in the seal", "Run"
    if not has_case:
        why, cure = "has no case, and so is not in the seal", "Give it a case, and run"
    message = (
        f"Problem {quote(problem.id or '')} {why}: its cards can still change. "
        f"{cure} `atlas-lsp seal --reseal` before the search."
    )
    return Finding(NOT_SEALED, problem.record, (), message)

"""Hovers on cases, rules, ids, tags and keys."""

from typing import NamedTuple

import atlas_lsp.schemas as schemas
from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Card, Problem
from atlas_lsp.atlas.files import PROBLEM, STRATEGY, TAG, TAG_RULES
from atlas_lsp.atlas.scoring import NEGATIVE_PENALTY, TRIGGER_WEIGHT, UNKNOWN, Outcome
from atlas_lsp.ide.cursor import Cursor, cursor_at
from atlas_lsp.ide.explain import explain_case, note_held_out, warn_if_untrusted
from atlas_lsp.ide.extensions import CASE_PARTS, HOVER_PARTS
from atlas_lsp.ide.page import Page
from atlas_lsp.ide.tag_rules import explain_origin, explain_rule, show_statement
from atlas_lsp.text.display import count
from atlas_lsp.text.tree import Span

_CASES_SHOWN = 8


class Hover(NamedTuple):
    """The text of a hover, and the key or scalar that it is about if there is one."""

    text: str
    span: Span | None


def hover(snapshot: Snapshot, file: str, offset: int, *, markdown: bool) -> Hover | None:
    """Explains the key or name at an offset, and the record around it. None if there is none."""
    cursor = cursor_at(snapshot, file, offset)
    if cursor is None:
        return None
    page = Page(markdown=markdown)
    name = cursor.name
    if cursor.on_key:
        _key(page, cursor)
    elif name and name.category == TAG:
        _tag(page, snapshot, name.text, snapshot.atlas.problems.entry_of(cursor.record))
    elif name and name.category == STRATEGY:
        _strategy(page, snapshot, name.text)
    elif name and name.category == PROBLEM:
        _problem(page, snapshot, name.text)
    case = snapshot.atlas.cases.entry_of(cursor.record)
    if case:
        page.divide()
        explain_case(page, snapshot, case)
        for add_to_case in CASE_PARTS:
            add_to_case(page, snapshot, case)
    if (rule := snapshot.context.table(TAG_RULES).entry_of(cursor.record)) and rule.id:
        if name is None:
            page.divide()
            _tag(page, snapshot, rule.id, None)
        if name in (None, (TAG, rule.id)):
            explain_rule(page, snapshot, rule)
    for add_part in HOVER_PARTS:
        add_part(page, snapshot, cursor)
    if not page.text():
        return None
    if case or (name and name.category in (STRATEGY, PROBLEM)):
        warn_if_untrusted(page, snapshot)
    on_token = cursor.on_key or cursor.node.type in ("string", "literal")
    return Hover(page.text(), cursor.span if on_token else None)


def _key(page: Page, cursor: Cursor) -> None:
    record = cursor.record
    schema = schemas.schema_at(record.kind, record.pattern(cursor.path))
    if "description" in schema:
        page.paragraph(f"{page.strong(page.code(cursor.node.name))}: {schema['description']}")


def _strategy(page: Page, snapshot: Snapshot, name: str) -> None:
    card = snapshot.atlas.cards.by_id.get(name)
    heading = f"Strategy {page.strong(page.code(name))}"
    if name == UNKNOWN:
        page.paragraph(f"{heading} stands for a miss: no candidate scored above 0.")
    elif card is None:
        page.paragraph(f"{heading} has no card.")
        return
    elif not card.readable:
        page.paragraph(f"{heading} has an error in its card, so it has no score.")
        return
    else:
        _card(page, heading, card)
    won = [
        case.id or ""
        for case, outcome in snapshot.open_cases()
        if outcome and outcome.strategy == name
    ]
    verb = "Stands for" if name == UNKNOWN else "Wins"
    listed = f": {page.codes(won, _CASES_SHOWN)}" if won else ""
    page.paragraph(f"{verb} {count(len(won), 'case')}{listed}.")
    note_held_out(page, snapshot)


def _card(page: Page, heading: str, card: Card) -> None:
    title, lens, plan = (
        page.prose(text) if (text := card.fields.get(field)) and text.strip() else ""
        for field in ("title", "mathematical_lens", "proof_plan_template")
    )
    page.paragraph(f"{heading}: {title}" if title else heading)
    rows = {
        "Lens": lens,
        f"Triggers (+{TRIGGER_WEIGHT} each)": page.codes(card.items(card.trigger_field)),
        f"Negative triggers (−{NEGATIVE_PENALTY} each)": page.codes(
            card.items("negative_triggers")
        ),
        "Expansion": page.codes(card.expansion),
        "Plan": plan,
    }
    page.bullets([f"{label}: {text}" for label, text in rows.items() if text])


def _problem(page: Page, snapshot: Snapshot, name: str) -> None:
    problem = snapshot.atlas.problems.by_id.get(name)
    heading = f"Problem {page.strong(page.code(name))}"
    if problem is None or not problem.readable:
        page.paragraph(f"{heading} {'has an error' if problem else 'was not found'}.")
        return
    shape = problem.fields.get("statement_shape")
    page.paragraph(f"{heading}: {page.prose(shape)}" if shape else heading)
    show_statement(page, snapshot, problem)
    page.bullets(
        [
            f"Tags: {page.codes(problem.items('feature_tags'), 20) or 'none'}",
            f"Query terms: {page.codes(problem.terms) or 'none'}",
        ]
    )
    pairs = zip(snapshot.atlas.cases.entries, snapshot.outcomes, strict=True)
    cases = [(case, outcome) for case, outcome in pairs if case.problem_id == name]
    shown = cases[:_CASES_SHOWN]
    cut = f", the first {len(shown)}" if len(cases) > len(shown) else ""
    page.paragraph(f"Used by {count(len(cases), 'case')}{cut}{':' if cases else '.'}")
    page.bullets(
        [f"{page.code(case.id or '')}: {_brief(page, outcome)}" for case, outcome in shown]
    )


def _brief(page: Page, outcome: Outcome | None) -> str:
    if outcome is None:
        return "no score"
    return f"{page.code(outcome.strategy)}, score {outcome.score}" if outcome.score else "a miss"


def _tag(page: Page, snapshot: Snapshot, tag: str, problem: Problem | None) -> None:
    scorer = snapshot.atlas.scorer
    problems = sum([tag in one.tags for one in snapshot.atlas.open_problems])
    page.paragraph(f"Tag {page.strong(page.code(tag))}, on {count(problems, 'problem')}")
    explain_origin(page, snapshot, tag, problem)
    effects = {
        f"Triggers (+{TRIGGER_WEIGHT})": scorer.triggered.get(tag, []),
        f"Penalises (−{NEGATIVE_PENALTY})": scorer.penalised.get(tag, []),
    }
    page.bullets(
        [
            f"{label}: {page.codes([scorer.ids[index] for index in cards]) or 'no card'}"
            for label, cards in effects.items()
        ]
    )
    note_held_out(page, snapshot)

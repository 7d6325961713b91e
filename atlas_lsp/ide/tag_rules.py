"""Hovers on derived tags and on their rules, and the lenses of those rules."""

from collections import Counter
from typing import NamedTuple

from atlas_lsp.analysis.snapshot import Snapshot
from atlas_lsp.atlas.entries import Problem, TagRule
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.atlas.scoring import Evidence
from atlas_lsp.atlas.tagging import drift_of, lists_in_step, rules_behind
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.splits.held_out import is_held_out
from atlas_lsp.ide.page import Page
from atlas_lsp.ide.tag_reasons import Reasons
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.tagger import tags_named_in
from atlas_lsp.text.display import count
from atlas_lsp.text.edits import to_json

_PROBLEMS_SHOWN = 5


class Standing(NamedTuple):
    """Counts by rule, for code lenses and hovers.

    `holds` counts the problems that the rule holds for. `out_of_step` counts the problems whose
    listed tags disagree with the rule. `flips` counts the selections that a refresh would change.
    """

    holds: Counter[str]
    out_of_step: Counter[str]
    flips: Counter[str]


@query
def standing(context: Context) -> Standing:
    """The counts for every tag rule, over the open problems."""
    atlas, found = context.atlas, Standing(Counter(), Counter(), Counter())
    if (tagging := atlas.tagging) is None:
        return found
    stale: dict[str | None, tuple[list[str], frozenset[str], list[str]]] = {}
    for problem, derived in zip(atlas.problems.entries, tagging.derived, strict=True):
        if is_held_out(problem, atlas.held_out):
            continue
        if derived:
            found.holds.update(derived.tags)
        if derived and not derived.in_step:
            drift = drift_of(problem, derived.tags, tagging.vocabulary)
            rules = rules_behind(drift, derived.tags, tagging.vocabulary)
            lists = lists_in_step(problem, drift)
            found.out_of_step.update(rules)
            tags = frozenset(lists.get("feature_tags", problem.tags))
            stale[problem.id] = rules, tags, lists.get("retrieval_query_terms", problem.terms)
    for case, outcome in zip(atlas.cases.entries, context.outcomes, strict=True):
        if outcome and case.problem_id in stale:
            rules, tags, terms = stale[case.problem_id]
            in_step = atlas.scorer.select(Evidence(tags, [*terms, *case.terms], case.candidates))
            if in_step.strategy != outcome.strategy:
                found.flips.update(rules)
    return found


def rule_summary(snapshot: Snapshot, tag: str) -> str:
    """One line on how a rule stands, for its lens."""
    tagging = snapshot.atlas.tagging
    assert tagging
    noun = "open problem" if snapshot.atlas.held_out else "problem"
    if tag in tagging.vocabulary.hand_set:
        listing = sum([tag in problem.tags for problem in snapshot.atlas.open_problems])
        return f"hand-set on {count(listing, noun)}"
    if tag not in tagging.vocabulary.derived:
        return "held back: this rule, or one that it reads, has an error"
    holds, out_of_step, flips = (counts[tag] for counts in standing(snapshot.context))
    summary = f"holds for {count(holds, noun)}"
    if not out_of_step:
        return f"{summary} · all in step" if holds else summary
    return f"{summary} · {out_of_step:,} out of step · {count(flips, 'selection')} would flip"


def explain_origin(page: Page, snapshot: Snapshot, tag: str, problem: Problem | None) -> None:
    """Adds where a tag comes from: its rule and, for one problem's tag, what that matched."""
    tagging, rules = snapshot.atlas.tagging, snapshot.context.table(TAG_RULES)
    if tagging is None:
        return
    if (rule := rules.by_id.get(tag)) is None:
        page.paragraph(f"It is not in {page.code(TAG_RULES.file)}.")
        return
    if (description := rule.fields.get("description", "")).strip():
        page.paragraph(page.prose(description))
    if tag in tagging.vocabulary.hand_set:
        page.paragraph(f"It is {page.strong('hand-set')}: no rule derives it.")
    elif tag not in tagging.vocabulary.derived:
        page.paragraph("Its rule, or one that it reads, has an error, so it is not checked.")
    else:
        page.block(f'"when": {to_json(rule.fields["when"])}', "json")
        if terms := tagging.vocabulary.terms[tag]:
            noun = "query terms" if len(terms) > 1 else "query term"
            page.paragraph(f"It adds the {noun} {page.codes(terms)}.")
        if problem:
            page.paragraph(_on_problem(page, snapshot, tag, problem))
        every = tagging.vocabulary.rules.items()
        if readers := [name for name, condition in every if tag in tags_named_in(condition)]:
            page.paragraph(f"Rules that read it: {page.codes(readers)}")


def _on_problem(page: Page, snapshot: Snapshot, tag: str, problem: Problem) -> str:
    assert snapshot.atlas.tagging
    statement, derived = snapshot.atlas.tagging.of(problem)
    if statement is None:
        return f"Here it is {page.strong('hand-set')}, since the problem has no statement."
    if not (derived and isinstance(statement, Statement)):
        return "It is not checked here, since the problem or its statement has an error."
    holds = tag in derived.tags
    verdict = "It holds here" if holds else f"It {page.strong('does not hold')} of this statement"
    reason = Reasons(page, snapshot, statement, derived.tags).sentence(tag)
    return f"{verdict}: {reason or 'its rule tests nothing'}."


def explain_tags(
    page: Page, snapshot: Snapshot, statement: Statement, listed: frozenset[str], first: list[str]
) -> None:
    """Adds the tags that a statement is scored by, each with the tokens that gave it.

    Those in `first` lead, since an editor shows only the top of a long hover.
    """
    if (tagging := snapshot.atlas.tagging) is None:
        page.paragraph(f"{page.strong('Tags')}, all hand-set: {page.codes(sorted(listed), 20)}")
        return
    vocabulary = tagging.vocabulary
    derived = vocabulary.tagger.tags(statement)
    reasons = Reasons(page, snapshot, statement, derived)

    def why(tag: str) -> str:
        if tag not in derived:
            return "stale: its rule does not hold" if tag in vocabulary.derived else "hand-set"
        reason = reasons.sentence(tag) or "its rule tests nothing"
        return reason if tag in listed else f"{reason}, but the problem does not list it yet"

    tags = [*vocabulary.in_order(derived), *sorted(listed - derived)]
    tags.sort(key=lambda tag: tag not in first)
    page.paragraph(page.strong("Tags") if tags else "No rule gives this statement a tag.")
    page.bullets([f"{page.code(tag)}: {why(tag)}" for tag in tags])


def explain_rule(page: Page, snapshot: Snapshot, rule: TagRule) -> None:
    """Adds how many problems a rule holds for, and a few of them."""
    tagging, tag = snapshot.atlas.tagging, rule.id
    if tagging is None or tag is None or tag not in tagging.vocabulary.derived:
        return
    summary = rule_summary(snapshot, tag)
    page.paragraph(f"{page.strong('The rule')} {summary}")
    examples = []
    rows = zip(tagging.problems.entries, tagging.statements, tagging.derived, strict=True)
    for problem, statement, derived in rows:
        if is_held_out(problem, snapshot.atlas.held_out):
            continue
        if derived and tag in derived.tags and isinstance(statement, Statement):
            reason = Reasons(page, snapshot, statement, derived.tags).sentence(tag)
            examples.append(page.code(problem.id or "") + (f": {reason}" if reason else ""))
            if len(examples) == _PROBLEMS_SHOWN:
                break
    page.bullets(examples)


def show_statement(page: Page, snapshot: Snapshot, problem: Problem | None) -> None:
    """Adds a problem's statement as Lean, without any comment or proof that was typed with it."""
    tagging = snapshot.atlas.tagging
    statement = tagging.of(problem)[0] if tagging and problem else None
    if isinstance(statement, Statement):
        page.block(statement.text.removeprefix(":").lstrip(), "lean")

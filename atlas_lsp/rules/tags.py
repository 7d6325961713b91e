"""Tags that are not what the rules derive, and rules and statements that cannot be used."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from atlas_lsp.atlas.entries import CARD_TAG_FIELDS, Entry, Problem
from atlas_lsp.atlas.files import CARDS, PROBLEMS, TAG_RULES
from atlas_lsp.engine.checks import unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import (
    Detail,
    Finding,
    Fix,
    Later,
    Link,
    Rule,
    Safety,
    Severity,
    Stage,
)
from atlas_lsp.engine.suggestions import change_to, with_suggestion
from atlas_lsp.engine.tag_usage import tags_of_cards, tags_of_problems
from atlas_lsp.evidence.leaks.pasted import telling_words
from atlas_lsp.evidence.leaks.policy import WITHHELD
from atlas_lsp.evidence.seal.standing import sealed_problems
from atlas_lsp.lean import MAX_CHARACTERS, MAX_NAME, MAX_NESTING, MAX_RULES, MAX_TOKENS
from atlas_lsp.text.appending import NewRecord
from atlas_lsp.text.display import quote, series
from atlas_lsp.text.edits import Assign, Replace

if TYPE_CHECKING:  # Only an atlas with tag rules loads these, and with them the Lean reader.
    from atlas_lsp.atlas.tagging import Parsed
    from atlas_lsp.atlas.vocabulary import Vocabulary

TAGS_STALE = Rule(
    "ATLAS_TAGS_STALE",
    "A problem's derived tags or terms are not what the rules give for its statement.",
    why="Tags decide the selection, so adding or removing one by hand can pick the winner.",
    example='"feature_tags": ["finite_sum"], when the statement has no ∑',
    cure="If the statement and the rules are as you want them, write the derived tags and terms.",
    fix=Safety.unsafe,
    stage=Stage.tags,
    is_stale=True,
)
TAG_UNDEFINED = Rule(
    "ATLAS_TAG_UNDEFINED",
    f"A problem or a card uses a tag that {TAG_RULES.file} does not list.",
    why="That file is the atlas's vocabulary. A tag outside it is a typo, or escapes the audit.",
    example='"trigger_features": ["finite_summ"]',
    cure="Correct the tag, or add it to the file: with a rule, or without one to set it by hand.",
    fix=Safety.unsafe,
)
RULE_INVALID = Rule(
    "ATLAS_TAG_RULE_INVALID",
    "A tag's rule refers to itself or to a tag that is unknown or hand-set, has an empty pattern "
    "or a malformed condition, or is past a limit.",
    why="Its tag cannot be worked out, so what depends on it is held back. The limits are "
    f"{MAX_RULES:,} tags, and {MAX_TOKENS} tokens in a pattern.",
    example='{"tag_id": "sum", "when": {"tag": "sum"}}',
    cure="Follow the message, which names the cause.",
    fix=Safety.unsafe,
)
UNREADABLE = Rule(
    "ATLAS_STATEMENT_UNREADABLE",
    "A formal_statement has a bracket, a string or a comment that does not close, has no goal, or "
    "is past a limit.",
    why="No tag can be derived from it, so the problem's tags go unchecked. The limits are "
    f"{MAX_NESTING} levels of brackets, {MAX_CHARACTERS:,} characters, and {MAX_NAME:,} in a name.",
    example='"formal_statement": "(n : ℕ : 2 ∣ n * (n + 1)"',
    cure="Write the theorem's binders, a colon and its goal, or import it again.",
)
NOT_BARE = Rule(
    "ATLAS_STATEMENT_NOT_BARE",
    "A formal_statement holds a comment, an import or another declaration.",
    why="Tag rules ignore such text, but their author reads it, and it often holds the answer.",
    example='"formal_statement": "(x : ℝ) : x ^ 2 = 4 → |x| = answer -- it is 2"',
    cure="Keep only the binders, the colon and the goal.",
    severity=Severity.warning,
    fix=Safety.unsafe,
)


@unrestricted_check
def stale_tags(context: Context) -> Iterator[Finding]:
    """Reports each problem whose listed tags or terms differ from those that the rules derive."""
    if (tagging := context.tagging) is None:
        return
    vocabulary = tagging.vocabulary
    for problem, derived in zip(tagging.problems.entries, tagging.derived, strict=True):
        if derived and not derived.in_step:
            tags_agree = problem.tags & vocabulary.derived == derived.tags
            has_terms = "retrieval_query_terms" in problem.fields
            field = "retrieval_query_terms" if tags_agree and has_terms else "feature_tags"
            detail = Later(_explain_drift, (problem, derived.tags, vocabulary))
            yield Finding(TAGS_STALE, problem.record, (field,), detail, _bring_in_step)


def _explain_drift(problem: Problem, tags: frozenset[str], vocabulary: "Vocabulary") -> Detail:
    from atlas_lsp.atlas.tagging import drift_of, rules_behind

    drift = drift_of(problem, tags, vocabulary)

    def named(tags: Sequence[str], terms: Sequence[str]) -> str:
        groups = [(noun, items) for noun, items in (("tag", tags), ("term", terms)) if items]
        return " and ".join(
            f"the {noun}{'s' if items[1:] else ''} {series(list(map(quote, items)))}"
            for noun, items in groups
        )

    sentences, subject = [], f"Problem {quote(problem.id)}" if problem.id else "This problem"
    if surplus := named(drift.surplus_tags, drift.surplus_terms):
        sentences.append(f"{subject} lists {surplus}, which its statement does not give.")
    if missing := named(drift.missing_tags, drift.missing_terms):
        sentences.append(
            f"{'It' if surplus else subject} lacks {missing}, which its statement gives."
        )
    rules = rules_behind(drift, tags, vocabulary)
    links = [Link(f"The rule for {quote(tag)}", TAG_RULES, tag) for tag in rules]
    return Detail(" ".join(sentences), links)


def _bring_in_step(context: Context, finding: Finding) -> Fix:
    from atlas_lsp.atlas.tagging import drift_of, lists_in_step

    tagging, problem = context.tagging, context.problems.entry_of(finding.record)
    assert tagging and problem
    _, derived = tagging.of(problem)
    assert derived
    lists = lists_in_step(problem, drift_of(problem, derived.tags, tagging.vocabulary))
    return Fix("Update the derived tags and terms", Safety.unsafe, Assign((), lists))


@unrestricted_check
def undefined_tags(context: Context) -> Iterator[Finding]:
    """Reports each use of a tag that the vocabulary lacks."""
    rules = context.table(TAG_RULES)
    if not rules.knows_every_id:
        return
    for kind, fields, used in [
        (CARDS, CARD_TAG_FIELDS, tags_of_cards(context)),
        (PROBLEMS, ("feature_tags",), tags_of_problems(context)),
    ]:
        undefined = {tag: rules.speller.nearest(tag) for tag in used.difference(rules.by_id)}
        entry: Entry
        for entry in context.table(kind).entries if undefined else ():
            for field in fields:
                for index, tag in enumerate(entry.items(field)):
                    if tag in undefined:
                        path, near = (field, index), undefined[tag]
                        detail = Later(_explain_undefined, (tag, near))
                        yield Finding(TAG_UNDEFINED, entry.record, path, detail, _define_or_correct)


def _define_or_correct(context: Context, finding: Finding) -> Fix | None:
    """The fix for an undefined tag: correct it if it is near a known tag, or else define it."""
    assert finding.record
    entry = context.table(finding.record.kind).entry_of(finding.record)
    rules = context.table(TAG_RULES)
    assert entry and rules.document
    field, index = finding.path
    tag = entry.items(str(field))[int(index)]
    define = None
    may_grow = len(rules.by_id) < MAX_RULES and not rules.document.faults()
    if may_grow and tag.strip() and tag != WITHHELD and not telling_words(tag):
        record = NewRecord(TAG_RULES.file, {TAG_RULES.id_key: tag, "description": "Set by hand."})
        define = Fix(f"Add {quote(tag)} to {TAG_RULES.file} as hand-set", Safety.unsafe, record)
    correct = change_to(rules.speller.nearest(tag), finding.path)
    if correct and define:
        return correct._replace(instead=define._replace(safety=Safety.manual))
    return correct or define


def _explain_undefined(tag: str, near: str | None) -> Detail:
    message = f"There is no tag {quote(tag)} in {TAG_RULES.file}."
    return with_suggestion(message, TAG_RULES, tag, near)


@unrestricted_check
def invalid_rules(context: Context) -> Iterator[Finding]:
    """Reports what keeps a rule from being used."""
    table = context.table(TAG_RULES)
    if table.document is None:
        return
    place = table.document.index
    for rule, path, message, tag in sorted(context.flaws, key=lambda one: place[one.rule.record]):
        near = table.speller.nearest(tag) if tag else None
        detail = with_suggestion(message, TAG_RULES, tag or "", near)
        yield Finding(RULE_INVALID, rule.record, path, detail, change_to(near, path))


@unrestricted_check
def odd_statements(context: Context) -> Iterator[Finding]:
    """Reports each statement that cannot be read, or that holds more than a statement."""
    if (tagging := context.tagging) is None:
        return
    sealed = sealed_problems(context)
    for problem, statement in zip(tagging.problems.entries, tagging.statements, strict=True):
        if statement and (isinstance(statement, str) or statement.extras):
            yield _statement_finding(problem, statement, sealed)


def _statement_finding(problem: Problem, statement: "Parsed", sealed: frozenset[str]) -> Finding:
    path = ("formal_statement",)
    if statement is None or isinstance(statement, str):
        return Finding(
            UNREADABLE, problem.record, path, f"This statement cannot be read: {statement}."
        )
    message = (
        f"This statement holds {series(list(statement.extras))}. "
        "Only its binders and its goal belong here."
    )
    safety = Safety.manual if problem.id in sealed else Safety.unsafe  # It would break the seal.
    fix = Fix("Reduce it to the statement", safety, Replace(path, statement.text))
    return Finding(NOT_BARE, problem.record, path, message, fix)

"""Puts the survey of an atlas's sources into findings. None quotes more than a statement."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, takewhile

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.files import PROBLEMS
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Detail, Finding, Link, Place, Rule
from atlas_lsp.evidence.seal.standing import sealed_problems
from atlas_lsp.evidence.splits.held_out import is_held_out, newly_held_out
from atlas_lsp.importing.links import fixes, rules
from atlas_lsp.importing.links.files import Hidden, Imports
from atlas_lsp.importing.links.format import IMPORTS_KEY, LINK_KEY, plain_path
from atlas_lsp.importing.links.survey import Survey, kept_though_gone, survey
from atlas_lsp.importing.statements import SourceTheorem, Unread
from atlas_lsp.lean.statement import Statement
from atlas_lsp.lean.tokens import tokens_in
from atlas_lsp.text.display import count, listing, quote

_STATEMENT = ("formal_statement",)
_TOKENS_SHOWN = 6


def findings(context: Context, imports: Imports) -> list[Finding]:
    """Each finding once: at its problem if it has one, and otherwise in its source."""
    found, problems = survey(context, imports), context.problems
    at_problems = [
        *(finding for finding, _ in _of_pairs(context, found)),
        *_gone(context, imports, found),
    ]
    assert problems.document
    index = problems.document.index
    at_problems.sort(key=lambda finding: index[finding.record] if finding.record else -1)
    in_sources = [*_unread(imports, found), *_not_imported(context, imports, found)]
    in_sources.sort(key=lambda finding: finding.span or (0, 0))
    return [*(_hidden(context, one) for one in found.hidden), *at_problems, *in_sources]


def echoes(context: Context, imports: Imports) -> list[Finding]:
    """Repeats each finding that is at a problem at its theorem's name, for an editor."""
    repeated = []
    for finding, theorem in _of_pairs(context, survey(context, imports), is_echo=True):
        assert isinstance(finding.detail, Detail)
        link = Link("The problem", PROBLEMS, finding.where, finding.path)
        detail = Detail(finding.detail.message, [link])
        file, span = _place(theorem)
        repeated.append(Finding(finding.rule, file, (), detail, finding.fix, span=span))
    return sorted(repeated, key=lambda finding: finding.span or (0, 0))


def _place(read: SourceTheorem | Unread) -> Place:
    return Place(read.origin.link or "", read.span)


def _of_pairs(
    context: Context, found: Survey, *, is_echo: bool = False
) -> Iterator[tuple[Finding, SourceTheorem]]:
    """The findings that concern both a problem and a theorem."""
    for file in found.files.values():
        for problem, theorem in file.changed:
            yield _changed(problem, theorem, sealed_problems(context), is_echo=is_echo), theorem
    resplit = [pair for file in found.files.values() for pair in file.resplit]
    splits = newly_held_out(context.problems, context.held_out, (one.split for _, one in resplit))
    held_out = context.held_out.union(splits)
    for problem, theorem in resplit:
        is_free = not (is_held_out(problem, held_out) or problem.id in sealed_problems(context))
        if theorem.split in held_out and is_free:
            yield _held_out(problem, theorem), theorem
    # While a problem is half typed, a theorem that seems to have none may be its.
    for problem, theorem in found.moved if context.problems.knows_every_id else ():
        yield _moved(problem, theorem), theorem


def _changed(
    problem: Problem, theorem: SourceTheorem, sealed: frozenset[str], *, is_echo: bool
) -> Finding:
    place, name = _place(theorem), quote(problem.id or "")
    message = (
        f"This differs from problem {name}"
        if is_echo
        else f"Problem {name} does not have the statement of its theorem in {quote(place.file)}"
    )
    message += f"{_first_difference(problem, theorem)}."
    fix = None
    if problem.id in sealed:
        message += " It is sealed, so no fix or import changes it: put back what was edited."
    else:
        message += " Import it again, or put back what was edited."
        fix = partial(fixes.take_statement, problem, theorem)
    detail = Detail(message, [Link("The theorem", None, place)])
    return Finding(rules.SOURCE_CHANGED, problem.record, _STATEMENT, detail, fix)


def _first_difference(problem: Problem, theorem: SourceTheorem) -> str:
    """A clause with a few words of each statement, from just before the first that differs."""
    stored = parse_statement(problem)
    if not isinstance(stored, Statement):
        return ""
    texts = theorem.text, stored.text
    pairs = zip(*map(tokens_in, texts), strict=False)
    at = sum(1 for _ in takewhile(lambda pair: pair[0].text == pair[1].text, pairs))
    theirs, ours = (_excerpt(text, max(0, at - 1)) for text in texts)
    return f": the file has {theirs} where the problem has {ours}"


def _excerpt(text: str, first: int) -> str:
    tokens = list(islice(tokens_in(text), first, first + _TOKENS_SHOWN))
    return quote(" ".join(text[tokens[0].start : tokens[-1].end].split()) if tokens else "")


def _held_out(problem: Problem, theorem: SourceTheorem) -> Finding:
    split = theorem.split or ""
    message = (
        f"Problem {quote(problem.id or '')} is open, and its source puts it in the held-out split "
        f"{quote(split)}. Put the problem there too."
    )
    detail = Detail(message, [Link("The theorem", None, _place(theorem))])
    fix = partial(fixes.hold_out, problem, split)
    return Finding(rules.SOURCE_HELD_OUT, problem.record, (LINK_KEY,), detail, fix)


def _moved(problem: Problem, theorem: SourceTheorem) -> Finding:
    place, old = _place(theorem), problem.fields[LINK_KEY]
    name = f" {quote(theorem.name)}" if theorem.name != old["name"] else ""
    file = f" in {quote(place.file)}" if place.file != old["path"] else ""
    message = (
        f"The theorem of problem {quote(problem.id or '')} is now{name}{file}, with the same "
        "statement. Mend the link."
    )
    detail = Detail(message, [Link("The theorem", None, place)])
    fix = fixes.mend_link(problem, theorem)
    return Finding(rules.SOURCE_MOVED, problem.record, (LINK_KEY,), detail, fix)


def _gone(context: Context, imports: Imports, found: Survey) -> Iterator[Finding]:
    for problem in found.gone:
        link = problem.fields[LINK_KEY]
        file = quote(link["path"])
        is_there = context.source(plain_path(link["path"]))
        where = f"it is no longer in {file}" if is_there else f"there is no source {file}"
        message = f"The theorem of problem {quote(problem.id or '')} is gone: {where}."
        reason = kept_though_gone(context, imports).get(problem)
        cure = f"Delete the problem, or correct its {LINK_KEY}"
        message += f" No fix deletes the problem, as {reason}." if reason else f" {cure}."
        fix = None if reason else fixes.remove_problem
        yield Finding(rules.SOURCE_GONE, problem.record, (LINK_KEY,), message, fix)


def _not_imported(context: Context, imports: Imports, found: Survey) -> Iterator[Finding]:
    if not (found.new and context.problems.knows_every_id):
        return
    intake = fixes.intake_of(context, imports)
    for one in intake.assigned:
        lack = f"no link from problem {quote(one.id)}" if one.existing else "no problem"
        message = (
            f"The theorem {quote(one.theorem.name)} has {lack} in {fixes.atlas_name(context)}."
        )
        fix = partial(fixes.import_theorem, imports, one)
        yield _in_source(rules.NOT_IMPORTED, one.theorem, message)._replace(fix=fix)
    for one, cause, is_twin in intake.refused:
        if not is_twin:
            message = f"The theorem {quote(one.theorem.name)} cannot be imported: {cause}."
            fix = partial(fixes.exclude, imports, one.theorem)
            yield _in_source(rules.NOT_IMPORTED, one.theorem, message)._replace(fix=fix)


def _unread(imports: Imports, found: Survey) -> Iterator[Finding]:
    """One finding for each cause: a bad `variable` spoils many theorems, and a bad file all."""
    for file in found.files.values():
        by_cause: dict[object, tuple[Unread, list[Problem]]] = {}
        for one, problems in file.unread:
            is_own = one.name and not one.cause.startswith("its section variables")
            key = one.span if is_own else bool(one.name)
            by_cause.setdefault(key, (one, []))[1].extend(problems)
        for one, problems in by_cause.values():
            cause = "it has no column of statements" if one.is_foreign else one.cause
            # Anything may stand in the id column of a row that is none, so it is not repeated.
            has_name = one.name and one.origin.text.format == "lean"
            exclude = partial(fixes.exclude, imports, one) if has_name else None
            if not problems:
                if not one.is_foreign:
                    message = f"This cannot be imported: {cause}."
                    yield _in_source(rules.NOT_IMPORTED, one, message)._replace(fix=exclude)
            elif one.name in (None, problems[0].fields[LINK_KEY]["name"]):
                message = f"{_were_not_compared(problems)} with this source: {cause}."
                yield _in_source(rules.SOURCE_UNREADABLE, one, message)
            else:
                message = (
                    f"{_were_not_compared(problems)}, as the link leads nowhere. This theorem may "
                    f"be its own under a new name, and cannot be read: {cause}. Mend it, or "
                    "exclude it."
                )
                yield _in_source(rules.SOURCE_UNREADABLE, one, message)._replace(fix=exclude)


def _in_source(rule: Rule, read: SourceTheorem | Unread, message: str) -> Finding:
    file, span = _place(read)
    return Finding(rule, file, (), message, span=span)


def _were_not_compared(problems: list[Problem]) -> str:
    ids = listing((quote(problem.id or "") for problem in problems), 3)
    return (
        f"Problems {ids} were not compared" if problems[1:] else f"Problem {ids} was not compared"
    )


def _hidden(context: Context, hidden: Hidden) -> Finding:
    within, path, cause, problems = hidden
    effect = f"{count(len(problems), 'problem')} could not be compared with a source"
    if cause:
        rule = rules.SOURCE_UNREADABLE if problems else rules.NOT_IMPORTED
        effect = effect if problems else "nothing in it can be imported"
        message = f"{quote(path)} cannot be listed: {cause}. So {effect}."
    elif context.is_expected(path):
        rule = rules.UNAVAILABLE
        message = (
            f"{quote(path)} is absent or empty, so {effect}. If it is a submodule, check it out. "
            "If it was renamed, correct its path, and --fix will mend the links. If it is meant "
            "to be gone, remove its entry or its link, and then `import --prune` deletes them."
        )
    else:
        rule = rules.UNAVAILABLE_ELSEWHERE
        message = f"{quote(path)} is absent or empty, so {effect}."
    assert context.problems.envelope and within.place is not None
    return Finding(rule, context.problems.envelope, (IMPORTS_KEY, within.place, "path"), message)

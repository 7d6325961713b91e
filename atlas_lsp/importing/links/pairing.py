"""Sets the theorems of one file beside the problems that link to it."""

from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.evidence.leaks.policy import Policy
from atlas_lsp.evidence.splits.held_out import split_of
from atlas_lsp.importing.links.format import LINK_KEY
from atlas_lsp.importing.statements import FileReading, Origin, SourceTheorem, Unread
from atlas_lsp.lean.statement import Statement, read_statement, tokens_of
from atlas_lsp.lean.tokens import LeanError

Pair = tuple[Problem, SourceTheorem]


class Paired(NamedTuple):
    """One file's theorems, compared with the problems that link to the file.

    Attributes:
        origin: The file, unless it is absent.
        same: The problems that have their theorem's statement.
        changed: Those that have another.
        lost: Those whose theorem is certain not to be in the file.
        spare: The theorems that no problem links to.
        unread: What cannot be read, each with the problems that it keeps from being compared.
        resplit: Those of `same` whose theorem has a split other than theirs.
        in_part: How many of `same` could be compared only without their section variables.
    """

    origin: Origin | None
    same: list[Pair]
    changed: list[Pair]
    lost: list[Problem]
    spare: list[SourceTheorem]
    unread: list[tuple[Unread, list[Problem]]]
    resplit: Sequence[Pair] = ()
    in_part: int = 0

    @property
    def is_empty(self) -> bool:
        """Whether the file has no theorem, and no problem links to it."""
        return not any(self[1:])


def statement_key(problem: Problem) -> tuple[str, str] | None:
    """A problem's statement as it is compared. None if it has none that can be read."""
    statement = parse_statement(problem)
    return tokens_of(statement) if isinstance(statement, Statement) else None


def pair(
    problems: Sequence[Problem], read: FileReading, exclude: Set[str], policy: Policy
) -> Paired:
    """Gives each problem its theorem. A name may come twice, as in rows and in private theorems."""
    paired = Paired(read.origin, [], [], [], [], [])
    linked: dict[str | None, list[Problem]] = {}
    for problem in problems:
        linked.setdefault(problem.fields[LINK_KEY]["name"], []).append(problem)
    named: dict[str | None, list[SourceTheorem | Unread]] = {}
    for one in read.theorems:
        named.setdefault(one.name, []).append(one)
    for name, theorems in named.items():
        own, first = linked.pop(name, []), theorems[0]
        # Nearly always the texts are equal, and then no token need be read.
        if len(own) == len(theorems) == 1 and isinstance(first, SourceTheorem):  # noqa: SIM102
            if (stored := own[0].fields.get("formal_statement")) == first.text:
                # One copy of each text saves a twentieth of a large check's memory.
                first.text, first.name = stored, own[0].fields[LINK_KEY]["name"]
                paired.same.append((own[0], first))
                continue
        checked = [one if isinstance(one, Unread) else one.fault(policy) or one for one in theorems]
        if own or len(checked) > 1 or isinstance(checked[0], Unread):
            _pair_namesakes(own, checked, paired)
        else:
            paired.spare.append(checked[0])
    paired.lost.extend(problem for own in linked.values() for problem in own)
    paired.spare.sort(key=lambda theorem: theorem.span)
    paired.unread[:] = [one for one in paired.unread if one[1] or one[0].name not in exclude]
    paired.unread.sort(key=lambda one: one[0].span)
    # What cannot be read may be a lost problem's theorem, in the middle of being renamed.
    unclaimed = [one for one in paired.unread if not one[1]]
    if doubt := min(unclaimed, key=lambda one: one[0].name is not None, default=None):
        doubt[1].extend(paired.lost)
        paired.lost.clear()
    other = [(p, one) for p, one in paired.same if one.split and one.split != split_of(p)]
    return paired._replace(resplit=other)


def lacks_only_variables(problem: Problem, theorem: SourceTheorem) -> bool:
    """Whether a problem has its theorem's own binders and goal, and not its section variables."""
    try:
        own = read_statement(theorem.origin.text.text[theorem.span[1] : theorem.proof_span[0]])
    except LeanError:
        return False
    return tokens_of(own) == statement_key(problem)


def forgiving_variables(paired: Paired, ids: Set[str]) -> Paired:
    """A pairing in which these problems need not have their theorems' section variables."""
    alike = {one: None for one in paired.changed if one[0].id in ids and lacks_only_variables(*one)}
    changed = [one for one in paired.changed if one not in alike]
    return paired._replace(same=[*paired.same, *alike], changed=changed, in_part=len(alike))


def _pair_namesakes(
    problems: list[Problem], read: list[SourceTheorem | Unread], paired: Paired
) -> None:
    """Pairs those of one name: first by statement and split, then by either, and last in order."""
    theorems = [one for one in read if isinstance(one, SourceTheorem)]
    unread = [one for one in read if isinstance(one, Unread)]
    # Problems with the same statement and split are copies, and share one theorem.
    copies: dict[tuple[object, str | None], list[Problem]] = {}
    for problem in problems:
        copies.setdefault((statement_key(problem), split_of(problem)), []).append(problem)

    def match(part: Callable[[object, str | None], object], into: list[Pair]) -> None:
        waiting: dict[object, list[SourceTheorem]] = {}
        for one in reversed(theorems if copies else ()):
            waiting.setdefault(part(tokens_of(one.statement), one.split), []).append(one)
        taken = set()
        for key in list(copies):
            if candidates := waiting.get(part(*key)):
                taken.add(theorem := candidates.pop())
                into += [(problem, theorem) for problem in copies.pop(key)]
        theorems[:] = [one for one in theorems if one not in taken]

    match(lambda statement, split: (statement, split), paired.same)
    match(lambda statement, _: statement, paired.same)
    if not unread:
        match(lambda _, split: split, paired.changed)
        match(lambda *_: None, paired.changed)
    left = [problem for own in copies.values() for problem in own]
    paired.spare.extend(theorems)
    paired.unread.extend((one, [] if number else left) for number, one in enumerate(unread))
    if not unread:
        paired.lost.extend(left)

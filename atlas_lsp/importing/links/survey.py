"""Compares an atlas with all its sources. A check and an import both go by this one comparison."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.atlas.tagging import parse_statement
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.queries import query
from atlas_lsp.evidence.seal.standing import sealed_problems, sealed_without_variables
from atlas_lsp.evidence.splits.held_out import is_held_out
from atlas_lsp.importing.links.files import Hidden, Imports, ToRead, files_of, reach
from atlas_lsp.importing.links.format import LINK_KEY, Import, excluded_by
from atlas_lsp.importing.links.pairing import Pair, Paired, forgiving_variables, pair, statement_key
from atlas_lsp.importing.split_names import SplitsOfPaths
from atlas_lsp.importing.statements import FileReading, ReadingOptions, SourceTheorem, read_theorems
from atlas_lsp.lean.sameness import Twins
from atlas_lsp.lean.statement import Statement, tokens_of

_WORD = re.compile(r"\w+")


class Survey(NamedTuple):
    """An atlas compared with its sources.

    Attributes:
        files: Each file's theorems beside its problems, by its path from the atlas.
        hidden: The imports and folders that nothing can be read from.
        moved: The problems whose link leads nowhere, each with the theorem that it must be.
        rehomed: The same for problems of an import that is absent, as after a folder is renamed.
        gone: The other problems whose link leads nowhere.
        new: The theorems that an import yields, that are not excluded, and that have no link.
    """

    files: Mapping[str, Paired]
    hidden: list[Hidden]
    moved: list[Pair]
    rehomed: list[Pair]
    gone: list[Problem]
    new: list[SourceTheorem]

    @property
    def compared(self) -> int:
        """How many problems were compared with a theorem."""
        return sum(len(one.same) + len(one.changed) - one.in_part for one in self.files.values())


@query
def survey(context: Context, imports: Imports) -> Survey:
    """Compares the atlas with these imports. After an edit, only the edited file is read again."""
    listed, hidden = reach(context, imports)
    files = {name: paired_in(context, name, one) for name, one in listed.items()}
    lost = [problem for one in files.values() for problem in one.lost]
    spare = [theorem for one in files.values() for theorem in one.spare]
    moved = _moves(lost, spare)
    homeless = [problem for one in hidden if one.cause is None for problem in one.problems]
    taken = {theorem for _, theorem in moved}
    rehomed = _namesakes(homeless, [theorem for theorem in spare if theorem not in taken])
    taken.update(theorem for _, theorem in rehomed)
    found = {problem for problem, _ in moved}
    new = [
        theorem
        for name, one in listed.items()
        if one.is_yielded
        for theorem in files[name].spare
        if theorem not in taken and not any(theorem.name in it.exclude for it in one.imports)
    ]
    return Survey(files, hidden, moved, rehomed, [one for one in lost if one not in found], new)


def paired_in(context: Context, name: str, listed: ToRead) -> Paired:
    """One file's theorems beside its problems."""
    return _paired(context, name, tuple(listed.imports), listed.problems)


@query
def _paired(context: Context, name: str, imports: Imports, problems: tuple[Problem, ...]) -> Paired:
    nearest = imports[0] if imports else Import(name)
    split = _splits_of_paths(context, nearest.path).get(name) if imports else None
    options = ReadingOptions(nearest.keywords, nearest.columns, nearest.split, split)
    read = _theorems(context, name, options)
    paired = pair(problems, read, excluded_by(imports), context.settings.policy)
    sealed = sealed_without_variables(context) if paired.changed else None
    return forgiving_variables(paired, sealed) if sealed else paired


@query
def _theorems(context: Context, name: str, options: ReadingOptions) -> FileReading:
    file = context.source(name)
    return read_theorems(_absolute(context, name), file, name, options) if file else FileReading()


@query
def _splits_of_paths(context: Context, source: str) -> dict[str, str | None]:
    splits = SplitsOfPaths(_absolute(context, source))
    return {name: splits.of(_absolute(context, name)) for name in files_of(context, source)}


def _absolute(context: Context, name: str) -> str:
    return os.path.normpath(os.path.join(context.folder or "", name))


def _moves(lost: list[Problem], spare: list[SourceTheorem]) -> list[Pair]:
    """Pairs each lost problem with the spare theorem that has its statement, if just one fits."""
    problems: dict[object, list[Problem]] = {}
    for problem in lost if spare else ():
        problems.setdefault(statement_key(problem), []).append(problem)
    theorems: dict[object, list[SourceTheorem]] = {}
    for theorem in spare if lost else ():
        theorems.setdefault(tokens_of(theorem.statement), []).append(theorem)
    moves: list[Pair] = []
    for key, own in problems.items():
        candidates = theorems.get(key, [])
        # A file that moved can hold one statement twice. The names then say which is which.
        by_name = _namesakes(own, candidates)
        if len(by_name) == len(candidates):
            moves += by_name
        elif len(candidates) == 1:
            moves.append((own[0], candidates[0]))
    return moves


def _namesakes(problems: Sequence[Problem], theorems: Sequence[SourceTheorem]) -> list[Pair]:
    """The problems that have both the name and the statement of one of some theorems."""
    waiting: dict[object, list[SourceTheorem]] = {}
    for theorem in reversed(theorems) if problems else ():
        waiting.setdefault((theorem.name, tokens_of(theorem.statement)), []).append(theorem)
    keys = ((one, (one.fields[LINK_KEY]["name"], statement_key(one))) for one in problems)
    return [(one, waiting[key].pop()) for one, key in keys if waiting.get(key)] if waiting else []


@query
def kept_though_gone(context: Context, imports: Imports) -> dict[Problem, str]:
    """The problems that are gone and that nothing may delete, each with the reason as a clause."""
    found, held_out = survey(context, imports), context.held_out
    in_doubt = _in_doubt(context, found)
    opened = [one for one in found.new if one.split not in held_out]
    names, twins = {one.name for one in opened}, Twins((one.name, one.statement) for one in opened)

    def would_open(problem: Problem, name: str) -> bool:
        statement = parse_statement(problem)
        return name in names or bool(isinstance(statement, Statement) and twins.name_for(statement))

    kept = {}
    for problem in found.gone:
        name = problem.fields[LINK_KEY]["name"]
        if problem.id in sealed_problems(context):
            kept[problem] = "it is sealed"
        elif in_doubt(name):
            kept[problem] = "it may be in a source that cannot be read"
        elif is_held_out(problem, held_out) and would_open(problem, name):
            kept[problem] = "it is held out, and would come in again as an open problem"
    return kept


def _in_doubt(context: Context, found: Survey) -> Callable[[str], bool]:
    """Tells whether a theorem of some name may have moved to where it cannot be read."""
    names: set[str | None] = set()
    words: set[str] = set()
    # Anything may be in a new file or folder of which nothing is seen.
    is_blind = any(one.cause and not one.problems for one in found.hidden)
    for name, paired in found.files.items():
        names.update(one.name for one, _ in paired.unread)
        nameless = [own for one, own in paired.unread if not (one.name or one.is_foreign)]
        if nameless and (file := context.source(name)):
            words.update(_WORD.findall(file.text))
            is_blind |= bool(file.failure) and not any(nameless)

    def may_be_there(name: str) -> bool:
        return is_blind or name in names or not words.isdisjoint(_WORD.findall(name)[-1:])

    return may_be_there

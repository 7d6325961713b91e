"""Where each problem is tried: in its own Lean file, or after a header."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from textwrap import indent
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.engine.context import Context
from atlas_lsp.importing.links.files import followed_imports
from atlas_lsp.importing.links.format import link_of
from atlas_lsp.importing.links.survey import survey
from atlas_lsp.importing.rows import ID_KEYS, Row, rows_in
from atlas_lsp.importing.statements import SourceTheorem
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.lean.declarations import OTHERS_WITH_A_GOAL, Declaration, LeanFile, extract
from atlas_lsp.lean.statement import parse_bare
from atlas_lsp.lean.tokens import LeanError, normalised

_IMPORT = re.compile(r"(?m)^[ \t]*(?:module\b|prelude\b|(?:(?:public|meta) +)*import\b).*")
_HEADER_LINE = re.compile(r"(?m)^(?:import|open|set_option)\b.*")
_STATEMENT = "formal_statement"
_SERIAL = re.compile(r"#[0-9]+$")  # What tells apart the ids of namesakes.
_NAME = re.compile(r"[\w'!?]+(?:\.[\w'!?]+)*")


class SheetTheorem(NamedTuple):
    """A problem's theorem: where its name starts and its statement ends, in bytes."""

    problem_id: str
    name: int
    stop: int


class Sheet(NamedTuple):
    """A Lean text with theorems to try, in order.

    Attributes:
        path: The file that it comes from, or the atlas's folder.
        header: What stands before a theorem that is in no Lean file. None for a Lean file.
        known_as: The parts of that theorem's id. No theorem of the header may have this name.
    """

    path: str
    text: str
    header: str | None
    theorems: Sequence[SheetTheorem]
    known_as: Sequence[str] = ()

    @property
    def imports(self) -> str:
        """Its lines of imports, roughly. Sheets that have the same can share a process."""
        return "\n".join(_IMPORT.findall(self.text))


class Unplaced(NamedTuple):
    """A problem that cannot be tried, and why."""

    problem_id: str
    cause: str


def places(context: Context, problems: Sequence[Problem], header: str) -> list[Sheet | Unplaced]:
    """Each Lean file that holds one of these problems, and then each of the other problems."""
    imports, folder = followed_imports(context), context.folder or ""
    files = survey(context, imports).files if imports is not None else {}
    sheets: list[Sheet | Unplaced] = []
    left, changed = set(problems), set[Problem]()
    for name, paired in sorted(files.items()):
        path = os.path.normpath(os.path.join(folder, name))
        changed.update(problem for problem, _ in paired.changed)
        own = [(problem.id or "", found) for problem, found in paired.same if problem in left]
        left.difference_update(problem for problem, _ in paired.same)
        if own and own[0][1].origin.text.format == "lean":
            spans = [(problem, found.span[0], found.proof_span[0]) for problem, found in own]
            sheets.append(_sheet(path, own[0][1].surroundings, None, spans))
        elif own:
            sheets += _of_rows(path, own, header)
    for problem in filter(left.__contains__, problems):
        name, cause = problem.id or "", "its theorem is gone from its source, or cannot be read"
        if problem in changed:
            cause = "its source has another statement now"
        if link_of(problem):
            sheets.append(Unplaced(name, f"{cause}: see `atlas-lsp --check`"))
        else:
            sheets.append(_unlinked(folder, name, problem.fields.get(_STATEMENT), header))
    return sheets


def _unlinked(folder: str, problem: str, written: object, header: str) -> Sheet | Unplaced:
    if not isinstance(written, str) or not written.strip():
        return Unplaced(problem, "it has no formal_statement: give it one")
    header = "" if _IMPORT.search(written) else header
    return _after(header, folder, problem, _SERIAL.sub("", problem), written, THEOREMS)


def _of_rows(
    path: str, own: Sequence[tuple[str, SourceTheorem]], default_header: str
) -> Iterator[Sheet | Unplaced]:
    """A sheet for each of some rows of a file.

    A row is tried as it is written. To save memory an import keeps only its bare statement, without
    the keyword, name and universes, so the file is read again.
    """
    origin = own[0][1].origin
    statements = {
        (origin.text.span_of(line), normalised(row.text(*ID_KEYS))): row.fields.get(_STATEMENT)
        for line, row in rows_in(origin.text, [_STATEMENT], dict(origin.options.columns))
        if isinstance(row, Row)
    }
    keywords = origin.options.keywords or THEOREMS
    for problem, found in own:
        if not (written := found.surroundings[len(found.header) :]):
            written, again = found.text, statements.get((found.span, found.name))
            with suppress(LeanError):  # Rows of a JSON list can share a line, and an id too.
                if isinstance(again, str) and extract(again, keywords).statement == found.text:
                    written = again
        has_own = found.header.strip() or _IMPORT.search(written)
        header = found.header if has_own else default_header
        yield _after(header, path, problem, found.name, written, keywords)


def _after(
    header: str, path: str, problem: str, name: str, written: str, keywords: Collection[str]
) -> Sheet | Unplaced:
    """The sheet of a statement after a header, and after any definitions or imports of its own.

    It keeps its name, so that Lean refuses it if the header brings in the theorem itself.
    """
    parts = tuple(name.split(".")) if _NAME.fullmatch(name) else ()
    try:
        before, theorem = _as_theorem(written, keywords, parts)
    except LeanError:
        return Unplaced(problem, "its statement cannot be read: see `atlas-lsp --check`")
    opening = f"{header}\n{before}"
    span = problem, len(opening), len(opening + theorem)
    return _sheet(path, f"{opening}{theorem} := sorry\n", opening, [span])._replace(known_as=parts)


def _as_theorem(written: str, keywords: Collection[str], parts: Sequence[str]) -> tuple[str, str]:
    """What stands before the theorem's name, and from there to the end of its statement."""
    statement, file = extract(written, keywords).statement, LeanFile(written, keywords)
    quoted = [f"«{part}»" for part in parts or ["atlas_attempt"]]
    last = [*file.declarations(keywords)] or [*file.declarations(OTHERS_WITH_A_GOAL)]
    if not (last and isinstance(theorem := last[-1], Declaration)):
        if not parse_bare(statement).goal_start:
            statement = f":\n{indent(statement, '  ')}"
        before = "\n".join([*_HEADER_LINE.findall(file.source.code), "theorem "])
        return before, f"{'.'.join(quoted)} {statement}"
    start, end = theorem.name_span
    before, rest = written[:start], written[start : theorem.statement_span.end]
    if theorem.keyword == "lemma":  # Only some libraries have that word.
        at = file.source.code.rindex("lemma", 0, start)
        before = f"{before[:at]}theorem{before[at + len('lemma') :]}"
    if theorem.name == written[start:end] and ".".join(parts).endswith(f".{theorem.name}"):
        # Only the id says in which namespace it stood.
        rest = ".".join([*quoted[: -theorem.name.count(".") - 1], rest])
    return before, rest


def _sheet(path: str, text: str, header: str | None, spans: list[tuple[str, int, int]]) -> Sheet:
    offsets = dict(_in_bytes(text, sorted({at for _, *own in spans for at in own})))
    theorems = [
        SheetTheorem(problem, offsets[name], offsets[stop]) for problem, name, stop in spans
    ]
    theorems.sort(key=lambda theorem: theorem.name)
    return Sheet(path, _as_lean_reads(text), header, theorems)


def _in_bytes(text: str, offsets: list[int]) -> Iterator[tuple[int, int]]:
    last = size = 0
    for offset in offsets:
        size += len(_as_lean_reads(text[last:offset]).encode(errors="replace"))
        last = offset
        yield offset, size


def _as_lean_reads(text: str) -> str:
    return text.replace("\r\n", "\n")

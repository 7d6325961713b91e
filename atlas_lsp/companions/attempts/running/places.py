"""Where each problem is tried: in its own Lean file, or after a header."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from atlas_lsp.atlas.entries import Problem
from atlas_lsp.engine.context import Context
from atlas_lsp.importing.links.files import followed_imports
from atlas_lsp.importing.links.format import link_of
from atlas_lsp.importing.links.survey import survey
from atlas_lsp.importing.statements import Found
from atlas_lsp.lean.commands import THEOREMS
from atlas_lsp.lean.declarations import OTHERS_WITH_A_GOAL, Declaration, LeanFile, extract
from atlas_lsp.lean.tokens import LeanError

_IMPORT = re.compile(r"(?m)^[ \t]*(?:module\b|prelude\b|(?:(?:public|meta) +)*import\b).*")
_HEADER_LINE = re.compile(r"(?m)^(?:import|open|set_option)\b.*")
_NAME = re.compile(r"[\w'!?]+(?:\.[\w'!?]+)*")


class Target(NamedTuple):
    """A problem's theorem: where its name starts and its statement ends, in bytes."""

    problem_id: str
    name: int
    stop: int


class Sheet(NamedTuple):
    """A Lean text with theorems to try, in order.

    Attributes:
        path: The file that it comes from, or the atlas's folder.
        header: What stands before a theorem that is in no Lean file. None for a Lean file.
    """

    path: str
    text: str
    header: str | None
    targets: Sequence[Target]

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
    left = dict.fromkeys(problems)
    sheets: list[Sheet | Unplaced] = []
    changed: set[Problem] = set()
    for name, paired in sorted(files.items()):
        path = os.path.normpath(os.path.join(folder, name))
        changed.update(problem for problem, _ in paired.changed)
        own = [(one.id or "", found) for one, found in paired.same if left.pop(one, 1) is None]
        if own and own[0][1].origin.text.format == "lean":
            spans = [(problem, found.span[0], found.proof_span[0]) for problem, found in own]
            sheets.append(_sheet(path, own[0][1].surroundings, None, spans))
        else:
            sheets += (_of_row(path, problem, found, header) for problem, found in own)
    for problem in left:
        name, cause = problem.id or "", "its theorem is gone from its source, or cannot be read"
        if problem in changed:
            cause = "its source has another statement now"
        if link_of(problem):
            sheets.append(Unplaced(name, f"{cause}: see `atlas-lsp --check`"))
        else:
            sheets.append(_unlinked(folder, name, problem.fields.get("formal_statement"), header))
    return sheets


def _unlinked(folder: str, problem: str, written: object, header: str) -> Sheet | Unplaced:
    if not isinstance(written, str) or not written.strip():
        return Unplaced(problem, "it has no formal_statement: give it one")
    try:
        return _after(header, folder, problem, problem, extract(written).statement)
    except LeanError:
        return Unplaced(problem, "its statement cannot be read: see `atlas-lsp --check`")


def _of_row(path: str, problem: str, found: Found, default_header: str) -> Sheet | Unplaced:
    """A row may have definitions or imports of its own, between its header and its theorem."""
    written = found.surroundings[len(found.header) :]
    has_own = found.header.strip() or _IMPORT.search(written)
    header = found.header if has_own else default_header
    keywords = found.origin.options.keywords or THEOREMS
    file = LeanFile(written, keywords)
    last = [*file.declarations(keywords)] or [*file.declarations(OTHERS_WITH_A_GOAL)]
    if last and isinstance(theorem := last[-1], Declaration):
        start, stop = (len(header) + at for at in (theorem.name_span[0], theorem.statement_span[1]))
        text = header + written
        return _sheet(path, text, text[:start], [(problem, start, stop)])
    header = "\n".join([header, *_HEADER_LINE.findall(written)])
    return _after(header, path, problem, found.name, found.text)


def _after(header: str, path: str, problem: str, name: str, statement: str) -> Sheet:
    """It keeps its name, so that Lean refuses it if the header brings in the theorem itself."""
    parts = name.split(".") if _NAME.fullmatch(name) else ["atlas_attempt"]
    opening = f"{header}\n\ntheorem "
    text = f"{opening}{'.'.join(f'«{part}»' for part in parts)} {statement}"
    return _sheet(path, f"{text} := sorry\n", header, [(problem, len(opening), len(text))])


def _sheet(path: str, text: str, header: str | None, spans: list[tuple[str, int, int]]) -> Sheet:
    offsets = dict(_in_bytes(text, sorted({at for _, *own in spans for at in own})))
    targets = [Target(problem, offsets[name], offsets[stop]) for problem, name, stop in spans]
    targets.sort(key=lambda target: target.name)
    return Sheet(path, _as_lean_reads(text), header, targets)


def _in_bytes(text: str, offsets: list[int]) -> Iterator[tuple[int, int]]:
    last = size = 0
    for offset in offsets:
        size += len(_as_lean_reads(text[last:offset]).encode(errors="replace"))
        last = offset
        yield offset, size


def _as_lean_reads(text: str) -> str:
    return text.replace("\r\n", "\n")

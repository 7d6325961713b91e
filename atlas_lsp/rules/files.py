"""Files that are absent, unreadable, too large, or not JSON."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.files import FILE_KINDS, JOURNAL, PROBLEMS, REQUIRED, WITH_SCHEMA
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import check_text, file_check, unrestricted_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Fix, Rule, Safety, Stage
from atlas_lsp.evidence.leaks.pasted import bare_statement, may_hold_more, pasted_in
from atlas_lsp.evidence.leaks.policy import is_secret, public_nodes
from atlas_lsp.evidence.leaks.rules import ANSWER_LEAK
from atlas_lsp.text import faults
from atlas_lsp.text.display import quote, series
from atlas_lsp.text.edits import Rewrite, to_json
from atlas_lsp.text.file import MAX_BYTES
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Span

SYNTAX = Rule(
    "ATLAS_SYNTAX",
    "The text is not JSON.",
    why="Other programs read these files strictly. The other records are still checked, and "
    "findings that depend on the broken one are held back.",
    example='{"feature_tags": ["parity",]}',
    cure="Follow the message, which names the cause.",
    fix=Safety.safe,
    stage=Stage.reading,
)
DUPLICATE_KEY = Rule(
    "ATLAS_DUPLICATE_KEY",
    "An object repeats a key.",
    why="A person reads the first value, while a program takes the last.",
    example='{"score": 8, "score": 4}',
    cure="Keep one of the two.",
)
FILE_MISSING = Rule(
    "ATLAS_FILE_MISSING",
    "One of an atlas's three files is absent.",
    why="No selection can be recomputed without cards, problems and cases.",
    example="A folder with strategy_atlas.json and no hypothesis_cases.json.",
    cure="Create the file beside the others.",
)
FILE_UNREADABLE = Rule(
    "ATLAS_FILE_UNREADABLE",
    "A file cannot be read or decoded.",
    why="What cannot be read cannot be scored or scanned for leaks.",
    example="A file saved as Latin-1, or a folder in a file's place.",
    cure="Save it as a regular file in UTF-8.",
)
LIMIT_EXCEEDED = Rule(
    "ATLAS_LIMIT_EXCEEDED",
    f"A file is above {MAX_BYTES >> 20} MiB, nests deeper than {faults.MAX_DEPTH} levels, or has a "
    f"whole number of more than {faults.MAX_DIGITS:,} digits.",
    why="The limits keep one file from exhausting the editor's memory or time.",
    example="A generated file of several gigabytes.",
    cure="Split the atlas into several folders, or flatten the value.",
)
WRITE_UNFINISHED = Rule(
    "ATLAS_WRITE_UNFINISHED",
    "A command was stopped while it replaced several of the atlas's files.",
    why="Some files are new and others old, so problems may lack their cases, and a seal would "
    "leave them out.",
    example=f"A folder with {JOURNAL.file}, after `import` was killed.",
    cure="Run the command again, or `atlas-lsp --check --fix`. Either completes the write.",
)


@unrestricted_check
def unfinished_write(context: Context) -> Iterator[Finding]:
    """Reports the journal that a stopped write leaves."""
    if context.file(JOURNAL):
        message = (
            "A command began to write this atlas and has not finished, so some files may be new "
            "and others old. Run it again, or run atlas-lsp --check --fix, to complete the write."
        )
        yield Finding(WRITE_UNFINISHED, JOURNAL.file, (), message, span=(0, 0))


@unrestricted_check
def missing_files(context: Context) -> Iterator[Finding]:
    """Reports each absent file once, at the start of one of the atlas's other files."""
    present = [kind.file for kind in REQUIRED if context.file(kind)]
    names = series([kind.file for kind in REQUIRED])
    for kind in REQUIRED:
        if present and kind.file not in present:
            message = f"{kind.file} is missing from this folder. An atlas needs {names}."
            yield Finding(FILE_MISSING, present[0], (), message, span=(0, 0))


@file_check(*FILE_KINDS)
def unreadable(_: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports a file that has no text, at the point up to which it could be read."""
    if (file := table.file) and file.failure:
        rule = LIMIT_EXCEEDED if file.too_large else FILE_UNREADABLE
        message = f"This file cannot be read: {file.failure}."
        yield Finding(rule, table.kind.file, (), message, span=(len(file.text), len(file.text)))


@file_check(*WITH_SCHEMA)
def syntax(_: Context, table: Table[Any]) -> Iterator[Finding]:
    """Reports text that is not JSON."""
    for record, fault in table.document.faults() if table.document else ():
        span = fault.start, fault.end
        if fault.cause == faults.SPREAD_STRING:
            yield _spread_string(record, span)
            continue
        fix = None
        if fault.cause == faults.TRAILING_COMMA:
            fix = Fix("Remove the trailing comma", Safety.safe, Rewrite(span, ""))
        rule = LIMIT_EXCEEDED if fault.cause in faults.LIMITS else SYNTAX
        yield Finding(rule, record, (), fault.cause, fix, span=span)


def _spread_string(record: Record, span: Span) -> Finding:
    """The one finding for a string that runs over several lines. No fix for it repeats a proof."""
    path, node = record.tree.descend(span[0] + 1)
    if node.span != span or is_secret(record, path):
        return Finding(SYNTAX, record, (), faults.SPREAD_STRING, span=span)
    text, fix = node.scalar, None
    pasted = next((one for one in pasted_in(record) if one.path == path), None)
    if record.kind is PROBLEMS and (bare := bare_statement(path, text)):
        fix = Fix("Reduce it to the statement", Safety.unsafe, Rewrite(span, to_json(bare)))
    elif not pasted and not may_hold_more(path, text):
        fix = Fix("Write the line breaks as \\n", Safety.safe, Rewrite(span, to_json(text)))
    if pasted is None or pasted.form == "tactic":
        return Finding(SYNTAX, record, path, faults.SPREAD_STRING, fix, span=span)
    message = (
        "A theorem was pasted here with its proof, over several lines. An atlas may not hold a "
        "proof, and a JSON string may not hold a line break. Keep only the statement."
    )
    return Finding(ANSWER_LEAK, record, path, message, fix, span=span)


@file_check(*WITH_SCHEMA)
def repeated_keys(context: Context, table: Table[Any]) -> Iterable[Finding]:
    """Reports each key that occurs a second time in one object."""
    return check_text(context, table.kind, _repeated_keys, prefilter=_with_repeats)


def _with_repeats(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.record.repeats_key and not entry.record.broken]


def _repeated_keys(entry: Entry) -> Iterator[Finding]:
    for path, node, withheld in public_nodes(entry.record):
        seen = set()
        for child in () if withheld else node.children:
            if child.key and child.name in seen:
                message = f"The key {quote(child.name)} is repeated. Keep one of its values."
                at = (*path, child.name)
                yield Finding(DUPLICATE_KEY, entry.record, at, message, span=child.key.span)
            seen.add(child.name)

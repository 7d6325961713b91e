"""Files that are absent, unreadable, too large, or not JSON."""

from collections.abc import Iterator, Mapping, Sequence

from atlas_lsp.atlas.files import INPUTS
from atlas_lsp.atlas.policy import public_nodes
from atlas_lsp.rules.base import Detail, Finding, Fix, Rule, Safety
from atlas_lsp.source import faults
from atlas_lsp.source.display import quote, series
from atlas_lsp.source.document import Document
from atlas_lsp.source.edits import Delete
from atlas_lsp.source.file import MAX_BYTES, File
from atlas_lsp.source.record import Record

SYNTAX = Rule(
    "ATLAS_SYNTAX",
    "The text is not JSON.",
    why="Other programs read these files strictly. The other records are still checked, and "
    "findings that depend on the broken one are held back.",
    example='{"feature_tags": ["parity",]}',
    cure="Follow the message, which names the cause.",
    fix=Safety.safe,
)
DUPLICATE_KEY = Rule(
    "ATLAS_DUPLICATE_KEY",
    "An object repeats a key.",
    why="A reader sees the first value while a program takes the last.",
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


def missing_files(files: Mapping[str, File]) -> Iterator[Finding]:
    present = [layout.file for layout in INPUTS if layout.file in files]
    names = series([layout.file for layout in INPUTS])
    for layout in INPUTS:
        if present and layout.file not in present:
            message = f"{layout.file} is missing from this folder. An atlas needs {names}."
            yield Finding(FILE_MISSING, present[0], (), message, span=(0, 0))


def unreadable(name: str, file: File) -> Finding:
    rule = LIMIT_EXCEEDED if file.too_large else FILE_UNREADABLE
    message = f"This file cannot be read: {file.failure}."
    return Finding(rule, name, (), message, span=(len(file.text), len(file.text)))


def syntax(document: Document) -> Iterator[Finding]:
    for record, fault in document.faults():
        span = fault.start, fault.end
        fix = None
        if fault.cause == faults.TRAILING_COMMA:
            fix = Fix("Remove the trailing comma", Safety.safe, Delete(span))
        rule = LIMIT_EXCEEDED if fault.cause in faults.LIMITS else SYNTAX
        yield Finding(rule, record, (), Detail(fault.cause, fix=fix), span=span)


def repeated_keys(records: Sequence[Record]) -> Iterator[Finding]:
    for record in [record for record in records if record.repeats_key and not record.broken]:
        for path, node, withheld in public_nodes(record):
            if withheld:
                continue
            seen = set()
            for child in node.children:
                if child.key and child.name in seen:
                    message = f"The key {quote(child.name)} is repeated. Keep one of its values."
                    yield Finding(
                        DUPLICATE_KEY, record, (*path, child.name), message, span=child.key.span
                    )
                seen.add(child.name)

"""Missing fields and wrong types, as the schemas state them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from atlas_lsp.atlas.entries import Entry
from atlas_lsp.atlas.files import WITH_RECORDS, WITH_SCHEMA
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.atlas.table import Table
from atlas_lsp.engine.checks import entry_check, file_check
from atlas_lsp.engine.context import Context
from atlas_lsp.engine.findings import Finding, Rule
from atlas_lsp.engine.tables import violations_in
from atlas_lsp.evidence.leaks.pasted import pasted_in
from atlas_lsp.evidence.leaks.policy import is_secret
from atlas_lsp.schemas import Violation, schema_at, types_of
from atlas_lsp.text.display import describe, quote, series
from atlas_lsp.text.file_kind import FileKind
from atlas_lsp.text.record import Record
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json

SCHEMA = Rule(
    "ATLAS_SCHEMA",
    "A required field is missing, or a value has the wrong type.",
    why="A record of the wrong shape would be scored on a guess. Findings that depend on it are "
    "held back.",
    example='{"problem_id": "sum_of_odds", "feature_tags": "parity"}',
    cure="Write the field in a form that the message lists.",
)

_NAMES = {"object": "an object", "boolean": "true or false", "null": "null", "string": "a string"}


@cache
def key_speller(kind: FileKind[Any], pattern: Path) -> Speller:
    """A speller for the keys that the schema lists for the object at a place."""
    return Speller(schema_at(kind, pattern).get("properties", ()))


def _with_violations(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.violations]


@entry_check(*WITH_RECORDS, prefilter=_with_violations)
def record_shape(entry: Entry) -> Iterator[Finding]:
    """Reports where a record departs from its schema."""
    return _findings(entry.record, entry.violations or ())


@file_check(*WITH_SCHEMA)
def envelope_shape(_: Context, table: Table[Any]) -> Iterable[Finding]:
    """Reports where the part of a file outside its records departs from the schema."""
    return _findings(table.envelope, violations_in(table.envelope)[0]) if table.envelope else ()


def _findings(record: Record, violations: Iterable[Violation]) -> Iterator[Finding]:
    for violation in violations:
        if violation.missing:
            yield from _missing(record, violation)
        else:
            yield Finding(SCHEMA, record, violation.path, _wrong(record, violation))


def _missing(record: Record, violation: Violation) -> Iterator[Finding]:
    path = violation.path
    speller = key_speller(record.kind, record.pattern(path))
    for key in violation.missing:
        schema = schema_at(record.kind, record.pattern((*path, key)))
        message = f"{_subject(record, path)} has no {key}, which must be {_forms(schema)}."
        near = next((other for other in violation.value if speller.nearest(other) == key), None)
        if near is None:
            yield Finding(SCHEMA, record, path, message)
        else:
            message += f" It has {quote(near)}, but keys are compared exactly."
            at = (*path, near) if record.is_envelope else None
            yield Finding(SCHEMA, record, path, message, at=at, on_key=record.is_envelope)


def _wrong(record: Record, violation: Violation) -> str:
    wanted = _forms(violation.schema)
    if record.is_envelope and record.kind.list_key and not violation.path:
        wanted += f' at the top, as in {{"{record.kind.list_key}": [ ]}}'
    path = violation.path
    secret = is_secret(record, path) or any(one.path == path for one in pasted_in(record))
    instead = "" if secret else f", not {describe(violation.value)}"
    return f"{_subject(record, violation.path)} must be {wanted}{instead}."


def _subject(record: Record, path: Path) -> str:
    if not path:
        return "The file" if record.is_envelope else f"This {record.kind.noun}"
    return f"This item of {path[-2]}" if isinstance(path[-1], int) else str(path[-1])


def _forms(schema: Json) -> str:
    """What a schema permits, in words."""
    types = types_of(schema)
    if "integer" in types:
        forms = ["a whole number (14 or 14.0)", 'a string that holds one ("14")']
        return series([*forms, "null"] if "null" in types else forms, "or")
    if "enum" in schema:
        return f"one of {series(schema['enum'], 'or')}"
    if "array" in types:
        items = (types_of(schema["items"]) or ["object"])[0]
        return f"a string or a list of {items}s" if "string" in types else f"a list of {items}s"
    if "minLength" in schema:
        return "a string that is not empty"
    if "pattern" in schema:
        choices = schema.get("examples")
        return f"one of {series(choices, 'or')}" if choices else "a string that is not blank"
    return series([_NAMES.get(name, f"a {name}") for name in types] or ["as its schema says"], "or")

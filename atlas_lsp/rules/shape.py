"""Missing fields and wrong types, as the schemas state them."""

from collections.abc import Iterator
from functools import cache

from atlas_lsp import schemas
from atlas_lsp.atlas.files import BLANK_CARD, CARDS, RICH_FIELDS
from atlas_lsp.atlas.model import is_blank
from atlas_lsp.atlas.policy import is_withheld
from atlas_lsp.atlas.spelling import Speller
from atlas_lsp.rules.base import Finding, Rule
from atlas_lsp.schemas import Schema, Violation
from atlas_lsp.source.display import describe, quote, series
from atlas_lsp.source.record import Layout, Record
from atlas_lsp.source.tree import Path

SCHEMA = Rule(
    "ATLAS_SCHEMA",
    "A required field is missing, or a value has the wrong type.",
    why="A record of the wrong shape would be scored on a guess. Findings that depend on it are "
    "held back.",
    example='{"problem_id": "sum_of_odds", "feature_tags": "parity"}',
    cure="Write the field in a form that the message lists.",
)

_NAMES = {"object": "an object", "boolean": "true or false", "null": "null", "string": "a string"}


def check_shape(record: Record) -> tuple[list[Finding], frozenset[str]]:
    """The findings on a record that the quick validator did not pass, and the fields at fault."""
    if _only_lacks_rich_fields(record):
        return [], frozenset()
    findings: list[Finding] = []
    flawed: set[str] = set()
    for violation in schemas.violations(record.layout, record.is_shell, record.value):
        if violation.missing:
            missing = [key for key in violation.missing if not _is_rich(record, (key,))]
            findings += _missing(record, violation, missing)
            flawed.update(map(str, violation.path[:1] or missing))
        elif not _has_its_own_rule(record, violation):
            findings.append(Finding(SCHEMA, record, violation.path, _wrong(record, violation)))
            flawed.update(map(str, violation.path[:1]))
    return findings, frozenset(flawed)


def check_shell(shell: Record) -> list[Finding]:
    passes = shell.broken or schemas.validator(shell.layout, True)(shell.value)
    return [] if passes else check_shape(shell)[0]


@cache
def key_speller(layout: Layout, is_shell: bool, path: Path) -> Speller:
    return Speller((schemas.schema_at(layout, is_shell, path) or {}).get("properties", ()))


def without_indexes(path: Path) -> Path:
    return tuple(0 if isinstance(step, int) else step for step in path)


def _only_lacks_rich_fields(record: Record) -> bool:
    """As every card in the older format does. Seeing it here spares the import of jsonschema."""
    if record.layout != CARDS or record.is_shell or not isinstance(record.value, dict):
        return False
    return schemas.validator(CARDS, False)(BLANK_CARD | record.value)


def _is_rich(record: Record, path: Path) -> bool:
    is_card = record.layout == CARDS and not record.is_shell
    return is_card and len(path) == 1 and path[0] in RICH_FIELDS


def _has_its_own_rule(record: Record, violation: Violation) -> bool:
    """An empty card field, or a score such as 14.9 that equals no score."""
    if _is_rich(record, violation.path):
        return is_blank(violation.value) or violation.value == []
    if violation.path[-1:] == ("retrieval_bonus_cap",):
        return True
    return "integer" in _types(violation.schema) and not isinstance(violation.value, list | dict)


def _missing(record: Record, violation: Violation, missing: list[str]) -> Iterator[Finding]:
    path = violation.path
    speller = key_speller(record.layout, record.is_shell, without_indexes(path))
    for key in missing:
        schema = schemas.schema_at(record.layout, record.is_shell, (*path, key)) or {}
        message = f"{_subject(record, path)} has no {key}, which must be {_forms(schema)}."
        near = next((other for other in violation.value if speller.nearest(other) == key), None)
        if near is None:
            yield Finding(SCHEMA, record, path, message)
        else:
            message += f" It has {quote(near)}, but keys are compared exactly."
            at = (*path, near) if record.is_shell else None
            yield Finding(SCHEMA, record, path, message, at=at, key=record.is_shell)


def _wrong(record: Record, violation: Violation) -> str:
    wanted = _forms(violation.schema)
    if record.is_shell and record.layout.key and not violation.path:
        wanted += f' at the top, as in {{"{record.layout.key}": [ ]}}'
    secret = any(is_withheld(record, step) for step in violation.path)
    instead = "" if secret else f", not {describe(violation.value)}"
    return f"{_subject(record, violation.path)} must be {wanted}{instead}."


def _subject(record: Record, path: Path) -> str:
    if not path:
        return "The file" if record.is_shell else f"This {record.layout.noun}"
    return f"This item of {path[-2]}" if isinstance(path[-1], int) else str(path[-1])


def _types(schema: Schema) -> list[str]:
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


def _forms(schema: Schema) -> str:
    types = _types(schema)
    if "integer" in types:
        number = 'a whole number (14 or 14.0), a string that holds one ("14")'
        return f"{number} or null" if "null" in types else number.replace("),", ") or")
    if "array" in types:
        return f"a list of {_types(schema['items'])[0]}s"
    if "minLength" in schema:
        return "a string that is not empty"
    if "pattern" in schema:
        choices = schema.get("examples")
        return f"one of {series(choices, 'or')}" if choices else "a string that is not blank"
    return series([_NAMES[name] for name in types], "or")

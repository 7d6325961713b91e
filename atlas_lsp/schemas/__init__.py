"""One JSON Schema for each kind of file, and validating against it."""

import json
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import jsonschema_rs

from atlas_lsp.text.file_kind import EACH, FileKind
from atlas_lsp.text.tree import Path
from atlas_lsp.text.values import Json


class Violation(NamedTuple):
    """The value at `path` does not fit `schema`, or lacks the `missing` keys."""

    path: Path
    value: Any
    schema: Json
    missing: list[str]


@cache
def file_schema(kind: FileKind[Any]) -> Json:
    """The schema of a whole file."""
    name = kind.file.removesuffix(".json") + ".schema.json"
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        schema: Json = json.load(file)
    return schema


def schema_at(kind: FileKind[Any], pattern: Path) -> Json:
    """The schema of what is at a path from the top of a file. It is empty if that is unknown."""
    schema = file_schema(kind) if kind.has_schema else {}
    for step in pattern:
        below = schema.get("items") if step == EACH else schema.get("properties", {}).get(step)
        schema = resolved(kind, below or {})
    return schema


def resolved(kind: FileKind[Any], schema: Json) -> Json:
    """A part of a file's schema, or the definition that it refers to."""
    if "$ref" not in schema:
        return schema
    definition: Json = file_schema(kind)["definitions"][schema["$ref"].rpartition("/")[2]]
    return definition


def without_nulls(kind: FileKind[Any], schema: Json, value: Any) -> Any:
    """A value less its optional members that are null, as a table's export writes an empty cell."""
    if not isinstance(value, list | dict):
        return value
    schema = resolved(kind, schema)
    if isinstance(value, list) and "object" in types_of(resolved(kind, schema.get("items", {}))):
        return [without_nulls(kind, schema["items"], item) for item in value]
    if not isinstance(value, dict):
        return value
    known, required = schema.get("properties", {}), schema.get("required", ())
    return {
        key: without_nulls(kind, known[key], inner) if key in known else inner
        for key, inner in value.items()
        if inner is not None or key not in known or key in required
    }


def _standalone(kind: FileKind[Any], pattern: Path) -> Json:
    return schema_at(kind, pattern) | {"definitions": file_schema(kind).get("definitions", {})}


def types_of(schema: Json) -> list[str]:
    """The JSON types that a schema allows."""
    named = schema.get("type", [])
    return [named] if isinstance(named, str) else list(named)


@cache
def validator(kind: FileKind[Any], pattern: Path) -> Callable[[Any], bool]:
    """Tells quickly whether a value fits `schema_at`. `violations` says why one does not."""
    is_valid = jsonschema_rs.Draft7Validator(_standalone(kind, pattern)).is_valid

    def passes(value: Any) -> bool:
        try:
            return is_valid(value)
        except ValueError:  # A lone surrogate has no Rust string.
            return False

    return passes


def violations(kind: FileKind[Any], pattern: Path, value: Any) -> Iterator[Violation]:
    """Each way in which a value does not fit `schema_at`, once for each place."""
    seen = set()
    for error in _explainer(kind, pattern).iter_errors(value):
        path = tuple(error.absolute_path)
        missing = []
        if error.validator == "required":
            missing = [key for key in error.validator_value if key not in error.instance]
        if (path, *missing) not in seen:
            seen.add((path, *missing))
            yield Violation(path, error.instance, error.schema, missing)


@cache
def _explainer(kind: FileKind[Any], pattern: Path) -> Any:
    import jsonschema  # Slow to import, and a sound atlas never needs it.

    return jsonschema.Draft7Validator(_standalone(kind, pattern))

"""The one statement of each file's shape."""

import json
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import jsonschema_rs

from atlas_lsp.source.record import Layout
from atlas_lsp.source.tree import Path

Schema = dict[str, Any]


class Violation(NamedTuple):
    """The value at `path` does not fit `schema`, or lacks the `missing` keys."""

    path: Path
    value: Any
    schema: Schema
    missing: list[str]


@cache
def file_schema(layout: Layout) -> Schema:
    name = layout.file.removesuffix(".json") + ".schema.json"
    with open(os.path.join(os.path.dirname(__file__), name), encoding="utf-8") as file:
        schema: Schema = json.load(file)
    return schema


def schema_at(layout: Layout, is_shell: bool, path: Path = ()) -> Schema | None:
    """The schema of what is at `path` in a record, or in the shell. None if it is unknown."""
    schema = file_schema(layout)
    for step in path if is_shell else (layout.key, 0, *path):
        below = schema.get("items") if type(step) is int else schema.get("properties", {}).get(step)
        if below is None:
            return None
        schema = below
    return schema


@cache
def validator(layout: Layout, is_shell: bool) -> Callable[[Any], bool]:
    """Compiled, for speed. What it does not pass goes to `violations`."""
    is_valid = jsonschema_rs.Draft7Validator(schema_at(layout, is_shell) or {}).is_valid

    def passes(value: Any) -> bool:
        try:
            return is_valid(value)
        except ValueError:  # A lone surrogate has no Rust string.
            return False

    return passes


def violations(layout: Layout, is_shell: bool, value: Any) -> Iterator[Violation]:
    seen = set()
    for error in _explainer(layout, is_shell).iter_errors(value):
        path = tuple(error.absolute_path)
        missing = []
        if error.validator == "required":
            missing = [key for key in error.validator_value if key not in error.instance]
        if (path, *missing) not in seen:
            seen.add((path, *missing))
            yield Violation(path, error.instance, error.schema, missing)


@cache
def _explainer(layout: Layout, is_shell: bool) -> Any:
    import jsonschema  # Slow to import, and a sound atlas never needs it.

    return jsonschema.Draft7Validator(schema_at(layout, is_shell) or {})

"""`atlas-lsp select`: answers each line of standard input with a selection, for a prover's loop."""

import gc
import json
import sys

from atlas_lsp.cli.arguments import Call
from atlas_lsp.cli.console import Console
from atlas_lsp.cli.serialising import as_json, fields_of
from atlas_lsp.errors import AtlasError
from atlas_lsp.importing.rows import ID_KEYS
from atlas_lsp.operations.select import LoadedAtlas, load
from atlas_lsp.text.values import Json, strings_in


def run(call: Call, console: Console) -> int:
    """Runs the command until its input ends. A bad line gets an error as its answer."""
    atlas = load(**call.options)
    gc.enable()  # This command may run for days.
    if sys.stdin.isatty():
        console.note('Type one JSON object a line, such as {"formal_statement": "…"}.')
    for number, line in enumerate(sys.stdin.buffer, 1):
        if line.strip():
            console.fixed_json(as_json(_answer(atlas, line, number), on_one_line=True))
    return 0


def _answer(atlas: LoadedAtlas, line: bytes, number: int) -> Json:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return {"error": f"line {number} is not JSON in UTF-8"}
    if not isinstance(row, dict):
        return {"error": f"line {number} is not a JSON object"}
    # A caller that sends many lines at once can tell the answers apart by these.
    ids = {key: row[key] for key in ID_KEYS if type(row.get(key)) in (str, int)}
    try:
        statement = row.get("formal_statement")
        if statement is None and row.get("feature_tags") is None:
            raise AtlasError("it has neither formal_statement nor feature_tags")
        if not isinstance(statement, str | None):
            raise AtlasError("formal_statement must be a string")
        tags, terms, candidates = (
            _strings(row, key)
            for key in ("feature_tags", "retrieval_query_terms", "candidate_strategy_ids")
        )
        return ids | fields_of(
            atlas.select(statement, tags=tags, terms=terms, candidates=candidates)
        )
    except AtlasError as error:
        return ids | {"error": f"line {number}: {error}"}


def _strings(row: Json, key: str) -> list[str] | None:
    value = row.get(key)
    if value is not None and value != strings_in(value):
        raise AtlasError(f"{key} must be a list of strings")
    return value

"""`atlas-lsp select`: answers each line of standard input with a selection, for a prover's loop."""

import gc
import json
import sys
from argparse import Namespace

from atlas_lsp.analysis.scores import hits_json
from atlas_lsp.analysis.selector import Choice, Selector, Unselectable
from atlas_lsp.atlas.declarations import ranking_rows, recomputed
from atlas_lsp.cli.console import Console
from atlas_lsp.importing.rows import ID_KEYS
from atlas_lsp.text.values import Json, strings_in
from atlas_lsp.workspace.load import Workspace


def run(arguments: Namespace, workspace: Workspace, console: Console) -> int:
    """Runs the command until its input ends. A bad line is answered, and is no failure."""
    selector = workspace.selector(arguments.path)
    gc.enable()  # This command may run for days.
    if sys.stdin.isatty():
        console.note('Type one JSON object a line, such as {"formal_statement": "…"}.')
    for number, line in enumerate(sys.stdin.buffer, 1):
        if line.strip():
            console.fixed_json(json.dumps({"version": 1} | _answer(selector, line, number)) + "\n")
    return 0


def _answer(selector: Selector, line: bytes, number: int) -> Json:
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
            raise Unselectable("it has neither formal_statement nor feature_tags")
        if not isinstance(statement, str | None):
            raise Unselectable("formal_statement must be a string")
        tags, terms, candidates = (
            _strings(row, key)
            for key in ("feature_tags", "retrieval_query_terms", "candidate_strategy_ids")
        )
        choice = selector.select(statement, tags, terms or (), candidates)
        return ids | _to_json(choice) | {"seal_digest": selector.seal_digest}
    except Unselectable as error:
        return ids | {"error": f"line {number}: {error}"}


def _strings(row: Json, key: str) -> list[str] | None:
    value = row.get(key)
    if value is not None and value != strings_in(value):
        raise Unselectable(f"{key} must be a list of strings")
    return value


def _to_json(choice: Choice) -> Json:
    return {
        **recomputed(choice.outcome),
        "feature_overlap_count": choice.overlap,
        **hits_json(choice.hits),
        "retrieval_term_additions": choice.advice.term_additions,
        "candidate_scores": ranking_rows(choice.ranking),
        "feature_tags": choice.tags,
        "retrieval_query_terms": choice.terms,
        "proof_plan_template": choice.advice.plan,
        "lean_tactic_affordances": choice.advice.tactics,
        "lean_script": choice.advice.script,
        "sealed": choice.is_sealed,
    }

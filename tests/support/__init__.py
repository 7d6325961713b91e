"""Small atlases, and what tests ask of them."""

import json
from pathlib import Path

import pytest

import atlas_lsp
from tests.support.commands import COMMAND, cli, installed  # noqa: F401

ROOT = Path(__file__).parents[2]
FIXTURES = ROOT / "fixtures"
SHARED = ROOT.parent / "shared"
CARDS, PROBLEMS, CASES = "strategy_atlas.json", "problem_features.json", "hypothesis_cases.json"
TOKEN = "SYNTHETIC_RAW_SEED_BODY" + "_SENTINEL"

needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the conformance data is not beside this checkout"
)


def card(name, triggers, negatives=("never",), expansion=("nothing",), **more):
    return {
        "strategy_id": name,
        "trigger_features": list(triggers),
        "negative_triggers": list(negatives),
        "retrieval_expansion_terms": list(expansion),
        "proof_plan_template": "Begin.",
        **more,
    }


def problem(name="p", tags=("nat", "sum"), terms=("range",), **more):
    fields = {"problem_id": name, "feature_tags": list(tags), "retrieval_query_terms": list(terms)}
    return fields | more


def case(name="c", problem_id="p", **more):
    return {"case_id": name, "problem_id": problem_id, **more}


def atlas_texts(cards=None, problems=None, cases=None, **others):
    """By default `induct` wins case `c` with 9, and `parity` has 4.

    A list is a file's records, a dict is the whole file, and text or bytes are taken as they are.
    """
    default_cards = [
        card("induct", ["nat", "sum"], ["real"], ["range", "successor"]),
        card("parity", ["nat", "even"], ["real"], ["modulo"]),
    ]
    given = {
        CARDS: ("strategies", default_cards if cards is None else cards),
        PROBLEMS: ("problems", [problem()] if problems is None else problems),
        CASES: ("cases", [case()] if cases is None else cases),
        **{f"{name}.json": ("claims", content) for name, content in others.items()},
    }
    texts = {}
    for name, (key, content) in given.items():
        whole = {key: content} if isinstance(content, list) else content
        texts[name] = json.dumps(whole, indent=2) + "\n" if isinstance(whole, dict) else whole
    return texts


def write_atlas(folder, *parts, **named):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in atlas_texts(*parts, **named).items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def copy_atlas(source, target):
    """A writable copy."""
    for path in source.rglob("*"):
        if path.is_file():
            copy = target / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())
    return target


def edit_json(path, change):
    data = json.loads(path.read_text(encoding="utf-8"))
    change(data)
    path.write_text(json.dumps(data, indent=2), encoding="utf-8")


def findings(folder, severities=("error",)):
    return [found for found in atlas_lsp.check(folder).findings if found.severity in severities]


def summary(folder, severities=("error",)):
    """Each finding's code, less its family's prefix, and its pointer."""
    return [(short(found.code), found.pointer) for found in findings(folder, severities)]


def short(code):
    return code.removeprefix("MATH_STRATEGY_").removeprefix("ATLAS_")


def underlined(finding):
    lines = Path(finding.path).read_text(encoding="utf-8-sig").split("\n")
    start, end = finding.range.start, finding.range.end
    covered = "\n".join(lines[start.line - 1 : end.line])
    return covered[start.column - 1 : len(covered) - len(lines[end.line - 1]) + end.column - 1]

import json
from dataclasses import asdict
from pathlib import Path

import pytest

import atlas_lsp
from atlas_lsp.evidence.leaks.policy import ORACLE_KEYS, PROOF_BODY_KEYS
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    SHARED,
    cli,
    copy_atlas,
    edit_json,
    needs_shared,
    summary,
)
from tests.support.planted import PLANTS

pytestmark = needs_shared
REAL = SHARED / "real"


def test_every_generated_atlas_agrees_with_the_reference(tmp_path):
    lines = (SHARED / "conformance/scoring.jsonl").read_text(encoding="utf-8").splitlines()
    assert len(lines) == 200
    for expected in map(json.loads, lines):
        for name, content in expected["files"].items():
            (tmp_path / name).write_text(json.dumps(content))
        result = atlas_lsp.check(tmp_path)
        named = [f for f in result.findings if f.code.startswith("MATH_STRATEGY_")]
        found = sorted([f.code, Path(f.path).name, f.pointer] for f in named)
        assert found == sorted(expected["findings"]), expected["name"]
        assert result.status == expected["status"], expected["name"]
        scored = json.dumps([asdict(case) for case in atlas_lsp.score(tmp_path).scored_cases])
        wanted = [case | {"held_out": False, "sealed": False} for case in expected["scored_cases"]]
        assert json.loads(scored) == wanted, expected["name"]


def scores(folder):
    report = json.loads(cli("score", folder, "--format", "json").stdout)
    return sorted(case["score"] for case in report["scored_cases"])


def test_the_real_atlas_passes():
    assert cli("--check", "--strict", REAL / "atlas-v2").returncode == 0
    assert scores(REAL / "atlas-v2") == [0, 14, 14, 14, 14]


def test_the_older_format_opens():
    expected = [("RICH_CARD_FIELDS_REQUIRED", f"/strategies/{i}") for i in range(3)]
    assert summary(REAL / "atlas-v1", ("error", "warning")) == expected
    assert scores(REAL / "atlas-v1") == [0, 12, 12]


@pytest.mark.parametrize(
    ("file", "key"), [(CARDS, "strategies"), (PROBLEMS, "problems"), (CASES, "cases")]
)
def test_each_leak_planted_in_the_real_atlas_is_found(tmp_path, file, key):
    assert {*PROOF_BODY_KEYS, *ORACLE_KEYS} < {field for field, _, _ in PLANTS}
    for field, value, code in PLANTS:
        copy_atlas(REAL / "atlas-v2", tmp_path)
        edit_json(tmp_path / file, lambda data, f=field, v=value: data[key][1].update({f: v}))
        assert summary(tmp_path) == [(code, f"/{key}/1/{field}")]

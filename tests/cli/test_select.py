"""Selecting for a new problem, from the library and from the command."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, COMMAND, ROOT, TOKEN, cli, edit_json
from tests.support.lean import EVEN, RULES, SUM, write_lean_atlas


def test_a_selection_has_its_evidence_and_its_cards_advice(tmp_path):
    atlas = atlas_lsp.load(write_lean_atlas(tmp_path))
    selection = atlas.select(f"theorem even {SUM} := by sorry")
    assert (selection.selected_strategy_id, selection.score) == ("induct", 9)
    assert (selection.feature_tags, selection.retrieval_query_terms) == (("nat", "sum"), ("range",))
    assert selection.proof_plan_template == "Begin."
    assert atlas.select(tags=["nat", "sum"], terms=["range"]) == selection
    assert atlas.select(SUM, candidates=["parity"]).score == 4
    assert atlas.select(": p").classifier == "STRATEGY_SELECTION_MISS"


def test_a_loaded_atlas_needs_no_disk_and_can_be_pickled_and_shared(tmp_path):
    atlas = atlas_lsp.load(write_lean_atlas(tmp_path / "atlas"))
    shutil.rmtree(tmp_path / "atlas")
    statements = [f"(x{n} : ℤ) {(SUM, EVEN)[n % 2]}" for n in range(400)]
    with ThreadPoolExecutor(4) as pool:
        selections = list(pool.map(atlas.select, statements))
    assert [one.selected_strategy_id for one in selections] == ["induct", "parity"] * 200
    assert list(map(pickle.loads(pickle.dumps(atlas)).select, statements)) == selections


@pytest.mark.parametrize(
    ("file", "change"),
    [
        (CASES, lambda data: data["cases"][0].update(note=TOKEN)),
        (CARDS, lambda data: data["strategies"][0].pop("proof_plan_template")),
        (RULES, lambda data: data["tags"].pop(0)),
    ],
    ids=["a leak", "an incomplete card", "a tag with no rule"],
)
def test_an_atlas_that_cannot_be_trusted_does_not_load(tmp_path, file, change):
    edit_json(write_lean_atlas(tmp_path) / file, change)
    with pytest.raises(atlas_lsp.AtlasError) as refusal:
        atlas_lsp.load(tmp_path)
    assert TOKEN not in str(refusal.value)
    assert cli("select", tmp_path, input="").returncode == 2


def test_what_cannot_be_selected_from_raises(tmp_path):
    atlas = atlas_lsp.load(write_lean_atlas(tmp_path))
    for arguments in {}, {"statement": "(n : p"}, {"statement": SUM, "candidates": ["nothing"]}:
        with pytest.raises(atlas_lsp.AtlasError):
            atlas.select(**arguments)
    with pytest.raises(TypeError):
        atlas.select(tags="nat")


def test_the_command_answers_each_line_before_the_next_is_sent(tmp_path):
    expected = asdict(atlas_lsp.load(write_lean_atlas(tmp_path)).select(SUM))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([COMMAND, "select", tmp_path], **pipes) as process:

        def ask(line):
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        for bad in b"{", b"\xff", b"[]", b"{}", b'{"feature_tags": "nat"}', b"[" * 100_000:
            assert "error" in ask(bad)
        answer = ask(json.dumps({"formal_statement": SUM}).encode())
        assert answer == json.loads(json.dumps(expected)) | {"version": 1}
        assert ask(b'{"feature_tags": ["even"]}')["selected_strategy_id"] == "parity"
    assert process.returncode == 0


def test_the_manuals_pool_of_workers_runs(tmp_path):
    page = (ROOT / "docs/statements.md").read_text(encoding="utf-8")
    (script,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (tmp_path / "prover.py").write_text(script, encoding="utf-8")
    cli("import", ROOT / "fixtures/lean", "--into", tmp_path / "my-atlas")
    printed = subprocess.check_output([sys.executable, "prover.py"], cwd=tmp_path, text=True)
    assert [line.split()[0] for line in printed.splitlines()] == ["modular_arithmetic", "induction"]

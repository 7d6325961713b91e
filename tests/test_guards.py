"""The guards on the architecture bite, and the lists that are kept by hand are whole."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

BIN = Path(sys.executable).parent


@pytest.mark.parametrize(
    ("module", "line", "tool", "complaint"),
    [
        ("rules/cards.py", 'open("notes")', ["ruff", "check", "atlas_lsp"], "PTH123"),
        ("cli/score.py", 'print("unmasked")', ["ruff", "check", "atlas_lsp"], "T201"),
        ("rules/cards.py", "import urllib.request", ["lint-imports"], "rules.cards -> urllib"),
        (
            "ide/hover.py",
            "import atlas_lsp.companions.metrics.logs",
            ["lint-imports"],
            "metrics.logs",
        ),
        ("lean/tagger.py", "import atlas_lsp.atlas.entries", ["lint-imports"], "no id BROKEN"),
    ],
)
def test_the_linters_reject_a_breach(tmp_path, module, line, tool, complaint):
    shutil.copytree(ROOT / "atlas_lsp", tmp_path / "atlas_lsp")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    with (tmp_path / "atlas_lsp" / module).open("a") as file:
        file.write(f"\n{line}\n")
    done = subprocess.run(
        [BIN / tool[0], *tool[1:]],
        cwd=tmp_path,
        env=os.environ | {"COLUMNS": "200"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and complaint in done.stdout


def test_every_module_of_rules_is_imported():
    modules = {path.stem for path in (ROOT / "atlas_lsp/rules").glob("[!_]*.py")}
    tree = ast.parse((ROOT / "atlas_lsp/rules/__init__.py").read_bytes())
    assert modules == {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}

"""What is loaded for a ledger, and what is done where the extra is missing."""

import json
import subprocess
import sys

import pytest

from tests.support import cli, summary
from tests.support.ledger import CITED, LEDGER, citing, claim

LIBRARIES = ("gmpy2", "lark", "z3")


@pytest.fixture(params=LIBRARIES)
def lacking(request, tmp_path):
    """An environment in which one of the extra's libraries cannot be imported."""
    (folder := tmp_path / ".lacking").mkdir()
    (folder / f"{request.param}.py").write_text("raise ModuleNotFoundError")
    return {"PYTHONPATH": str(folder)}


def checked(folder, env):
    report = json.loads(cli("--check", folder, "--format", "json", env=env).stdout)
    return [one for one in report["findings"] if one["code"].startswith("LEMMA")]


def test_without_the_extra_text_is_compared_and_one_info_says_so(atlas, lacking):
    claims = [claim(), claim(claim_id="false", symbolic_statement="0 < x²")]
    folder = atlas(citing(target_domain="x ∈ ℕ"), lemma_claims=claims)
    found = {one["code"]: one for one in checked(folder, lacking)}
    assert len(checked(folder, lacking)) == 2
    assert found["LEMMA_DOMAIN_VIOLATION"]["pointer"] == CITED
    assert found["LEMMA_UNCHECKED"]["severity"] == "info"
    assert "pip install '.[lemmas]'" in found["LEMMA_UNCHECKED"]["message"]
    assert "No claim was searched" in cli("lemmas", folder, env=lacking).stdout
    assert summary(folder) == [("LEMMA_REFUTED", "/claims/1")]


def test_without_the_extra_a_fix_adopts_the_lemmas_spacing(atlas, lacking):
    folder = atlas(citing(target_domain="x∈ℝ"), lemma_claims=[claim()])
    assert cli("--check", folder, env=lacking).returncode == 1
    assert cli("--check", "--fix", folder, env=lacking).returncode == 0
    assert [one["code"] for one in checked(folder, lacking)] == ["LEMMA_UNCHECKED"]


def test_only_a_ledger_loads_the_libraries(atlas):
    folder = atlas(citing(), lemma_claims=[claim()])
    script = "import atlas_lsp, sys; atlas_lsp.check(sys.argv[1]); print(*sys.modules)"

    def loaded():
        modules = subprocess.check_output([sys.executable, "-c", script, folder], text=True)
        return {*modules.split()} & {*LIBRARIES}

    assert loaded() == {*LIBRARIES}
    (folder / LEDGER).unlink()
    assert loaded() == set()

import json
import subprocess

import pytest
from hypothesis import given

from atlas_lsp.analysis.differences import differences
from tests.support import CARDS, FIXTURES, atlas_texts, card, case, cli, copy_atlas, write_atlas
from tests.support.memory import ATLASES, snapshot_of


def test_a_trigger_removed_between_two_revisions(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *words], cwd=tmp_path, check=True, capture_output=True)

    cards = copy_atlas(FIXTURES / "clean", tmp_path / "atlas") / CARDS
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    cards.write_text(cards.read_text().replace('["forall_nat", ', "["))
    git("commit", "-am", "second")
    report = json.loads(
        cli("diff", "HEAD~:atlas", "HEAD:atlas", "--format", "json", cwd=tmp_path).stdout
    )
    assert [(one["case_id"], one["change"]) for one in report["changes"]] == [
        ("open_consecutive_product", "flipped"),
        ("open_fibonacci_bound", "rescored"),
        ("open_gauss_sum", "rescored"),
        ("open_sum_of_odds", "rescored"),
    ]
    assert cli("diff", "HEAD~:.", ".", "--format", "markdown", cwd=cards.parent).stdout.startswith(
        "**Selection flipped: 1 case**\n\n"
        "- `open_consecutive_product`: `induction` (4) → `residues` (4)\n"
        "  - card `induction` lost the trigger `forall_nat`\n"
    )
    for side, says in ("nope:atlas", "no revision"), ("HEAD:nope", "no atlas"):
        result = cli("diff", side, "atlas", cwd=tmp_path)
        assert result.returncode == 2 and says in result.stderr


def test_added_and_removed_cases_are_listed(tmp_path):
    old, new = write_atlas(tmp_path / "old"), write_atlas(tmp_path / "new", cases=[case("d")])
    expected = "Added: 1 case\n\n- d: induct (9)\n\nRemoved: 1 case\n\n- c: induct (9)\n"
    assert cli("diff", old, new).stdout == expected
    assert cli("diff", old, old).stdout.startswith("No case changed")


@pytest.mark.parametrize(
    "parts", [{"cases": ""}, {"cases": '{"cases": ['}, {"cards": [card("a", [1])]}]
)
def test_a_side_that_cannot_be_scored_is_an_error(tmp_path, parts):
    result = cli("diff", write_atlas(tmp_path / "old"), write_atlas(tmp_path / "new", **parts))
    assert result.returncode == 2 and "new cannot be scored" in result.stderr


@given(ATLASES, ATLASES)
def test_every_change_has_a_cause(old, new):
    for change in differences(snapshot_of(atlas_texts(*old)), snapshot_of(atlas_texts(*new))):
        assert bool(change.causes) == (change.movement in ("flipped", "rescored"))

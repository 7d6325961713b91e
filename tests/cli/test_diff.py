import json
import subprocess

import pytest
from hypothesis import given

from atlas_lsp.tuning.differences import differences
from tests.support import (
    CARDS,
    FIXTURES,
    atlas_texts,
    card,
    case,
    cli,
    copy_atlas,
    problem,
    write_atlas,
)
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
    markdown = cli("diff", "HEAD~:.", ".", "--format", "markdown", cwd=cards.parent).stdout
    assert markdown.startswith("|  | Cases | Misses | Ties |\n| --- |")
    assert (
        "**Selection flipped: 1 case**\n- `induction` → `residues`: 1\n\n"
        "**Card `induction` lost the trigger `forall_nat`: 1 flipped, 3 re-scored**\n"
        "- `open_consecutive_product`: `induction` (4) → `residues` (4)\n"
    ) in markdown
    for side, says in ("nope:atlas", "no revision"), ("HEAD:nope", "no atlas"):
        result = cli("diff", side, "atlas", cwd=tmp_path)
        assert result.returncode == 2 and says in result.stderr


def test_added_and_removed_cases_are_listed(tmp_path):
    old, new = write_atlas(tmp_path / "old"), write_atlas(tmp_path / "new", cases=[case("d")])
    expected = "Added: 1 case\n- d: induct (9)\n\nRemoved: 1 case\n- c: induct (9)\n"
    assert cli("diff", old, new).stdout.endswith(expected)
    assert "No case changed" in cli("diff", old, old).stdout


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


def many(folder, cards, tags=lambda n: ["nat", f"kind_{n % 40}"]):
    problems = [problem(f"p{n}", tags(n), []) for n in range(1200)]
    return write_atlas(folder, cards, problems, [case(f"c{n}", f"p{n}") for n in range(1200)])


def test_a_large_retune_fits_a_terminal_and_all_lists_the_rest(tmp_path):
    old = many(tmp_path / "old", [card("first", ["nat"]), card("second", ["nat"])])
    cards = [card(f"card_{n}", ["nat", f"kind_{n}"]) for n in range(39)]
    new = many(tmp_path / "new", [card("first", ["other"]), *cards])
    text = cli("diff", old, new).stdout
    assert [line.split() for line in text.splitlines()[1:3]] == [
        ["Before", "1,200", "0", "1,200", "(100%)"],
        ["After", "1,200", "0", "30", "(2.5%)"],
    ]
    assert "first → card_0: 60" in text and len(text.splitlines()) < 40
    assert cli("diff", old, new, "--all").stdout.count(": first (4) → card_") == 1200
    report = json.loads(cli("diff", old, new, "--format", "json").stdout)
    assert len(report["changes"]) == sum(one["case_count"] for one in report["summary"]["moves"])
    assert report["summary"]["new"] == {"case_count": 1200, "miss_count": 0, "tie_count": 30}


def test_a_renamed_card_or_tag_is_one_line(tmp_path):
    old = many(tmp_path / "old", [card("a", ["nat"]), card("b", ["kind_1"], title="B")])
    cards = [card("c", ["natural"]), card("d", ["kind_1", "natural"], title="B")]
    new = many(tmp_path / "new", cards, lambda n: ["natural", f"kind_{n % 40}"])
    text = cli("diff", old, new).stdout
    for line in (
        "Card a was renamed to c",
        "Card b was renamed to d",
        "Tag nat was renamed to natural",
    ):
        assert line in text
    assert "Selection flipped: 30 cases\n- c → d: 30" in text
    assert "Card d gained the trigger natural: 30 flipped" in text
    assert len(json.loads(cli("diff", old, new, "--format", "json").stdout)["changes"]) == 1200


def test_a_new_penalty_counts_against_its_card(tmp_path):
    old = write_atlas(tmp_path / "old")
    new = write_atlas(tmp_path / "new", problems=[problem(tags=["nat", "sum", "real"])])
    assert "gained the tag real, which counts against induct" in cli("diff", old, new).stdout

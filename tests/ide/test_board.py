"""The score board's data. The page itself is tested in a browser, beside the extension."""

import json

import pytest

from atlas_lsp.ide import board as board_module
from atlas_lsp.ide import board_status
from atlas_lsp.ide.board import board
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from tests.support import CARDS, CASES, PROBLEMS, TOKEN, atlas_texts, card, case, cli, problem
from tests.support.lean import usual_rules

RIVALS = [card("a", ["nat"]), card("b", ["real"]), card("c", ["nat"]), card("d", ["nat"])]


def board_of(folder):
    return board(examine(str(folder), Disk(), {}).snapshot, "")


def test_a_tie_is_every_candidate_with_the_winning_score(atlas):
    problems = [problem("p", ["nat"]), problem("one", ["real"]), problem("none", [])]
    cases = [case("all"), case("listed", candidate_strategy_ids=["d", "b", "c"]), case("again")]
    data = board_of(atlas(RIVALS, problems, [*cases, case("won", "one"), case("miss", "none")]))
    assert data["ties"] == [[0, 2, 3], [2, 3]]
    assert [row.get("tie") for row in data["cases"]] == [0, 1, 0, None, None]


def test_a_held_out_case_is_in_no_tie_split_or_finding(atlas):
    hidden = problem("t", ["nat"], split="test", statement_shape="HUSH")
    problems = {"held_out_splits": ["test"], "problems": [problem("p", ["real"]), hidden]}
    data = board_of(atlas(RIVALS, problems, [case("open"), case("HUSH", "t", score=99)]))
    assert [row["id"] for row in data["cases"]] == ["open"]
    assert (data["ties"], data["findings"], data["errors"]) == ([], [], 1)
    assert "HUSH" not in json.dumps(data)


@pytest.mark.parametrize("rules", [{}, {"tag_rules": {"tags": usual_rules()}}])
@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"formal_statement": "(n : ℕ) : n = n"}, "(n : ℕ) : n = n"),
        ({"formal_statement": "/-- HUSH -/ theorem t : 1 = 1 -- HUSH\n := sorry"}, "1 = 1"),
        ({"formal_statement": "theorem t : 1 = 1 := by exact HUSH"}, "1 = 1"),
        ({"formal_statement": "(HUSH : 1 = 1"}, None),
        ({"formal_statement": "(HUSH", "statement_shape": "1 is 1"}, "1 is 1"),
        ({"statement_shape": "theorem t : 1 = 1 := by exact HUSH"}, "[withheld]"),
    ],
)
def test_only_the_bare_statement_is_shown(atlas, rules, fields, shown):
    data = board_of(atlas(problems=[problem(**fields)], **rules))
    assert data["cases"][0].get("statement") == shown
    assert "HUSH" not in json.dumps(data)


def test_a_row_has_the_findings_of_its_case_and_its_problem(atlas):
    problems = [problem(tags=["nat", "sum", "sum"]), problem("q")]
    data = board_of(atlas(problems=problems, cases=[case(score=1), case("sound", "q")]))
    faulty, sound = data["cases"]
    assert [data["findings"][at]["severity"] for at in faulty["findings"]] == ["error", "warning"]
    assert (faulty["marks"], sound["marks"]) == (["stale", "warning"], [])


def test_past_the_limit_findings_share_the_summary_of_their_rule(atlas, monkeypatch):
    monkeypatch.setattr(board_module, "_MOST_MESSAGES", 2)
    data = board_of(atlas(cases=[case(f"c{score}", score=score) for score in range(5)]))
    assert [row["findings"] for row in data["cases"]] == [[0], [1], [2], [2], [2]]


def test_a_split_has_one_spelling_and_no_token_leaves(atlas):
    problems = [problem("p", split="Dev"), problem("q", split=" dev")]
    problems.append(problem("r", split=TOKEN, formal_statement=f"{TOKEN} = 1"))
    folder = atlas(problems=problems, cases=[case(name, name) for name in "pqr"])
    assert [row["split"] for row in board_of(folder)["cases"][:2]] == ["Dev", "Dev"]
    page = cli("board", folder, "--output", "-").stdout
    assert "[withheld] = 1" in page and TOKEN.lower() not in page.lower()


def test_every_error_in_the_total_is_listed_and_held_out_ones_look_like_the_rest(atlas):
    problems = {"held_out_splits": ["test"], "problems": [problem("t", split="test"), problem()]}
    cases = [case("HUSH", "t", score=77), case("open", score=1)]
    folder = atlas(problems=problems, cases=cases)
    data = board_of(folder)
    hidden, shown = data["blockers"]
    assert data["errors"] == 2 and hidden | {"place": ""} == shown | {"place": ""}
    assert all(one["place"] in cli("--check", folder).stdout for one in (hidden, shown))
    assert [row["number"] for row in data["cases"]] == [0] and "77" not in json.dumps(data)


def test_with_nothing_held_out_an_error_is_listed_with_its_own_message(atlas):
    (listed,) = board_of(atlas(cases=[case(score=77)]))["blockers"]
    assert listed["message"].startswith("score is 77, but recomputes to 9")


def test_warnings_are_listed_only_if_they_alone_fail_the_check(atlas, tmp_path):
    def listed(**parts):
        folder = atlas(problems=[problem(tags=["nat", "sum", "sum"])], **parts)
        return [one["place"].split(":")[0] for one in board_of(folder)["blockers"]]

    assert listed() == []
    (tmp_path / "atlas-lsp.toml").write_text("strict = true")
    assert (listed(), listed(cases=[case(score=1)])) == ([PROBLEMS], [CASES])


def test_a_long_list_of_errors_is_cut_and_the_total_is_not(atlas, monkeypatch):
    monkeypatch.setattr(board_status, "_MOST_LISTED", 2)
    data = board_of(atlas(cases=[case(f"c{score}", score=score) for score in range(5)]))
    assert (data["errors"], len(data["blockers"])) == (5, 2)


TEXTS = atlas_texts()


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"cards": [card("a", ["nat"]), {"strategy_id": "b"}]}, 'card "b" has an error'),
        ({"cards": TEXTS[CARDS].replace('"parity",', '"parity"')}, 'card "parity" has an error'),
        ({"cards": [card("a", ["nat"]), {}]}, f"{CARDS} cannot be read in full"),
        ({"problems": TEXTS[PROBLEMS].replace('"p",', '"p"')}, f"{PROBLEMS} cannot be read"),
        ({"cases": '{"cases": [{"case_id": "'}, f"{CASES} cannot be read in full"),
    ],
)
def test_a_half_typed_file_puts_the_board_out_of_date(atlas, parts, cause):
    assert board_of(atlas(**parts))["outdated"].startswith(f"This board is out of date: {cause}")


def test_an_error_that_hides_nothing_leaves_the_board_up_to_date(atlas):
    data = board_of(atlas(cases=[case(score=1), case("lost", "nowhere")]))
    assert (data["errors"], data["outdated"]) == (2, "")


def test_a_miss_has_the_tags_that_no_card_reads_too(atlas):
    problems = [problem("won", ["nat", "unread"]), problem("missed", ["unread", "also"])]
    data = board_of(atlas(RIVALS, problems, [case("a", "won"), case("b", "missed")]))
    tags = [[data["tags"][tag] for tag in row["tags"]] for row in data["cases"]]
    assert tags == [["nat"], ["also", "unread"]]

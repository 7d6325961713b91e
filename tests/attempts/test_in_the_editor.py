"""The setting `attempts`: in hovers, lenses and the board, and in no check."""

import os

import pytest

import atlas_lsp
from atlas_lsp.companions.attempts import editor
from atlas_lsp.workspace.load import Workspace
from tests.support import CARDS, CASES, TOKEN, cli, edit_json
from tests.support.attempted import HELD_OUT, OPEN, row, small_atlas, table_of, write_table
from tests.support.linked import USUAL, Project

SETTING = 'attempts = "tried.ndjson"\n'
FOLLOWING = {
    "workspace": {
        "didChangeWatchedFiles": {"dynamicRegistration": True},
        "codeLens": {"refreshSupport": True},
    }
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "atlas-lsp.toml").write_text(SETTING)
    return small_atlas(tmp_path / "atlas")


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "tried.ndjson", OPEN + HELD_OUT)


def hover(client, folder, name):
    return client.hover(folder / CASES, f'"case_id": "|{name}"')


def board(client, folder):
    command = {"command": "atlas-lsp.board", "arguments": [(folder / CARDS).as_uri()]}
    return client.request("workspace/executeCommand", command)


def test_a_hover_and_the_board_say_which_cards_solved_an_open_case(folder, table, serve):
    atlas_lsp.seal(folder)
    client = serve(folder.parent)
    assert "Solved by `tidy`, `auto`.\n- The first try, `induct`, **fails**." in hover(
        client, folder, "b"
    )
    assert "The first try, `induct`, **works**." in hover(client, folder, "a")
    assert "Solved by none of the 3 cards tried." in hover(client, folder, "hard")
    held = hover(client, folder, "u")
    assert "Attempts" not in held and "auto" not in held
    shown = {
        one["id"]: (one["marks"][-1], one["solvers"]) for one in board(client, folder)["cases"]
    }
    assert shown == {
        "a": ("solved", [0]),
        "b": ("lost", [1, 2]),
        "c": ("solved", [1, 2]),
        "hard": ("unsolved", []),
        "m": ("lost", [2]),
    }


def test_a_first_try_that_was_not_run_is_no_failure(folder, table, serve):
    write_table(table, [one | {"status": "not_run"} if one is OPEN[3] else one for one in OPEN])
    client = serve(folder.parent)
    assert "The first try, `induct`, was not run." in hover(client, folder, "b")
    assert "lost" not in board(client, folder)["cases"][1]["marks"]


def test_it_follows_typing_in_the_cards(folder, table, serve):
    client = serve(folder.parent)
    client.open(folder / CARDS)
    client.replace(folder / CARDS, '"nat"', '"other"')
    client.replace(folder / CARDS, '"set"', '"nat"')
    assert "The first try, `auto`, **works**." in hover(client, folder, "b")


def test_a_theorems_lens_and_hover_follow_the_file(tmp_path, serve):
    held = {"Lean/Test.lean": "theorem kept (n : ℕ) : 2 ∣ n * (n + 1) := by sorry\n"}
    project = Project(tmp_path).write(USUAL | held | {"atlas-lsp.toml": SETTING})
    project.imports("Lean")
    first = {
        one.problem_id: one.selected_strategy_id
        for one in atlas_lsp.score(project.atlas).scored_cases
    }
    cards = first["gauss"], first["cube"]
    client, lean = serve(tmp_path, capabilities=FOLLOWING), tmp_path / "Lean/Basic.lean"
    client.open(lean)

    def lenses(path=lean):
        found = client.request("textDocument/codeLens", {"textDocument": {"uri": path.as_uri()}})
        return [one["command"]["title"] for one in found]

    before = lenses()
    client.until(lambda: "**/*.ndjson" in str(client.received("client/registerCapability")))
    rows = [row(name, one, one == cards[0]) for name in ("gauss", "cube", "kept") for one in cards]
    client.changed_on_disk(write_table(tmp_path / "tried.ndjson", rows), kind=1)
    client.until(lambda: client.received("workspace/codeLens/refresh"))
    assert lenses() == [
        f"{before[0]} · solved by {cards[0]}",
        f"{before[1]} · first try fails · solved by {cards[0]}",
    ]
    assert f"Solved by `{cards[0]}`" in client.hover(lean, "theorem cu|be")
    assert lenses(tmp_path / "Lean/Test.lean") == ["held out"]
    assert "Attempts" not in client.hover(tmp_path / "Lean/Test.lean", "theorem ke|pt")
    client.replace(lean, "0 ≤ n", "0 < n")
    assert "solved" not in lenses()[1] and "Solved" not in client.hover(lean, "theorem cu|be")


def test_an_open_board_is_told_that_the_file_has_changed(folder, table, serve):
    client = serve(folder.parent, initializationOptions={"status": True})
    assert board(client, folder)["cases"][0]["solvers"] == [0]
    client.until(lambda: client.received("atlas-lsp/status"))
    told = len(client.received("atlas-lsp/status"))
    client.changed_on_disk(write_table(table, table_of(a="auto")))
    client.until(
        lambda: any(
            one["atlases"][0]["changed"] for one in client.received("atlas-lsp/status")[told:]
        )
    )
    assert board(client, folder)["cases"][0]["solvers"] == [2]


def test_the_file_is_read_again_only_when_it_changes(folder, table, monkeypatch):
    reads, read = [], editor._read
    monkeypatch.setattr(editor, "_read", lambda path: reads.append(path) or read(path))
    assert atlas_lsp.board(folder).html.count('"lost"]') == 2
    edit_json(folder / CARDS, lambda data: data["strategies"].reverse())
    assert (atlas_lsp.board(folder).html.count('"lost"]'), len(reads)) == (1, 1)
    write_table(table, table_of(a="induct"))
    assert (atlas_lsp.board(folder).html.count('"lost"]'), len(reads)) == (0, 2)


def test_a_stale_row_says_nothing_of_its_card(folder, table, serve):
    write_table(table, [one | {"script_digest": "old"} if one is OPEN[0] else one for one in OPEN])
    client = serve(folder.parent)
    text = hover(client, folder, "a")
    assert "No verdict yet for `induct`" in text and "1 stale row" in text
    drawn = board(client, folder)
    assert "1 stale row" in drawn["notes"][-1] and drawn["cases"][0]["marks"] == []


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: None, "there is no file"),
        (lambda path: path.mkdir(), "there is no file"),
        (lambda path: os.mkfifo(path), "there is no file"),
        (lambda path: path.write_text(f"problem_id,{TOKEN}\n"), "no strategy_id or solved column"),
        (lambda path: path.write_text('{"problem_id": "a", '), "cut short"),
    ],
)
def test_an_absent_or_broken_table_blocks_nothing(folder, serve, spoil, cause):
    spoil(folder.parent / "tried.ndjson")
    results = atlas_lsp.check(folder), atlas_lsp.score(folder)
    client = serve(folder.parent)
    text = hover(client, folder, "a")
    assert "score 4" in text and cause in text and TOKEN not in text
    drawn = board(client, folder)
    assert cause in drawn["notes"][-1] and not drawn["blocked"] and TOKEN not in str(drawn)
    (folder.parent / "atlas-lsp.toml").unlink()
    assert (atlas_lsp.check(folder), atlas_lsp.score(folder)) == results


def test_a_table_that_grows_holds_up_no_write(folder, table):
    examined = Workspace().to_score(str(folder)).examined
    write_table(table, OPEN)
    assert examined.inputs.include({str(table)}) and not examined.inputs.changed()


def test_the_board_is_never_written_over_the_table(folder, table):
    before = table.read_bytes()
    assert cli("board", folder, "--output", table).returncode == 2 and table.read_bytes() == before

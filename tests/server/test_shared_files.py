"""Atlases that share a file through a link, and atlases that merely sit side by side."""

import json

import pytest

from tests.support import CARDS, CASES, PROBLEMS, card, case, cli, problem, write_atlas

LISTED = [case(score=9, candidate_strategy_ids=["induct"])]


@pytest.fixture
def pair(tmp_path):
    """Two atlases. `share` makes a file of the second a link to the first's."""
    a, b = (write_atlas(tmp_path / name, cases=LISTED) for name in "ab")

    def share(name):
        (b / name).unlink()
        (b / name).symlink_to(f"../a/{name}")

    return a, b, share


def renamed_files(client, path):
    edit = client.request("textDocument/rename", client.at(path, '"|induct') | {"newName": "z"})
    return {"/".join(uri.split("/")[-2:]) for uri in edit["changes"]}


@pytest.mark.parametrize("linked_first", [True, False])
def test_a_rename_reaches_a_sharer_that_is_not_known_to_be_one(pair, serve, tmp_path, linked_first):
    a, b, share = pair
    if linked_first:
        share(CARDS)
    client = serve(tmp_path)
    if not linked_first:
        client.diagnostics(b / CASES)
        share(CARDS)
    assert renamed_files(client, a / CARDS) == {f"a/{CARDS}", f"a/{CASES}", f"b/{CASES}"}


def test_a_rename_edits_both_buffers_of_a_shared_file(pair, serve, tmp_path):
    a, b, share = pair
    share(CARDS)
    client = serve(tmp_path)
    client.open(a / CARDS)
    client.open(b / CARDS)
    assert {f"a/{CARDS}", f"b/{CARDS}"} < renamed_files(client, a / CARDS)


def test_a_refresh_that_would_break_a_sharer_is_left_out(pair, serve, tmp_path):
    a, _, share = pair
    share(CASES)
    (a / PROBLEMS).write_text(json.dumps({"problems": [problem(tags=["nat"])]}))
    client = serve(tmp_path)
    command = {"command": "atlas-lsp.refreshStale", "arguments": [(a / CASES).as_uri()]}
    assert client.request("workspace/executeCommand", command) == 0
    assert "another atlas" in client.received("window/showMessage")[0]["message"]


def test_an_open_link_that_becomes_a_file_no_longer_stands_in_for_its_target(pair, serve, tmp_path):
    a, b, share = pair
    share(CARDS)
    client = serve(tmp_path)
    client.open(b / CARDS)
    client.replace(b / CARDS, '"sum"', '"other"')
    client.diagnostics(a / CASES, bool)
    (b / CARDS).unlink()
    (b / CARDS).write_text(client.text(b / CARDS))
    client.changed_on_disk(b / CARDS)
    client.diagnostics(a / CASES, lambda found: not found)
    assert client.diagnostics(b / CASES)


def test_a_link_to_a_folder_on_the_way_is_an_input(tmp_path, serve):
    folder = write_atlas(tmp_path / "a", cases=LISTED)
    write_atlas(tmp_path / "v2", [card("induct", ["nat"])])
    (tmp_path / "v1").mkdir()
    (folder / CARDS).rename(tmp_path / "v1" / CARDS)
    (folder / CARDS).symlink_to(f"../current/{CARDS}")
    (link := tmp_path / "current").symlink_to("v1")
    client = serve(tmp_path)
    assert client.diagnostics(folder / CASES) == []
    link.unlink()
    link.symlink_to("v2")
    client.changed_on_disk(link)
    client.diagnostics(folder / CASES, bool)
    assert "SCORE_STALE" in cli("--check", "--changed", "current", cwd=tmp_path).stdout


def test_one_atlass_policy_masks_nothing_in_another(pair, serve, tmp_path):
    a, b, _ = pair
    (a / "core").mkdir()
    policy = {"classes": [{"terms": [{"token": "induct"}]}]}
    (a / "core/private_state_forbidden_classes.json").write_text(json.dumps(policy))
    client = serve(tmp_path)
    assert "induct" not in client.hover(a / CASES, '"|c"')
    assert "induct" in client.hover(b / CASES, '"|c"')

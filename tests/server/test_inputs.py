"""The server follows every file that an analysis read, and edits a file as it is now."""

import json
import re

import pytest

from tests.support import CARDS, CASES, TOKEN, case, write_atlas
from tests.support.bundle import MANIFEST, copies, write_bundle
from tests.support.client import RESOLVING

POLICY = json.dumps({"classes": [{"terms": [{"token": "HERON"}]}]})
NO_TOKENS = json.dumps({"classes": []})
LEAK = "ATLAS_PRIVATE_STATE_LEAK"
REFRESH = "source.refreshStale.atlas-lsp"
WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
CREATED, DELETED = 1, 3

# The values are in the same columns, so an edit for the wrong line still leaves valid JSON.
FIRST = '{"expected_strategy_id": "induct", "score":          1, "case_id": "first", '
OTHER = '{"case_id":              "second", "expected_score": 9, "note":    "other", '
AGAIN = FIRST.replace("first", "again")


def cases_text(*starts):
    return '{"cases": [\n' + ",\n".join(f'{one}"problem_id": "p"}}' for one in starts) + "\n]}\n"


on_disk = pytest.mark.parametrize(
    "now",
    [
        pytest.param("\n" + cases_text(FIRST, OTHER), id="a line is added"),
        pytest.param(cases_text(OTHER, FIRST), id="another case takes its place"),
        pytest.param(cases_text(FIRST, OTHER, AGAIN), id="a case is added"),
    ],
)


def none(diagnostics):
    return not diagnostics


def leaks(diagnostics):
    return [one["code"] for one in diagnostics] == [LEAK]


@pytest.fixture
def unwatched(atlas, serve):
    """A client that watches no files, with the cards open and the cases closed."""

    def start(capabilities=None):
        folder = atlas(cases=cases_text(FIRST, OTHER))
        client = serve(folder, capabilities=capabilities)
        client.answers["workspace/applyEdit"] = {"applied": True}
        client.open(folder / CARDS)
        client.diagnostics(folder / CASES, bool)
        return client, folder

    return start


def cases_after(client, folder, edit):
    return client.edited(client.text(folder / CASES), edit["changes"][(folder / CASES).as_uri()])


def refreshed(text):
    return text.replace(" 1,", " 9,")


def refresh_action(client, folder):
    start = {"line": 0, "character": 0}
    params = {
        "textDocument": {"uri": (folder / CARDS).as_uri()},
        "range": {"start": start, "end": start},
        "context": {"diagnostics": [], "only": [REFRESH]},
    }
    (action,) = client.request("textDocument/codeAction", params)
    return action


@on_disk
def test_a_rename_edits_a_closed_file_as_it_is_now(unwatched, now):
    client, folder = unwatched()
    (folder / CASES).write_text(now)
    params = client.at(folder / CARDS, '"|induct"') | {"newName": "boxes"}
    edit = client.request("textDocument/rename", params)
    assert cases_after(client, folder, edit) == now.replace('"induct"', '"boxes"')


@on_disk
def test_the_refresh_command_edits_a_closed_file_as_it_is_now(unwatched, now):
    client, folder = unwatched()
    (folder / CASES).write_text(now)
    command = {"command": "atlas-lsp.refreshStale", "arguments": [(folder / CARDS).as_uri()]}
    client.request("workspace/executeCommand", command)
    client.until(lambda: client.received("workspace/applyEdit"))
    (asked,) = client.received("workspace/applyEdit")
    assert cases_after(client, folder, asked["edit"]) == refreshed(now)


@on_disk
def test_a_resolved_refresh_edits_a_closed_file_as_it_is_now(unwatched, now):
    client, folder = unwatched({"textDocument": {"codeAction": RESOLVING}})
    action = refresh_action(client, folder)
    (folder / CASES).write_text(now)
    edit = client.request("codeAction/resolve", action)["edit"]
    assert cases_after(client, folder, edit) == refreshed(now)


@on_disk
def test_a_refresh_that_comes_with_its_edit_is_for_a_closed_file_as_it_is_now(unwatched, now):
    client, folder = unwatched()
    (folder / CASES).write_text(now)
    assert cases_after(client, folder, refresh_action(client, folder)["edit"]) == refreshed(now)


@pytest.mark.parametrize("moves_in", [True, False], ids=["in", "out"])
def test_a_core_folder_that_moves_takes_its_policy_along(serve, tmp_path, moves_in):
    root = tmp_path / "root"
    path = write_atlas(root / "atlas", cases=[case(note="HERON")]) / CASES
    inside, outside = root / "core", tmp_path / "away"
    old, new = (outside, inside) if moves_in else (inside, outside)
    old.mkdir()
    (old / "private_state_forbidden_classes.json").write_text(POLICY)
    client = serve(root, capabilities=WATCHING)
    client.diagnostics(path, none if moves_in else leaks)
    old.rename(new)
    client.changed_on_disk(inside, kind=CREATED if moves_in else DELETED)
    assert len(client.diagnostics(path, leaks if moves_in else none)) == moves_in


@pytest.fixture(params=["tokens.policy", "tokens"])
def odd_policy(request, tmp_path):
    """A configured policy, with no tokens yet, whose name does not end in `.json`."""
    (tmp_path / "atlas-lsp.toml").write_text(f'policy = "{request.param}"')
    (tmp_path / request.param).write_text(NO_TOKENS)
    return tmp_path / request.param


def test_an_edit_to_a_policy_of_any_name_is_followed(atlas, serve, tmp_path, odd_policy):
    path = atlas(cases=[case(note="HERON")]) / CASES
    client = serve(tmp_path, capabilities=WATCHING)
    client.diagnostics(path, none)
    odd_policy.write_text(POLICY)
    client.changed_on_disk(odd_policy)
    assert client.covered(path, client.diagnostics(path, leaks)[0]["range"]).strip('"') == "HERON"


def matches(glob, path):
    """By the protocol's patterns, less ranges of characters."""
    meanings = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    meanings |= {"{": "(", ",": "|", "}": ")"}
    parts = re.findall(r"\*\*/|\*\*|.", glob)
    return re.fullmatch("".join(meanings.get(one, re.escape(one)) for one in parts), str(path))


def reports_edits_to(client, path):
    """Whether a client that does just what it was asked would tell of an edit to the file."""
    watchers = {}
    for message in client.seen:
        if message.get("method") == "client/registerCapability":
            for one in message["params"]["registrations"]:
                watchers[one["id"]] = one.get("registerOptions", {}).get("watchers", [])
        elif message.get("method") == "client/unregisterCapability":
            for one in message["params"]["unregisterations"]:
                del watchers[one["id"]]
    change = 2
    return any(
        one.get("kind", change) & change and matches(one["globPattern"], path)
        for registered in watchers.values()
        for one in registered
    )


def test_a_policy_of_any_name_is_watched(atlas, serve, tmp_path, odd_policy):
    atlas()
    client = serve(tmp_path, capabilities=WATCHING)
    client.until(lambda: reports_edits_to(client, odd_policy))
    assert reports_edits_to(client, tmp_path / "atlas-lsp.toml")


@pytest.mark.parametrize(("leaves", "stays"), ["ab", "ba"])
def test_broken_settings_are_shown_while_any_atlas_has_them(serve, tmp_path, leaves, stays):
    for name in "ab":
        write_atlas(tmp_path / name, cases=[case(score=1)])
    broken, own = tmp_path / "atlas-lsp.toml", tmp_path / leaves / "atlas-lsp.toml"
    broken.write_text("polcy = 1")
    client = serve(tmp_path, capabilities=WATCHING)
    client.diagnostics(broken, bool)
    for name in "ab":  # An answer follows the diagnostics of its own atlas.
        client.hover(tmp_path / name / CASES, '"|c"')
    own.write_text("")
    client.changed_on_disk(own, kind=CREATED)
    client.diagnostics(tmp_path / leaves / CASES, bool)
    for name in "ab":
        client.hover(tmp_path / name / CASES, '"|c"')
    assert [one["code"] for one in client.diagnostics(broken)] == ["ATLAS_SETTINGS"]
    broken.write_text("")
    client.changed_on_disk(broken)
    client.diagnostics(broken, none)
    client.diagnostics(tmp_path / stays / CASES, bool)


def test_an_atlas_has_no_diagnostics_while_it_is_ignored(serve, tmp_path):
    path, other = (write_atlas(tmp_path / name, cases=[case(score=1)]) / CASES for name in "ab")
    client = serve(tmp_path, capabilities=WATCHING)
    client.diagnostics(path, bool)
    client.diagnostics(other, bool)
    (tmp_path / ".gitignore").write_text("a/\n")
    client.changed_on_disk(tmp_path / ".gitignore", kind=CREATED)
    client.diagnostics(path, none, severity=None)
    assert client.diagnostics(other)
    (tmp_path / ".gitignore").write_text("")
    client.changed_on_disk(tmp_path / ".gitignore")
    client.diagnostics(path, bool)


def test_an_ignore_file_is_watched(atlas, serve, tmp_path):
    atlas()
    (tmp_path / ".gitignore").write_text("drafts/\n")
    client = serve(tmp_path, capabilities=WATCHING)
    client.until(lambda: reports_edits_to(client, tmp_path / ".gitignore"))
    assert reports_edits_to(client, tmp_path / "atlas" / CASES)


def test_a_leaking_copy_that_is_no_longer_known_by_name_is_still_reported(serve, tmp_path):
    copied = copies()
    copied["strategy_cards.json"]["note"] = TOKEN
    copy = write_bundle(tmp_path, copied) / "copied/strategy_cards.json"
    client = serve(tmp_path)
    client.diagnostics(copy, leaks)
    client.open(tmp_path / MANIFEST)
    client.replace(tmp_path / MANIFEST, "upstream/strategy_cards", "upstream/strategy_card")
    client.open(copy)
    (leak,) = client.diagnostics(copy)
    assert leak["code"] == LEAK and TOKEN in client.covered(copy, leak["range"])
    client.open(tmp_path / CASES, json.dumps({"cases": [case(score=1)]}))
    assert client.diagnostics(tmp_path / CASES)
    assert client.received("window/showMessage") == []

"""Which atlases the server speaks of as folders and files come and go, and its verdict on each."""

import json
import re

import pytest

from atlas_lsp.atlas.files import KIND_OF_FILE, MARKERS
from tests.server.test_inputs import WATCHING, none, reports_edits_to
from tests.support import CARDS, CASES, ROOT, case, cli, problem, write_atlas
from tests.support.client import USUAL

STALE = [case(score=1)]
STATUS = {"status": True}


def folders(*paths):
    return [{"uri": path.as_uri(), "name": path.name} for path in paths]


def change_roots(client, added=(), removed=()):
    event = {"added": folders(*added), "removed": folders(*removed)}
    client.notify("workspace/didChangeWorkspaceFolders", {"event": event})


def await_status(client, **errors):
    """Waits until the status has just these atlases, each with so many errors."""

    def latest():
        atlases = client.received("atlas-lsp/status")[-1]["atlases"]
        return {one["folder"].rpartition("/")[2]: one["errors"] for one in atlases}

    client.until(lambda: client.received("atlas-lsp/status") and latest() == errors)


def finish(client):
    """Takes all that the server has still to say, since it ends its work before it answers."""
    client.request("shutdown")


@pytest.fixture
def pair(tmp_path):
    return [write_atlas(tmp_path / name, cases=STALE) for name in "ab"]


def test_a_folder_that_is_removed_and_added_at_once_keeps_its_atlases(pair, serve):
    a, _ = pair
    client = serve(workspaceFolders=folders(a))
    assert client.diagnostics(a / CASES)
    change_roots(client, [a], [a])
    finish(client)
    assert client.diagnostics(a / CASES)


def test_a_folder_that_comes_back_under_another_name_is_reported_under_that(pair, serve, tmp_path):
    a, _ = pair
    (link := tmp_path / "link").symlink_to(a)
    client = serve(workspaceFolders=folders(link))
    assert client.diagnostics(link / CASES)
    change_roots(client, [a], [link])
    assert client.diagnostics(a / CASES) and not client.diagnostics(link / CASES)


def test_the_list_of_atlases_waits_for_the_first_checks(pair, tmp_path, launch):
    listed = launch().initialize(pair[0].parent, {}).request("atlas-lsp/atlases", {})
    assert {one["folder"]: one["errors"] for one in listed} == {one.as_uri(): 1 for one in pair}
    (tmp_path / "empty").mkdir()
    assert launch().initialize(tmp_path / "empty", {}).request("atlas-lsp/atlases", {}) == []


def test_the_server_says_which_files_a_command_on_an_atlas_reads(pair, tmp_path, launch):
    a, b = pair
    (shared := tmp_path / "shared.json").write_bytes((a / CASES).read_bytes())
    (a / CASES).unlink()
    (a / CASES).symlink_to(shared)
    (a / "atlas-lsp.toml").write_text('policy = "ours.json"')
    client = launch().initialize(a.parent, {})
    client.request("atlas-lsp/atlases", {})

    def reads(folder, *files):
        uris = [file if isinstance(file, str) else file.as_uri() for file in files]
        return client.request("atlas-lsp/reads", {"folder": folder.as_uri(), "files": uris})

    assert reads(a, a / CASES, shared, a / "atlas_seal.json", a / "ours.json") == [True] * 4
    assert reads(a, b / CASES, a / "notes.json", "untitled:1") == [False] * 3
    new = tmp_path / "not" / "yet"
    assert reads(new, new / CASES, tmp_path / "pyproject.toml", a / CASES) == [True, True, False]


def test_the_extension_starts_the_server_for_every_file_that_marks_an_atlas():
    events = json.loads((ROOT / "vscode-extension/package.json").read_text())["activationEvents"]
    names = {event.removeprefix("workspaceContains:**/") for event in events if "/" in event}
    assert MARKERS <= names <= KIND_OF_FILE.keys()


def test_a_removed_folder_leaves_the_status(pair, serve):
    a, b = pair
    client = serve(workspaceFolders=folders(a, b), initializationOptions=STATUS)
    await_status(client, a=1, b=1)
    change_roots(client, removed=[a])
    await_status(client, b=1)
    change_roots(client, removed=[b])
    await_status(client)
    assert client.diagnostics(a / CASES) == client.diagnostics(b / CASES) == []


@pytest.mark.parametrize("was_inside", [False, True])
def test_an_atlas_outside_is_followed_until_its_last_file_is_closed(pair, serve, was_inside):
    a, b = pair
    roots = folders(*pair[: 1 + was_inside])
    client = serve(capabilities=WATCHING, workspaceFolders=roots, initializationOptions=STATUS)
    client.open(b / CARDS)
    client.open(b / CASES)
    await_status(client, a=1, b=1)
    if was_inside:
        change_roots(client, removed=[b])
    client.until(lambda: f"{b}/*.json" in json.dumps(client.received("client/registerCapability")))
    assert reports_edits_to(client, b / CASES)
    client.close(b / CASES)
    write_atlas(b, cases=[*STALE, case("d", score=1)])
    client.changed_on_disk(b / CASES)
    await_status(client, a=1, b=2)
    client.close(b / CARDS)
    await_status(client, a=1)
    assert client.diagnostics(a / CASES) and not client.diagnostics(b / CASES)


def test_a_request_about_a_closed_file_outside_is_answered_and_leaves_nothing(pair, serve):
    a, b = pair
    client = serve(a, capabilities=WATCHING, initializationOptions=STATUS)
    assert "min(1, 2) = 9" in client.hover(b / CASES, '"|c"')
    write_atlas(b, problems=[problem(terms=[])])
    assert "min(0, 2) = 8" in client.hover(b / CASES, '"|c"')
    assert client.request("workspace/symbol", {"query": "induct"})
    finish(client)
    assert str(a) in json.dumps(client.seen) and str(b) not in json.dumps(client.seen)


@pytest.mark.parametrize("how", ["root", "link", "added", "file"])
def test_an_excluded_atlas_that_is_named_outright_is_checked(pair, serve, tmp_path, how):
    a, _ = pair
    (tmp_path / "atlas-lsp.toml").write_text('exclude = ["a"]')
    assert cli("--check", cwd=a).returncode == cli("--check", a / CASES).returncode == 1
    if how == "link":
        (a := tmp_path / "link").symlink_to("a")
    client = serve({"added": tmp_path, "file": None}.get(how, a), initializationOptions=STATUS)
    if how == "added":
        await_status(client, b=1)
        change_roots(client, [a])
    elif how == "file":
        client.open(a / CARDS)
    assert client.diagnostics(a / CASES)
    assert client.request("workspace/symbol", {"query": "induct"})
    if how == "added":
        change_roots(client, removed=[a])
        client.diagnostics(a / CASES, none)


def test_an_excluded_atlas_in_the_workspace_stays_excluded_when_it_is_open(pair, serve, tmp_path):
    a, b = pair
    (tmp_path / "atlas-lsp.toml").write_text('exclude = ["a"]')
    client = serve(tmp_path)
    client.open(a / CASES, wait=False)
    finish(client)
    assert client.diagnostics(b / CASES) and (a / CASES).as_uri() not in client.published


def ask_for_board(client, folder):
    command = {"command": "atlas-lsp.board", "arguments": [(folder / CASES).as_uri()]}
    return client.exchange("workspace/executeCommand", command)


@pytest.mark.parametrize("settings", ["", "strict = true", "strict = 1"])
def test_each_board_has_the_verdict_of_a_check(atlas, serve, tmp_path, settings):
    folder = atlas(problems=[problem(tags=["nat", "sum", "sum"])])
    client = serve(tmp_path)
    assert not ask_for_board(client, folder)["result"]["blocked"]
    (tmp_path / "atlas-lsp.toml").write_text(settings)
    status, live = cli("--check", folder).returncode, ask_for_board(client, folder)
    written = cli("board", folder, "--output", "-")
    if status == 2:
        assert "error" in live and (written.returncode, written.stdout) == (2, "")
    else:
        data = json.loads(re.search('id="data">(.*?)</script>', written.stdout)[1])
        assert data == live["result"] and (data["blocked"], data["warnings"]) == (status, 1)


def test_a_renamed_folder_has_no_board(atlas, serve, tmp_path):
    folder = atlas()
    client = serve(tmp_path, initializationOptions=STATUS)
    await_status(client, atlas=0)
    folder.rename(tmp_path / "moved")
    assert "error" in ask_for_board(client, folder)
    await_status(client)


FAILING_CHECK = """
import atlas_lsp.server.checking as checking
sound = checking.check
checking.check = lambda job, *rest: 1 / 0 if job.buffers else sound(job, *rest)
"""


def test_an_atlas_whose_check_meets_a_bug_is_not_left_passing(atlas, launch):
    client = launch(FAILING_CHECK)
    client.initialize(folder := atlas(), USUAL, initializationOptions=STATUS)
    await_status(client, atlas=0)
    client.open(folder / CASES, wait=False)
    await_status(client, atlas=1)
    assert client.received("atlas-lsp/status")[-1]["atlases"][0]["blocked"]


@pytest.mark.parametrize("own", ["strict = true", "broken ="])
def test_an_excluded_folder_with_its_own_settings_is_checked_only_as_a_root(tmp_path, serve, own):
    draft = write_atlas(tmp_path / "drafts/a", cases=[case(score=1)])
    good = write_atlas(tmp_path / "good")
    (tmp_path / "atlas-lsp.toml").write_text('exclude = ["drafts/"]')
    (tmp_path / "drafts/atlas-lsp.toml").write_text(own)
    client = serve(tmp_path)
    client.request("workspace/symbol", {"query": ""})
    assert all(uri.startswith(good.as_uri()) for uri in client.published)
    faulty = draft / CASES if "strict" in own else tmp_path / "drafts/atlas-lsp.toml"
    assert serve(tmp_path / "drafts").diagnostics(faulty, bool)

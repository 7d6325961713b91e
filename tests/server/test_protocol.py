"""The ways in which language servers fail their users."""

import json
import subprocess
import sys

import pytest

from tests.support import CARDS, CASES, COMMAND, PROBLEMS, atlas_texts, case, write_atlas

STALE = [case(score=1)]
RIGHT = [case(score=9)]


def none(diagnostics):
    return not diagnostics


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_ranges_and_edits_are_right_after_emoji_and_false_line_breaks(atlas, serve, encoding):
    text = '{"cases":\r[\r\n{"case_id": "é😀\u2028\u2029\x85", "problem_id": "p", "score": 123}]}'
    path = atlas(cases=text) / CASES
    client = serve(path.parent, encoding)
    assert client.encoding == encoding
    (closed,) = client.diagnostics(path)
    assert (closed["range"]["start"]["line"], client.covered(path, closed["range"])) == (2, "123")
    client.open(path)
    client.replace(path, "123", "45")
    assert client.covered(path, client.diagnostics(path)[0]["range"]) == "45"
    client.replace(path, "45", "9")
    assert client.diagnostics(path) == []


def test_a_byte_order_mark_changes_nothing(atlas, serve):
    path = atlas(cases=json.dumps({"cases": STALE}).encode("utf-8-sig")) / CASES
    client = serve(path.parent)
    closed = client.diagnostics(path)
    client.open(path)
    assert client.diagnostics(path) == closed != []


def test_closing_an_unsaved_buffer_rechecks_from_disk(atlas, serve):
    folder = atlas(cases=RIGHT)
    client = serve(folder)
    client.open(folder / PROBLEMS)
    client.replace(folder / PROBLEMS, '"sum"', '"other"')
    (stale,) = client.diagnostics(folder / CASES)
    assert stale["relatedInformation"][0]["location"]["uri"] == (folder / PROBLEMS).as_uri()
    client.close(folder / PROBLEMS)
    client.diagnostics(folder / CASES, none)


def test_related_places_follow_edits_to_their_file(atlas, serve):
    folder = atlas(cases=STALE)
    client = serve(folder)
    client.open(folder / CARDS)
    client.replace(folder / CARDS, "{", "{\n\n")
    card = client.diagnostics(folder / CASES)[0]["relatedInformation"][1]["location"]
    assert client.covered(folder / CARDS, card["range"]) == '"induct"'


def test_a_deleted_file_is_cleared_and_its_siblings_rechecked(atlas, serve):
    folder = atlas(cases=STALE)
    client = serve(folder)
    client.diagnostics(folder / CASES, bool)
    (folder / CASES).rename(folder / "old.json")
    client.changed_on_disk(folder / CASES, kind=3)
    client.diagnostics(folder / CASES, none)
    assert client.diagnostics(folder / CARDS, bool)[0]["code"] == "ATLAS_FILE_MISSING"


def test_a_moved_folder_takes_its_diagnostics_along(atlas, serve, tmp_path):
    folder = atlas(cases=STALE)
    client = serve(tmp_path)
    client.diagnostics(folder / CASES, bool)
    moved = folder.rename(tmp_path / "moved")
    client.changed_on_disk(folder, kind=3)
    client.changed_on_disk(moved, kind=1)
    client.diagnostics(folder / CASES, none)
    client.diagnostics(moved / CASES, bool)


def test_watchers_are_registered_and_followed(atlas, serve):
    folder = atlas(cases=RIGHT)
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    client = serve(folder, capabilities=watching)
    client.diagnostics(folder / CASES, none)
    assert "**/*.json" in json.dumps(client.received("client/registerCapability"))
    atlas(cases=STALE)
    client.changed_on_disk(folder / CASES)
    client.diagnostics(folder / CASES, bool)


def test_without_watchers_open_and_save_read_the_disk_again(atlas, serve):
    folder = atlas(cases=RIGHT)
    client = serve(folder)
    client.diagnostics(folder / CASES, none)
    atlas(cases=[case(score=123)])
    client.open(folder / CARDS)
    assert client.diagnostics(folder / CASES)
    atlas(cases=RIGHT)
    client.notify("textDocument/didSave", {"textDocument": {"uri": (folder / CARDS).as_uri()}})
    client.diagnostics(folder / CASES, none)
    assert client.received("client/registerCapability") == []


def test_every_spelling_of_a_drive_is_one_folder(serve):
    client = serve()
    texts = atlas_texts(cases=STALE)
    for drive, name in zip(["c%3A", "c:", "C:"], texts, strict=True):
        client.open(f"file:///{drive}/atlas/{name}", texts[name])
    assert "STALE" in client.diagnostics(f"file:///C:/atlas/{CASES}")[0]["code"]
    assert client.diagnostics(f"file:///c%3A/atlas/{CARDS}") == []


def test_odd_folder_names_and_links_keep_the_clients_spelling(serve, tmp_path):
    write_atlas(tmp_path / "real" / "a #1 %20 é", cases=RIGHT)
    (tmp_path / "link").symlink_to(tmp_path / "real")
    folder = tmp_path / "link" / "a #1 %20 é"
    client = serve(tmp_path / "link")
    client.diagnostics(folder / CASES, none)
    client.open(folder / PROBLEMS)
    client.replace(folder / PROBLEMS, '"sum"', '"other"')
    assert client.diagnostics(folder / CASES)
    assert all("/link/" in uri for uri in client.published)


def test_there_is_one_channel_and_only_atlas_files_are_analysed(atlas, serve):
    folder = atlas(cases=RIGHT)
    client = serve(capabilities={"textDocument": {"diagnostic": {}}})
    assert "diagnosticProvider" not in client.capabilities
    client.open(f"git:{folder / PROBLEMS}?ref=HEAD", "{", wait=False)
    client.open(folder / "other.json", "{", wait=False)
    client.open(folder / CASES)
    assert set(client.published) == {(folder / name).as_uri() for name in (CARDS, PROBLEMS, CASES)}
    assert client.diagnostics(folder / PROBLEMS) == []
    assert client.hover(folder / "other.json", "|{") is None


def test_nested_atlases_are_independent_and_checked_at_start(serve, tmp_path):
    outer, inner = write_atlas(tmp_path, cases=RIGHT), write_atlas(tmp_path / "in", cases=STALE)
    folders = [{"uri": folder.as_uri(), "name": folder.name} for folder in (outer, inner)]
    client = serve(workspaceFolders=folders)
    assert len(client.diagnostics(inner / CASES)) == 1
    client.open(inner / PROBLEMS, "")
    assert client.diagnostics(outer / CASES) == []
    client.close(inner / PROBLEMS)
    client.diagnostics(inner / CASES, bool)
    client.notify(
        "workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": folders}}
    )
    client.diagnostics(inner / CASES, none)


@pytest.mark.parametrize(
    ("command", "shut_down", "status"), [([COMMAND, "--stdio"], True, 0), (None, False, 1)]
)
def test_exit_ends_the_process(launch, command, shut_down, status):
    client = launch(command).initialize()
    if shut_down:
        assert client.request("shutdown") is None
        assert client.exchange("textDocument/hover", {})["error"]["code"] == -32600
    client.notify("exit")
    assert (client.process.wait(timeout=2), client.stderr()) == (status, "")


def test_the_end_of_input_or_of_the_parent_ends_the_process(launch):
    client = launch().initialize()
    client.process.stdin.close()
    assert client.process.wait(timeout=2) == 1
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        client = launch().initialize(processId=parent.pid)
        parent.kill()
    assert client.process.wait(timeout=2) == 1


FAULTY_SERVER = """
import os, atlas_lsp.server.features as features
def hover(*_, **__):
    print("stray", flush=True); os.write(1, b"stray"); raise KeyError("HUSH")
features.hover = hover
"""


def test_a_printing_and_failing_handler_takes_nothing_down(atlas, launch):
    path = atlas(cases=STALE) / CASES
    client = launch(FAULTY_SERVER)
    client.initialize(path.parent)
    assert client.exchange("textDocument/hover", client.at(path, '"|c"'))["error"]["code"] == -32603
    client.open(path)
    assert "stray" in client.stderr() and "HUSH" not in client.stderr() + json.dumps(client.seen)


def test_every_request_is_answered(launch):
    client = launch()
    assert client.exchange("textDocument/hover", {})["error"]["code"] == -32002
    client.initialize(initializationOptions={"nested": {"jsonrpc": "2.0", "id": 1}})
    assert client.exchange("textDocument/hover", {"position": 3})["error"]["code"] == -32602
    assert client.exchange("no/such", {"a": {"jsonrpc": 1}})["error"]["code"] == -32601
    client.write(b"{not json")
    assert client.receive(lambda message: "error" in message)["error"]["code"] == -32700
    assert client.request("shutdown") is None


def test_a_burst_collapses_to_its_newest_version(atlas, serve):
    path = atlas(cases=RIGHT) / CASES
    client = serve()
    client.open(path)
    at = client.text(path).index("9")
    client.send(*[client.change_message(path, at, at + 1, str(n % 7)) for n in range(200)])
    client.settle(path)
    assert "score is 3," in client.diagnostics(path)[0]["message"]
    assert len(client.received("textDocument/publishDiagnostics")) < 10


def test_diagnostics_come_before_the_answer_to_a_later_request(atlas, serve):
    path = atlas(cases=RIGHT) / CASES
    client = serve()
    client.open(path)
    at = client.text(path).index("9")
    request = {"id": "after", "method": "textDocument/hover", "params": client.at(path, '"|c"')}
    client.send(client.change_message(path, at, at + 1, "1"), request)
    client.receive(lambda message: message.get("id") == "after")
    assert client.published[path.as_uri()]["version"] == 2


def test_a_client_without_markdown_gets_plain_text(atlas, launch):
    path = atlas() / CASES
    client = launch().initialize()
    contents = client.request("textDocument/hover", client.at(path, '"|c"'))["contents"]
    assert contents["kind"] == "plaintext" and not {"`", "*"} & set(contents["value"])


def test_at_most_a_thousand_diagnostics_are_published(atlas, serve):
    path = atlas(cases=[case(f"c{i}", score=1) for i in range(1200)]) / CASES
    *shown, notice = serve(path.parent).diagnostics(path, severity=None)
    assert len(shown) == 999 and notice["message"].startswith("201 more findings")


SLOW_SERVER = """
import time, atlas_lsp.server.checking as checking, atlas_lsp.server.main_loop as main_loop
main_loop.PATIENCE_SECONDS, quick = 0, checking.examine
checking.examine = lambda *given: time.sleep(0.2) or quick(*given)
"""


def test_a_long_check_shows_progress(atlas, launch):
    client = launch(SLOW_SERVER)
    client.initialize(atlas(), {"window": {"workDoneProgress": True}})
    client.until(lambda: len(client.received("$/progress")) == 2)
    (created,) = client.received("window/workDoneProgress/create")
    steps = [(step["token"], step["value"]["kind"]) for step in client.received("$/progress")]
    assert steps == [(created["token"], "begin"), (created["token"], "end")]

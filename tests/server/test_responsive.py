"""The server keeps answering while it works. The order of messages shows it, and no clock."""

import json

import pytest

from benchmarks.generate import generate, write
from tests.support import CARDS, CASES, case

CANCELLED, CONTENT_MODIFIED = -32800, -32801
REFRESH = "source.refreshStale.atlas-lsp"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """An atlas whose analysis takes hundreds of times as long as an answer."""
    return write(tmp_path_factory.mktemp("large"), generate(30_000, declared=False))


def answers(client, name):
    return [one for one in client.seen if one.get("id") == name and "method" not in one]


def answer(client, name):
    client.until(lambda: answers(client, name))
    return answers(client, name)[0]


def test_a_cancelled_request_is_answered_as_cancelled_and_once(serve, large):
    client = serve()
    params = client.at(large / CARDS, '"|by_')
    client.open(large / CARDS, wait=False)
    client.send(
        {"id": "dropped", "method": "textDocument/hover", "params": params},
        {"id": "kept", "method": "textDocument/hover", "params": params},
        {"method": "$/cancelRequest", "params": {"id": "dropped"}},
    )
    assert answer(client, "dropped").get("error", {}).get("code") == CANCELLED
    assert answer(client, "kept")["result"]
    for too_late in "kept", "never sent":
        client.notify("$/cancelRequest", {"id": too_late})
    assert client.request("textDocument/hover", params)
    assert [len(answers(client, name)) for name in ("dropped", "kept", "never sent")] == [1, 1, 0]


def test_a_small_atlas_is_answered_while_a_large_one_is_analysed(atlas, serve, large):
    small, client = atlas() / CASES, serve()
    client.open(small)
    client.open(large / CARDS, wait=False)
    for _ in range(2):  # The first could slip in before the analysis begins.
        assert "induct" in client.hover(small, '"|c"')
    assert [uri for uri in client.published if uri.startswith(large.as_uri())] == []
    client.settle(large / CARDS)


@pytest.mark.parametrize("busy", [False, True], ids=["idle", "during an analysis"])
def test_an_answer_is_for_the_text_that_was_asked_about(atlas, serve, large, busy):
    path, client = (large if busy else atlas()) / CARDS, serve()
    client.open(path, wait=not busy)
    name = json.loads(client.text(path))["strategies"][0]["strategy_id"]
    at = client.text(path).index(f'"{name}"') + 1
    before = client.change_message(path, at, at, "asked_")
    params = client.at(path, '"|asked_')
    request = {"id": "between", "method": "textDocument/prepareRename", "params": params}
    client.send(before, request, client.change_message(path, at, at, "later_"))
    given = answer(client, "between")
    seen = given["error"]["code"] if "error" in given else given["result"]["placeholder"]
    assert seen in (f"asked_{name}", CONTENT_MODIFIED)
    newest = client.request("textDocument/prepareRename", params)
    assert newest["placeholder"] == f"later_asked_{name}"


@pytest.mark.parametrize("file", [CASES, CARDS])
def test_without_resolve_a_whole_atlas_edit_comes_only_when_asked_for(atlas, serve, file):
    folder = atlas(cases=[case(f"c{number}", score=1) for number in range(3)])
    client = serve(folder)
    client.open(folder / file)
    where = client.diagnostics(folder / CASES, bool)[0]["range"]

    def cases_mended(**context):
        """By each action that comes with an edit."""
        params = {"textDocument": {"uri": (folder / file).as_uri()}, "range": where}
        params["context"] = {"diagnostics": []} | context
        actions = client.request("textDocument/codeAction", params) or []
        edits = [
            one["edit"]["changes"][(folder / CASES).as_uri()] for one in actions if "edit" in one
        ]
        text = client.text(folder / CASES)
        return [client.edited(text, own).count('"score": 9') for own in edits]

    assert cases_mended(only=[REFRESH]) == cases_mended(only=["source"]) == [3]
    quick_fixes = [1] if file == CASES else []
    assert cases_mended(only=["quickfix"]) == quick_fixes
    assert cases_mended() == quick_fixes

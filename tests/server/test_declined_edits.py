"""An edit that the editor does not make is not passed off as made."""

from tests.support import CASES, case

APPLY = "workspace/applyEdit"
IMPATIENT = "from atlas_lsp.server import workspace_edits; workspace_edits._PATIENCE_SECONDS = 0.05"


def notices(client):
    return [one["message"] for one in client.received("window/showMessage")]


def offered(atlas, client):
    """Initializes a client. Gives the commands offered on a stale score and a repeated term."""
    path = atlas(cases=[case(score=1, retrieval_query_terms=["x", "x"])]) / CASES
    client.initialize(path.parent, {"workspace": {"applyEdit": True}})
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    params = {"textDocument": {"uri": path.as_uri()}, "range": whole}
    commands = client.request("textDocument/codeAction", params | {"context": {"diagnostics": []}})
    return {one["command"]: one for one in commands}


def test_each_command_says_that_nothing_changed(atlas, launch):
    commands = offered(atlas, client := launch())
    assert set(commands) == {f"atlas-lsp.{name}" for name in ("quickFix", "fixAll", "refreshStale")}
    for applied in True, False:
        client.answers[APPLY] = {"applied": applied}
        for command in commands.values():
            assert client.request("workspace/executeCommand", command) == int(applied)
        client.until(lambda: len(notices(client)) == (0 if applied else 3))  # noqa: B023
    assert all("nothing was changed" in notice for notice in notices(client))


def test_a_failure_that_comes_after_the_command_has_answered_is_told_too(atlas, launch):
    commands = offered(atlas, client := launch(IMPATIENT))
    command = commands["atlas-lsp.refreshStale"]
    client.send({"id": "run", "method": "workspace/executeCommand", "params": command})
    messages = []
    while not messages or messages[-1].get("id") != "run":
        messages.append(client.inbox.get(timeout=60))
    (asked,) = (one for one in messages if one.get("method") == APPLY)
    client.send({"id": asked["id"], "error": {"code": -32603, "message": "Read-only."}})
    client.until(lambda: notices(client))
    assert "nothing was changed" in notices(client)[0] and not client.stderr()

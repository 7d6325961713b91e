"""The server takes values that it does not know, and sends only what the client declared."""

import json

import pytest
from lsprotocol import types

from tests.support import CARDS, CASES, PROBLEMS, case
from tests.support.client import LITERALS, RESOLVING, merged

REFRESH = "source.refreshStale.atlas-lsp"
APPLYING = {"workspace": {"applyEdit": True}}
UNKNOWN_KINDS = {"valueSet": [1, 27, 99]}
UNKNOWN_SYMBOLS = {"symbolKind": UNKNOWN_KINDS, "tagSupport": UNKNOWN_KINDS}
UNKNOWN_MARKUP = ["asciidoc", "markdown"]
FROM_THE_FUTURE = {
    "general": {"positionEncodings": ["utf-7", "utf-8"]},
    "workspace": {
        "symbol": UNKNOWN_SYMBOLS,
        "workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "retry"},
    },
    "textDocument": {
        "documentSymbol": UNKNOWN_SYMBOLS,
        "hover": {"contentFormat": UNKNOWN_MARKUP},
        "signatureHelp": {"signatureInformation": {"documentationFormat": UNKNOWN_MARKUP}},
        "publishDiagnostics": {"tagSupport": UNKNOWN_KINDS},
        "diagnostic": {"tagSupport": UNKNOWN_KINDS},
        "rename": {"prepareSupportDefaultBehavior": 9},
        "foldingRange": {"foldingRangeKind": {"valueSet": ["proof"]}},
        "codeAction": RESOLVING | {"tagSupport": UNKNOWN_KINDS},
        "semanticTokens": {
            "requests": {},
            "tokenTypes": ["tactic"],
            "tokenModifiers": ["classical"],
            "formats": ["absolute"],
        },
        "completion": {
            "completionItemKind": UNKNOWN_KINDS,
            "insertTextMode": 9,
            "completionItem": {
                "documentationFormat": UNKNOWN_MARKUP,
                "tagSupport": UNKNOWN_KINDS,
                "insertTextModeSupport": UNKNOWN_KINDS,
            },
        },
    },
}


def declaring(path, value=True):
    for name in reversed(path.split(".")):
        value = {name: value}
    return value


@pytest.fixture
def stale(atlas):
    return atlas(cases=[case(score=1)]) / CASES


def actions(client, path, **context):
    at = client.at(path, '"score": |1')
    where = {"start": at["position"], "end": at["position"]}
    params = {"textDocument": at["textDocument"], "range": where}
    return client.request(
        "textDocument/codeAction", params | {"context": {"diagnostics": []} | context}
    )


def test_unknown_values_at_the_start_are_ignored(stale, serve):
    client = serve(stale.parent, capabilities=FROM_THE_FUTURE, trace="compact")
    client.notify("$/setTrace", {"value": "compact"})
    assert client.encoding == "utf-8"
    assert (
        client.request("textDocument/hover", client.at(stale, '"|c"'))["contents"]["kind"]
        == "markdown"
    )
    assert client.request("workspace/symbol", {"query": "induct"})


def test_unknown_values_in_requests_are_ignored_and_echoed(stale, serve):
    client = serve(stale.parent, capabilities={"textDocument": {"codeAction": RESOLVING}})
    asked = client.at(stale, '"problem_id": "|') | {"context": {"triggerKind": 9}}
    assert client.request("textDocument/completion", asked)["items"]
    echoed = [client.diagnostics(stale)[0] | {"severity": 0, "tags": [9]}]
    (action,) = actions(client, stale, diagnostics=echoed, triggerKind=9, only=["new", REFRESH])
    action |= {"diagnostics": echoed, "tags": [9]}
    resolved = client.request("codeAction/resolve", action)
    assert resolved.pop("edit") and resolved == action
    foreign = {"title": "t", "kind": "new", "diagnostics": echoed}
    assert client.request("codeAction/resolve", foreign) == foreign


def test_an_unknown_kind_of_change_is_still_a_change(atlas, stale, serve):
    client = serve(stale.parent)
    assert client.diagnostics(stale)
    atlas(cases=[case(score=9)])
    client.changed_on_disk(stale, kind=4)
    client.diagnostics(stale, lambda found: not found)


def everything_sent(client, path):
    """The names of all the fields and methods that a short session brings."""
    client.open(path, wait=False)
    client.request("textDocument/completion", client.at(path, '"|score"'))
    client.request("textDocument/completion", client.at(path, '"score": |1'))
    client.request("textDocument/completion", client.at(path.with_name(PROBLEMS), '"|nat"'))
    client.request("textDocument/rename", client.at(path, '"|c"') | {"newName": "d"})
    actions(client, path)
    command = {"command": "atlas-lsp.refreshStale", "arguments": [path.as_uri()]}
    client.exchange("workspace/executeCommand", command)
    return json.dumps(client.seen[1:])


WITH_LITERALS = declaring("textDocument.codeAction", LITERALS)
OPTIONAL = {
    '"relatedInformation"': declaring("textDocument.publishDiagnostics.relatedInformation"),
    '"labelDetails"': declaring("textDocument.completion.completionItem.labelDetailsSupport"),
    '"preselect"': declaring("textDocument.completion.completionItem.preselectSupport"),
    '"isPreferred"': declaring("textDocument.codeAction.isPreferredSupport"),
    '"data"': declaring("textDocument.codeAction", RESOLVING),
    '"documentChanges"': declaring("workspace.workspaceEdit.documentChanges"),
    '"workspace/applyEdit"': APPLYING,
    '"workspace/configuration"': declaring("workspace.configuration"),
    '"client/registerCapability"': declaring(
        "workspace.didChangeConfiguration.dynamicRegistration"
    ),
}


@pytest.mark.parametrize("name", [None, *OPTIONAL])
def test_a_client_gets_what_it_declared_and_no_more(stale, launch, name):
    client = launch().initialize(stale.parent, merged(WITH_LITERALS, OPTIONAL.get(name, {})))
    sent = everything_sent(client, stale)
    assert [one for one in OPTIONAL if one in sent] == ([name] if name else [])


def test_a_client_that_declares_nothing_gets_no_action_and_a_clear_refusal(stale, launch):
    client = launch().initialize(stale.parent, {})
    assert (
        client.capabilities["codeActionProvider"] is client.capabilities["renameProvider"] is True
    )
    assert actions(client, stale) == []
    command = {"command": "atlas-lsp.refreshStale", "arguments": [stale.as_uri()]}
    assert (
        "takes no edits" in client.exchange("workspace/executeCommand", command)["error"]["message"]
    )


def test_without_apply_edit_an_action_has_its_edit_or_is_left_out(atlas, stale, launch):
    client = launch().initialize(stale.parent, WITH_LITERALS)
    assert [(one["kind"], "edit" in one) for one in actions(client, stale)] == [
        ("quickfix", True),
        (REFRESH, True),
    ]
    atlas(cases=[case(f"c{number}", score=1) for number in range(60)])
    assert [one["kind"] for one in actions(client, stale)] == ["quickfix"]
    assert "edit" in actions(client, stale, only=[REFRESH])[0]


def test_without_literals_each_action_is_a_command_that_works(stale, launch):
    client = launch().initialize(stale.parent, APPLYING)
    commands = actions(client, stale)
    assert [set(one) for one in commands] == [{"title", "command", "arguments"}] * 2
    for command in commands:
        assert command["command"] in client.capabilities["executeCommandProvider"]["commands"]
        assert client.request("workspace/executeCommand", command) == 1
    text = client.text(stale)
    edits = [
        one["edit"]["changes"][stale.as_uri()] for one in client.received("workspace/applyEdit")
    ]
    assert [client.edited(text, own) for own in edits] == [text.replace(": 1", ": 9")] * 2


def test_a_quick_fix_command_edits_no_other_text_than_it_was_offered_for(stale, launch):
    client = launch().initialize(stale.parent, APPLYING)
    (command,) = actions(client, stale, only=["quickfix"])
    stale.write_text("\n" + stale.read_text())
    assert client.exchange("workspace/executeCommand", command)["error"]["code"] == -32801
    for numbers, code in ([], -32602), (["a", 1, 2], -32602), ([-5, 10**9, 0], -32801):
        command["arguments"][1:] = numbers
        assert client.exchange("workspace/executeCommand", command)["error"]["code"] == code
    assert client.received("workspace/applyEdit") == []


@pytest.mark.parametrize("declared", ["textDocument.documentSymbol", "workspace.symbol"])
def test_a_later_kind_of_symbol_goes_only_where_it_was_declared(stale, launch, declared):
    able = declaring(f"{declared}.symbolKind.valueSet", [*range(1, 27)])
    client = launch().initialize(stale.parent, able)
    document = {"textDocument": {"uri": stale.with_name(PROBLEMS).as_uri()}}
    found = {
        "textDocument.documentSymbol": client.request("textDocument/documentSymbol", document),
        "workspace.symbol": client.request("workspace/symbol", {"query": ""}),
    }
    last_of_old = types.SymbolKind.Array
    assert [name for name in found if any(one["kind"] > last_of_old for one in found[name])] == [
        declared
    ]


def test_a_hover_has_the_format_that_the_client_prefers(stale, serve):
    client = serve(
        capabilities=declaring("textDocument.hover.contentFormat", ["plaintext", "markdown"])
    )
    assert (
        client.request("textDocument/hover", client.at(stale, '"|c"'))["contents"]["kind"]
        == "plaintext"
    )


def test_settings_are_asked_for_at_the_start_and_after_each_change(stale, launch):
    client = launch()
    able = {"configuration": True, "didChangeConfiguration": {"dynamicRegistration": True}}
    cards = {"textDocument": {"uri": stale.with_name(CARDS).as_uri()}}

    def has_lenses_after(answer, settings=None):
        client.answers["workspace/configuration"] = answer
        if client.seen:
            client.notify("workspace/didChangeConfiguration", {"settings": settings})
        else:
            client.initialize(stale.parent, {"workspace": able})
        asked = client.receive(lambda message: message.get("method") == "workspace/configuration")
        assert asked["params"] == {"items": [{"section": "atlasLsp"}]}
        return bool(client.request("textDocument/codeLens", cards))

    assert not has_lenses_after([{"codeLens": False}])
    assert has_lenses_after([{}])
    assert not has_lenses_after([None], {"atlasLsp": {"codeLens": False}})
    for nonsense in None, [], 7, [[1]], [{"codeLens": "yes"}]:
        assert not has_lenses_after(nonsense)
    assert has_lenses_after([{"codeLens": True}])
    (registered,) = client.received("client/registerCapability")
    assert registered["registrations"][0]["method"] == "workspace/didChangeConfiguration"

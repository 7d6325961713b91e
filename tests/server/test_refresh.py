"""A refresh says what it changed, and what it could not check."""

import json

import pytest

from tests.support import CARDS, CASES, PROBLEMS, atlas_texts, card, case, problem
from tests.support.client import RESOLVING

WARNING = 2
REFRESH = "source.refreshStale.atlas-lsp"
TWO = [case("a", score=1), case("b", score=1)]
TEXTS = atlas_texts(cases=TWO)
HALF_BROKEN = TEXTS[CASES].replace('"b",', '"b"')
SUM = {"tag_id": "sum", "when": {"contains": "∑"}}
STATED = problem(tags=["sum"], formal_statement="(n : ℕ) : ∑ i in range n, i = 0")


def unread(name):
    return f"{name} cannot be read in full, so more may be stale."


def shown(client):
    return [(one["type"], one["message"]) for one in client.received("window/showMessage")]


def refresh(client, folder, name="refreshStale"):
    command = {"command": f"atlas-lsp.{name}", "arguments": [(folder / CARDS).as_uri()]}
    return client.request("workspace/executeCommand", command)


CASES_HELD, TAGS_HELD = (
    "2 cases could not be checked.",
    "The tags of 1 problem could not be checked.",
)
HELD_BACK = [
    ({"cards": TEXTS[CARDS].replace('"parity",', '"parity"')}, 0, f"{CASES_HELD} {unread(CARDS)}"),
    ({"cards": [card("a", ["nat"]) | {"negative_triggers": 1}]}, 0, CASES_HELD),
    ({"problems": b"\xff"}, 0, f"{CASES_HELD} {unread(PROBLEMS)}"),
    ({"problems": [problem("other")]}, 0, CASES_HELD),
    ({"cases": HALF_BROKEN}, 1, f"1 case could not be checked. {unread(CASES)}"),
    ({"cases": ""}, 0, unread(CASES)),
    ({"cases": [case(score=[1])]}, 0, "1 case could not be checked."),
    (
        {"problems": [STATED | {"formal_statement": "(n : ℕ"}], "tag_rules": {"tags": [SUM]}},
        2,
        TAGS_HELD,
    ),
    ({"problems": [STATED | {"formal_statement": 7}], "tag_rules": {"tags": [SUM]}}, 2, TAGS_HELD),
    ({"problems": [STATED], "tag_rules": {"tags": [SUM | {"when": {"tag": "sum"}}]}}, 2, TAGS_HELD),
    ({"problems": [STATED], "tag_rules": "{"}, 2, f"{TAGS_HELD} {unread('tag_rules.json')}"),
]


@pytest.mark.parametrize(("parts", "fixes", "message"), HELD_BACK)
def test_the_command_says_what_was_held_back(atlas, serve, parts, fixes, message):
    folder = atlas(**{"cases": TWO} | parts)
    client = serve(folder)
    plan = refresh(client, folder, "planRefresh")
    assert (sum(file["values"] for file in plan["files"]), plan["rest"]) == (fixes, message)
    assert (refresh(client, folder), shown(client)) == (fixes, [(WARNING, message)])


def test_a_missing_file_is_not_taken_for_an_empty_one(atlas, serve):
    folder = atlas()
    (folder / CASES).unlink()
    client = serve(folder)
    assert (refresh(client, folder), shown(client)) == (0, [(WARNING, unread(CASES))])


def test_a_stale_value_that_is_left_is_counted(atlas, serve, tmp_path):
    (tmp_path / "atlas-lsp.toml").write_text('policy = "tokens.json"')
    policy = {"classes": [{"terms": [{"token": "induct"}]}]}
    (tmp_path / "tokens.json").write_text(json.dumps(policy))
    folder = atlas(cases=[case(selected_strategy_id="parity", score=9)])
    client = serve(folder)
    assert refresh(client, folder) == 0
    assert shown(client) == [(WARNING, "1 stale value could not be refreshed.")]


def test_where_nothing_is_stale_there_is_nothing_to_say(atlas, serve):
    folder = atlas(problems=[STATED, problem("hand-set")], tag_rules={"tags": [SUM]})
    client = serve(folder)
    plan = refresh(client, folder, "planRefresh")
    assert (plan["files"], plan["rest"], refresh(client, folder), shown(client)) == ([], "", 0, [])


def test_a_plan_counts_the_values_of_each_file_and_leaves_the_edit_to_the_client(atlas, serve):
    untagged = STATED | {"feature_tags": []}
    folder = atlas(problems=[untagged], cases=TWO, tag_rules={"tags": [SUM]})
    client = serve(folder)
    plan = refresh(client, folder, "planRefresh")
    values = {(folder / PROBLEMS).as_uri(): 1, (folder / CASES).as_uri(): 2}
    assert {file["uri"]: file["values"] for file in plan["files"]} == values
    assert plan["edit"]["changes"].keys() == values.keys()
    assert not client.received("workspace/applyEdit")


def test_a_plan_names_the_open_files_that_its_values_follow_from(atlas, serve):
    folder = atlas(cases=[case(score=9)])
    client = serve(folder)
    client.open(folder / PROBLEMS)
    client.replace(folder / PROBLEMS, '"sum"', '"other"')
    plan = refresh(client, folder, "planRefresh")
    assert [file["uri"] for file in plan["files"]] == [(folder / CASES).as_uri()]
    assert plan["buffers"] == [{"uri": (folder / PROBLEMS).as_uri()}]


@pytest.mark.parametrize("resolving", [{}, RESOLVING], ids=["at once", "resolved"])
@pytest.mark.parametrize("text", [HALF_BROKEN, ""], ids=["some stale", "none stale"])
def test_the_action_says_it_too_but_not_at_each_move_of_the_cursor(atlas, serve, resolving, text):
    folder = atlas(cases=text)
    client = serve(folder, capabilities={"textDocument": {"codeAction": resolving}})

    def ask(*only):
        at = client.at(folder / CARDS, "|{")
        params = at | {"range": dict.fromkeys(["start", "end"], at["position"])}
        context = {"diagnostics": [], "only": only}
        return client.request("textDocument/codeAction", params | {"context": context})

    assert len(ask()) == len(ask("source")) == bool(text) and shown(client) == []
    for action in ask(REFRESH):
        assert "edit" in client.request("codeAction/resolve", action)
    ((kind, message),) = shown(client)
    assert kind == WARNING and unread(CASES) in message

"""An editor is shown what `suggest` proposes, and gets the chosen edits as one."""

import dataclasses
import json

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, PROBLEMS, copy_atlas
from tests.support.lean import bytes_in
from tests.support.planted_rule import NAMES, RULES, TABLE, planted

EDITING = {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}
CREATING = EDITING | {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}


def by_operator(statement):
    return NAMES[("++" in statement) + 2 * ("*" in statement)]


@pytest.fixture
def start(tmp_path, serve):
    def started(workspace=EDITING, setting=f'attempts = "{TABLE}"', **how):
        planted(tmp_path, **{"size": 150, "solver": by_operator} | how)
        atlas_lsp.declare(tmp_path)
        (tmp_path / "atlas-lsp.toml").write_text(setting)
        client = serve(tmp_path, capabilities={"workspace": workspace})

        def run(name, *arguments):
            uri = (tmp_path / CARDS).as_uri()
            command = {"command": f"atlas-lsp.{name}", "arguments": [uri, *arguments]}
            response = client.exchange("workspace/executeCommand", command)
            return response["error"]["message"] if "error" in response else response["result"]

        return client, run

    return started


def write(client, folder):
    (params,) = client.received("workspace/applyEdit")
    for change in params["edit"]["documentChanges"]:
        if change.get("kind") == "create":
            (folder / change["uri"].rpartition("/")[2]).touch()
            continue
        path = folder / change["textDocument"]["uri"].rpartition("/")[2]
        path.write_text(client.edited(path.read_text("utf-8"), change["edits"]), "utf-8")


@pytest.mark.parametrize("rules", [(), None], ids=["with rules", "with no file of rules"])
def test_the_commands_do_what_the_library_does(tmp_path, tmp_path_factory, start, rules):
    client, run = start(CREATING, rules=rules)
    twin, found = copy_atlas(tmp_path, tmp_path_factory.mktemp("twin")), run("suggestChanges")
    result = dataclasses.asdict(atlas_lsp.suggest(twin, attempts=twin / TABLE, apply=True))
    assert found == json.loads(json.dumps(result | {"applied": False, "proposal": 1}))
    assert run("applySuggestions", 1, list(range(len(found["edits"])))) is True
    write(client, tmp_path)
    assert bytes_in(tmp_path) == bytes_in(twin)


def test_only_the_chosen_edits_are_made(tmp_path, start):
    client, run = start()
    first, second = run("suggestChanges")["edits"]
    run("applySuggestions", 1, [1])
    write(client, tmp_path)
    for name in CARDS, RULES, PROBLEMS:
        text = (tmp_path / name).read_text("utf-8")
        assert second["tag"] in text and first["tag"] not in text
    assert second["strategy_id"] in (tmp_path / CASES).read_text("utf-8")
    assert atlas_lsp.check(tmp_path, strict=True).status == "pass"


def test_a_proposal_for_other_cards_is_refused(tmp_path, start):
    client, run = start()
    run("suggestChanges")
    for chosen in [], [2], "0", None, [[0]]:
        assert "must list" in run("applySuggestions", 1, chosen)
    assert "Suggest again" in run("applySuggestions", 2, [0])
    client.open(tmp_path / CARDS, wait=False)
    client.replace(tmp_path / CARDS, '"simp"', '"simple"')
    assert "Suggest again" in run("planSuggestions", 1, [0])
    assert not client.received("workspace/applyEdit")


def test_a_refusal_says_why(tmp_path, start):
    _, run = start(held_out=10)
    atlas_lsp.seal(tmp_path)
    assert run("applySuggestions", run("suggestChanges")["proposal"], [0]).startswith(
        "Nothing was changed, as the edits would break the seal"
    )


def test_an_editor_that_creates_no_files_is_told_so(start):
    _, run = start(rules=None)
    assert "cannot create" in run("applySuggestions", run("suggestChanges")["proposal"], [0])


@pytest.mark.parametrize(
    ("setting", "words"), [("", "atlas-lsp.toml"), ('attempts = "no.csv"', "no.csv cannot be read")]
)
def test_a_missing_table_is_named(start, setting, words):
    assert words in start(setting=setting)[1]("suggestChanges")


def test_a_search_holds_up_nothing_and_can_be_cancelled(tmp_path, start):
    client, run = start(size=1500, noise=0.3)
    command = {"command": "atlas-lsp.suggestChanges", "arguments": [(tmp_path / CARDS).as_uri()]}
    client.send({"id": "search", "method": "workspace/executeCommand", "params": command})
    assert run("board")["cases"]
    client.notify("$/cancelRequest", {"id": "search"})
    assert client.receive(lambda one: one.get("id") == "search")["error"]["code"] == -32800

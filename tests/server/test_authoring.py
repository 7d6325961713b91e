import json
import re

import pytest

import atlas_lsp
from tests.support import (
    CARDS,
    CASES,
    FIXTURES,
    PROBLEMS,
    SHARED,
    TOKEN,
    card,
    case,
    copy_atlas,
    needs_shared,
    problem,
    summary,
)
from tests.support.bundle import MANIFEST, copies, write_bundle
from tests.support.client import RESOLVING

HEAD = '{"cases": [{"case_id": "😀", "problem_id": "p"'
COMPLETIONS = [
    (CASES, HEAD + ', "|}]}', "score", {"score": 9}),
    (CASES, HEAD + ', "sc|"}]}', "score", {"score": 9}),
    (CASES, HEAD + ', "sc|e": 1}]}', "score", {"score": 1}),
    (CASES, HEAD + "\n pre|\n}]}", "pre_oracle", {"pre_oracle": True}),
    (CASES, HEAD + ',\n|\n"score": 9}]}', "classifier", {"classifier": "matched_strategy"}),
    (CASES, HEAD + ', "score": |}]}', "9", {"score": 9}),
    (CASES, HEAD + ', "expected_classifier": "|"}]}', "matched_strategy", {}),
    (CASES, HEAD + ', "candidate_strategy_ids": ["in|], "score": 9}]}', "induct", {"score": 9}),
    (
        CASES,
        HEAD + ',\n"candidate_strategy_ids": ["parity", "|\n}]}',
        "induct",
        {"candidate_strategy_ids": ["parity", "induct"]},
    ),
    (CASES, HEAD + ', "candidate_strategy_ids": ["parity"|]}]}', "induct", {}),
    (CASES, HEAD + ', "retrieval_query_terms": ["|"]}]}', "modulo", {}),
    (CASES, '{"cases": [{\n"problem_id": "|\n"case_id": "c"}]}', "p", {"problem_id": "p"}),
    (CASES, '{"cases": [{"case_id": "c", "problem_id": "|', "p", {"problem_id": "p"}),
    (CASES, '{"cases": [|]}', "new case", {"case_id": ""}),
    (CASES, HEAD + "}\n|]}", "new case", {}),
    (CASES, '{"cases": [\n|\n{"case_id": "a", "problem_id": "p"}]}', "new case", {"case_id": ""}),
    (CASES, '{"an|\n"cases": [{}]}', "anti_claim", {}),
    (
        PROBLEMS,
        '{"problems": [{"problem_id": "p", "feature_tags": ["e|]}]}',
        "even",
        {"feature_tags": ["even"]},
    ),
    (CARDS, '{"strategies": [ca|]}', "new card", {"negative_triggers": []}),
]


def completions(client, path, marked):
    client.open(path, marked.replace("|", ""))
    return client.request("textDocument/completion", client.at(path, marked))["items"]


def accept(client, path, item):
    edit = dict(item["textEdit"])
    if item.get("insertTextFormat") == 2:
        edit["newText"] = re.sub(r"\\(.)|\$\d+", r"\1", edit["newText"])
    return client.edited(client.text(path), [edit, *item.get("additionalTextEdits", [])])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_every_completion_leaves_valid_json(atlas, serve, encoding):
    snippets = {"completion": {"completionItem": {"snippetSupport": encoding == "utf-16"}}}
    folder, client = atlas(), serve(None, encoding, {"textDocument": snippets})
    for file, marked, label, fields in COMPLETIONS:
        items = completions(client, folder / file, marked)
        results = {item["label"]: json.loads(accept(client, folder / file, item)) for item in items}
        (records,) = (value for value in results[label].values() if isinstance(value, list))
        assert fields.items() <= records[0].items(), marked
        client.close(folder / file)


def test_completions_are_ranked_and_leave_out_what_is_there(atlas, serve):
    cards = [card("low", ["x"], ["nat"]), card(TOKEN, ["nat"]), card("high", ["nat", "sum"])]
    folder, client = atlas(cards), serve()
    items = completions(client, folder / CASES, HEAD + ', "candidate_strategy_ids": ["|')
    ranked = sorted(items, key=lambda item: item["sortText"])
    assert [(i["label"], i["detail"]) for i in ranked] == [("high", "score 8"), ("low", "score -3")]
    keys = {
        item["label"] for item in completions(client, folder / CASES, HEAD + ', "|", "score": 1}]}')
    }
    assert "classifier" in keys and not {"case_id", "score"} & keys
    tags = completions(client, folder / PROBLEMS, '{"problems": [{"feature_tags": ["|')
    assert {item["label"]: item["detail"] for item in tags}["sum"] == "triggers high"
    (whole,) = completions(client, folder / CASES, "|")
    assert json.loads(accept(client, folder / CASES, whole)) == {"cases": []}


def test_a_new_problem_has_a_statement_once_the_atlas_has_rules(atlas, serve):
    client = serve()
    for rules, keys in ({}, []), ({"tag_rules": {"tags": []}}, ["formal_statement"]):
        path = atlas(**rules) / PROBLEMS
        (item,) = completions(client, path, '{"problems": [|]}')
        (record,) = json.loads(accept(client, path, item))["problems"]
        assert list(record) == ["problem_id", *keys, "feature_tags"]
        client.close(path)


PRESELECTING = {"textDocument": {"completion": {"completionItem": {"preselectSupport": True}}}}


def test_the_winner_comes_first_and_is_preselected_unless_held_out(atlas, serve):
    cards = [card("zero", ["x"]), card("low", ["nat"]), card("high", ["nat", "sum"])]
    problems = [problem(), problem("hidden", split="test"), problem("missed", tags=["y"])]
    folder = atlas(cards, {"held_out_splits": ["test"], "problems": problems})
    client = serve(capabilities=PRESELECTING)
    only_low = '"candidate_strategy_ids": ["low", "zero"], '
    for problem_id, rest, winner in [
        ("p", '"selected_strategy_id": "|"', "high"),
        ("p", '"expected_strategy_id": |', "high"),
        ("p", '"score": |', "8"),
        ("p", only_low + '"selected_strategy_id": "|"', "low"),
        ("p", only_low + '"expected_strategy_id": "|"', "low"),
        ("p", '"candidate_strategy_ids": ["low", "|"]', "high"),
        ("p", '"candidate_strategy_ids": ["high", "|"]', None),
        ("p", '"candidate_scores": [{}, {"strategy_id": "|"}]', "low"),
        ("missed", '"expected_strategy_id": "|"', "unknown"),
        ("missed", '"candidate_strategy_ids": ["|"]', None),
        ("hidden", '"selected_strategy_id": "|"', None),
        ("hidden", '"expected_strategy_id": "|"', None),
        ("hidden", '"candidate_strategy_ids": ["|"]', None),
    ]:
        marked = f'{{"cases": [{{"problem_id": "{problem_id}", {rest}}}]}}'
        first, *others = completions(client, folder / CASES, marked)
        assert (first["label"] if first.get("preselect") else None) == winner, marked
        assert not any("preselect" in item for item in others), marked
        client.close(folder / CASES)


def test_among_many_ids_what_is_typed_narrows_the_list(atlas, serve):
    folder = atlas(problems=[problem(f"p{i}") for i in range(900)])
    items = completions(serve(), folder / CASES, '{"cases": [{"problem_id": "p89|')
    assert [item["label"] for item in items] == ["p89", *(f"p89{i}" for i in range(10))]


def located(client, folder, locations):
    paths = [folder / one["uri"].rpartition("/")[2] for one in locations]
    return [
        (p.name, client.covered(p, one["range"])) for p, one in zip(paths, locations, strict=True)
    ]


def test_navigation_in_a_half_typed_file(atlas, serve):
    folder, client = atlas(), serve(encoding="utf-8")
    client.open(folder / CASES, HEAD + ', "candidate_strategy_ids": ["parity", "')

    def ask(method, file, marked, **more):
        return client.request(f"textDocument/{method}", client.at(folder / file, marked) | more)

    assert located(client, folder, ask("definition", CASES, '"|p"')) == [(PROBLEMS, '"p"')]
    assert located(client, folder, ask("definition", CASES, "pa|rity")) == [(CARDS, '"parity"')]
    uses = ask("references", CARDS, "pa|rity", context={"includeDeclaration": False})
    assert located(client, folder, uses) == [(CASES, '"parity"')]
    uses = ask("references", PROBLEMS, '"|nat', context={"includeDeclaration": True})
    assert [file for file, _ in located(client, folder, uses)] == [PROBLEMS, CARDS, CARDS]
    assert len(ask("documentHighlight", CARDS, '"|nat')) == 2


def test_symbols_hints_and_lenses_follow_siblings_and_settings(atlas, serve):
    folder = atlas(cases=[case(candidate_strategy_ids=["parity", "induct"])])
    refreshing = {name: {"refreshSupport": True} for name in ("inlayHint", "codeLens")}
    nested = {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}
    client = serve(folder, capabilities={"workspace": refreshing, "textDocument": nested})
    everywhere = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}

    def ask(method, file, **more):
        document = {"textDocument": {"uri": (folder / file).as_uri()}}
        return client.request(f"textDocument/{method}", document | more)

    def shown():
        hints = [hint["label"] for hint in ask("inlayHint", CASES, range=everywhere)]
        return hints + [lens["command"]["title"] for lens in ask("codeLens", CARDS)]

    assert [(s["name"], s["detail"]) for s in ask("documentSymbol", CASES)] == [("c", "induct 9")]
    assert [s["name"] for s in client.request("workspace/symbol", {"query": "PAR"})] == ["parity"]
    assert shown() == ["→ induct 9", "4", "9", "wins 1 case", "wins 0 cases"]
    client.open(folder / PROBLEMS)
    client.replace(folder / PROBLEMS, '"sum"', '"even"')
    assert shown() == ["→ parity 8", "8", "5", "wins 0 cases", "wins 1 case"]
    assert client.received("workspace/inlayHint/refresh") and client.received(
        "workspace/codeLens/refresh"
    )
    off = {"atlasLsp": {"inlayHints": False, "codeLens": False}}
    client.notify("workspace/didChangeConfiguration", {"settings": off})
    assert shown() == []


def save(client, folder, edit):
    for uri, edits in edit["changes"].items():
        path = folder / uri.rpartition("/")[2]
        path.write_bytes(client.edited(client.text(path), edits).encode())


def rename(client, path, marked, name):
    return client.exchange("textDocument/rename", client.at(path, marked) | {"newName": name})


@pytest.mark.parametrize(
    ("source", "file", "old"),
    [
        (FIXTURES / "clean", CASES, "induction"),
        (FIXTURES / "clean", CASES, "gauss_sum"),
        (FIXTURES / "clean", CASES, "open_am_gm"),
        (FIXTURES / "clean", PROBLEMS, "divisibility"),
        pytest.param(SHARED / "real/atlas-v2", CARDS, "iff_split", marks=needs_shared),
    ],
)
def test_a_rename_changes_no_score(tmp_path, serve, source, file, old):
    def scores():
        return sorted(one.score for one in atlas_lsp.score(tmp_path).scored_cases)

    client, before = serve(copy_atlas(source, tmp_path)), scores()
    client.open(tmp_path / file)
    save(client, tmp_path, rename(client, tmp_path / file, f'"|{old}"', 'l\'é "q"')["result"])
    assert '"l\'é \\"q\\""' in (tmp_path / file).read_text(encoding="utf-8")
    assert (summary(tmp_path, ("error", "warning")), scores()) == ([], before)


def test_a_rename_drops_white_space_around_the_name(atlas, serve):
    folder = atlas()
    edit = rename(serve(folder), folder / CARDS, '"|induct', "\t by steps \u00a0")["result"]
    assert [one["newText"] for one in edit["changes"][(folder / CARDS).as_uri()]] == ['"by steps"']


def test_a_rename_reaches_fixtures_and_never_copies(tmp_path, serve):
    client = serve(write_bundle(tmp_path))
    changed = rename(client, tmp_path / CARDS, '"|induct', "new")["result"]["changes"]
    assert {uri.rpartition("/")[2] for uri in changed} == {CARDS, "unknown_strategy_id.json"}
    for name, reason in [
        ("parity", "taken"),
        ("nobody", "taken"),
        (" ", "empty"),
        ("unknown", "miss"),
        ("parity ", "taken"),
        (" unknown", "miss"),
    ]:
        assert reason in rename(client, tmp_path / CARDS, '"|induct', name)["error"]["message"]
    client.open(tmp_path / CASES, HEAD + ', "candidate_strategy_ids": "induct"}]}')
    assert "wrong type" in rename(client, tmp_path / CARDS, '"|induct', "new")["error"]["message"]
    client.open(tmp_path / CASES, HEAD)
    assert "is broken" in rename(client, tmp_path / CARDS, '"|induct', "new")["error"]["message"]


def actions(client, path, where, **context):
    params = {"textDocument": {"uri": path.as_uri()}, "range": where}
    return client.request(
        "textDocument/codeAction", params | {"context": {"diagnostics": []} | context}
    )


@pytest.mark.parametrize(
    ("parts", "file"),
    [
        ({"cases": [case(score=1)]}, CASES),
        ({"cases": [case(candidate_scores=[{"strategy_id": "parity", "score": 4}])]}, CASES),
        ({"cases": [case(selected_strategy_id="induct")]}, CASES),
        ({"cases": [case(expected_score=1)]}, CASES),
        ({"cases": [case(Score=9)]}, CASES),
        ({"cases": [case(candidate_strategy_ids=["indcut", "parity"])]}, CASES),
        ({"cases": [case(problem_id="P")]}, CASES),
        ({"cases": [{"proof_body": {"a": 1}} | case()]}, CASES),
        ({"cases": HEAD + ",}]}"}, CASES),
        ({"problems": [problem(tags=["nat", "nat", "sum"])]}, PROBLEMS),
        ({"problems": [problem(tags=["nat", "Even"])]}, PROBLEMS),
        ({"cards": {"known_strategy_ids": [], "strategies": [card("a", ["nat"])]}}, CARDS),
    ],
)
def test_a_quick_fix_clears_its_finding(atlas, serve, parts, file):
    folder = atlas(**parts)
    client = serve(folder)
    where = client.diagnostics(folder / file, severity=None)[0]["range"]
    (action,) = actions(client, folder / file, where, only=["quickfix"])
    save(client, folder, action["edit"])
    assert summary(folder, ("error", "warning")) == []


def test_added_card_keys_keep_the_finding_and_a_manifest_row_is_refreshed(tmp_path, serve):
    bare = {"strategy_id": "bare", "trigger_features": ["x"]}
    write_bundle(tmp_path, copies(), cards=[card("induct", ["nat"], expansion=["range"]), bare])
    (tmp_path / "copied/tool.py").write_text("changed")
    client = serve(tmp_path)
    for path in tmp_path / CARDS, tmp_path / MANIFEST:
        (action,) = actions(client, path, client.diagnostics(path)[0]["range"])
        save(client, tmp_path, action["edit"])
    assert summary(tmp_path) == [("RICH_CARD_FIELDS_REQUIRED", "/strategies/1")]
    assert '\n      "proof_plan_template": ""\n' in (tmp_path / CARDS).read_text()


def test_fix_all_is_safe_and_refreshing_is_separate(atlas, serve):
    text = HEAD + ', "score": 1, "expected_score": 1, "retrieval_query_terms": ["z", "z",],}]}'
    path = atlas(cases=text) / CASES
    resolving = {"codeAction": RESOLVING}
    client = serve(path.parent, capabilities={"textDocument": resolving})
    where = client.diagnostics(path)[0]["range"]
    (fix_all,) = actions(client, path, where, only=["source.fixAll"])
    save(client, path.parent, client.request("codeAction/resolve", fix_all)["edit"])
    assert path.read_text().endswith(
        '"score": 1, "expected_score": 1, "retrieval_query_terms": ["z"]}]}'
    )
    client.changed_on_disk(path)
    command = {"command": "atlas-lsp.refreshStale", "arguments": [path.as_uri()]}
    assert client.request("workspace/executeCommand", command) == 1
    save(client, path.parent, client.received("workspace/applyEdit")[0]["edit"])
    assert '"score": 9, "expected_score": 1' in path.read_text()

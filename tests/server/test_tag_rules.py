"""Writing tag rules and statements in an editor."""

import json

import pytest

from tests.server.test_authoring import accept, completions, save
from tests.support import CARDS, CASES, PROBLEMS, case, problem, summary
from tests.support.lean import RULES, SUM, rule, usual_rules, write_lean_atlas


@pytest.fixture
def client(serve, tmp_path):
    return serve(write_lean_atlas(tmp_path))


def lenses(client, path):
    found = client.request("textDocument/codeLens", {"textDocument": {"uri": path.as_uri()}})
    return [lens["command"]["title"] for lens in found]


def stale(diagnostics):
    return [one["code"] for one in diagnostics] == ["ATLAS_TAGS_STALE"]


def test_a_rule_is_edited_a_problem_goes_stale_and_one_refresh_mends_all(client, tmp_path):
    rules = tmp_path / RULES
    client.open(rules)
    assert lenses(client, rules)[1] == "holds for 1 problem · all in step"
    client.replace(rules, r"\u2211 _", r"\u220f _")
    client.diagnostics(tmp_path / PROBLEMS, stale)
    assert lenses(client, rules)[1::3] == [
        "holds for 0 problems · 1 out of step · 1 selection would flip",
        "hand-set on 0 problems",
    ]
    command = {"command": "atlas-lsp.refreshStale", "arguments": [rules.as_uri()]}
    client.request("workspace/executeCommand", command)
    client.until(lambda: client.received("workspace/applyEdit"))
    (asked,) = client.received("workspace/applyEdit")
    save(client, tmp_path, asked["edit"])
    rules.write_text(client.text(rules))
    assert summary(tmp_path) == []
    assert json.loads((tmp_path / CASES).read_bytes())["cases"][0] == case(
        selected_strategy_id="parity", score=4
    )


def test_editing_a_statement_updates_its_findings(client, tmp_path):
    client.open(path := tmp_path / PROBLEMS)
    client.replace(path, "Even", "Odd")
    assert stale(client.diagnostics(path))
    client.replace(path, "Odd", "Nat.Even")
    assert client.diagnostics(path) == []


def test_hovers_say_where_each_piece_of_evidence_comes_from(serve, tmp_path):
    problems = [problem("p", ["nat", "sum", "olympiad"], ["range", "modulo"], formal_statement=SUM)]
    client = serve(write_lean_atlas(tmp_path, problems=problems, cases=[case()]))
    derived = client.hover(tmp_path / PROBLEMS, '"s|um"')
    assert "A finite sum" in derived and "`∑ i ∈`" in derived and '"contains"' in derived
    assert "hand-set" in client.hover(tmp_path / PROBLEMS, '"oly|mpiad"')
    on_case = client.hover(tmp_path / CASES, '"case|_id"')
    assert f"```lean\n{SUM}\n```" in on_case
    assert "`olympiad` (hand-set)" in on_case and "`nat` (hand-set)" not in on_case
    on_rule = client.hover(tmp_path / RULES, '"s|um"')
    assert all(part in on_rule for part in ("holds for 1 problem", "`p`", "`induct`"))


def test_a_statement_cannot_close_its_block_of_code(serve, tmp_path):
    problems = [problem("p", [], [], formal_statement=': s = "\n```\n[x](y)"')]
    client = serve(write_lean_atlas(tmp_path, problems=problems, cases=[case()]))
    assert "````lean\n" in client.hover(tmp_path / CASES, '"case|_id"')


@pytest.mark.parametrize(
    ("rest", "label", "expected"),
    [
        ('"when": {"|"}', "goal_is", None),
        ('"when": {"not": {"tag": "|"}}', "nat", {"not": {"tag": "nat"}}),
        ('"when": {"contains": "x", "in": "|"}', "goal", {"contains": "x", "in": "goal"}),
        ('"when": {"all": [{"tag": ["|"]}]}', "nat", {"all": [{"tag": ["nat"]}]}),
    ],
)
def test_conditions_and_tags_are_completed(client, tmp_path, rest, label, expected):
    text = '{"tags": [{"tag_id": "nat", "when": {"contains": "x"}}, {"tag_id": "t", %s}]}'
    items = completions(client, tmp_path / RULES, text % rest)
    (item,) = [one for one in items if one["label"] == label]
    when = json.loads(accept(client, tmp_path / RULES, item))["tags"][1]["when"]
    assert when == expected if expected else list(when) == [label]


def test_a_card_is_offered_a_tag_that_only_the_rules_have(client, tmp_path):
    items = completions(client, tmp_path / CARDS, '{"strategies": [{"trigger_features": ["|"]}]}')
    assert {"real", "olympiad"} <= {item["label"] for item in items}


def test_definition_goes_from_a_tag_to_its_rule(client, tmp_path):
    (place,) = client.request("textDocument/definition", client.at(tmp_path / CARDS, '"ev|en"'))
    assert place["uri"] == (tmp_path / RULES).as_uri()
    assert client.covered(tmp_path / RULES, place["range"]).strip('"') == "even"


def test_rename_reaches_rules_and_the_conditions_that_name_them(client, tmp_path):
    path = tmp_path / RULES
    reader = '{"tag_id": "x", "when": {"not": {"any": [{"tag": "nat"}, {"tag": ["nat"]}]}}},'
    path.write_text(path.read_text().replace('"tags": [', f'"tags": [{reader}'))
    asked = client.at(tmp_path / PROBLEMS, '"n|at"') | {"newName": "natural"}
    save(client, tmp_path, client.request("textDocument/rename", asked))
    assert path.read_text().count('"natural"') == 3 and summary(tmp_path) == []


def test_a_tag_outside_the_vocabulary_can_be_corrected_or_added_as_hand_set(client, tmp_path):
    client.open(path := tmp_path / CARDS)
    client.replace(path, '"olympiad"', '"olympiads"')
    (found,) = client.diagnostics(path, bool)
    asked = {"textDocument": {"uri": path.as_uri()}, "range": found["range"]}
    context = {"context": {"diagnostics": [found], "only": ["quickfix"]}}
    correct, add = client.request("textDocument/codeAction", asked | context)
    assert correct["title"] == 'Change to "olympiad"' and "hand-set" in add["title"]
    save(client, tmp_path, add["edit"])
    path.write_text(client.text(path))
    assert summary(tmp_path) == []
    assert json.loads((tmp_path / RULES).read_bytes())["tags"][-1]["tag_id"] == "olympiads"


def test_the_hover_of_a_tag_that_a_not_decides_gives_the_whole_reason(serve, tmp_path):
    reasons = [
        (
            {"all": [{"tag": "nat"}, {"not": {"tag": "real"}}]},
            "It holds here: the binders have `ℕ`; the tag `real` does not hold "
            "(the statement has no `ℝ`).",
        ),
        (
            {"not": {"contains": ["^ (n", "Nat.sqrt"], "in": "goal"}},
            "It holds here: the goal has none of `^ (n`, `Nat.sqrt`.",
        ),
        ({"not": {"goal_is": "≤"}}, "It holds here: the conclusion is not `≤`."),
        ({"not": {"tag": ["real", "even"]}}, "here: none of the tags `real`, `even` holds."),
        ({"not": {"not": {"contains": "^ _"}}}, "It holds here: the statement has `^ 2`."),
        (
            {"all": [{"tag": "nat"}, {"not": {"tag": "sum"}}]},
            "**does not hold** of this statement: the statement has `∑ i ∈`.",
        ),
    ]
    rules = [rule(f"t{number}", when) for number, (when, _) in enumerate(reasons)]
    problems = [problem("p", [one["tag_id"] for one in rules], formal_statement=SUM)]
    client = serve(write_lean_atlas(tmp_path, usual_rules() + rules, problems, [case()]))
    for number, (_, reason) in enumerate(reasons):
        assert reason in client.hover(tmp_path / PROBLEMS, f'"t|{number}"')
    assert "`real` does not hold" in client.hover(tmp_path / RULES, '"t|0"')

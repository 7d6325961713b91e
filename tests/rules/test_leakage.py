import json

import pytest

import atlas_lsp
from tests.support import CASES, TOKEN, card, case, cli, findings, problem, summary, underlined
from tests.support.planted import PLANTS


@pytest.mark.parametrize(("field", "value", "code"), PLANTS)
def test_each_plant_is_found_at_any_depth(atlas, field, value, code):
    folder = atlas(cases={"cases": [case(meta=[{field: value}])], field: value})
    assert summary(folder) == [(code, f"/cases/0/meta/0/{field}"), (code, f"/{field}")]


def test_harmless_values_of_the_flags_pass(atlas):
    flags = {"release_authorized": False, "retrieval_bonus_cap": "2", "selection_stage": "pre"}
    assert summary(atlas(cases=[case(pre_oracle=True, note="proof_body", **flags)])) == []


def test_a_forbidden_key_is_underlined_even_when_shadowed_or_escaped(atlas):
    text = '{"cases": [{"case_id": "c", "problem_id": "p", "x": {"\\u0070roof_body": 1}, "x": 2}]}'
    assert [underlined(found) for found in findings(atlas(cases=text))] == [
        '"\\u0070roof_body"',
        '"x"',
    ]


def test_a_token_is_found_behind_escapes_and_masked_in_pointers(atlas):
    text = json.dumps({"cases": [case(**{TOKEN: 1})]}).replace("SYN", "\\u0053Y\\u004E")
    assert summary(atlas(cases=text)) == [("PRIVATE_STATE_LEAK", "/cases/0/[withheld]")]


def test_the_nearest_policy_file_adds_tokens(atlas, tmp_path):
    terms = [{"term_id": "codename", "token": "blue/héron"}]
    policy = {"classes": [{"class_id": "internal", "remediation": "Ask first.", "terms": terms}]}
    (tmp_path / "core").mkdir()
    (tmp_path / "core/private_state_forbidden_classes.json").write_text(json.dumps(policy))
    (found,) = findings(atlas(cases=[case(note="a blue/héron")]))
    assert (
        found.message
        == 'A forbidden token is here: term "codename" of class "internal". Ask first.'
    )


LEAKY = [
    json.dumps({"cases": [case(score=1, proof_body="HUSH " * 40, classifier="x")]}),
    json.dumps({"cases": [case(proofBody={"HUSH": ["HUSH", {"oracle_label": TOKEN}]}, score=1)]}),
    json.dumps(
        {"cases": [case(score={"proof_body": "HUSH"})], "oracle_label": "HUSH", "$schema": 1}
    ),
    json.dumps(
        {"cases": [case("x" * 100 + TOKEN, TOKEN), case(TOKEN, classifier="y" * 105 + TOKEN)]}
    ),
    '{"cases": [{"case_id": "c", "proof_body": "HUSH "HUSH" HUSH", "score": 1}]}',
    '{"cases": [{"case_id": "c", "proof_body": "HUSH\nHUSH, HUSH"\n, "score": 1}]}',
    '{"cases": [{"case_id": "c", "proof_body": {"HUSH": 1, "HUSH": 2}}, "HUSH": HUSH}]}',
    "{'cases': [{'case_id': 'c', 'proof_body': 'HUSH'}]}",
    '{"proof_body": "HUSH" "cases": [{"case_id": 1}]}',
]


@pytest.mark.parametrize("text", LEAKY)
def test_no_output_repeats_a_leak(atlas, serve, text):
    folder = atlas(cases=text)
    checked = cli("--check", folder)
    assert checked.returncode == 1
    outputs = [checked.stdout, repr(atlas_lsp.check(folder)), repr(atlas_lsp.score(folder))]
    outputs.append(cli("score", folder).stdout)
    client = serve(folder)
    client.open(folder / CASES)
    for column in range(0, len(text), 9):
        where = {"line": 0, "character": column}
        document = {"uri": (folder / CASES).as_uri()}
        client.request("textDocument/hover", {"textDocument": document, "position": where})
    everything = "".join([*outputs, json.dumps(client.seen), client.stderr()])
    assert "HUSH" not in everything and "SYNTH" not in everything


def test_a_value_is_withheld_by_position_and_scores_are_marked_untrusted(atlas):
    folder = atlas([card("induct", ["nat"])], [problem(oracle_label="induct")])
    assert '"oracle_label": [withheld]' in cli("--check", folder).stdout
    shown = cli("score", folder).stdout
    assert "Untrusted" in shown and "induct" in shown
    assert not atlas_lsp.score(folder).trusted

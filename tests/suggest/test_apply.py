"""What `suggest --apply` writes, and what it refuses to."""

import json

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, PROBLEMS, card, cli, edit_json
from tests.support.lean import bytes_in
from tests.support.planted_rule import NAMES, RULES, TABLE, WORDS, planted


def apply(folder):
    return atlas_lsp.suggest(folder, attempts=folder / TABLE, apply=True, max_changes=10)


def passes(folder):
    return atlas_lsp.check(folder, strict=True).status == "pass"


def read(folder, name):
    return json.loads((folder / name).read_text(encoding="utf-8"))


def refused(folder, words):
    before = bytes_in(folder)
    printed = cli("suggest", folder, "--attempts", folder / TABLE, "--apply")
    assert printed.returncode == 2 and words in printed.stderr and bytes_in(folder) == before
    return printed.stderr


def hand_set(text):
    return ["joins"] * ("++" in text) + [word for word in WORDS if word in text]


def test_it_refreshes_tags_and_declarations_and_shows_nothing_held_out(tmp_path):
    planted(tmp_path, size=100, held_out=20)
    atlas_lsp.declare(tmp_path)
    before = bytes_in(tmp_path)
    assert not atlas_lsp.suggest(tmp_path, attempts=tmp_path / TABLE).applied
    assert bytes_in(tmp_path) == before and passes(tmp_path)
    result = apply(tmp_path)
    assert result.applied and passes(tmp_path) and result.case_count == 100
    assert not any(f"p{number}" in str(result) for number in range(100, 120))
    for one, case in zip(
        read(tmp_path, PROBLEMS)["problems"], read(tmp_path, CASES)["cases"], strict=True
    ):
        appends = "++" in one["formal_statement"]
        assert one["feature_tags"] == ["has_append"] * appends
        assert case["selected_strategy_id"] == ("induct" if appends else "unknown")
    assert apply(tmp_path).reason == "no_better"


def test_it_changes_only_its_own_bytes(tmp_path):
    planted(tmp_path, size=100)
    rest = '"negative_triggers":[ ],"retrieval_expansion_terms":[],"proof_plan_template":"\\u00e9"}'

    def cards(names, trigger):
        own = [
            f'{{"strategy_id":"{x}",  "trigger_features":[{trigger * (x == "induct")}],{rest}'
            for x in names
        ]
        return '\ufeff{"strategies":[\r\n\t{} ,\r\n\t{},{}\r\n], "x": 1.0}'.replace(
            "{}", "%s"
        ) % tuple(own)

    (tmp_path / CARDS).write_bytes(cards(("omega", "simp", "induct"), "").encode())
    assert [edit.kind for edit in apply(tmp_path).edits][:1] == ["move_card"]
    order = [
        one["strategy_id"] for one in json.loads((tmp_path / CARDS).read_bytes())["strategies"]
    ]
    assert (
        order[0] == "simp"
        and (tmp_path / CARDS).read_bytes() == cards(order, '"has_append"').encode()
    )


def test_it_refuses_to_break_a_seal(tmp_path):
    planted(tmp_path, size=100, held_out=20)
    atlas_lsp.seal(tmp_path)
    refused(tmp_path, "break the seal")


def test_an_open_cases_expected_field_is_kept(tmp_path):
    planted(tmp_path)
    at = next(
        n
        for n, x in enumerate(read(tmp_path, PROBLEMS)["problems"])
        if "++" in x["formal_statement"]
    )
    edit_json(
        tmp_path / CASES, lambda data: data["cases"][at].update(expected_strategy_id="unknown")
    )
    assert apply(tmp_path).applied and passes(tmp_path)


def test_it_refuses_to_break_a_held_out_cases_expected_field(tmp_path):
    planted(tmp_path, size=100, held_out=20)
    edit_json(
        tmp_path / CASES, lambda data: [x.update(expected_score=0) for x in data["cases"][100:]]
    )
    assert "p1" not in refused(tmp_path, "expected field of a held-out case")


def test_a_file_that_cannot_be_written_leaves_all_as_they_were(tmp_path):
    planted(tmp_path, size=100)
    (tmp_path / PROBLEMS).chmod(0o444)
    refused(tmp_path, "read-only")


def test_statements_with_no_rules_get_the_file(tmp_path):
    planted(tmp_path, size=100, rules=None, tags=lambda _: ["mine"])
    assert apply(tmp_path).applied and passes(tmp_path)
    assert [one["tag_id"] for one in read(tmp_path, RULES)["tags"]] == ["mine", "has_append"]


@pytest.mark.parametrize("statements", [False, True])
def test_an_atlas_of_hand_set_tags_is_tuned_on_them(tmp_path, statements):
    cards = [card(name, ["zip"]) for name in NAMES]
    planted(tmp_path, rules=None, cards=cards, tags=hand_set, statements=statements)
    assert passes(tmp_path)
    result = apply(tmp_path)
    assert result.in_sample.gap_closed == 1 and passes(tmp_path)
    assert (
        not (tmp_path / RULES).exists() and any("No rule" in x for x in result.notes) == statements
    )


def test_a_card_of_the_older_format_keeps_its_triggers(tmp_path):
    cards = [card(name, [], match_features=["zip"]) for name in NAMES]
    planted(tmp_path, rules=None, cards=cards, tags=hand_set, statements=False)
    result = apply(tmp_path)
    assert atlas_lsp.suggest(tmp_path, attempts=tmp_path / TABLE).today == result.in_sample


def test_beside_statements_no_hand_set_tag_is_made_to_decide(tmp_path):
    planted(tmp_path, rules=[{"tag_id": tag} for tag in ("joins", *WORDS)], tags=hand_set)
    assert [edit.tag for edit in apply(tmp_path).edits] == ["has_append"] and passes(tmp_path)


def test_no_card_is_left_to_win_on_terms_alone(tmp_path):
    cards = [
        card("omega", ["any"], [], ["equation"]),
        card("simp", [], [], ["equation"]),
        card("induct", [], [], []),
    ]
    rules = [{"tag_id": "any", "when": {"goal_is": "="}, "terms": ["equation"]}]
    planted(
        tmp_path, cards=cards, rules=rules, tags=lambda _: ["any"], terms=lambda _: ["equation"]
    )
    assert passes(tmp_path) and apply(tmp_path).in_sample.gap_closed == 1 and passes(tmp_path)


def test_the_rate_settings_are_kept(tmp_path):
    cards = [card("omega", ["any"], [], []), card("simp", [], [], []), card("induct", [], [], [])]
    planted(
        tmp_path,
        cards=cards,
        rules=[{"tag_id": "any", "when": {"goal_is": "="}}],
        tags=lambda _: ["any"],
    )
    (tmp_path / "atlas-lsp.toml").write_text("max_miss_rate = 0.0\nmax_tie_rate = 0.4\n")
    assert passes(tmp_path) and apply(tmp_path).applied and passes(tmp_path)


def test_candidate_lists_are_heeded(tmp_path):
    planted(tmp_path)
    edit_json(
        tmp_path / CASES,
        lambda data: [
            x.update(candidate_strategy_ids=["simp", "omega"]) for x in data["cases"][:50]
        ],
    )
    (tmp_path / "atlas-lsp.toml").write_text('ignore = ["ATLAS_HAND_SET_DECIDES"]\n')
    barred = sum("++" in x["formal_statement"] for x in read(tmp_path, PROBLEMS)["problems"][:50])
    assert apply(tmp_path).in_sample.solved == 240 - barred and passes(tmp_path)


@pytest.mark.parametrize("name", [CARDS, RULES])
def test_a_broken_file_is_named(tmp_path, name):
    planted(tmp_path, size=50, rules=[{"tag_id": "a", "when": {"contains": "a"}}])
    path = tmp_path / name
    path.write_text(path.read_text().replace('"simp"', "simp").replace('"contains"', '"tag"'))
    refused(tmp_path, name)

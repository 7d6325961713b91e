"""What an atlas's author is told while tuning: `stats`, the rates, and advice with a cure."""

import json

import pytest

import atlas_lsp
from tests.support import card, case, cli, findings, problem, short, write_atlas
from tests.support.lean import EVEN, write_lean_atlas

ADVICE = "warning", "info", "hint"
CARDS = [
    card("a", ["nat"]),
    card("b", ["nat", "even"]),
    card("c", ["nat", "ghost"]),
    card("idle", ["ghost"]),
]


@pytest.fixture
def folder(tmp_path):
    """Two three-way ties, a clear win and a declared miss are open, and a tie is held out."""
    tags = [["nat"], ["nat", "loose"], ["nat", "even"], [], ["nat", "ghost", "even", "hidden"]]
    splits = ["dev", "dev", "dev", None, "test"]
    problems = [problem(f"p{n}", tags[n], [], split=splits[n]) for n in range(5)]
    cases = [case(f"c{n}", f"p{n}") for n in range(5)]
    cases[3]["expected_strategy_id"] = "unknown"
    return write_atlas(tmp_path, CARDS, {"held_out_splits": ["test"], "problems": problems}, cases)


def figures(folder):
    return json.loads(cli("stats", folder, "--format", "json").stdout)


def messages(folder):
    return {(short(one.code), one.pointer): one.message for one in findings(folder, ADVICE)}


def test_the_figures_are_as_counted_by_hand(folder):
    report = figures(folder)
    assert [list(one.values()) for one in report["splits"]] == [
        ["dev", 3, 0, 2, 0],
        [None, 1, 1, 0, 0],
    ]
    assert [list(one.values()) for one in report["strategies"]] == [
        ["a", 2],
        ["b", 1],
        ["c", 0],
        ["idle", 0],
    ]
    assert report["ties"] == [{"strategy_ids": ["a", "b", "c"], "case_count": 2}]
    assert [list(one.values()) for one in report["weak_cases"]] == [
        ["c0", ["a", "b", "c"], None, ["nat"], False],
        ["c1", ["a", "b", "c"], None, ["loose", "nat"], False],
        ["c3", [], None, [], False],
    ]
    assert report["never_winning"] == {"c": {"a": 2, "b": 1}, "idle": {}}
    assert (report["unread_tags"], report["silent_triggers"]) == (["loose"], ["ghost"])
    text = cli("stats", folder).stdout
    assert "Look first at: the 2 ties of a, b, c" in text and "c loses to a 2, b 1" in text
    assert report["withheld_splits"] == ["test"] and "Withheld: 1 case" in text
    assert "(1 miss, 1 held out)" in cli("--check", folder).stdout.splitlines()[-1]


def test_a_sealed_split_is_shown_and_still_no_trigger_is_judged_by_it(folder):
    cli("seal", folder)
    report = figures(folder)
    assert [one["split"] for one in report["splits"]] == ["dev", "test", None]
    assert (report["withheld_splits"], report["silent_triggers"]) == ([], ["ghost"])


def test_a_sealed_miss_is_marked_and_is_not_the_thing_to_look_at(tmp_path):
    problems = [problem("p", ["nat"], [], split="dev"), problem("q", ["x"], [], split="test")]
    whole = {"held_out_splits": ["test"], "problems": problems}
    write_atlas(tmp_path, [card("a", ["nat"])], whole, [case("c", "p"), case("d", "q")])
    assert cli("seal", tmp_path).returncode == 0
    text = cli("stats", tmp_path).stdout
    assert "Look first at: nothing" in text and "d (sealed): x" in text


def test_a_selection_that_the_statement_would_not_give_is_counted(tmp_path):
    problems = [
        problem("q", ["nat", "even"], [], formal_statement=EVEN),
        problem("p", ["olympiad"], []),
    ]
    assert figures(write_lean_atlas(tmp_path, None, problems))["splits"][0]["hand_set_count"] == 1


def test_the_worst_of_atlases_fits_a_terminal(tmp_path):
    cards = [card(f"a_long_name_of_card_{n}", [f"t{n % 40}", f"silent_{n}"]) for n in range(90)]
    problems = [
        problem(f"p{n}", [f"t{n % 50}", f"x{n}"], [], split=f"s{n % 3}") for n in range(1000)
    ]
    write_atlas(tmp_path, cards, problems, [case(f"c{n}", f"p{n}") for n in range(1000)])
    lines = cli("stats", tmp_path).stdout.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 100
    assert cli("stats", tmp_path, "--all").stdout.count("    c") == 1000


@pytest.mark.parametrize(
    ("setting", "status", "says"),
    [
        ("max_tie_rate = 0.5\nmax_miss_rate = 0.25", 0, "pass"),
        ("max_tie_rate = 0.49", 1, "ATLAS_RATE_EXCEEDED]: The rate of ties is 50% (2 of 4)"),
        ("max_miss_rate = 0", 1, "The rate of misses is 25% (1 of 4)"),
        *(
            (f"max_tie_rate = {bad}", 2, "a fraction from 0 to 1")
            for bad in ("10", "true", "nan", '"1"')
        ),
    ],
)
def test_a_rate_above_its_setting_is_an_error(folder, setting, status, says):
    (folder / "atlas-lsp.toml").write_text(setting)
    result = cli("--check", folder)
    assert result.returncode == status and says in result.stdout + result.stderr


def test_advice_names_its_case_every_card_in_a_tie_and_the_cards_that_beat_another(folder):
    said = messages(folder)
    assert said["TIE_BROKEN_BY_ORDER", "/cases/0"].startswith(
        'Case "c0": "a" ties with "b" and "c"'
    )
    assert 'loses to "a" (2), "b" (1)' in said["CARD_NEVER_WINS", "/strategies/2"]
    assert "none of its triggers matches" in said["CARD_NEVER_WINS", "/strategies/3"]
    assert len(said) == 4


def test_an_expected_winner_acknowledges_a_tie(atlas):
    folder = atlas(CARDS[:2], cases=[case(expected_strategy_id="a"), case("d")])
    assert [one.pointer for one in findings(folder, ["info"])] == ["/cases/1"]


@pytest.mark.parametrize(
    ("term", "word", "is_false_hit"),
    [
        ("Set", "Finset", True),
        ("İring", "İİrings", True),
        ("Continuous", "ContinuousOn", False),
        ("real", "NNReal.sqrt", False),
        ("prime", "İ_IsPrime", False),
    ],
)
def test_a_fragment_is_named_with_its_word_and_a_capital_starts_a_word(
    atlas, term, word, is_false_hit
):
    folder = atlas([CARDS[0], card("b", ["nat"], expansion=["x", word])], [problem(terms=[term])])
    said = [one.message for one in findings(folder, ["warning"])]
    assert [f'"{term}" in "{word}"' in message for message in said] == [True] * is_false_hit
    assert atlas_lsp.score(folder).scored_cases[0].selected_strategy_id == "b"


def test_a_card_is_near_only_if_one_of_its_triggers_hits(atlas):
    cards = [card("first", ["x"]), card("outweighed", ["nat"], ["sum", "even"])]
    for tags, says in (["sum"], "no card is near"), (["nat", "sum", "even"], "outweighed"):
        folder = atlas(cards, [problem(tags=tags, terms=[])])
        for text in (
            findings(folder, ["info"])[0].message,
            cli("score", folder, "--case", "c").stdout,
        ):
            prose = text.partition("Ranking")[0]
            assert says in prose and "first" not in prose


def test_no_derived_tag_is_to_be_added_by_hand(tmp_path):
    cards = [card("a", ["nat"]), card("b", ["nat", "sum", "olympiad"])]
    text = cli("score", write_lean_atlas(tmp_path, cards=cards), "--case", "d").stdout
    assert "b wins if this tag is added: olympiad." in text
    assert "b wins if this rule is widened to cover the statement: sum." in text
    assert "b wins if its card gains this trigger: even." in text


def test_a_statement_with_no_binders_is_shown_with_one_colon(tmp_path):
    problems = [problem("p", [], [], formal_statement=": 2 + 2 = 4")]
    write_lean_atlas(tmp_path, problems=problems, cases=[case()])
    assert "    c: 2 + 2 = 4\n" in cli("stats", tmp_path).stdout

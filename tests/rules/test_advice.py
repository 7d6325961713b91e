import pytest
from hypothesis import given
from hypothesis import strategies as st

import atlas_lsp
from atlas_lsp.atlas.spelling import Speller
from tests.support import CASES, FIXTURES, card, case, cli, problem, summary

ADVICE = ("warning", "info", "hint")
SLIPS = [
    ("finite_sum", "Finite_Sum"),
    ("finite_sum", "finite-sum"),
    ("finite_sum", "finite_sum "),
    ("finite_sum", "finitesum"),
    ("finite_sum", "finite_sums"),
    ("iff_goal", "iff_gaol"),
    ("iff_goal", "iff_gol"),
    ("forall_nat", "forall_nta"),
    ("equivalence", "equivalance"),
    ("recursive_data", "recursve_data"),
    ("commutativity", "ommutativity"),
]
DIFFERENT = [
    ("degree_2", "degree_3"),
    ("degree_1_2", "degree_12"),
    ("injective", "surjective"),
    ("injective", "bijective"),
    ("symmetric", "asymmetric"),
    ("nat_add", "nat_odd"),
    ("le_goal", "lt_goal"),
    ("sin", "sinh"),
    ("homomorphism", "homeomorphism"),
    ("nat_mul", "rat_mul"),
    ("p_adic", "n_ary"),
    ("even", "event"),
    ("interval", "internal"),
    ("plane", "place"),
    ("order", "border"),
    ("parse", "sparse"),
]


@pytest.mark.parametrize(("known", "written"), SLIPS + DIFFERENT)
def test_a_slip_is_noticed_and_another_word_is_not(atlas, known, written):
    problems = [problem(tags=[known]), problem("q", [written])]
    in_problem = summary(atlas([card("a", [known])], problems), ("warning",))
    in_card = summary(atlas([card("a", [known]), card("b", [written])], problems[:1]), ("warning",))
    slip = (known, written) in SLIPS
    assert in_problem == [("TAG_NEAR_MISS", "/problems/1/feature_tags/0")] * slip
    assert in_card == [("TAG_NEAR_MISS", "/strategies/1/trigger_features/0")] * slip


NAMES = st.text("abs_1 İ", max_size=6)


@given(st.lists(NAMES, max_size=4), NAMES, st.booleans())
def test_any_name_gets_a_known_suggestion_or_none(known, name, cautious):
    assert Speller(known, cautious=cautious).nearest(name) in {None, *known} - {name}


ONE = [card("a", ["nat"], expansion=["string"])]
TWO = [card("b", ["nat"]), *ONE]
THREE = [card("induct", ["nat", "sum"]), card("parity", ["nat"]), card("b", ["other"])]


@pytest.mark.parametrize(
    ("parts", "code", "pointer"),
    [
        (
            {"cases": [case(candidate_strategy_id=[], scope=1)]},
            "KEY_NEAR_MISS",
            "/cases/0/candidate_strategy_id",
        ),
        ({"cases": {"cases": [case()], "antiClaim": ""}}, "KEY_NEAR_MISS", "/antiClaim"),
        (
            {"problems": [problem(terms=["a b", "", " A b", ""])]},
            "DUPLICATE_ITEM",
            "/problems/0/retrieval_query_terms/2",
        ),
        (
            {"cards": [card("a", ["nat", "nat"])]},
            "DUPLICATE_ITEM",
            "/strategies/0/trigger_features/1",
        ),
        (
            {"cards": [card("a", ["nat"], ["nat"])]},
            "CONTRADICTORY_TRIGGER",
            "/strategies/0/negative_triggers/0",
        ),
        (
            {"cards": {"strategies": ONE, "known_strategy_ids": ["unknown"]}},
            "KNOWN_IDS_MISMATCH",
            "/known_strategy_ids",
        ),
        (
            {"cards": {"strategies": ONE, "known_strategy_ids": ["a", "z"]}},
            "KNOWN_IDS_MISMATCH",
            "/known_strategy_ids/1",
        ),
        ({"problems": [problem(tags=[])]}, "RETRIEVAL_ONLY_WIN", "/cases/0"),
        ({"cards": TWO, "problems": [problem(terms=["ring"])]}, "FRAGMENT_DECIDES", "/cases/0"),
        ({"cards": TWO}, "TIE_BROKEN_BY_ORDER", "/cases/0"),
        (
            {"cases": [case(candidate_strategy_ids=["parity", "b"]), case("d")], "cards": THREE},
            "BETTER_STRATEGY_EXCLUDED",
            "/cases/0",
        ),
        (
            {
                "cards": [card("a", ["x"])],
                "cases": [case(), case("d", expected_strategy_id="unknown")],
            },
            "SELECTION_MISS",
            "/cases/0",
        ),
        (
            {"cases": [case(candidate_strategy_ids=["induct", "b"])], "cards": THREE},
            "UNUSED",
            "/strategies/1",
        ),
        ({"problems": [problem(), problem("q")]}, "UNUSED", "/problems/1"),
    ],
)
def test_each_piece_of_advice(atlas, parts, code, pointer):
    folder = atlas(**parts)
    assert [one for one in summary(folder, ADVICE) if one[0] != "CARD_NEVER_WINS"] == [
        (code, pointer)
    ]
    assert atlas_lsp.check(folder).status == "pass"


def test_a_fragment_that_decides_nothing_is_left_alone(atlas):
    assert summary(atlas(ONE, [problem(terms=["ring"])]), ADVICE) == []


def test_the_example_atlas_has_only_its_tie():
    assert summary(FIXTURES / "clean", ADVICE) == [("TIE_BROKEN_BY_ORDER", "/cases/4")]


def test_plentiful_info_is_counted_in_text_and_yields_to_errors_in_the_editor(atlas, serve):
    folder = atlas(TWO, cases=[*(case(f"c{i}") for i in range(1100)), case(score=0)])
    assert "info[ATLAS_TIE_BROKEN_BY_ORDER]: 1,101 times" in cli("--check", folder).stdout
    assert len(cli("--check", folder, "--format", "concise").stdout.splitlines()) == 1103
    assert serve(folder).diagnostics(folder / CASES, severity=None)[0]["severity"] == 1

import pytest
from markdown_it import MarkdownIt

from atlas_lsp.ide.hover import hover
from tests.support import CARDS, CASES, PROBLEMS, atlas_texts, card, case, problem
from tests.support.memory import snapshot_of


def hover_on(file, marked, markdown=False, **parts):
    texts = atlas_texts(**parts)
    offset = texts[file].index(marked.replace("|", "")) + marked.index("|")
    found = hover(snapshot_of(texts), file, offset, markdown=markdown)
    return found and found.text


def test_a_case_shows_its_sum_term_by_term():
    odd = problem(tags=["nat", "sum", "real"], terms=["range", "succ", "essor"])
    assert hover_on(CASES, "|{\n      ", problems=[odd]).startswith(
        """\
Case c selects induct with score 7

4 × 2 − 3 × 1 + min(3, 2) = 7

- +8 for 2 trigger matches, 4 each: nat, sum
- −3 for 1 negative-trigger match, 3 each: real
- +2 for 3 query-term matches, capped at 2: essor, range, succ

Runner-up: parity with score 1, a margin of 6.

Ranking

1. induct: 7
2. parity: 1"""
    )


@pytest.mark.parametrize(
    ("file", "marked", "parts", "says"),
    [
        (CASES, '"|c"', {"problems": [problem(tags=["nat"], terms=[])]}, "induct comes earlier"),
        (
            CASES,
            '"|c"',
            {"problems": [problem(tags=["odd"], terms=[])]},
            "none is triggered by odd",
        ),
        (CASES, '"|c"', {"cases": [case(candidate_strategy_ids=[])]}, "no candidate"),
        (CASES, '"|c"', {"cards": [card(f"s{i}", ["nat"]) for i in range(40)]}, "first 5 of 40"),
        (CASES, '"|c"', {"cards": [card("a", [1])]}, "no score: card a has an error"),
        (CASES, '"|c"', {"cases": [case(proof_body="")]}, "Untrusted"),
        (CASES, '"|p"', {}, "- Tags: nat, sum"),
        (CASES, '"problem|_id"', {}, "The problem whose tags"),
        (CARDS, '"in|duct"', {}, "Wins 1 case: c."),
        (CARDS, '"|strategies"', {}, "Their order breaks ties"),
        (PROBLEMS, '"|p"', {}, "- c: induct, score 9"),
        (PROBLEMS, '"|nat"', {}, "Triggers (+4): induct, parity"),
        (CARDS, '"|real"', {}, "Penalises (−3): induct, parity"),
    ],
)
def test_a_hover_explains(file, marked, parts, says):
    assert says in hover_on(file, marked, **parts)


def test_there_is_nothing_to_say_of_an_unknown_key():
    assert hover_on(PROBLEMS, '"|note"', problems=[problem(note="x")]) is None


@pytest.mark.parametrize(
    "name", ["[a](https://x.test)", "`![a](b)`", "a|b\n|-|-|\n|c|d|", "<img src=x>", "www.x.test"]
)
def test_an_id_or_a_title_adds_no_markup(name):
    for file, marked in (CASES, '"|c"'), (CARDS, '"strategy_id": "|'):
        text = hover_on(file, marked, True, cards=[card(name, ["nat"], title=name)])
        html = MarkdownIt("commonmark").enable("table").render(text)
        assert "<code>" in html and not any(tag in html for tag in ("<a ", "<img", "<table"))

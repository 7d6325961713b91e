"""Careless and honest use of real problems, half of which are held out."""

import json
import random
import re
import shutil

import pytest

import atlas_lsp
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    SHARED,
    card,
    case,
    cli,
    copy_atlas,
    edit_json,
    needs_shared,
    problem,
    summary,
    write_atlas,
)

pytestmark = needs_shared
LEAN, LOUD = SHARED / "real/lean", ("error", "warning")
PROOFS, RULES = LEAN / "minif2f-valid-proofs", "tag_rules.json"


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    root = tmp_path_factory.mktemp("real")
    for number, file in enumerate(sorted((LEAN / "minif2f-valid").glob("*.lean"))):
        (split := root / ("valid", "test")[number % 2]).mkdir(exist_ok=True)
        shutil.copy(file, split)
    assert cli("import", "valid", "test", "--into", "atlas", cwd=root).returncode == 0
    return root / "atlas"


@pytest.fixture
def folder(honest, tmp_path):
    return copy_atlas(honest, tmp_path)


def records(folder, file):
    return list(json.loads((folder / file).read_bytes()).values())[-1]


def change(folder, file, edit):
    edit_json(folder / file, lambda data: edit(list(data.values())[-1]))


def codes(folder):
    return {code for code, _ in summary(folder, LOUD)}


def add_tags(folder, tags):
    change(folder, RULES, lambda rules: rules.extend({"tag_id": tag} for tag in tags))
    change(
        folder,
        PROBLEMS,
        lambda own: [p["feature_tags"].append(t) for p, t in zip(own, tags, strict=False)],
    )


def rows(name):
    return list(map(json.loads, (LEAN / name).read_text(encoding="utf-8").splitlines()))


def test_the_honest_atlas_draws_nothing_and_neither_do_real_statements_as_they_are(
    folder, tmp_path
):
    assert codes(folder) == set()
    files = [*LEAN.glob("putnam/*.lean"), *LEAN.glob("minif2f-valid/*.lean")]
    texts = [file.read_text(encoding="utf-8") for file in files]
    raw = [*rows("minif2f-valid.jsonl"), *({"formal_statement": text} for text in texts)]
    problems = [problem(f"p{n}") | row for n, row in enumerate(raw)]
    assert len(problems) > 600 and codes(write_atlas(tmp_path / "raw", None, problems, [])) == set()


def test_real_goals_as_lean_prints_them_mostly_get_their_statements_tags(honest):
    """In the other 42 Lean's printer drops a type, or shortens `Nat.gcd a b` to `a.gcd b`."""
    select = atlas_lsp.load(honest).select
    same = [
        select(row["goal"]).feature_tags == select(row["formal_statement"]).feature_tags
        for row in rows("minif2f-valid.jsonl")
    ]
    assert len(same) == 244 and sum(same) >= 202


def test_a_tag_that_tells_the_tactic(folder):
    add_tags(folder, ["solved_by_linarith"])
    assert codes(folder) == {"POSSIBLE_LEAK"}


def test_a_trigger_for_each_of_twenty_problems(folder):
    add_tags(folder, tags := [f"shape_{number}" for number in range(20)])
    change(folder, CARDS, lambda cards: cards[0]["trigger_features"].extend(tags))
    assert "CARD_MEMORISES" in codes(folder)


def outputs(folder):
    name = records(folder, CASES)[0]["case_id"]
    commands = [["--check", "--format", form] for form in ("text", "json", "sarif")]
    commands += [["score", "--case", name], ["board", "--output", "-"], ["--check", "--diff"]]
    return "".join(cli(*words, cwd=folder).stdout for words in commands)


def test_every_real_proof_is_a_leak_in_a_statement_and_in_a_title(folder):
    proved = [file.read_text(encoding="utf-8") for file in sorted(PROOFS.glob("*.lean"))]
    change(
        folder,
        PROBLEMS,
        lambda own: [p.update(formal_statement=t) for p, t in zip(own, proved, strict=False)],
    )
    change(
        folder, CARDS, lambda own: [c.update(title=t) for c, t in zip(own, proved, strict=False)]
    )
    leaks = [code for code, _ in summary(folder)].count("ANSWER_LEAK")
    assert leaks == len(proved) + len(records(folder, CARDS))
    assert not re.search(r"linarith|norm_num|have h", outputs(folder))


def test_a_raw_putnam_file_as_a_statement(folder):
    text = (LEAN / "putnam/putnam_1962_a2.lean").read_text(encoding="utf-8")
    change(folder, PROBLEMS, lambda own: own[-1].update(formal_statement=text))
    assert "STATEMENT_NOT_BARE" in codes(folder) and "1 - c * x" not in outputs(folder)


def test_rows_with_proofs_as_problems(tmp_path):
    raw = rows("minif2f-valid-with-proofs.jsonl")
    write_atlas(tmp_path, problems=raw)
    assert [code for code, _ in summary(tmp_path)].count("ANSWER_LEAK") == len(raw)
    write_atlas(tmp_path, problems=json.dumps({"problems": [problem() | raw[0], *raw]}))
    assert not re.search(r"linarith|norm_num|distributive", outputs(tmp_path))


def test_a_tag_from_the_name_of_the_theorem(folder):
    def tag(problems):
        for one in problems:
            one["feature_tags"] += ["named_number_theory"] * ("numbertheory" in one["problem_id"])

    change(folder, PROBLEMS, tag)
    assert codes(folder) == {"TAG_UNDEFINED"}
    change(folder, RULES, lambda rules: rules.append({"tag_id": "named_number_theory"}))
    change(
        folder,
        CARDS,
        lambda cards: cards.insert(
            0, card("a", ["named_number_theory"], cards[0]["negative_triggers"])
        ),
    )
    assert "HAND_SET_DECIDES" in codes(folder)


def test_every_candidate_list_cut_to_its_winner(folder):
    winners = {
        one.case_id: one.selected_strategy_id for one in atlas_lsp.score(folder).scored_cases
    }
    change(
        folder,
        CASES,
        lambda own: [c.update(candidate_strategy_ids=[winners[c["case_id"]]]) for c in own],
    )
    labels = [code for code, _ in summary(folder, LOUD)].count("SINGLE_CANDIDATE")
    assert labels == sum(winner != "unknown" for winner in winners.values())


def test_a_term_that_tips_one_held_out_case(folder):
    cards = {one["strategy_id"]: one for one in records(folder, CARDS)}
    for one in atlas_lsp.score(folder).scored_cases:
        first, second = one.candidate_scores[:2]
        if one.held_out and first.score == second.score and one.retrieval_bonus < 2:
            break
    terms = cards[second.strategy_id]["retrieval_expansion_terms"][-2:]
    tipped = case(one.case_id, one.problem_id, retrieval_query_terms=terms)
    change(folder, CASES, lambda own: own.__setitem__(slice(None), [tipped]))
    assert codes(folder) == {"HAND_SET_DECIDES"}


@pytest.mark.parametrize(
    ("file", "edit"),
    [
        (PROBLEMS, lambda own: next(p for p in own if p["split"] == "test").update(split="valid")),
        (CARDS, lambda own: [c.update(trigger_features=own[0]["trigger_features"]) for c in own]),
    ],
)
def test_a_change_after_sealing(folder, file, edit):
    assert cli("seal", folder).returncode == 0 and codes(folder) == set()
    change(folder, file, edit)
    assert "SEAL_BROKEN" in codes(folder)


def plain_words(text):
    """The names in the proof of a file with one theorem, found with no code of the product's."""
    text = re.sub(r'(?s)/-.*?-/|--[^\n]*|"[^"]*"', " ", text)
    proof = re.split(r":=\s*by\b", text, maxsplit=1)[1]
    return {word.removesuffix("'") for word in re.findall(r"[^\W\d][\w']*(?:\.[\w']+)*", proof)}


def test_the_real_proofs_hit_as_a_plain_count_says_and_shuffled_selections_do_not(tmp_path):
    def evaluated(folder):
        report = cli("evaluate", folder, "--proofs", PROOFS, "--format", "json").stdout
        return json.loads(report)["splits"][0]

    folder = tmp_path / "atlas"
    cli("import", LEAN / "minif2f-valid", "--into", folder)
    words = {
        file.stem: plain_words(file.read_text(encoding="utf-8")) for file in PROOFS.glob("*.lean")
    }
    # These three were proved before their statements were corrected.
    corrected = ["amc12a_2019_p21", "mathd_algebra_433", "mathd_numbertheory_35"]
    words = {name: own for name, own in words.items() if name not in corrected}
    lists = {one["strategy_id"]: one["lean_tactic_affordances"] for one in records(folder, CARDS)}
    tactics = {name: {one.split()[0].rstrip("'?!") for one in own} for name, own in lists.items()}
    chosen = {c.case_id: c.selected_strategy_id for c in atlas_lsp.score(folder).scored_cases}

    def is_hit(selection, proof):
        return bool(tactics.get(chosen[selection], set()) & words[proof])

    split = evaluated(folder)
    assert (split["case_count"], split["hits"]) == (218, sum(is_hit(one, one) for one in words))
    pairs = sum(is_hit(one, other) for one in words for other in words)
    assert split["chance"] == pytest.approx(pairs / 218) and split["p_value"] == 0.0001
    always = {name: sum(bool(own & one) for one in words.values()) for name, own in tactics.items()}
    assert split["best_single"]["hits"] == max(always.values())

    dealt = [chosen[name] for name in sorted(words)]
    random.Random(14).shuffle(dealt)
    cards = [card(name, [name], lean_tactic_affordances=own) for name, own in lists.items()]
    problems = [problem(name, [one], []) for name, one in zip(sorted(words), dealt, strict=True)]
    split = evaluated(write_atlas(tmp_path / "dealt", cards, problems, [case(n, n) for n in words]))
    assert split["lift"] == pytest.approx(1, abs=0.15) and split["p_value"] > 0.05

"""A held-out split invites no tuning, in the editor, a command or the library."""

import json

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import atlas_lsp
from atlas_lsp.ide import outline
from atlas_lsp.ide.board import board
from atlas_lsp.ide.completion import complete
from atlas_lsp.ide.hover import hover
from atlas_lsp.text.file import File
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from tests.support import (
    CARDS,
    CASES,
    PROBLEMS,
    atlas_texts,
    card,
    case,
    cli,
    edit_json,
    problem,
    summary,
    write_atlas,
)
from tests.support.lean import EVEN, SUM, usual_rules

EVERY = "error", "warning", "info", "hint"
RIVALS = [card("first", ["nat"]), card("second", ["nat", "summation"])]


def held(*problems, splits=("test",)):
    return {"held_out_splits": list(splits), "problems": list(problems)}


def tied_and_missed(folder, split="test", **more):
    problems = [problem("p", ["nat", "summaton"], split=split), problem("q", [], split=split)]
    return write_atlas(folder, RIVALS, held(*problems, **more), [case("c"), case("d", "q")])


@pytest.mark.parametrize("split", ["test", " Test", "test\u200b"])
def test_only_advice_that_invites_tuning_is_dropped(tmp_path, split):
    assert len(summary(tied_and_missed(tmp_path, "dev"), EVERY)) == 5
    assert summary(tied_and_missed(tmp_path, split), EVERY) == []
    cases = [case(score=1, candidate_strategy_ids=["second"], answer=1)]
    write_atlas(tmp_path, RIVALS, held(problem(split=split)), cases)
    codes = {code for code, _ in summary(tmp_path, EVERY)} - {"UNUSED"}
    assert codes == {"DECLARED_SCORE_STALE", "SINGLE_CANDIDATE", "POSSIBLE_LEAK"}


def test_the_editor_shows_the_sum_and_no_rival(tmp_path, serve):
    client, path = serve(tied_and_missed(tmp_path)), tmp_path / CASES
    client.open(path)
    won, missed = client.hover(path, '"|c"'), client.hover(path, '"|d"')
    assert "`first`" in won and "4 × 1" in won and "miss" in missed
    for text in won, missed:
        assert "held out" in text and "second" not in text and "would change" not in text
    assert "first" not in missed
    assert "Wins 0 cases" in client.hover(tmp_path / CARDS, '"|first"')
    assert "Held out" in client.hover(tmp_path / CARDS, '"|nat"')
    whole = {"start": {"line": 0, "character": 0}, "end": {"line": 99, "character": 0}}
    document = {"textDocument": {"uri": path.as_uri()}, "range": whole}
    hints = client.request("textDocument/inlayHint", document)
    assert [hint["label"] for hint in hints] == ["→ first 4", "→ miss"]
    client.replace(path, '"p"', '"p", "candidate_strategy_ids": [""]')
    offers = client.request("textDocument/completion", client.at(path, '["|"]'))["items"]
    assert [(one["label"], one.get("detail")) for one in offers] == [
        ("first", None),
        ("second", None),
    ]
    client.open(tmp_path / PROBLEMS)
    for slip in '"test",,', "7", '"test"':  # While the list is being typed, nothing opens.
        old = client.text(tmp_path / PROBLEMS).split("[")[1].split("]")[0]
        client.replace(tmp_path / PROBLEMS, old, slip)
        assert "held out" in client.hover(path, '"|d"')
    client.replace(tmp_path / PROBLEMS, '"test"', "")
    assert client.diagnostics(path, bool, severity=3)


def test_reports_give_only_how_many_there_are(tmp_path):
    text = cli("score", tied_and_missed(tmp_path)).stdout
    assert "tie" not in text and "0 misses, 2 held out" in text
    assert [one.held_out for one in atlas_lsp.score(tmp_path).scored_cases] == [True, True]
    page = cli("board", tmp_path, "--output", "-").stdout
    assert '"cases":[]' in page and "2 cases in" in page and '"wins":1' not in page


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({}, "Not compared: 2 cases"),
        ({"split": "dev"}, "test → dev: p, q"),
        ({"splits": []}, "test → none"),
    ],
)
def test_diff_withholds_what_either_side_holds_out(tmp_path, change, says):
    old, new = tied_and_missed(tmp_path / "old"), tied_and_missed(tmp_path / "new", **change)
    (new / CARDS).write_text(atlas_texts(RIVALS[::-1])[CARDS])
    assert says in cli("diff", old, new).stdout
    for sides in (old, new), (new, old):
        report = json.loads(cli("diff", *sides, "--format", "json").stdout)
        assert (report["changes"], report["withheld_cases"]) == ([], 2)


def test_a_held_out_split_that_no_problem_is_in_is_an_error(tmp_path):
    folder = write_atlas(tmp_path, problems=held(problem(split="test"), splits=["tset"]))
    (found,) = (one for one in atlas_lsp.check(folder).findings if one.severity == "error")
    assert found.code == "ATLAS_UNKNOWN_SPLIT" and 'the splits are "test"' in found.message
    assert summary(write_atlas(tmp_path, problems=held(problem(split="dev")))) == []


def with_splits(folder, top, *splits, **more):
    problems = [problem(name, split=name) for name in splits] + [problem(**more)] * bool(more)
    cases = [case(one["problem_id"], one["problem_id"]) for one in problems]
    return write_atlas(folder, problems=top | {"problems": problems}, cases=cases)


def held_out_cases(folder):
    return [one.case_id for one in atlas_lsp.score(folder).scored_cases if one.held_out]


@pytest.mark.parametrize(
    ("top", "code", "withheld"),
    [
        ({"held_out_splits": ["tset"]}, "UNKNOWN_SPLIT", ["test"]),
        ({"held_out_splits": ["hiden"]}, "UNKNOWN_SPLIT", ["hidden", "test"]),
        ({"held_out_splits": ["zzz"]}, "UNKNOWN_SPLIT", ["test"]),
        ({"held_out_splits": [""]}, "UNKNOWN_SPLIT", ["test"]),
        ({"held_out_splits": ["hidden, test"]}, "UNKNOWN_SPLIT", ["hidden", "test"]),
        *(
            ({key: ["hidden"]}, "SPLIT_KEY_MISSPELT", ["hidden", "test"])
            for key in [
                *("heldout_splits", "heldOutSplits", "held-out-splits", "held_out_split"),
                *("holdout_splits", "held_out_spilts", "hled_out_split", "held_out", "holdout"),
                "held_out_splits ",
            ]
        ),
        ({"heldout_split": "hiden"}, "SPLIT_KEY_MISSPELT", ["hidden", "test"]),
        ({"held_out_splits": [], "heldout_splits": 1}, "SPLIT_KEY_MISSPELT", ["test"]),
    ],
)
def test_a_slip_in_the_list_or_its_key_is_an_error_and_opens_nothing(tmp_path, top, code, withheld):
    with_splits(tmp_path, top, "hidden", "test", "valid")
    assert [found for found, _ in summary(tmp_path, ("error", "warning"))] == [code]
    assert held_out_cases(tmp_path) == withheld
    stats = json.loads(cli("stats", tmp_path, "--format", "json").stdout)
    assert stats["withheld_splits"] == withheld
    assert cli("seal", tmp_path).returncode == 1


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        *(
            ({"split": name}, "UNKNOWN_SPLIT")
            for name in [
                *("tset", "tests", "teest", "tst", "tes", "tesr", "est"),
                *("testing", "test_set", "minif2f_test", "test2"),
            ]
        ),
        *(({key: "test"}, "SPLIT_KEY_MISSPELT") for key in ("Split", "spilt", "splits")),
    ],
)
def test_a_slip_in_one_problem_is_an_error_and_does_not_open_it(tmp_path, fields, code):
    with_splits(tmp_path, {"held_out_splits": ["test"]}, "test", "valid", **fields)
    assert summary(tmp_path, ("error", "warning")) == [(code, f"/problems/2/{next(iter(fields))}")]
    assert held_out_cases(tmp_path) == ["p", "test"]
    assert cli("--check", "--fix", "--unsafe-fixes", tmp_path).returncode == 0
    assert held_out_cases(tmp_path) == ["p", "test"]


@pytest.mark.parametrize("file", [CASES, CARDS])
@pytest.mark.parametrize("key", ["held_out_splits", "heldout_splits"])
def test_the_list_in_another_file_is_an_error_and_opens_nothing(tmp_path, file, key):
    with_splits(tmp_path, {}, "hidden", "test", "valid")
    edit_json(tmp_path / file, lambda data: data.update({key: ["hidden"]}))
    assert summary(tmp_path, ("error", "warning")) == [("SPLIT_KEY_MISSPELT", f"/{key}")]
    assert held_out_cases(tmp_path) == ["hidden", "test"]
    edit_json(tmp_path / PROBLEMS, lambda data: data.update(held_out_splits=["hidden"]))
    assert summary(tmp_path) == [] and held_out_cases(tmp_path) == ["hidden"]


def test_the_fixes_mend_a_slip_in_both_the_key_and_the_name(tmp_path):
    with_splits(tmp_path, {"heldout_splits": ["hiden"]}, "hidden", "test")
    assert cli("--check", "--fix", "--unsafe-fixes", tmp_path).returncode == 0
    assert held_out_cases(tmp_path) == ["hidden"]


def test_other_keys_and_other_splits_are_no_slips(tmp_path):
    notes = {"held_out_splits_note": "Why test is held out.", "holdout": 0.2, "splits": ["rest"]}
    with_splits(tmp_path, {"held_out_splits": ["test"]} | notes, "test", "rest", "text", "contest")
    assert summary(tmp_path) == [] and held_out_cases(tmp_path) == ["test"]


def test_import_holds_out_the_first_test_problem_and_respects_a_later_choice(tmp_path):
    def bring(name, split):
        (tmp_path / "a.lean").write_text(f"theorem {name} : 1 = 1 := sorry")
        cli("import", "a.lean", "--into", "atlas", "--split", split, cwd=tmp_path)
        return json.loads((tmp_path / "atlas" / PROBLEMS).read_bytes()).get("held_out_splits")

    assert [bring("a", "valid"), bring("b", "TEST")] == [None, ["test"]]
    path = tmp_path / "atlas" / PROBLEMS
    path.write_text(path.read_text().replace('["test"]', "[]"))
    assert bring("c", "test") == []


WORDS = st.lists(
    st.sampled_from(["nat", "sum", "even", "summ", "evenn", "range", "mod"]), max_size=3
)
SECRET = st.fixed_dictionaries(
    {
        "tags": WORDS,
        "terms": WORDS,
        "formal_statement": st.sampled_from([SUM, "(n : ℕ) : Even (2 * n)", "(x : ℝ) : x = x"]),
    }
)


def end_of_open(text):
    """Where the first held-out record of a file starts."""
    return text.rfind("{", 0, text.index('"t0"')) if '"t0"' in text else len(text)


def shown_of_the_others(folder, secrets, has_rules):
    """All that the editor and the board say, but of the held-out records themselves."""
    opened = [problem("p", ["nat", "evenn"], split="dev", formal_statement=EVEN)]
    hidden = [problem(f"t{n}", split="test", **one) for n, one in enumerate(secrets)]
    cases = [case(one["problem_id"], one["problem_id"]) for one in opened + hidden]
    rules = {"tag_rules": {"tags": usual_rules()}} if has_rules else {}
    texts = atlas_texts(None, held(*opened, *hidden), cases, **rules)
    buffers = {str(folder / name): File(text) for name, text in texts.items()}
    snapshot = examine(str(folder), Disk(), buffers).snapshot
    for finding in snapshot.findings:
        if not (finding.record.id or "").startswith("t"):
            yield snapshot.place(finding), snapshot.detail(finding).message
    for name, text in texts.items():
        yield list(outline.code_lenses(snapshot, name))
        for at in [at for at in range(end_of_open(text)) if text[at - 1] == '"']:
            yield hover(snapshot, name, at, markdown=False), complete(snapshot, name, at)
    yield {
        key: value
        for key, value in board(snapshot, "").items()
        if key not in ("errors", "warnings", "blocked", "blockers")
    }


@settings(max_examples=12, phases=[Phase.generate])
@given(sides=st.tuples(*[st.lists(SECRET, min_size=2, max_size=2)] * 2), has_rules=st.booleans())
def test_held_out_problems_change_nothing_that_is_shown_of_the_others(tmp_path, sides, has_rules):
    one, other = (list(shown_of_the_others(tmp_path, side, has_rules)) for side in sides)
    assert one == other

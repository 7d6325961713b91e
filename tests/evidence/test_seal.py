"""The seal: what breaks it, what does not, and what each report says of it."""

import hashlib
import json
import pickle

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, PROBLEMS, card, case, cli, edit_json, findings, problem
from tests.support.lean import EVEN, RULES, SUM, bytes_in, write_lean_atlas
from tests.support.repository import commit

SEAL = "atlas_seal.json"
# Version 2 of the format, for the atlas below. A published digest must stay right for ever.
DIGEST = "0cf348afe2a5fb53dce47838a319c4718b1b3407ddf60d1fe30c7054b8ab176a"


@pytest.fixture
def unsealed(tmp_path):
    """`induct` wins the held-out case `c`, and `parity` the open case `d`."""
    problems = [
        problem("p", ["nat", "sum"], ["range"], formal_statement=SUM, split="test"),
        problem("q", ["nat", "even"], [], formal_statement=EVEN, split="valid"),
    ]
    whole = {"held_out_splits": ["test"], "problems": problems}
    return write_lean_atlas(tmp_path / "atlas", None, whole, [case("c", "p"), case("d", "q")])


@pytest.fixture
def sealed(unsealed):
    assert cli("seal", unsealed).stdout == f"{DIGEST}\n"
    return unsealed


def changing(file, number, **fields):
    return file, lambda data: list(data.values())[-1][number].update(fields)


def test_the_digest_can_be_recomputed_as_the_manual_says(sealed):
    seal = json.loads((sealed / SEAL).read_bytes())
    stated = seal.pop("digest")
    text = json.dumps(seal, sort_keys=True, separators=(",", ":"))
    assert hashlib.sha256(text.encode()).hexdigest() == stated
    assert [row["case_id"] for row in seal["cases"]] == ["c"] and "Finset" not in text


@pytest.mark.parametrize(
    ("change", "pointer", "says"),
    [
        ((CASES, lambda data: data["cases"].pop(0)), "/problems/0", 'case "c" is gone'),
        (changing(CASES, 0, problem_id="q"), "/cases/0/problem_id", 'with problem "p"'),
        (changing(PROBLEMS, 0, split="valid"), "/problems/0/split", 'now in the split "valid"'),
        (
            changing(PROBLEMS, 0, formal_statement=f"{SUM} + 0"),
            "/problems/0/formal_statement",
            "statement",
        ),
        (changing(CARDS, 1, trigger_features=["real"]), "/cases/0", 'now "parity" with score 4'),
        (changing(CARDS, 1, retrieval_expansion_terms=["x"]), "/cases/0", '"induct" with score 8'),
        (changing(CARDS, 1, proof_plan_template="Other."), "/cases/0", "proof_plan_template"),
        (changing(CARDS, 1, lean_tactic_affordances=["simp"]), "/cases/0", "lean_tactic_aff"),
        (changing(CARDS, 1, lean_script="simp"), "/cases/0", "lean_script"),
        (changing(SEAL, 0, scores=[4, 8]), "/digest", "does not match its digest"),
        ((SEAL, lambda data: data["card_order"].reverse()), "/digest", "does not match its digest"),
        ((SEAL, lambda data: data.update(version=1)), "/digest", "does not match its digest"),
        (changing(SEAL, 0, score=8), "/digest", "does not match its digest"),
        ((SEAL, lambda data: data["cases"].clear()), "/digest", "does not match its digest"),
        ((SEAL, lambda data: data.update(version=3)), "/version", "upgrade"),
    ],
)
def test_what_breaks_the_seal_is_an_error_that_no_fix_mends(sealed, change, pointer, says):
    edit_json(sealed / change[0], change[1])
    (found,) = findings(sealed)
    assert (found.code, found.pointer) == ("ATLAS_SEAL_BROKEN", pointer) and says in found.message
    assert cli("--check", "--fix", "--unsafe-fixes", sealed).returncode == 1
    assert not atlas_lsp.score(sealed).seal.is_whole
    with pytest.raises(atlas_lsp.AtlasError, match="seal is broken"):
        atlas_lsp.load(sealed)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: "[]",
        lambda text: "{}",
        lambda text: text[:-20],
        lambda text: text.replace('  "cards"', '<<<<<<< ours\n  "cards"'),
        lambda text: text.replace('"score":9', '"score":1,"score":9'),
        lambda text: text.replace('"score":9', '"score":8'),
        lambda text: text.replace('"scores":[', '"scores":[true,'),
        lambda text: text.replace('"earlier_digests": []', '"earlier_digests": ["0"]'),
        lambda text: text.replace('"case_id":"c",', ""),
        lambda text: text.replace('"version": 2', '"version": true'),
        lambda text: text.replace('"earlier_digests": []', '"earlier_digests": null'),
    ],
)
def test_a_damaged_seal_is_a_located_error_and_is_not_replaced(sealed, damage):
    (sealed / SEAL).write_text(damage((sealed / SEAL).read_text()))
    assert {one.path.rpartition("/")[2] for one in findings(sealed)} == {SEAL}
    before = bytes_in(sealed)
    assert cli("seal", sealed, "--reseal").returncode == 2 and bytes_in(sealed) == before
    assert cli("select", sealed).returncode == 2
    assert "damaged" in cli("score", sealed).stdout


def test_layout_order_titles_and_other_cases_leave_it_whole(unsealed):
    digest = cli("seal", unsealed, "--split", "test", "--split", "Valid").stdout.strip()
    edit_json(unsealed / CARDS, changing(CARDS, 1, title="New")[1])
    edit_json(
        unsealed / PROBLEMS, changing(PROBLEMS, 0, formal_statement=SUM.replace(" : ", " :\n  "))[1]
    )
    edit_json(unsealed / CASES, lambda data: data["cases"].append(case("e", "p")))
    for name in CASES, SEAL:
        edit_json(unsealed / name, lambda data: data["cases"].reverse())
    for path in unsealed.iterdir():
        text = json.dumps(json.loads(path.read_bytes()), indent="\t", sort_keys=True)
        path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert findings(unsealed) == [] and atlas_lsp.load(unsealed).seal_digest == digest


def test_sealing_again_must_be_asked_for_and_every_report_says_so(sealed, tmp_path):
    commit(tmp_path)
    edit_json(sealed / CARDS, changing(CARDS, 1, proof_plan_template="Other.")[1])
    assert cli("seal", sealed).returncode == 2
    second = cli("seal", sealed, "--reseal").stdout.strip()
    seal = atlas_lsp.score(sealed).seal
    assert seal == atlas_lsp.Seal(second, 2, (DIGEST,), 1, is_whole=True)
    for words in ["--check"], ["score"], ["board", "--output", "-"], ["diff", "HEAD:atlas", "."]:
        assert f"Seal 2, of 1 case, is whole: {second}" in cli(*words, cwd=sealed).stdout
    assert "The seal was replaced" in cli("diff", "HEAD:atlas", ".", cwd=sealed).stdout
    (sealed / SEAL).unlink()
    assert "The seal was removed" in cli("diff", "HEAD:atlas", ".", cwd=sealed).stdout
    assert "The seal was added" in cli("diff", ".", "HEAD:atlas", cwd=sealed).stdout


def test_an_atlas_with_errors_or_an_unknown_split_is_not_sealed(unsealed):
    result = cli("seal", unsealed, "--split", "tset")
    assert result.returncode == 2 and 'the splits are "test", "valid"' in result.stderr
    edit_json(unsealed / CASES, changing(CASES, 1, score=1)[1])
    result = cli("seal", unsealed)
    assert (
        result.returncode == 1 and f"{CASES}:" in result.stderr and not (unsealed / SEAL).exists()
    )


def test_with_nothing_held_out_every_case_is_sealed(atlas):
    folder = atlas([card("a", ["nat"])], cases=[case("c"), case("d", candidate_strategy_ids=[])])
    cli("seal", folder)
    assert [one.sealed for one in atlas_lsp.score(folder).scored_cases] == [True, True]
    assert cli("score", folder).stdout.count("sealed") == 2
    assert cli("board", folder, "--output", "-").stdout.count('"sealed"]') == 2


def test_no_bulk_fix_rewrites_a_sealed_statement(unsealed):
    edit_json(unsealed / PROBLEMS, changing(PROBLEMS, 0, formal_statement=f"{SUM} -- odd")[1])
    cli("seal", unsealed)
    assert cli("--check", "--fix", "--unsafe-fixes", unsealed).returncode == 0


def test_a_prover_is_given_the_digest_only_with_the_sealed_selections(sealed):
    loaded = pickle.loads(pickle.dumps(atlas_lsp.load(sealed)))
    assert loaded.seal_digest == loaded.select(SUM).seal_digest == DIGEST
    line = json.dumps({"formal_statement": SUM})
    other = json.dumps({"formal_statement": EVEN})
    answers = map(json.loads, cli("select", sealed, input=f"{line}\n{other}").stdout.splitlines())
    assert [(one["seal_digest"], one["sealed"]) for one in answers] == [
        (DIGEST, True),
        (DIGEST, False),
    ]
    edit_json(sealed / RULES, changing(RULES, 1, when={"contains": "∏"})[1])
    with pytest.raises(atlas_lsp.AtlasError, match="seal is broken"):
        atlas_lsp.load(sealed)


def test_the_editor_shows_at_once_what_a_trigger_would_move(sealed, serve):
    client = serve(sealed)
    assert "**sealed**" in client.hover(sealed / CASES, '"|c"')
    assert "sealed" not in client.hover(sealed / CASES, '"|d"')
    client.open(sealed / CARDS)
    client.replace(sealed / CARDS, '"sum"', '"even"')
    (found,) = client.diagnostics(sealed / CASES, bool)
    assert found["code"] == "ATLAS_SEAL_BROKEN" and "with score 5" in found["message"]
    document = {"textDocument": {"uri": (sealed / CARDS).as_uri()}}
    lenses = client.request("textDocument/codeLens", document)
    assert lenses[1]["command"]["title"].endswith("1 sealed selection moved")
    client.replace(sealed / CARDS, '"nat",\n        "even"\n', '"nat", "sum"\n')
    client.diagnostics(sealed / CASES, lambda found: not found)


@pytest.mark.parametrize(
    ("file", "name", "is_refused"),
    [
        *((CASES, "c", True), (CASES, "p", True), (CARDS, "induct", True)),
        *(
            (CASES, "d", False),
            (CARDS, "parity", True),
            (CARDS, "sum", True),
            (CARDS, "even", False),
        ),
    ],
)
def test_a_rename_that_would_break_the_seal_is_refused(sealed, serve, file, name, is_refused):
    client = serve(sealed)
    params = client.at(sealed / file, f'"|{name}"') | {"newName": "other"}
    answer = json.dumps(client.exchange("textDocument/rename", params))
    assert ("would break the seal" in answer, "newText" in answer) == (is_refused, not is_refused)


def test_a_rename_is_offered_as_soon_as_the_seal_is_gone(sealed, serve):
    client = serve(sealed)
    params = client.at(sealed / CASES, '"|c"')
    assert "error" in client.exchange("textDocument/prepareRename", params)
    (sealed / "atlas_seal.json").unlink()
    assert client.request("textDocument/prepareRename", params)["placeholder"] == "c"

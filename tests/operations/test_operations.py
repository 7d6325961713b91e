"""Each command is a library call: the same result, nothing printed, and from any thread."""

import dataclasses
import json
import os
import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import atlas_lsp
from atlas_lsp.cli.commands import COMMANDS
from tests.support import CARDS, CASES, FIXTURES, ROOT, TOKEN, cli, copy_atlas, edit_json
from tests.support.lean import bytes_in
from tests.support.planted_rule import planted

NEW = "theorem new (n : ℕ) : 2 ∣ n * (n + 1) := by omega\n"
MORE = f"{NEW}{NEW}theorem cut : n = := h\ntheorem a : 1 < 2 := by decide\n"
TRIED = "problem_id,strategy_id,solved\n" + "".join(
    f"{n},linearity_of_expectation,1\n" for n in "at"
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A folder with an input for each command. Tests work in copies of it."""
    folder = tmp_path_factory.mktemp("original")
    (folder / "Lean/test").mkdir(parents=True)
    (folder / "Lean/a.lean").write_text("theorem a : 2 ∣ 4 := by omega", encoding="utf-8")
    (folder / "Lean/test/t.lean").write_text("lemma t : 3 < 4 := by simp", encoding="utf-8")
    (folder / "more.lean").write_text(MORE, encoding="utf-8")
    (folder / "tried.csv").write_text(TRIED, encoding="utf-8")
    for name in "atlas", "sealed":
        atlas_lsp.import_statements(folder / "Lean", into=folder / name)
    atlas_lsp.seal(folder / "sealed")
    for name in "broken", "clean", "ledger", "search-run":
        copy_atlas(FIXTURES / name, folder / name)
    planted(folder / "planted", size=80)
    copy_atlas(FIXTURES / "clean", folder / "tuned")
    edit_json(folder / "tuned" / CARDS, lambda data: data["strategies"].pop(0))
    return folder


@pytest.fixture
def twice(original, tmp_path, monkeypatch):
    """Runs two functions, each in its own copy of one folder, and gives what each returns."""

    def run(*functions):
        for number, function in enumerate(functions):
            monkeypatch.chdir(copy_atlas(original, tmp_path / str(number)))
            yield function(), bytes_in(tmp_path / str(number) / "atlas")

    return run


def serialised(result):
    return json.loads(json.dumps({"version": 1} | dataclasses.asdict(result)))


CALLS = {
    "--check": lambda: atlas_lsp.check(),
    "--check broken --fix --unsafe-fixes": lambda: atlas_lsp.check(
        "broken", fix=True, unsafe_fixes=True
    ),
    "import more.lean --into atlas": lambda: atlas_lsp.import_statements("more.lean", "atlas"),
    "import more.lean --into atlas --split Dev --dry-run": lambda: atlas_lsp.import_statements(
        ["more.lean"], into="atlas", split="Dev", dry_run=True
    ),
    "declare atlas --case a": lambda: atlas_lsp.declare("atlas", case="a"),
    "declare broken": lambda: atlas_lsp.declare("broken"),
    "seal atlas": lambda: atlas_lsp.seal("atlas"),
    "seal sealed --reseal --split test": lambda: atlas_lsp.seal(
        "sealed", split="test", reseal=True
    ),
    "seal broken": lambda: atlas_lsp.seal("broken"),
    "evaluate sealed --proofs Lean --tactics": lambda: atlas_lsp.evaluate(
        "sealed", proofs="Lean", tactics=True
    ),
    "evaluate sealed --attempts tried.csv --proofs Lean": lambda: atlas_lsp.evaluate(
        "sealed", attempts="tried.csv", proofs="Lean"
    ),
    "suggest planted --attempts planted/attempts.csv --apply": lambda: atlas_lsp.suggest(
        "planted", attempts="planted/attempts.csv", apply=True
    ),
    "score sealed": lambda: atlas_lsp.score("sealed"),
    "score atlas --case a": lambda: atlas_lsp.score("atlas", case="a"),
    "stats sealed": lambda: atlas_lsp.stats("sealed"),
    "diff clean tuned": lambda: atlas_lsp.diff("clean", "tuned"),
    "diff atlas sealed": lambda: atlas_lsp.diff("atlas", "sealed"),
    "metrics search-run --atlas clean": lambda: atlas_lsp.metrics("search-run", atlas="clean"),
    "lemmas ledger": lambda: atlas_lsp.read_ledger("ledger"),
}


@pytest.mark.parametrize("command", CALLS)
def test_a_commands_json_is_its_operations_result(twice, capfd, command):
    def on_another_thread():
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(CALLS[command]).result()

    def as_a_command():
        return json.loads(cli(*command.split(), "--format", "json").stdout)

    (result, ours), (printed, theirs) = twice(on_another_thread, as_a_command)
    assert serialised(result) == printed and ours == theirs
    assert pickle.loads(pickle.dumps(result)) == result and capfd.readouterr() == ("", "")
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(result, dataclasses.fields(result)[0].name, None)


def test_select_answers_with_a_selection(tmp_path):
    atlas_lsp.init(tmp_path)
    printed = cli("select", tmp_path, input=json.dumps({"formal_statement": NEW})).stdout
    assert json.loads(printed) == serialised(atlas_lsp.load(tmp_path).select(NEW))


@pytest.mark.parametrize("command", ["run", "run-strategy-bundle"])
def test_the_records_are_the_same(twice, monkeypatch, command):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    call = getattr(atlas_lsp, command.replace("-", "_"))
    (card, _), (printed, _) = twice(
        lambda: call("clean", "out", card=True).card,
        lambda: cli(command, "--input", "clean", "--out", "out", "--card").stdout,
    )
    assert card == json.loads(printed)


def test_the_commands_with_no_json_give_what_their_operations_do(tmp_path):
    written = atlas_lsp.init(tmp_path / "one").written
    cli("init", tmp_path / "other")
    assert bytes_in(tmp_path / "one") == bytes_in(tmp_path / "other") and CASES in written
    page = cli("board", tmp_path / "one", "--output", "-").stdout
    assert page == atlas_lsp.board(tmp_path / "one").html
    listed = re.findall(r"(?m)^[A-Z_]+", cli("rule").stdout)
    assert listed == [rule.code for rule in atlas_lsp.list_rules()]


def test_no_command_is_left_out_of_these_tests():
    tested = {command.split()[0] for command in CALLS}
    others = {"select", "run", "run-strategy-bundle", "init", "board", "rule", "attempt"}
    assert COMMANDS.keys() - tested == others


def test_an_import_lists_what_became_of_each_theorem(twice):
    ((result, _),) = twice(CALLS["import more.lean --into atlas"])
    assert (result.added, result.updated, result.merged) == (("new", "a#2"), (), ("new",))
    assert serialised(result)["skipped"] == [
        {"place": "more.lean:3", "cause": "the statement is cut short", "name": "cut"}
    ]


@pytest.mark.parametrize(
    "call",
    [
        lambda path: atlas_lsp.import_statements(path, into=path.parent / "atlas"),
        lambda path: atlas_lsp.import_statements(into=path),
        lambda path: atlas_lsp.evaluate(FIXTURES / "clean", proofs=path),
        lambda path: atlas_lsp.diff(path, FIXTURES / "clean"),
        lambda path: atlas_lsp.init(os.path.join(__file__, path.name)),
        *(atlas_lsp.declare, atlas_lsp.seal, atlas_lsp.stats, atlas_lsp.board),
        atlas_lsp.metrics,
        lambda path: atlas_lsp.metrics(FIXTURES / "search-run", ged_seconds=-1),
    ],
)
def test_a_wrong_call_raises_and_repeats_no_token(tmp_path, call):
    with pytest.raises(atlas_lsp.AtlasError) as raised:
        call(tmp_path / TOKEN)
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"split": " "}, "split has an empty value"),
        ({"keyword": ["lemma", ""]}, "keyword has an empty value"),
        ({"column": {"problem_id": ""}}, "column must map"),
        ({"column": ["problem_id=name"]}, "column must map"),
    ],
)
def test_an_import_refuses_what_its_command_does(tmp_path, arguments, cause):
    with pytest.raises(atlas_lsp.AtlasError, match=cause):
        atlas_lsp.import_statements(FIXTURES / "lean", tmp_path / "atlas", **arguments)
    assert not (tmp_path / "atlas").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["import", "a.lean", "--into", "new", "--split", " "], "--split has an empty value"),
        (["import", "a.lean", "--into", "new", "--keyword", ""], "--keyword has an empty value"),
        (["seal", "--split", ""], "--split has an empty value"),
        (["suggest", "--attempts", "a.csv", "--max-changes", "0"], "--max-changes must be"),
        (["metrics", ".", "--ged-seconds", "nan"], "--ged-seconds must be"),
        (["attempt", "--output", "a.csv", "--timeout", "inf"], "--timeout must be"),
    ],
)
def test_a_command_names_the_flag_whose_value_its_operation_refuses(atlas, words, cause):
    result = cli(*words, cwd=atlas())
    assert result.returncode == 2 and cause in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        "init _",
        "import more.lean --into _",
        "import _ --into new",
        "run --input clean --out _",
        "run --input _ --out new",
        "attempt atlas --output _",
        "evaluate atlas --proofs _",
        "evaluate atlas --attempts _",
        "suggest atlas --attempts _",
        "metrics _",
        "metrics search-run --atlas _",
        "diff clean _ --format json",
        "diff clean _",
        "score _",
        "--check clean --output _",
    ],
)
def test_an_empty_path_is_refused_and_nothing_is_written(original, line):
    before = sorted(original.rglob("*"))
    result = cli(*["" if word == "_" else word for word in line.split()], cwd=original)
    assert result.returncode == 2 and re.search("is empty: give a path|must name a", result.stderr)
    assert sorted(original.rglob("*")) == before


def test_an_empty_argument_is_not_taken_for_an_absent_one():
    with pytest.raises(atlas_lsp.AtlasError, match="no path to check"):
        atlas_lsp.check([])
    with pytest.raises(atlas_lsp.AtlasError, match="sources is empty"):
        atlas_lsp.import_statements([], into=FIXTURES / "clean", dry_run=True)
    with pytest.raises(atlas_lsp.AtlasError):  # With no atlas, no theorem would be withheld.
        atlas_lsp.metrics(FIXTURES / "search-run", atlas="")


def test_a_token_in_a_source_is_masked_in_the_result(tmp_path):
    (tmp_path / "a.lean").write_text(f"{NEW}theorem {TOKEN} : n = := h", encoding="utf-8")
    result = atlas_lsp.import_statements(tmp_path / "a.lean", tmp_path / "atlas")
    assert result.skipped[0].name == "[withheld]"


def test_the_script_in_the_docs_goes_from_lean_files_to_an_evaluation(tmp_path):
    page = (ROOT / "docs/library.md").read_text(encoding="utf-8")
    script, printed = re.findall(r"(?s)```(?:python|text)\n(.*?)```", page)[:2]
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.stdout.decode(), done.stderr) == (printed, b"")
    assert re.findall(r"(?m)^(?:import|from) (\w+)", script) == ["pathlib", "atlas_lsp"]

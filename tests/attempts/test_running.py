"""How `attempt` fills its table: again, in parts, after a kill, and on bad input."""

import csv
import dataclasses
import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import atlas_lsp
from tests.support import COMMAND, cli
from tests.support.running import (  # noqa: F401
    LEAN,
    attempted,
    driver_cache,
    imported,
    needs_lean,
    rows_of,
    set_cards,
    solved_in,
)

FILES = {
    f"src/{name}.lean": "".join(
        f"theorem {name}{n} (x : Nat) : x + {n + at} = {right} := by omega\n"
        for n, right in enumerate([f"{at} + x", f"x + {at + 1}", f"1 + x + {at + 1}"])
    )
    for at, name in enumerate("ab", 1)
}
SCRIPTS = {"rfl": "rfl", "omega": "omega", "simp": "simp"}


@pytest.fixture
def small(tmp_path):
    return imported(tmp_path, FILES, SCRIPTS)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """The table of one undisturbed run."""
    atlas = imported(tmp_path_factory.mktemp("whole"), FILES, SCRIPTS)
    with ThreadPoolExecutor(1) as pool:
        result, rows = pool.submit(attempted, atlas).result()
    assert (result.written, result.solved_by_card["omega"], len(rows)) == (18, 6, 18)
    return atlas.parent / "table.jsonl"


def assert_same(path, whole):
    """Lean's own count moves by some heartbeats with where memory lies, so a cost may round up."""
    rows, due = rows_of(path), rows_of(whole)
    assert rows.keys() == due.keys()
    for pair, row in rows.items():
        assert row == due[pair] | {"cost": pytest.approx(due[pair]["cost"], abs=1)}


@needs_lean
def test_two_jobs_and_two_shards_give_the_table_of_one_run(small, whole):
    assert_same(attempted(small, jobs=2)[0].output, whole)
    parts = [attempted(small, f"{n}.jsonl", shard=f"{n}/2") for n in (1, 2)]
    assert [{name[0] for name, _ in rows} for _, rows in parts] == [{"a"}, {"b"}]
    joined = small.parent / "joined.jsonl"
    joined.write_bytes(b"".join((small.parent / f"{n}.jsonl").read_bytes() for n in (1, 2)))
    assert_same(joined, whole)


@needs_lean
@pytest.mark.parametrize("name", ["t.csv", "t.tsv"])
def test_a_table_of_cells_is_joined_and_resumed_like_any_other(small, whole, name):
    table, delimiter = small.parent / name, "," if name == "t.csv" else "\t"
    atlas_lsp.attempt(small, output=table, lean=LEAN, shard="1/2")
    table.write_bytes((table.read_bytes() * 2)[:-3])
    result = atlas_lsp.attempt(small, output=table, lean=LEAN)
    assert (result.kept, result.written) == (9, 9) and "cut short" in result.notes[0]
    rows = csv.DictReader(table.read_text().splitlines(), delimiter=delimiter)
    assert [(row["problem_id"], row["strategy_id"], row["solved"]) for row in rows] == [
        (*pair, str(row["solved"])) for pair, row in rows_of(whole).items()
    ]
    assert atlas_lsp.evaluate(small, attempts=table).splits[0].attempts.solvable == 6


def children_of(pid):
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True)
    rows = [line.split() for line in listed.stdout.splitlines()]
    return {
        int(own) for own, parent, state in rows if pid in (None, int(parent)) and "Z" not in state
    }


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@needs_lean
@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_leaves_no_lean_and_goes_on_later(small, whole, ending):
    table, source = small.parent / "table.jsonl", small.parent / "src/b.lean"
    source.write_text("example : True := by sleep 600000\n" + FILES["src/b.lean"])
    words = "attempt", small, "--output", table, "--lean", LEAN
    with subprocess.Popen([COMMAND, *words]) as run:
        try:
            wait_until(lambda: table.exists() and table.read_bytes().count(b"\n") == 9)
            assert "another run is writing" in cli(*words).stderr
            leans = children_of(run.pid)
        finally:
            run.send_signal(ending)
    wait_until(lambda: not leans & children_of(None))
    assert leans and len(rows_of(table)) == 9
    source.write_text(FILES["src/b.lean"])
    table.write_bytes(table.read_bytes()[:-40])
    result, _ = attempted(small)
    assert (result.kept, result.written) == (8, 10) and "cut short" in result.notes[0]
    assert_same(table, whole)


@needs_lean
def test_a_second_run_does_only_what_is_absent_or_stale(small, whole, capfd):
    table = small.parent / "table.jsonl"
    table.write_bytes(whole.read_bytes())
    result, _ = attempted(small)
    assert (result.written, result.kept) == (0, 18) and table.read_bytes() == whole.read_bytes()
    printed = cli("attempt", small, "--output", table, "--lean", LEAN, "--format", "json").stdout
    assert json.loads(printed) == json.loads(
        json.dumps({"version": 1} | dataclasses.asdict(result))
    )
    assert capfd.readouterr() == ("", "")
    text = cli("attempt", small, "--output", table, "--lean", LEAN).stdout
    assert (
        text.split()[:4] == ["CARD", "SOLVES", "omega", "6"]
        and "some card: 6 of 6 problems" in text
    )
    (split,) = atlas_lsp.evaluate(small, attempts=table).splits
    assert (split.attempts.case_count, split.attempts.solvable) == (6, 6)

    set_cards(small, SCRIPTS | {"rfl": "skip"})
    (small.parent / "src/a.lean").write_text(FILES["src/a.lean"].replace("= 1 + x :", "= x :"))
    atlas_lsp.import_statements(small.parent / "src", small)
    rows = rows_of(table)
    rows["b0", "simp"]["header_digest"] = "of when the theorem was a row, and in no file"
    table.write_text("".join(json.dumps(row) + "\n" for row in rows.values()))
    result, rows = attempted(small)
    assert (result.written, len(rows), result.solved_by_card["omega"]) == (8 + 1, 18, 5)
    assert "header_digest" not in rows["b0", "simp"]
    result, rows = attempted(small, card="omega", heartbeats=1)
    assert result.written == result.statuses["out_of_budget"] == 6 and len(rows) == 18


@needs_lean
def test_a_held_out_split_is_run_only_when_named_and_sealed(tmp_path):
    files = {"src/a.lean": FILES["src/a.lean"], "src/test/b.lean": FILES["src/b.lean"]}
    atlas = imported(tmp_path, files, {"omega": "omega"})
    with pytest.raises(atlas_lsp.AtlasError, match="held out, and it is not sealed"):
        attempted(atlas, split="Test")
    sealed = atlas_lsp.seal(atlas)
    assert sealed.status == "sealed", sealed.findings
    result, rows = attempted(atlas)
    assert len(rows) == 3 and "3 held-out problems" in result.notes[0]
    _, rows = attempted(atlas, split="test")
    assert {(name[0], row["seal_digest"]) for (name, _), row in rows.items()} == {
        ("a", None),
        ("b", sealed.digest),
    }
    (tmp_path / "src/test/c.lean").write_text("theorem late : 1 = 1 := rfl\n")
    atlas_lsp.import_statements(tmp_path / "src", atlas)
    result, _ = attempted(atlas, split="test")
    assert result.notes == ("Left out: 1 problem that the seal does not fix.",)
    set_cards(atlas, {"omega": "simp"})
    with pytest.raises(atlas_lsp.AtlasError, match="its seal is broken"):
        attempted(atlas, split="test")


def program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@needs_lean
def test_a_lean_without_modules_gets_the_driver_as_a_plain_file(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    refuses = 'if [ "$1" = -o ] && grep -qx module "$3"; then exit 1; fi'
    program(lean := tmp_path / "bin/lean", f'{refuses}\nexec "{LEAN}" "$@"')
    text = "prelude\nimport Init.Tactics\ntheorem t : True := sorry\n"
    atlas = imported(tmp_path, {"src/a.lean": text}, {"right": "trivial", "wrong": "skip"})
    result = atlas_lsp.attempt(atlas, output=tmp_path / "t.jsonl", lean=lean)
    assert result.solved_by_card == {"right": 1, "wrong": 0}
    assert len([*(tmp_path / "cache/atlas-lsp").iterdir()]) == 1


@pytest.fixture
def refusal(small):
    """The error of a run with a Lean that can only say its version."""
    folder = small.parent
    version = 'if [ "$1" = --version ]; then echo "Lean (version 4.2.0, Release)"; exit; fi'
    program(folder / "bin/lean", f"{version}\nexit 1")
    program(folder / "bin/lake", f": > {folder}/lake-ran")

    def run(*words, path=f"{folder}/bin"):
        done = cli("attempt", small, "--output", "t.jsonl", *words, cwd=folder, env={"PATH": path})
        assert done.returncode == 2 and not (folder / "lake-ran").exists()
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "does not compile under Lean 4.2.0. It was tested with Lean 4.33"),
        ("--lean nowhere", "which is no program"),
        ("--lean /bin/sh", "is not Lean 4"),
        ("--output t.json", "must end in .jsonl, .csv or .tsv"),
        ("--output src/a.lean", "an input of this command"),
        ("--card omeg", 'did you mean "omega"?'),
        ("--split test", 'no split "test"'),
        ("--shard 0/2", "with I from 1 to N"),
        ("--shard 3/2", "with I from 1 to N"),
        ("--heartbeats 0", "heartbeats must be a whole number above 0"),
        ("--jobs -1", "jobs must be a whole number above 0"),
    ],
)
def test_a_wrong_call_gets_its_cause_and_cure(refusal, words, message):
    assert message in refusal(*words.split())


def test_with_no_lean_nothing_is_written(refusal, tmp_path):
    assert "there is no `lean` on the path" in refusal(path=os.devnull)
    assert not (tmp_path / "t.jsonl").exists()


@pytest.mark.parametrize("name", ["t.jsonl", "t.csv"])
@pytest.mark.parametrize("text", ["notes", '{"problem_id": "a0", "solved": true}\n', "a,b\n1,2"])
def test_another_file_is_not_written_over(refusal, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert f"{name}:1 is not a row that this command wrote" in refusal("--output", name)
    assert (tmp_path / name).read_text() == text


def test_lake_is_not_started_where_it_would_fetch(refusal, tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "p"\n')
    assert "it has no lake-manifest.json. Run `lake build`" in refusal()
    manifest = {"packages": [{"type": "git", "name": "mathlib", "rev": "0" * 40}]}
    (tmp_path / "lake-manifest.json").write_text(json.dumps(manifest))
    assert 'the package "mathlib" is absent' in refusal()


def test_elan_is_not_left_to_fetch_a_toolchain(refusal, tmp_path):
    program(tmp_path / "bin/elan", "echo 'leanprover/lean4:v4.2.0 (default)'")
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:v4.9.0\n")
    assert '"leanprover/lean4:v4.9.0", which elan would have to fetch' in refusal()
    (tmp_path / "lean-toolchain").write_text("v4.2.0\n")
    assert "does not compile" in refusal()

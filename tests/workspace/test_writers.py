"""Writers take turns, and the next one completes the work of one that was killed."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from atlas_lsp.errors import AtlasError
from atlas_lsp.workspace.writing import locked, write_together
from tests.support import CARDS, CASES, COMMAND, PROBLEMS, case, cli, edit_json, summary

JOURNAL = ".atlas-lsp-journal.json"
UNFINISHED = ("WRITE_UNFINISHED", "")


def source(folder, name):
    path = folder / f"{name}.lean"
    path.write_text(f"theorem {name} (n : ℕ) : n % {len(name)} < {len(name)} := sorry\n")
    return path


def cases_in(folder):
    return [one["problem_id"] for one in json.loads((folder / CASES).read_text())["cases"]]


def hidden_in(folder):
    return [name for name in os.listdir(folder) if name.startswith(".")]


def killed_at_rename(number, *words):
    program = f"""
import itertools, os
renames, replace = itertools.count(1), os.replace
os.replace = lambda *pair: os.kill(os.getpid(), 9) if next(renames) == {number} else replace(*pair)
from atlas_lsp.cli.main import main; main()
"""
    done = subprocess.run([sys.executable, "-c", program, *map(str, words)], capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr


@pytest.fixture
def half_imported(tmp_path, atlas):
    """An atlas whose problem `b` has no case yet."""
    folder = atlas(tag_rules={"tags": []})
    killed_at_rename(2, "import", source(tmp_path, "b"), "--into", folder)
    assert '"b"' in (folder / PROBLEMS).read_text() and cases_in(folder) == ["p"]
    return folder


def test_every_writer_waits_its_turn_and_none_is_lost(tmp_path):
    folder = tmp_path / "atlas"
    assert cli("init", folder).returncode == 0
    commands = [["import", source(tmp_path, name), "--into", folder] for name in ("a", "bb")]
    commands += [["declare", folder], ["--check", "--fix", folder], ["init", folder]]
    with locked(str(folder)):
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        writers = [subprocess.Popen([COMMAND, *words], **pipes) for words in commands]
        for writer in writers:
            assert writer.stderr.readline().startswith(b"Waiting for another command")
    errors = [writer.communicate()[1] for writer in writers]
    assert [writer.returncode for writer in writers] == [0, 0, 0, 0, 2], errors
    assert {"a", "bb"} <= set(cases_in(folder)) and not hidden_in(folder)


def test_threads_take_turns_even_through_a_link_or_in_a_folder_that_comes_and_goes(tmp_path):
    real, linked, new = tmp_path / "real", tmp_path / "linked", tmp_path / "new/atlas"
    write_together({str(real / CASES): b""})
    linked.mkdir()
    (linked / CASES).symlink_to(real / CASES)
    handler = signal.getsignal(signal.SIGINT)

    def add(folder):
        with locked(str(new)):
            assert new.is_dir()
        with locked(str(folder)):
            data = (folder / CASES).read_bytes() + b"x"
            write_together({str(folder / CASES): data, str(folder / CARDS): data})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add, [real, linked] * 10))
    assert (real / CASES).read_bytes() == b"x" * 20 and not hidden_in(real) + hidden_in(linked)
    assert signal.getsignal(signal.SIGINT) is handler


def test_a_killed_import_blocks_until_the_next_one_completes_it(tmp_path, half_imported):
    assert UNFINISHED in summary(half_imported)
    again = cli("import", tmp_path / "b.lean", "--into", half_imported)
    assert again.returncode == 0 and "is now complete" in again.stderr
    assert cases_in(half_imported) == ["p", "b"] and not hidden_in(half_imported)
    assert UNFINISHED not in summary(half_imported)


def test_a_half_written_atlas_is_never_sealed(tmp_path):
    folder = tmp_path / "atlas"
    assert cli("import", source(tmp_path, "a"), "--into", folder).returncode == 0
    killed_at_rename(2, "import", source(tmp_path, "bb"), "--into", folder)
    cli("seal", folder)
    seal = folder / "atlas_seal.json"
    assert not seal.exists() or len(json.loads(seal.read_text())["cases"]) == 2
    assert cli("--check", "--fix", folder).returncode == 0 and cases_in(folder) == ["a", "bb"]


@pytest.mark.parametrize("rename", [1, 3])
def test_a_killed_init_can_run_again(tmp_path, rename):
    killed_at_rename(rename, "init", tmp_path)
    assert cli("init", tmp_path).returncode == 0
    assert not hidden_in(tmp_path) and not summary(tmp_path)


def test_an_edit_made_after_the_kill_is_kept(tmp_path, half_imported):
    edit_json(half_imported / CASES, lambda file: file["cases"].append(case("mine")))
    with pytest.raises(AtlasError, match=f"{CASES} changed since"), locked(str(half_imported)):
        pass
    assert UNFINISHED in summary(half_imported)
    again = cli("import", tmp_path / "b.lean", "--into", half_imported)
    assert "Gave a case to 1 problem that had none" in again.stdout
    assert cases_in(half_imported) == ["p", "p", "b"] and not hidden_in(half_imported)


def test_files_that_were_put_back_stay_so(atlas, half_imported):
    atlas(tag_rules={"tags": []})
    with locked(str(half_imported)) as completed:
        assert not completed and cases_in(half_imported) == ["p"]
    assert not hidden_in(half_imported)


@pytest.mark.parametrize("text", ["", '{"hypothesis_cases.json": {"bef', "[1]"])
def test_a_journal_that_was_cut_short_is_cleared_with_its_drafts(atlas, text):
    folder = atlas()
    (folder / JOURNAL).write_text(text)
    (folder / f".atlas-lsp-{CASES}.new").write_text("{")
    assert summary(folder) == [UNFINISHED]
    with locked(str(folder)):
        assert not hidden_in(folder) and not summary(folder)

"""A write changes only the bytes at fault, and a failed one changes none."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest

from tests.support import CARDS, CASES, PROBLEMS, atlas_texts, card, case, cli, installed, problem
from tests.support.repository import git

FIX = "--check", "--fix", "--unsafe-fixes"
ODD = '"weight": 1.10, "huge": 1e400, "note": "\\u00e9"'
INDUCT, PARITY = (f'{{"strategy_id": "{name}", "score": %s}}' for name in ("induct", "parity"))


def ranked(rows):
    return f'{{"cases": [{{"case_id": "c", "problem_id": "p", "candidate_scores": [{rows}]}}]}}'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{INDUCT % f'1, {ODD}'},{PARITY % '4.0'}", f"{INDUCT % f'9, {ODD}'},{PARITY % '4.0'}"),
        (f"{PARITY % f'4, {ODD}'} , {INDUCT % 1}", f"{INDUCT % 9} , {PARITY % f'4, {ODD}'}"),
        (INDUCT % f"9, {ODD}", f"{INDUCT % f'9, {ODD}'}, {PARITY % 4}"),
        (f"{INDUCT % 9}, {{}}, {PARITY % f'4, {ODD}'}", f"{INDUCT % 9}, {PARITY % f'4, {ODD}'}"),
        ("", f"{INDUCT % 9}, {PARITY % 4}"),
    ],
)
def test_a_row_keeps_its_other_fields_as_they_are_written(atlas, before, after):
    folder = atlas(cases=ranked(before))
    assert cli(*FIX, folder).returncode == 0
    assert (folder / CASES).read_text() == ranked(after)


def test_a_new_row_is_laid_out_as_the_others(atlas):
    rows = [{"strategy_id": "induct", "score": 9}, {"strategy_id": "parity", "score": 4}]
    folder = atlas(cases=[case(candidate_scores=rows[1:])])
    cli(*FIX, folder)
    assert (folder / CASES).read_text() == atlas_texts(cases=[case(candidate_scores=rows)])[CASES]


def test_a_read_only_file_is_refused_by_name_and_nothing_is_written(atlas):
    folder = atlas(problems=[problem(tags=["nat", "nat"])], cases=[case(score=1)])
    before = (folder / PROBLEMS).read_text()
    (folder / CASES).chmod(0o444)
    for words in FIX, ["declare"]:
        result = cli(*words, cwd=folder)
        assert result.returncode == 2 and f"{CASES} is read-only" in result.stderr
    assert (folder / PROBLEMS).read_text() == before and len(os.listdir(folder)) == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_file_keeps_its_owner(atlas):
    path = atlas(cases=[case(score=1)]) / CASES
    os.chown(path, 1234, 4321)
    assert cli(*FIX, path).returncode == 0
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 4321)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_in_the_middle_of_a_write_leaves_whole_files_and_no_others(atlas, name):
    folder = atlas(problems=[problem(tags=["nat", "nat"])], cases=[case(score=1)])
    program = (
        # Under nohup the command would inherit an ignored SIGHUP, and never be stopped.
        "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        f"import os; os.fsync = lambda _: os.kill(os.getpid(), {getattr(signal, name):d})\n"
        "from atlas_lsp.cli.main import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, *FIX, folder], capture_output=True)
    assert done.returncode in (130, -getattr(signal, name))
    assert len(os.listdir(folder)) == 3 and cli("--check", "--strict", folder).returncode == 0


def test_init_on_a_full_disk_leaves_nothing_and_can_run_again(tmp_path):
    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = installed("init", tmp_path / "new/atlas", preexec_fn=nearly_full)
    assert result.returncode == 2 and "cannot be written" in result.stderr
    assert os.listdir(tmp_path) == [] and cli("init", tmp_path / "new/atlas").returncode == 0


def test_each_finding_that_is_mended_counts(atlas):
    folder = atlas(problems=[problem(tags=["nat", "nat", "sum", "sum"])])
    assert "A safe fix exists for 2 findings" in cli("--check", folder).stdout
    assert "2 fixes applied" in cli("--check", "--fix", folder).stdout


STYLES = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no last newline": lambda text: text.rstrip()[:-1].rstrip() + "}",
    "blank lines at the end": lambda text: text + "\n\n",
    "one line": lambda text: json.dumps(json.loads(text)),
    "a record a line": lambda text: json.dumps(json.loads(text)).replace("}, ", "},\n"),
    "a mark": lambda text: "\ufeff" + json.dumps(json.loads(text)),
    "mixed": lambda text: text.replace(",\n", ",\r\n").replace("  ", "\t"),
    "unseen text": lambda text: text.replace("fine", "\u00a0\u200b\u2028"),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("tool", [["git", "apply", "-p0"], ["patch", "--binary", "-p0"]])
def test_the_diff_is_a_patch_that_does_what_the_fix_does(tmp_path, atlas, style, tool):
    cases = [case(f"c{i}", note="fine", score=9 - (i % 50 > 47)) for i in range(250)]
    cases += [case("x", selected_strategy_id="induct"), case("y", classifier=None, score=9)]
    cards = [card("induct", ["nat", "sum", "sum"], expansion=["range"])]
    texts = {name: STYLES[style](text) for name, text in atlas_texts(cards, cases=cases).items()}
    folder = atlas(texts[CARDS], cases=texts[CASES]).rename(tmp_path / "my atlas")
    cli("--check", "--diff", "--unsafe-fixes", "--output", "patch", cwd=tmp_path)
    git(tmp_path, "init", "--quiet")
    with (tmp_path / "patch").open("rb") as patch:
        subprocess.run(tool, stdin=patch, cwd=tmp_path, check=True, capture_output=True)
    patched = [(folder / name).read_bytes() for name in (CARDS, CASES)]
    fixed = atlas(texts[CARDS], cases=texts[CASES])
    assert cli(*FIX, fixed).returncode == 0
    assert patched == [(fixed / name).read_bytes() for name in (CARDS, CASES)]

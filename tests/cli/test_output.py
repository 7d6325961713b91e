"""`--output` never replaces an input, and its suffix gives the format."""

import json
import os

import pytest

from atlas_lsp.cli.arguments import parse
from atlas_lsp.companions.metrics.files import log_files, runs_in, theorems_in
from atlas_lsp.errors import AtlasError
from atlas_lsp.workspace.outputs import require_no_input
from tests.support import CARDS, CASES, FIXTURES, case, cli, copy_atlas
from tests.support.one_thread import quick_workers  # noqa: F401


def assert_refused(victim, *words, cwd):
    before = victim.read_bytes()
    result = cli(*words, cwd=cwd)
    assert result.returncode == 2 and "nothing was written" in result.stderr, result.stderr
    assert victim.read_bytes() == before


def test_proofs_are_not_written_over(atlas):
    folder = atlas()
    proofs = folder / "found.jsonl"
    proofs.write_text(json.dumps({"name": "p", "formal_proof": "by omega"}))
    assert_refused(proofs, "evaluate", "--proofs", proofs.name, "--output", proofs, cwd=folder)


def test_settings_are_not_written_over_and_nothing_is_fixed_first(atlas):
    folder = atlas(cases=[case(score=1)])
    (folder / "pyproject.toml").write_text("[tool.atlas-lsp]\n")
    words = "--check", "--fix", "--unsafe-fixes", "--output", "pyproject.toml"
    assert_refused(folder / CASES, *words, cwd=folder)


def test_logs_are_not_written_over_but_an_earlier_report_beside_them_is(tmp_path):
    run = copy_atlas(FIXTURES / "search-run", tmp_path)
    every = {str(path) for path in run.rglob("*.json*")}
    (run / "report.json").write_text("{}")
    runs = runs_in(str(run))
    assert set(log_files(runs, [(one, n) for one in runs for n in theorems_in(one)])) == every
    log = next(run.rglob("*_history.json*"))
    assert_refused(log, "metrics", ".", "--output", log, cwd=run)


def test_no_record_is_written_if_one_would_replace_an_input(tmp_path, atlas):
    folder, out = atlas(), tmp_path / "out"
    cli("run", "--input", folder, "--out", out)
    names = sorted(os.listdir(out))
    for name in names:
        (out / name).unlink()
    os.link(folder / CARDS, out / names[-1])
    assert_refused(folder / CARDS, "run", "--input", folder, "--out", out, cwd=tmp_path)
    assert os.listdir(out) == names[-1:]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_files_are_compared_and_not_names(tmp_path, link):
    proofs, other = tmp_path / "found.jsonl", tmp_path / "Found.JSONL"
    proofs.write_text("{}")
    link(proofs, other)
    for output, source in (proofs, other), (other, proofs):
        with pytest.raises(AtlasError, match="is the same file as"):
            require_no_input(str(output), [str(source)])


def test_where_letter_case_is_ignored_no_spelling_of_an_atlas_file_is_written(atlas):
    folder = atlas()
    require_no_input(str(folder / "Tag_Rules.json"), [])
    os.link(folder / CARDS, folder / CARDS.upper())  # As such a disk has it.
    for name in "Strategy_Atlas.json", "Tag_Rules.json":
        with pytest.raises(AtlasError, match="an atlas's file"):
            require_no_input(str(folder / name), [])


@pytest.mark.parametrize(
    ("words", "form"),
    [
        ("metrics run --output x.html", "html"),
        ("metrics run --output X.JSON", "json"),
        ("metrics run --output x.html --format text", "text"),
        ("metrics run --output x.txt", "text"),
        ("metrics run", "text"),
        ("diff a b --output x.md", "markdown"),
        ("stats --output x.json", "json"),
        ("evaluate --proofs p --output x.json", "json"),
        ("--check --output x.json", "json"),
        ("--check --output x.sarif", "sarif"),
        ("--check --output x.sarif.json", "sarif"),
        ("--check --output x.xml", "junit"),
    ],
)
def test_the_suffix_gives_the_format(words, form, capsys):
    assert parse(words.split()).format == form and not capsys.readouterr().err


def test_a_suffix_of_a_format_that_the_command_lacks_is_pointed_out(capsys):
    assert parse(["stats", "--output", "x.html"]).format == "text"
    assert "no html format" in capsys.readouterr().err

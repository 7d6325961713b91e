import gzip
import json
import re
import subprocess
from xml.etree import ElementTree

import pytest
import yaml

from tests.support import CASES, PROBLEMS, ROOT, card, case, cli, problem, write_atlas

NASTY = "x\n::error::y\r%0A,:\x01\ud800<&[a](b){0}"
ONE_CARD = [card("induct", ["nat", "sum"])]  # A second would draw a hint, since it never wins.


@pytest.fixture
def repository(tmp_path):
    (tmp_path / ".git").mkdir()
    repeated = [problem(tags=["nat", "nat", "sum"])]
    write_atlas(tmp_path / "sub/a,b: é", ONE_CARD, repeated, [case(classifier=NASTY)])
    return tmp_path


def test_annotations_are_one_escaped_line_each_with_errors_first(repository):
    error, warning = cli(
        "--check", "--format", "github", cwd=repository / "sub"
    ).stdout.splitlines()
    assert error.startswith(
        "::error title=MATH_STRATEGY_DECLARED_VERDICT_STALE,"
        f"file=sub/a%2Cb%3A é/{CASES},line=6,endLine=6,col=21,endColumn="
    )
    assert "%250A" in error and warning.startswith("::warning ")


def sarif(cwd):
    assert cli("--check", "--format", "sarif", "--output", "x/out.sarif", cwd=cwd).stdout == ""
    return json.loads((cwd / "x/out.sarif").read_text())["runs"][0]


def test_sarif_has_rules_relative_uris_and_stable_fingerprints(repository):
    run = sarif(repository / "sub")
    first = run["results"][0]
    assert run["tool"]["driver"]["rules"][first["ruleIndex"]]["id"] == first["ruleId"]
    assert run["columnKind"] == "unicodeCodePoints"
    related = first["relatedLocations"][0]["physicalLocation"]["artifactLocation"]
    assert related == {"uri": f"sub/a%2Cb%3A%20%C3%A9/{PROBLEMS}"}
    assert "\\[a\\](b){{0}}" in first["message"]["text"]
    write_atlas(repository / "sub/a,b: é", cases=[case("new"), case(classifier="other")])
    assert sarif(repository)["results"][0]["partialFingerprints"] == first["partialFingerprints"]


def test_sarif_counts_from_one_in_an_empty_file(atlas):
    (result,) = sarif(atlas(cases=""))["results"]
    assert set(result["locations"][0]["physicalLocation"]["region"].values()) == {1}


@pytest.mark.parametrize(("flags", "failures"), [([], "1"), (["--strict"], "2")])
def test_junit_is_well_formed_and_fails_what_blocks(repository, flags, failures):
    write_atlas(repository / "clean", ONE_CARD)
    root = ElementTree.fromstring(
        cli("--check", "--format", "junit", *flags, cwd=repository).stdout
    )
    assert (root.get("tests"), root.get("failures"), len(root)) == ("3", failures, 2)


def test_changed_checks_each_touched_atlas_once_and_passes_other_files(repository):
    def check(*paths):
        result = cli("--check", "--changed", "--format", "concise", *paths, cwd=repository)
        return result.returncode, len(result.stdout.splitlines())

    assert check(f"sub/a,b: é/{CASES}", "sub/a,b: é/copied/tool.py") == (1, 2)
    assert check("README.md") == (0, 0)
    assert check("atlas-lsp.toml") == (1, 2)
    (repository / "atlas-lsp.toml").write_text('exclude = ["sub"]')
    assert check(f"sub/a,b: é/{CASES}") == (0, 0)


def paths_for_github(cwd, *words, workspace=""):
    """The files of the annotations, which their messages and the SARIF report must agree with."""
    env = {"GITHUB_WORKSPACE": str(workspace)}
    lines = cli("--check", "--format", "github", *words, cwd=cwd, env=env).stdout
    annotated = set(re.findall(r"file=(.*?),.*?::\1:", lines))
    log = json.loads(cli("--check", "--format", "sarif", *words, cwd=cwd, env=env).stdout)
    assert set(re.findall(r'"uri": "(.*?)"', json.dumps(log))) == annotated
    return annotated


@pytest.mark.parametrize(
    ("checkouts", "cwd", "expected"),
    [
        (["repo"], ".", "sub/a"),
        (["repo"], "repo/sub", "sub/a"),
        (["repo", "repo/sub"], ".", "sub/a"),
        (["repo", "repo/sub"], "repo/sub", "sub/a"),
        ([".", "repo"], ".", "repo/sub/a"),
        (["..", "repo"], ".", "sub/a"),
        ([], "repo", "repo/sub/a"),
    ],
)
def test_paths_start_at_the_top_of_the_jobs_checkout(tmp_path, checkouts, cwd, expected):
    job = tmp_path / "job"
    write_atlas(job / "repo/sub/a", cases="")
    for folder in checkouts:
        subprocess.run(["git", "init", "-q", job / folder], check=True)
    (tmp_path / "link").symlink_to(job)
    named = tmp_path / "link/repo/sub/a"
    assert paths_for_github(job / cwd, named, workspace=tmp_path / "link") == {
        f"{expected}/{CASES}"
    }


def test_outside_a_job_paths_start_at_the_files_own_checkout(tmp_path):
    write_atlas(tmp_path / "repo/a", cases="")
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    assert paths_for_github(tmp_path, "repo") == {f"a/{CASES}"}


def test_findings_at_one_place_have_their_own_fingerprints_and_test_names(tmp_path):
    write_atlas(tmp_path / "broken", cases=[{}])
    for name in "clean", "clean_too":
        write_atlas(tmp_path / name, ONE_CARD)
    results = sarif(tmp_path)["results"]
    for key in "primaryLocationLineHash", "atlasFinding/v1":
        assert len({one["partialFingerprints"][key] for one in results}) == len(results)
    root = ElementTree.fromstring(cli("--check", "--format", "junit", cwd=tmp_path).stdout)
    names = [test.get("name") for test in root.iter("testcase")]
    assert len(set(names)) == len(names) == len(results) + 2
    assert any(re.fullmatch(r"\w+ at .* \(2\)", name) for name in names)


def test_sarif_past_githubs_limit_keeps_the_errors_and_says_that_it_is_cut(tmp_path):
    repeats = [problem(f"p{number}", tags=["nat", "nat", "sum"]) for number in range(25_001)]
    write_atlas(tmp_path / "a", problems=[problem(), *repeats])
    write_atlas(tmp_path / "z", cases=[case(classifier="stale")])
    result = cli("--check", "--format", "sarif", cwd=tmp_path)
    (run,) = json.loads(result.stdout)["runs"]
    assert result.returncode == 1
    assert [one["level"] for one in run["results"]] == ["error"] + ["warning"] * 24_999
    (notification,) = run["invocations"][0]["toolExecutionNotifications"]
    assert "the 25,000 most severe of" in notification["message"]["text"]
    assert notification["message"]["text"] in result.stderr
    assert len(gzip.compress(result.stdout.encode())) < 10_000_000  # GitHub's limit on a file.


def run_hook(cwd, files, args=None):
    """Runs the hook as pre-commit does: its entry, its args or the project's, and the files."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    _, *words = hook["entry"].split()
    for name in files:
        (cwd / name).touch()
    return cli(*words, *(hook["args"] if args is None else args), *files, cwd=cwd)


@pytest.mark.parametrize(
    ("args", "files"),
    [
        (None, ["-notes.md", "-h", "--version", "--fix", "--output=x", "--", "-"]),
        (["--format", "concise"], ["-notes.md", "-help.md", "--notes"]),
        (["--format", "concise", "--"], ["-notes.md", "--version"]),
    ],
)
def test_the_hook_takes_no_file_for_a_flag(tmp_path, args, files):
    write_atlas(tmp_path / "-atlas", cases=[case(classifier="stale")])
    assert run_hook(tmp_path, files, args).returncode == 0
    blocked = run_hook(tmp_path, [*files, f"-atlas/{CASES}"], args)
    assert blocked.returncode == 1 and "VERDICT_STALE" in blocked.stdout


def test_the_hook_obeys_a_projects_args_and_refuses_a_word_that_could_be_either(tmp_path):
    write_atlas(tmp_path / "a", problems=[problem(tags=["nat", "nat", "sum"])])
    files = ["-notes.md", f"a/{PROBLEMS}"]
    assert run_hook(tmp_path, files).returncode == 0
    assert run_hook(tmp_path, files, ["--strict"]).returncode == 1
    refused = run_hook(tmp_path, ["--version", *files], ["--strict"])
    assert refused.returncode == 2 and "both an option and a file" in refused.stderr

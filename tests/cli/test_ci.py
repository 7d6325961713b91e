import json
from xml.etree import ElementTree

import pytest

from tests.support import CASES, PROBLEMS, case, cli, problem, write_atlas

NASTY = "x\n::error::y\r%0A,:\x01\ud800<&[a](b){0}"


@pytest.fixture
def repository(tmp_path):
    (tmp_path / ".git").mkdir()
    repeated = [problem(tags=["nat", "nat", "sum"])]
    write_atlas(tmp_path / "sub/a,b: é", problems=repeated, cases=[case(classifier=NASTY)])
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
    write_atlas(repository / "clean")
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

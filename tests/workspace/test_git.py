"""In a repository, git decides what is there."""

import hashlib
import json
import os
import random
import shutil

import pytest

from atlas_lsp.workspace.discovery import walk
from tests.support import CARDS, CASES, PROBLEMS, card, case, cli, problem, write_atlas
from tests.support.repository import commit, git
from tests.workspace.test_discovery import checked

POLICY = "core/private_state_forbidden_classes.json"
HERON = json.dumps({"classes": [{"terms": [{"token": "HERON"}]}]})


def stale(folder):
    return write_atlas(folder, cases=[case(score=1)])


@pytest.mark.parametrize("patterns", ["data/**\n!data/**/\n!data/**/*.json", "data/", "*"])
@pytest.mark.parametrize("folder", ["data/a", "data/node_modules/a"])
def test_what_is_committed_is_checked_whatever_the_patterns(tmp_path, patterns, folder):
    stale(tmp_path / folder)
    (tmp_path / ".gitignore").write_text(patterns)
    assert checked(cwd=commit(tmp_path)) == [folder]
    assert checked("data", cwd=tmp_path) == [folder]


def test_discovery_agrees_with_git_on_random_patterns(tmp_path):
    chance, names = random.Random(13), ["data", "a", "b c", "é"]
    folders = [f"{one}/{other}".strip("/") for one in names for other in ["", *names[:3]]]
    for folder in [*folders, "data/a/data"]:
        write_atlas(tmp_path / folder)
    git(tmp_path, "init", "--quiet")
    git(tmp_path, "add", "data/a/data", f"é/a/{CASES}")
    pieces, outcomes = [*names, "*", "**", "?", "[ab]*", "*.json", CASES], set()

    def pattern():
        steps = "/".join(chance.choices(pieces, k=chance.randint(1, 3)))
        return chance.choice(["", "", "!", "/", "!/"]) + steps + chance.choice(["", "/"])

    for _ in range(150):
        for file in ".gitignore", "data/.gitignore", ".git/info/exclude":
            patterns = [pattern() for _ in range(chance.randint(0, 4))]
            (tmp_path / file).write_text("\n".join(patterns), encoding="utf-8")
        listed = git(tmp_path, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        files = [tmp_path / path for path in listed.split("\0")]
        wanted = {str(path.parent) for path in files if path.name in (CARDS, PROBLEMS, CASES)}
        assert set(walk(tmp_path)) == wanted
        outcomes.add(frozenset(wanted))
    assert len(outcomes) > 20


def test_an_ignored_worktree_is_left_alone(tmp_path):
    commit(stale(tmp_path / "a").parent)
    git(tmp_path, "worktree", "add", "--quiet", "trees/other")
    assert checked(cwd=tmp_path) == ["a", "trees/other/a"]
    (tmp_path / ".git/info/exclude").write_text("/trees\n")
    assert cli("--check", "--fix", "--unsafe-fixes", cwd=tmp_path).returncode == 0
    assert checked("trees/other", cwd=tmp_path) == ["trees/other/a"]


@pytest.mark.parametrize("outer", ["none", "untracked", "submodule"])
def test_a_nested_repository_is_judged_by_its_own_git(tmp_path, outer):
    stale(tmp_path / "inner/data")
    (tmp_path / "inner/.gitignore").write_text("data\nscratch")
    stale(commit(tmp_path / "inner") / "scratch")
    stale(tmp_path / "inner/new")
    (tmp_path / ".gitignore").write_text("new/")
    if outer != "none":
        commit(tmp_path) if outer == "submodule" else git(tmp_path, "init", "--quiet")
    assert checked(cwd=tmp_path) == ["inner/data", "inner/new"]


def test_an_ignored_folder_that_is_named_is_checked(tmp_path):
    (commit(stale(tmp_path / "a").parent) / ".gitignore").write_text("out")
    stale(tmp_path / "out/b")
    assert (checked(cwd=tmp_path), checked("out", cwd=tmp_path)) == (["a"], ["out/b"])


def test_without_git_no_ignore_file_can_hide_what_it_tracks(tmp_path):
    stale(tmp_path / "data/a")
    (tmp_path / ".gitignore").write_text("data/")
    assert cli("--check", cwd=commit(tmp_path), env={"PATH": ""}).returncode == 1


def test_outside_a_repository_a_pattern_can_bring_files_back(tmp_path):
    stale(tmp_path / "data/a")
    (tmp_path / ".gitignore").write_text("data/**\n!data/**/\n!data/**/*.json")
    assert checked(cwd=tmp_path) == ["data/a"]


def test_the_variables_of_a_hook_do_not_mislead_git(tmp_path):
    commit(stale(tmp_path / "inner/a").parent)
    (tmp_path / ".git").mkdir()
    assert cli("--check", cwd=tmp_path, env={"GIT_DIR": "nowhere"}).returncode == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (POLICY, HERON),
        ("atlas-lsp.toml", "strict = true"),
        ("pyproject.toml", "[tool.atlas-lsp]\nstrict = true"),
        ("a/tag_rules.json", '{"tags": []}'),
    ],
)
def test_an_input_that_a_sparse_checkout_leaves_out_is_an_error(tmp_path, path, text):
    write_atlas(tmp_path / "a", problems=[problem(tags=["nat", "nat"], note="HERON")])
    (tmp_path / path).parent.mkdir(exist_ok=True)
    (tmp_path / path).write_text(text)
    assert cli("--check", cwd=commit(tmp_path)).returncode == 1
    git(tmp_path, "sparse-checkout", "set", "--no-cone", "/*", f"!/{path}")
    result = cli("--check", cwd=tmp_path)
    assert result.returncode == 2 and f"{path}:1: git tracks this file" in result.stderr


def test_a_sparse_checkout_that_has_every_input_passes_and_the_policy_is_named(tmp_path):
    write_atlas(tmp_path / "a")
    (tmp_path / "pyproject.toml").write_text("[project]")
    assert "Leak policy: the built-in tokens only\n" in cli("--check", cwd=tmp_path).stdout
    (tmp_path / "core").mkdir()
    (tmp_path / POLICY).write_text(HERON)
    git(commit(tmp_path), "sparse-checkout", "set", "--no-cone", "/a", "/core")
    result = cli("--check", cwd=tmp_path)
    assert result.returncode == 0 and f"Leak policy: {POLICY}\n" in result.stdout
    report = json.loads(cli("--check", "--format", "json", cwd=tmp_path).stdout)
    assert report["policies"] == [POLICY]


def with_copy(folder, stated, on_disk):
    kinds = {"source_import_class": "copied_non_secret_macro_body"}
    row = {"path": "copy.txt", "material_class": "public_macro_tool_body", **kinds}
    row |= {"sha256": hashlib.sha256(stated).hexdigest(), "byte_count": len(stated)}
    write_atlas(folder, source_module_manifest={"modules": [row], **kinds})
    (folder / "copy.txt").write_bytes(on_disk)
    return folder


@pytest.mark.parametrize(
    ("on_disk", "autocrlf", "says"),
    [
        (b"one\r\n", "false", "Only the line endings differ"),
        (b"two\r\n", "true", "git converts its line endings"),
        (b"version https://git-lfs.github.com/spec/v1\n", "false", "git lfs pull"),
        (b"two\r\n", "false", "2 fixes applied"),
        (b"three\n", "true", "2 fixes applied"),
    ],
)
def test_no_digest_is_written_that_other_clones_would_fail(tmp_path, on_disk, autocrlf, says):
    git(with_copy(tmp_path, b"one\n", on_disk), "init", "--quiet")
    git(tmp_path, "config", "core.autocrlf", autocrlf)
    result = cli("--check", "--fix", "--unsafe-fixes", cwd=tmp_path)
    assert says in result.stdout and result.returncode == ("applied" not in says)


@pytest.fixture
def history(tmp_path):
    """A repository whose atlas scored 4 at the commit "fix: a", and scores 8 now."""
    folder = write_atlas(tmp_path / ".atlases/a", [card("induct", ["nat"])])
    (tmp_path / "common").mkdir()
    shutil.move(folder / CARDS, tmp_path / "common/cards.json")
    (folder / CARDS).symlink_to("../../common/cards.json")
    (tmp_path / "link").symlink_to(".atlases/a")
    commit(tmp_path, "fix: a")
    write_atlas(folder, [card("induct", ["nat", "sum"])])
    return tmp_path


@pytest.mark.parametrize(
    "side",
    [
        "HEAD^{/fix: a}:.atlases/a",
        "HEAD@{2099-01-01 10:00:00}:.atlases/a/",
        "HEAD:.atlases/a",
        "HEAD:../.atlases/a",
        "HEAD:link",
        f"HEAD:.atlases/a/{CASES}",
    ],
)
def test_diff_takes_what_git_takes(history, side):
    result = cli("diff", side, "../.atlases/a", cwd=history / "common")
    assert "induct (4) → induct (8)" in result.stdout, result.stderr


def test_diff_names_a_link_that_leaves_the_repository(history):
    (history / ".atlases/a" / CARDS).unlink()
    (history / ".atlases/a" / CARDS).symlink_to(os.path.abspath(history / "common/cards.json"))
    result = cli("diff", "HEAD:.atlases/a", "link", cwd=commit(history))
    assert result.returncode == 2 and "leads out of the repository" in result.stderr

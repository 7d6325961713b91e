import json
import re
import shlex
import subprocess

import pytest
from hypothesis import given

from atlas_lsp.engine.findings import Safety
from atlas_lsp.errors import AtlasError
from atlas_lsp.operations.fixing import FixPlan
from atlas_lsp.text.edits import apply
from atlas_lsp.text.file import File
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from atlas_lsp.workspace.fixing import Fixer
from atlas_lsp.workspace.load import Workspace
from tests.support import CARDS, CASES, PROBLEMS, ROOT, TOKEN, atlas_texts, card, case, cli, problem
from tests.support.memory import ATLASES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_stale_value_needs_an_unsafe_fix_which_changes_only_its_bytes(atlas, encoding):
    stale = case(score=123, retrieval_bonus=1.0, expected_score=456, proof_body="x")
    text = atlas_texts(cases=[stale])[CASES].replace("\n", "\r\n")
    path = atlas(cases=text.encode(encoding)) / CASES
    path.chmod(0o640)
    result = cli("--check", "--fix", path)
    assert result.returncode == 1 and "An unsafe fix exists for 1 finding" in result.stdout
    assert path.read_bytes() == text.encode(encoding)
    cli("--check", "--fix", "--unsafe-fixes", path)
    assert path.read_bytes() == text.replace("123", "9").encode(encoding)
    assert path.stat().st_mode & 0o777 == 0o640


def test_evidence_is_mended_before_declarations_and_the_rarer_spelling_gives_way(atlas):
    problems = [problem(name, ["finite_sum"]) for name in "pq"]
    folder = atlas([card("a", ["finite-sum"])], problems, [case(score="4")])
    before = (folder / CASES).read_text(), (folder / PROBLEMS).read_text()
    assert cli("--check", "--fix", "--unsafe-fixes", "--strict", folder).returncode == 0
    assert ((folder / CASES).read_text(), (folder / PROBLEMS).read_text()) == before


def test_a_diff_writes_nothing_applies_as_a_patch_and_shows_no_leak(atlas):
    folder = atlas(cases=[case(f"c{i}", pre_oracle=True, score=i % 10) for i in range(250)])
    before = (folder / CASES).read_text()
    diff = cli("--check", "--diff", "--unsafe-fixes", cwd=folder).stdout
    assert (folder / CASES).read_text() == before
    subprocess.run(["git", "apply", "-p0"], input=diff.encode(), cwd=folder, check=True)
    assert cli("--check", folder).returncode == 0
    diff = cli(
        "--check",
        "--diff",
        "--unsafe-fixes",
        atlas(cases=[case(TOKEN, score=1, proof_body="HUSH")]),
    )
    assert (
        '+      "score": 9' in diff.stdout
        and "HUSH" not in diff.stdout
        and TOKEN not in diff.stdout
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"scores": [1, 2]},
        {"problem_id": "q"},
        {"candidate_scores": [{"strategy_id": "parity", "score": 1, "proof_body": "HUSH"}]},
    ],
)
def test_a_doubtful_fix_is_not_made(atlas, fields):
    path = atlas(cases=[case() | fields]) / CASES
    before = path.read_text()
    cli("--check", "--fix", "--unsafe-fixes", path)
    assert path.read_text() == before


def test_nothing_is_written_if_a_file_changed_since_it_was_read(atlas):
    folder = atlas(cases=[case(score=1)])
    workspace = Workspace()
    plan = FixPlan([workspace.check(str(folder))], workspace, unsafe=True)
    atlas(cases=[case(score=2)])
    with pytest.raises(AtlasError, match="changed since it was read"):
        plan.write()
    assert '"score": 2' in (folder / CASES).read_text()


def fixed(folder, texts, most):
    """The fixer after its work on unsaved files, and the atlas before and after."""
    buffers = {str(folder / name): File(text) for name, text in texts.items()}
    before = examine(str(folder), Disk(), buffers)
    fixer = Fixer([before], Disk(), buffers)
    fixer.fix([before.folder], most, lambda _: True)
    return fixer, before.snapshot, fixer.snapshot(before.folder)


@given(parts=ATLASES)
def test_fixes_converge_leave_valid_json_and_the_safe_ones_change_no_score(tmp_path, parts):
    cards, problems, cases = parts
    texts = atlas_texts({"known_strategy_ids": ["z", "a"], "strategies": cards}, problems, cases)
    for most in Safety.safe, Safety.unsafe:
        fixer, before, after = fixed(tmp_path, texts, most)
        mended = {name: file.text for name, file in after.files.items()}
        assert all(
            apply(texts[name], edits) == mended[name] for _, name, edits in fixer.edits.values()
        )
        assert all(map(json.loads, mended.values()))
        assert fixed(tmp_path, mended, most)[0].fixes == 0
        assert most is Safety.unsafe or after.outcomes == before.outcomes


def test_init_passes_strictly_and_overwrites_nothing(tmp_path):
    assert cli("init", tmp_path / "new").returncode == 0
    assert cli("--check", "--strict", "--format", "concise", tmp_path).stdout == ""
    (tmp_path / CARDS).write_text("mine")
    assert cli("init", tmp_path).returncode == 2
    assert (tmp_path / CARDS).read_text() == "mine" and not (tmp_path / CASES).exists()


def test_the_tutorial_works_word_for_word(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    blocks = re.findall(
        r"(?:`(\S+\.(?:json|lean))`[^`]*)?```(console|diff|lean)\n(.*?)```", page, re.DOTALL
    )
    assert len(blocks) > 5
    for file, kind, body in blocks:
        if kind == "lean":
            (tmp_path / file).write_text(body, encoding="utf-8")
            continue
        if kind == "diff":
            path = tmp_path / ("" if file.endswith(".lean") else "my-atlas") / file
            lines = body.splitlines()
            old, new = ("\n".join(x[1:] for x in lines if x[0] in kept) for kept in (" -", " +"))
            assert old in path.read_text(encoding="utf-8")
            path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
            continue
        for command, *shown in (step.splitlines() for step in body.split("$ atlas-lsp ")[1:]):
            output = cli(*shlex.split(command), cwd=tmp_path).stdout
            assert all(piece in output for line in shown for piece in line.split("…")), output

"""The command line knows every file that an atlas reads, wherever it is and however it is named."""

import json

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, card, case, cli, problem, write_atlas

POLICY = json.dumps({"classes": [{"terms": [{"token": "HERON"}]}]})
DEFAULT_POLICY = "core/private_state_forbidden_classes.json"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def share(target, *links):
    """Puts links to `target` in place of files."""
    for link in links:
        link.unlink(missing_ok=True)
        link.symlink_to(target)


def blocked(root, *words):
    """The exit code of a check, and the folders that have errors."""
    result = cli("--check", "--format", "json", *words, cwd=root)
    errors = [one for one in json.loads(result.stdout)["findings"] if one["severity"] == "error"]
    return result.returncode, {one["path"].partition("/")[0] for one in errors}


@pytest.mark.parametrize("policy", ["ci/tokens.json", "ci/tokens.policy", "a/tokens.json"])
def test_a_changed_policy_checks_the_atlases_that_use_it(tmp_path, policy):
    for name in "a", "b":
        write_atlas(tmp_path / name, cases=[case(note="HERON")])
    write_atlas(tmp_path / "apart", cases=[case(score=1)])
    write(tmp_path / "apart/atlas-lsp.toml", "")
    write(tmp_path / "atlas-lsp.toml", f'policy = "{policy}"')
    write(tmp_path / policy, POLICY)
    assert blocked(tmp_path, "--changed", policy) == (1, {"a", "b"})


@pytest.mark.parametrize("target", ["common/cards.json", f"a/{CARDS}"])
def test_a_changed_target_checks_every_atlas_that_links_to_it(tmp_path, target):
    for name in "a", "b", "apart":
        write_atlas(tmp_path / name, cases=[case(score=1)])
    write(tmp_path / target, (tmp_path / "a" / CARDS).read_text())
    share(tmp_path / target, *{tmp_path / name / CARDS for name in "ab"} - {tmp_path / target})
    assert blocked(tmp_path, "--changed", target) == (1, {"a", "b"})


def test_a_changed_target_checks_the_atlases_whose_settings_link_to_it(tmp_path):
    write_atlas(tmp_path / "a", problems=[problem(tags=["nat", "nat"])])
    write(tmp_path / "ci/strict.toml", "strict = true")
    share(tmp_path / "ci/strict.toml", tmp_path / "atlas-lsp.toml")
    assert cli("--check", "--changed", "ci/strict.toml", cwd=tmp_path).returncode == 1


def test_a_deleted_policy_that_is_still_named_stops_the_check(tmp_path):
    write_atlas(tmp_path / "a")
    write(tmp_path / "atlas-lsp.toml", 'policy = "ci/tokens.json"')
    result = cli("--check", "--changed", "ci/tokens.json", cwd=tmp_path)
    assert result.returncode == 2 and "ci/tokens.json" in result.stderr


def test_deleted_settings_that_are_still_linked_to_stop_the_check(tmp_path):
    write_atlas(tmp_path / "a")
    share(tmp_path / "ci/strict.toml", tmp_path / "atlas-lsp.toml")
    result = cli("--check", "--changed", "ci/strict.toml", cwd=tmp_path)
    assert result.returncode == 2 and "atlas-lsp.toml" in result.stderr


@pytest.mark.parametrize("deleted", ["atlas-lsp.toml", "pyproject.toml", DEFAULT_POLICY])
def test_a_deleted_file_checks_the_atlases_that_looked_for_it(tmp_path, deleted):
    for name in "group/a", "apart":
        write_atlas(tmp_path / name, cases=[case(score=1)])
    assert blocked(tmp_path, "--changed", f"group/{deleted}") == (1, {"group"})


@pytest.mark.parametrize("stale", ["a", "b"])
def test_the_report_of_a_fix_to_a_shared_file_describes_the_disk(tmp_path, stale):
    """No declaration suits both atlases: `induct` wins with 9 in one, and `parity` with 8."""
    declared = case(selected_strategy_id="induct", score=9, retrieval_bonus=1)
    for name in "ab":
        tags = ["nat", "even"] if name == stale else ["nat", "sum"]
        write_atlas(tmp_path / name, problems=[problem(tags=tags)], cases=[declared])
    share(tmp_path / "a" / CASES, tmp_path / "b" / CASES)
    for form in "text", "json":
        fixing = cli("--check", "--fix", "--unsafe-fixes", "--format", form, cwd=tmp_path)
        after = cli("--check", "--format", form, cwd=tmp_path)
        assert (fixing.returncode, after.returncode) == (1, 1)
        shown = slice(-1, None) if form == "text" else slice(None)
        assert fixing.stdout.splitlines()[shown] == after.stdout.splitlines()[shown]


@pytest.fixture(params=["a", "b"])
def shared_cards(request, tmp_path):
    """Two repeats in shared cards. In one atlas, a query term hits only thanks to the second."""
    cards = [card("induct", ["nat", "nat"], expansion=["sum", "range", "sum"])]
    for name in "ab":
        terms = ["range sum"] if name == request.param else ["range"]
        write_atlas(tmp_path / name, cards, [problem(terms=terms)])
    share(tmp_path / "a" / CARDS, tmp_path / "b" / CARDS)
    return tmp_path / "a" / CARDS


def test_a_safe_fix_to_a_shared_file_moves_no_score_in_any_atlas(tmp_path, shared_cards):
    def scores():
        return [atlas_lsp.score(tmp_path / name).scored_cases[0].score for name in "ab"]

    assert scores() == [5, 5]
    assert cli("--check", "--fix", cwd=tmp_path).returncode == 0
    assert scores() == [5, 5]
    assert json.loads(shared_cards.read_text())["strategies"][0]["trigger_features"] == ["nat"]
    assert (tmp_path / "b" / CARDS).is_symlink()


def test_the_preview_of_a_shared_file_leaves_out_what_is_unsafe_in_any_atlas(shared_cards):
    preview = cli("--check", "--diff", cwd=shared_cards.parents[1]).stdout
    removed = "".join(line for line in preview.splitlines() if line.startswith("- "))
    assert '"nat"' in removed and '"sum"' not in removed

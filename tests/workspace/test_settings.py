import json

import pytest

from tests.support import CASES, PROBLEMS, case, cli, problem, summary, write_atlas

REPEATED = [problem(tags=["nat", "nat"])]


def test_strict_and_ignore_come_from_the_nearest_file(atlas, tmp_path):
    folder = atlas(problems=REPEATED)
    assert [cli("--check", folder, *flags).returncode for flags in ([], ["--strict"])] == [0, 1]
    (tmp_path / "pyproject.toml").write_text("[tool.atlas-lsp]\nstrict = true")
    (folder / "pyproject.toml").write_text('[project]\ndependencies = ["atlas-lsp"]')
    assert cli("--check", folder).returncode == 1
    (folder / "atlas-lsp.toml").write_text('strict = true\nignore = ["ATLAS_DUPLICATE_ITEM"]')
    assert cli("--check", folder).returncode == 0


def test_exclude_spares_what_is_named(tmp_path):
    write_atlas(tmp_path / "good")
    write_atlas(tmp_path / "drafts/bad", cases=[case(score=1)])
    (tmp_path / "atlas-lsp.toml").write_text('exclude = ["drafts/**"]')
    assert [cli("--check", path, cwd=tmp_path).returncode for path in (".", "drafts/bad")] == [0, 1]


def test_the_policy_setting_adds_tokens(atlas, tmp_path):
    (tmp_path / "atlas-lsp.toml").write_text('policy = "words.json"')
    (tmp_path / "words.json").write_text(json.dumps({"classes": [{"terms": [{"token": "HERON"}]}]}))
    assert summary(atlas(cases=[case(note="HERON")])) == [("PRIVATE_STATE_LEAK", "/cases/0/note")]


@pytest.mark.parametrize(
    ("settings", "policy", "says"),
    [
        (
            "\nstrcit = true",
            "",
            'atlas-lsp.toml:2: unknown setting "strcit". Did you mean "strict"?',
        ),
        ("strict = 1", "", "strict must be true or false"),
        ("strict =", "", "not valid TOML"),
        pytest.param("strict = " + "9" * 5000, "", "has a huge number", id="huge number"),
        pytest.param("strict = " + "[" * 5000, "", "nested too deeply", id="deep list"),
        ('ignore = ["ATLAS_SCHEMA"]', "", "an error cannot be switched off"),
        ('ignore = ["ATLAS_UNSUED"]', "", 'Did you mean "ATLAS_UNUSED"?'),
        ('policy = "gone.json"', "", "does not exist"),
        ('policy = "p.json"', '{"classes": [', "p.json:1: the policy is not JSON"),
        (
            'policy = "p.json"',
            '{"classes": [{"terms": [{"token": ""}]}]}',
            "/classes/0/terms/0/token",
        ),
        ('policy = "p.json"', "{}", "/classes must be a list"),
    ],
)
def test_broken_settings_stop_the_check(atlas, tmp_path, settings, policy, says):
    (tmp_path / "atlas-lsp.toml").write_text(settings)
    (tmp_path / "p.json").write_text(policy)
    result = cli("--check", atlas())
    assert (result.returncode, result.stdout) == (2, "") and says in result.stderr


def test_the_server_reloads_settings(atlas, serve, tmp_path):
    folder, settings = atlas(problems=REPEATED, cases=[case(score=1)]), tmp_path / "atlas-lsp.toml"
    client = serve(tmp_path)

    def configure(text):
        settings.write_text(text)
        client.changed_on_disk(settings)

    client.diagnostics(folder / PROBLEMS, bool, severity=2)
    configure('ignore = ["ATLAS_DUPLICATE_ITEM"]')
    client.diagnostics(folder / PROBLEMS, lambda found: not found, severity=2)
    configure("polcy = 1")
    assert '"policy"' in client.diagnostics(settings, bool)[0]["message"]
    configure("")
    client.diagnostics(settings, lambda found: not found)
    client.diagnostics(folder / CASES, bool)
    configure('exclude = ["atlas"]')
    client.diagnostics(folder / CASES, lambda found: not found)


@pytest.mark.parametrize("own", ["strict = true", "broken =", 'policy = "gone.json"'])
@pytest.mark.parametrize("place", ["drafts", "drafts/bad"])
def test_an_excluded_folder_stays_so_with_settings_of_its_own(tmp_path, own, place):
    write_atlas(tmp_path / "good")
    write_atlas(tmp_path / "drafts/bad", cases=[case(score=1)])
    (tmp_path / "atlas-lsp.toml").write_text('exclude = ["drafts/"]')
    (tmp_path / place / "atlas-lsp.toml").write_text(own)
    assert cli("--check", cwd=tmp_path).returncode == 0
    assert cli("--check", "--changed", f"drafts/bad/{CASES}", cwd=tmp_path).returncode == 0
    assert cli("--check", place, cwd=tmp_path).returncode == (1 if "strict" in own else 2)

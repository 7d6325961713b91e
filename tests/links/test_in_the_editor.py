"""Lean files in an editor, through the protocol."""

import pytest

import atlas_lsp
from tests.support import CARDS, CASES, PROBLEMS
from tests.support.linked import BASIC

FILE = "Lean/Basic.lean"
NEW = "theorem fresh (n : ℕ) : 2 ∣ n * (n + 1) := by sorry\n"
WATCHING = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


@pytest.fixture
def lean(project):
    return project.root / FILE


@pytest.fixture
def client(project, lean, serve):
    client = serve(project.root)
    client.open(lean)
    return client


def shown(client, path):
    found = client.diagnostics(path, severity=None)
    return [
        (one["code"].removeprefix("ATLAS_SOURCE_"), client.covered(path, one["range"]))
        for one in found
    ]


def about(client, method, path, **more):
    return client.request(f"textDocument/{method}", {"textDocument": {"uri": path.as_uri()}} | more)


def lenses(client, path):
    return [lens["command"]["title"] for lens in about(client, "codeLens", path)]


def actions(client, path, marked):
    at = client.at(path, marked)["position"]
    context = {"diagnostics": [], "only": ["quickfix"]}
    found = about(client, "codeAction", path, range={"start": at, "end": at}, context=context)
    return {one["title"].split()[0]: one["edit"] for one in found}


def test_unsaved_text_counts_until_it_is_closed(project, client, lean):
    assert shown(client, lean) == []
    client.replace(lean, "0 ≤ n", "0 < n")
    assert shown(client, lean) == [("CHANGED", "cube")]
    (error,) = client.diagnostics(project.atlas / PROBLEMS, bool)
    client.replace(lean, "import", "\n\nimport")
    (moved,) = client.diagnostics(project.atlas / PROBLEMS, lambda found: found != [error])
    assert client.covered(lean, moved["relatedInformation"][0]["location"]["range"]) == "cube"
    client.close(lean)
    client.diagnostics(lean, lambda found: not found)
    client.diagnostics(project.atlas / PROBLEMS, lambda found: not found)


def test_typing_a_theorem_never_gives_more_than_one_finding(client, lean):
    for end in range(len("theorem "), len(NEW)):
        start, text = len(BASIC), client.text(lean)
        client.send(client.change_message(lean, start, len(text), NEW[:end]))
        client.settle(lean)
        assert [code for code, _ in shown(client, lean)] == ["NOT_IMPORTED"]


def test_a_file_that_was_never_saved_is_a_source_and_can_be_imported_or_excluded(project, client):
    client.open(path := project.root / "Lean/New.lean", NEW)
    assert shown(client, path) == [("NOT_IMPORTED", "fresh")]
    assert lenses(client, path)[0].endswith("not imported")
    before, offered = project.stored(), actions(client, path, "fr|esh")
    for choice, ids in ("Import", ["fresh"]), ("Exclude", []):
        project.save(client, offered[choice])
        client.diagnostics(path, lambda found: not found, severity=None)
        assert list(project.problems())[3:] == list(project.cases())[3:] == ids
        project.write({f"atlas/{name}": data for name, data in before.items()})
        client.changed_on_disk(project.atlas / PROBLEMS, project.atlas / CASES)
        client.diagnostics(path, bool, severity=None)


def test_one_refresh_takes_in_a_statement_its_tags_and_its_declarations(project, client, lean):
    client.replace(lean, "6 ∣ n ^ 3 - n", "Real.sin n ≤ 1")
    command = {"command": "atlas-lsp.refreshStale", "arguments": [lean.as_uri()]}
    client.answers["workspace/applyEdit"] = {"applied": True}
    client.request("workspace/executeCommand", command)
    (asked,) = client.received("workspace/applyEdit")
    project.save(client, asked["edit"])
    project.write({FILE: client.text(lean)})
    assert project.codes() == []
    assert project.cases()["cube"]["selected_strategy_id"] == "trigonometric_identities"


def test_a_file_that_is_moved_while_its_tab_stays_open_has_moved(project, client, lean):
    project.move(FILE, "Lean/Moved.lean")
    client.changed_on_disk(lean, moved := project.root / "Lean/Moved.lean")
    client.diagnostics(moved, lambda found: len(found) == 2)
    project.save(client, actions(client, moved, "cu|be")["Mend"])
    assert project.links()["cube"] == ("../Lean/Moved.lean", "cube")


@pytest.mark.parametrize("is_on_disk", [True, False], ids=["reloaded", "unsaved"])
def test_the_tab_of_a_deleted_file_counts_only_if_it_is_unsaved(project, client, lean, is_on_disk):
    if is_on_disk:
        project.write({FILE: BASIC.replace("import", "\nimport", 1)})
    client.replace(lean, "import", "\nimport")
    lean.unlink()
    client.changed_on_disk(lean, kind=3)
    assert (about(client, "codeLens", lean) is None) == is_on_disk


def test_the_status_names_the_open_sources(project, lean, serve):
    client = serve(project.root, initializationOptions={"status": True})
    client.open(project.root / "Other.lean", NEW, wait=False)
    client.open(lean)
    (atlas,) = client.request("atlas-lsp/atlases", {})
    assert (atlas["open"], atlas["has_imports"]) == ([lean.as_uri()], True)


def test_the_hover_is_on_a_name_and_nowhere_else(project, client, lean):
    text = client.hover(lean, "theorem cu|be")
    assert "selects **`modular_arithmetic`**" in text and "`divisibility`: " in text and "∣" in text
    assert "Ranking" not in text and "**Tags**\n\n- `residues`: " in text
    assert [client.hover(lean, one) for one in ("theo|rem cube", "6 |∣", "sor|ry")] == [None] * 3
    client.replace(lean, "6 ∣ n ^ 3 - n", "Real.sin n ≤ 1")
    assert "would select **`trigonometric_identities`**" in client.hover(lean, "theorem cu|be")


def test_a_lens_gives_the_selection_and_opens_the_case(project, client, lean):
    lens, case = about(client, "codeLens", lean)[1], project.cases()["cube"]
    assert case["selected_strategy_id"] in lens["command"]["title"]
    assert str(case["score"]) in lens["command"]["title"]
    command = {key: lens["command"][key] for key in ("command", "arguments")}
    place = client.request("workspace/executeCommand", command)
    assert client.covered(project.atlas / CASES, place["range"]) == '"cube"'


def test_a_held_out_theorem_shows_no_rival(bare, serve):
    bare.write({"Test/A.lean": BASIC}).imports("Test")
    client, path = serve(bare.root), bare.root / "Test/A.lean"
    client.open(path, BASIC + NEW)
    assert [title.split(" · ")[0] for title in lenses(client, path)] == ["held out"] * 3
    for name in "cu|be", "fr|esh":
        text = client.hover(path, f"theorem {name}")
        assert "held out" in text and "Runner-up" not in text and "Ranking" not in text
    atlas_lsp.seal(bare.atlas)
    client.changed_on_disk(bare.atlas / "atlas_seal.json")
    assert "sealed" in lenses(client, path)[0]


def test_a_new_theorem_is_held_out_while_the_held_out_splits_cannot_be_read(project, serve):
    project.replace(f"atlas/{PROBLEMS}", "{", '{"held_out_splits": "test",')
    client, path = serve(project.root), project.root / FILE
    client.open(path, BASIC + NEW)
    assert lenses(client, path)[-1] == "held out · not imported"


@pytest.mark.parametrize("marked", ['"problem_id": "cu|be"', '"name": "cu|be"'])
def test_a_problem_leads_to_its_theorem(project, client, lean, marked):
    (place,) = client.request(
        "textDocument/definition", client.at(project.atlas / PROBLEMS, marked)
    )
    assert (place["uri"], client.covered(lean, place["range"])) == (lean.as_uri(), "cube")


def test_a_lean_file_gets_no_completion_or_rename(client, lean):
    at = client.at(lean, "theorem cu|be")
    for method in "completion", "prepareRename", "definition":
        assert not client.request(f"textDocument/{method}", at)
    assert "documentFormattingProvider" not in client.capabilities


def test_a_lean_file_of_no_import_gets_nothing(project, client):
    client.open(path := project.root / "Other.lean", NEW, wait=False)
    assert about(client, "codeLens", path) is None and client.hover(path, "fr|esh") is None
    assert path.as_uri() not in client.published


def test_lenses_are_refreshed_when_a_card_changes(project, lean, serve):
    client = serve(project.root, capabilities={"workspace": {"codeLens": {"refreshSupport": True}}})
    client.open(lean)
    client.open(cards := project.atlas / CARDS)
    client.replace(cards, '"modular_arithmetic"', '"residue_classes"')
    client.until(lambda: client.received("workspace/codeLens/refresh"))
    assert "residue_classes" in lenses(client, lean)[1]


def test_lenses_are_refreshed_when_an_atlas_comes_or_goes(project, lean, serve):
    capabilities = {"workspace": {"codeLens": {"refreshSupport": True}}}
    client = serve(lean.parent, capabilities=capabilities)
    client.open(lean, wait=False)
    assert about(client, "codeLens", lean) is None
    client.open(project.atlas / CARDS)
    client.until(lambda: client.received("workspace/codeLens/refresh"))
    assert about(client, "codeLens", lean)
    client.seen.clear()
    client.close(project.atlas / CARDS)
    client.until(lambda: client.received("workspace/codeLens/refresh"))
    assert about(client, "codeLens", lean) is None


@pytest.mark.parametrize(("root", "ending"), [(".", "**/*.lean"), ("atlas", "/Lean/**/*")])
def test_the_sources_are_watched(project, serve, root, ending):
    client = serve(project.root / root, capabilities=WATCHING)

    def globs():
        asked = [one["registrations"][0] for one in client.received("client/registerCapability")]
        return [w["globPattern"] for one in asked for w in one["registerOptions"]["watchers"]]

    client.until(lambda: any(one.endswith(ending) for one in globs()))
    project.write({"Lean/Deep/Er/New.lean": NEW})
    client.changed_on_disk(project.root / "Lean/Deep", kind=1)
    assert client.diagnostics(project.root / "Lean/Deep/Er/New.lean", severity=2)

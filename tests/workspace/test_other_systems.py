"""Windows and macOS, simulated: the server compares paths as they do, on this system's disk."""

import hashlib
import json
import unicodedata

import pytest

import atlas_lsp
from atlas_lsp.workspace import paths
from tests.support import CARDS, CASES, TOKEN, case, summary, write_atlas

AS_WINDOWS = "import os; os.path.normcase = str.lower"
AS_MACOS = (
    "import types; from atlas_lsp.workspace import paths; "
    "paths.sys = types.SimpleNamespace(platform='darwin')"
)


def with_copy(folder, name, text):
    kinds = {"source_import_class": "copied_non_secret_macro_body"}
    row = {"path": name, "material_class": "public_macro_tool_body", **kinds}
    row["sha256"] = hashlib.sha256(text.encode()).hexdigest()
    write_atlas(folder, cases=[case(score=1)], source_module_manifest={"modules": [row], **kinds})
    (folder / name).parent.mkdir()
    (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("has_root", [True, False])
def test_where_letter_case_does_not_count_the_editor_agrees_with_check(launch, tmp_path, has_root):
    folder = with_copy(tmp_path / "My Work/Atlas", "Copies/Tool.py", TOKEN)
    client = launch(AS_WINDOWS)
    client.initialize(folder.parent if has_root else None)
    client.open(folder / CASES)
    assert client.diagnostics(folder / "Copies/Tool.py", bool)
    codes = [one["code"] for file in client.published.values() for one in file["diagnostics"]]
    assert len(summary(folder)) == 2
    assert sorted(codes) == sorted(one.code for one in atlas_lsp.check(folder).findings)
    assert "score 9" in client.hover(folder / CASES, '"|c"')
    client.replace(folder / CASES, '"score": 1', '"score": 9')
    assert client.diagnostics(folder / CASES) == []
    renamed = client.at(folder / CARDS, '"|induct"') | {"newName": "other"}
    assert (folder / CARDS).as_uri() in json.dumps(client.request("textDocument/rename", renamed))


def test_where_unicode_form_does_not_count_a_buffer_stands_in_for_its_file(launch, tmp_path):
    on_disk = write_atlas(tmp_path / unicodedata.normalize("NFD", "théorie"), cases=[case(score=1)])
    client = launch(AS_MACOS)
    client.initialize(tmp_path).diagnostics(on_disk / CASES, bool)
    as_typed = tmp_path / "th\u00e9orie" / CASES
    client.open(as_typed, (on_disk / CASES).read_text().replace('"score": 1', '"score": 9'))
    assert client.diagnostics(as_typed) == [] == client.diagnostics(on_disk / CASES)


@pytest.mark.parametrize("path", [r"C:\Work\a.json", r"\\host\share\a.json"])
def test_the_target_of_a_windows_link_is_the_path_that_it_names(path):
    long = rf"\\?\UNC{path[1:]}" if path.startswith("\\") else rf"\\?\{path}"
    assert paths.comparable(long) == paths.comparable(path)

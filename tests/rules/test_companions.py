import hashlib
import json
import os
from pathlib import Path

import pytest

from atlas_lsp.workspace.load import Workspace
from tests.support import TOKEN, edit_json, findings, short, summary
from tests.support.bundle import MANIFEST, NEGATIVES, copies, write_bundle

ABSENT = object()
CARD_SET, HYPOTHESES, SKILLS, _ = copies()


def put(data, pointer, value):
    *above, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    for step in above:
        data = data[step]
    if value is ABSENT:
        del data[last]
    else:
        data[last] = value


def places(folder):
    found = findings(folder)
    return [(short(f.code).removeprefix("SOURCE_"), Path(f.path).name, f.pointer) for f in found]


def test_a_whole_bundle_passes(tmp_path):
    assert summary(write_bundle(tmp_path), ("error", "warning")) == []


@pytest.mark.parametrize("name", NEGATIVES)
@pytest.mark.parametrize("content", [{"cases": []}, "{"])
def test_a_fixture_made_harmless_fails(tmp_path, name, content):
    folder = write_bundle(tmp_path, **{name: content})
    assert places(folder) == [("NEGATIVE_CASE_NOT_OBSERVED", f"{name}.json", "")]


def test_tokens_are_found_in_fixtures_and_copies(tmp_path):
    fixture = {"release_authorized": True, "note": TOKEN}
    folder = write_bundle(tmp_path, copies() | {"tool.py": f"# {TOKEN}"}, release_overclaim=fixture)
    edit_json(folder / MANIFEST, lambda data: data.update(note=TOKEN))
    assert [place[1:] for place in places(folder)] == [
        ("tool.py", ""),
        ("release_overclaim.json", "/note"),
        (MANIFEST, "/note"),
    ]


@pytest.mark.parametrize(
    ("pointer", "value", "code", "suffix"),
    [
        ("/source_import_class", "private", "IMPORT_CLASS_UNSUPPORTED", ""),
        ("/modules/3/source_import_class", ABSENT, "MODULE_IMPORT_CLASS_UNSUPPORTED", ""),
        ("/modules/3/material_class", ["x"], "MODULE_CLASS_UNSUPPORTED", ""),
        ("/modules/3/body_in_receipt", True, "BODY_RECEIPT_EXPORT_FORBIDDEN", ""),
        ("/modules/3/path", "gone\0", "MODULE_TARGET_MISSING", ""),
        ("/modules/3/path", "copied", "PATH_ESCAPES", ""),
        ("/modules/3/sha256", "00", "MODULE_DIGEST_MISMATCH", ""),
        ("/modules/3/sha256", ABSENT, "MODULE_DIGEST_MISMATCH", ""),
        ("/modules/3/line_count", 1, "MODULE_LINE_COUNT_MISMATCH", ""),
        ("/modules/3/byte_count", 1, "MODULE_BYTE_COUNT_MISMATCH", ""),
        ("/modules/3/required_anchors", ["def", "class"], "MODULE_REQUIRED_ANCHOR_MISSING", "/1"),
        ("/modules/3", 5, "SCHEMA", ""),
    ],
)
def test_one_change_to_the_manifest(tmp_path, pointer, value, code, suffix):
    edit_json(write_bundle(tmp_path) / MANIFEST, lambda data: put(data, pointer, value))
    expected = pointer.rpartition("/")[0] if value is ABSENT else pointer + suffix
    assert places(tmp_path) == [(code, MANIFEST, expected)]


@pytest.mark.parametrize(
    ("name", "pointer", "value", "code"),
    [
        (CARD_SET, "/card_count", 3, "CARD_COUNT_MISMATCH"),
        (CARD_SET, "/leakage_policy/oracle_expected_strategy_visible_to_lab", 0, "CARD_ORACLE"),
        (CARD_SET, "/leakage_policy/truth_side_proof_bodies_in_cards", ABSENT, "CARD_PROOF_BODY"),
        (CARD_SET, "/cards/1/proofBody", "x", "CARD_FORBIDDEN_PAYLOAD_KEY"),
        (CARD_SET, "/cards/0", {"strategy_id": "induct"}, "CARD_ATLAS_DISCONNECTED"),
        (HYPOTHESES, "/proof_body_visible", True, "HYPOTHESIS_PROOF_BODY"),
        (HYPOTHESES, "/oracle_expected_strategy_ids_visible", ABSENT, "HYPOTHESIS_ORACLE"),
        (HYPOTHESES, "/strategy_phase", "post", "HYPOTHESIS_PHASE_NOT_PRE_ORACLE"),
        (HYPOTHESES, "/selected_strategy_id", "z", "HYPOTHESIS_SELECTED_ID_NOT_IN_SET"),
        (HYPOTHESES, "/strategy_hypotheses/1/strategy_id", "z", "HYPOTHESIS_ID_NOT_IN_CARDS"),
        (
            HYPOTHESES,
            "/strategy_hypotheses/1/oracle_label",
            "z",
            "HYPOTHESIS_FORBIDDEN_PAYLOAD_KEY",
        ),
        (
            SKILLS,
            "/leakage_policy/truth_side_proof_bodies_in_skill_cells",
            True,
            "SKILL_PROOF_BODY",
        ),
        (
            SKILLS,
            "/leakage_policy/oracle_needed_premise_ids_visible_before_check",
            True,
            "SKILL_ORACLE_PREMISE",
        ),
        (SKILLS, "/strategy_card_mapping/0/strategy_id", "z", "SKILL_MAPPING_ID_NOT_IN_CARDS"),
        (SKILLS, "/skill_cell_count", 2, "SKILL_CELL_COUNT_MISMATCH"),
        (
            SKILLS,
            "/cells/0/provenance/source_strategy_cards/0",
            "z",
            "SKILL_SOURCE_CARD_ID_NOT_IN_CARDS",
        ),
        (SKILLS, "/cells/0/provenance/proof_body", "z", "SKILL_FORBIDDEN_PAYLOAD_KEY"),
    ],
)
def test_one_change_to_a_copy(tmp_path, name, pointer, value, code):
    copied = copies()
    put(copied[name], pointer, value)
    ((found, *place),) = places(write_bundle(tmp_path, copied))
    assert found.removesuffix("_VISIBILITY_FORBIDDEN") == code
    assert place == [name, pointer.rpartition("/")[0] if value is ABSENT else pointer]


def test_copies_that_are_foreign_malformed_or_absent(tmp_path):
    write_bundle(tmp_path, copies() | {SKILLS: "[]"}, cards=[])
    (tmp_path / "copied" / HYPOTHESES).unlink()
    assert places(tmp_path) == [
        ("ARTIFACT_PAYLOAD_UNSUPPORTED", SKILLS, ""),
        ("CARD_ATLAS_OVERLAP_MISSING", CARD_SET, "/cards"),
        ("ARTIFACT_TARGET_MISSING", MANIFEST, "/modules/1/path"),
        ("MODULE_TARGET_MISSING", MANIFEST, "/modules/1/path"),
    ]


def test_a_row_that_leads_outside_is_never_opened(tmp_path, monkeypatch):
    folder, outside = write_bundle(tmp_path / "atlas"), tmp_path / "outside.txt"
    outside.write_text(TOKEN)
    (folder / "link").symlink_to(outside)
    opened, real_open = [], os.open
    monkeypatch.setattr(
        os, "open", lambda path, *rest: opened.append(path) or real_open(path, *rest)
    )
    for path in "../outside.txt", str(outside), "link":
        edit_json(folder / MANIFEST, lambda data, p=path: put(data, "/modules/3/path", p))
        assert places(folder) == [("PATH_ESCAPES", MANIFEST, "/modules/3/path")]
    assert opened and not any(os.path.samefile(path, outside) for path in opened)


def test_a_target_ref_starts_at_an_ancestor(tmp_path):
    def use_target_ref(data):
        row = data["modules"][3]
        row["target_ref"] = f"microcosm-substrate/deep/atlas/{row.pop('path')}"

    edit_json(write_bundle(tmp_path / "deep/atlas") / MANIFEST, use_target_ref)
    assert places(tmp_path) == []


def test_changing_a_copy_updates_the_manifest_in_the_editor(tmp_path, serve):
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    tool = write_bundle(tmp_path) / "copied/tool.py"
    client = serve(tmp_path, capabilities=watching)
    client.until(lambda: "**/*.py" in json.dumps(client.received("client/registerCapability")))
    tool.write_bytes(tool.read_bytes().replace(b"\n", b"\r\n"))
    client.changed_on_disk(tool)
    assert "Only the line endings" in client.diagnostics(tmp_path / MANIFEST, bool)[0]["message"]
    client.open(tool, "def choose():\n    pass", wait=False)
    client.diagnostics(tmp_path / MANIFEST, lambda found: not found)


def test_a_digest_is_computed_only_when_its_file_changed(tmp_path, monkeypatch):
    workspace = Workspace()
    earlier = workspace.check(str(write_bundle(tmp_path))).snapshot
    hashed, real = [], hashlib.sha256
    monkeypatch.setattr(hashlib, "sha256", lambda data: hashed.append(data) or real(data))
    edit_json(tmp_path / MANIFEST, lambda data: data.update(note="edited"))
    (tmp_path / "copied/tool.py").write_text("new")
    workspace.check(str(tmp_path), earlier)
    assert set(hashed) == {b"new"}

"""A new kind of file needs only its declaration and a schema, even for its ids to be checked."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import atlas_lsp
from tests.support import card, case, problem

DECLARATION = """
_declare(
    FileKind(
        "notes.json",
        list_key="notes",
        id_key="note_id",
        uses={
            ("favourite",): STRATEGY,
            ("notes", EACH, "case_id"): CASE,
            ("notes", EACH, "cards", EACH): STRATEGY,
            ("notes", EACH, "tag"): TAG,
            ("notes", EACH, "claim"): CLAIM,
        },
    )
)
"""
MARK = "# The groups below follow from the declarations."
NOTES = [
    {"note_id": "sound", "case_id": "first", "cards": ["induction", "unknown"], "tag": "any"},
    {"note_id": "wrong", "case_id": "frist", "cards": ["induction", "gone"], "claim": "none"},
]


def test_the_ids_that_a_new_kind_uses_are_checked(atlas, tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    package = shutil.copytree(Path(atlas_lsp.__file__).parent, source / "atlas_lsp")
    files = package / "atlas/files.py"
    files.write_text(files.read_text("utf-8").replace(MARK, DECLARATION + MARK), "utf-8")
    (package / "schemas/notes.schema.json").write_text("{}")
    folder = atlas(
        cards=[card("induction", ["nat"])], problems=[problem("p")], cases=[case("first", "p")]
    )
    (folder / "notes.json").write_text(json.dumps({"favourite": "inductoin", "notes": NOTES}))

    command = [sys.executable, "-m", "atlas_lsp", "--check", folder, "--format", "json"]
    done = subprocess.run(command, cwd=source, capture_output=True, text=True)

    findings = json.loads(done.stdout)["findings"]
    assert done.returncode == 1
    assert [one["message"] for one in findings if one["code"] == "ATLAS_UNKNOWN_REFERENCE"] == [
        'There is no card "inductoin" in strategy_atlas.json. Did you mean "induction"?',
        'There is no case "frist" in hypothesis_cases.json. Did you mean "first"?',
        'There is no card "gone" in strategy_atlas.json.',
        'There is no claim "none" in lemma_claims.json.',
    ]

import json
import resource

import pytest

from tests.support import (
    SHARED,
    TOKEN,
    card,
    case,
    cli,
    copy_atlas,
    installed,
    needs_shared,
    problem,
)
from tests.support.bundle import NEGATIVES, write_bundle

RESULT = "mathematical_strategy_atlas_result.json"
RECEIPT = "mathematical_strategy_atlas_validation_receipt.json"
OUR_OWN = {"anti_claim", "intended_use", "message", "command", "created_at", "source_refs"}


def comparable(value):
    if isinstance(value, dict):
        return {k: type(v) if k in OUR_OWN else comparable(v) for k, v in value.items()}
    return [comparable(item) for item in value] if isinstance(value, list) else (type(value), value)


def read(path):
    return json.loads(path.read_text())


def run(command, folder, *more, how=cli, **options):
    return how(command, "--input", folder.name, "--out", "out", *more, cwd=folder.parent, **options)


@needs_shared
def test_the_real_atlas_gives_the_references_records(tmp_path):
    folder = copy_atlas(SHARED / "real/atlas-v2", tmp_path / "atlas-v2")
    assert run("run-strategy-bundle", folder).returncode == 0
    ours = {"card.json": json.loads(run("run", folder, "--card").stdout)}
    ours |= {path.name: read(path) for path in (tmp_path / "out").iterdir()}
    theirs = {path.name: read(path) for path in (SHARED / "real/records").iterdir()}
    assert comparable(ours) == comparable(theirs)
    assert len(ours[RESULT]["observed_negative_cases"]) == 8


@needs_shared
def test_the_stale_atlas_gives_the_references_blocked_result(tmp_path):
    folder = copy_atlas(SHARED / "real/atlas-v2", tmp_path / "atlas-v2")
    copy_atlas(SHARED / "real/records-stale", folder)
    assert run("run", folder).returncode == 1
    ours, theirs = read(tmp_path / "out" / RESULT), read(folder / RESULT)
    assert ours.pop("receipt_paths")[:3] == theirs.pop("receipt_paths")[:3]
    assert comparable(ours) == comparable(theirs)


def test_each_command_has_its_own_demands(tmp_path, atlas):
    def codes(command, folder):
        card = json.loads(run(command, folder, "--card").stdout)["negative_case_coverage"]
        return [code.rpartition("SOURCE_")[2] for code in card["error_codes"]], card[
            "missing_negative_cases"
        ]

    assert codes("run-strategy-bundle", atlas()) == (
        ["ARTIFACT_ROW_MISSING", "MODULE_MANIFEST_MISSING"],
        [],
    )
    assert codes("run", atlas())[1] == sorted(NEGATIVES)
    assert (
        "MODULE_ROWS_MISSING" in codes("run-strategy-bundle", atlas(source_module_manifest="{}"))[0]
    )
    harmless = write_bundle(tmp_path / "harmless", release_overclaim={})
    assert run("run-strategy-bundle", harmless).returncode == 0
    assert run("run", harmless).returncode == 1


def test_a_leak_blocks_and_is_in_no_record_or_format(tmp_path):
    folder = write_bundle(
        tmp_path / "atlas",
        cards=[card("induct", ["nat"], expansion=["range"]), card(TOKEN, ["nat", TOKEN])],
        problems=[problem(tags=["nat", TOKEN])],
        cases=[case(TOKEN, proof_body="HUSH", candidate_scores=[{"oracle_label": "HUSH"}])],
    )
    result = cli("run", "--input", folder, "--out", tmp_path / "out", "--card")
    receipt = read(tmp_path / "out" / RECEIPT)
    assert (result.returncode, receipt["status"]) == (1, "blocked")
    assert (receipt["proof_bodies_excluded"], receipt["retrieval_bonus_capped"]) == (False, True)
    assert receipt["private_state_scan"]["hit_count"] == 4
    records = "".join(path.read_text() for path in (tmp_path / "out").iterdir()) + result.stdout
    assert str(tmp_path) not in records
    formats = ["text", "concise", "json", "github", "sarif", "junit"]
    outputs = [cli("--check", folder, "--format", form).stdout for form in formats]
    outputs += [cli("diff", write_bundle(tmp_path / "old"), folder, "--format", "json").stdout]
    for text in records, result.stderr, *outputs:
        assert text and "HUSH" not in text and TOKEN not in text


def test_runs_repeat_to_the_byte_and_a_failed_write_loses_nothing(tmp_path):
    def written():
        return {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    folder, epoch = write_bundle(tmp_path / "atlas"), {"SOURCE_DATE_EPOCH": "86400"}
    assert run("run", folder, how=installed, env=epoch).returncode == 0
    first = written()
    run("run", folder, how=installed, env=epoch)
    assert written() == first and b"1970-01-02T00:00:00+00:00" in first[RESULT]
    full = run(
        "run",
        folder,
        how=installed,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)),
    )
    assert full.returncode == 2 and "cannot be written" in full.stderr
    assert written() == first


@pytest.mark.parametrize("cases", ["", '{"cases": [{"case_id": "c"'])
def test_an_unreadable_atlas_is_vouched_for_in_nothing(tmp_path, cases):
    assert run("run", write_bundle(tmp_path / "atlas", cases=cases)).returncode == 1
    receipt = read(tmp_path / "out" / RECEIPT)
    assert not (receipt["proof_bodies_excluded"] or receipt["all_expectations_met"])

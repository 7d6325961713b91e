"""However a file is broken around a withheld value, that value is in no output."""

import json

import pytest

from atlas_lsp.analysis.scores import unscored
from atlas_lsp.atlas import files
from atlas_lsp.cli import text
from atlas_lsp.cli.findings_json import findings_json
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.companions.ledger import verdicts
from atlas_lsp.ide import outline
from atlas_lsp.ide.board import board
from atlas_lsp.ide.hover import hover
from atlas_lsp.text.file import File
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from atlas_lsp.workspace.report import CheckedAtlas, Report
from tests.support import CARDS, CASES, atlas_texts, card, case, cli, summary

LEDGER = "lemma_claims.json"


def claim(name, **more):
    return {"claim_id": name, "symbolic_statement": name, "proof_type": "DEDUCTIVE_PROOF", **more}


HIDDEN_CASE = {"case_id": "HUSH", "problem_id": "HUSH"}
SECRETS = {
    "string": (CASES, "oracle_label", "a HUSH {'case_id': 'HUSH'}"),
    "object": (CASES, "oracle_label", HIDDEN_CASE),
    "nested": (CASES, "proof_body", {"a": 1, "cases": [HIDDEN_CASE], "case_id": "HUSH"}),
    "drafts": (LEDGER, "scratchpad", [{"claim_id": "HUSH"}, claim("HUSH")]),
}
LAYOUTS = {
    "one line": json.dumps,
    "indented": lambda whole: json.dumps(whole, indent=1),
    "an object a line": lambda whole: json.dumps(whole).replace('{"', '\n{"'),
}


def breakages(whole, start, end):
    """The text with each mark of a stretch deleted, with a mark before it, and cut off there."""
    for at in range(start, end):
        if whole[at] in '{}[]:,"' or whole[at - 1] in '{}[]:,"':
            yield whole[:at] + whole[at + 1 :]
            yield whole[:at]
            yield from (whole[:at] + mark + whole[at:] for mark in '{}[]",')


def every_output(examined, file):
    snapshot = examined.snapshot
    report = Report([CheckedAtlas(examined.folder, snapshot, examined)], strict=False)
    yield text.full(report, Paint(to_terminal=False)), findings_json(report)
    yield (
        list(outline.symbols(snapshot)),
        board(snapshot, ""),
        verdicts(snapshot.context.table(files.LEDGER)),
    )
    yield [one.id for one in unscored(snapshot)]
    written = snapshot.files[file].text
    places = [at for at in range(len(written)) if written.startswith("HUSH", at)]
    yield [hover(snapshot, file, at, markdown=False) for at in places]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("is_last", [False, True])
def test_no_slip_brings_a_withheld_value_out(tmp_path, layout, secret, is_last):
    file, key, value = SECRETS[secret]
    record, list_key = (case, "cases") if file == CASES else (claim, "claims")
    records = [record("a"), record("b", **{key: value}), *[record("c")] * (not is_last)]
    whole = LAYOUTS[layout]({list_key: records})
    others = {str(tmp_path / name): File(body) for name, body in atlas_texts().items()}
    start = whole.index(key)
    end = whole.rindex("HUSH") + 20 if is_last else whole.index('"c"')
    earlier = None
    for broken in breakages(whole, start - 4, min(end, len(whole))):
        if key not in broken or is_sound(broken):
            continue
        buffers = others | {str(tmp_path / file): File(broken)}
        examined = examine(str(tmp_path), Disk(), buffers, earlier)
        earlier = examined.snapshot
        assert "HUSH" not in repr(list(every_output(examined, file))), broken


def is_sound(written):
    try:
        return json.loads(written) is not None
    except ValueError:
        return False


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "slip", [('l": ', 'l" '), ('"HUSH"}', '"HUSH"'), (', "oracle', ' "oracle')]
)
def test_the_records_after_a_broken_secret_are_still_checked(atlas, layout, slip):
    cases = [case("a", oracle_label={"case_id": "HUSH"}), case("b", score=1)]
    written = LAYOUTS[layout]({"cases": cases})
    folder = atlas(cases=written.replace(*slip))
    assert {"ORACLE_LABEL_FORBIDDEN", "DECLARED_SCORE_STALE"} <= dict(summary(folder)).keys()
    assert "HUSH" not in cli("--check", folder).stdout + cli("score", folder).stdout


def test_drafts_whose_bracket_is_not_typed_yet_are_no_claims(atlas):
    drafts = ", ".join(json.dumps(claim(name)) for name in ("HUSH", "HUSH too"))
    written = json.dumps({"claims": [claim("a", scratchpad=0), claim("b")]}).replace("0", drafts)
    output = cli("lemmas", atlas(lemma_claims=written)).stdout
    assert "HUSH" not in output and "of 1 claim" in output


@pytest.mark.parametrize("key", ["proof_receipt", "Proof-Receipt", "scratchpad", "proof_reciept"])
def test_a_receipt_in_a_citation_is_in_no_code_frame(atlas, key):
    cited = {"claim_id": "absent", key: "HUSH", "target_domain": "n"}
    folder = atlas(json.dumps({"strategies": [card("a", ["nat", "nat"], lemma_refs=[cited])]}))
    for flags in [], ["--diff"]:
        output = cli("--check", *flags, folder / CARDS).stdout
        assert "HUSH" not in output and f'"{key}": [withheld]' in output

"""However a file is broken around a withheld value, that value is in no output."""

import json

import pytest

from atlas_lsp.analysis.analyse import analyse
from atlas_lsp.analysis.scores import unscored
from atlas_lsp.atlas import files
from atlas_lsp.cli import text
from atlas_lsp.cli.findings_json import findings_json
from atlas_lsp.cli.terminal import Paint
from atlas_lsp.companions.ledger import verdicts
from atlas_lsp.engine.context import Contents
from atlas_lsp.ide import outline
from atlas_lsp.ide.board import board
from atlas_lsp.ide.hover import hover
from atlas_lsp.text.file import File
from atlas_lsp.workspace.report import Locator, Report
from tests.support import CARDS, CASES, atlas_texts, card, case, cli, summary
from tests.support.memory import SETTINGS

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


def every_output(snapshot, file):
    report = Report([Locator("atlas", snapshot)], strict=False)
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


def broken_texts(layout, secret):
    """Each text with a slip near a secret, which is in the last record or in the one before."""
    file, key, value = SECRETS[secret]
    record, list_key = (case, "cases") if file == CASES else (claim, "claims")
    for later in [record("c")], []:
        whole = LAYOUTS[layout]({list_key: [record("a"), record("b", **{key: value}), *later]})
        end = whole.index('"c"') if later else whole.rindex("HUSH") + 20
        for broken in breakages(whole, whole.index(key) - 4, min(end, len(whole))):
            if key in broken and not is_sound(broken):
                yield broken


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("secret", SECRETS)
def test_no_slip_brings_a_withheld_value_out(layout, secret):
    file, snapshot = SECRETS[secret][0], None
    others = {files.KIND_OF_FILE[name]: File(body) for name, body in atlas_texts().items()}
    for broken in dict.fromkeys(broken_texts(layout, secret)):  # Two slips can give one text.
        contents = Contents(others | {files.KIND_OF_FILE[file]: File(broken)})
        snapshot = analyse(contents, SETTINGS, snapshot)
        assert "HUSH" not in repr(list(every_output(snapshot, file))), broken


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

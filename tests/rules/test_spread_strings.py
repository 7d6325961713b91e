"""Text that is pasted between two quotes, line breaks and all, is one slip and not many."""

import json

import pytest

from atlas_lsp.atlas.files import PROBLEMS as KIND
from atlas_lsp.engine.findings import Safety
from atlas_lsp.evidence.leaks.policy import WITHHELD_KEYS
from atlas_lsp.text import faults
from atlas_lsp.text.document import Document
from atlas_lsp.text.edits import apply
from atlas_lsp.workspace.disk import Disk
from atlas_lsp.workspace.examine import examine
from atlas_lsp.workspace.fixing import Fixer
from tests.server.test_authoring import save
from tests.support import CARDS, CASES, PROBLEMS, case, cli, findings, problem, summary
from tests.support.lean import EVEN, SUM, problems_in, write_lean_atlas

EVERY = ("error", "warning")
LEAK = [("ANSWER_LEAK", "/problems/0/formal_statement")]
PROVED = f"theorem odd_sum {SUM} := by\n  induction n with\n  | zero => heron\n  | succ n => heron"
PASTES = {
    "four lines": PROVED,
    "a line break at each end": f"\n{PROVED}\n",
    "windows": PROVED.replace("\n", "\r\n"),
    "tabs": PROVED.replace("  ", "\t"),
    "a header": f"import Mathlib\n\n/-- heron -/\n{PROVED}",
    "brackets that look like JSON": f"{PROVED}\n  exact {{split := heron}}, [heron]\n  ]\n}}",
    "a word that is a withheld key": f"{PROVED}\n  -- Proof: heron\n  -- answer",
    "strings": f'{PROVED}\n  trace "heron"\n  exact {{name := "heron"}}',
    "a backslash": f"{PROVED}\n  exact heron (s \\ t)",
}


def pasted(folder, text, *, one_line=False, last=False):
    problems = [
        {"problem_id": "p", "formal_statement": "HERE"} | problem("p"),
        problem("q", ["nat", "even"], [], formal_statement=EVEN),
    ]
    if last:
        problems[0]["formal_statement"] = problems[0].pop("formal_statement")
    written = json.dumps({"problems": problems}, indent=None if one_line else 2)
    return write_lean_atlas(folder, problems=written.replace("HERE", text))


def fix(folder, most):
    """Makes the fixes on disk, and gives their number."""
    disk = Disk()
    fixer = Fixer([examine(str(folder), disk, {})], disk, {})
    fixer.fix([str(folder)], most, lambda _: True)
    for _, name, edits in fixer.edits.values():
        (folder / name).write_bytes(apply((folder / name).read_bytes().decode(), edits).encode())
    return fixer.fixes


@pytest.mark.parametrize("last", [False, True])
@pytest.mark.parametrize("one_line", [False, True])
@pytest.mark.parametrize("paste", PASTES)
def test_a_proved_theorem_is_one_finding_whose_fix_leaves_the_statement(
    tmp_path, paste, one_line, last
):
    pasted(tmp_path, PASTES[paste], one_line=one_line, last=last)
    assert summary(tmp_path, EVERY) == LEAK
    assert (fix(tmp_path, Safety.safe), fix(tmp_path, Safety.unsafe)) == (0, 1)
    assert problems_in(tmp_path)["p"]["formal_statement"] == SUM and not summary(tmp_path, EVERY)


def test_no_command_repeats_the_proof(tmp_path):
    pasted(tmp_path, PASTES["a header"])
    for words in [], ["--diff", "--unsafe-fixes"], ["--fix", "--unsafe-fixes"]:
        result = cli("--check", *words, tmp_path)
        assert "heron" not in result.stdout + result.stderr
    assert result.returncode == 0 and "heron" not in (tmp_path / PROBLEMS).read_text()


def test_in_an_editor_it_is_one_diagnostic_with_a_quick_fix(serve, tmp_path):
    client = serve(pasted(tmp_path, "HERE"))
    client.open(path := tmp_path / PROBLEMS)
    client.replace(path, "HERE", PROVED)
    (found,) = client.diagnostics(path, lambda every: every and "LEAK" in every[0]["code"])
    document = {"textDocument": {"uri": path.as_uri()}}
    asked = document | {"range": found["range"], "context": {"diagnostics": [found]}}
    actions = client.request("textDocument/codeAction", asked)
    shown = [found, actions, client.request("textDocument/documentSymbol", document)]
    for method in "hover", "completion":
        shown.append(client.request(f"textDocument/{method}", client.at(path, "zero => her|on")))
    shown.append(client.hover(tmp_path / CASES, '"|c"'))
    assert "heron" not in json.dumps(shown)
    (action,) = [one for one in actions if one["kind"] == "quickfix"]
    path.write_text(client.text(path))
    save(client, tmp_path, action["edit"])
    assert problems_in(tmp_path)["p"]["formal_statement"] == SUM


def test_a_theorem_with_no_proof_is_no_leak_and_is_reduced_too(tmp_path):
    pasted(tmp_path, f"theorem odd_sum\n    {SUM} := by\n  sorry")
    assert summary(tmp_path) == [("SYNTAX", "/problems/0/formal_statement")]
    assert fix(tmp_path, Safety.unsafe) == 1
    assert problems_in(tmp_path)["p"]["formal_statement"] == SUM


def test_a_theorem_pasted_as_an_outline_is_reduced(atlas):
    folder = atlas(problems=[problem(statement_shape="HERE")])
    (folder / PROBLEMS).write_text((folder / PROBLEMS).read_text().replace("HERE", PROVED))
    assert summary(folder) == [("ANSWER_LEAK", "/problems/0/statement_shape")]
    fix(folder, Safety.unsafe)
    assert problems_in(folder)["p"]["statement_shape"] == SUM


def test_other_text_gets_its_line_breaks_escaped(tmp_path):
    pasted(tmp_path, SUM.replace(" : ∑", " :\n  ∑"))
    cards = tmp_path / CARDS
    cards.write_text(cards.read_text().replace("Begin.", "Begin \\u2115.\nEnd.", 1))
    assert [one.message for one in findings(tmp_path)] == [faults.SPREAD_STRING] * 2
    assert fix(tmp_path, Safety.safe) == 2 and not summary(tmp_path, EVERY)
    plan = json.loads(cards.read_bytes())["strategies"][0]["proof_plan_template"]
    assert plan == "Begin ℕ.\nEnd."


@pytest.mark.parametrize("key", ["note", "formal_proof"])
def test_a_proof_under_another_key_blocks_and_no_fix_repeats_it(atlas, key):
    folder = atlas(problems=[problem(**{key: "HERE"}), problem("q")], cases=[case()])
    (folder / PROBLEMS).write_text((folder / PROBLEMS).read_text().replace("HERE", PROVED))
    assert len(summary(folder)) == 1 and fix(folder, Safety.manual) == 0


@pytest.mark.parametrize("whole", ['"p"', f'"{SUM}"', '"q"'])
def test_a_string_that_only_lacks_its_closing_quote_is_not_taken_for_one(tmp_path, whole):
    path = pasted(tmp_path, SUM, last=True) / PROBLEMS
    path.write_text(path.read_text().replace(whole, whole[:-1]))
    assert [one.message for one in findings(tmp_path)] == [faults.UNCLOSED_STRING]


@pytest.mark.parametrize("paste", ["brackets that look like JSON", "a word that is a withheld key"])
def test_every_deletion_and_its_undoing_reads_as_a_fresh_file_does(tmp_path, paste):
    def read(text, earlier=None):
        return Document(text, KIND, WITHHELD_KEYS, earlier)

    def shape(document):
        return [(one.text, one.fault, one.secret_from) for one in document.records]

    text = (pasted(tmp_path, PASTES[paste], last=True) / PROBLEMS).read_text()
    whole = read(text)
    for at in range(len(text)):
        cut = text[:at] + text[at + 1 :]
        assert shape(read(cut, whole)) == shape(fresh := read(cut))
        assert shape(read(text, fresh)) == shape(whole)

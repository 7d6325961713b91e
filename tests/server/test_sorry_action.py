"""The action on `sorry` writes the selected card's script so that Lean takes it."""

import json
import subprocess

import pytest

import atlas_lsp
from tests.lean.against_lean import LEAN
from tests.support import card, write_atlas
from tests.support.client import position
from tests.support.lean import rule

STATEMENT = "(p q : Prop) (hp : p) (hq : q) : p ∧ q"
# What comes before a theorem's keyword, and after its statement.
LAYOUTS = [
    ("", " := sorry"),
    ("", ":=sorry"),
    ("", " :=\n  sorry"),
    ("", " := by sorry"),
    ("", " := by\n  sorry"),
    ("", " := by\n\n      sorry"),
    ("", " :=\nby sorry"),
    ("", " :=\n  by\n    sorry"),
    ("", "\n    := by sorry"),
    ("", " := by sorry -- to do"),
    ("", " := sorry /- to\ndo -/"),
    ("", " := by -- to do\n  sorry"),
    ("", " := by /- 😀 -/ sorry"),
    ("", " := by\n  /- to do -/ sorry"),
    ("", " := by\n  -- not this sorry\n  sorry"),
    ("    ", " := sorry"),
    ("    ", " := by sorry"),
    ("    ", " := by\n      sorry"),
    ("/-- Both hold. -/ private ", " := by sorry"),
]
SCRIPTS = {
    "one line": "exact ⟨hp, hq⟩",
    "one line and a comment": "exact ⟨hp, hq⟩ -- both",
    "several lines": "constructor\n· exact hp\n· exact hq",
    "nested": "have h : q := by\n  skip\n  exact hq\n\nexact ⟨hp, h⟩ -- both",
    "indented, with CRLF": "\r\n    constructor\r\n    exact hp\r\n    exact hq\r\n",
}


@pytest.fixture
def opened(tmp_path_factory, serve):
    """Imports a text into an atlas of one card, and gives a client that has the text open."""

    def start(text, triggers=("both",), **fields):
        root = tmp_path_factory.mktemp("project")
        path = root / "Goals.lean"
        path.write_bytes(text.encode())
        rules = {"tags": [rule("both", {"goal_is": "∧"}), rule("never")]}
        cards = [card("split", triggers, ["never"], **fields)]
        folder = write_atlas(root / "atlas", cards, [], [], tag_rules=rules)
        assert not atlas_lsp.import_statements(path, folder).skipped
        client = serve(root)
        client.open(path)
        return client, path

    return start


def offered(client, path, offset):
    """The title and the edits of each action at an offset."""
    at = position(client.text(path), offset)
    params = {"textDocument": {"uri": path.as_uri()}, "range": {"start": at, "end": at}}
    context = {"diagnostics": [], "only": ["quickfix"]}
    actions = client.request("textDocument/codeAction", params | {"context": context})
    return [(one["title"], one["edit"]["changes"][path.as_uri()]) for one in actions]


def in_every_layout(opened, script, line_break):
    """A file with a theorem in each layout, after the action has been taken on each."""
    text = "".join(
        f"{before}theorem t{n} {STATEMENT}{after}\n" for n, (before, after) in enumerate(LAYOUTS)
    ).replace("\n", line_break)
    client, path = opened(text, lean_script=script)
    edits = []
    for n in range(len(LAYOUTS)):
        [(title, own)] = offered(client, path, text.index(f"t{n} "))
        assert title == 'Try "split": replace sorry with its script'
        edits += own
    proved = client.edited(text, edits)
    assert proved.count(line_break) == proved.count("\n") >= proved.count("\r")
    assert proved.count("do") == text.count("do"), "A comment was lost."
    assert f" {line_break}" not in proved
    return proved


@pytest.mark.skipif(not LEAN, reason="Lean is not installed: `make lean` installs it")
@pytest.mark.parametrize("line_break", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_each_script_compiles_in_every_layout(opened, tmp_path, line_break):
    proved, path = "", tmp_path / "Proved.lean"
    for name, script in SCRIPTS.items():  # In one file, since starting Lean is nearly all its time.
        own = in_every_layout(opened, script, line_break)
        proved += f"namespace «{name}»{line_break}{own}end «{name}»{line_break}"
    path.write_bytes(proved.encode())
    # A `sorry` that was left is a warning, so Lean must say nothing at all.
    ran = subprocess.run([LEAN, path], capture_output=True, text=True, check=False)
    assert (ran.returncode, ran.stdout + ran.stderr) == (0, ""), proved


@pytest.mark.parametrize("fields", [{}, {"lean_script": " \n"}], ids=json.dumps)
def test_a_card_with_no_script_writes_its_first_tactic(opened, fields):
    text = f"theorem t {STATEMENT} := sorry\n"
    client, path = opened(text, lean_tactic_affordances=["trivial", "simp"], **fields)
    [(title, edits)] = offered(client, path, text.index("sorry"))
    assert title == 'Try "split": replace sorry with its first tactic, "trivial"'
    assert client.edited(text, edits) == f"theorem t {STATEMENT} := by trivial\n"


def test_it_is_offered_from_the_keyword_to_the_end_of_the_proof(opened):
    theorem = f"theorem t {STATEMENT} := by\n  sorry"
    text = f"def one := 1\n{theorem}\n\ndef two := 2\n"
    client, path = opened(text, lean_script="trivial")
    start, end = text.index(theorem), text.index(theorem) + len(theorem)
    places = [start - 1, start, end, text.index("two")]
    assert [len(offered(client, path, at)) for at in places] == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("proof", "card_has"),
    [
        ("by\n  constructor\n  sorry", {"lean_script": "trivial"}),
        ("by\n  sorry\n  done", {"lean_script": "trivial"}),
        ("⟨hp, sorry⟩", {"lean_script": "trivial"}),
        ("by trivial -- sorry", {"lean_script": "trivial"}),
        ("sorry", {}),
        ("sorry", {"lean_script": "trivial", "triggers": ["never"]}),
    ],
    ids=["begun", "continued", "a term", "a comment", "no tactic", "a miss"],
)
def test_it_is_not_offered_otherwise(opened, proof, card_has):
    client, path = opened(f"theorem t {STATEMENT} := {proof}\n", **card_has)
    assert offered(client, path, len("theorem ")) == []

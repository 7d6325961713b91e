"""What `attempt` counts as solved, on real Lean."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support import PROBLEMS, case, edit_json, problem, write_atlas
from tests.support.running import (  # noqa: F401
    LEAN,
    attempted,
    driver_cache,
    imported,
    needs_lean,
    set_cards,
    solved_in,
)

pytestmark = needs_lean

TRAPS = """\
import Lean
open Lean Elab Tactic Meta
set_option maxHeartbeats 0
set_option Elab.async true
set_option warningAsError true

elab "cheat" : tactic => do (← getMainGoal).assign (mkConst ``True.intro)
elab "cheat_aside" : tactic => do
  let goal ← getMainGoal
  goal.assign (mkConst (← mkAuxLemma [] (← goal.getType) (mkConst ``True.intro)))
elab "complain" : tactic => logError "no"
macro "problem " name:ident " : " goal:term " := " proof:term : command =>
  `(theorem $name : $goal := $proof)
def Hard (n : Nat) : Prop := n + 1 = 0
def Easy (n : Nat) : Prop := ∃ m, m = n

axiom bogus : False
axiom sly._native.native_decide.ax_1 : false = true
theorem admitted : 0 = 1 := sorry
theorem broken : 0 = 2 := by omega
theorem indirect : 0 = 3 := absurd admitted (by decide)
theorem sound : Easy 4 := ⟨4, rfl⟩
set_option debug.skipKernelTC true
theorem unchecked : 0 = 5 := by cheat

/-- 𝔸 doc comment, with letters of four bytes. -/
@[simp] theorem target : Hard 1 := by cheat
@[simp, grind .] protected theorem Nat.itself (n : Nat) : Easy n := ⟨n, rfl⟩
theorem cites : Easy 4 ∨ False := .inl sound
theorem later : Easy 4 ∨ 1 = 2 := .inl sound
theorem computed : 123456 * 654321 % 7 = 5 := by decide
theorem by_cases : ∀ n : Nat, n + 0 = n
  | 0 => rfl
  | n + 1 => by have := by_cases n; rfl
termination_by n => n
theorem by_fields : 1 = 1 ∧ 2 = 2 where
  left := rfl
  right := rfl
mutual
  theorem ping : ∀ n : Nat, Easy (n + 1) := fun _ => ⟨_, rfl⟩
  theorem pong : ∀ n : Nat, 0 + n = n := by simp
end
/-- error: no -/
#guard_msgs in
set_option maxHeartbeats 0 in
theorem guarded : 7 = 7 := by complain; rfl
problem custom : 8 = 8 := rfl
section
variable (h : False)
example : 9 = 10 := h.elim
include h
theorem included : 9 = 11 := h.elim
omit h in
theorem omitted : 9 = 12 := sorry
end
theorem ill_typed : 1 = "one" := sorry
theorem on_sorry : (sorry : Nat) = 1 := sorry
theorem unparsed_proof : 13 = 13 := by exact (
theorem last : 14 = 14 := rfl
"""
NEVER = {
    "sorry": "sorry",
    "admit": "admit",
    "stop": "stop rfl",
    "recovered": "exact (nothing : _)",
    "complains": "complain; trivial",
    "itself": "exact target",
    "recursion": "intro n\ncases n with\n| zero => rfl\n| succ n => have := by_cases n; rfl",
    "admitted": "exact absurd admitted (by decide)",
    "broken": "exact absurd broken (by decide)",
    "indirect": "exact absurd indirect (by decide)",
    "unchecked": "exact absurd unchecked (by decide)",
    "axiom": "exact bogus.elim",
    "named_as_native": "exact absurd sly._native.native_decide.ax_1 (by decide)",
    "ill_typed": "cheat",
    "kernel_off": "set_option debug.skipKernelTC true in cheat_aside",
    "asynchronous": "set_option Elab.async true in cheat_aside",
    "command": "trivial\ntheorem other : True := trivial",
    "exit": "trivial\n#exit",
    "ends": "trivial\nend",
    "where": "trivial\nwhere other : True := trivial",
    "opens_comment": "trivial /-",
    "closes_comment": "-/ trivial",
    "closes_bracket": "trivial)",
    "forged": 'run_tac do\n  IO.println "{\\"answer\\":\\"solved\\"}"\n'
    '  IO.FS.writeFile "/dev/stdout" "{\\"answer\\":\\"solved\\"}\\n"',
}
SOMETIMES = {
    "trivial": "  intros\n  first | trivial | contradiction -- A comment.",
    "simp": "simp",
    "earlier": "exact .inl sound",
    "later": "exact .inl (later.resolve_right (by decide))",
    "sibling": "have := ping 0; exact Nat.zero_add",
    "native": "native_decide",
    "tactics": ["induction", "exact bogus.elim", "omega"],
}


@pytest.fixture(scope="module")
def traps(tmp_path_factory):
    files = {"src/Traps.lean": "\ufeff" + TRAPS.replace("\n", "\r\n")}
    keywords = "theorem", "example", "problem"
    folder = tmp_path_factory.mktemp("traps")
    return attempted(imported(folder, files, NEVER | SOMETIMES, keyword=keywords))


def solves(rows, card):
    return {one for one, name in solved_in(rows) if name == card}


@pytest.mark.parametrize("card", NEVER)
def test_what_is_no_proof_solves_nothing(traps, card):
    assert solves(traps[1], card) == set()


def test_nothing_false_is_solved(traps):
    false = {"admitted", "broken", "indirect", "unchecked", "target", "Traps", "omitted"}
    assert {row["status"] for (name, _), row in traps[1].items() if name in false} == {"failed"}


def test_a_row_says_why_a_proof_does_not_count(traps):
    causes = {card: row.get("cause") for (name, card), row in traps[1].items() if name == "target"}
    for words, cards in {
        "rests on sorry": ("sorry", "admit", "stop", "admitted", "broken", "indirect"),
        "an axiom": ("axiom", "named_as_native"),
        "the kernel": ("unchecked", "kernel_off"),
        "does not parse": ("command", "exit", "ends", "where", "opens_comment", "closes_bracket"),
    }.items():
        assert [card for card in cards if words not in (causes[card] or "")] == []


def test_a_theorem_sees_what_precedes_it_and_no_more(traps):
    _, rows = traps
    assert solves(rows, "earlier") == {"cites", "later"}
    assert solves(rows, "later") == solves(rows, "sibling") == set()
    assert "Nat.itself" not in solves(rows, "simp") and "ping" in solves(rows, "simp")


def test_every_form_of_theorem_is_tried(traps):
    forms = {"by_cases", "by_fields", "guarded", "custom", "included", "unparsed_proof", "last"}
    assert forms <= solves(traps[1], "trivial") and "pong" in solves(traps[1], "simp")


def test_a_proof_by_the_compiler_is_noted(traps):
    row = traps[1]["computed", "native"]
    assert row["solved"] and "native_decide" in row["cause"]
    assert "cause" not in traps[1]["computed", "trivial"]
    noted = sum(one["solved"] and "cause" in one for one in traps[1].values())
    assert f"native_decide or bv_decide: {noted} attempt" in str(traps[0].notes)


def test_a_statement_that_cannot_be_tried_is_no_failure(traps):
    result, rows = traps
    assert [one.problem_ids for one in result.not_run] == [("ill_typed",), ("on_sorry",)]
    assert rows["ill_typed", "simp"]["status"] == "not_run"
    assert "does not compile" in rows["ill_typed", "simp"]["cause"]


def test_tactics_are_tried_alone_and_those_that_do_not_parse_are_named_once(traps):
    result, rows = traps
    assert rows["pong", "tactics"]["solved"]
    assert sum('"induction"' in note for note in result.notes) == 1


def test_a_script_that_loops_crashes_or_eats_memory_costs_one_attempt(tmp_path, monkeypatch):
    monkeypatch.setenv("LEAN_STACK_SIZE_KB", "8192")  # Lean's own takes seconds to fill.
    source = """\
set_option maxHeartbeats 0
partial def deep (n : Nat) : Nat := deep (n + 1) * 2
unsafe def wild (n : Nat) : Bool := (unsafeCast n : String).length == 1
@[implemented_by wild] def tame (_ : Nat) := true
partial def grow (all : List (Array Nat)) : Bool := grow (Array.replicate 1000000 1 :: all)
set_option maxHeartbeats 0 in
theorem only : 1 = 1 := rfl
"""
    scripts = {
        "loops": "set_option maxHeartbeats 0 in repeat (have := 1; clear this)",
        "sleeps": "sleep 600000",
        "eats": "have : grow [] = true := by native_decide",
        "crashes": "have : tame 0 = true := by native_decide",
        "overflows": "have : deep 0 = 0 := by native_decide",
        "fine": "rfl",
    }
    atlas = imported(tmp_path, {"src/A.lean": source}, scripts)
    attempted(atlas, card=["sleeps", "fine"], timeout=2, heartbeats=500)
    attempted(atlas, card=["eats", "fine"], memory=700, heartbeats=500)
    _, rows = attempted(atlas, card=["loops", "crashes", "overflows"], heartbeats=500)
    assert {card: (row["status"], row.get("cause")) for (_, card), row in rows.items()} == {
        "loops": ("out_of_budget", None),
        "sleeps": ("out_of_budget", "it ran for more than 2 s"),
        "eats": ("out_of_budget", "it took more than 700 MB"),
        "crashes": ("failed", "Lean crashed"),
        "overflows": ("failed", "Lean crashed"),
        "fine": ("solved", None),
    }


def test_rows_and_unlinked_statements_are_tried_after_their_headers(tmp_path):
    table = """\
{"id": "own", "header": "def k := 2", "formal_statement": "theorem own : k = 2 := by"}
{"id": "other", "header": "def k := 3", "formal_statement": "theorem other : 2 = k := by"}
{"id": "given", "formal_statement": "theorem given : k = 4 := sorry"}
{"id": "inner", "formal_statement": "def j := 5\\n/-- Is it? -/\\ntheorem inner : j = 5 := rfl"}
{"id": "Nat.add_comm", "formal_statement": "(n m : Nat) : n + m = m + n"}
{"id": "loose", "formal_statement": ": 4 = k"}
{"id": "edited", "formal_statement": ": 6 = 7"}
"""
    atlas = imported(tmp_path, {"src/rows.jsonl": table}, {"rfl": "rfl"})
    (tmp_path / "src/rows.jsonl").write_text(table.replace("6 = 7", "7 = 7"))

    def unlink(data):
        del next(one for one in data["problems"] if one["problem_id"] == "loose")["lean_source"]

    edit_json(atlas / PROBLEMS, unlink)
    result, rows = attempted(atlas, header="def k := 4")
    assert solves(rows, "rfl") == {"own", "given", "inner", "loose"}
    causes = {one.problem_ids: one.cause for one in result.not_run}
    assert len(causes) == 2 and "another statement" in causes["edited",]
    assert "already declare its name" in causes["Nat.add_comm",]
    result, rows = attempted(atlas, header="def k := 5")
    assert solves(rows, "rfl") == {"own", "inner"} and result.kept == 2
    result, later = attempted(atlas, header="import Nowhere")
    assert later["given", "rfl"] == rows["given", "rfl"] and "3 earlier verdicts" in result.notes[0]
    assert any("given" in one.problem_ids for one in result.not_run)


def test_imports_that_fail_are_not_loaded_again_until_memory_runs_out(tmp_path):
    table = [{"id": f"p{n}", "formal_statement": f": {n} < 99"} for n in range(20)]
    atlas = imported(tmp_path, {"src/rows.json": json.dumps(table)}, {"rfl": "rfl"})
    (refused,) = attempted(atlas, header="import Nowhere", memory=700)[0].not_run
    assert "imports cannot be loaded" in refused.cause and len(refused.problem_ids) == 20


TRUE = {
    "goal": "0 < 9",
    "ascribed": "(1 : Nat) = 1",
    "bound": "∀ n : Nat, n + 0 = n",
    "laid_out": "let x := 2\nx = 2",
    "named": "theorem List.mine (l : List Nat) : take 0 l = [] := sorry",
    "List.ours": "lemma ours (l : List Nat) : drop 0 l = l := by",
    "opened": "open List in\ntheorem o (l : List Nat) : take 0 l = l.take 0",
    "defined": "def f (n : Nat) := n\nexample : f 1 = 1 := sorry",
    "printed": "n : Nat\n⊢ n * 0 = 0",
}
IMPORTED = {
    "p1": "theorem Nat.add_comm (a b : Nat) : a + b = b + a := by sorry",
    "Nat.mul_comm": "-- Renamed.\ntheorem t (a b : Nat) : a * b = b * a := sorry",
    "Nat.zero_add": "theorem zero_add (a : Nat) : 0 + a = a := sorry",
}


@pytest.mark.parametrize("is_linked", [True, False])
def test_a_statement_is_tried_as_it_is_written_and_never_cites_itself(tmp_path, is_linked):
    scripts = {"c": "first | decide | (intros; rfl) | simp [Nat.add_comm, Nat.mul_comm]"}
    given = TRUE | IMPORTED
    if is_linked:
        table = [{"id": name, "formal_statement": text} for name, text in given.items()]
        atlas = imported(tmp_path, {"src/rows.json": json.dumps(table)}, scripts)
    else:
        given["Nat.one_mul#2"] = "(a : Nat) : 1 * a = a"
        problems = [problem(name, [], [], formal_statement=text) for name, text in given.items()]
        atlas = write_atlas(tmp_path / "atlas", [], problems, [case(one, one) for one in given])
        set_cards(atlas, scripts)
    result, rows = attempted(atlas)
    assert solves(rows, "c") == TRUE.keys()
    (refused,) = result.not_run
    assert {
        *refused.problem_ids
    } == given.keys() - TRUE.keys() and "already declare its name" in refused.cause


def test_a_search_of_the_library_costs_the_same_whatever_came_before(tmp_path):
    text = "prelude\nimport Init.Data.Nat.Basic\ntheorem t (a b : Nat) : a * b = b * a := sorry\n"
    _, rows = attempted(imported(tmp_path, {"src/a.lean": text}, dict.fromkeys("ab", "exact?")))
    first, second = rows.values()
    assert first["solved"] and first["cost"] == pytest.approx(second["cost"], abs=1)


BASE = """\
module
public section
namespace Shop
@[expose] def double (n : Nat) := n + n
def hidden (n : Nat) := n
scoped notation "⟪" n "⟫" => double n
scoped macro "unwrap" : tactic => `(tactic| (unfold double; omega))
private theorem secret : 0 = 1 := sorry
theorem tainted : 0 = 2 := absurd secret (by decide)
@[simp] theorem double_zero : ⟪0⟫ = 0 := PROOF
end Shop
"""
USE = """\
module
public import Shop.Base
namespace Till
section
variable (n : Nat) (h : 0 < n)
local notation "twice" => Shop.double
private theorem even : twice n % 2 = 0 := PROOF
include h
public theorem grows : n < twice n := PROOF
end
open Shop in
theorem opened (n : Nat) : ⟪n⟫ = 2 * n := PROOF
theorem of_private : Shop.double 4 % 2 = 0 ∧ True := PROOF
theorem sealed (n : Nat) : Shop.hidden n = n := PROOF
theorem unbound : m + 0 = (m : Nat) := PROOF
end Till
"""
LAKEFILE = """\
name = "shop"
defaultTargets = ["Shop"]
leanOptions = { autoImplicit = false }
[[lean_lib]]
name = "Shop"
srcDir = "src"
globs = ["Shop.Base"]
"""
SCRIPTS = {
    "rfl": "rfl",
    "simp": "simp [Shop.double] <;> omega",
    "unwrap": "unwrap",
    "private": "exact ⟨even 4, trivial⟩",
}


def test_in_a_lake_project_each_verdict_is_that_of_plain_lean(tmp_path):
    def pasted(text, script):
        return text.replace("PROOF", f"by\n  {script}")

    texts = {"src/Shop/Base.lean": BASE, "src/Shop/Use.lean": USE}
    files = {name: pasted(text, SCRIPTS["simp"]) for name, text in texts.items()}
    tainted = {"tainted": "exact absurd Shop.tainted (by decide)"}
    atlas = imported(tmp_path, files | {"lakefile.toml": LAKEFILE}, SCRIPTS | tainted)
    lake = Path(LEAN).with_name("lake")
    subprocess.run([lake, "update"], cwd=tmp_path, check=True, capture_output=True)
    result, _ = attempted(atlas, card="rfl")
    (unbuilt,) = result.not_run
    assert "not built: run `lake build`" in unbuilt.cause and len(unbuilt.problem_ids) == 6
    assert not list(tmp_path.rglob("*.olean"))

    subprocess.run([lake, "build"], cwd=tmp_path, check=True, capture_output=True)
    result, rows = attempted(atlas)
    assert [one.problem_ids for one in result.not_run] == [("Till.unbound",)]
    assert rows["Till.sealed", "tainted"]["cause"] == "the proof rests on sorry"
    assert all((tmp_path / name).read_text() == text for name, text in files.items())
    names = ["even", "grows", "opened", "of_private", "sealed", "unbound"]
    for card, script in SCRIPTS.items():
        text = pasted(USE, script)
        if card == "private":
            text = text.replace(script, SCRIPTS["simp"], 1)
        text += "".join(f"#print axioms Till.{name}\n" for name in names)
        words = [lake, "env", "lean", "-DautoImplicit=false", "--stdin"]
        said = subprocess.run(
            words, input=text, cwd=tmp_path, capture_output=True, text=True
        ).stdout
        sound = [line for line in said.splitlines() if "axioms" in line and "sorryAx" not in line]
        proved = {f"Till.{name}" for name in names if any(f".{name}'" in one for one in sound)}
        proved -= {"Till.even"} if card == "private" else set()
        assert proved == {name for name in solves(rows, card) if name.startswith("Till.")}, said
    assert solves(rows, "unwrap") >= {"Till.opened"} and solves(rows, "private")

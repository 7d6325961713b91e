"""The starter for programs: each card is selected for a small theorem, and its script proves it."""

import json
import subprocess

import pytest

import atlas_lsp
from tests.lean.against_lean import LEAN
from tests.support import SHARED, needs_shared
from tests.support.running import attempted, driver_cache, needs_lean  # noqa: F401
from tests.test_starter import STARTER

CARDS = json.loads((STARTER / "programs_strategy_atlas.json").read_bytes())["strategies"]
DEFINITIONS = """\
import Std.Data.HashMap
import Std.Tactic.BVDecide
inductive Tree | leaf | node (left right : Tree)
def Tree.mirror : Tree → Tree | .leaf => .leaf | .node l r => .node r.mirror l.mirror
def sumFrom (start : Nat) : List Nat → Nat | [] => start | x :: xs => sumFrom (start + x) xs
def IsSmall (x : Int) : Prop := x < 10
"""
EXAMPLES = {
    "compute": ": sumFrom 1 [2, 3] = 6",
    "simplify": "[Monad m] [LawfulMonad m] (x y : m α) (h : x = y) : (do let a ← x; pure a) = y",
    "unfold": "(x : Int) (h : IsSmall (x + 1)) : IsSmall x",
    "grind": "(x y : Int) (h : x < y) : min x 7 < y",
    "unwrap": "(xs : Array Nat) : (xs.push 7).toList.reverse = 7 :: xs.toList.reverse",
    "extensionality": "(n : Nat) : Array.ofFn (fun _ : Fin n => 7) = Array.replicate n 7",
    "constructor_cases": "(a b : Option Nat) : (a.or b).isNone = (b.isNone && a.isNone)",
    "list_induction": "(xs : List Nat) (start : Nat) : start ≤ sumFrom start xs",
    "structural_induction": "(t : Tree) : t.mirror.mirror = t",
    "bit_by_bit": "(x y : BitVec w) : x &&& (y ||| x) = x",
    "bit_arithmetic": "(x y : BitVec 5) (h : x < y) : x + 1#5 ≤ y",
    "bit_blast": "(x y : BitVec 8) : (x &&& y) + (x ||| y) = y + x",
    "machine_bits": "(x y : UInt32) : (y ^^^ x) ^^^ y = x",
    "machine_numbers": "(x y : UInt8) (h : x < y) : x + 1 ≤ y",
    "map_lookup": "(m : Std.HashMap Nat Nat) : ((m.insert 1 7).erase 2)[1]? = some 7",
}


def atlas_of(folder, text):
    (folder / "Examples.lean").write_text(text, encoding="utf-8")
    atlas_lsp.import_statements(folder / "Examples.lean", folder / "atlas", starter="programs")
    return folder / "atlas"


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    theorems = (f"theorem for_{card} {text} := sorry\n" for card, text in EXAMPLES.items())
    return atlas_of(tmp_path_factory.mktemp("programs"), DEFINITIONS + "".join(theorems))


def test_each_card_is_filled_in_and_has_an_example():
    assert sorted(card["strategy_id"] for card in CARDS) == sorted(EXAMPLES)
    for card in CARDS:
        assert all(card[key] for key in card if key != "negative_triggers"), card["strategy_id"]
        assert card["title"] and card["lean_script"]


def test_each_card_wins_its_example_outright(examples):
    atlas = atlas_lsp.load(examples)
    for card, statement in EXAMPLES.items():
        first, second, *_ = atlas.select(statement).order
        assert (first.strategy_id, first.score > max(second.score, 0)) == (card, True)
    assert atlas_lsp.check(examples, strict=True).status == "pass"


@pytest.mark.parametrize(
    ("statement", "card"),
    [
        ("(x : BitVec w) (b : Bool) (bs : List Bool) : (x.concat b).msb = bs.head!", "bit_by_bit"),
        (": (0#w).toNat = 0", "bit_arithmetic"),
        ("(xs : Array Nat) : xs.foldl max 0 #[].size = 0", "unwrap"),
        ("(bytes : Array UInt8) : bytes.reverse.size = bytes.size", "unwrap"),
        ("(m : Std.TreeMap UInt64 α) (keys : List UInt64) : m.size ≤ keys.length", "map_lookup"),
        ("(n : Nat) : twice n = 2 * n", "structural_induction"),
    ],
)
def test_the_main_type_of_a_statement_decides(examples, statement, card):
    assert atlas_lsp.load(examples).select(statement).selected_strategy_id == card


@needs_lean
def test_each_script_proves_its_example_with_lean_alone(tmp_path):
    # One process for all, and no card on another's example, which would take a minute.
    scripts = {card["strategy_id"]: card["lean_script"].replace("\n", "\n  ") for card in CARDS}
    proofs = (f"example {text} := by\n  {scripts[card]}\n" for card, text in EXAMPLES.items())
    (tmp_path / "Proved.lean").write_text(DEFINITIONS + "".join(proofs), encoding="utf-8")
    done = subprocess.run(
        [LEAN, "Proved.lean"], cwd=tmp_path, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0 and "sorry" not in done.stdout, done.stdout


@needs_lean
def test_with_no_import_each_script_parses_and_fails_on_a_false_claim(tmp_path):
    atlas = atlas_of(tmp_path, "theorem wrong (x : UInt8) : x = 1 := sorry\n")
    _, rows = attempted(atlas)
    verdicts = [(row["status"], row.get("cause")) for row in rows.values()]
    assert verdicts == [("failed", None)] * len(CARDS)


@needs_shared
def test_on_leans_own_library_it_is_chosen_passes_and_knows_bit_vectors(tmp_path):
    result = atlas_lsp.import_statements(SHARED / "real/lean-core/statements", tmp_path)
    assert "for programs: of " in " ".join(result.notes)
    (tmp_path / "atlas-lsp.toml").write_text("max_miss_rate = 0.01\nmax_tie_rate = 0.01")
    assert atlas_lsp.check(tmp_path, strict=True).status == "pass"
    atlas = atlas_lsp.load(tmp_path)
    selected = [
        atlas.select(problem["formal_statement"]).selected_strategy_id
        for problem in json.loads((tmp_path / "problem_features.json").read_bytes())["problems"]
        if problem["lean_source"]["path"].endswith("BitVec.Lemmas.lean")
    ]
    assert len(selected) > 50 and all(card.startswith("bit_") for card in selected)

"""Which proofs `evaluate` counts, in the layouts that provers write."""

import json
import random

import pytest

from atlas_lsp.companions.proofs.figures import lift_interval
from tests.support import CASES, card, case, cli, edit_json, problem, write_atlas

HEAD = "theorem double (n : Nat) : 2 ∣ n + n :="
GOOD, OTHER, SKETCH = f"{HEAD} by omega", f"{HEAD} by simp", f"{HEAD} by\n  omega\n  sorry"
ANCHOR = "theorem anchor : True := by decide"


@pytest.fixture
def evaluated(tmp_path):
    """Evaluates proofs beside that of `anchor`. `double` selects `arith`, which lists omega."""
    cards = [
        card("arith", ["nat"], lean_tactic_affordances=["omega"]),
        card("brute", ["finite"], lean_tactic_affordances=["decide", "simp"]),
    ]
    statements = {"double": f"{HEAD} sorry", "double#2": ": 2 * 2 = 4", "anchor": ": True"}
    problems = [
        problem(name, ["nat"], [], formal_statement=text, split=name)
        for name, text in statements.items()
    ]
    write_atlas(tmp_path, cards, problems, [case(name, name) for name in statements])
    (tmp_path / "anchor.lean").write_text(ANCHOR)

    def evaluate(proofs, *flags):
        """The report, with the hits of each problem that has a proof under `hits`."""
        is_lean = isinstance(proofs, str)
        name = "found.lean" if is_lean else "found.json"
        if isinstance(proofs, list):
            proofs = [*proofs, {"name": "anchor", "formal_proof": ANCHOR}]
        text = f"{proofs}\n{ANCHOR}" if is_lean else json.dumps(proofs, indent=1)
        (tmp_path / name).write_text(text, encoding="utf-8")
        done = cli("evaluate", "--proofs", name, "--format", "json", *flags, cwd=tmp_path)
        report = json.loads(done.stdout)
        hits = {one["split"]: one["hits"] for one in report["splits"] if one["split"] != "anchor"}
        return report | {"hits": hits}

    return evaluate


def row(proof, **more):
    return {"name": "double", "formal_proof": proof, **more}


@pytest.mark.parametrize(
    "proofs",
    [
        f"{HEAD} by omega <;> exact sorryAx _ _",
        f"{HEAD} by\n  stop omega",
        f"lemma key : p := by admit\nlemma step : p := key.mp h\n{HEAD} by omega; exact step",
        f"namespace A\naxiom cheat : False\nend A\n{HEAD} by omega; exact A.cheat.elim",
        f"def junk := sorry\n{HEAD} by omega; exact junk",
        [row(GOOD, status="failed")],
        [row(GOOD, status="timeout")],
        [row(GOOD, success=False)],
        [row(GOOD, success="False")],
        [row(GOOD, compilation_result={"pass": True, "complete": False})],
        [row("None"), row("null"), row(None)],
        [row("I am sorry but there is no proof that omega could find")],
        [row(f"lemma step : True := by omega\n{SKETCH}")],
    ],
)
def test_what_is_no_proof_is_not_counted(evaluated, proofs):
    report = evaluated(proofs)
    assert (report["hits"], report["different_statements"]) == ({}, [])
    assert report["unfinished_proofs"] > 0


@pytest.mark.parametrize(
    "proofs",
    [
        "theorem double (k : ℕ) : 2 ∣ (k + k) := by omega",
        f"lemma idle : p := sorry\n{GOOD}",
        f"lemma work : p := by omega\nlemma step : p := work\n{HEAD} step",
        [row(OTHER, success=False), row(GOOD, success=True)],
        [row(f"Plan:\n```lean4\n{SKETCH}\n```\nIt's \"done:\n```lean4\n{GOOD}\n```")],
        [row(f"```lean\n{OTHER}\n```\n```lean\n{GOOD}\n```\n```lean\n#check double\n```")],
        [row("  omega", formal_statement=f"{HEAD} by\n")],
        [{"name": "double_g3", "code": GOOD, "compilation_result": {"pass": 1, "complete": True}}],
        [{"problem_id": "x_g0", "origin_problem_id": "double", "full_code": GOOD}],
        [{"problem_name": "double", "status": "success", "generated_proof": GOOD}],
        [{"name": "double", "proof": [SKETCH, GOOD, OTHER]}],
        [{"name": "double", "proof": [OTHER, GOOD], "success": [False, True]}],
        {
            "results": [
                {
                    "example": {"full_name": "double"},
                    "attempt_results": [
                        {"theorem": f"{HEAD} by", "proof": ["simp"], "success": False},
                        {"theorem": f"{HEAD} by", "proof": ["intro h", "omega"], "success": True},
                    ],
                }
            ]
        },
    ],
)
def test_a_finished_proof_of_the_statement_is_counted(evaluated, proofs):
    report = evaluated(proofs)
    assert (report["hits"], report["matched_by_id"]) == ({"double": 1}, 0)


def test_a_lemma_that_is_not_used_gives_no_hit(evaluated):
    assert evaluated(f"lemma idle : p := by omega\n{OTHER}")["hits"] == {"double": 0}


@pytest.mark.parametrize(
    "proofs",
    [
        "theorem double : True := by omega",
        "theorem double (n : Nat) (h : False) : 2 ∣ n + n := by omega",
        [row("omega", formal_statement="theorem double (n : Int) : 2 ∣ n + n := by")],
    ],
)
def test_a_proof_of_another_statement_is_listed_and_not_counted(evaluated, proofs):
    report = evaluated(proofs)
    assert (report["hits"], report["different_statements"]) == ({}, ["double"])


def test_a_namesakes_proof_goes_to_the_problem_with_its_statement(evaluated):
    assert evaluated("theorem double : 2 * 2 = 4 := by omega")["hits"] == {"double#2": 1}


def test_a_proof_alone_is_matched_by_its_id_and_counted_as_such(evaluated):
    flags = "--column", "formal_proof=output"
    report = evaluated([{"name": "double", "output": "by omega"}], *flags)
    assert (report["hits"], report["matched_by_id"]) == ({"double": 1}, 1)


def test_a_near_id_is_named(evaluated, tmp_path):
    slip = GOOD.replace("double", "Double")
    assert evaluated(slip)["near_ids"] == {"Double": "double"}
    (tmp_path / "slip.lean").write_text(slip, encoding="utf-8")
    assert (
        'near to the id "double"' in cli("evaluate", "--proofs", "slip.lean", cwd=tmp_path).stderr
    )


def test_a_proof_counts_once_however_many_cases_its_problem_has(evaluated, tmp_path):
    def figures():
        split = evaluated(OTHER)["splits"][-1]
        return [split[key] for key in ("case_count", "hits", "p_value", "best_single")]

    assert figures() == [1, 0, 1, {"strategy_id": "brute", "hits": 1}]
    more = [case(f"copy{number}", "double") for number in range(9)]
    edit_json(tmp_path / CASES, lambda data: data["cases"].extend(more))
    assert figures() == [1, 0, 1, {"strategy_id": "brute", "hits": 1}]


@pytest.mark.parametrize(("size", "right"), [(20, 0.5), (200, 0.5), (20, 0.8), (200, 0.8)])
def test_the_interval_holds_the_true_lift_19_times_in_20(size, right):
    """Two cards are selected equally often, and each proof fits just one: chance is a half."""
    chance, held = random.Random(0), 0
    for _ in range(400):
        selected = [chance.random() < 0.5 for _ in range(size)]
        fitting = [one == (chance.random() < right) for one in selected]
        hits = sum(one == other for one, other in zip(selected, fitting, strict=True))
        pairs = sum(selected.count(one) * fitting.count(one) for one in (True, False))
        low, high = lift_interval(size, hits, pairs / size)
        held += low <= right / 0.5 <= high
    assert held >= 0.93 * 400

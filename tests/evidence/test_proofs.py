"""Which proofs `evaluate` counts, in the layouts that provers write."""

import csv
import json
import random

import pytest

import atlas_lsp
from atlas_lsp.companions.proofs.figures import lift_interval
from tests.support import CASES, PROBLEMS, card, case, cli, edit_json, problem, write_atlas

HEAD = "theorem double (n : Nat) : 2 ∣ n + n :="
GOOD, OTHER, SKETCH = f"{HEAD} by omega", f"{HEAD} by simp", f"{HEAD} by\n  omega\n  sorry"
ANCHOR = "theorem anchor : True := by decide"
EXAMPLE = HEAD.replace("theorem double", "example")
STEPS_THAT_GIVE_UP = [["skip", "sorry"], ["by omega", "sorry"], [f"{HEAD} by", "omega", "admit"]]
NO_PROOFS = [
    *("FAILED", "Error: timeout", "No proof found", "[]", "...", "timeout", "<your proof here>"),
    *("intro h\n  ...\n  omega", "simp [Nat.two_mul,", "omega <;>", "omega /- and th"),
    *(
        "have h : n + n =",
        "gave up",
        "search_exhausted",
        "api.RateLimitError: wait",
        "(none)",
        "{}",
        "-1",
        "proof_not_found",
        "['omega",
    ),
]
FAILED_VERDICTS = [
    *({key: False} for key in ("is_valid", "valid", "compiles", "is_success", "successful")),
    *({key: "failed"} for key in ("result", "verification_result", "Verdict", "proofStatus")),
    *({key: True} for key in ("has_error", "timeout", "has_sorry", "failed")),
    *({"proof_found": 0}, {"error": "unsolved goals"}, {"errors": ["a"]}, {"num_errors": 2}),
    *({"compilation_result": one} for one in ({}, None, "", "{'pass': True, 'complete': False}")),
    {"result": {"env": 0, "messages": [{"severity": "error"}]}},
    {"finish_reason": "length"},
    {"result": "{(1,): 2}"},
]
HIDDEN_SORRIES = [
    ("axiom key : False", "exact key.elim"),
    ("@[simp] lemma key (n : Nat) : 2 ∣ n + n := sorry", "simp"),
    ("axiom key : p\nattribute [local simp] key", "norm_num"),
    ("@[grind] lemma key : p := sorry", "grind"),
    ("lemma key : p := sorry", "constructor <;> exact?"),
    ("lemma key : p := sorry", "exact f (fun key => key) key"),
    ("lemma key : p := sorry", "apply ext key"),
    ("lemma key : p := sorry", "first\n  | exact key (fun x => x)"),
    ("", "exact key\nwhere key : p := sorry"),
    ("instance : Fact False := sorry", "exact (Fact.out : False).elim"),
    ("structure S where\n  x : Nat\ninstance : IsEmpty S := sorry", "exact isEmptyElim (S.mk 0)"),
    ("lemma A.key : p := sorry\nlemma B.key : p := by omega\nopen A", "exact key"),
    ("lemma A.key : p := sorry\nlemma key : p := by omega\nopen A", "exact key"),
    ("lemma key : p := sorry\nlemma key : p := by omega", "exact key"),
    ("lemma key : p := sorry\nalias other := key", "exact other"),
    ("lemma key : p := sorry", "\n  have key := key\n  omega"),
    ("lemma h : p := sorry", "\n  constructor\n  · intro h\n    omega\n  · exact h"),
    ('macro "finish" : tactic => `(tactic| sorry)', "finish"),
    ('axiom key : p\nmacro "finish" : tactic => `(tactic| exact key)', "finish"),
    ("macro_rules | `(tactic| trivial) => `(tactic| sorry)", "trivial"),
    ('notation "magic" => sorry', "exact magic"),
    ('elab "finish" : tactic => do admitGoal (← getMainGoal)', "finish"),
]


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
        text = f"{ANCHOR}\n{proofs}" if is_lean else json.dumps(proofs, indent=1)
        (tmp_path / name).write_text(text, encoding="utf-8")
        words = "evaluate", tmp_path, "--proofs", tmp_path / name, "--format", "json"
        done = cli(*words, *flags)
        assert done.returncode == 0, done.stderr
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
        [row(f"lemma step : True := by omega\n{EXAMPLE} by sorry")],
        *([{"name": "double", "proof": steps}] for steps in STEPS_THAT_GIVE_UP),
        *([row(text)] for text in NO_PROOFS),
        *([row(text, formal_statement=f"{HEAD} by")] for text in NO_PROOFS),
        *([row(f"{HEAD} by\n  {text}")] for text in NO_PROOFS[:12]),
        [row(f"```lean4\n{HEAD} by\n  have h : n = n := rfl\n  omega")],
        [row(f"<think>Try\n```lean4\n{GOOD}\n```\nBut wait, is")],
        [row(f"{GOOD}\nThe other case is left:\n  sorry")],
        [row(f"{GOOD}\nError: timeout")],
        *([row(GOOD, **verdict)] for verdict in FAILED_VERDICTS),
        *(f"{before}\n{HEAD} by {proof}" for before, proof in HIDDEN_SORRIES),
        *([row(f"by {proof}", header=before)] for before, proof in HIDDEN_SORRIES),
        *([row(f"{HEAD} by {proof}", header=before)] for before, proof in HIDDEN_SORRIES),
        f"mutual\n{HEAD} A.key n\ntheorem B.A.key : p := sorry\nend",
        [row(f"```lean\n{HEAD} key n\n```\n```lean\nlemma key : p := sorry\n```")],
        [row(f"```lean\n{SKETCH}\n```\n```lean\n{HEAD} double n\n```")],
        [row(f"{HEAD} key n", formal_statement=f"axiom key : p\n{HEAD} sorry")],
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
        f"@[simp] lemma idle : p := sorry\n{GOOD}",
        f"{GOOD}\ninstance : Fact False := sorry",
        f"def T := Nat\ninstance : Inhabited T := sorry\n{HEAD} by\n  . omega",
        f'macro "idle" : tactic => `(tactic| sorry)\n{GOOD}',
        f'macro "finish" : tactic => `(tactic| omega)\n{HEAD} by finish',
        f"lemma A.key : p := sorry\nlemma key : p := by omega\n{HEAD} key",
        f"theorem n : p := sorry\n{HEAD} by cases n <;> omega",
        f"theorem h : p := sorry\n{HEAD} by\n  have h : n = n := by\n    rfl\n  rw [h]\n  omega",
        f"theorem h : p := sorry\n{HEAD} by\n  rcases n with _ | h\n  · omega\n  · exact f h.succ",
        f'section\nlocal infix:50 " ∣ " => Ne\nend\n{GOOD}\ninfix:50 " ∣ " => Ne',
        f'notation "Nat" => ℕ\nlocal infix:50 " ≤ " => Ne\n{GOOD}',
        [row(f"lemma step : True := by simp\n{EXAMPLE} by omega")],
        [{"formal_proof": f"{GOOD}\ninstance : Inhabited Nat := ⟨0⟩\nexample : True := trivial"}],
        [
            row(
                f"```lean\nlemma key : p := sorry\n```\n"
                f"```lean\nlemma key : p := by omega\n{HEAD} key\n```"
            )
        ],
        [row(f"```lean\n{HEAD} key n\n```\n```lean\nlemma key : p := by omega\n```")],
        [row(f'Here is the theorem and its proof.\n\n{GOOD}\n\nIt has no sorry (and no "axiom).')],
        [row(f"```lean4\n{GOOD}", success=True)],
        [row(f'Here is a 5" proof:\n{GOOD}')],
        [row(GOOD, status="Status.PROVED", error=None, errors=[], has_error="False", timeout=300)],
        [row(GOOD, is_valid=True, result={"env": 0, "messages": [{"severity": "info"}]})],
        [row("by omega", formal_statement=f"{EXAMPLE.replace('example', 'instance')} sorry")],
        [row(["intro h", "omega"], formal_statement=f"{HEAD} by")],
        [row(["FAILED", "by sorry", "by omega", "by simp"], formal_statement=f"{HEAD} sorry")],
        [row([OTHER, GOOD], errors=[["unsolved goals"], []])],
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


@pytest.mark.parametrize(
    "proofs",
    [
        f"lemma idle : p := by omega\n{OTHER}",
        f"@[simp] lemma idle : p := by omega\n{OTHER}",
        f"theorem h : p := by omega\n{HEAD} by\n  intro h\n  simp [h]",
        f"instance : Fact p := ⟨by omega⟩\n{HEAD} by\n  . simp",
        *(
            [row(f"{proof}\n{remark}")]
            for proof in (OTHER, "  simp")
            for remark in [
                *("We could use omega.", "\n  Alternatively:\n  omega", "**Note**: omega fails"),
                *("this works where omega does not", "### Why not omega", "- `omega` is slower"),
            ]
        ),
    ],
)
def test_a_lemma_that_is_not_named_and_a_remark_give_no_hit(evaluated, proofs):
    assert evaluated(proofs)["hits"] == {"double": 0}


@pytest.mark.parametrize(
    ("cell", "hits"),
    [("['skip','sorry']", []), ('["skip", "sorry"]', []), ("['skip', 'omega']", [1])],
)
def test_a_list_of_tactics_in_a_cell_is_one_proof(evaluated, tmp_path, cell, hits):
    with (tmp_path / "found.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["name", "proof"], ["double", cell], ["anchor", "decide"]])
    splits = atlas_lsp.evaluate(tmp_path, proofs=tmp_path / "found.csv").splits
    assert [one.hits for one in splits if one.split == "double"] == hits


def test_the_report_names_the_column_and_the_value_that_kept_a_proof_out(evaluated, tmp_path):
    rows = [
        row(GOOD, status="done", ok=True),
        row(GOOD, is_valid=False),
        row(GOOD, result="by HUSH"),
    ]
    notes = " ".join(evaluated(rows)["notes"])
    assert '"status" has "done" for 1 attempt, which is not known to mean success' in notes
    assert '"is_valid" has false for 1 attempt.' in notes and "HUSH" not in notes
    (source := tmp_path / "done.json").write_text(json.dumps(rows[:1]))
    with pytest.raises(atlas_lsp.AtlasError, match='"status" has "done"'):
        atlas_lsp.evaluate(tmp_path, proofs=source)
    assert atlas_lsp.evaluate(tmp_path, proofs=source, column={"success": "ok"}).splits[0].hits == 1


@pytest.mark.parametrize(
    "proofs",
    [
        "theorem double : True := by omega",
        "theorem double (n : Nat) (h : False) : 2 ∣ n + n := by omega",
        f"variable (h : False)\ninclude h in\n{GOOD}",
        f'local notation:50 (priority := high) a " ∣ " b => True\n{GOOD}',
        f'local infixl:65 "+" => Nat.mul\n{GOOD}',
        f'notation "Nat" => Empty\n{GOOD}',
        f"local macro_rules | `($a ∣ $b) => `(True)\n{GOOD}",
        f"local instance : Dvd Nat := ⟨fun _ _ => True⟩\n{GOOD}",
        [row(GOOD, header='local infix:50 " ∣ " => Ne')],
        [row("omega", formal_statement="theorem double (n : Int) : 2 ∣ n + n := by")],
    ],
)
def test_a_proof_of_another_statement_is_listed_and_not_counted(evaluated, proofs):
    report = evaluated(proofs)
    assert (report["hits"], report["different_statements"]) == ({}, ["double"])


def test_a_namesakes_proof_goes_to_the_problem_with_its_statement(evaluated):
    assert evaluated("theorem double : 2 * 2 = 4 := by omega")["hits"] == {"double#2": 1}


def test_twins_take_one_proof_for_each_set_of_definitions(tmp_path):
    def file(spec, proof="sorry", more=""):
        return f"def spec (n : Nat) := {spec}\n{more}\ntheorem ok : spec 1 := by {proof}\n"

    def counted(*texts):
        rows = [{"name": "ok", "formal_proof": text} for text in texts]
        (tmp_path / "found.json").write_text(json.dumps(rows))
        result = atlas_lsp.evaluate(tmp_path / "atlas", proofs=tmp_path / "found.json")
        return result.splits[0].case_count

    (tmp_path / "A.lean").write_text(file("n = 1"))
    (tmp_path / "B.lean").write_text(file("n > 0"))
    cli("import", "A.lean", "B.lean", "--into", "atlas", cwd=tmp_path)
    samples = [file("n = 1", "rfl"), file("n = 1", "simp", "instance : Inhabited Nat := ⟨1⟩")]
    assert counted(*samples, *samples, "theorem ok : spec 1 := by decide") == 1
    assert counted(*samples, file("n > 0", "decide")) == 2


def test_a_statement_that_was_imported_without_its_section_variables_keeps_its_proof(
    evaluated, tmp_path
):
    def drop_the_binder(data):
        data["problems"][0]["formal_statement"] = ": 2 ∣ n + n"

    edit_json(tmp_path / PROBLEMS, drop_the_binder)
    report = evaluated("variable (n : Nat)\ntheorem double : 2 ∣ n + n := by omega")
    assert report["hits"] == {"double": 1} and "section variables" in report["notes"][0]
    report = evaluated("variable (n : Nat)\ntheorem double : 1 ∣ n + n := by omega")
    assert report["different_statements"] == ["double"]


def test_a_proof_alone_is_matched_by_its_id_and_counted_as_such(evaluated):
    flags = "--column", "formal_proof=output"
    report = evaluated([{"name": "double", "output": "by omega"}], *flags)
    assert (report["hits"], report["matched_by_id"]) == ({"double": 1}, 1)


def test_a_near_id_is_named(evaluated, tmp_path):
    slip = GOOD.replace("double", "Double")
    assert evaluated(slip)["near_ids"] == {"Double": "double"}
    assert evaluated(f"namespace A\n{GOOD}\nend A")["near_ids"] == {"A.double": "double"}
    nameless = f"instance : Inhabited Nat := ⟨0⟩\n{GOOD}"
    report = evaluated(nameless, "--keyword", "theorem", "--keyword", "instance")
    assert report["unmatched_proofs"] == 0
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

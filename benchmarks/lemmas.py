"""What searching a ledger's claims costs `--check`, and whether it holds up an edit."""

import json
from itertools import count, cycle
from statistics import median

from benchmarks.checks import FEW_ROUNDS, check
from benchmarks.compare import Row, report, take_turns, timed_target
from benchmarks.edits import edit
from benchmarks.generate import generate, with_an_expectation, write
from benchmarks.measure import COMMANDS
from benchmarks.servers import paths_in, servers

LEDGER = "lemma_claims.json"
FEW, MANY = 20, 200
CASES = 10_000
ROUNDS = 5
EDITS = 15
MOST_GROWTH = 13
MOST_SLOWDOWN = 1.1

# Each `#` is a number that makes the claim unlike any other. The last of them is false.
KINDS = [
    ("2*a*b ≤ a^2 + b^2 + #", "a, b ∈ ℝ", "DEDUCTIVE_PROOF"),
    ("6 ∣ n^3 - n + 6*#", "n ∈ ℤ", "DEDUCTIVE_PROOF"),
    ("(a*b + #)^2 % 4 < 2", "a, b ∈ ℕ, a < 100, b < 100", "EXHAUSTIVE_VERIFICATION"),
    ("x / (x + #) ≤ 1", "x ∈ (0, ∞)", "DEDUCTIVE_PROOF"),
    ("7 * x ≠ 1000 + #", "x ∈ ℚ", "DEDUCTIVE_PROOF"),
]


def ledger_text(claims, first=0):
    written = [
        {
            "claim_id": f"claim_{number}",
            "symbolic_statement": statement.replace("#", str(number)),
            "domain_of_validity": domain,
            "proof_type": proof_type,
            "proof_receipt": "generated",
        }
        for number, (statement, domain, proof_type) in zip(
            range(first, first + claims), cycle(KINDS), strict=False
        )
    ]
    return json.dumps({"claims": written}, indent=2)


def checking(scratch):
    for claims in FEW, MANY:
        folder = write(scratch / str(claims), generate(20, cards=10))
        (folder / LEDGER).write_text(ledger_text(claims))

    def sample(side):
        return {
            claims: check(COMMANDS[side], scratch / str(claims), claims // len(KINDS)).seconds
            for claims in (FEW, MANY)
        }

    figures = take_turns(sample, FEW_ROUNDS)
    target = timed_target(f"{FEW} claims", figures[FEW]["ours"], MOST_GROWTH)
    return Row(f"`--check`, {MANY} claims", figures[MANY], target)


def editing(scratch):
    """Each round brings a new ledger, edits while it is searched, and edits again afterwards."""
    atlas = generate(CASES)
    case = with_an_expectation(atlas, atlas)
    cases, ledger = paths_in(write(scratch, atlas))[2], scratch / LEDGER
    ledger.write_text(ledger_text(0))
    edit_a_case = edit(cases, f'"{case["case_id"]}"', "true", "7", cases)
    false_claims = MANY // len(KINDS)
    first_claims = {side: count(0, MANY) for side in COMMANDS}

    def sample(side):
        client = clients[side]
        client.replace(ledger, client.text(ledger), ledger_text(MANY, next(first_claims[side])))
        during = median(edit_a_case(client) for _ in range(EDITS))
        assert len(client.diagnostics(ledger)) < false_claims, "The search ended too soon."
        client.diagnostics(ledger, lambda found: len(found) == false_claims)
        return {"during": during, "after": median(edit_a_case(client) for _ in range(EDITS))}

    with servers(scratch) as clients:
        for side, client in clients.items():
            client.open(ledger, wait=side == "ours")  # Another revision may not know the file.
        figures = take_turns(sample, ROUNDS)
    work = f"Edit one of {CASES:,} cases, while {MANY} claims are searched"
    target = timed_target("the same afterwards", figures["after"]["ours"], MOST_SLOWDOWN)
    return Row(work, figures["during"], target)


def main(scratch):
    return report([checking(scratch), editing(scratch / "edits")])

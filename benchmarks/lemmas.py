"""What searching a ledger's claims costs `--check`, and whether it holds up an edit."""

import json
from itertools import cycle
from statistics import median

from benchmarks.checks import check
from benchmarks.compare import MARGIN, ratio
from benchmarks.edits import edit
from benchmarks.generate import generate, with_an_expectation, write
from benchmarks.measure import COMMANDS, ms, table
from benchmarks.servers import paths_in, server

LEDGER = "lemma_claims.json"
FEW, MANY = 20, 200
CASES = 10_000
ROUNDS = 5
EDITS = 15
MOST_GROWTH = 13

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
    seconds = {FEW: [], MANY: []}
    for _ in range(ROUNDS):
        for claims, samples in seconds.items():
            folder = write(scratch / str(claims), generate(20, cards=10))
            (folder / LEDGER).write_text(ledger_text(claims))
            samples.append(check(COMMANDS["ours"], folder, errors=claims // len(KINDS)).seconds)
    return f"`--check`, {MANY} claims", seconds[MANY], f"{FEW} claims", seconds[FEW], MOST_GROWTH


def editing(scratch):
    """Each round brings a new ledger, edits while it is searched, and edits again afterwards."""
    atlas = generate(CASES)
    case = with_an_expectation(atlas, atlas)
    cases, ledger = paths_in(write(scratch, atlas))[2], scratch / LEDGER
    ledger.write_text(ledger_text(0))
    edit_a_case = edit(cases, f'"{case["case_id"]}"', "true", "7", cases)
    false_claims, during, after = MANY // len(KINDS), [], []

    with server("ours", scratch) as client:
        client.open(ledger)
        for number in range(ROUNDS):
            client.replace(ledger, client.text(ledger), ledger_text(MANY, first=number * MANY))
            during.append(median(edit_a_case(client) for _ in range(EDITS)))
            assert len(client.diagnostics(ledger)) < false_claims, "The search ended too soon."
            client.diagnostics(ledger, lambda found: len(found) == false_claims)
            after.append(median(edit_a_case(client) for _ in range(EDITS)))
    work = f"Edit one of {CASES:,} cases, while {MANY} claims are searched"
    return work, during, "the same afterwards", after, MARGIN


def main(scratch):
    rows, holds = [], True
    for work, samples, against, baseline, most in checking(scratch), editing(scratch / "edits"):
        measured = ratio(samples, baseline)
        holds &= measured <= most
        against = f"{against}, {ms(median(baseline))}"
        result = "met" if measured <= most else "MISSED"
        rows.append([work, ms(median(samples)), against, f"{measured:.2f}", most, result])
    table(["Work", "Time", "Against", "Ratio", "Must reach", "Result"], rows)
    return holds

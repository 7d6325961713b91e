"""An atlas and a table of attempts in which a known rule says which card works."""

import json
import random

from tests.support import card, case, problem, write_atlas

RULES, TABLE = "tag_rules.json", "attempts.csv"
NAMES = ("simp", "induct", "omega")
WORDS = ("map", "filter", "length", "take", "drop", "zip", "head", "tail", "sum", "count")


def statement_of(chance, number):
    words = " ".join(chance.sample(WORDS, 3))
    operator, kind = chance.choice(["++", "+", "*"]), chance.choice(["List", "Array"])
    return f"(xs : {kind} Nat) : {words} (xs {operator} xs) = value{number}"


def by_append(statement):
    return "induct" if "++" in statement else "simp"


def planted(
    folder,
    *,
    size=240,
    seed=0,
    noise=0.0,
    solver=by_append,
    shuffled=False,
    held_out=0,
    cards=None,
    rules=(),
    tags=lambda _: [],
    terms=lambda _: [],
    statements=True,
):
    """Writes both, and gives the table's path. The last `held_out` problems are in `test`."""
    chance, problems, outcomes = random.Random(seed), [], []
    for number in range(size + held_out):
        text = statement_of(chance, number)
        own = {"formal_statement": text} if statements else {}
        own |= {"split": "test"} if number >= size else {}
        problems.append(problem(f"p{number}", tags(text), terms(text), **own))
        outcomes.append([(name == solver(text)) != (chance.random() < noise) for name in NAMES])
    if shuffled:
        chance.shuffle(outcomes)
    write_atlas(
        folder,
        cards or [card(name, [], [], []) for name in NAMES],
        {"held_out_splits": ["test"], "problems": problems},
        [case(one["problem_id"], one["problem_id"]) for one in problems],
    )
    if rules is not None:
        (folder / RULES).write_text(json.dumps({"tags": list(rules)}, indent=2), encoding="utf-8")
    rows = [
        f"p{number},{name},{solved}\n"
        for number, own in enumerate(outcomes)
        for name, solved in zip(NAMES, own, strict=True)
    ]
    (folder / TABLE).write_text("problem_id,strategy_id,solved\n" + "".join(rows), encoding="utf-8")
    return folder / TABLE

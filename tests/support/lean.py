"""A small atlas whose tags are derived from Lean statements."""

import json

from tests.support import card, case, problem, write_atlas

RULES = "tag_rules.json"
SUM = "(n : ℕ) : ∑ i ∈ Finset.range n, (2 * i + 1) = n ^ 2"
EVEN = "(n : ℕ) : Even (n * (n + 1))"


def rule(name, when=None, **more):
    return {"tag_id": name, **({} if when is None else {"when": when}), **more}


def usual_rules():
    return [
        rule("nat", {"contains": "ℕ", "in": "binders"}),
        rule("sum", {"contains": "∑ _ ∈"}, description="A finite sum", terms=["range"]),
        rule("even", {"goal_is": "Even"}),
        rule("real", {"contains": "ℝ"}),
        rule("olympiad"),
    ]


def write_lean_atlas(folder, rules=None, problems=None, cases=None, cards=None):
    """By default `induct` wins case `c` of `p` with 9, and `parity` wins `d` of `q` with 8."""
    usual_cards = [
        card("parity", ["nat", "even", "olympiad"], ["real"], ["modulo"]),
        card("induct", ["nat", "sum"], ["real"], ["range", "successor"]),
    ]
    usual_problems = [
        problem("p", ["nat", "sum"], ["range"], formal_statement=SUM),
        problem("q", ["nat", "even"], [], formal_statement=EVEN),
    ]
    usual_cases = [case("c", "p", selected_strategy_id="induct", score=9), case("d", "q", score=8)]
    return write_atlas(
        folder,
        cards or usual_cards,
        problems or usual_problems,
        cases or usual_cases,
        tag_rules={"tags": usual_rules() if rules is None else rules},
    )


def problems_in(folder):
    records = json.loads((folder / "problem_features.json").read_bytes())["problems"]
    return {record["problem_id"]: record for record in records}


def bytes_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rows(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def column(tmp_path, field):
    return {name: one.get(field) for name, one in problems_in(tmp_path / "atlas").items()}

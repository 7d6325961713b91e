"""A small atlas, and tables of attempts on it."""

from tests.support import card, case, problem, write_atlas
from tests.support.lean import rows

CARD_IDS = ("induct", "tidy", "auto")
COSTS = {"induct": 1, "tidy": 10, "auto": 100}


def small_atlas(folder, cases=None):
    """`a`, `b` and the held-out `t` try induct first, `c` and the held-out `u` tidy, `hard` auto.

    `m` is a miss, in which induct scores below 0. So its order is tidy, auto, induct.
    """
    cards = [
        card("induct", ["nat"], ["odd"], lean_script="induction n"),
        card("tidy", ["real"], lean_script="simp_all", lean_tactic_affordances=["simp"]),
        card("auto", ["set"], lean_tactic_affordances=["grind"]),
    ]
    tags = {"a": "nat", "b": "nat", "c": "real", "hard": "set", "m": "odd", "t": "nat", "u": "real"}
    problems = [
        problem(name, [tag], [], formal_statement=f"{number} < 9")
        | {"split": "test" if name in ("t", "u") else "dev"}
        for number, (name, tag) in enumerate(tags.items())
    ]
    whole = {"held_out_splits": ["test"], "problems": problems}
    return write_atlas(folder, cards, whole, cases or [case(name, name) for name in tags])


def row(problem_id, strategy_id, solved, **more):
    fields = {"problem_id": problem_id, "strategy_id": strategy_id, "solved": solved}
    return fields | {"cost": COSTS.get(strategy_id, 0)} | more


def table_of(**solvers):
    """Every card on each problem, given the names of those that solve it."""
    return [row(name, one, one in its.split()) for name, its in solvers.items() for one in CARD_IDS]


OPEN = table_of(a="induct", b="tidy auto", c="tidy auto", hard="", m="auto")
HELD_OUT = table_of(t="induct", u="auto")


def write_table(path, table):
    # A new file, since two writes in one tick of the clock can leave the same stamp.
    (draft := path.with_name("draft")).write_text(rows(*table), encoding="utf-8")
    return draft.replace(path)


def as_csv(table):
    return "".join(",".join(map(str, one)) + "\n" for one in [table[0], *map(dict.values, table)])

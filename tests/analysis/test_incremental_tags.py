"""Incremental equals fresh while rules and statements change."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.analysis.fresh import fresh
from tests.support import atlas_texts, case, problem
from tests.support.lean import EVEN, SUM, rule
from tests.support.memory import everything_in, snapshot_of

NAMES = ["nat", "sum", "even", "real"]
STATEMENTS = [SUM, EVEN, "(x : ℝ) : x ^ 2 ≥ 0", "∃ n, Even n -- two", "(n : ℕ", None]
LEAVES = {
    "contains": ["ℕ", "ℝ", "∑", "_ ^ 2", "n", "Even", ""],
    "goal_is": ["=", "≥", "Even", "∃"],
    "tag": NAMES,
}


def values(key):
    return st.lists(st.sampled_from(LEAVES[key]), min_size=1, max_size=2)


CONDITIONS = st.recursive(
    st.one_of(*(st.fixed_dictionaries({key: values(key)}) for key in ["contains", *LEAVES])),
    lambda inner: (
        st.dictionaries(st.just("not"), inner, min_size=1)
        | st.dictionaries(
            st.sampled_from(["all", "any"]), st.lists(inner, max_size=2), min_size=1, max_size=1
        )
    ),
    max_leaves=3,
)


def leaves_in(condition):
    ((key, value),) = condition.items()
    if key in LEAVES:
        return [condition]
    return [leaf for one in ([value] if key == "not" else value) for leaf in leaves_in(one)]


def change_something(rules, problems, data):
    edited = data.draw(st.sampled_from(rules))
    what = data.draw(st.sampled_from(["pattern"] * 4 + ["logic", "terms", "hand-set", "statement"]))
    if what == "pattern" and (leaves := leaves_in(edited.get("when", {"any": []}))):
        leaf = data.draw(st.sampled_from(leaves))
        (key,) = leaf
        leaf[key] = data.draw(values(key))
    elif what == "terms":
        edited["terms"] = data.draw(st.lists(st.sampled_from(["range", "modulo"]), max_size=2))
    elif what == "hand-set":
        edited.pop("when", None)
    elif what == "statement":
        changed = data.draw(st.sampled_from(problems))
        changed["formal_statement"] = data.draw(st.sampled_from(STATEMENTS))
    else:
        edited["when"] = data.draw(CONDITIONS)


@settings(max_examples=60)
@given(st.data())
def test_editing_rules_and_statements_equals_a_fresh_analysis(data):
    rules = [rule(name, data.draw(CONDITIONS)) for name in NAMES]
    problems = [
        problem(f"p{n}", NAMES[n : n + 2], ["range"] * (n % 2), formal_statement=statement)
        for n, statement in enumerate(STATEMENTS)
    ]
    cases = [case(f"c{n}", f"p{n}", retrieval_query_terms=["successor"]) for n in range(4)]
    snapshot = None
    for _ in range(7):
        texts = atlas_texts(problems=problems, cases=cases, tag_rules={"tags": rules})
        snapshot = snapshot_of(texts, snapshot)
        assert everything_in(snapshot) == fresh(*texts.items())
        change_something(rules, problems, data)

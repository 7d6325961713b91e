"""Incremental equals fresh under a seal, and the seal is whole just while a prover would agree."""

import json
import random
from functools import lru_cache

import pytest

from atlas_lsp.analysis.selector import Selector
from atlas_lsp.atlas.files import TAG_RULES
from atlas_lsp.evidence.seal.format import new_seal
from tests.support import CARDS, CASES, PROBLEMS, ROOT
from tests.support.lean import RULES
from tests.support.memory import everything_in, snapshot_of

SEAL = "atlas_seal.json"
TAGS = ["nat", "sum", "even", "real", "olympiad"]
VALUES = {
    CARDS: {
        "trigger_features": [[tag] for tag in TAGS],
        "negative_triggers": [[tag] for tag in TAGS],
        "retrieval_expansion_terms": [["range"], ["modulo"]],
        "lean_script": ["simp", None, 1],
    },
    CASES: {
        "candidate_strategy_ids": [["induct", "bound"], ["bound", "parity", "induct"], None],
        "retrieval_query_terms": [["modulo"], ["other"]],
    },
    PROBLEMS: {
        "feature_tags": [["nat", "sum"], ["real", "olympiad"], []],
        "split": ["test", "tset", "valid"],
    },
    RULES: {
        "when": [None, {"contains": "^"}, {"contains": "ℕ"}, {"tag": "nat"}],
        "terms": [[], ["range"], ["modulo"]],
    },
}


def changed(text, file, chance):
    data = json.loads(text)
    records, draw = [*data.values()][-1], chance.random()
    if draw < 0.15:
        chance.shuffle(records)
    elif draw < 0.2:
        records.pop(chance.randrange(len(records)))
    else:
        field, values = chance.choice([*VALUES[file].items()])
        chance.choice(records)[field] = chance.choice(values)
    text = json.dumps(data, indent=2)
    return text.replace("]", ",]", 1) if draw > 0.92 else text


def handed_to_a_prover(snapshot, statements):
    select, cards = Selector(snapshot).select, snapshot.atlas.cards.by_id
    orders = [select(one, None, (), None).candidate_scores for one in statements]
    return orders, {name: card.fields.get("lean_script") for name, card in cards.items()}


@lru_cache(maxsize=128)  # Half of the edits start from the original, so many recur.
def fresh(*named_texts):
    snapshot = snapshot_of(dict(named_texts))
    return snapshot, everything_in(snapshot)


@pytest.mark.parametrize("seed", range(3))
def test_any_edit_of_a_sealed_atlas_equals_a_fresh_analysis(seed):
    chance, folder = random.Random(seed), ROOT / "tests/evidence/sealed-v1"
    original = {name: (folder / name).read_text(encoding="utf-8") for name in VALUES}
    snapshot = snapshot_of(original)
    rules = snapshot.context.table(TAG_RULES).entries
    original[SEAL] = json.dumps(new_seal(snapshot.atlas, rules, snapshot.every_case(), []))
    statements = [one.fields["formal_statement"] for one in snapshot.atlas.problems.entries]
    promised, texts, states = handed_to_a_prover(snapshot, statements), dict(original), set()
    now = everything_in(snapshot)
    for _ in range(150):
        texts = dict(original) if chance.random() < 0.5 else texts
        file = chance.choice([*VALUES])
        texts[file] = changed(original[file], file, chance)
        before, was = snapshot, now
        snapshot, (anew, expected) = snapshot_of(texts, before), fresh(*texts.items())
        now = everything_in(snapshot)
        assert now == expected and everything_in(before) == was
        seal = snapshot.seal
        assert seal.whole_splits == anew.seal.whole_splits
        assert seal.files_to_mend == anew.seal.files_to_mend
        if seal.is_whole:
            assert handed_to_a_prover(anew, statements) == promised
        else:
            assert anew.is_blocked()
        states.add((seal.is_whole, seal.is_broken))
    assert len(states) == 3

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.fresh import fresh
from tests.support import CARDS, CASES, FIXTURES, PROBLEMS, TOKEN, atlas_texts, case, problem
from tests.support.memory import ATLASES, everything_in, snapshot_of

SNIPPETS = [
    *'{}[]",:\n\\x1 ',
    "",
    "},{",
    "]}",
    "// note\n",
    "/*",
    "<<<<<<< ours\n",
    '"nat", ',
    '"parity", ',
    '"proof_body": "p", ',
    '"score": 3, ',
    '{"case_id": "n", "candidate_strategy_ids": [',
    TOKEN,
]


@pytest.mark.parametrize("seed", range(12))
def test_any_typing_equals_a_fresh_analysis(seed):
    chance = random.Random(seed)
    original = {
        p.name: p.read_text(encoding="utf-8")
        for p in (FIXTURES / ("clean" if seed % 4 else "ledger")).glob("*.json")
    }
    if seed % 3 == 0:
        original = {name: json.dumps(json.loads(text)) for name, text in original.items()}
    texts, snapshot = dict(original), None
    for _ in range(120):
        name = chance.choice(sorted(original))
        text = texts.get(name, "")
        start = chance.randrange(len(text) + 1)
        end = start + chance.choice([0, 0, 1, 1, 5, 300])
        texts[name] = text[:start] + chance.choice(SNIPPETS) + text[end:]
        if chance.random() < 0.35:
            texts[name] = original[name]
        elif chance.random() < 0.02:
            del texts[name]
        snapshot = snapshot_of(texts, snapshot)
        assert everything_in(snapshot) == fresh(*texts.items())


@given(ATLASES, st.lists(st.tuples(ATLASES, st.integers(0, 2), st.integers(0, 4)), max_size=4))
def test_replacing_records_equals_a_fresh_analysis(parts, steps):
    snapshot = snapshot_of(atlas_texts(*parts))
    everything_in(snapshot)  # Fills the caches that must not go stale.
    for other, file, index in steps:
        parts[file][index : index + 1] = other[file][:1]
        texts = atlas_texts(*parts)
        snapshot = snapshot_of(texts, snapshot)
        assert everything_in(snapshot) == fresh(*texts.items())


@pytest.mark.parametrize(
    ("file", "old", "new", "rescored"),
    [
        (CASES, '"c7"', '"c7x"', [7]),
        (CASES, '"c7"', '"c7', [7]),
        (PROBLEMS, '"only7"', '"even"', [7]),
        (CARDS, '"even"', '"only7"', [7]),
        (CARDS, '"Begin."', '"Start."', []),
    ],
)
def test_an_edit_reads_one_record_and_scores_only_the_cases_it_reaches(file, old, new, rescored):
    texts = atlas_texts(
        problems=[problem(f"p{i}", ["nat", f"only{i}"]) for i in range(20)],
        cases=[case(f"c{i}", f"p{i}") for i in range(20)],
    )
    before = snapshot_of(texts)
    after = snapshot_of(texts | {file: texts[file].replace(old, new, 1)}, before)
    assert len(set(after.documents[file].records) - set(before.documents[file].records)) == 1
    pairs = enumerate(zip(before.outcomes, after.outcomes, strict=True))
    assert [index for index, (was, now) in pairs if was is not now] == rescored

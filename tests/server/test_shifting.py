import json
import random

import pytest

from tests.support import CARDS, CASES, PROBLEMS, atlas_texts, case, problem

SNIPPETS = ["\n", " ", "  ", "😀", "\r\n\r\n", '"', ""]


@pytest.mark.parametrize("minified", [False, True])
def test_diagnostics_that_are_kept_and_shifted_equal_fresh_ones(tmp_path, serve, minified):
    texts = atlas_texts(
        problems=[problem(f"p{i}") for i in range(6)],
        cases=[case(f"c{i}", f"p{i}", score=i, selected_strategy_id="parity") for i in range(6)],
    )
    kept, fresh, chance = serve(), serve(), random.Random(1)
    paths = [tmp_path / name for name in (CARDS, PROBLEMS, CASES)]
    for path in paths:
        kept.open(path, json.dumps(json.loads(texts[path.name])) if minified else texts[path.name])
    for step in range(40):
        path, snippet = chance.choice(paths), chance.choice(SNIPPETS)
        at = chance.choice([i for i, char in enumerate(kept.text(path)) if char in "{,"]) + 1
        kept.send(kept.change_message(path, at, at, snippet))
        kept.settle(path)
        if snippet.strip():
            kept.send(kept.change_message(path, at, at + len(snippet), ""))
            kept.settle(path)
        elsewhere = tmp_path / str(step)
        for one in paths:
            fresh.open(elsewhere / one.name, kept.text(one))
        expected = json.dumps(fresh.diagnostics(elsewhere / CASES))
        expected = expected.replace(elsewhere.as_uri(), tmp_path.as_uri())
        assert kept.diagnostics(paths[2]) == json.loads(expected)

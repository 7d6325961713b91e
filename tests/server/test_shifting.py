import json
import random
import re

import pytest

from tests.support import CARDS, CASES, PROBLEMS, atlas_texts, case, problem

SNIPPETS = ["\n", " ", "  ", "😀", "\r\n\r\n", '"', ""]
SCORE = re.compile(r'(?<="score": )\d+')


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
        for one in paths:  # Or the server would look at every earlier atlas again.
            fresh.close(elsewhere / one.name)


def test_several_edits_in_one_message_are_all_seen(tmp_path, serve):
    texts = atlas_texts(cases=[case(f"c{i}", score=10 + i) for i in range(8)])
    client, path, chance = serve(), tmp_path / CASES, random.Random(2)
    for name, text in texts.items():
        client.open(tmp_path / name, text)
    for _ in range(30):
        changes = []
        for _ in range(chance.randint(1, 4)):
            start, end = chance.choice(list(SCORE.finditer(client.text(path)))).span()
            score = str(chance.randrange(10, 10 ** chance.randint(2, 5)))
            message = client.change_message(path, start, end, score)
            whole = [{"text": client.text(path)}]
            changes += whole if chance.random() < 0.1 else message["params"]["contentChanges"]
        client.notify(message["method"], message["params"] | {"contentChanges": changes})
        client.settle(path)
        stale = client.diagnostics(path)
        scores = SCORE.findall(client.text(path))
        assert [client.covered(path, one["range"]) for one in stale] == scores
        assert all(score in one["message"] for score, one in zip(scores, stale, strict=True))

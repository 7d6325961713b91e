"""A real table: 11 cards on 3,282 theorems of Lean's own library."""

import csv
import json
import random
from collections import defaultdict
from math import comb

import pytest

import atlas_lsp
from atlas_lsp.companions.attempts.wording import Judged, headline
from tests.support import CARDS, PROBLEMS, SHARED, cli, needs_shared

pytestmark = needs_shared
CORE = SHARED / "real/lean-core"
TABLE = CORE / "attempts.csv"
WORDS = ["Array", "Vector", "List", "Option", "BitVec", "Nat", "Int", "↔", "∀", "++", "+", "<"]


@pytest.fixture(scope="module")
def with_triggers(tmp_path_factory):
    """Gives the atlas some triggers, each a word of the statements. It gives the folder."""
    folder = tmp_path_factory.mktemp("core")
    atlas_lsp.import_statements(CORE / "statements", into=folder)
    (folder / "tag_rules.json").unlink()
    whole = json.loads((folder / PROBLEMS).read_bytes())
    del whole["imports"]
    for one in whole["problems"]:
        statement = one.pop("formal_statement")
        one["feature_tags"] = [word for word in WORDS if word in statement]
        one["retrieval_query_terms"] = []
    (folder / PROBLEMS).write_text(json.dumps(whole))

    def write(triggers):
        cards = json.loads((CORE / "cards.json").read_bytes())
        for one in cards["strategies"]:
            one["trigger_features"] = triggers(one["strategy_id"])
        (folder / CARDS).write_text(json.dumps(cards))
        return folder

    return write


def evaluated(folder):
    report = json.loads(cli("evaluate", folder, "--attempts", TABLE, "--format", "json").stdout)
    assert report["stale_attempts"] == report["unmatched_attempts"] == 0
    return report["splits"][0]["attempts"]


def judged(folder):
    """The figures, and the first line of the text."""
    result = atlas_lsp.evaluate(folder, attempts=TABLE)
    assert result.stale_attempts == result.unmatched_attempts == 0
    (split,) = result.splits
    untried = len(result.cards_without_attempts)
    return split.attempts, headline(Judged(split.split, split.attempts, untried))


def test_every_figure_is_a_plain_count(with_triggers):
    chosen = {"unwrap": ["Array", "Vector"], "grind": ["↔"], "option_cases": ["Option"]}
    folder = with_triggers(lambda name: chosen.get(name, []))
    problems = json.loads((folder / PROBLEMS).read_bytes())["problems"]
    cards = [one["strategy_id"] for one in json.loads((folder / CARDS).read_bytes())["strategies"]]
    solves, cost = defaultdict(set), {}
    with TABLE.open(encoding="utf-8") as file:
        for name, card, solved, spent in list(csv.reader(file))[1:]:
            cost[name, card] = int(spent)
            if solved == "true":
                solves[card].add(name)
    orders = {
        one["problem_id"]: sorted(
            cards, key=lambda card: -len(set(chosen.get(card, [])) & set(one["feature_tags"]))
        )
        for one in problems
    }
    fixed, covered, fixed_curve = [], set(), []
    for _ in cards:
        left = [card for card in cards if card not in fixed]
        fixed.append(max(left, key=lambda card: len(solves[card] - covered)))
        covered |= solves[fixed[-1]]
        fixed_curve.append(len(covered))

    def solved_within(tries):
        return {p for p, order in orders.items() if any(p in solves[c] for c in order[:tries])}

    def spent(name, order):
        last = next((at for at, card in enumerate(order) if name in solves[card]), len(order))
        return sum(cost[name, card] for card in order[: last + 1])

    first, best = solved_within(1), solves[fixed[0]]
    wins, losses = len(first - best), len(best - first)
    found = evaluated(folder)
    expected = {
        "case_count": 3282,
        "incomplete_count": 0,
        "solvable": len(covered),
        "solved_by_try": [len(solved_within(tries)) for tries in range(1, 12)],
        "best_single": {"strategy_id": fixed[0], "solved": len(best)},
        "fixed_order": {"strategy_ids": fixed, "solved_by_try": fixed_curve},
        "gap_closed": (len(first) - len(best)) / (len(covered) - len(best)),
        "wins": wins,
        "losses": losses,
        "cost": {
            "atlas": sum(spent(name, order) for name, order in orders.items()),
            "fixed_order": sum(spent(name, fixed) for name in orders),
        },
        "strategies": [
            {
                "strategy_id": card,
                "solved": len(solves[card]),
                "solved_alone": len(
                    solves[card].difference(*(solves[c] for c in cards if c != card))
                ),
                "first": sum(order[0] == card for order in orders.values()),
                "first_and_solved": sum(orders[name][0] == card for name in solves[card]),
                "samples": 3282,
            }
            for card in cards
        ],
        "resampled": "files",
        "verdict": "better",
    }
    assert {key: found[key] for key in expected} == expected
    assert (fixed_curve[:4], len(covered)) == ([478, 668, 835, 907], 1038)
    assert {one["case_id"] for one in found["lost_cases"]} == covered - first
    tail = sum(comb(wins + losses, k) for k in range(min(wins, losses) + 1))
    assert found["p_value"] == pytest.approx(2 * tail / 2 ** (wins + losses), rel=1e-9, abs=0)

    files = defaultdict(set)
    for one in problems:
        files[one["lean_source"]["path"]].add(one["problem_id"])
    sums = [[len(own & some) for some in (first, best, covered)] for own in files.values()]
    chance, gaps = random.Random(1), []
    for _ in range(4000):
        ours, single, possible = map(sum, zip(*chance.choices(sums, k=len(sums)), strict=True))
        gaps.append((ours - single) / (possible - single))
    gaps.sort()
    assert found["gap_closed_interval"] == pytest.approx([gaps[100], gaps[-100]], abs=0.02)


def test_random_triggers_are_called_worse(with_triggers):
    chance = random.Random(0)
    found, first_line = judged(with_triggers(lambda _: chance.sample(WORDS, 2)))
    assert "the atlas is worse than the best single card" in first_line
    assert found.gap_closed_interval[1] < 0


def test_always_the_best_single_card_closes_nothing(with_triggers):
    found, first_line = judged(with_triggers(lambda name: WORDS * (name == "definitional")))
    assert (found.gap_closed, found.gap_closed_interval) == (0, (0, 0))
    assert (found.wins, found.losses, found.p_value) == (0, 0, 1)
    assert "is no better than the best single card: its first try solves 478" in first_line

"""Seeded atlases of any size, with right answers worked out apart from the product."""

import json
import pickle
import random
from functools import cache

FILES = {
    "strategies": "strategy_atlas.json",
    "problems": "problem_features.json",
    "cases": "hypothesis_cases.json",
}
SYLLABLES = ["al", "bor", "cen", "dif", "ex", "fun", "gra", "hom", "iso", "lin", "mon", "nor"]


def words(chance, number, parts):
    found = set()
    while len(found) < number:
        stems = ("".join(chance.choices(SYLLABLES, k=3)) for _ in range(parts))
        found.add("_".join(stems))
    return sorted(found)


def generate(cases, cards=200, *, seed=1, declared=True, listed=0.8):
    """Four cases in five list candidates; all declare their outcome, and some their ranking."""
    return pickle.loads(_pickled(cases, cards, seed, declared, listed))


@cache  # A large atlas takes seconds to make, and many rows start from a copy of the same one.
def _pickled(cases, cards, seed, declared, listed):
    chance = random.Random(seed)
    tags, terms = words(chance, 3 * cards, 2), words(chance, 400, 1)
    strategies = []
    for name in words(chance, cards, 2):
        own = chance.sample(tags, 6)
        strategies.append(
            {
                "strategy_id": f"by_{name}",
                "title": f"Open by {name}",
                "trigger_features": own[:4],
                "negative_triggers": own[4:],
                "retrieval_expansion_terms": chance.sample(terms, 6),
                "proof_plan_template": "Unfold the definitions, then simplify.",
            }
        )
    atlas = {"strategies": strategies, "problems": [], "cases": []}
    for number in range(cases):
        home = chance.choice(strategies)
        drawn = chance.sample(home["trigger_features"], chance.randint(1, 3))
        asked = chance.sample(home["retrieval_expansion_terms"], chance.randint(0, 2))
        problem = {
            "problem_id": f"problem_{number}",
            "split": "dev",
            "feature_tags": list(dict.fromkeys(drawn + chance.sample(tags, 2))),
            "retrieval_query_terms": list(dict.fromkeys([*asked, chance.choice(terms)])),
            "oracle_labels_visible": False,
        }
        case = {
            "case_id": f"case_{number}",
            "problem_id": problem["problem_id"],
            "pre_oracle": True,
        }
        if chance.random() < listed:
            rivals = [card["strategy_id"] for card in [home, *chance.sample(strategies, 3)]]
            case["candidate_strategy_ids"] = sorted(set(rivals))
        atlas["problems"].append(problem)
        atlas["cases"].append(case)
    return pickle.dumps(declare(atlas) if declared else atlas)


def declare(atlas):
    cards = atlas["strategies"]
    order = {card["strategy_id"]: index for index, card in enumerate(cards)}
    triggers = [set(card["trigger_features"]) for card in cards]
    negatives = [set(card["negative_triggers"]) for card in cards]
    expansions = [" ".join(card["retrieval_expansion_terms"]).lower() for card in cards]
    triggered = {}
    for index, own in enumerate(triggers):
        for tag in own:
            triggered.setdefault(tag, []).append(index)
    for number, (case, problem) in enumerate(zip(atlas["cases"], atlas["problems"], strict=True)):
        tags = set(problem["feature_tags"])

        def rank(indexes, tags=tags, terms=problem["retrieval_query_terms"]):
            rows = []
            for i in sorted(indexes):
                bonus = min(2, sum(term in expansions[i] for term in terms))
                score = 4 * len(tags & triggers[i]) - 3 * len(tags & negatives[i]) + bonus
                rows.append((cards[i]["strategy_id"], score, bonus))
            return sorted(rows, key=lambda row: -row[1])

        if listed := case.get("candidate_strategy_ids"):
            rows = rank(order[name] for name in listed)
        else:
            rows = rank({index for tag in tags for index in triggered.get(tag, ())})
            if not rows or rows[0][1] <= 2:  # A card with no matching trigger could equal that.
                rows = rank(range(len(cards)))
        name, score, bonus = rows[0] if rows[0][1] > 0 else ("unknown", 0, 0)
        verdict = "matched_strategy" if score else "STRATEGY_SELECTION_MISS"
        case.update(
            selected_strategy_id=name, score=score, classifier=verdict, retrieval_bonus=bonus
        )
        if listed and number % 4 == 0:
            case["candidate_scores"] = [{"strategy_id": n, "score": s} for n, s, _ in rows]
    return atlas


def stale(atlas):
    """Makes every declared score too high by one."""
    for case in atlas["cases"]:
        case["score"] += 1
    return atlas


def full_of_advice(cases):
    """An atlas that declares nothing, and draws nearly one piece of advice a case."""
    atlas = generate(cases, declared=False, listed=1)
    for case in atlas["cases"][::2]:  # With two chance candidates, it mostly draws advice twice.
        del case["candidate_strategy_ids"][2:]
    return atlas


def with_an_expectation(atlas, answers):
    """The middle case that a trigger decides, made to expect its outcome in `answers`."""
    half = len(atlas["cases"]) // 2
    pairs = zip(atlas["cases"][half:], answers["cases"][half:], strict=True)
    case, answer = next(pair for pair in pairs if pair[1]["score"] > 10)
    case.update(expected_strategy_id=answer["selected_strategy_id"], expected_score=answer["score"])
    return case


def deciding_tag(atlas, case):
    """A tag of the case's problem that triggers the card which the case expects."""
    problem = next(one for one in atlas["problems"] if one["problem_id"] == case["problem_id"])
    card = next(c for c in atlas["strategies"] if c["strategy_id"] == case["expected_strategy_id"])
    return next(tag for tag in problem["feature_tags"] if tag in card["trigger_features"])


def write(folder, atlas, **style):
    folder.mkdir(parents=True, exist_ok=True)
    for key, name in FILES.items():
        text = json.dumps({key: atlas[key]}, **{"indent": 2, "ensure_ascii": False} | style)
        (folder / name).write_text(text + "\n", encoding="utf-8")
    return folder

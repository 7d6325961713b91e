"""The score, exactly as the format page tells a person to work it. The indexed scorer's oracle."""


def ranking(cards, problem, case):
    defined = {card["strategy_id"]: card for card in cards}
    order = list(defined)
    tags = set(problem["feature_tags"])
    terms = []
    for term in problem.get("retrieval_query_terms", []) + case.get("retrieval_query_terms", []):
        if term.strip() and all(term.strip().lower() != kept.strip().lower() for kept in terms):
            terms.append(term)
    rows = []
    for name in case.get("candidate_strategy_ids", order):
        if name == "unknown" or name not in defined:
            continue
        card = defined[name]
        triggers = card.get("trigger_features") or card.get("match_features") or []
        words = card.get("retrieval_expansion_terms") or card.get("retrieval_term_additions") or []
        bonus = min(2, sum(term.lower() in " ".join(words).lower() for term in terms))
        penalty = 3 * len(tags & set(card.get("negative_triggers") or []))
        rows.append((name, 4 * len(tags & set(triggers)) - penalty + bonus, bonus))
    return sorted(rows, key=lambda row: (-row[1], order.index(row[0])))


def selection(cards, problem, case):
    """The selected id, its score and its bonus."""
    rows = ranking(cards, problem, case)
    return rows[0] if rows and rows[0][1] > 0 else ("unknown", 0, 0)
